"""The world file: places, objects and furniture. The planner, the skills and both simulators read it."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from embodied_ros.config import Name, Positive, Section, Vector2, Vector3
from embodied_ros.errors import unknown

MAX_NAMES = 5000

Share = Annotated[float, Field(ge=0, le=1)]
Colour = tuple[Share, Share, Share]
Size = tuple[Positive, Positive, Positive]


class Surface(Section):
    """Where objects stand at a place, as seen by a robot parked there."""

    height_m: float
    """Above the floor."""
    ahead_m: Vector2
    """Nearest and farthest distance of an object's centre in front of the base's centre."""
    left_m: Vector2
    """Rightmost (negative) and leftmost offset of an object's centre."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.ahead_m[0] > self.ahead_m[1] or self.left_m[0] > self.left_m[1]:
            raise ValueError("ahead_m and left_m each give the smaller number first")
        return self


class Place(Section):
    """Somewhere the robot can go."""

    pose: Vector3
    """Where the base parks: x and y in metres and heading in radians, in the world's `frame`."""
    surface: Surface | None = None
    """Needed to put objects down here."""


class Marking(Section):
    """A patch of colour on a simulated object."""

    kind: Literal["band", "stripe", "dot", "cap"]
    """A band runs around the object, a stripe runs over its top, dots sit on its sides and top, a cap on its top."""
    colour: Colour
    """Red, green and blue, from 0 to 1."""
    at: Share = 0.5
    """Position, as a share of the object's height (band, dot) or length (stripe)."""
    size: Share = 0.25
    """Extent, as a share of the same dimension (of the width, for dots and caps)."""


class Item(Section):
    """An object that the robot can fetch."""

    at: Name
    """The place where it starts."""
    size_m: Size | None = None
    """Length, width and height along its own x, y and z. Needed by the classical pick and place, and to simulate it."""
    shape: Literal["box", "cylinder", "sphere"] = "box"
    """A box is grasped across its shorter side, the others from any direction."""
    marker_id: Annotated[int, Field(ge=0)] | None = None
    """The fiducial marker centred on its top face, with the marker's x along the object's x."""
    mass_kg: Positive = 0.1
    """In simulation."""
    colour: Colour = (0.7, 0.7, 0.7)
    """In simulation."""
    markings: tuple[Marking, ...] = ()
    """In simulation."""


class Furniture(Section):
    """An upright box on the floor, which the built-in driver keeps clear of."""

    centre_m: Vector2
    """x and y in the world's `frame`."""
    size_m: Size
    """Extent along the frame's x, y and z."""
    look: Literal["block", "table", "counter", "bin", "person"] = "block"
    """In simulation."""
    colour: Colour = (0.7, 0.7, 0.7)
    """In simulation, before it is varied by the seed."""


class Markers(Section):
    """The fiducial markers on the objects."""

    dictionary: Name = "DICT_4X4_50"
    """An OpenCV dictionary name, such as `DICT_4X4_50` or `DICT_APRILTAG_36h11`."""
    size_m: Positive
    """Side of the black square."""


class World(Section):
    """A room."""

    frame: Name = "map"
    """The frame of all poses. It is looked up in TF unless it is the odometry's own frame."""
    places: Annotated[dict[Name, Place], Field(min_length=1, max_length=MAX_NAMES)]
    """By name. The place called `user` is the person who gives instructions."""
    robot_at: Name
    """The place where the robot starts."""
    objects: Annotated[dict[Name, Item], Field(max_length=MAX_NAMES)] = {}
    """By name."""
    furniture: Annotated[dict[Name, Furniture], Field(max_length=500)] = {}
    """By name, walls included."""
    markers: Markers | None = None
    """Needed by the marker detector."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        starts = {"robot_at": self.robot_at} | {f"objects.{name}.at": item.at for name, item in self.objects.items()}
        for key, place in starts.items():
            if place not in self.places:
                raise ValueError(f"{key}: {unknown('place', place, self.places)}")
        marked: dict[int, str] = {}
        for name, item in self.objects.items():
            if name in self.places:
                raise ValueError(f"{name!r} names both a place and an object")
            if item.marker_id is not None and marked.setdefault(item.marker_id, name) != name:
                raise ValueError(f"{name!r} and {marked[item.marker_id]!r} have the same marker_id")
        return self
