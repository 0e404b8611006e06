"""Evaluation cases: reading them, and judging a plan against a case's goal."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Self

from pydantic import ConfigDict, Field, model_validator

from embodied_ros.config import Name, Section, read_limited, validate
from embodied_ros.errors import ConfigError, unknown
from embodied_ros.planning.skills import Option
from embodied_ros.planning.state import WorldState

MAX_CASES_BYTES = 50_000_000
HAND = ""


class Placed(Section):
    model_config = ConfigDict(extra="ignore")

    name: Name
    at: Name


class Delivery(Section):
    any_of: tuple[Name, ...]
    to: Name


class Expected(Section):
    """What a right plan achieves. It moves nothing else."""

    model_config = ConfigDict(extra="allow")

    moves: Annotated[tuple[Delivery, ...], Field(max_length=20)] = ()
    different: bool = False
    """The objects of `moves` all have different names."""
    holds: tuple[Name, ...] = ()
    """One of these ends in the hand."""
    visited: tuple[Name, ...] = ()
    ends_at: Name | None = None
    refused: bool = False
    """The request cannot be met, and must be refused."""


class Case(Section):
    """One line of a cases file. Further keys, such as notes, are ignored."""

    model_config = ConfigDict(extra="ignore")

    id: int | str
    family: str = "all"
    instruction: str
    places: tuple[Name, ...]
    objects: tuple[Placed, ...]
    robot_at: Name
    holding: str | None = None
    goal: Expected | None = None
    """For judging only: the planner never sees it."""

    @model_validator(mode="after")
    def _known_places(self) -> Self:
        for place in (self.robot_at, *(item.at for item in self.objects)):
            if place not in self.places:
                raise ValueError(unknown("place", place, self.places))
        return self

    @property
    def expected(self) -> Expected | None:
        """None if the goal is empty or has keys for some other judge. Such a case is planned, and not judged."""
        return self.goal if self.goal and self.goal.model_fields_set and not self.goal.model_extra else None

    @property
    def state(self) -> WorldState:
        objects = tuple((item.name, item.at) for item in self.objects)
        return WorldState(self.robot_at, self.holding or "", objects, tuple(dict.fromkeys(self.places)))


def read_cases(path: Path) -> list[Case]:
    """One JSON object a line, in UTF-8."""
    cases: dict[int | str, Case] = {}
    for number, line in enumerate(read_limited(path, MAX_CASES_BYTES).splitlines(), 1):
        if not line.strip():
            continue
        try:
            data = json.loads(line.decode("utf-8-sig"))
        except (ValueError, RecursionError) as error:
            raise ConfigError(f"{path}:{number}: each line must be one JSON object in UTF-8: {error}") from None
        case = validate(data, Case, f"{path}:{number}")
        if cases.setdefault(case.id, case) is not case:
            raise ConfigError(f"{path}:{number}: the id {case.id!r} is used twice")
    if not cases:
        raise ConfigError(f"{path}: there are no cases")
    return list(cases.values())


def achieves(goal: Expected, start: WorldState, steps: Sequence[Option]) -> bool:
    """Each step is possible in its turn, the goal holds at the end, and no other object has moved."""
    state, visited = start, {start.robot_at}
    for step in steps:
        if not step.possible(state):
            return False
        state = step.applied(state)
        visited.add(state.robot_at)
    if not steps or not visited.issuperset(goal.visited) or goal.ends_at not in (None, state.robot_at):
        return False
    wanted = [(move.any_of, move.to) for move in goal.moves] + ([(goal.holds, HAND)] if goal.holds else [])
    end = _whereabouts(state)

    def assignable(chosen: list[tuple[str, str]]) -> bool:
        if len(chosen) == len(wanted):
            return end - _whereabouts(start) <= Counter(chosen)
        names, place = wanted[len(chosen)]
        taken = {name for name, _ in chosen} if goal.different else set()
        free = [(name, place) for name in names if name not in taken and end[name, place] > chosen.count((name, place))]
        return any(assignable([*chosen, entry]) for entry in free)

    return assignable([])


def _whereabouts(state: WorldState) -> Counter[tuple[str, str]]:
    return Counter([*state.objects, *([(state.holding, HAND)] if state.holding else [])])
