"""Writes docs/configuration.md and docs/interfaces.md from the declarations. With --check, only compares."""

import json
import sys
import types
import typing
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from embodied_ros.config import Section
from embodied_ros.description.robot import Robot
from embodied_ros.description.world import World
from embodied_ros.nodes import parameters
from embodied_ros.planning.skills import SkillsFile
from embodied_ros.policy.contract import ActionContract, JointContract
from embodied_ros.policy.declaration import Declaration
from embodied_ros.policy.phrases import Phrases
from embodied_ros.policy.questions import Question
from embodied_ros.sim.errands import Errands

ROOT = Path(__file__).resolve().parents[1]
MARK = "<!-- What follows is written by `make docs`. -->\n"
NODES = {
    "`saycan_planner`": parameters.PlannerParameters,
    "`motion_gate`": parameters.GateParameters,
    "`navigate_skill`, `arm_skills` and `moveit_skills`": parameters.SkillParameters,
    "`vla_controller`": parameters.PolicyParameters,
    "`gvl_detector`": parameters.DetectorParameters,
    "`world_model`": parameters.WorldModelParameters,
    "`recorder`": parameters.RecorderParameters,
    "`live_page`": parameters.PageParameters,
    "`marker_poses`": parameters.MarkerParameters,
    "`mujoco_sim`": parameters.SimParameters,
    "`gazebo_sim`": parameters.GazeboParameters,
    "`gazebo_bridge`, which `gazebo_sim` starts": parameters.GazeboBridgeParameters,
}
WORDS = {str: "text", float: "number", int: "integer", bool: "boolean"}


def describe(kind: Any) -> tuple[str, type[Section] | None, str]:
    """A type in words, the section inside it if there is one, and what joins that section's keys to its own."""
    origin, inner = typing.get_origin(kind), [each for each in typing.get_args(kind) if each is not type(None)]
    if origin in (typing.Annotated, typing.Union, types.UnionType):
        return describe(inner[0])
    if origin is typing.Literal:
        return ", ".join(f"`{choice}`" for choice in inner), None, ""
    if origin is dict:
        word, section, _ = describe(inner[1])
        return f"name to {word}", section, ".NAME."
    if origin is tuple:
        word, section, _ = describe(inner[0])
        return f"list of {word}" if inner[-1] is ... else f"{len(inner)} x {word}", section, "[]."
    return (WORDS[kind], None, "") if kind in WORDS else ("section", kind, ".")


def rows(section: type[Section], prefix: str = "", nested: bool = True) -> Iterator[str]:
    for name, field in section.model_fields.items():
        word, inner, joint = describe(field.annotation)
        empty = isinstance(field.default, Section) or field.default in (None, "", {}, ())
        default = "required" if field.is_required() else "" if empty else f"`{json.dumps(field.default)}`"
        yield f"| `{prefix}{name}` | {word} | {default} | {' '.join((field.description or '').split())} |"
        if inner and nested:
            yield from rows(inner, prefix + name + joint)


def table(title: str, section: type[Section], nested: bool = True) -> str:
    return "\n".join(
        [f"{title}\n", "| key | type | default | meaning |", "| --- | --- | --- | --- |", *rows(section, "", nested)]
    )


def launch_arguments(title: str, *files: str) -> str:
    lines = [f"### {title}\n", "| argument | default | meaning |", "| --- | --- | --- |"]
    for file in files:
        for argument in ET.parse(ROOT / "launch" / f"{file}.launch.xml").getroot().findall("arg"):
            default = argument.get("default", "required").replace("$(find-pkg-share embodied_ros)/", "")
            lines.append(f"| `{argument.get('name')}` | {default} | {argument.get('description')} |")
    return "\n".join(lines)


def configuration() -> Iterator[str]:
    yield table("## The robot file", Robot)
    yield table("## The world file", World)
    yield table("## The skills file", SkillsFile)
    yield table("## The phrases file", Phrases)
    yield table("## The questions file", Question)
    yield table("## The errands file", Errands)
    yield table("## The policy file", Declaration, nested=False)
    yield table("## The action contract", ActionContract)
    yield table("## The joint contract", JointContract)
    yield "## Launch arguments"
    yield launch_arguments("Every launch file", "parts/graph")
    yield launch_arguments("`sim` and `gazebo`", "parts/simulation")
    yield launch_arguments("`gazebo`", "gazebo")
    yield launch_arguments("`robot`", "robot")
    yield "## Node parameters"
    for title, section in NODES.items():
        yield table(f"### {title}", section)


def interfaces() -> Iterator[str]:
    yield "## Types"
    for kind in ("action", "srv", "msg"):
        for path in sorted((ROOT / kind).glob(f"*.{kind}")):
            yield f"### {kind}/{path.stem}\n\n```\n{path.read_text()}```"


def main() -> int:
    for name, parts in (("configuration", configuration()), ("interfaces", interfaces())):
        path = ROOT / "docs" / f"{name}.md"
        page = path.read_text().partition(MARK)[0] + MARK + "\n" + "\n\n".join(parts) + "\n"
        if "--check" not in sys.argv:
            path.write_text(page)
        elif page != path.read_text():
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
