"""One instruction's decisions and outcome, and its page."""

import base64
from dataclasses import dataclass, field
from pathlib import Path

import jinja2

from embodied_ros.files import write_atomically

_PAGES = jinja2.Environment(loader=jinja2.PackageLoader("embodied_ros.report", "."), autoescape=True)


@dataclass(frozen=True)
class Score:
    text: str
    say: float
    can: float
    combined: float


@dataclass
class Decision:
    skill: str
    target: str
    place: str
    text: str
    options: list[Score]
    video_s: float = 0.0
    """Where it is in the video."""
    status: str = "chosen"
    message: str = ""
    verdict: str = ""
    """The detector's, if it judged the step."""
    progress: list[float] = field(default_factory=list)


@dataclass
class Run:
    instruction: str
    plan_only: bool = False
    decisions: list[Decision] = field(default_factory=list)
    error_code: int = 0
    error_msg: str = ""
    steps: list[list[str]] = field(default_factory=list)
    seconds: float = 0.0
    objects: dict[str, str] = field(default_factory=dict)
    """Where a simulator says that each object ended up."""
    video: bytes = b""
    """MP4."""


def steps_html(run: Run) -> str:
    """The decisions alone, for the live page."""
    return _PAGES.get_template("steps.html").render(run=run, live=True)


def write_report(run: Run, path: Path) -> None:
    """One file, which fetches nothing."""
    write_atomically(path, _PAGES.get_template("run.html").render(run=run, video=base64.b64encode(run.video).decode()))
