"""Keeps the world state in a file, so that it outlives the planner."""

import json
from pathlib import Path

from embodied_ros.config import Section, read_limited, validate
from embodied_ros.description.world import World
from embodied_ros.errors import ConfigError
from embodied_ros.files import write_atomically
from embodied_ros.planning.state import WorldState

FORMAT_VERSION = 1
MAX_STATE_BYTES = 10_000_000


class _Saved(Section):
    format_version: int
    robot_at: str
    holding: str
    objects: tuple[tuple[str, str], ...]
    facts: tuple[str, ...]
    seed_robot_at: str
    seed_objects: dict[str, str]
    """What the world file said then, to tell which entries the user has edited since."""


def save_state(path: Path, state: WorldState, world: World) -> None:
    saved = _Saved(
        format_version=FORMAT_VERSION,
        robot_at=state.robot_at,
        holding=state.holding,
        objects=state.objects,
        facts=tuple(sorted(state.facts)),
        seed_robot_at=world.robot_at,
        seed_objects={name: item.at for name, item in world.objects.items()},
    )
    try:
        write_atomically(path, saved.model_dump_json() + "\n")
    except OSError as error:
        raise ConfigError(f"{path}: cannot save the world state: {error.strerror}") from None


def load_state(path: Path, world: World) -> WorldState:
    """The saved state, or the world's start. An entry of the world file that was edited since overrides it."""
    if not path.exists():
        return WorldState.from_world(world)
    try:
        saved = _read(path)
    except ConfigError as error:
        raise ConfigError(f"{error}. Delete the file to start again from the world file") from None
    known = {"", *world.places}
    holding = saved.holding if saved.holding in world.objects else ""
    unedited = {name for name, item in world.objects.items() if saved.seed_objects.get(name) == item.at}
    kept = [(name, place) for name, place in saved.objects if name in unedited and place in known]
    accounted = {holding, *(name for name, _ in kept)}
    seeded = [(name, item.at) for name, item in world.objects.items() if name not in accounted]
    stays = saved.seed_robot_at == world.robot_at and saved.robot_at in known
    return WorldState(
        robot_at=saved.robot_at if stays else world.robot_at,
        holding=holding,
        objects=(*kept, *seeded),
        places=tuple(world.places),
        facts=frozenset(saved.facts),
    )


def _read(path: Path) -> _Saved:
    try:
        data = json.loads(read_limited(path, MAX_STATE_BYTES))
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path}: not a saved world state: {error}") from None
    if isinstance(data, dict) and (version := data.get("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise ConfigError(f"{path}: has format version {version!r:.20}, and this release reads {FORMAT_VERSION}")
    return validate(data, _Saved, str(path))
