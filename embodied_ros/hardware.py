"""Where a model runs, and in which number type."""

import ctypes
import os

import cv2
import torch

from embodied_ros.errors import EmbodiedError

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def choose_device(name: str) -> torch.device:
    """Under torchrun, `auto` gives each process a GPU of its own."""
    if name == "auto":
        return torch.device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if torch.cuda.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError):
        raise EmbodiedError(f"device {name!r} is not available here; use 'auto' or 'cpu'") from None


def use_threads(count: int) -> None:
    """For a node, whose neighbours need the other cores."""
    torch.set_num_threads(count)
    cv2.setNumThreads(1)


def has_bfloat16(device: torch.device) -> bool:
    """In hardware. Elsewhere it is emulated, many times slower than float32."""
    if device.type != "cpu":
        return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    if hasattr(torch.cpu, "get_capabilities"):
        return any(value for name, value in torch.cpu.get_capabilities().items() if "bf16" in name)
    return torch.cpu._is_avx512_bf16_supported()


def keep_freed_memory() -> None:
    """glibc hands large blocks back to the kernel at once, so each step of training would fault its tensors in anew."""
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_MAX, 0)
    libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def frozen_dtype(device: torch.device) -> torch.dtype:
    """For pretrained weights that are only run."""
    return torch.bfloat16 if has_bfloat16(device) else torch.float32
