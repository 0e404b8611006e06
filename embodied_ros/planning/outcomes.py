"""What passes between the planner and the robot, and what the planner reports."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, IntEnum
from typing import Protocol

from embodied_ros.errors import EmbodiedError
from embodied_ros.planning.skills import Option
from embodied_ros.planning.state import WorldState


class Code(IntEnum):
    """The error codes of ExecuteInstruction.action."""

    NONE = 0
    INVALID_INSTRUCTION = 100
    IMPOSSIBLE = 101
    SKILL_UNAVAILABLE = 102
    SKILL_FAILED = 103
    STEP_LIMIT = 104
    TIMEOUT = 105
    CANCELED = 106
    UNVERIFIED = 107
    MODEL_ERROR = 108
    STOPPED = 109
    INTERNAL_ERROR = 110


class Verdict(Enum):
    SUCCESS = "success"
    FAILURE = "failure"
    UNKNOWN = "unknown"


class Status(IntEnum):
    CHOSEN = 0
    SUCCEEDED = 1
    FAILED = 2


@dataclass(frozen=True)
class Review:
    """The detector's word on an attempt."""

    verdict: Verdict
    reason: str
    progress: tuple[float, ...] = ()


@dataclass(frozen=True)
class SkillResult:
    verdict: Verdict
    message: str = ""
    holding: str | None = None
    """The skill's own evidence of what is in the hand, whatever the verdict: None for no evidence, "" for nothing."""
    moved: bool = False
    """The base left its place."""
    review: Review | None = None

    @property
    def refuted(self) -> bool:
        """The detector saw a failure that the skill did not. What is in the hand, or was, is not what it seems."""
        return self.review is not None and self.review.verdict is Verdict.FAILURE

    def checked(self, review: Review) -> "SkillResult":
        """For a skill that did not itself report a failure."""
        message = "" if review.verdict is Verdict.SUCCESS else review.reason
        return replace(self, verdict=review.verdict, message=message, review=review)


class PlanError(EmbodiedError):
    """Ends the instruction with `code`. `result` is how the skill that was running ended, if that is known."""

    def __init__(self, code: Code, message: str, result: SkillResult | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.result = result


class Robot(Protocol):
    """Either method may raise PlanError, which is never retried."""

    def affordances(self, options: Sequence[Option]) -> Sequence[float]:
        """The probability that each option would succeed now."""

    def execute(self, option: Option) -> SkillResult: ...


@dataclass(frozen=True)
class Scored:
    option: Option
    say: float
    can: float
    combined: float


@dataclass(frozen=True)
class Event:
    index: int
    """Counts decisions from 0, retries included."""
    status: Status
    option: Option
    options: tuple[Scored, ...]
    """Best first."""
    message: str
    state: WorldState
    """After the event. Planning without a robot never changes it."""
    review: Review | None = None


@dataclass(frozen=True)
class Outcome:
    code: Code
    message: str
    steps: tuple[Option, ...]
    """Those that succeeded, or without a robot the plan. "done" is not among them."""
    state: WorldState
    """At the end. Planning without a robot never changes it."""
