"""A client of an OpenAI-compatible server, with time-outs, bounded retries, and the key from the environment."""

import json
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

import httpx

from embodied_ros.config import ServerSettings, read_key
from embodied_ros.errors import EmbodiedError

MAX_ANSWER_BYTES = 100_000_000
POLL_S = 0.05
FIRST_PAUSE_S = 0.25
TRY_AGAIN = {408, 429, 502, 503, 504}


class Server:
    """`needs` is added to a refusal, and `fail` makes the exception for a message. `poll` may raise, to end a wait."""

    def __init__(
        self, settings: ServerSettings, path: str, needs: str, fail: Callable[[str], Exception] = EmbodiedError
    ) -> None:
        self.poll: Callable[[], None] = lambda: None
        self._settings, self._needs, self._fail = settings, needs, fail
        self._key = read_key(settings.api_key_variable)
        try:
            self._url = httpx.URL(settings.server_url.rstrip("/") + path)
        except httpx.InvalidURL as error:
            raise fail(f"server_url is not a URL: {error}") from None
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._client = httpx.Client(headers=headers, timeout=settings.request_timeout_s)

    def post(self, body: dict[str, Any]) -> Any:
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
                        raise self.error("did not answer in JSON; server_url usually ends in /v1") from None
                problem = f"answered {status}: {self._excerpt(content)}"
                if status in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
                    raise self.error(f"{problem}. Put its key in {self._settings.api_key_variable}")
                if status not in TRY_AGAIN:
                    raise self.error(f"{problem}. {self._needs}")
        raise self.error(f"{problem} (tries: {tries})")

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

    def error(self, problem: str) -> Exception:
        return self._fail(f"the model server at {self._url.netloc.decode()} {problem}")
