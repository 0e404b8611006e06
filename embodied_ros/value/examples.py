"""Values from a few successful episodes of the task, with no training.

The frames are threaded by likeness, starting at the anchor. The examples then say which way that thread runs, how far
along each frame is, and what must have appeared for the task to be done.
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from transformers import AutoModel

from embodied_ros.errors import ConfigError
from embodied_ros.hardware import choose_device, frozen_dtype
from embodied_ros.hub import load_config, load_pretrained
from embodied_ros.motion.kinematics import Array
from embodied_ros.pictures import Rgb, resized
from embodied_ros.value.alignment import aligned, threaded
from embodied_ros.value.clips import FRAMES, spread
from embodied_ros.value.judging import DONE, NOT_DONE, CannotTell, Reading, Task
from embodied_ros.value.remembered import Remembered
from embodied_ros.value.settings import ValueSettings

PATCHES = 240
_IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_LANDMARKS, _SIGNS = 16, 4
"""How many patches mark an example's two ends, and how many show that it is done."""
_LANDMARK_WEIGHT = 2.0
_ALIGNED_FROM = 8
"""Fewer frames are each placed by themselves."""
_EARLY = 0.4
"""What shows in this first share of an example, such as the arm in many poses, is no sign of completion."""
_SAME_SCENE = 2.5
"""The most that the anchor may differ from an example's nearest frame, relative to how its frames differ in turn."""
_SIGNS_SHOWN, _FAR_ALONG = (-0.2, 0.05), (45.0, 65.0)
"""Where each of the two kinds of evidence of completion turns from no to unclear, and from unclear to yes."""


