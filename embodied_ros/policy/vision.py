"""From images and a task to a few tokens. Both policies and the affordance are built from these parts.

Axes: B frames, C cameras, P places in a feature map, N pairs of a frame and a task, T tasks for each frame.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from embodied_ros.episodes.layout import TARGET_SIZE
from embodied_ros.policy.observation import STATE_NAMES

CELL_PX = 8
CHANNELS = 64
WIDTH = 128
_FREE_MAPS = 2
"""Attention maps for each camera, besides the one that looks for the task's goal."""
_STATE_WAVES = (4.0, 12.0, 36.0)
_PIXEL_WAVES = (3.0, 7.0, 15.0)
_TARGET_M = 0.03
"""Errors in the goal's position count in full within this distance, and logarithmically beyond it."""


class Conv(nn.Module):
    """3x3, with its kernel kept as a matrix for Muon, in the order that channels-last convolution wants."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, 9 * inputs) * gain * math.sqrt(2 / (9 * inputs)))
        self.bias, self._stride = nn.Parameter(torch.zeros(outputs)), stride

    def forward(self, x: Tensor) -> Tensor:
        kernel = self.weight.view(len(self.weight), 3, 3, -1).permute(0, 3, 1, 2)
        return F.relu(F.conv2d(x, kernel, self.bias, self._stride, 1), inplace=True)


class Stem(nn.Module):
    """Bytes of shape (B, height, width, 3) to a map with a cell for every CELL_PX pixels."""

    def __init__(self) -> None:
        super().__init__()
        self.patches, self.down = nn.Linear(48, 48), Conv(48, CHANNELS, 2)

    def forward(self, images: Tensor) -> Tensor:
        x = images.unflatten(1, (-1, 4)).unflatten(3, (-1, 4)).transpose(2, 3).flatten(3)
        return self.down(F.relu(self.patches(x.float().mul_(1 / 64).sub_(2)), inplace=True).permute(0, 3, 1, 2))


class Context(nn.Module):
    """Lets each cell see an object that is close to the camera. Gives (B, P, CHANNELS)."""

    def __init__(self) -> None:
        super().__init__()
        self.near, self.last = Conv(CHANNELS, CHANNELS, gain=0.5), Conv(CHANNELS, CHANNELS, gain=0.5)
        self.down, self.far, self.farther = Conv(CHANNELS, 96, 2), Conv(96, 96, gain=0.5), Conv(96, 96, gain=0.5)
        self.up, self.norm = nn.Linear(96, 4 * CHANNELS), nn.LayerNorm(CHANNELS)

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.near(x)
        y = self.down(x)
        y = y + self.far(y)
        x = x + unfolded(self.up((y + self.farther(y)).permute(0, 2, 3, 1)))
        return self.norm((x + self.last(x)).permute(0, 2, 3, 1).flatten(1, 2))


def unfolded(x: Tensor) -> Tensor:
    """(B, height, width, 4 channels) to a channels-last map of twice the height and width."""
    return x.unflatten(3, (2, 2, -1)).transpose(2, 3).flatten(3, 4).flatten(1, 2).permute(0, 3, 1, 2)


def waves(x: Tensor, frequencies: Sequence[float]) -> Tensor:
    """Numbers with their sines and cosines, from which a network reads small differences more easily."""
    angles = (x[..., None].float() * x.new_tensor(frequencies, dtype=torch.float32)).flatten(-2)
    return torch.cat([x.float(), angles.sin(), angles.cos()], -1)


def state_features(state: Tensor) -> Tensor:
    return torch.cat([waves(state[..., [0, 1, 2, -2]], _STATE_WAVES), state[..., 3:]], -1)


STATE_FEATURES = state_features(torch.zeros(len(STATE_NAMES))).numel()


def transformer(depth: int) -> nn.Module:
    options: dict[str, Any] = {"dropout": 0.0, "activation": "gelu", "batch_first": True, "norm_first": True}
    return nn.Sequential(*(nn.TransformerEncoderLayer(WIDTH, 4, 3 * WIDTH, **options) for _ in range(depth)))


class Resampler(nn.Module):
    """FiLM on the task, pooling by attention as in TokenLearner, and a transformer with `outputs` queries."""

    def __init__(self, cameras: Sequence[str], size_px: tuple[int, int], text_size: int, outputs: int) -> None:
        super().__init__()
        count, self._grid = len(cameras), (size_px[0] // CELL_PX, size_px[1] // CELL_PX)
        x, y = ((torch.arange(side) + 0.5) / side * 2 - 1 for side in self._grid)
        self.cells: Tensor
        self.register_buffer("cells", torch.stack(torch.meshgrid(x, y, indexing="xy"), -1).flatten(0, 1), False)
        place_size = waves(self.cells, _PIXEL_WAVES).shape[-1]
        self.places = nn.Linear(place_size, count * CHANNELS)
        self.text, self.state = nn.Linear(text_size, 2 * WIDTH), nn.Linear(STATE_FEATURES, 2 * WIDTH)
        self.task = nn.Linear(2 * WIDTH, WIDTH)
        self.query, self.film = nn.Linear(WIDTH, count * (CHANNELS + 1)), nn.Linear(WIDTH, count * 2 * CHANNELS)
        self.mix, self.maps = nn.Linear(CHANNELS, CHANNELS), nn.Linear(CHANNELS, _FREE_MAPS)
        tokens, token_size = count * (1 + _FREE_MAPS), CHANNELS + place_size + 1
        self.token, self.summary = nn.Linear(token_size, WIDTH), nn.Linear(tokens * token_size + STATE_FEATURES, WIDTH)
        self.kinds = nn.Parameter(torch.randn(1, tokens, WIDTH) * 0.3)
        self.steps = nn.Parameter(torch.randn(1, outputs, WIDTH) * 0.3)
        self.blocks = transformer(3)
        self.norm, self.target = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, TARGET_SIZE)

    def forward(self, maps: Tensor, state: Tensor, texts: Tensor, pairs: Tensor) -> tuple[Tensor, Tensor]:
        """`maps` is (B, C, P, CHANNELS), `texts` (B, T, size), and `pairs` a (B, T) mask of those to give tokens for.

        Returns their (N, outputs, WIDTH) tokens, and for all tasks (B, T, C, P + 1) logits of where the goal is; the
        last place stands for out of sight.
        """
        count, proprio = maps.shape[1], state_features(state)
        maps = maps + self.places(waves(self.cells, _PIXEL_WAVES)).unflatten(1, (count, -1)).transpose(0, 1)
        task = self.task(F.gelu(self.text(texts) + self.state(proprio)[:, None]))
        query = self.query(task).unflatten(-1, (count, -1))
        goal = torch.cat([torch.einsum("btcd,bcpd->btcp", query[..., 1:], maps) / 2, query[..., :1] + 4], -1).float()

        frame, task = pairs.nonzero()[:, 0], task[pairs]
        scale, shift = self.film(task).unflatten(-1, (count, 1, -1)).chunk(2, -1)
        own = maps.index_select(0, frame)
        own = F.relu(self.mix(torch.addcmul(shift, own, 1 + scale)), inplace=True)
        sought = goal[pairs]
        attention = torch.cat([sought[..., None, :-1], self.maps(own).transpose(2, 3).float()], 2).softmax(-1)
        seen = F.pad(1 - sought.softmax(-1)[..., -1:], (0, _FREE_MAPS), value=1.0)[..., None]
        where = (attention[..., None] * self.cells).sum(-2)
        pooled = torch.cat([attention @ own, waves(where, _PIXEL_WAVES), torch.ones_like(seen)], -1) * seen
        pooled = pooled.flatten(1, 2)
        summary = (self.summary(torch.cat([pooled.flatten(1), proprio[frame]], -1)) + task)[:, None]
        x = torch.cat([summary + self.steps, task[:, None], self.token(pooled) + self.kinds], 1)
        return self.norm(self.blocks(x)[:, : self.steps.shape[1]]), goal

    def pixel_loss(self, goal: Tensor, pixels: Tensor, known: Tensor) -> Tensor:
        """Against the bilinear weights of the true place, whose mean is that place to within a fraction of a cell."""
        across, down = (
            (
                1 - ((pixels[..., axis, None] * side - 0.5).clamp(0, side - 1) - torch.arange(side).to(pixels)).abs()
            ).relu()
            for axis, side in enumerate(self._grid)
        )
        unseen = (pixels[..., :1] < 0).float()
        wanted = torch.cat([(down[..., None] * across[..., None, :]).flatten(-2) * (1 - unseen), unseen], -1)
        return (F.kl_div(goal.log_softmax(-1), wanted, reduction="none").sum(-1) * known[..., None]).mean()

    def target_loss(self, tokens: Tensor, targets: Tensor, known: Tensor) -> Tensor:
        """Summed over the pairs."""
        wanted = torch.cat([torch.asinh(targets[:, :3] / _TARGET_M), targets[:, 3:]], -1)
        return (
            F.smooth_l1_loss(self.target(tokens[:, 0]).float(), wanted, reduction="none", beta=0.1).mean(-1) * known
        ).sum()


class Cnn(nn.ModuleDict):
    """One for each camera. Bytes of shape (B, C, height, width, 3) to (B, C, P, CHANNELS)."""

    def __init__(self, cameras: Sequence[str]) -> None:
        super().__init__({str(index): nn.Sequential(Stem(), Context()) for index in range(len(cameras))})

    def forward(self, images: Tensor) -> Tensor:
        return torch.stack([network(images[:, index]) for index, network in enumerate(self.values())], 1)
