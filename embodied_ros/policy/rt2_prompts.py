"""RT-2's prompts, as token ids."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch

from embodied_ros.policy.settings import Rt2Settings
from embodied_ros.policy.tokens import BINS

IGNORED = -100
MAX_TEXT_TOKENS = 512


class Prompts:
    """`image_tokens` is the count for each image, or 0 where a resampler gives one token for each step."""

    def __init__(self, tokenizer: Any, image_id: int, image_tokens: int, settings: Rt2Settings) -> None:
        self.tokenizer, self.image_id = tokenizer, image_id
        self.action_ids = [tokenizer.vocab_size - 1 - index for index in range(BINS)]
        """By bin. A byte-pair vocabulary ends with its least-used tokens."""
        self.words = lru_cache(maxsize=20_000)(self._words)
        self.end_id, start, fence, whole = tokenizer.convert_tokens_to_ids(
            ["<end_of_utterance>", "<|im_start|>", "<fake_token_around_image>", "<global-img>"]
        )
        self._picture = [fence, whole, *[image_id] * image_tokens, fence]
        self._user, self._assistant = [start, *self.words("User:")], [self.end_id, *self.words("\nAssistant:")]
        self._seen, self._turn = [image_id] * settings.horizon, self.words(" A:")
        if image_tokens:  # The chat that the model knows. The last token holds the robot's state.
            self._seen, self._turn = [*self._user, *self._picture * len(settings.cameras), image_id], self._assistant

    def for_plan(self, request: str) -> list[int]:
        return [*self._asked(request), *self.words(" Plan:")]

    def plan(self, task: str) -> list[int]:
        return self.words(f" {task}.")

    def for_action(self, request: str, plan: str = "") -> list[int]:
        return [*(self.for_plan(request) + self.plan(plan) if plan else self._asked(request)), *self.words(" Action:")]

    def question(self, text: str) -> list[int]:
        return [*self._user, *self._picture, *self.words(text), *self._assistant]

    def answer(self, text: str) -> list[int]:
        return [*self.words(f" {text}"), self.end_id]

    def _asked(self, request: str) -> list[int]:
        return [*self._seen, *self.words(f"Q: what action should the robot take to {request}?"), *self._turn]

    def _words(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False)[:MAX_TEXT_TOKENS])


def padded(prompts: Sequence[list[int]], answers: Sequence[list[int]], room: int = 0) -> dict[str, torch.Tensor]:
    """Input `ids`, and `labels` for the tokens of the answers. A prompt with no answer gets `room` places after it."""
    length = max(
        len(prompt) + max(len(answer) - 1, 0 if answer else room)
        for prompt, answer in zip(prompts, answers, strict=True)
    )
    ids, labels = torch.zeros(len(prompts), length, dtype=torch.long), torch.full((len(prompts), length), IGNORED)
    for row, (prompt, answer) in enumerate(zip(prompts, answers, strict=True)):
        ids[row, : len(prompt) + len(answer[:-1])] = torch.tensor(prompt + answer[:-1])
        labels[row, len(prompt) - 1 : len(prompt) - 1 + len(answer)] = torch.tensor(answer)
    return {"ids": ids, "labels": labels}
