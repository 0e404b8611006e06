"""Scores text with a model in this process, on one key-value cache that lasts between steps and goals."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Any

import torch
from transformers import DynamicCache

from embodied_ros.planning.adapter import find_adapter
from embodied_ros.planning.model import attention_bias, load_model, with_cache
from embodied_ros.planning.outcomes import Code, PlanError
from embodied_ros.planning.search import FIRST_BATCH, Node, best_first
from embodied_ros.planning.settings import PlannerSettings
from embodied_ros.training.lora import attach

PREFILL_TOKENS = 256
"""A long context is read in pieces, so that cancelling neither waits long nor loses the work."""
ANCHOR = "a"
"""Options are tokenized after this word, because some tokenizers treat the start of a text specially."""


class LocalScorer:
    def __init__(self, settings: PlannerSettings) -> None:
        self.model, self.tokenizer = load_model(settings)
        adapter = find_adapter(self.model, settings.adapter)
        attach(self.model, adapter)
        self.tuned = bool(adapter)
        self.poll: Callable[[], None] = lambda: None
        self.batch = FIRST_BATCH if self.model.device.type == "cpu" else 512
        self.tokens_run = 0
        self.encode_options = lru_cache(maxsize=16)(self._encode_options)
        self._cache: Any = DynamicCache()
        self._cache_argument = with_cache(self.model, self._cache)
        self._cached: list[int] = []
        """The context that the cache starts with. Nodes of the last search may follow it there."""
        for blocks in self.model.modules():
            if isinstance(blocks, torch.nn.ModuleList):
                for block in blocks:
                    block.register_forward_pre_hook(lambda *_: self.poll())

    def best(
        self, context: str, texts: Sequence[str], weights: Sequence[float], *, keep: int = 1, floor: float = 0.0
    ) -> list[tuple[int, float]]:
        tokens = self.tokenizer.encode(context)
        sequences = self.encode_options(tuple(texts))
        self._check_length(len(tokens) + max(map(len, sequences), default=0))
        paths: dict[Node, list[int]] = {}

        def expand(nodes: list[Node]) -> list[list[float]]:
            log_ps = self._expand(tokens, nodes, paths)
            return [row[list(node.children)].tolist() for row, node in zip(log_ps, nodes, strict=True)]

        found = best_first(sequences, weights, expand, keep=keep, floor=floor, batch=self.batch)
        return [(index, math.exp(log_p)) for index, log_p in found]

    def generate(self, context: str, max_tokens: int, stop: str) -> str:
        tokens = self.tokenizer.encode(context)
        self._check_length(len(tokens) + max_tokens)
        start = len(self.tokenizer.decode(tokens))
        text = ""
        for _ in range(max_tokens):
            tokens.append(int(self._expand(tokens, [Node()], {})[0].argmax()))
            text = self.tokenizer.decode(tokens)[start:]
            if set(text) & set(stop):
                break
        return "".join(takewhile(lambda character: character not in stop, text))

    def _encode_options(self, texts: tuple[str, ...]) -> list[list[int]]:
        skipped = len(self.tokenizer.encode(ANCHOR, add_special_tokens=False))
        encoded = self.tokenizer([ANCHOR + text for text in texts], add_special_tokens=False) if texts else None
        return [tokens[skipped:] for tokens in encoded["input_ids"]] if encoded else []

    def _check_length(self, tokens: int) -> None:
        limit = getattr(self.model.config, "max_position_embeddings", math.inf)
        if tokens > limit:
            raise PlanError(Code.MODEL_ERROR, f"the prompt needs {tokens} tokens, and the model takes only {limit}")

    @torch.inference_mode()
    def _expand(self, context: list[int], nodes: list[Node], paths: dict[Node, list[int]]) -> torch.Tensor:
        """Next-token log-probabilities after each node, in one pass. `paths` keeps each node's cache slots.

        The root is the context's last token, and whatever of the context is not cached yet rides along with it.
        """
        first = not paths
        unread = self._rewind(context) if first else []
        past = len(self._cached) if first else self._cache.get_seq_length()
        size = len(unread) + len(nodes)
        visible = torch.ones(size, past + size, dtype=torch.bool).tril(past)
        visible[len(unread) :, len(context) - 1 :] = False
        positions = list(range(past, past + len(unread)))
        for row, node in enumerate(nodes, len(unread)):
            paths[node] = [*(paths[node.parent] if node.parent else []), past + row]
            visible[row, paths[node]] = True
            positions.append(len(context) - 2 + len(paths[node]))
        tokens = unread + [node.token if node.parent else context[-1] for node in nodes]
        logits = self._forward(tokens, positions, visible, len(nodes))
        self._cached = list(context)
        if logits.isnan().any() or logits.isposinf().any():
            raise PlanError(Code.MODEL_ERROR, "the model's scores are not numbers; try dtype float32")
        return logits.float().log_softmax(dim=-1).cpu()

    def _rewind(self, context: list[int]) -> list[int]:
        """Keep what the cache shares with `context`. Returns the tokens still to be read, the last one apart."""
        body = context[:-1]
        shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(self._cached, body, strict=False)))
        del self._cached[shared:]
        for layer in self._cache.layers:  # One by one, since an interrupted pass leaves them at different lengths.
            if excess := layer.get_seq_length() - shared:
                layer.crop(-excess)
        while len(body) - (past := len(self._cached)) > PREFILL_TOKENS:
            end = past + PREFILL_TOKENS
            visible = torch.ones(PREFILL_TOKENS, end, dtype=torch.bool).tril(past)
            self._forward(body[past:end], list(range(past, end)), visible, 1)
            self._cached += body[past:end]
        return body[len(self._cached) :]

    def _forward(self, tokens: list[int], positions: list[int], visible: torch.Tensor, outputs: int) -> torch.Tensor:
        self.tokens_run += len(tokens)
        try:
            return self.model(
                input_ids=torch.tensor([tokens], device=self.model.device),
                position_ids=torch.tensor([positions], device=self.model.device),
                attention_mask=attention_bias(visible, self.model),
                logits_to_keep=outputs,
                **self._cache_argument,
            ).logits[0, -outputs:]
        except (RuntimeError, ValueError, TypeError, IndexError) as error:
            raise PlanError(Code.MODEL_ERROR, f"the model failed: {error}") from error
