"""RT-2's prompts, as token ids."""

from collections.abc import Sequence
from typing import Any

import torch

from embodied_ros.policy.settings import Rt2Settings
from embodied_ros.policy.tokens import BINS
from embodied_ros.vlm import Chat, tokens_per_image

IGNORED = -100


class Prompts(Chat):
    def __init__(self, settings: Rt2Settings, vlm: Any) -> None:
        own = settings.connector == "pretrained"
        super().__init__(settings.vlm, vlm, tokens_per_image(vlm, settings.image_size_px) if own else 0)
        self.action_ids = [self.tokenizer.vocab_size - 1 - index for index in range(BINS)]
        """By bin. A byte-pair vocabulary ends with its least-used tokens."""
        self._seen, self._turn = [self.image_id] * settings.horizon, self.words(" A:")
        if own:  # The last token holds the robot's state.
            self._seen, self._turn = [*self.user, *self.picture * len(settings.cameras), self.image_id], self.assistant

    def for_plan(self, request: str) -> list[int]:
        return [*self._asked(request), *self.words(" Plan:")]

    def plan(self, task: str) -> list[int]:
        return self.words(f" {task}.")

    def for_action(self, request: str, plan: str = "") -> list[int]:
        return [*(self.for_plan(request) + self.plan(plan) if plan else self._asked(request)), *self.words(" Action:")]

    def question(self, text: str) -> list[int]:
        return [*self.user, *self.picture, *self.words(text), *self.assistant]

    def answer(self, text: str) -> list[int]:
        return [*self.words(f" {text}"), self.end_id]

    def _asked(self, request: str) -> list[int]:
        return [*self._seen, *self.words(f"Q: what action should the robot take to {request}?"), *self._turn]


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
