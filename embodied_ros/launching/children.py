"""Child processes that cannot outlive their parent."""

import contextlib
import ctypes
import gc
import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any

GRACE_S = 6.0
_PR_SET_PDEATHSIG, _PR_SET_NAME = 1, 15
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


class Fork:
    """Like `start_child` of `python -m MODULE`, but it begins with all that this process has imported.

    This process must not yet have started ROS or run a model, whose threads a fork would lack.
    """

    def __init__(self, module: str, words: Sequence[str], environment: Mapping[str, str]) -> None:
        output, into = os.pipe()
        self._process = multiprocessing.get_context("fork").Process(
            target=_run_module, args=(module, words, environment, into)
        )
        gc.freeze()  # A collection would write to every shared page.
        self._process.start()
        os.close(into)
        assert self._process.pid
        self.pid, self.stdout = self._process.pid, os.fdopen(output, errors="replace")
        with contextlib.suppress(ProcessLookupError):
            os.setpgid(self.pid, self.pid)

    def poll(self) -> int | None:
        return self._process.exitcode

    def wait(self, timeout: float | None = None) -> None:
        self._process.join(timeout)

    def send_signal(self, number: int) -> None:
        if self.poll() is None:
            os.kill(self.pid, number)


def _run_module(module: str, words: Sequence[str], environment: Mapping[str, str], output: int) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    die_with_parent()
    _LIBC.prctl(_PR_SET_NAME, module.rpartition(".")[2].encode())
    os.dup2(output, 1)
    os.dup2(output, 2)
    sys.stdout = sys.stderr = os.fdopen(output, "w", buffering=1)  # Another thread may have held the old ones' locks.
    os.environ.update(environment)
    sys.argv[1:] = words
    runpy.run_module(module, run_name="__main__")


Child = subprocess.Popen | Fork


def end_children(children: Sequence[Child], grace_s: float = GRACE_S, by_sigterm: Collection[Child] = ()) -> None:
    """SIGINT or SIGTERM, and after `grace_s` SIGKILL for whatever is left of their groups."""
    running = [child for child in children if child.poll() is None]
    for child in running:
        child.send_signal(signal.SIGTERM if child in by_sigterm else signal.SIGINT)
    deadline_s = time.monotonic() + grace_s
    for child in running:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(max(0.0, deadline_s - time.monotonic()))
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()
