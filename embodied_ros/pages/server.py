"""A Viser server on loopback that answers only its own page."""

import contextlib
import html
import io
from functools import partial
from http import HTTPStatus
from typing import Any
from unittest import mock

import viser
import websockets.asyncio.server

from embodied_ros.errors import ConfigError

_HEADERS = {"Content-Security-Policy": "frame-ancestors 'none'; connect-src 'self' data: blob:"}


class PageServer(viser.ViserServer):
    """If the port is taken, the next free one is used."""

    def __init__(self, title: str, port: int, width_px: int = 440) -> None:
        if not 0 <= port < 2**16:
            raise ConfigError(f"port {port} is not from 0 to 65535")
        # Viser has no hook for its handshake, and would let any site's page in.
        guarded = partial(_serve, websockets.asyncio.server.serve)
        with mock.patch("websockets.asyncio.server.serve", guarded), contextlib.redirect_stdout(io.StringIO()):
            super().__init__("127.0.0.1", port, title, verbose=False)
        self.url = f"http://127.0.0.1:{self.get_port()}/"
        self.gui.configure_theme(show_logo=False, show_share_button=False)

        self.gui.main_panel.dock_right()
        self.gui.main_panel.set_width(width_px)

    def request_share_url(self, verbose: bool = True) -> None:
        """Viser would open a tunnel to the internet."""


def paragraph(text: str) -> str:
    """For `add_html`. Viser's Markdown would run what a text holds."""
    return f'<p role="status" style="margin: .4em .8em; overflow-wrap: anywhere">{html.escape(text)}</p>'


def _serve(serve: Any, *arguments: Any, process_request: Any, **options: Any) -> Any:
    def admit(connection: Any, request: Any) -> Any:
        """Not from another site's page, nor through its name. A query would point the page at another server."""
        host = ",".join(request.headers.get_all("Host"))
        local = host.partition(":")[0] in ("127.0.0.1", "localhost")  # On any port, because it may be forwarded.
        if not local or "?" in request.path or set(request.headers.get_all("Origin")) - {f"http://{host}"}:
            return connection.respond(HTTPStatus.FORBIDDEN, "this page answers only itself\n")
        return process_request(connection, request)

    def mark(_: Any, __: Any, response: Any) -> None:
        response.headers.update(_HEADERS)

    return serve(*arguments, process_request=admit, process_response=mark, **options)
