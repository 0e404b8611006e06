"""Scores text on an OpenAI-compatible server that returns prompt log-probabilities, such as vLLM."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from embodied_ros.planning.outcomes import Code, PlanError
from embodied_ros.planning.settings import PlannerSettings
from embodied_ros.server import Server

OPTIONS_PER_ROUND = 32
NEEDS = (
    "The planner needs /completions with `echo` and `logprobs`. vLLM has them and llama.cpp's server does not; "
    "llama-cpp-python has them with prompts_per_request 1, for a model with a start token"
)


class RemoteScorer:
    tuned = False

    def __init__(self, settings: PlannerSettings) -> None:
        self.poll: Callable[[], None] = lambda: None
        self._settings = settings
        self._server = Server(settings, "/completions", NEEDS, partial(PlanError, Code.MODEL_ERROR))

    def best(
        self, context: str, texts: Sequence[str], weights: Sequence[float], *, keep: int = 1, floor: float = 0.0
    ) -> list[tuple[int, float]]:
        """Each option costs the server a whole prompt, so those whose weight alone rules them out are not sent."""
        waiting = sorted(range(len(texts)), key=lambda index: -weights[index])
        found: list[tuple[int, float]] = []
        while True:
            to_beat = found[-1][1] * weights[found[-1][0]] if len(found) == keep else floor
            waiting = [index for index in waiting if weights[index] > to_beat]
            batch, waiting = waiting[:OPTIONS_PER_ROUND], waiting[OPTIONS_PER_ROUND:]
            if not batch:
                return found
            found += zip(batch, self._says(context, [texts[index] for index in batch]), strict=True)
            found = [(index, say) for index, say in found if say * weights[index] > floor]
            found = sorted(found, key=lambda entry: -entry[1] * weights[entry[0]])[:keep]

    def generate(self, context: str, max_tokens: int, stop: str) -> str:
        answer = self._post({"prompt": context, "max_tokens": max_tokens, "stop": list(stop)})
        try:
            return str(answer["choices"][0]["text"])
        except (LookupError, TypeError):
            raise self._server.error("answered with no text") from None

    def _says(self, context: str, texts: list[str]) -> list[float]:
        size = self._settings.prompts_per_request
        requests = [texts[start : start + size] for start in range(0, len(texts), size)]
        log_ps = [log_p for some in requests for log_p in self._log_probabilities(context, some)]
        if len(set(texts)) > 1 and len(set(log_ps)) == 1:
            raise self._server.error(f"gave every option the same score. {NEEDS}")
        return [math.exp(log_p) for log_p in log_ps]

    def _log_probabilities(self, context: str, texts: list[str]) -> list[float]:
        # One generated token, which is ignored, because some servers read max_tokens 0 as "no limit".
        prompts = [context + text for text in texts]
        answer = self._post({"prompt": prompts, "echo": True, "logprobs": 1, "max_tokens": 1})
        try:
            choices = {choice["index"]: choice for choice in answer["choices"]}
            return [_log_probability(choices[index], context, text) for index, text in enumerate(texts)]
        except (LookupError, TypeError, ValueError):
            raise self._server.error(f"returned no usable log-probabilities for the prompt. {NEEDS}") from None

    def _post(self, fields: dict[str, Any]) -> Any:
        self._server.poll = self.poll
        return self._server.post({"model": self._settings.model, "temperature": 0, **fields})


def _log_probability(choice: Any, context: str, text: str) -> float:
    """Of `text`, from the echoed tokens. Raises ValueError if they are not the prompt's.

    The text is found from the end, because servers count offsets differently where the prompt has a start token or
    characters that span several tokens.
    """
    tokens, values = list(choice["logprobs"]["tokens"]), list(choice["logprobs"]["token_logprobs"])
    if len(tokens) != len(values):
        raise ValueError
    outline = _ascii(text)
    tail = _ascii(context)[-8:] + outline
    # Where a token was generated but is not listed, the values are one token late. llama-cpp-python does that for
    # a model that has no start token.
    stopped = _ascii(str(choice["text"])).endswith(tail)
    for end in (len(tokens) - 1, len(tokens)) if stopped else (len(tokens) - 1,):
        if _ascii("".join(tokens[:end])).endswith(tail):
            start, covered = end, 0
            while covered < len(outline):
                start -= 1
                covered += len(_ascii(tokens[start]))
            total = math.fsum(values[start:end])
            if total <= 1e-3:
                return min(total, 0.0)
    raise ValueError


def _ascii(text: str) -> str:
    """The characters that every server echoes faithfully, whole in one token."""
    return text.replace("\u2581", " ").replace("\u0120", " ").encode("ascii", errors="ignore").decode()
