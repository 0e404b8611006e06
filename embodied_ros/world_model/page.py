"""The page of `play`. It is served on loopback, and answers only itself."""

import json
import threading
from collections.abc import Sequence
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np

from embodied_ros.errors import ConfigError, EmbodiedError
from embodied_ros.pictures import Rgb
from embodied_ros.world_model.genie import Rollout, WorldModel
from embodied_ros.world_model.sheets import action_name

UPLOAD_SCALE = 4
"""The browser decodes a user's image, and sends its pixels at this many times the model's size."""
_KEYS = {"forward": "ArrowUp", "back": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight", "up": "w", "down": "s"}


class PlayServer(ThreadingHTTPServer):
    def __init__(self, model: WorldModel, views: Sequence[Rgb], port: int) -> None:
        self._model, self._lock = model, threading.Lock()
        self._start = model.frame(views)
        self._rollout = Rollout(model, self._start[None, None])
        width, height = model.settings.image_size_px
        self.upload_shape = UPLOAD_SCALE * height, UPLOAD_SCALE * width, 4
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except (OSError, OverflowError) as error:
            raise ConfigError(f"port {port} cannot be used: {error}") from None
        self.url = f"http://127.0.0.1:{self.server_port}/"

    def page(self) -> bytes:
        settings, codes = self._model.settings, range(self._model.settings.codes)
        keys = {_KEYS.get(settings.action_map.way(code)): code for code in codes} if settings.action_map else {}
        setup = {
            "names": [action_name(self._model, code) for code in codes],
            "keys": {key: code for key, code in keys.items() if key} | {str(code): code for code in codes[:10]},
            "height": settings.image_size_px[1],
            "upload": self.upload_shape,
        }
        return Path(__file__).with_suffix(".html").read_text().replace("SETUP_JSON", json.dumps(setup)).encode()

    def command(self, path: str, body: bytes) -> bytes:
        """The pixels of the frame after it."""
        with self._lock:
            if path == "/step" and body.isdigit() and len(body) < 4:
                return self._rollout.step([int(body)]).tobytes()
            if path == "/image" and len(body) == np.prod(self.upload_shape):
                self._start = self._model.frame(
                    [np.frombuffer(body, np.uint8).reshape(self.upload_shape)[..., :3].copy()]
                )
            elif path != "/reset":
                raise ConfigError("not a command of this page")
            self._rollout = Rollout(self._model, self._start[None, None])
            return self._rollout.frames.tobytes()


class _Handler(BaseHTTPRequestHandler):
    protocol_version, timeout, disable_nagle_algorithm = "HTTP/1.1", 30, True
    server: PlayServer

    def do_GET(self) -> None:
        if self._is_own() and self.path == "/":
            self._answer(HTTPStatus.OK, "text/html; charset=utf-8", self.server.page())
        else:
            self.send_error(HTTPStatus.NOT_FOUND if self._is_own() else HTTPStatus.FORBIDDEN)

    def do_POST(self) -> None:
        size = self.headers.get("Content-Length", "0")
        if not self._is_own():
            self.send_error(HTTPStatus.FORBIDDEN)
        elif not (size.isdecimal() and len(size) < 10 and int(size) <= np.prod(self.server.upload_shape)):
            self.send_error(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        else:
            try:
                self._answer(
                    HTTPStatus.OK,
                    "application/octet-stream",
                    self.server.command(self.path, self.rfile.read(int(size))),
                )
            except EmbodiedError as error:
                self._answer(HTTPStatus.BAD_REQUEST, "text/plain; charset=utf-8", str(error).encode())

    def log_message(self, *_: object) -> None:
        pass

    def _is_own(self) -> bool:
        """Not from another site's page, nor through another site's name. Any port will do, for a forwarded one."""
        host = self.headers.get("Host", "")
        local = host.partition(":")[0] in ("127.0.0.1", "localhost")
        return local and self.headers.get("Origin", f"http://{host}") == f"http://{host}"

    def _answer(self, status: HTTPStatus, kind: str, content: bytes) -> None:
        self.send_response(status)
        for name, value in (("Content-Type", kind), ("Content-Length", len(content)), ("X-Frame-Options", "DENY")):
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)
