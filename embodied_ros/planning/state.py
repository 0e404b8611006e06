"""What the planner believes about the room."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from embodied_ros.description.world import World
from embodied_ros.errors import EmbodiedError, unknown


@dataclass(frozen=True)
class WorldState:
    """Where the robot and each object are."""

    robot_at: str = ""
    """Empty between places, or when unknown."""
    holding: str = ""
    """Empty for nothing."""
    objects: tuple[tuple[str, str], ...] = ()
    """Name and place (empty if unknown) of all that is not in the hand. What was put down last comes last."""
    places: tuple[str, ...] = ()
    facts: frozenset[str] = frozenset()
    """The statements that skills have made true."""

    @classmethod
    def from_world(cls, world: World) -> Self:
        objects = tuple((name, item.at) for name, item in world.objects.items())
        return cls(robot_at=world.robot_at, objects=objects, places=tuple(world.places))

    @property
    def names(self) -> tuple[str, ...]:
        """Each object's name once, the held one included."""
        return tuple(sorted({name for name, _ in self.objects} | ({self.holding} - {""})))

    def place_of(self, name: str) -> str:
        """Where to look for an object: its first copy with a known place. Empty if there is none."""
        return next((place for other, place in self.objects if other == name and place), "")

    def copies(self, name: str) -> int:
        return sum(other == name for other, _ in self.objects) + (self.holding == name)

    def released(self, place: str) -> Self:
        """With the held object, if there is one, at `place`."""
        if not self.holding:
            return self
        return replace(self, holding="", objects=(*self.objects, (self.holding, place)))

    def grasped(self, name: str) -> Self:
        """With `name` in the hand, and what was held before at the robot's place."""
        if name == self.holding:
            return self
        state = self.released(self.robot_at)
        return replace(state, holding=name, objects=state._without(name)) if name else state

    def with_facts(self, facts: Mapping[str, bool]) -> Self:
        true = {fact for fact, value in facts.items() if value}
        return replace(self, facts=self.facts.difference(facts) | true)

    def corrected(
        self,
        *,
        robot_at: str | None = None,
        holding: str | None = None,
        objects: Mapping[str, str] = {},
        facts: Mapping[str, bool] = {},
    ) -> Self:
        """With what a user says is so. An empty place means unknown, and an empty `holding` lets go."""
        for place in filter(None, [robot_at, *objects.values()]):
            if place not in self.places:
                raise EmbodiedError(unknown("place", place, self.places))
        names = set(self.names)
        for name in [*objects, *filter(None, [holding])]:
            if name not in names:
                raise EmbodiedError(unknown("object", name, names))
        if holding and holding in objects and self.copies(holding) == 1:
            raise EmbodiedError(f"{holding!r} cannot be both in the hand and at a place")
        state = self if robot_at is None else replace(self, robot_at=robot_at)
        for name, place in objects.items():
            if name == state.holding:
                state = state.released(place)
            else:
                state = replace(state, objects=(*state._without(name), (name, place)))
        return (state if holding is None else state.grasped(holding)).with_facts(facts)

    def _without(self, name: str) -> tuple[tuple[str, str], ...]:
        """`objects` less one copy of `name`: the one at the robot's place, or else the first."""
        copies = [index for index, (other, _) in enumerate(self.objects) if other == name]
        taken = min(copies, key=lambda index: self.objects[index][1] != self.robot_at, default=None)
        return tuple(entry for index, entry in enumerate(self.objects) if index != taken)
