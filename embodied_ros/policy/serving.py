"""A server of openpi's websocket protocol."""

import contextlib
import hmac
import ipaddress
import threading
import time
from http import HTTPStatus

import numpy as np
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response
from websockets.sync.server import Server, ServerConnection, serve

from embodied_ros.errors import ConfigError, EmbodiedError
from embodied_ros.policy import wire
from embodied_ros.policy.contract import ActionContract
from embodied_ros.policy.deployable import Deployable

MAX_CLIENTS = 32


def require_private(host: str, key: str, key_variable: str) -> None:
    with contextlib.suppress(ValueError):
        if key or host == "localhost" or ipaddress.ip_address(host).is_loopback:
            return
    raise ConfigError(f"to listen on {host!r}, which is not loopback, put a key in {key_variable}")


class PolicyServer:
    """One inference runs at a time. No web page may connect."""

    def __init__(self, policy: Deployable, key: str) -> None:
        self._policy, self._key = policy, key
        self._thinking, self._seats = threading.Lock(), threading.Semaphore(MAX_CLIENTS)
        contract = policy.contract
        offer = wire.Offer(
            name=policy.name,
            action_contract=contract if isinstance(contract, ActionContract) else None,
            joint_contract=None if isinstance(contract, ActionContract) else contract,
            action_names=contract.names,
            terminates=policy.terminates,
            robot=policy.robot,
            image_size_px=policy.image_size_px,
            scales_whole_images=policy.scales_whole_images,
        )
        example = {"example_observation": wire.to_request(policy.example())}
        self._greeting = wire.packed(offer.model_dump(mode="json") | example)
        policy.act(policy.example())  # The first pass is slow.

    def listen(self, host: str, port: int) -> Server:
        try:
            return serve(
                self._attend,
                host,
                port,
                origins=[None],
                process_request=self._admit,
                compression=None,
                max_size=wire.MAX_MESSAGE_BYTES,
                max_queue=1,
            )
        except (OSError, OverflowError) as error:
            raise ConfigError(f"port {port} on {host} cannot be used: {error}") from None

    def _admit(self, connection: ServerConnection, request: Request) -> Response | None:
        if request.path == "/healthz":
            return connection.respond(HTTPStatus.OK, "OK\n")
        given = "".join(request.headers.get_all("Authorization")).encode(errors="replace")
        if self._key and not hmac.compare_digest(given, f"Api-Key {self._key}".encode()):
            return connection.respond(HTTPStatus.UNAUTHORIZED, "send `Authorization: Api-Key KEY`\n")
        return None

    def _attend(self, connection: ServerConnection) -> None:
        if not self._seats.acquire(blocking=False):
            connection.close(CloseCode.TRY_AGAIN_LATER, f"over the limit of {MAX_CLIENTS} clients")
            return
        with contextlib.suppress(ConnectionClosed):
            try:
                connection.send(self._greeting)
                for content in connection:
                    connection.send(self._answer(content))
            except EmbodiedError as error:
                connection.send(str(error))  # As in openpi, text is an error.
                connection.close(CloseCode.INTERNAL_ERROR)
            finally:
                self._seats.release()

    def _answer(self, content: str | bytes) -> bytes:
        observation = wire.from_request(wire.unpacked(content), self._policy.robot)
        with self._thinking:
            started_s = time.monotonic()
            actions = np.asarray(self._policy.act(observation))
            timing = {"infer_ms": 1000 * (time.monotonic() - started_s)}
        return wire.packed({"actions": actions, "policy_timing": timing, "server_timing": timing})
