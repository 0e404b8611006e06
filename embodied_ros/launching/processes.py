"""Starting, watching and ending the processes of a launch."""

import contextlib
import ctypes
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from embodied_ros.errors import CANNOT_START, EmbodiedError
from embodied_ros.files import ros_home
from embodied_ros.launching.reader import PACKAGE, NodeSpec, find_launch_file, read_launch_file

GRACE_S = 6.0
_PR_SET_PDEATHSIG = 1
_LIBC = ctypes.CDLL(None)


def die_with_parent() -> None:
    _LIBC.prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def start_child(command: Sequence[str], **options: Any) -> subprocess.Popen:
    """In a process group of its own, and sent SIGTERM if the calling thread dies, even by SIGKILL."""
    return subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        process_group=0,
        preexec_fn=die_with_parent,
        **options,
    )


def end_children(children: Sequence[subprocess.Popen], grace_s: float = GRACE_S) -> None:
    """SIGINT, and after `grace_s` SIGKILL for whatever is left of their groups.

    This package's nodes get SIGTERM. They heed it alike, and while they are still importing it prints no traceback.
    """
    running = [child for child in children if child.poll() is None]
    for child in running:
        child.send_signal(signal.SIGTERM if f"{PACKAGE}.nodes." in str(child.args) else signal.SIGINT)
    deadline_s = time.monotonic() + grace_s
    for child in running:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(max(0.0, deadline_s - time.monotonic()))
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()


class _Running:
    def __init__(self, spec: NodeSpec, folder: Path, show: Callable[[str], None]) -> None:
        self.spec = spec
        self.restart_s: float | None = None
        self.ended = False
        self.last_error = ""
        self._show, self._folder = show, folder
        self._command = [*spec.command, "--ros-args"]
        for remap in spec.remaps:
            self._command += ["-r", remap]
        for source in spec.parameters:
            self._command += self._parameter_file(source)
        self.start()

    def restart(self, **parameters: Any) -> None:
        """With these in place of the launch file's."""
        end_children([self.process])
        self.start(*self._parameter_file(parameters))

    def _parameter_file(self, source: Path | dict[str, Any]) -> list[str]:
        if isinstance(source, dict):
            with tempfile.NamedTemporaryFile(
                "w", encoding="utf-8", suffix=".yaml", dir=self._folder, delete=False
            ) as file:
                json.dump({"/**": {"ros__parameters": source}}, file, ensure_ascii=False)
            source = Path(file.name)
        return ["--params-file", str(source)]

    def start(self, *words: str) -> None:
        self.restart_s = None
        self.process = start_child(
            [*self._command, *words],
            env=self.spec.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        self.reader = threading.Thread(target=self._relay, args=[self.process.stdout], daemon=True)
        self.reader.start()

    def _relay(self, stream: Any) -> None:
        with stream:
            for line in stream:
                if line.startswith("error: "):
                    self.last_error = line.removeprefix("error: ").strip()
                with contextlib.suppress(OSError):  # A node must not block because the terminal has gone.
                    self._show(f"[{self.spec.label}] {line.rstrip()}")


class Launch:
    """A context in which a launch file's nodes run. Call `poll` often, from the thread that entered it."""

    def __init__(self, name: str, arguments: Mapping[str, str], show: Callable[[str], None] | None = None) -> None:
        logs = Path(os.environ.get("ROS_LOG_DIR") or ros_home() / "log").expanduser()
        logs.mkdir(parents=True, exist_ok=True)
        self.log_directory = Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-%H-%M-%S-"), dir=logs))
        self.specs = read_launch_file(find_launch_file(name), arguments, self.log_directory)
        self.nodes: list[_Running] = []
        self._show = show or (lambda line: print(line, file=sys.stderr, flush=True))

    def __enter__(self) -> Self:
        try:
            for spec in self.specs:
                self.nodes.append(_Running(spec, self.log_directory, self._show))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        end_children([node.process for node in self.nodes])
        for node in self.nodes:
            node.reader.join(1.0)

    def node(self, label: str) -> _Running:
        return next(node for node in self.nodes if node.spec.label == label)

    def poll(self) -> bool:
        """Whether the launch goes on. Raises if a node could not start, or a required one failed."""
        for node in self.nodes:
            if node.restart_s is not None:
                if time.monotonic() > node.restart_s:
                    node.start()
            elif not node.ended and (status := node.process.poll()) is not None:
                node.reader.join(1.0)
                ending = f"{node.spec.label} ended with status {status}"
                if status == CANNOT_START or (node.spec.required and status):
                    raise EmbodiedError(f"{node.spec.label}: {node.last_error}" if node.last_error else ending)
                self._show(ending)
                if node.spec.required:
                    return False
                node.spec.respawns -= 1
                node.ended = node.spec.respawns < 0
                node.restart_s = None if node.ended else time.monotonic() + node.spec.respawn_delay_s
        return not all(node.ended for node in self.nodes)
