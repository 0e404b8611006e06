"""GVL on a large model behind an OpenAI-compatible server."""

import base64
import re
from collections.abc import Callable, Sequence
from typing import Any

import cv2

from embodied_ros.pictures import Rgb, shrunk
from embodied_ros.server import Server
from embodied_ros.value import gvl
from embodied_ros.value.judging import CannotTell, Reading, Task
from embodied_ros.value.settings import ValueSettings

NEEDS = "GVL needs /chat/completions with a model that takes dozens of images in one prompt"
_SIDE_PX = 768


class RemoteGvl:
    shuffles = 2

    def __init__(self, settings: ValueSettings, poll: Callable[[], None] = lambda: None) -> None:
        self._model, self._server = settings.vlm, Server(settings, "/chat/completions", NEEDS, CannotTell)
        self._server.poll = poll

    def read(self, task: Task, anchor: Rgb, frames: Sequence[Rgb]) -> Reading:
        return gvl.as_reading(gvl.parse_values(self._ask(gvl.value_prompt(task, anchor, frames)), len(frames)))

    def succeeded(self, task: Task, frames: Sequence[Rgb]) -> bool:
        if not (found := re.match(r"\W*(yes|no)\b", self._ask(gvl.success_prompt(task, frames)), re.IGNORECASE)):
            raise CannotTell("the model answered neither yes nor no")
        return found[1].lower() == "yes"

    def _ask(self, prompt: gvl.Prompt) -> str:
        message = {"role": "user", "content": [_part(each) for each in prompt]}
        answer = self._server.post({"model": self._model, "temperature": 0, "messages": [message]})
        try:
            text = answer["choices"][0]["message"]["content"]
        except (LookupError, TypeError):
            text = None
        if not isinstance(text, str):
            raise self._server.error("refused, or answered with no text")
        return text


def _part(part: str | Rgb) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    content = base64.b64encode(cv2.imencode(".jpg", cv2.cvtColor(shrunk(part, _SIDE_PX), cv2.COLOR_RGB2BGR))[1].data)
    return {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{content.decode()}"}}
