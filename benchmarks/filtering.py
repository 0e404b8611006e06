"""A policy fine-tuned on a dataset of which 40% is bad: by plain imitation, after filtering, and with AWR.

The episodes' marks of success and the expert's advice are not used.
Usage: python benchmarks/filtering.py FOLDER [--episodes 200] [--steps 100] [--trials 20]
"""

import argparse
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from embodied_ros.cli.workers import load_stage
from embodied_ros.episodes.dataset import Dataset
from embodied_ros.files import bundled
from embodied_ros.policy.learned import load_policy
from embodied_ros.sim.evaluation import try_policy
from embodied_ros.value.labels import copy_episodes
from support.commands import in_process


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--episodes", type=int, default=200)
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--trials", type=int, default=20)
    args = parser.parse_args()
    pool, mixed, kept, labels = (args.folder / name for name in ("pool", "mixed", "kept", "labels"))

    in_process("record", pool, "--episodes", round(1.15 * args.episodes), "--flawed", 0.45, "--stow", "--seed", 300_000)
    marks, bad = [row["success"] for row in Dataset(pool).episodes], round(0.4 * args.episodes)
    failures, successes = ([index for index, mark in enumerate(marks) if mark == wanted] for wanted in (False, True))
    copy_episodes(Dataset(pool), chosen := sorted(failures[:bad] + successes[: args.episodes - bad]), mixed)
    passed = in_process("value", mixed, "--labels", labels, "--into", kept, "--frames", 16)["kept"]
    for name, indices in (("mixed", chosen), ("kept", [chosen[index] for index in passed])):
        print(f"{name}: {len(indices)} episodes, {sum(not marks[index] for index in indices)} of them bad")

    stage, rates = load_stage(str(bundled("kitchen_robot.yaml")), str(bundled("kitchen.yaml"))), {}
    for name, data in (("plain", [mixed]), ("filtered", [kept]), ("AWR", [mixed, "--awr", labels])):
        for seed in range(3):
            run = [
                "--from",
                "rt1",
                "--no-relabel",
                "--failures-too",
                "--steps",
                args.steps,
                "--batch",
                32,
                "--rate",
                1e-3,
            ]
            in_process("train_rt1", *data, *run, "--seed", seed, "--out", out := args.folder / f"{name}-{seed}")
            policy, seeds = load_policy(out), range(2000 + seed * args.trials, 2000 + (seed + 1) * args.trials)
            rates.setdefault(name, []).append(sum(try_policy(stage, policy, each, place="no").picked for each in seeds))
            print(f"picks of {args.trials}: {json.dumps(rates)}", flush=True)


if __name__ == "__main__":
    main()
