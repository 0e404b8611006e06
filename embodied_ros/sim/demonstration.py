"""Episodes from the simulator: the expert acts with noise, sometimes with a flaw, and advises on every frame."""

import contextlib
import math
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pinocchio as pin

from embodied_ros.episodes import layout
from embodied_ros.episodes.layout import Episode
from embodied_ros.errors import EmbodiedError
from embodied_ros.motion.kinematics import Array
from embodied_ros.pictures import resized
from embodied_ros.policy.contract import ACTION_NAMES, DELTAS, GRIPPER, ROTATION, TERMINATE, TRANSLATION
from embodied_ros.policy.control import PolicyRun
from embodied_ros.policy.observation import Observation, Policy
from embodied_ros.policy.skills import PICK_TEXT, PLACE_TEXT
from embodied_ros.sim.expert import CONTRACT, HORIZON, Expert, Goal, Hand
from embodied_ros.sim.trials import TRAINING_SEEDS, Stage, Trial, evaluation_trial, practice_trial
from embodied_ros.skills import moves
from embodied_ros.skills.body import SkillError
from embodied_ros.skills.manipulation import Manipulation

SLOTS = 10
PICK_FLAWS = ("miss", "drop", "wrong object", "stopped short", "out of reach")
PLACE_FLAWS = ("drop", "wrong place", "stopped short")
LIMIT_S = 10.0


