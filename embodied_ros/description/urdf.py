"""Reading a URDF."""

import os
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pinocchio as pin
from numpy.typing import NDArray

from embodied_ros.config import read_limited
from embodied_ros.errors import ConfigError

MAX_URDF_BYTES = 10_000_000
MAX_LINKS = 2000


@dataclass(frozen=True)
class Urdf:
    """A URDF's content, and where it came from."""

    content: bytes | str
    source: str
    folder: Path | None = None
    """Relative mesh paths start here."""

    @classmethod
    def read(cls, path: Path | str) -> Self:
        path = Path(path)
        return cls(read_limited(path, MAX_URDF_BYTES), str(path), path.parent)

    def parse(self) -> ET.Element:
        """A fresh `<robot>` element, which the caller may change."""
        try:
            root = ET.fromstring(self.content.lstrip())
        except ET.ParseError as error:
            raise ConfigError(f"{self.source}: not valid XML: {error}") from None
        if any("xacro" in element.tag for element in root.iter()):
            raise ConfigError(f"{self.source}: this is a xacro file; expand it with `xacro` first")
        if root.tag != "robot":
            raise ConfigError(f"{self.source}: a URDF starts with <robot>, not <{root.tag}>")
        if len(root.findall("link")) > MAX_LINKS:
            raise ConfigError(f"{self.source}: more than the limit of {MAX_LINKS} links")
        return root


@dataclass(frozen=True)
class Mimic:
    """A joint whose position is `multiplier` times its driver's, plus `offset`."""

    driver: str
    multiplier: float
    offset: float


def mimics(robot: ET.Element) -> dict[str, Mimic]:
    """Each mimic joint, in terms of a joint that mimics no other."""
    direct = {
        joint.attrib["name"]: Mimic(tag.get("joint", ""), float(tag.get("multiplier", 1)), float(tag.get("offset", 0)))
        for joint in robot.findall("joint")
        if (tag := joint.find("mimic")) is not None and joint.get("type") != "fixed"
    }
    resolved = {}
    for name, mimic in direct.items():
        for _ in direct:
            if (outer := direct.get(mimic.driver)) is None:
                break
            mimic = Mimic(
                outer.driver, mimic.multiplier * outer.multiplier, mimic.multiplier * outer.offset + mimic.offset
            )
        if mimic.driver in direct:
            raise ConfigError(f"joint {name!r} mimics itself, directly or through others")
        resolved[name] = mimic
    return resolved


def root_link(robot: ET.Element) -> str:
    """The link that is no joint's child."""
    children = {child.get("link") for child in robot.findall("joint/child")}
    roots = [link.get("name", "") for link in robot.findall("link") if link.get("name") not in children]
    if len(roots) != 1:
        raise ConfigError(f"a URDF needs exactly one root link, and this one has {len(roots)}: {roots[:10]}")
    return roots[0]


def numbers(text: str) -> NDArray[np.float64]:
    return np.array(text.split(), dtype=float)


def origin_of(element: ET.Element) -> pin.SE3:
    origin = {} if (tag := element.find("origin")) is None else tag.attrib
    return pin.SE3(pin.rpy.rpyToMatrix(numbers(origin.get("rpy", "0 0 0"))), numbers(origin.get("xyz", "0 0 0")))


def find_mesh(filename: str, folder: Path | None) -> Path | None:
    if filename.startswith("package://"):
        prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
        candidates = [Path(prefix, "share", filename.removeprefix("package://")) for prefix in prefixes]
    else:
        candidates = [(folder or Path()) / filename.removeprefix("file://")]
    return next((path for path in candidates if path.is_file()), None)
