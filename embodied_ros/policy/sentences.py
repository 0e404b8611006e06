"""A task's text as a frozen sentence embedding."""

from collections.abc import Sequence
from functools import cache

import torch
from transformers import AutoModel

from embodied_ros.hub import load_pretrained, load_tokenizer

MAX_TOKENS = 128
MAX_REMEMBERED = 30_000
_AT_ONCE = 64


class Sentences:
    def __init__(self, name: str) -> None:
        self._tokenizer = load_tokenizer(name)
        self._model = load_pretrained(AutoModel, "text encoder", name, dtype=torch.float32)
        self.size: int = self._model.config.hidden_size
        self._known: dict[str, torch.Tensor] = {}

    def __call__(self, texts: Sequence[str]) -> torch.Tensor:
        known = self._known = self._known if len(self._known) < MAX_REMEMBERED else {}
        new = [text for text in dict.fromkeys(texts) if text not in known]
        for start in range(0, len(new), _AT_ONCE):
            known.update(zip(part := new[start : start + _AT_ONCE], self._compute(part), strict=True))
        return torch.stack([known[text] for text in texts])

    @torch.no_grad()
    def _compute(self, texts: list[str]) -> torch.Tensor:
        tokens = self._tokenizer(texts, return_tensors="pt", padding=True, truncation=True, max_length=MAX_TOKENS)
        with torch.autocast("cpu", enabled=False):
            total = (self._model(**tokens).last_hidden_state * tokens["attention_mask"][..., None]).sum(1)
        return torch.nn.functional.normalize(total) * self.size**0.5


sentences = cache(Sentences)
"""One for each name, shared by the models of a process."""
