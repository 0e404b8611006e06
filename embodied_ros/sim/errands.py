"""Seeded instructions for the whole system, and whose fault it was if the simulator shows one undone."""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from embodied_ros.config import Name, Section
from embodied_ros.description.world import World
from embodied_ros.errors import ConfigError, unknown
from embodied_ros.report.run import Decision
from embodied_ros.sim.trials import rearranged

SEVERAL_EVERY = 5
Cause = Literal["planning", "navigation", "policy", "detector"]
Places = Mapping[str, str]
"""Of each object."""


class Move(Section):
    any_of: Annotated[tuple[Name, ...], Field(min_length=1, max_length=100)]
    """Objects, of which exactly one is to be moved."""
    to: Name
    """A place."""


class Errand(Section):
    say: Annotated[str, Field(min_length=1, max_length=1000)]
    """The instruction. Here and in the moves, {a}, {b} and {c} stand for objects and {p} for a place."""
    moves: Annotated[tuple[Move, ...], Field(min_length=1, max_length=3)]
    """What must have happened in the end. Nothing else may have moved."""


class Errands(Section):
    errands: Annotated[tuple[Errand, ...], Field(min_length=1)]
    """Every fifth seed takes one with several moves, if there is any."""


@dataclass(frozen=True)
class Case:
    errand: Errand
    world: World

    def done(self, places: Places) -> bool:
        moved = [name for name, item in self.world.objects.items() if places.get(name) != item.at]
        return len(moved) == len(self.errand.moves) and any(
            all(
                name in move.any_of and places.get(name) == move.to
                for name, move in zip(order, self.errand.moves, strict=True)
            )
            for order in itertools.permutations(moved)
        )

    def blame(self, steps: Sequence[tuple[Decision, Places]]) -> Cause:
        """From each step and the true places after it: the first fault that no retry made good."""
        open_faults: dict[str, Cause] = {}
        for step, places in steps:
            if step.skill == "pick" and not any(step.target in move.any_of for move in self.errand.moves):
                return next(iter(open_faults.values()), "planning")
            if cause := _fault(step, places):
                open_faults.setdefault(step.text, cause)
            else:
                open_faults.pop(step.text, None)
        if open_faults:
            return next(iter(open_faults.values()))
        handled = {step.target for step, _ in steps if step.skill == "pick"}
        last = steps[-1][1] if steps else {}
        pushed = any(place != self.world.objects[name].at for name, place in last.items() if name not in handled)
        return "policy" if pushed else "planning"


def _fault(step: Decision, places: Places) -> Cause | None:
    if step.skill not in ("pick", "place"):
        return "navigation" if step.status == "failed" else None
    if places.get(step.target) != ("hand" if step.skill == "pick" else step.place):
        return "policy"
    if step.verdict in ("failure", "unknown"):
        return "detector"
    return "policy" if step.status == "failed" else None


def case_of(errands: Errands, world: World, seed: int) -> Case:
    """The objects swap homes among themselves, and the robot starts at any place."""
    random, several = np.random.default_rng([seed, 9]), seed % SEVERAL_EVERY == 0
    fitting = [each for each in errands.errands if (len(each.moves) > 1) == several] or errands.errands
    pattern = fitting[(seed // SEVERAL_EVERY if several else seed - seed // SEVERAL_EVERY) % len(fitting)]
    stands = sorted({item.at for item in world.objects.values()} - {"user", "trash can"})
    for _ in range(1000):
        names = random.permutation(list(world.objects)).tolist()
        homes = dict(zip(names, (item.at for item in world.objects.values()), strict=True))
        slots = dict(zip("abc", random.permutation(names).tolist(), strict=False))
        errand = _filled(pattern, slots | ({"p": str(random.choice(stands))} if stands else {}), world)
        if all(homes[name] != move.to for move in errand.moves for name in move.any_of):
            start = str(random.choice(list(world.places)))
            return Case(errand, rearranged(world, {name: homes[name] for name in world.objects}, start))
    raise ConfigError(f"{pattern.say!r}: its objects are always where they are to go")


def _filled(pattern: Errand, slots: Mapping[str, str], world: World) -> Errand:
    def fill(text: str) -> str:
        try:
            return re.sub(r"\{(\w*)\}", lambda found: slots[found[1]], text)
        except KeyError as error:
            raise ConfigError(f"{pattern.say!r}: {unknown('slot', error.args[0], slots)}") from None

    moves = tuple(Move(any_of=tuple(map(fill, move.any_of)), to=fill(move.to)) for move in pattern.moves)
    for move in moves:
        for kind, names, known in (("object", move.any_of, world.objects), ("place", [move.to], world.places)):
            for name in set(names) - set(known):
                raise ConfigError(f"{pattern.say!r}: {unknown(kind, name, known)}")
    return Errand(say=fill(pattern.say), moves=moves)
