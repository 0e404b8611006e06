"""The ST-transformer that all three of Genie's parts are made of.

Axes: B clips, T frames, N patches of a frame, W the width.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from embodied_ros.world_model.settings import Stack


class Cache:
    """The keys and values of the last `context` frames, in a ring. The newest frame's may be written again."""

    def __init__(self, context: int) -> None:
        self.frame, self._context = 0, context
        self._rings: dict[nn.Module, Tensor] = {}

    def extended(self, layer: nn.Module, pair: Tensor) -> Tensor:
        """From the newest frame's (2, B * N, heads, 1, size) to all that are remembered."""
        if layer not in self._rings:
            self._rings[layer] = pair.new_empty(*pair.shape[:3], self._context, pair.shape[4])
        self._rings[layer][:, :, :, self.frame % self._context] = pair[:, :, :, 0]
        return self._rings[layer][:, :, :, : self.frame + 1]

    def ages(self) -> Tensor:
        return (self.frame - torch.arange(min(self.frame + 1, self._context))) % self._context


class Attention(nn.Module):
    def __init__(self, stack: Stack) -> None:
        super().__init__()
        self._heads, self.norm = stack.heads, nn.LayerNorm(stack.width)
        self.inputs, self.output = nn.Linear(stack.width, 3 * stack.width), _quiet(stack.width, stack.width)

    def forward(self, x: Tensor, bias: Tensor, cache: Cache | None = None) -> Tensor:
        """Along the third of four axes."""
        parts = self.inputs(self.norm(x)).flatten(0, 1).unflatten(2, (3, self._heads, -1)).permute(2, 0, 3, 1, 4)
        if cache is None:  # On a CPU, sequences this short train three times faster than in torch's fused attention.
            query, key, value = parts.unbind()
            mixed = torch.add(bias, query @ key.mT, alpha=query.shape[-1] ** -0.5).softmax(-1) @ value
        else:
            key, value = cache.extended(self, parts[1:])
            mixed = F.scaled_dot_product_attention(parts[0], key, value, bias)
        return self.output(mixed.transpose(1, 2).reshape(x.shape))


class Block(nn.Module):
    """Attention within each frame, causal attention across the frames at each patch, and one feed-forward layer."""

    def __init__(self, stack: Stack) -> None:
        super().__init__()
        self.space, self.time, width = Attention(stack), Attention(stack), stack.width
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.LeakyReLU(inplace=True), _quiet(4 * width, width)
        )

    def forward(self, x: Tensor, near: Tensor, recent: Tensor, cache: Cache | None) -> Tensor:
        x = x + self.space(x, near)
        x = x + self.time(x.transpose(1, 2), recent, cache).transpose(1, 2)
        return x + self.feed(x)


class StTransformer(nn.Module):
    """(B, T, rows, columns, W) to the same. A frame may hold fewer cameras than `cameras`.

    Attention is biased by distance in space and time, so it needs no absolute time and rollouts can go on.
    """

    def __init__(self, stack: Stack, grid: tuple[int, int], cameras: int, context: int) -> None:
        super().__init__()
        self._context, (columns, rows) = context, grid
        self.places = nn.ParameterList(torch.randn(rows, columns, stack.width) * 0.1 for _ in range(cameras))
        self.blocks = nn.ModuleList(Block(stack) for _ in range(stack.depth))
        self.slopes: Tensor
        self.register_buffer("slopes", 8.0 ** -torch.linspace(0, 1, stack.heads)[None, :, None, None], False)
        self._nearness: dict[tuple, Tensor] = {}

    def forward(self, x: Tensor, cache: Cache | None = None) -> Tensor:
        """With a cache, `x` is the newest frame alone."""
        grid, times = x.shape[2:4], torch.arange(x.shape[1])
        ages = (times[:, None] - times if cache is None else cache.ages()[None]).to(x.device)
        recent = (-0.5 * self.slopes * ages).masked_fill((ages < 0) | (ages >= self._context), -math.inf).to(x.dtype)
        x = (x + torch.cat(list(self.places), 1)[:, : grid[1]].to(x.dtype)).flatten(2, 3)
        for block in self.blocks:
            x = block(x, self._near(grid, x), recent, cache)
        return x.unflatten(2, grid)

    def _near(self, grid: torch.Size, like: Tensor) -> Tensor:
        if (key := (grid, like.dtype, like.device, torch.is_inference_mode_enabled())) not in self._nearness:
            cells = torch.cartesian_prod(*(torch.arange(side, device=like.device) for side in grid)).float()
            self._nearness[key] = (-self.slopes * (cells[:, None] - cells).norm(dim=-1)).to(like.dtype)
        return self._nearness[key]


class Neighbourhood(nn.Linear):
    """Embeds each cell of a (B, T, rows, columns, size) grid together with the eight around it."""

    def __init__(self, size: int, width: int) -> None:
        super().__init__(9 * size, width)

    def forward(self, x: Tensor) -> Tensor:
        kernel = self.weight.view(self.out_features, 3, 3, -1).permute(0, 3, 1, 2)
        y = F.conv2d(x.flatten(0, 1).permute(0, 3, 1, 2), kernel, self.bias, padding=1)
        return y.permute(0, 2, 3, 1).unflatten(0, x.shape[:2])


def to_patches(images: Tensor, side_px: int) -> Tensor:
    """Bytes of shape (B, T, height, width, 3) to (B, T, rows, columns, values from -1 to 1)."""
    tiles = images.unflatten(2, (-1, side_px)).unflatten(4, (-1, side_px)).transpose(3, 4).flatten(4)
    return tiles.float().div_(127.5).sub_(1)


def from_patches(patches: Tensor, side_px: int) -> Tensor:
    tiles = ((patches.float() + 1) * 127.5).round().clamp(0, 255).byte().unflatten(4, (side_px, side_px, 3))
    return tiles.transpose(3, 4).flatten(4, 5).flatten(2, 3)


def _quiet(inputs: int, outputs: int) -> nn.Linear:
    """The end of a residual branch, which starts by adding nothing."""
    layer = nn.Linear(inputs, outputs, bias=False)
    nn.init.zeros_(layer.weight)
    return layer
