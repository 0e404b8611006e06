"""Training one of Genie's parts, with those before it frozen."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from embodied_ros.policy.augment import recoloured
from embodied_ros.training.checkpoint import Checkpoint, Run, save_checkpoint
from embodied_ros.training.loop import Group
from embodied_ros.world_model.genie import Genie
from embodied_ros.world_model.latent_actions import CELL_PX, optical_flow
from embodied_ros.world_model.settings import WorldSettings
from embodied_ros.world_model.transformer import to_patches
from embodied_ros.world_model.videos import LEAST_FRAMES, Corpus

PARTS = ("tokenizer", "actions", "dynamics")
_FIRST_CAMERA_SHARE = 0.3
_RECOLOURED_SHARE = 0.5
_ACTION_EXAMPLES = 3
"""The latent action model is cheap, and its codebook needs many steps in a batch."""
_FLOWS_KEPT = 200_000


class _Part(nn.Module):
    def __init__(self, genie: Genie, name: str) -> None:
        super().__init__()
        self.genie, self._name = genie.requires_grad_(False).eval(), name
        getattr(genie, name).requires_grad_(True).train()

    def forward(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        genie, images = self.genie, batch["images"]
        if self._name != "dynamics":
            return getattr(genie, self._name).losses(**batch)
        return genie.dynamics.losses(
            genie.tokenizer.encode(images), genie.actions.infer(images), batch["known"], batch["flow"]
        )


class WorldLesson:
    """An example is a context's worth of frames: one clip, or several shorter ones from different videos."""

    def __init__(self, part: str, settings: WorldSettings, corpus: Corpus, start: Checkpoint | None) -> None:
        self.settings, self.data, self._part, self._corpus = settings, f"{part}: {corpus.summary}", part, corpus
        self._genie, self._earlier = Genie(settings), start.card.runs if start else ()
        if start:
            start.start(self._genie)
        self._flow = lru_cache(_FLOWS_KEPT)(self._flow_after)
        self.model = _Part(self._genie, part)
        if part == "dynamics":
            self._calibrate()

    def groups(self) -> Sequence[Group]:
        return [Group(list(getattr(self._genie, self._part).parameters()))]

    def batch(self, shared: np.random.Generator, examples: Sequence[np.random.Generator], validation: bool) -> Any:
        """Short clips show more scenes for the same work, so most are short."""
        settings, part = self.settings, self._part
        length = max(LEAST_FRAMES, settings.context // int(shared.choice([1, 2, 2, 4, 4, 4])))
        length = min(length if part == "dynamics" or shared.random() < 0.3 else LEAST_FRAMES, self._corpus.longest)
        cameras = 1 if part != "actions" and shared.random() < _FIRST_CAMERA_SHARE else len(settings.cameras)
        count = settings.context // length * (_ACTION_EXAMPLES if part == "actions" else 1)
        clips = [self._clip(length, cameras, random, validation) for random in examples for _ in range(count)]
        return {key: torch.from_numpy(np.stack([clip[key] for clip in clips])) for key in clips[0]}

    def _clip(self, length: int, cameras: int, random: np.random.Generator, validation: bool) -> dict[str, Any]:
        (width, height), side = self.settings.image_size_px, self.settings.patch_px
        rows = self._corpus.stretch(length, random, validation)
        images = np.ascontiguousarray(self._corpus.frames[rows, :, : cameras * width])
        clip: dict[str, Any] = {
            "images": recoloured(list(images), random) if random.random() < _RECOLOURED_SHARE else images
        }
        if self._part != "tokenizer":
            clip["flow"] = np.stack([self._flow(row) for row in rows[:-1]])[:, :, : cameras * width // CELL_PX]
        if self._part == "dynamics":
            # A quarter of the frames have the paper's mask rates. The rest are all masked, as in a frame's first pass.
            rates = random.uniform(0.5, 2.5, (length - 1, 1, 1, 1))
            clip["known"] = np.float32(random.random((length - 1, height // side, cameras * width // side, 1)) > rates)
        return clip

    def _flow_after(self, row: int) -> Any:
        before, after = self._corpus.frames[row : row + 2][:: -1 if self._part == "dynamics" else 1]
        return optical_flow(before, after, len(self.settings.cameras))

    def save(self, folder: Path, run: Run) -> None:
        learned = dict(self._genie.named_parameters())
        state = {key: each.half() if key in learned else each for key, each in self._genie.state_dict().items()}
        save_checkpoint(folder, "world", self.settings, state, (*self._earlier, run))

    @torch.no_grad()
    def _calibrate(self) -> None:
        randoms = [np.random.default_rng(seed) for seed in range(96)]
        clips = torch.from_numpy(
            np.stack([self._corpus.frames[self._corpus.stretch(2, random, False)] for random in randoms])
        )
        digits = torch.cat([self._genie.tokenizer.encode(part) for part in clips.split(4)]).diff(dim=1).flatten(0, 3)
        pixels = to_patches(clips, self.settings.patch_px).diff(dim=1).flatten(0, 3)
        self._genie.dynamics.warp.fit(digits, pixels)
