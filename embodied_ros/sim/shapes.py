"""What furniture and objects look like, in primitives that every simulator has."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from embodied_ros.config import Vector3
from embodied_ros.description.world import Furniture, Item, Marking

_PAINT_M = 0.0008
"""Markings stand out of the surface by this much."""
_SKIN = (0.87, 0.68, 0.55)
_DARK = (0.2, 0.2, 0.24)
BIN_DEPTH_M = 0.05


@dataclass(frozen=True)
class Shape:
    """A primitive, aligned with its body's axes. A cylinder stands along z."""

    kind: Literal["box", "cylinder", "sphere"]
    size_m: Vector3
    """Full extents."""
    position_m: Vector3
    colour: Vector3
    solid: bool = True
    """False for what is only seen."""


def furniture_shapes(piece: Furniture, colour: Vector3) -> Iterator[Shape]:
    """Relative to the middle of its footprint."""
    x, y, z = piece.size_m
    shade = (colour[0] * 0.7, colour[1] * 0.7, colour[2] * 0.7)
    match piece.look:
        case "block":
            yield Shape("box", (x, y, z), (0, 0, z / 2), colour)
        case "counter":
            yield Shape("box", (x, y, 0.04), (0, 0, z - 0.02), colour)
            yield Shape("box", (x - 0.04, y - 0.04, z - 0.04), (0, 0, z / 2 - 0.02), shade)
        case "table":
            yield Shape("box", (x, y, 0.04), (0, 0, z - 0.02), colour)
            for i, j in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
                leg = (i * (x / 2 - 0.04), j * (y / 2 - 0.04), z / 2 - 0.02)
                yield Shape("box", (0.05, 0.05, z - 0.04), leg, shade)
        case "bin":
            yield Shape("box", (x - 0.02, y - 0.02, z - BIN_DEPTH_M), (0, 0, (z - BIN_DEPTH_M) / 2), shade)
            for side in (1, -1):
                yield Shape("box", (0.015, y, z), (side * (x - 0.015) / 2, 0, z / 2), colour)
                yield Shape("box", (x - 0.03, 0.015, z), (0, side * (y - 0.015) / 2, z / 2), colour)
        case "person":
            yield Shape("box", (0.7 * x, 0.7 * y, 0.36 * z), (0, 0, 0.68 * z), colour)
            yield Shape("sphere", (0.13 * z,) * 3, (0, 0, 0.935 * z), _SKIN)
            for side in (1, -1):
                yield Shape("cylinder", (0.28 * x, 0.28 * x, 0.5 * z), (side * 0.18 * x, 0, 0.25 * z), _DARK)
                yield Shape("cylinder", (0.15 * x, 0.15 * x, 0.35 * z), (side * 0.425 * x, 0, 0.675 * z), shade)


def item_shapes(item: Item) -> Iterator[Shape]:
    """Relative to its centre."""
    assert item.size_m is not None
    yield Shape(item.shape, item.size_m, (0, 0, 0), item.colour)
    for marking in item.markings:
        for kind, size_m, position_m in _marking(marking, item.shape, item.size_m):
            yield Shape(kind, size_m, position_m, marking.colour, solid=False)


def marker_shapes(cells: list[list[bool]], size_m: float, top_m: float) -> Iterator[Shape]:
    """A fiducial on a white label. `cells` are its rows from the top, true where black."""
    cell_m = size_m / len(cells)
    label_m = size_m + 2 * cell_m
    yield Shape("box", (label_m, label_m, _PAINT_M), (0, 0, top_m + _PAINT_M), (1, 1, 1), solid=False)
    for row, line in enumerate(cells):
        for column in (column for column, black in enumerate(line) if black):
            centre = ((column + 0.5) * cell_m - size_m / 2, size_m / 2 - (row + 0.5) * cell_m, top_m + 1.5 * _PAINT_M)
            yield Shape("box", (cell_m, cell_m, _PAINT_M), centre, (0, 0, 0), solid=False)


def _marking(
    marking: Marking, shape: str, size_m: Vector3
) -> Iterator[tuple[Literal["box", "cylinder", "sphere"], Vector3, Vector3]]:
    x, y, z = size_m
    paint, spot_m = 2 * _PAINT_M, marking.size * min(x, y)
    match marking.kind:
        case "band":
            ring = (x + paint, y + paint, marking.size * z - paint)
            yield "box" if shape == "box" else "cylinder", ring, (0, 0, (marking.at - 0.5) * z)
        case "stripe":
            yield "box", (marking.size * x, y + paint, z), ((marking.at - 0.5) * x, 0, _PAINT_M)
        case "cap":
            yield "cylinder", (spot_m, spot_m, 4 * paint), (0, 0, z / 2 - paint)
        case "dot":
            sunk_m, height_m = 0.3 * spot_m, (marking.at - 0.5) * z
            yield "cylinder", (spot_m, spot_m, 4 * paint), (0, 0, z / 2 - paint)
            for side in (1, -1):
                yield "sphere", (spot_m,) * 3, (side * (x / 2 - sunk_m), 0, height_m)
                yield "sphere", (spot_m,) * 3, (0, side * (y / 2 - sunk_m), height_m)
