"""One closed-loop trial of a policy, judged from the simulator."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from embodied_ros.motion.kinematics import Array
from embodied_ros.policy.observation import Observation, Policy
from embodied_ros.policy.phrases import Phrases, one_of
from embodied_ros.policy.skills import PICK_TEXT, PLACE_TEXT, PolicySkills
from embodied_ros.sim.trials import Stage, evaluation_trial
from embodied_ros.skills.body import SkillError

Placing = Literal["elsewhere", "here", "no"]
SITUATIONS = ("present", "absent", "parked short")
"""Parked short, the robot is asked for the farthest object, which is mostly out of its reach."""


@dataclass(frozen=True)
class Outcome:
    seed: int
    text: str
    distractors: int
    """Other objects that a camera saw at the start."""
    picked: bool
    """The skill reported success, and the named object is in the gripper."""
    wrong_object: bool
    placed: bool | None = None
    """After a good pick."""
    message: str = ""


def wordings(task: str, phrases: Phrases | None) -> list[str]:
    return [task] if phrases is None else [*phrases.reworded(task), *phrases.indirect.get(task, ())]


def try_policy(
    stage: Stage, policy: Policy, seed: int, phrases: Phrases | None = None, place: Placing = "elsewhere"
) -> Outcome:
    """With `phrases`, the tasks are asked for in its words only."""
    random = np.random.default_rng([seed, 4])
    trial, name = evaluation_trial(stage, seed)
    with trial:
        body, seen = trial.body, trial.body.objects()
        skills = PolicySkills(stage.robot, trial.eyes, policy, terminates=getattr(policy, "terminates", True))
        distractors = sum(
            max(trial.eyes.pixels(seen[each].translation, each))[0] >= 0 for each in trial.present if each != name
        )
        text, message = one_of(wordings(PICK_TEXT.format(name), phrases), random), ""
        try:
            skills.pick(body, text)
        except SkillError as error:
            message = str(error)
        lifted = trial.lifted()
        outcome = Outcome(
            seed, text, distractors, lifted == name and not message, lifted not in ("", name), None, message
        )
        if not (place != "no" and outcome.picked and (texts := wordings(PLACE_TEXT.format(name), phrases))):
            return outcome
        try:
            if place == "elsewhere":
                trial.drive_to(one_of([each for each in stage.places if each != trial.place] or stage.places, random))
            before = body.simulation.object_poses()
            skills.place(body, one_of(texts, random))
        except SkillError as error:
            return replace(outcome, placed=False, message=str(error))
        return replace(outcome, placed=trial.placed(name, before))


def foretell(
    stage: Stage, values: Callable[[Observation, Sequence[str]], Array], policy: Policy, seed: int
) -> tuple[str, float, bool]:
    """One of SITUATIONS, the value of picking in it, and whether the policy then succeeded."""
    random = np.random.default_rng([seed, 5])
    situation = one_of(SITUATIONS, random)
    trial, name = evaluation_trial(stage, seed, random.uniform(0.25, 0.45) if situation == "parked short" else 0.0)
    with trial:
        body, seen = trial.body, trial.body.objects()
        if situation == "absent":
            name = one_of([each for each in stage.world.objects if each not in trial.present] or ["pizza"], random)
        elif situation == "parked short":
            name = max(trial.present, key=lambda each: seen[each].translation[0])
        (value,) = values(trial.observation(text := PICK_TEXT.format(name)), [text])
        if situation != "absent":
            with contextlib.suppress(SkillError):
                PolicySkills(stage.robot, trial.eyes, policy).pick(body, text)
                return situation, float(value), trial.lifted() == name
    return situation, float(value), False
