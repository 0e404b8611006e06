"""A list of checks and their outcomes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from embodied_ros.errors import EmbodiedError


class Caution(EmbodiedError):
    """Worth knowing, but no reason not to move."""


@dataclass(frozen=True)
class Check:
    name: str
    status: Literal["ok", "warning", "failed"]
    message: str

    @property
    def ok(self) -> bool:
        return self.status != "failed"


class Checklist:
    def __init__(self, show: Callable[[Check], None]) -> None:
        self.checks: list[Check] = []
        self._show = show

    @property
    def ok(self) -> bool:
        return all(check.ok for check in self.checks)

    def run(self, name: str, examine: Callable[[], str]) -> bool:
        """`examine` says what it found, or raises what to change. Returns whether it passed."""
        try:
            check = Check(name, "ok", examine())
        except EmbodiedError as error:
            check = Check(name, "warning" if isinstance(error, Caution) else "failed", str(error))
        self.add(check)
        return check.ok

    def add(self, check: Check) -> None:
        self.checks.append(check)
        self._show(check)
