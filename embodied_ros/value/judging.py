"""From an estimator's answers to a verdict. An estimator gets its frames shuffled, so it cannot count upward."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from embodied_ros.errors import EmbodiedError
from embodied_ros.motion.kinematics import Array
from embodied_ros.pictures import Rgb
from embodied_ros.planning.outcomes import Verdict
from embodied_ros.value.measures import rank_correlation, repetition, voc

Rule = Literal["completion", "voc", "ask", "periodic"]
LEAST_FRAMES = 4
PERIODIC_FRAMES = 200
"""Cycles cannot be counted from a few frames."""
IN_ORDER = 0.5
"""The least VOC of a success."""
DONE, NOT_DONE = 0.8, 0.3
"""Between these, the evidence of completion decides nothing."""
_SAME_ORDER, _SAME_VALUES = 0.7, 15.0
"""Two shuffles' answers agree if their rank correlation is above the one, and their mean difference below the other."""
_REPEATING, _STALLED = 0.7, 0.55


class CannotTell(EmbodiedError):
    """The estimator has no answer that could be trusted."""


@dataclass(frozen=True)
class Task:
    text: str = ""
    goal: Rgb | None = None
    """A picture of the task done, in place of text."""
    examples: Sequence[Sequence[Rgb]] = ()
    """Successful episodes, each in time order."""


@dataclass(frozen=True)
class Reading:
    """A number for each frame."""

    values: Array
    """Progress, from 0 to 100."""
    completion: Array
    """Evidence that the task is done in that frame, from 0 to 1."""


class Estimator(Protocol):
    shuffles: int
    """How often to ask: more than once if the frames' order could sway the answer."""

    def read(self, task: Task, anchor: Rgb, frames: Sequence[Rgb]) -> Reading:
        """`anchor` shows the scene before the attempt. Raises CannotTell."""


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str
    values: tuple[float, ...] = ()
    """In time order; none if the estimator gave none."""
    voc: float = 0.0


def judge(estimator: Estimator, task: Task, frames: Sequence[Rgb], rule: Rule = "completion") -> Judgement:
    """Of one attempt, whose frames are in time order."""
    if len(frames) < LEAST_FRAMES:
        return Judgement(Verdict.UNKNOWN, f"{len(frames)} frames are too few to judge; it takes {LEAST_FRAMES}")
    try:
        if rule == "ask":
            return _asked(estimator, task, frames)
        readings = [_unshuffled(estimator, task, frames, seed) for seed in range(estimator.shuffles)]
    except CannotTell as error:
        return Judgement(Verdict.UNKNOWN, str(error))
    values = np.mean([each.values for each in readings], axis=0)
    verdict, reason = _verdict(readings, values, rule)
    return Judgement(verdict, reason, tuple(values.tolist()), voc(values))


def judge_repetition(frames: Sequence[Rgb]) -> Judgement:
    """Whether a back-and-forth motion went on throughout. It does not show that anything was achieved by it."""
    if len(frames) < 4 * LEAST_FRAMES:
        return Judgement(Verdict.UNKNOWN, f"{len(frames)} frames are too few to count cycles in")
    found = repetition(frames)
    reason = f"{found.cycles:g} cycles fill {found.coverage:.0%} of the time"
    if _STALLED < found.coverage < _REPEATING:
        return Judgement(Verdict.UNKNOWN, reason)
    return Judgement(Verdict.SUCCESS if found.coverage >= _REPEATING else Verdict.FAILURE, reason)


def _unshuffled(estimator: Estimator, task: Task, frames: Sequence[Rgb], seed: int) -> Reading:
    order = np.random.default_rng([seed, len(frames)]).permutation(len(frames))
    reading = estimator.read(task, frames[0], [frames[index] for index in order])
    if not (np.isfinite(reading.values).all() and np.isfinite(reading.completion).all()):
        raise CannotTell("the estimator's answer is not finite")
    return Reading(reading.values[back := np.argsort(order)], reading.completion[back])


def _verdict(readings: Sequence[Reading], values: Array, rule: Rule) -> tuple[Verdict, str]:
    first, order = readings[0].values, voc(values)
    if any(np.ptp(each.values) == 0 for each in readings):
        return Verdict.UNKNOWN, "every frame got the same value"
    if rule == "voc":
        return Verdict.SUCCESS if order >= IN_ORDER else Verdict.FAILURE, f"its VOC is {order:.2f}"
    for other in readings[1:]:
        if rank_correlation(first, other.values) < _SAME_ORDER or np.abs(first - other.values).mean() > _SAME_VALUES:
            return Verdict.UNKNOWN, "the values change with the shuffle"
    evidence = [float(each.completion[-1]) for each in readings]
    if max(evidence) <= NOT_DONE:
        return Verdict.FAILURE, "the last frame does not show the task done"
    if min(evidence) < DONE:
        return Verdict.UNKNOWN, f"the last frame is unclear: the evidence that the task is done is {min(evidence):.2f}"
    if order < IN_ORDER:
        return Verdict.UNKNOWN, f"the task looks done, but the way there is not in order: its VOC is {order:.2f}"
    return Verdict.SUCCESS, "the values rise, and the last frame shows the task done"


def _asked(estimator: Estimator, task: Task, frames: Sequence[Rgb]) -> Judgement:
    if (ask := getattr(estimator, "succeeded", None)) is None:
        raise EmbodiedError("the rule `ask` needs a vision-language model")
    yes = ask(task, frames)
    return Judgement(Verdict.SUCCESS if yes else Verdict.FAILURE, f"the model answered {'yes' if yes else 'no'}")
