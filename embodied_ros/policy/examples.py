"""Training examples for imitation, drawn from datasets."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from embodied_ros.episodes import layout
from embodied_ros.episodes.dataset import Dataset
from embodied_ros.episodes.frames import Frames
from embodied_ros.errors import ConfigError
from embodied_ros.motion.kinematics import Array
from embodied_ros.policy.augment import recoloured
from embodied_ros.policy.contract import ACTION_NAMES, DELTAS, TERMINATE
from embodied_ros.policy.observation import STATE_NAMES

TASKS = 8
"""For each frame. The first is the episode's own."""
VALIDATION_EVERY = 40
"""One episode in so many is kept out of training."""


@dataclass(frozen=True)
class Example:
    """One frame. From `texts` on, each field has a row for each of TASKS."""

    images: NDArray[np.uint8]
    state: Array
    texts: list[str]
    kinds: NDArray[Any]
    actions: Array
    targets: Array
    pixels: Array
    located: NDArray[np.bool_]
    """Whether `targets` and `pixels` are known."""


@dataclass(frozen=True)
class Spot:
    """A frame of an episode."""

    frames: Frames
    episode: int
    row: int

    @property
    def last_row(self) -> int:
        return int(self.frames.starts[self.episode + 1]) - 1


class Examples:
    """A frame with the expert's advice teaches that advice. One without it teaches what was done, if that worked."""

    def __init__(
        self,
        folders: Sequence[str],
        size_px: tuple[int, int],
        horizon: int,
        relabel: bool = True,
        failures: bool = False,
        weights: Callable[[Dataset], Array] | None = None,
        outcomes: bool = False,
    ) -> None:
        """`weights` gives one for each frame of a dataset, which is drawn that much more often.

        With `outcomes`, episodes that were cut off before theirs are left out.
        """
        datasets = [Dataset(folder) for folder in folders]
        self.recording = _common_recording(datasets)
        self.uses_state = all(layout.STATE in each.features for each in datasets)
        self._horizon, self._relabel = horizon, relabel
        self._episodes: dict[bool, list[Spot]] = {False: [], True: []}
        self._weights: dict[Frames, Array | None] = {}
        for dataset in datasets:
            frames = Frames(dataset, list(self.recording.robot.cameras), size_px)
            self._weights[frames] = weights(dataset) if weights else None
            for index, row in enumerate(dataset.episodes):
                spot = Spot(frames, index, int(frames.starts[index]))
                if (outcomes and row.get(layout.CUT)) or not self._weighted(spot).any():
                    continue
                if failures or self._advised(frames) or row.get("success") is not False:
                    self._episodes[index % VALIDATION_EVERY == VALIDATION_EVERY // 4].append(spot)
        if not self._episodes[False]:
            raise ConfigError(f"{', '.join(folders)}: no episode is a success, so there is nothing to imitate")
        self._episodes[True] = self._episodes[True] or self._episodes[False][-1:]
        self._ends = {
            part: np.cumsum([self._weighted(each).sum() for each in spots]) for part, spots in self._episodes.items()
        }
        rows = [row for dataset in datasets for row in dataset.episodes]
        self.marks = {row.get("success") for row in rows}
        self.attempted = sorted({task for row in rows for task in row["tasks"]})
        self.tasks = sorted({task for dataset in datasets for task in dataset.tasks})
        self.summary = ", ".join(
            f"{each.root.name}: {len(each.episodes)} episodes, {each.info['total_frames']} frames" for each in datasets
        )

    def spot(self, random: np.random.Generator, validation: bool) -> Spot:
        ends = self._ends[validation]
        first = self._episodes[validation][_drawn(ends, random)]
        return replace(first, row=first.row + _drawn(self._weighted(first).cumsum(), random))

    def _weighted(self, first: Spot) -> Array:
        """Nothing for waiting at the start, which a policy would do for ever, nor for a chunk that reaches a gap."""
        given, notes = self._weights[first.frames], first.frames.dataset.episodes[first.episode]
        weights = np.ones(notes["length"]) if given is None else given[first.row : first.last_row + 1].copy()
        weights[: notes.get(layout.IDLE, 0)] = 0
        if notes.get(layout.CUT):
            weights[-self._horizon :] = 0
        return weights

    def sample_actions(self) -> Iterator[Array]:
        """Enough of them to set the bins' range."""
        random = np.random.default_rng(0)
        for _ in range(4000):
            example = self.at(self.spot(random, False), random, images=False)
            yield from example.actions[example.kinds == layout.ADVISED].reshape(-1, len(ACTION_NAMES))

    def draw(self, random: np.random.Generator, validation: bool) -> Example:
        return self.at(self.spot(random, validation), random)

    def at(self, spot: Spot, random: np.random.Generator, images: bool = True) -> Example:
        frames, row = spot.frames, spot.frames.rows[spot.row]
        pictures = recoloured(frames.images(spot.row), random) if images else np.zeros(0, np.uint8)
        state = row[layout.STATE] if self.uses_state else np.zeros(len(STATE_NAMES), np.float32)
        tasks, cameras = frames.dataset.tasks, len(self.recording.robot.cameras)
        if not self._advised(frames):
            kinds = np.append(layout.ADVISED, np.full(TASKS - 1, layout.UNUSED))
            actions = np.tile(self._done_from(spot), (TASKS, 1, 1))
            blank = np.zeros((TASKS, layout.TARGET_SIZE), np.float32), np.zeros((TASKS, cameras, 2), np.float32)
            texts = [tasks[int(row["task_index"][0])]] * TASKS
            return Example(pictures, state, texts, kinds, actions, *blank, np.zeros(TASKS, bool))
        kinds = row[layout.EXPERT_KIND]
        slots = np.append(0, 1 + np.argsort(random.random(len(kinds) - 1) - kinds[1:]))[:TASKS]
        chunks = row[layout.EXPERT_ACTION].reshape(len(kinds), -1, len(ACTION_NAMES))
        if chunks.shape[1] < self._horizon:
            raise ConfigError(
                f"{frames.dataset.root}: its expert advises {chunks.shape[1]} steps; "
                "lower the horizon to that, or add --no-relabel"
            )
        return Example(
            pictures,
            state,
            [tasks[max(0, int(index))] for index in row[layout.EXPERT_TASK][slots]],
            kinds[slots],
            chunks[slots, : self._horizon],
            row[layout.EXPERT_TARGET].reshape(len(kinds), -1)[slots],
            row[layout.EXPERT_PIXEL].reshape(len(kinds), cameras, 2)[slots],
            kinds[slots] != layout.UNUSED,
        )

    def _advised(self, frames: Frames) -> bool:
        return self._relabel and layout.EXPERT_ACTION in frames.dataset.features

    def _done_from(self, spot: Spot) -> Array:
        """The next actions. Past the episode's end the arm stays, and terminates."""
        rows = np.arange(spot.row, spot.row + self._horizon)
        actions = spot.frames.rows[layout.ACTION][np.minimum(rows, spot.last_row)]
        actions[rows > spot.last_row, DELTAS], actions[rows >= spot.last_row, TERMINATE] = 0, 1
        return np.asarray(actions)


def stacked(examples: Sequence[Example]) -> dict[str, torch.Tensor]:
    """Every field but the texts and the actions."""
    names = ("images", "state", "kinds", "targets", "pixels", "located")
    return {name: torch.from_numpy(np.stack([getattr(each, name) for each in examples])) for name in names}


def _drawn(totals: Array, random: np.random.Generator) -> int:
    return int(np.searchsorted(totals, random.uniform(0, totals[-1])))


def _common_recording(datasets: Sequence[Dataset]) -> layout.Recording:
    first = datasets[0].recording
    for dataset in datasets:
        if first is None or (own := dataset.recording) is None:
            raise ConfigError(f"{dataset.root}: {layout.RECORDING} is missing, so its robot and actions are undeclared")
        if own.contract != first.contract or list(own.robot.cameras) != list(first.robot.cameras):
            raise ConfigError(f"{dataset.root}: its action contract or its cameras are not those of {datasets[0].root}")
        if differences := first.robot.differences(own.robot):
            raise ConfigError(f"{dataset.root} is of another robot than {datasets[0].root}: {'; '.join(differences)}")
        for key, names in ((layout.STATE, STATE_NAMES), (layout.ACTION, ACTION_NAMES)):
            shape = dataset.features.get(key, {}).get("shape")
            if shape != [len(names)] and (shape or key != layout.STATE):
                raise ConfigError(f"{dataset.root}: {key} must hold {', '.join(names)}")
    assert first is not None
    return first
