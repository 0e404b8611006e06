"""The dynamics model: MaskGIT over the next frame's tokens, given the frames so far and a latent action."""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from embodied_ros.world_model.settings import WorldSettings
from embodied_ros.world_model.transformer import Cache, Neighbourhood, StTransformer
from embodied_ros.world_model.warp import VALUES, Warp

_REDRAWN, _FLOW_WEIGHT = 0.3, 0.3


class Guess(NamedTuple):
    """A logistic distribution over each digit's levels."""

    centre: Tensor
    log_scale: Tensor
    """One for each token."""
    field: Tensor
    """The motion that the centres follow."""


class Dynamics(nn.Module):
    """Position t holds frame t whole, action t, and what is known so far of frame t + 1.

    So a finished frame needs no pass of its own to enter the cache: it comes in with the next one.
    """

    def __init__(self, settings: WorldSettings) -> None:
        super().__init__()
        width, digits, self._levels = settings.dynamics.width, settings.digits, settings.levels
        grid = settings.image_size_px[0] // settings.patch_px, settings.image_size_px[1] // settings.patch_px
        self.embed = Neighbourhood(digits, width)
        self.known = nn.Linear(digits + 1, width, bias=False)
        self.actions = nn.Parameter(torch.randn(settings.codes, width) * 0.3)
        self.transformer = StTransformer(settings.dynamics, grid, len(settings.cameras), settings.context)
        self.gains = nn.Parameter(torch.randn(settings.codes, width) * 0.5)
        self.fields = nn.Parameter(torch.zeros(settings.codes, width, VALUES))
        self.norm, self.head, self.warp = nn.LayerNorm(width), nn.Linear(width, digits + 1), Warp(settings)
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def forward(
        self, last: Tensor, codes: Tensor, following: Tensor, known: Tensor, cache: Cache | None = None
    ) -> Guess:
        """`known` is (B, T, rows, columns, 1), and marks the tokens of `following` that may be seen."""
        x = self.embed(last) + self.known(torch.cat([(following - last) * known, known], -1))
        gain, shift = (each[codes][:, :, None, None].to(x.dtype) for each in (self.gains, self.actions))
        x = self.transformer(torch.addcmul(shift, x, 1 + gain), cache)
        values = (self.norm(x).flatten(2, 3) @ self.fields[codes]).unflatten(2, x.shape[2:4]).float()
        x = self.head(x).float()
        with torch.autocast(x.device.type, enabled=False):
            field = self.warp.field(values)
            return Guess(self.warp(last, field) + _REDRAWN * x[..., :-1], x[..., -1:] - 3, field)

    def losses(self, tokens: Tensor, codes: Tensor, known: Tensor, flow: Tensor) -> dict[str, Tensor]:
        """The centres learn by least squares. By likelihood they would neglect what moves, as the most uncertain.

        `flow` is the optical flow back from each next frame. It guides the field to moves of more than a pixel or two.
        """
        centre, log_scale, field = self(tokens[:, :-1], codes, tokens[:, 1:], known)
        error, hidden = centre - tokens[:, 1:], 1 - known
        with torch.autocast(tokens.device.type, enabled=False):
            effects = self.warp.to_pixels @ self.warp.to_pixels.T  # An error counts by its effect on the picture.
            seen = (error @ effects * error).mean(-1, keepdim=True) / (effects.diag().mean() + 1e-9)
            squares = ((seen + 0.05 * error.square().mean(-1, keepdim=True)) * hidden).sum((2, 3, 4))
        spread = error.detach().abs().mean(-1, keepdim=True).clamp(min=0.1 / self._levels).log()
        views = flow.flatten(0, 1).unflatten(2, (len(field) // codes.numel(), -1)).permute(0, 2, 4, 1, 3).flatten(0, 1)
        return {
            "tokens": 10 * torch.sqrt(squares / hidden.sum((2, 3, 4)).clamp(min=1) + 1e-4).mean(),
            "doubt": 0.01 * ((log_scale - spread).square() * hidden).mean(),
            "flow": _FLOW_WEIGHT * F.smooth_l1_loss(F.adaptive_avg_pool2d(field, views.shape[2:]), views),
        }

    def sample(
        self,
        guess: Callable[[Tensor, Tensor], Guess],
        last: Tensor,
        passes: int,
        temperature: float,
        random: torch.Generator,
    ) -> Tensor:
        """One frame. Each pass keeps the tokens that it is surest of, more of them on a cosine schedule."""
        tokens, known, count = last, torch.zeros_like(last[..., :1]), last.shape[2] * last.shape[3]
        half = (self._levels - 1) / 2
        for step in range(1, passes + 1):
            centre, log_scale, _ = guess(tokens, known)
            if temperature:
                noise = torch.rand(centre.shape, generator=random).logit(1e-6).to(centre)
                centre = centre + temperature * log_scale.exp() * noise
            drawn = ((centre.clamp(-1, 1) + 1) * half).round() / half - 1
            tokens = torch.where(known > 0, tokens, drawn)
            if step < passes:
                kept = count - int(count * math.cos(math.pi / 2 * step / passes))
                surest = log_scale.masked_fill(known > 0, -math.inf).flatten(1).topk(kept, largest=False).indices
                known = known.flatten(1).scatter(1, surest, 1.0).view_as(known)
        return tokens
