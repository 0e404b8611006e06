"""Loads a causal language model in the number type that suits the hardware."""

import inspect
from typing import Any

import torch
from torch import nn
from transformers import AutoModelForCausalLM

from embodied_ros.hardware import choose_device, has_bfloat16
from embodied_ros.hub import fetch_model, load_pretrained, load_tokenizer
from embodied_ros.planning.settings import PlannerSettings

MAX_FLOAT32_BYTES = 3_000_000_000
"""On a CPU without bfloat16, `auto` keeps a model that would be larger than this in 16 bits."""
WIDENED_ROWS = 512


class WidenedLinear(nn.Module):
    """Keeps 16-bit weights, and multiplies in 32 bits a cache-sized block at a time."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        y = torch.cat([nn.functional.linear(x, rows.float()) for rows in self.weight.split(WIDENED_ROWS)], dim=-1)
        return y if self.bias is None else y + self.bias


def load_model(settings: PlannerSettings) -> tuple[Any, Any]:
    """The model, ready to score, and its tokenizer."""
    folder = fetch_model(settings.model)
    device = choose_device(settings.device)
    if settings.threads:
        torch.set_num_threads(settings.threads)
    dtype: str = settings.dtype
    if dtype == "auto":
        dtype = best_dtype(device, sum(file.stat().st_size for file in folder.glob("*.safetensors")))
    tokenizer = load_tokenizer(settings.model)
    stored = torch.bfloat16 if dtype == "widened" else getattr(torch, dtype)
    model = load_pretrained(AutoModelForCausalLM, "causal language model", settings.model, device, dtype=stored)
    if dtype == "widened":
        _widen(model)
    return model, tokenizer


def best_dtype(device: torch.device, bytes_in_16_bits: int) -> str:
    if has_bfloat16(device):
        return "bfloat16"
    if device.type != "cpu":
        return "float16"
    return "float32" if 2 * bytes_in_16_bits <= MAX_FLOAT32_BYTES else "widened"


def with_cache(model: Any, cache: Any) -> dict[str, Any]:
    """The argument that gives `model` a key-value cache; transformers has renamed it."""
    name = "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"
    return {name: cache, "use_cache": True}


def attention_bias(visible: torch.Tensor, model: Any) -> torch.Tensor:
    """The model's mask for a boolean matrix that says which keys (columns) each query (row) attends to."""
    dtype = torch.float32 if isinstance(model.get_output_embeddings(), WidenedLinear) else model.dtype
    bias = torch.zeros(visible.shape, dtype=dtype).masked_fill_(~visible, torch.finfo(dtype).min)
    return bias[None, None].to(model.device)


def _widen(model: nn.Module) -> None:
    for module in list(model.modules()):
        if isinstance(module, nn.Embedding):
            module.register_forward_hook(lambda _module, _inputs, output: output.float())
        elif not isinstance(module, nn.Linear):
            for parameter in module.parameters(recurse=False):
                parameter.data = parameter.data.float()
        for name, child in module.named_children():
            if isinstance(child, nn.Linear):
                setattr(module, name, WidenedLinear(child))
