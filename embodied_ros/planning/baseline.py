"""Option scoring as transformers does it unaided. The search is timed and tested against this."""

import copy
import math
from collections.abc import Sequence
from typing import Any

import torch
from transformers import DynamicCache

from embodied_ros.planning.model import with_cache

BATCH = 32


class BatchedScorer:
    """Reads the context once. Each batch of options then runs on a copy of its cache."""

    @torch.inference_mode()
    def __init__(self, model: Any, context: Sequence[int]) -> None:
        self._model, self._last = model, context[-1]
        self._cache = DynamicCache()
        model(torch.tensor([context[:-1]], device=model.device), logits_to_keep=1, **with_cache(model, self._cache))

    @torch.inference_mode()
    def says(self, options: Sequence[Sequence[int]]) -> list[float]:
        """The probability of each option's tokens."""
        says = [0.0] * len(options)
        by_length = sorted(range(len(options)), key=lambda index: len(options[index]))
        for start in range(0, len(options), BATCH):
            batch = by_length[start : start + BATCH]
            width = len(options[batch[-1]])
            rows = [[self._last, *options[index], *[0] * (width - len(options[index]))] for index in batch]
            tokens = torch.tensor(rows, device=self._model.device)
            cache = copy.deepcopy(self._cache)
            cache.batch_repeat_interleave(len(batch))
            logits = self._model(tokens[:, :-1], **with_cache(self._model, cache)).logits
            log_ps = logits.float().log_softmax(dim=-1).gather(-1, tokens[:, 1:, None])[..., 0]
            for index, row in zip(batch, log_ps, strict=True):
                says[index] = math.exp(row[: len(options[index])].sum())
        return says
