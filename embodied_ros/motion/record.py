"""A record of what the gate was asked, and what it sent."""

import dataclasses
import json
import logging
from logging.handlers import QueueListener, RotatingFileHandler
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from embodied_ros.errors import ConfigError

MAX_BYTES = 50_000_000


class Record:
    """JSON lines, written by another thread so that a slow disk cannot hold up the gate."""

    def __init__(self, path: Path) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            handler = RotatingFileHandler(path, maxBytes=MAX_BYTES, backupCount=1, encoding="utf-8")
        except OSError as error:
            raise ConfigError(f"record_file: {error}") from None
        self._queue: SimpleQueue = SimpleQueue()
        self._writer = QueueListener(self._queue, handler)
        self._writer.start()

    def add(self, time_s: float, event: Any, **more: Any) -> None:
        """`event` is a dataclass, such as a command or a Status."""
        line = {"time_s": time_s, "kind": type(event).__name__, **dataclasses.asdict(event), **more}
        self._queue.put(logging.makeLogRecord({"msg": json.dumps(line, default=lambda array: array.tolist())}))

    def close(self) -> None:
        self._writer.stop()
