"""Training the tuned value model. Its labels come from time, and from each episode's mark of success."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import torch

from embodied_ros.episodes import layout
from embodied_ros.pictures import resized
from embodied_ros.policy.augment import recoloured
from embodied_ros.policy.contract import TERMINATE
from embodied_ros.policy.examples import Spot
from embodied_ros.policy.imitation import Lesson
from embodied_ros.policy.phrases import one_of
from embodied_ros.value.settings import TunedSettings
from embodied_ros.value.tuned import ValueModel

MIDDLE_FRAMES = 3
UNKNOWN = -1.0
_ENDING = 0.85
"""From this share of an episode on, a failure is worth nothing. Before it, a failure may still have been on its way."""
_NOT_YET = 0.3
"""Until this share of it, no episode has done its task."""


class ValueLesson(Lesson):
    """An example is an episode's first frame, some from its middle and its last, under its task and under another."""

    kind = "value"
    model: ValueModel
    settings: TunedSettings

    @cached_property
    def _at_end(self) -> float:
        """The value when the policy terminates. If episodes go on after that, some is left for them to rise by."""
        random = np.random.default_rng(0)
        spots = [self.examples.spot(random, False) for _ in range(100)]
        return 0.8 if any(_end_row(spot) < spot.last_row - 1 for spot in spots) else 1.0

    def batch(self, shared: np.random.Generator, examples: Sequence[np.random.Generator], validation: bool) -> Any:
        drawn = [self._example(random, validation) for random in examples]
        return {key: torch.from_numpy(np.stack([each[key] for each in drawn])) for key in drawn[0]}

    def _example(self, random: np.random.Generator, validation: bool) -> dict[str, Any]:
        spot = self.examples.spot(random, validation)
        frames, first = spot.frames, int(spot.frames.starts[spot.episode])
        rows = np.array([first, *random.integers(first, spot.last_row + 1, MIDDLE_FRAMES), spot.last_row]).clip(first)
        end = _end_row(spot)
        share = (rows - first) / max(1, end - first)
        seen = [self.examples.at(replace(spot, row=int(row)), random, images=False) for row in rows]
        own = seen[0].texts[0]
        other = self._other_task(own, seen[0].texts, random)
        images = recoloured([image for row in rows for image in frames.images(row)], random)
        images = images.reshape(len(rows), -1, *images.shape[1:])

        labels = np.full((len(rows), 2, 2), UNKNOWN, np.float32)
        labels[share >= _ENDING] = labels[0] = 0
        labels[share <= _NOT_YET, :, 1] = 0
        if frames.dataset.episodes[spot.episode].get("success") is not False:
            labels[:, 0, 0] = np.interp(rows, (first, end, spot.last_row + 0.5), (0, self._at_end, 1))
            labels[share > _NOT_YET, 0, 1] = UNKNOWN
            labels[rows >= end, 0, 1] = 1
        if other == own:
            labels[:, 1] = UNKNOWN

        pixels, located = np.zeros((len(rows), 2, images.shape[1], 2), np.float32), np.zeros((len(rows), 2), bool)
        for index, example in enumerate(seen):
            for column, text in enumerate((own, other)):
                if text in example.texts and example.kinds[slot := example.texts.index(text)] != layout.UNUSED:
                    pixels[index, column], located[index, column] = example.pixels[slot], example.located[slot]
        texts = torch.stack([self.model.chat.gist(text) for text in (own, other)]).numpy()
        images = np.concatenate([images, _unfamiliar(images[random.integers(len(rows))], random)[None]])
        return {"images": images, "texts": texts, "labels": labels, "pixels": pixels, "located": located}

    def _other_task(self, own: str, nearby: Sequence[str], random: np.random.Generator) -> str:
        """Mostly one that is easily mistaken for it: the same deed with another object, above all one that is there."""
        others = [task for task in self.settings.tasks if task != own] or [own]
        alike = [task for task in others if task.split()[0] == own.split()[0]]
        there = [task for task in alike if task in nearby]
        return one_of((there, alike, alike, others)[random.integers(4)] or alike or others, random)


def _end_row(spot: Spot) -> int:
    """Where the episode's actions first terminate, or else its last."""
    first = int(spot.frames.starts[spot.episode])
    return first + int(
        np.append(spot.frames.rows[layout.ACTION][first : spot.last_row, TERMINATE] > 0.5, True).argmax()
    )


def _unfamiliar(images: Any, random: np.random.Generator) -> Any:
    """One frame's cameras, spoilt into something that a working camera of this robot does not show."""
    count, height, width, _ = images.shape

    def blobs(image: Any) -> Any:
        cells = random.integers(0, 256, (*random.integers(1, (40, 50), 2, endpoint=True), 3), np.uint8)
        grey = cells.mean(axis=2, keepdims=True)
        return resized(
            (random.uniform(0.1, 1) * (grey + random.random() * (cells - grey))).astype(np.uint8), (width, height)
        )

    def zoomed(image: Any) -> Any:
        top, left = random.integers(height // 2), random.integers(width // 2)
        return resized(image[top : top + height // 3, left : left + width // 3][::-1], (width, height))

    ways = (
        blobs,
        lambda image: (image // 2 + blobs(image) // 2)[::-1],
        zoomed,
        lambda image: image[::-1],
        lambda image: resized(np.ascontiguousarray(np.rot90(image)), (width, height)),
        lambda image: np.full_like(image, random.integers(256) * random.integers(2)),
    )
    if count > 1 and random.random() < 0.1:
        return np.roll(images, 1, axis=0)
    spoilt = ways[random.integers(len(ways))]
    only = random.integers(count) if spoilt in (ways[0], ways[-1]) and random.random() < 0.5 else None
    return np.stack([spoilt(image) if only in (None, index) else image for index, image in enumerate(images)])
