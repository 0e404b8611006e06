"""Predicting bins. Neighbouring bins mean nearly the same, and both the outputs and the targets are told so."""

import math
from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from embodied_ros.policy.contract import ACTION_NAMES
from embodied_ros.policy.tokens import BINS

WAVES = 32
_BLUR_BINS = 3.5


def smooth_basis() -> Tensor:
    """(WAVES, BINS) cosines, the slow ones strongest."""
    order = torch.arange(1, WAVES + 1)[:, None]
    return torch.cos(math.pi * order * (torch.arange(BINS) + 0.5) / BINS) / order**0.5


class BinHead(nn.Module):
    """One token for each step to (N, steps, 8, BINS) logits."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.waves, self.basis = nn.Linear(width, len(ACTION_NAMES) * WAVES), nn.Parameter(smooth_basis()[None])

    def forward(self, tokens: Tensor) -> Tensor:
        return self.waves(tokens).unflatten(-1, (len(ACTION_NAMES), WAVES)) @ self.basis[0]


def bin_loss(logits: Tensor, bins: Tensor) -> Tensor:
    """Cross-entropy with a bell around the true bin, less the bell's own entropy; one value for each chunk."""
    wanted, entropy = _bells(bins.device)
    return (-(logits.float().log_softmax(-1) * F.embedding(bins, wanted)).sum(-1) - entropy[bins]).flatten(1).mean(1)


def quantile(logits: Tensor, share: Tensor | float = 0.5) -> Tensor:
    """The median is steadier than the likeliest bin, and unlike the mean it does not fall between two choices."""
    return (logits.float().softmax(-1).cumsum(-1) < share).sum(-1).clamp(max=BINS - 1)


@cache
def _bells(device: torch.device) -> tuple[Tensor, Tensor]:
    index = torch.arange(BINS, device=device)
    bells = (-0.5 * ((index[:, None] - index) / _BLUR_BINS) ** 2).softmax(-1)
    bells = bells * (bells > 1e-8)  # Denormal numbers are slow.
    return bells, torch.special.entr(bells).sum(-1)