class Demonstrator:
    """A policy for one episode. With a `pupil`, the pupil's actions are run and the expert only advises."""

    contract = CONTRACT

    def __init__(
        self,
        trial: Trial,
        name: str,
        placing: bool,
        random: np.random.Generator,
        size_px: tuple[int, int],
        flaw: str = "",
        pupil: Policy | None = None,
        wanders: bool = True,
    ) -> None:
        self._trial, self._name, self._placing, self._random = trial, name, placing, random
        self._size_px, self._flaw, self._pupil = size_px, flaw, pupil
        self._expert = Expert(trial)
        self.text = (PLACE_TEXT if placing else PICK_TEXT).format(name)
        others = [each for each in trial.present if each != name]
        absent = random.permutation([each for each in trial.stage.world.objects if each not in trial.present]).tolist()
        self._slots = [name, *others, *absent][:SLOTS]
        self._decoy = str(random.choice(others or [name]))
        self._distracted = (
            int(random.integers(5, 14)) if wanders and not (placing or flaw) and random.random() < 0.25 else 0
        )
        """For this many steps it makes for another object, so that there is something to recover from."""
        self._noise, self._drift = random.choice([0.03, 0.08, 0.16]), np.zeros(6)
        angle_rad = random.uniform(0, math.tau)
        self._error = np.array([math.cos(angle_rad), math.sin(angle_rad), 0.0])
        self._nerve = random.uniform()
        self._spoilt = False
        self._columns: dict[str, list[Any]] = defaultdict(list)
        self._images: dict[str, list[Any]] = defaultdict(list)

    def run(self, stow: bool = False) -> Episode:
        """With `stow`, it goes on until the arm is stowed, as a skill does."""
        trial, before = self._trial, self._trial.body.simulation.object_poses()
        finished = False
        with contextlib.suppress(SkillError):
            terminated = PolicyRun(trial.body, trial.stage.robot, trial.eyes, self).until_terminated(self.text, LIMIT_S)
            if stow:
                with trial.body.every(CONTRACT.period_s, self._look_on):
                    moves.stow(trial.body, trial.stage.robot.arm)
            finished = terminated
        done = trial.placed(self._name, before) if self._placing else trial.lifted() == self._name
        columns = {key: np.array(rows, np.float32).reshape(len(rows), -1) for key, rows in self._columns.items()}
        tasks = (self.text, *map(PICK_TEXT.format, self._slots[1:]), *[""] * (SLOTS - len(self._slots)))
        images = {camera: np.stack(frames) for camera, frames in self._images.items()}
        return Episode(self.text, images, columns, finished and done, {"flaw": self._flaw}, tasks)

    def act(self, observation: Observation) -> Array:
        situation = self._see(observation)
        actions = self._pupil.act(observation) if self._pupil else self._perform(*situation)
        self._columns[layout.ACTION].append(actions[0])
        return actions

    def _look_on(self) -> None:
        self._see(self._trial.observation(self.text))
        self._columns[layout.ACTION].append(np.array([1, *[0] * 6, self._columns[layout.ACTION][-1][GRIPPER]]))

    def _see(self, observation: Observation) -> tuple[Hand, dict[str, Goal], dict[str, Array]]:
        """Adds a frame. Returns each object's goal, and the advice for those that have any."""
        seen = self._trial.body.objects()
        hand = Hand(self._trial.body.posture().tip, observation.state[-2], bool(observation.state[-1]))
        goals = {name: self._expert.to_pick(name, seen[name]) for name in self._trial.present}
        if self._placing and hand.contact:
            goals[self._name] = self._expert.to_place(self._name, hand.tip, seen) or goals[self._name]
        self._columns[layout.STATE].append(observation.state)
        for camera, image in observation.images.items():
            self._images[camera].append(resized(image, self._size_px))
        return hand, goals, self._annotate(hand, goals, seen)

    def _annotate(self, hand: Hand, goals: dict[str, Goal], seen: dict[str, pin.SE3]) -> dict[str, Array]:
        eyes, advice = self._trial.eyes, {}
        kinds, actions = np.full(SLOTS, layout.UNUSED), np.zeros((SLOTS, HORIZON, len(ACTION_NAMES)))
        targets, pixels = np.zeros((SLOTS, layout.TARGET_SIZE)), np.full((SLOTS, len(eyes.cameras), 2), -1.0)
        held = (
            min(goals, key=lambda name: math.dist(seen[name].translation, hand.tip.translation)) if hand.contact else ""
        )
        for slot, name in enumerate(self._slots):
            kinds[slot] = layout.PRESENT if name in goals else layout.ABSENT
            if name not in goals:
                continue
            goal, placing = goals[name], self._placing and slot == 0
            targets[slot] = self._expert.target(hand.tip, goal)
            pixels[slot] = eyes.pixels(goal.mark, None if placing and hand.contact else name)
            if placing or (held in ("", name) and goal.mark[2] > goal.clear_z_m - 0.3):
                kinds[slot] = layout.ADVISED
                actions[slot] = advice[name] = self._expert.advise(hand, goal, placing)
        for key, values in zip(
            (layout.EXPERT_KIND, layout.EXPERT_ACTION, layout.EXPERT_TARGET, layout.EXPERT_PIXEL),
            (kinds, actions, targets, pixels),
            strict=True,
        ):
            self._columns[key].append(values)
        return advice

    def _perform(self, hand: Hand, goals: dict[str, Goal], advice: dict[str, Array]) -> Array:
        steps, random, expert = len(self._columns[layout.STATE]), self._random, self._expert
        name = self._decoy if self._flaw == "wrong object" or steps < self._distracted else self._name
        goal = goals[name]
        actions = advice[name].copy() if name in advice else expert.advise(hand, goal, self._placing)
        if steps < self._distracted:
            actions[:, GRIPPER] = 0
        if self._flaw:
            actions = self._spoil(actions, hand, goal, steps)
        # Noise is less where the fingers are around an object.
        care = 0.35 if hand.tip.translation[2] < goal.over_z_m or hand.contact != self._placing else 1.0
        self._drift = 0.5 * self._drift + random.normal(0, self._noise, 6) * (1, 1, 0.7, 0.3, 0.3, 1.5)
        actions[0, DELTAS] += care * self._drift.clip(-0.35, 0.35) * np.repeat([expert.step_m, expert.step_rad], 3)
        return actions

    def _spoil(self, actions: Array, hand: Hand, goal: Goal, steps: int) -> Array:
        z_m, expert = hand.tip.translation[2], self._expert
        if self._spoilt and self._flaw != "stopped short":  # Go up as if all were well.
            actions = expert.advise(Hand(hand.tip, 0.0, not self._placing), goal, self._placing)
            actions[:, GRIPPER] = self._flaw == "miss"
        elif self._flaw == "miss":
            position = goal.position + self._error * 0.03 * self._nerve
            position[2] = goal.over_z_m
            actions = expert.advise(replace(hand, closure=0.0), replace(goal, position=position), False)
            self._spoilt = hand.closure > 0.5
        elif self._flaw == "drop" and hand.contact:
            rest_z_m = goal.position[2] if self._placing else goal.clear_z_m - 0.2
            self._spoilt = steps >= 1 + 2 * self._nerve if self._placing else z_m > rest_z_m + 0.11 + 0.1 * self._nerve
            actions[:, TERMINATE] = 0
        elif self._flaw == "wrong place" and hand.contact:
            aside = np.array([*(hand.tip.translation[:2] * (0, 1) + (0.33, 0)), goal.position[2] + 0.03])
            actions = expert.advise(hand, replace(goal, position=aside), True)
        elif self._flaw == "stopped short" and (steps >= 4 + 10 * self._nerve or actions[0, GRIPPER] != hand.contact):
            self._spoilt, actions[:, TRANSLATION], actions[:, ROTATION], actions[:, GRIPPER] = True, 0, 0, hand.contact
            actions[:, TERMINATE] = steps >= 8 + 10 * self._nerve
        return actions


