"""Encodes each frame once, however many shuffles and prompts it appears in."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable, Sequence

import torch

from embodied_ros.pictures import Rgb


class Remembered:
    """`encode` takes up to `batch` frames, and gives a row for each. The latest `size` rows are kept."""

    def __init__(self, encode: Callable[[Sequence[Rgb]], torch.Tensor], batch: int = 8, size: int = 256) -> None:
        self._encode, self._batch, self._size = encode, batch, size
        self._rows: OrderedDict[bytes, torch.Tensor] = OrderedDict()

    def __call__(self, frames: Sequence[Rgb]) -> torch.Tensor:
        keys = [hashlib.sha256(repr(frame.shape).encode() + frame.tobytes()).digest() for frame in frames]
        new = list({key: frame for key, frame in zip(keys, frames, strict=True) if key not in self._rows}.items())
        for start in range(0, len(new), self._batch):
            names, part = zip(*new[start : start + self._batch], strict=True)
            self._rows.update(zip(names, self._encode(part), strict=True))
        for key in keys:
            self._rows.move_to_end(key)
        rows = torch.stack([self._rows[key] for key in keys])
        while len(self._rows) > self._size:
            self._rows.popitem(last=False)
        return rows
