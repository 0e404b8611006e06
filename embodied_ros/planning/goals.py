"""The parts of what an instruction asks for, and the steps that lead to each under the declared effects."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

from embodied_ros.planning.outcomes import Code, PlanError
from embodied_ros.planning.skills import USER, Condition, Option
from embodied_ros.planning.state import WorldState

MAX_STATES = 20_000
MAX_FALLBACK_PLACES = 8

Attempt = tuple[str, str, str]
"""Skill, target and place: what is the same when a step is tried again."""


def attempt(option: Option, state: WorldState) -> Attempt:
    return option.skill, option.target, option.destination(state)


@dataclass(frozen=True)
class Move:
    """One more copy of an object is to be at a place."""

    item: str
    place: str
    wanted: int = 1
    """How many copies are then there."""

    @property
    def text(self) -> str:
        return f"bring the {self.item} to the {self.place}"

    @property
    def harmless(self) -> bool:
        """Even if it is not what was meant."""
        return self.place == USER

    @property
    def needs(self) -> list[Condition]:
        return [Condition.model_construct(holding=self.item, robot_at=self.place)]

    def begun(self, state: WorldState) -> Self:
        there = state.objects.count((self.item, self.place))
        return replace(self, wanted=min(there + 1, state.copies(self.item)))

    def met(self, state: WorldState, last: Option | None) -> bool:
        return state.objects.count((self.item, self.place)) >= self.wanted


@dataclass(frozen=True)
class Perform:
    """A skill is to be carried out."""

    option: Option

    @property
    def text(self) -> str:
        return self.option.text

    @property
    def harmless(self) -> bool:
        """It only drives somewhere, or takes something in hand."""
        effects = self.option.effects
        return bool(effects.robot_at or effects.near or effects.holding) and not effects.facts

    @property
    def needs(self) -> list[Condition]:
        return [self.option.requires, self.option.effects]

    def begun(self, state: WorldState) -> Self:
        target = self.option.target
        lets_go = self.option.requires.holding == target and self.option.effects == Condition(holding="")
        if lets_go and state.holding != target:
            raise PlanError(Code.IMPOSSIBLE, f"cannot {self.text}: the robot is not holding it")
        return self

    def met(self, state: WorldState, last: Option | None) -> bool:
        """It was the last step, or all it would do is get or reach what is in the hand already."""
        effects = self.option.effects
        in_hand = bool(state.holding) and state.holding in (effects.holding, effects.near)
        return (last is not None and last.text == self.text) or (in_hand and not self.option.possible(state))


Goal = Move | Perform


def relevant(goal: Goal, options: Sequence[Option], state: WorldState) -> list[Option]:
    """The options that act on what the goal needs, or on what those options need, and change nothing else."""
    chosen = {goal.option: None} if isinstance(goal, Perform) else {}
    while True:
        needs = goal.needs + [option.requires for option in chosen]
        items = {state.holding, *(name for need in needs for name in (need.near, need.holding))}
        places = {place for name, place in state.objects if name in items} | {need.robot_at for need in needs}
        if not state.robot_at and state.holding:
            places |= {USER} if USER in state.places else set(state.places[:MAX_FALLBACK_PLACES])
        facts = {entry for need in needs for entry in need.facts.items()}
        more = [option for option in options if _serves(option, items, places, facts) and option not in chosen]
        if not more:
            return list(chosen)
        chosen |= dict.fromkeys(more)


def _serves(
    option: Option, items: Collection[str | None], places: Collection[str | None], facts: set[tuple[str, bool]]
) -> bool:
    effects = option.effects
    if effects.facts:
        return not facts.isdisjoint(effects.facts.items())
    if effects.holding is not None:
        name = effects.holding or option.requires.holding
        return name in items or not (effects.holding or option.target)
    if effects.near is not None:
        return effects.near in items
    return effects.robot_at is not None and effects.robot_at in places


def shortest_routes(
    goal: Goal, options: Sequence[Option], state: WorldState, barred: Collection[Attempt] = ()
) -> list[tuple[Option, ...]]:
    """One shortest way to the goal for each step that starts one, by breadth-first search over `options`."""
    named = {name for option in options for each in (option.requires, option.effects) for name in each.words()}
    start = replace(state, objects=tuple(entry for entry in state.objects if entry[0] in named))
    layer: dict[WorldState, dict[Option | None, tuple[Option, ...]]] = {start: {None: ()}}
    seen = {start}
    while layer and len(seen) < MAX_STATES:
        arrived: dict[Option | None, tuple[Option, ...]] = {}
        following: dict[WorldState, dict[Option | None, tuple[Option, ...]]] = {}
        for before, routes in layer.items():
            for option in options:
                if not option.possible(before) or attempt(option, before) in barred:
                    continue
                after = option.applied(before)
                met = goal.met(after, option)
                if met or after not in seen:
                    reached = arrived if met else following.setdefault(after, {})
                    for first, route in routes.items():
                        reached.setdefault(first or option, (*route, option))
        if arrived:
            return list(arrived.values())
        seen.update(following)
        layer = following
    return []


def rehearse(goal: Goal, options: Sequence[Option], state: WorldState) -> tuple[tuple[Option, ...], WorldState]:
    """Steps that meet the goal if no skill fails, and the state after them. Raises IMPOSSIBLE if there are none."""
    goal = goal.begun(state)
    if goal.met(state, None):
        return (), state
    routes = shortest_routes(goal, relevant(goal, options, state), state)
    if not routes:
        raise PlanError(Code.IMPOSSIBLE, f"cannot {goal.text}: {obstacle(goal, state)}")
    for option in routes[0]:
        state = option.applied(state)
    return routes[0], state


def obstacle(goal: Goal, state: WorldState) -> str:
    """Why there is no route."""
    for name in (name for need in goal.needs for name in (need.near, need.holding)):
        if name and (name, "") in state.objects:
            return f"the place of the {name} is unknown"
    return "no sequence of the registered skills does that from here"