class ExampleValues:
    shuffles = 1

    def __init__(self, settings: ValueSettings, poll: Callable[[], None] = lambda: None) -> None:
        self._device, self._poll, config = choose_device(settings.device), poll, load_config(settings.features)
        if config.model_type != "dinov2":
            raise ConfigError(f"model {settings.features!r} is a {config.model_type}, and examples need a dinov2")
        options = {"dtype": frozen_dtype(self._device)}
        self._encoder = load_pretrained(AutoModel, "image encoder", settings.features, self._device, **options)
        self._grid, self._encoded = (0, 0), Remembered(self._encode)

    @torch.inference_mode()
    def read(self, task: Task, anchor: Rgb, frames: Sequence[Rgb]) -> Reading:
        if not task.examples:
            raise CannotTell("there is no example of the task")
        down = max(2, round((PATCHES * anchor.shape[0] / anchor.shape[1]) ** 0.5))
        if (grid := (down, max(2, PATCHES // down))) != self._grid:
            self._grid, self._encoded = grid, Remembered(self._encode)
        patches, meanings = self._described([anchor, *frames])
        examples = [self._described([each[i] for i in spread(len(each), FRAMES)]) for each in task.examples]
        alike = [each for each in examples if self._misfit(each[0], patches[:1]).min() < _SAME_SCENE]
        landmarks = np.mean([_landmark_progress(example, patches) for example, _ in alike or examples], axis=0)
        flat = F.normalize(patches, dim=-1).flatten(1)
        distances = (2 * patches.shape[1] - 2 * flat @ flat.T).clamp(min=0).double().numpy()
        # An arm that comes back the way it went looks alike on both ways, which the landmarks tell apart.
        thread = np.array(
            threaded(distances + _LANDMARK_WEIGHT * distances.mean() * (landmarks[:, None] - landmarks) ** 2)
        )
        if np.linspace(-1, 1, len(thread)) @ landmarks[thread] < 0:
            thread = thread[::-1].copy()
        along, back = np.linspace(0, 1, len(thread)), np.argsort(thread)
        if not alike:  # The order is known, and how far it goes is not.
            return Reading(100 * along[back][1:], np.full(len(frames), 0.5))
        values = np.mean([self._progress(example, patches[thread]) for example, _ in alike], axis=0)
        # Frames that match one moment of the example keep their order.
        values = 0.9 * values + 0.1 * along * max(values[-1], 10)
        signs = np.mean([_signs(deep, meanings) for _, deep in alike], axis=0)
        stages = np.mean([self._stage(example, patches) for example, _ in alike], axis=0)
        completion = np.minimum(_evidence(signs, *_SIGNS_SHOWN), _evidence(stages, *_FAR_ALONG))
        return Reading(values[back][1:], completion[1:])

    def _described(self, frames: Sequence[Rgb]) -> tuple[Tensor, Tensor]:
        """Their patches in the encoder's middle layer, which knows where things are, and its last, which knows what."""
        both = self._encoded(frames).float()
        return both[:, 0], both[:, 1]

    def _encode(self, frames: Sequence[Rgb]) -> Tensor:
        self._poll()
        patch_px, (mean, deviation) = self._encoder.config.patch_size, map(torch.tensor, _IMAGENET)
        size_px = self._grid[1] * patch_px, self._grid[0] * patch_px
        pixels = (torch.from_numpy(np.stack([resized(frame, size_px) for frame in frames])) / 255 - mean) / deviation
        pixels = pixels.permute(0, 3, 1, 2).to(self._device, self._encoder.dtype)
        found = self._encoder(pixels, output_hidden_states=True)
        middle = found.hidden_states[len(found.hidden_states) // 2]
        return torch.stack([middle, found.last_hidden_state], 1)[:, :, 1:].cpu()

    def _layout(self, patches: Tensor) -> Tensor:
        """Each frame as one vector, blurred so that a small shift matters little."""
        maps = F.normalize(patches, dim=-1).unflatten(1, self._grid).permute(0, 3, 1, 2)
        return F.avg_pool2d(maps, 2).flatten(1)

    def _misfit(self, example: Tensor, patches: Tensor) -> Tensor:
        """Of each frame to each of the example's, in units of the example's own spread."""
        theirs = self._layout(example)
        return torch.cdist(self._layout(patches), theirs).square() / (theirs.var(0).sum() + 1e-9)

    def _stage(self, example: Tensor, patches: Tensor) -> Array:
        """The progress of the example's frames that each frame is most like."""
        return np.asarray((-8 * self._misfit(example, patches)).softmax(1).numpy() @ np.linspace(0, 100, len(example)))

    def _progress(self, example: Tensor, patches: Tensor) -> Array:
        """Of frames that are in a row."""
        if len(patches) < _ALIGNED_FROM:
            return self._stage(example, patches)
        moments = example[spread(len(example), len(patches))]
        return aligned(-3 * self._misfit(moments, patches).double().numpy()) @ np.linspace(0, 100, len(moments))


def _evidence(found: Array, no: float, yes: float) -> Array:
    return np.clip(NOT_DONE + (DONE - NOT_DONE) * (found - no) / (yes - no), 0, 1)


def _likeness(wanted: Tensor, frames: Tensor) -> Tensor:
    """(wanted, frames): how well each patch is matched anywhere in each frame."""
    return torch.einsum("wd,fpd->wfp", wanted, frames).amax(-1)


def _centred(patches: Tensor) -> Tensor:
    return F.normalize(patches - patches.mean((0, 1)), dim=-1)


def _shown(example: Tensor, frames: Tensor, source: int, near: slice, far: slice, count: int) -> Array:
    """For each frame, how much it shows of the patches that set the example's `near` frames apart from its `far` ones.

    They are taken from its frame `source`. 1 is as much as the near frames do, and 0 as little as the far ones.
    """
    own = _likeness(example[source], example)
    here, there = own[:, near].mean(1), own[:, far].amax(1)
    telling = (here - there).topk(min(count, len(here))).indices
    found = (_likeness(example[source][telling], frames) - there[telling, None]).mean(0)
    return np.asarray((found / (here - there)[telling].mean().clamp(min=0.02)).numpy())


def _landmark_progress(example: Tensor, patches: Tensor) -> Array:
    """Rises as what the example ends with appears, and what it begins with goes, wherever in the picture that is."""
    example, patches, ends = _centred(example), _centred(patches), max(1, len(example) // 10)
    first, last = slice(ends), slice(-ends, None)
    return _shown(example, patches, -1, last, first, _LANDMARKS) - _shown(example, patches, 0, first, last, _LANDMARKS)


def _signs(example: Tensor, patches: Tensor) -> Array:
    late, early = slice(-1 - max(1, len(example) // 15), -1), slice(max(1, round(_EARLY * len(example))))
    return _shown(_centred(example), _centred(patches), -1, late, early, _SIGNS)
