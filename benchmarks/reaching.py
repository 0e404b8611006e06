"""Reaching above an object: a policy from unlabelled video, one cloned from true actions, and a random agent.

The latent action model is fine-tuned on the videos. Both policies are RT-1 from scratch, on the cameras alone.
A reach counts if the tip ends within 4 cm of its goal.
Usage: python benchmarks/reaching.py FOLDER [--episodes 300] [--steps 1000] [--trials 100] [--slanting]
"""

import argparse
import contextlib
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from embodied_ros.cli.workers import load_stage
from embodied_ros.episodes.layout import Recording
from embodied_ros.episodes.writer import DatasetWriter
from embodied_ros.files import bundled
from embodied_ros.policy.control import PolicyRun
from embodied_ros.policy.embodiment import Embodiment
from embodied_ros.policy.learned import load_policy
from embodied_ros.sim.play import CONTRACT, DIRECTIONS, STEP_M, Film
from embodied_ros.sim.trials import TRAINING_SEEDS, Stage, practice_trial
from embodied_ros.skills.body import SkillError
from support.commands import in_process

TASK, OBJECT, REACHED_M, MOST_STEPS = "reach above the apple", "apple", 0.04, 24


@contextlib.contextmanager
def scene(stage: Stage, seed: int) -> Iterator[tuple[Film, np.ndarray]]:
    with practice_trial(stage, seed) as trial:
        film = Film(trial, (64, 64))
        film.start_at(np.random.default_rng(seed).uniform(film.lowest_m, film.highest_m))
        yield film, np.array([*trial.body.objects()[OBJECT].translation[:2], film.lowest_m[2] + 0.03])


def record(stage: Stage, folder: Path, episodes: int, slanting: bool) -> None:
    """The expert steps along the axis that has farthest to go, or `slanting` straight for the goal; with noise."""
    recording = Recording(contract=CONTRACT, robot=Embodiment.of(stage.robot, stage.kinematics))
    with DatasetWriter(folder, round(1 / CONTRACT.period_s), recording, {}) as writer:
        for seed in range(len(writer.episodes), episodes):
            random = np.random.default_rng([seed, 1])
            with scene(stage, TRAINING_SEEDS + 10**6 + seed) as (film, goal_m):
                while len(film.frames) < MOST_STEPS:
                    way_m = goal_m - film.tip_m
                    near = np.linalg.norm(way_m) < REACHED_M / 2 if slanting else np.abs(way_m).max() < 0.55 * STEP_M
                    if near and film.frames:
                        break
                    step_m = STEP_M * DIRECTIONS[(DIRECTIONS @ way_m).argmax()]
                    if slanting:
                        step_m = way_m / max(1, np.linalg.norm(way_m) / STEP_M)
                    film.step(step_m + random.normal(0, 0.006, 3))
                writer.add(film.episode(TASK, True))


def reached(stage: Stage, policy, seed: int) -> bool:
    with scene(stage, seed) as (film, goal_m), contextlib.suppress(SkillError):
        if policy:
            run = PolicyRun(film.trial.body, stage.robot, film.trial.eyes, policy)
            run.until_terminated(TASK, 2 * MOST_STEPS * CONTRACT.period_s)
        else:
            random = np.random.default_rng([seed, 2])
            for _ in range(MOST_STEPS):
                film.step(STEP_M * DIRECTIONS[random.choice(film.open_ways())])
        return bool(np.linalg.norm(goal_m - film.tip_m) < REACHED_M)
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--episodes", type=int, default=300)
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--slanting", action="store_true")
    args = parser.parse_args()
    stage = load_stage(str(bundled("kitchen_robot.yaml")), str(bundled("kitchen.yaml")))
    stage = replace(stage, world=stage.world.model_copy(update={"objects": {OBJECT: stage.world.objects[OBJECT]}}))

    record(stage, true := args.folder / "true", args.episodes, args.slanting)
    only_actions = ["--tokenizer-steps", 0, "--action-steps", args.steps, "--steps", 1]
    in_process("train world", true, "--from", "world", *only_actions, "--out", world := args.folder / "world")
    print(
        in_process(
            "label",
            true,
            "--task",
            TASK,
            "--labelled",
            true,
            "--model",
            world,
            "--out",
            latent := args.folder / "latent",
        )
    )
    for name, data in (("true actions", true), ("latent actions", latent), ("random", None)):
        if data:
            options = ["--size", "64x64", "--horizon", 1, "--steps", args.steps, "--batch", 32]
            in_process("train rt1", data, *options, "--out", f"{data}-rt1")
        policy = data and load_policy(f"{data}-rt1")
        print(
            f"{name}: {sum(reached(stage, policy, seed) for seed in range(args.trials))} of {args.trials}", flush=True
        )


if __name__ == "__main__":
    main()
