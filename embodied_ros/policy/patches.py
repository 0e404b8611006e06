"""The resampler on top of a pretrained vision tower."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from embodied_ros.errors import ConfigError
from embodied_ros.policy.examples import Examples, stacked
from embodied_ros.policy.settings import Sight
from embodied_ros.policy.vision import CELL_PX, CHANNELS, Context, Resampler, unfolded
from embodied_ros.vlm import patches

CALIBRATION_FRAMES = 256


class PatchResampler(nn.Module):
    """For the VLM whose configuration is `config`. Tasks are given as vectors of its language model's width."""

    def __init__(self, sight: Sight, config: Any, outputs: int) -> None:
        super().__init__()
        patch_px, patch_size = config.vision_config.patch_size, config.vision_config.hidden_size
        if patch_px != 2 * CELL_PX:
            raise ConfigError(f"the resampler needs patches of {2 * CELL_PX} px, and the model's are of {patch_px}")
        count, (across, down) = len(sight.cameras), (side // patch_px for side in sight.image_size_px)
        self.mean: Tensor
        self.spread: Tensor
        self.register_buffer("mean", torch.zeros(count, down, across, patch_size))
        self.register_buffer("spread", torch.ones(patch_size))
        self.cells = nn.ModuleList(nn.Linear(patch_size, 4 * CHANNELS) for _ in range(count))
        self.contexts = nn.ModuleList(Context() for _ in range(count))
        self.resampler = Resampler(sight.cameras, sight.image_size_px, config.text_config.hidden_size, outputs)

    @torch.no_grad()
    def calibrate(self, vlm: Any, examples: Examples) -> None:
        """A vision tower's early layers give features of very different sizes, each with an offset for its place."""
        random = np.random.default_rng(0)
        images = stacked([examples.draw(random, False) for _ in range(CALIBRATION_FRAMES)])["images"]
        found = torch.cat([patches(vlm, part) for part in images.split(16)]).float()
        self.mean = found.mean(0).view_as(self.mean)
        self.spread = (found.view(-1, *self.mean.shape) - self.mean).flatten(0, -2).std(0) + 1e-3

    def forward(self, found: Tensor, state: Tensor, texts: Tensor, pairs: Tensor) -> tuple[Tensor, Tensor]:
        x = (found.view(-1, *self.mean.shape) - self.mean.to(found)) / self.spread.to(found)
        maps = [context(unfolded(F.relu(self.cells[i](x[:, i])))) for i, context in enumerate(self.contexts)]
        return self.resampler(torch.stack(maps, 1), state, texts, pairs)
