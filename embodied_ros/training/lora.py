"""Low-rank adaptation (LoRA) of a pretrained model's linear layers."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import torch

Weights = dict[str, torch.Tensor]
"""`<layer>.down` (rank by inputs) and `<layer>.up` (outputs by rank), for each adapted linear layer."""


def new_weights(blocks: torch.nn.Module, prefix: str, rank: int) -> Weights:
    """For every linear layer in `blocks`, which the model calls `prefix`. They change nothing yet."""
    weights = {}
    for name, layer in blocks.named_modules(prefix=prefix):
        if (weight := getattr(layer, "weight", torch.empty(0))).dim() == 2:
            outputs, inputs = weight.shape
            weights[f"{name}.down"] = torch.randn(rank, inputs, device=weight.device) / inputs**0.5
            weights[f"{name}.up"] = torch.zeros(outputs, rank, device=weight.device)
    return weights


def attach(model: Any, weights: Mapping[str, torch.Tensor]) -> list[Any]:
    """Add `up @ down @ x` to the output of each layer that `weights` names. Returns the hooks."""
    return [
        model.get_submodule(layer).register_forward_hook(partial(_adapted, down, up))
        for layer, down, up in _layers(weights)
    ]


@torch.no_grad()
def merge(model: Any, weights: Mapping[str, torch.Tensor]) -> None:
    """Add them into the layers' own weights, where they cost no time."""
    for layer, down, up in _layers(weights):
        weight = model.get_submodule(layer).weight
        weight.copy_(weight.float() + up.float() @ down.float())


def _layers(weights: Mapping[str, torch.Tensor]) -> list[tuple[str, torch.Tensor, torch.Tensor]]:
    names = sorted({name.rpartition(".")[0] for name in weights})
    return [(layer, weights[f"{layer}.down"], weights[f"{layer}.up"]) for layer in names]


def _adapted(down: torch.Tensor, up: torch.Tensor, _layer: Any, inputs: Any, output: torch.Tensor) -> torch.Tensor:
    return output + inputs[0] @ down.to(output.dtype).T @ up.to(output.dtype).T
