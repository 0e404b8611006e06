"""The names in a LeRobot v3 dataset, and the ones that this package adds."""

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from embodied_ros.config import Section
from embodied_ros.policy.contract import ActionContract
from embodied_ros.policy.embodiment import Embodiment

VERSION = "v3.0"
OLDER_VERSIONS = ("v2.0", "v2.1")
"""Read, and never written."""
INFO, STATS, TASKS, RECORDING = "meta/info.json", "meta/stats.json", "meta/tasks.parquet", "meta/embodied_ros.json"
EPISODES_PATH = "meta/episodes/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet"
DATA_PATH = "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet"
VIDEO_PATH = "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4"
FILES_PER_CHUNK = 1000
MAX_FPS = 120
CAMERA_PREFIX = "observation.images."
COUNTERS = ("timestamp", "frame_index", "episode_index", "index", "task_index")
ROW_KEYS = ("episode_index", "tasks", "length", "success", "dataset_from_index", "dataset_to_index")
"""The features, and the columns of an episode's row, that a writer fills in."""
STATE, ACTION = "observation.state", "action"
MARKS = {True: "success", False: "failure", None: "unmarked"}

# Notes on an episode that was paired from streams.
CUT = "cut"
"""It ends at a gap, and not where the attempt ended."""
IDLE = "idle_frames"
"""At its start, before anything moves."""
SOURCE = "source"

# What a simulator's expert says of each frame, for several tasks at once. Slot 0 is the episode's own task.
EXPERT_TASK = "expert.task_index"
EXPERT_KIND = "expert.kind"
UNUSED, ABSENT, PRESENT, ADVISED = -1, 0, 1, 2
"""A slot's kind: the task's object is not there, or it is, or there are also actions for it."""
EXPERT_ACTION = "expert.action"
"""For each slot, the chunk that the expert would run."""
EXPERT_TARGET = "expert.target"
TARGET_SIZE = 5
"""The goal in the tool frame, in metres, and the sine and cosine of twice the turn to it (0 and 0 if any will do)."""
EXPERT_PIXEL = "expert.pixel"
"""For each slot and camera, where the goal is as shares of the width and the height; -1 if it is out of sight."""


class Recording(Section):
    """What LeRobot's own files do not say. Kept in RECORDING."""

    format_version: int = 1
    contract: ActionContract
    robot: Embodiment


@dataclass(frozen=True)
class Episode:
    task: str
    images: dict[str, Any]
    """By camera: an array of frames, height, width and RGB, or a `Reel`."""
    columns: dict[str, NDArray[Any]]
    """By feature, with one row for each frame."""
    success: bool | None = None
    notes: dict[str, str | int | float] = field(default_factory=dict)
    """Further columns of the episode's row. Every episode of a dataset has the same ones."""
    expert_tasks: tuple[str, ...] = ()
    """The text of each slot of the expert's columns; empty for one that is unused."""
