"""Finding Gazebo. Run as a program, this installs it from conda-forge if it is missing."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from embodied_ros.errors import CANNOT_START, ConfigError, EmbodiedError

PREFIX_VARIABLE = "EMBODIED_ROS_GAZEBO"
_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
_PACKAGES = (f"python={_PYTHON}", "gz-sim=10.1", "gz-transport-python", "gz-msgs-python", "gz-math-python")
_INSTALLERS = ("micromamba", "mamba", "conda")


@dataclass(frozen=True)
class Gazebo:
    """An install, with either ros_gz or Python bindings to reach it by."""

    program: Path
    ros_gz_bridge: Path | None = None
    bindings: Path | None = None
    """The folder that holds the package `gz`."""
    prefix: Path | None = None
    """The conda environment that holds it, which need not be active."""

    def environment(self) -> dict[str, str]:
        """For `program`."""
        if self.prefix is None:
            return dict(os.environ)
        return os.environ | {
            "PATH": os.pathsep.join([str(self.prefix / "bin"), *os.get_exec_path()]),
            "LD_LIBRARY_PATH": "",  # ROS has its own builds of some of Gazebo's libraries.
            "GZ_CONFIG_PATH": str(self.prefix / "share/gz"),
            "OGRE2_RESOURCE_PATH": str(self.prefix / "lib/OGRE-Next"),
        }

    def version(self) -> int:
        """The simulator's major version."""
        command = [str(self.program), "sim", "--versions"]
        answer = subprocess.run(command, env=self.environment(), capture_output=True, text=True)
        if answer.returncode or not (found := re.search(r"^(\d+)\.\d+\.\d+", answer.stdout, re.MULTILINE)):
            raise ConfigError(f"`{' '.join(command)}` gave no version: {(answer.stderr or answer.stdout)[:300]}")
        return int(found[1])

    def bridge_environment(self) -> dict[str, str]:
        """For a ROS process that loads `bindings`, which need a newer C++ library than the system may have."""
        return os.environ | ({"LD_PRELOAD": str(self.prefix / "lib/libstdc++.so.6")} if self.prefix else {})


def install_prefix() -> Path:
    data = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    return (
        Path(os.environ.get(PREFIX_VARIABLE) or f"{data}/embodied_ros/gazebo-python{_PYTHON}").expanduser().absolute()
    )


def find_gazebo() -> Gazebo:
    """The one that PREFIX_VARIABLE names. Without it: the one on PATH, or else the one that `install` made."""
    if not os.environ.get(PREFIX_VARIABLE) and (program := shutil.which("gz")):
        for folder in filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)):
            if (bridge := Path(folder, "lib/ros_gz_bridge/parameter_bridge")).is_file():
                return Gazebo(Path(program), ros_gz_bridge=bridge)
        if (found := _in_conda(Path(program).parents[1])) is not None:
            return found
        if bindings := next(filter(_has_bindings, map(Path, sys.path)), None):
            return Gazebo(Path(program), bindings=bindings)
    if (found := _in_conda(install_prefix())) is not None:
        return found
    raise ConfigError(
        f"found no Gazebo with ros_gz or with bindings for Python {_PYTHON}, and none is in {install_prefix()}; "
        f"install it with `{sys.executable} -m embodied_ros.sim.gazebo_install`, or set {PREFIX_VARIABLE}"
    )


def install() -> Gazebo:
    try:
        return find_gazebo()
    except ConfigError:
        prefix = install_prefix()
    if (installer := next(filter(None, map(shutil.which, _INSTALLERS)), None)) is None:
        raise ConfigError(f"Gazebo is missing, and installing it needs one of {', '.join(_INSTALLERS)} on PATH")
    exists = (prefix / "conda-meta").is_dir()
    if not exists and prefix.exists() and (prefix.is_file() or any(prefix.iterdir())):
        raise ConfigError(f"{prefix} holds something else; set {PREFIX_VARIABLE} to a new folder")
    print(f"Installing Gazebo (3 GB) in {prefix}", file=sys.stderr)
    options = ["--yes", "--prefix", str(prefix), "--override-channels", "--channel", "conda-forge"]
    command = [installer, "install" if exists else "create", *options, *_PACKAGES]
    if status := subprocess.run(command, env=os.environ | {"LD_LIBRARY_PATH": ""}).returncode:
        raise EmbodiedError(f"{Path(installer).name} could not install Gazebo (status {status})")
    return find_gazebo()


def _in_conda(prefix: Path) -> Gazebo | None:
    bindings = prefix / f"lib/python{_PYTHON}/site-packages"
    if any(prefix.glob("conda-meta/gz-sim-*")) and (prefix / "bin/gz").is_file() and _has_bindings(bindings):
        return Gazebo(prefix / "bin/gz", bindings=bindings, prefix=prefix)
    return None


def _has_bindings(folder: Path) -> bool:
    return (folder / "gz/transport").is_dir() and (folder / "gz/msgs").is_dir()


if __name__ == "__main__":
    try:
        print(f"Gazebo: {install().program}")
    except EmbodiedError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(CANNOT_START)
