"""GVL on a local vision-language model. The answer's form is forced, so the model spends passes on values alone."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from transformers import DynamicCache

from embodied_ros.hardware import choose_device, frozen_dtype
from embodied_ros.pictures import Rgb, resized
from embodied_ros.planning.model import with_cache
from embodied_ros.value import gvl
from embodied_ros.value.judging import CannotTell, Reading, Task
from embodied_ros.value.remembered import Remembered
from embodied_ros.value.settings import ValueSettings
from embodied_ros.vlm import Chat, embedded, image_tokens, load_vlm, read, tokens_per_image


class LocalGvl:
    shuffles = 2

    def __init__(self, settings: ValueSettings, poll: Callable[[], None] = lambda: None) -> None:
        device, self._size_px = choose_device(settings.device), (settings.image_px, settings.image_px)
        self.vlm = load_vlm(settings.vlm, device=device, dtype=frozen_dtype(device))
        self.chat = Chat(settings.vlm, self.vlm, tokens_per_image(self.vlm, self._size_px))
        self._poll, self._described, self._encoded = poll, settings.description_tokens, Remembered(self.encode)
        self._head = self.vlm.get_output_embeddings().weight
        self._signs = [self.chat.words(sign)[0] for sign in "0123456789%"]

    def encode(self, frames: Sequence[Rgb]) -> torch.Tensor:
        self._poll()
        pixels = torch.from_numpy(np.stack([resized(frame, self._size_px) for frame in frames]))
        return image_tokens(self.vlm, pixels.to(self.vlm.device))

    def ids(self, prompt: gvl.Prompt) -> list[int]:
        parts = (self.chat.words(part) if isinstance(part, str) else self.chat.picture for part in prompt)
        return [*self.chat.user, *(token for part in parts for token in part), *self.chat.assistant]

    @torch.inference_mode()
    def read(self, task: Task, anchor: Rgb, frames: Sequence[Rgb]) -> Reading:
        """Each value is decoded after the ones before it, as in a free answer."""
        words, room = self.chat.words, len(frames) * (24 + self._described)
        go_on, values, unread = self._started(gvl.value_prompt(task, anchor, frames), room), [], list[int]()
        for number in range(1, len(frames) + 1):
            unread += words(f"{' ' if number == 1 else chr(10)}Frame {number}:")
            if self._described:
                unread = [*self._description(go_on, unread + words(f" {gvl.DESCRIPTION}")), *words(",")]
            unread, digits = unread + words(f" {gvl.PERCENTAGE} "), ""
            while len(choices := _next_signs(digits)) > 1:
                sign = choices[int((self._head[[self._signs[each] for each in choices]] @ go_on(unread)).argmax())]
                unread, digits = [self._signs[sign]], digits + "0123456789%"[sign]
            unread += words("%") * (not digits.endswith("%"))
            values.append(float(digits.rstrip("%")))
        return gvl.as_reading(np.array(values))

    @torch.inference_mode()
    def succeeded(self, task: Task, frames: Sequence[Rgb]) -> bool:
        hidden = self._started(gvl.success_prompt(task, frames), 1)([])
        yes, no = self._head[[self.chat.words(word)[0] for word in (" Yes", " No")]] @ hidden
        return bool(yes > no)

    def _started(self, prompt: gvl.Prompt, room: int) -> Callable[[list[int]], torch.Tensor]:
        """A function that feeds the model more tokens, and gives its last hidden state."""
        ids, vlm = self.ids(prompt), self.vlm
        if len(ids) + room > (most := vlm.config.text_config.max_position_embeddings):
            raise CannotTell(f"the prompt and its answer need {len(ids) + room} tokens, and the model takes {most}")
        visual = self._encoded([part for part in prompt if not isinstance(part, str)])
        cache = with_cache(vlm.model.text_model, DynamicCache())

        def go_on(more: list[int]) -> torch.Tensor:
            self._poll()
            x = embedded(vlm, torch.tensor([ids + more], device=vlm.device), visual)
            ids.clear()
            return read(vlm, x, **cache)[0, -1]

        return go_on

    def _description(self, go_on: Callable[[list[int]], torch.Tensor], unread: list[int]) -> list[int]:
        """Lets the model write up to a punctuation mark. Returns what it has written and not yet read."""
        for _ in range(self._described):
            token = int((self._head[: self.chat.tokenizer.vocab_size] @ go_on(unread)).argmax())
            if set(self.chat.tokenizer.decode([token])) & set(",.\n"):
                return []
            unread = [token]
        return unread


def _next_signs(digits: str) -> Sequence[int]:
    """What may follow in a whole percentage: digits, and 10 for the percent sign."""
    if not digits:
        return range(10)
    if digits == "10":
        return (0, 10)
    return range(11) if len(digits) == 1 and digits != "0" else (10,)
