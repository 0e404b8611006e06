"""Scores text on an OpenAI-compatible server that returns prompt log-probabilities, such as vLLM."""

import json
import math
import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import Any

import httpx

from embodied_ros.planning.outcomes import Code, PlanError
from embodied_ros.planning.settings import PlannerSettings

OPTIONS_PER_ROUND = 32
MAX_ANSWER_BYTES = 100_000_000
POLL_S = 0.05
FIRST_PAUSE_S = 0.25
TRY_AGAIN = {408, 429, 502, 503, 504}
NEEDS = (
    "The planner needs /completions with `echo` and `logprobs`. vLLM has them and llama.cpp's server does not; "
    "llama-cpp-python has them with prompts_per_request 1, for a model with a start token"
)


class RemoteScorer:
    tuned = False

    def __init__(self, settings: PlannerSettings) -> None:
        self.poll: Callable[[], None] = lambda: None
        self._settings = settings
        self._key = os.environ.get(settings.api_key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise PlanError(Code.MODEL_ERROR, f"{settings.api_key_variable} holds characters that a key cannot have")
        try:
            self._url = httpx.URL(settings.server_url.rstrip("/") + "/completions")
        except httpx.InvalidURL as error:
            raise PlanError(Code.MODEL_ERROR, f"server_url is not a URL: {error}") from None
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._client = httpx.Client(headers=headers, timeout=settings.request_timeout_s)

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
            raise self._error("answered with no text") from None

    def _says(self, context: str, texts: list[str]) -> list[float]:
        size = self._settings.prompts_per_request
        requests = [texts[start : start + size] for start in range(0, len(texts), size)]
        log_ps = [log_p for some in requests for log_p in self._log_probabilities(context, some)]
        if len(set(texts)) > 1 and len(set(log_ps)) == 1:
            raise self._error(f"gave every option the same score. {NEEDS}")
        return [math.exp(log_p) for log_p in log_ps]

    def _log_probabilities(self, context: str, texts: list[str]) -> list[float]:
        # One generated token, which is ignored, because some servers read max_tokens 0 as "no limit".
        prompts = [context + text for text in texts]
        answer = self._post({"prompt": prompts, "echo": True, "logprobs": 1, "max_tokens": 1})
        try:
            choices = {choice["index"]: choice for choice in answer["choices"]}
            return [_log_probability(choices[index], context, text) for index, text in enumerate(texts)]
        except (LookupError, TypeError, ValueError):
            raise self._error(f"returned no usable log-probabilities for the prompt. {NEEDS}") from None

    def _post(self, fields: dict[str, Any]) -> Any:
        body = {"model": self._settings.model, "temperature": 0, **fields}
        tries = self._settings.request_retries + 1
        for done in range(tries):
            if done:
                self._wait(Future(), FIRST_PAUSE_S * 2 ** (done - 1))
            answer: Future[tuple[int, bytes]] = Future()
            threading.Thread(target=self._send, args=(body, answer), daemon=True).start()
            if not self._wait(answer, self._settings.request_timeout_s):
                problem = f"did not answer within request_timeout_s ({self._settings.request_timeout_s:g} s)"
            elif error := answer.exception():
                problem = f"could not be read: {error or type(error).__name__}"
            else:
                status, content = answer.result()
                if status == httpx.codes.OK:
                    try:
                        return json.loads(content)
                    except (ValueError, RecursionError):
                        raise self._error("did not answer in JSON; server_url usually ends in /v1") from None
                problem = f"answered {status}: {self._excerpt(content)}"
                if status in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
                    raise self._error(f"{problem}. Put its key in {self._settings.api_key_variable}")
                if status not in TRY_AGAIN:
                    raise self._error(f"{problem}. {NEEDS}")
        raise self._error(f"{problem} (tries: {tries})")

    def _send(self, body: dict[str, Any], answer: "Future[tuple[int, bytes]]") -> None:
        """Runs in its own thread, so that a cancel need not wait for the server."""
        deadline = time.monotonic() + self._settings.request_timeout_s
        try:
            with self._client.stream("POST", self._url, json=body) as response:
                content = bytearray()
                for piece in response.iter_bytes():
                    content += piece
                    if len(content) > MAX_ANSWER_BYTES or time.monotonic() > deadline:
                        raise httpx.ReadError(f"the answer is too slow, or over {MAX_ANSWER_BYTES:,} bytes")
            answer.set_result((response.status_code, bytes(content)))
        except httpx.HTTPError as error:
            answer.set_exception(error)

    def _wait(self, answer: "Future[Any]", limit_s: float) -> bool:
        deadline = time.monotonic() + limit_s
        while not answer.done() and time.monotonic() < deadline:
            self.poll()
            wait([answer], timeout=POLL_S)
        return answer.done()

    def _excerpt(self, content: bytes) -> str:
        text = " ".join(content[:10_000].decode(errors="replace").split())
        return (text.replace(self._key, "***") if self._key else text)[:200]

    def _error(self, problem: str) -> PlanError:
        return PlanError(Code.MODEL_ERROR, f"the model server at {self._url.netloc.decode()} {problem}")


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
