"""Where the package's own files are, and how files are written."""

import os
import shutil
from pathlib import Path

from embodied_ros.errors import ConfigError


def share_directory() -> Path:
    """The folder that holds `config/` and `launch/`: the checkout, or `share/embodied_ros` once installed."""
    for parent in Path(__file__).absolute().parents:
        for candidate in (parent, parent / "share" / "embodied_ros"):
            if (candidate / "launch" / "sim.launch.xml").is_file():
                return candidate
    raise ConfigError("cannot find share/embodied_ros beside the installed package; install it again")


def bundled(name: str) -> Path:
    """A configuration file that ships with the package."""
    return share_directory() / "config" / name


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace `path`, so that a crash leaves either the old content or the new."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as stream:
            stream.write(content.encode() if isinstance(content, str) else content)
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def ros_home() -> Path:
    return Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()


def cache_home() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "embodied_ros"
