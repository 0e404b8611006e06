"""A value model trained on recorded episodes, on top of a pretrained vision tower."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from embodied_ros.hardware import choose_device, frozen_dtype
from embodied_ros.pictures import Rgb, resized
from embodied_ros.policy.observation import STATE_NAMES
from embodied_ros.policy.patches import PatchResampler
from embodied_ros.policy.vision import WIDTH, transformer
from embodied_ros.training.checkpoint import Checkpoint
from embodied_ros.value.judging import CannotTell, Reading, Task
from embodied_ros.value.settings import TunedSettings
from embodied_ros.vlm import Chat, load_vlm, patches

FAMILIAR = 0.5
_FAMILIAR_SHARE = 0.8


class ValueModel(nn.Module):
    """Each frame is judged beside the anchor alone, so neither the frames' order nor their number can matter."""

    def __init__(self, settings: TunedSettings, dtype: torch.dtype) -> None:
        super().__init__()
        self.vlm = load_vlm(settings.vlm, settings.vision_layers, 1, dtype=dtype)
        self.chat = Chat(settings.vlm, self.vlm, 0)
        self.vlm.lm_head = self.vlm.model.connector = self.vlm.model.text_model.layers = None
        self.connector = PatchResampler(settings, self.vlm.config, 2)
        self.roles = nn.Parameter(torch.randn(1, 4, WIDTH) * 0.3)
        self.compare, self.norm = transformer(2), nn.LayerNorm(WIDTH)
        self.answers, self.familiar = nn.Linear(WIDTH, 2), nn.Linear(WIDTH, 1)

    def look(self, images: Tensor, texts: Tensor) -> tuple[Tensor, Tensor]:
        """(frames, tasks, 2, WIDTH) tokens, and the resampler's logits of where each task's goal is."""
        no_state, every = (
            texts.new_zeros(len(images), len(STATE_NAMES)),
            texts.new_ones(texts.shape[:2], dtype=torch.bool),
        )
        tokens, goal = self.connector(patches(self.vlm, images), no_state, texts, every)
        return tokens.unflatten(0, texts.shape[:2]), goal

    def logits(self, anchors: Tensor, tokens: Tensor) -> Tensor:
        """Of progress and of completion, for tokens of any leading shape."""
        x = torch.cat([tokens, anchors.expand_as(tokens)], -2)
        return self.answers(self.norm(self.compare(x.flatten(0, -3) + self.roles)[:, 0])).float().view(*x.shape[:-2], 2)

    def forward(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        """Images are (episodes, frames, ...): the anchor, some frames, and last one that is spoilt."""
        episodes, frames = batch["images"].shape[:2]
        tokens, goal = self.look(batch["images"].flatten(0, 1), batch["texts"].repeat_interleave(frames, 0))
        tokens, goal = tokens.unflatten(0, (episodes, frames)), goal.unflatten(0, (episodes, frames))
        logits, wanted = self.logits(tokens[:, :1], tokens[:, :-1]), batch["labels"]
        known, wanted = wanted >= 0, wanted.clamp(min=0)
        errors = F.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
        errors = (errors - torch.special.entr(wanted) - torch.special.entr(1 - wanted)) * known
        familiar = self.familiar(tokens[..., 1, :])[..., 0].float()
        real = (torch.arange(frames, device=familiar.device) < frames - 1).float()[:, None].expand_as(familiar)
        return {
            "progress": 10 * errors[..., 0].mean(),
            "completion": 5 * errors[..., 1].mean(),
            "familiar": F.binary_cross_entropy_with_logits(familiar, real),
            "pixel": self.connector.resampler.pixel_loss(goal[:, :-1], batch["pixels"], batch["located"]),
        }


class TunedValues:
    """A frame is its cameras side by side."""

    shuffles = 1

    def __init__(self, name: str | Path, device: str = "auto") -> None:
        self.checkpoint, self._device = Checkpoint.open(name, "value"), choose_device(device)
        self.settings, self._dtype = self.checkpoint.settings(TunedSettings), frozen_dtype(self._device)
        tasks = self.settings.tasks
        self._tasks = {_plain(text): task for task in tasks for text in self.settings.phrases.reworded(task)}
        self._tasks |= {_plain(task): task for task in tasks}

    @cached_property
    def model(self) -> ValueModel:
        """Loaded when first needed, so that an unknown task costs no download."""
        self.checkpoint.load_into(model := ValueModel(self.settings, self._dtype))
        return model.to(self._device, self._dtype).eval()

    @torch.no_grad()
    def read(self, task: Task, anchor: Rgb, frames: Sequence[Rgb]) -> Reading:
        if (known := self._tasks.get(_plain(task.text))) is None:
            raise CannotTell(f"the value model was not trained on {task.text[:100]!r}; give examples of it, or a VLM")
        model, (width, height), count = self.model, self.settings.image_size_px, len(self.settings.cameras)
        tiles = np.stack([resized(frame, (count * width, height)) for frame in (anchor, *frames)])
        images = torch.from_numpy(tiles).to(self._device).unflatten(2, (count, width)).transpose(1, 2)
        text = model.chat.gist(known).to(self._device)
        with torch.autocast(self._device.type, self._dtype, enabled=self._dtype != torch.float32):
            tokens = torch.cat([model.look(part, text.expand(len(part), 1, -1))[0][:, 0] for part in images.split(32)])
            familiar = model.familiar(tokens[:, 1]).sigmoid().flatten() > FAMILIAR
            progress, completion = model.logits(tokens[:1], tokens[1:]).sigmoid().cpu().numpy().T
        if not familiar[0] or familiar.float().mean() < _FAMILIAR_SHARE:
            cameras = " and ".join(self.settings.cameras)
            raise CannotTell(f"the frames are unlike the value model's training, which was on {cameras} side by side")
        return Reading(100 * progress, np.where(familiar[1:].cpu().numpy(), completion, 0.5))


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
