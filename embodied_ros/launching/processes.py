"""Starting, watching and ending the processes of a launch."""

import contextlib
import gc
import importlib
import json
import os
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
from embodied_ros.launching.children import Child, Fork, end_children, start_child
from embodied_ros.launching.reader import PACKAGE, NodeSpec, find_launch_file, read_launch_file

FEW_CORES = 4
"""With more, the nodes' imports run side by side, and sharing them saves no time."""
_RUN_MODELS = {
    f"{PACKAGE}.nodes.{name}" for name in ("saycan_planner", "vla_controller", "gvl_detector", "world_model")
}


class _Running:
    def __init__(self, spec: NodeSpec, folder: Path, show: Callable[[str], None], fork: bool) -> None:
        self.spec = spec
        self.restart_s: float | None = None
        self.ended = False
        self.last_error = ""
        self._show, self._folder = show, folder
        self._words = ["--ros-args"]
        for remap in spec.remaps:
            self._words += ["-r", remap]
        for source in spec.parameters:
            self._words += self._parameter_file(source)
        if fork:
            self._follow(Fork(spec.module, self._words, spec.environment))
        else:
            self.start()

    def restart(self, **parameters: Any) -> None:
        """With these in place of the launch file's."""
        _end([self])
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
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
        self._follow(start_child([*self.spec.command, *self._words, *words], env=self.spec.environment, **output))

    def _follow(self, process: Child) -> None:
        self.process = process
        self.reader = threading.Thread(target=self._relay, args=[process.stdout], daemon=True)
        self.reader.start()

    def _relay(self, stream: Any) -> None:
        with stream:
            for line in stream:
                if line.startswith("error: "):
                    self.last_error = line.removeprefix("error: ").strip()
                with contextlib.suppress(OSError):  # A node must not block because the terminal has gone.
                    self._show(f"[{self.spec.label}] {line.rstrip()}")


def _end(nodes: Sequence[_Running]) -> None:
    """This package's nodes get SIGTERM. They heed it alike, and while they import it prints no traceback."""
    end_children([node.process for node in nodes], by_sigterm=[node.process for node in nodes if node.spec.module])


def _import_model_libraries() -> bool:
    """Whether forks can use them: a GPU's driver does not survive a fork."""
    gc.disable()
    try:
        if importlib.import_module("torch").cuda.device_count():
            return False
        importlib.import_module(f"{PACKAGE}.planning.local")
        return True
    finally:
        gc.enable()


class Launch:
    """A context in which a launch file's nodes run. Call `poll` often, from the thread that entered it."""

    def __init__(
        self, name: str, arguments: Mapping[str, str], show: Callable[[str], None] | None = None, fork: bool = False
    ) -> None:
        """With `fork`, on few cores, the nodes of one of this package's own files share this process's imports."""
        self._fork = fork and len(os.sched_getaffinity(0)) <= FEW_CORES
        logs = Path(os.environ.get("ROS_LOG_DIR") or ros_home() / "log").expanduser()
        logs.mkdir(parents=True, exist_ok=True)
        self.log_directory = Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-%H-%M-%S-"), dir=logs))
        self.specs = read_launch_file(find_launch_file(name), arguments, self.log_directory)
        self.nodes: list[_Running] = []
        self._show = show or (lambda line: print(line, file=sys.stderr, flush=True))

    def __enter__(self) -> Self:
        try:
            for spec in sorted(self.specs, key=lambda each: self._fork and each.module in _RUN_MODELS):
                fork = self._fork and (spec.module not in _RUN_MODELS or _import_model_libraries())
                self.nodes.append(_Running(spec, self.log_directory, self._show, fork))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        _end(self.nodes)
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