@dataclass(frozen=True)
class Filming:
    size_px: tuple[int, int]
    flawed: float = 0.0
    """The share of episodes that go wrong on purpose."""
    stow: bool = False


def demonstrate(stage: Stage, seed: int, filming: Filming, pupil: Policy | None = None) -> list[Episode]:
    """A pick in a new scene and, mostly, a place after it."""
    random = np.random.default_rng([seed, 3])
    pick_flaw, place_flaw = (
        str(random.choice(each)) if random.random() < filming.flawed else "" for each in (PICK_FLAWS, PLACE_FLAWS)
    )
    if pupil:  # It makes its own mistakes.
        pick_flaw, place_flaw = pick_flaw and "out of reach", ""
    short_m = random.uniform(0.15, 0.45) if pick_flaw == "out of reach" else 0.0
    with practice_trial(stage, TRAINING_SEEDS + seed, short_m) as trial:
        seen, name = trial.body.objects(), trial.present[0]
        if short_m:
            name = max(seen, key=lambda each: seen[each].translation[0] + random.normal(0, 0.1))
        episodes = [Demonstrator(trial, name, False, random, filming.size_px, pick_flaw, pupil).run(filming.stow)]
        with contextlib.suppress(SkillError):
            if episodes[0].success and not short_m and (random.random() < 0.6 or filming.stow):
                moves.stow(trial.body, stage.robot.arm)
                episodes.append(
                    Demonstrator(trial, name, True, random, filming.size_px, place_flaw, pupil).run(filming.stow)
                )
    return [replace(episode, notes=episode.notes | {"seed": seed}) for episode in episodes]


def attempt(stage: Stage, seed: int, size_px: tuple[int, int]) -> Episode:
    """A whole skill in an evaluation scene: a success for an even seed, and for an odd one a failure with a flaw."""
    for tries in range(20):
        random = np.random.default_rng([seed, 6, tries])
        placing = random.random() < 0.5
        flaw = str(random.choice(PLACE_FLAWS if placing else PICK_FLAWS[:-1])) if seed % 2 else ""
        trial, name = evaluation_trial(stage, seed)
        with trial, contextlib.suppress(SkillError):
            if placing:
                Manipulation(stage.robot, stage.kinematics, trial.world).pick(trial.body, name)
                trial.drive_to(str(random.choice(stage.places)))
            episode = Demonstrator(trial, name, placing, random, size_px, flaw, wanders=False).run(stow=True)
            if episode.success != bool(flaw):
                return episode
    raise EmbodiedError(f"the expert cannot act out an attempt with seed {seed} in this world")
