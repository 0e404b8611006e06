"""A client of openpi's websocket protocol."""

import contextlib
import time
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from embodied_ros.config import read_key, validate
from embodied_ros.errors import ConfigError, EmbodiedError
from embodied_ros.motion.kinematics import Array
from embodied_ros.pictures import resized
from embodied_ros.policy import wire
from embodied_ros.policy.deployable import Deployable
from embodied_ros.policy.observation import Observation, checked_images

START_S = 30.0
"""How long a server may take to come up."""
FIRST_ANSWER_S = 120.0
"""A server may compile its model for the first observation."""


class Link:
    """Requests carry no ids. So a connection that still owes an answer is closed, and that answer is never read."""

    def __init__(self, url: str, key_variable: str, timeout_s: float) -> None:
        self._url, self._key_variable, self._key = url, key_variable, read_key(key_variable)
        self._timeout_s, self._patience_s = timeout_s, FIRST_ANSWER_S
        self.address = urlsplit(url).netloc.rpartition("@")[2]
        self._connection: ClientConnection | None = None
        self._owing = False
        deadline_s = time.monotonic() + START_S
        while True:
            try:
                self._greeting = self._connect(START_S)
                break
            except (OSError, ValueError, WebSocketException) as error:
                if not isinstance(error, ConnectionRefusedError) or time.monotonic() > deadline_s:
                    raise self._error(error, START_S) from None
                time.sleep(0.2)
        self.metadata = wire.unpacked(self._greeting)

    def infer(self, request: dict[str, Any]) -> Array:
        """For one thread at a time."""
        waited_s, self._patience_s = self._patience_s, self._timeout_s
        try:
            answer = self._exchange(wire.packed(request), waited_s)
        except (OSError, WebSocketException) as error:
            raise self._error(error, waited_s) from None
        finally:
            self.abandon()
        if isinstance(answer, str):
            self._close()
            reason = answer.strip().rpartition("\n")[2][:300]
            raise EmbodiedError(f"the policy server at {self.address} failed: {reason}")
        try:
            return np.asarray(wire.unpacked(answer)["actions"], float)
        except (KeyError, ValueError, TypeError):
            raise EmbodiedError(f"the policy server at {self.address} answered with no array of actions") from None

    def abandon(self) -> None:
        if self._owing:
            self._close()

    def _exchange(self, content: bytes, timeout_s: float) -> str | bytes:
        if self._connection:
            with contextlib.suppress(TimeoutError):  # Closed while idle, or a message that answers nothing.
                with contextlib.suppress(WebSocketException):
                    self._connection.recv(0)
                self._close()
        if not self._connection and self._connect(timeout_s) != self._greeting:
            self._close()
            raise EmbodiedError(f"the server at {self.address} now has another policy; start its client again")
        if not (connection := self._connection):
            raise ConnectionAbortedError("the request was abandoned")
        self._owing = True
        connection.send(content)
        answer = connection.recv(timeout_s)
        self._owing = False
        return answer

    def _connect(self, timeout_s: float) -> str | bytes:
        """Returns the server's greeting."""
        self._connection = connection = connect(
            self._url,
            additional_headers={"Authorization": f"Api-Key {self._key}"} if self._key else None,
            compression=None,
            proxy=None,
            open_timeout=timeout_s,
            close_timeout=0,
            ping_interval=None,
            max_size=wire.MAX_MESSAGE_BYTES,
        )
        self._owing = True
        greeting = connection.recv(timeout_s)
        self._owing = False
        return greeting

    def _close(self) -> None:
        connection, self._connection, self._owing = self._connection, None, False
        if connection:
            connection.close_socket()

    def _error(self, error: Exception, waited_s: float) -> EmbodiedError:
        problem = f"cannot be used: {str(error).replace(self._url, self.address)}"
        if isinstance(error, TimeoutError):
            problem = f"did not answer within {waited_s:g} s"
        elif isinstance(error, InvalidStatus) and error.response.status_code in (401, 403):
            problem = f"refused the key; put it in {self._key_variable}"
        return EmbodiedError(f"the policy server at {self.address} {problem}")


class ServedPolicy(Deployable):
    """One behind `embodied-ros serve`, which says itself what it is for."""

    def __init__(self, url: str, key_variable: str, timeout_s: float) -> None:
        self._link = link = Link(url, key_variable, timeout_s)
        if not {"action_contract", "joint_contract"} & link.metadata.keys():
            raise ConfigError(
                f"the policy server at {link.address} declares no action contract; name it in a policy file that does"
            )
        declared = {key: value for key, value in link.metadata.items() if key in wire.Offer.model_fields}
        self._offer = offer = validate(declared, wire.Offer, f"the metadata of {link.address}")
        contract = offer.action_contract or offer.joint_contract
        assert contract
        super().__init__(
            f"{offer.name} at {link.address}", contract, offer.robot, offer.image_size_px, offer.terminates
        )

    def act(self, observation: Observation) -> Array:
        images = checked_images(observation, cameras := list(self.robot.cameras))
        if self._offer.scales_whole_images:
            images = [resized(image, self.image_size_px) for image in images]
        return self._link.infer(wire.to_request(replace(observation, images=dict(zip(cameras, images, strict=True)))))

    def abandon(self) -> None:
        self._link.abandon()
