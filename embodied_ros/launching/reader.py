"""A strict reader of XML launch files. What it does not know is an error, and is never skipped."""

import os
import sys
import xml.etree.ElementTree as ET
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from embodied_ros.config import read_limited
from embodied_ros.errors import ConfigError, unknown
from embodied_ros.files import share_directory
from embodied_ros.launching.substitutions import expand, truth

PACKAGE = "embodied_ros"
MAX_DEPTH = 20
MAX_ELEMENTS = 10_000
_ACTIONS = {"arg", "let", "set_env", "group", "include", "node"}
_GRAMMAR: dict[str, tuple[str, str, set[str]]] = {
    # Required attributes, optional attributes, and children.
    "launch": ("", "version", _ACTIONS),
    "arg": ("name", "default description value", {"choice"}),
    "choice": ("value", "", set()),
    "let": ("name value", "if unless", set()),
    "set_env": ("name value", "if unless", set()),
    "group": ("", "scoped if unless", _ACTIONS),
    "include": ("file", "if unless", {"arg"}),
    "node": (
        "pkg exec",
        "name namespace output on_exit respawn respawn_delay respawn_max_retries if unless",
        {"param", "remap"},
    ),
    "param": ("", "name value type from", set()),
    "remap": ("from to", "", set()),
}


@dataclass
class NodeSpec:
    """One process to start."""

    label: str
    command: list[str]
    environment: dict[str, str]
    module: str = ""
    """That the command runs, if it is a node of this package."""
    remaps: list[str] = field(default_factory=list)
    parameters: list[Path | dict[str, Any]] = field(default_factory=list)
    """Files and values. Later ones win."""
    required: bool = False
    """Its exit ends the launch."""
    respawns: float = 0
    respawn_delay_s: float = 0.0


@dataclass
class _Scope:
    variables: dict[str, str]
    environment: dict[str, str]


def find_launch_file(name: str) -> Path:
    """A path, or one of the package's own files, with or without its ending."""
    own = {path.name: path for path in (share_directory() / "launch").glob("*.launch.xml")}
    if (path := Path(name).expanduser()).is_file():
        return path
    if found := own.get(name) or own.get(f"{name}.launch.xml"):
        return found
    raise ConfigError(unknown("launch file", name, own))


def read_launch_file(path: Path, arguments: Mapping[str, str], log_directory: Path) -> list[NodeSpec]:
    reader = _Reader(log_directory)
    reader.include(path, _Scope(dict(arguments), dict(os.environ)), 0)
    for name in arguments:
        if name not in reader.declared:
            raise ConfigError(f"{path.name}: {unknown('launch argument', name, reader.declared)}")
    return reader.nodes


class _Reader:
    def __init__(self, log_directory: Path) -> None:
        self.nodes: list[NodeSpec] = []
        self.declared: set[str] = set()
        self._log_directory = log_directory
        self._elements = 0

    def include(self, path: Path, scope: _Scope, depth: int) -> None:
        content = read_limited(path)
        try:
            root = ET.fromstring(content.lstrip())
            _check(root, {"launch"}, depth)
            self._run(root, path.absolute().parent, scope, depth)
        except (ET.ParseError, ConfigError, ValueError) as error:
            raise ConfigError(f"{path.name}: {error}") from None

    def _run(self, parent: ET.Element, folder: Path, scope: _Scope, depth: int) -> None:
        for element in parent:
            self._elements += 1
            if self._elements > MAX_ELEMENTS:
                raise ConfigError(f"more than the limit of {MAX_ELEMENTS:,} elements")

            def value(attribute: str, default: str = "", of: ET.Element = element) -> str:
                return self._expand(of.get(attribute, default), folder, scope)

            if not truth(value("if", "true")) or truth(value("unless", "false")):
                continue
            match element.tag:
                case "arg":
                    self._declare(element, value("name"), lambda: value("default"), scope)
                case "let":
                    scope.variables[value("name")] = value("value")
                case "set_env":
                    scope.environment[value("name")] = value("value")
                case "group":
                    inner = _Scope(dict(scope.variables), dict(scope.environment))
                    self._run(element, folder, inner if truth(value("scoped", "true")) else scope, depth + 1)
                case "include":
                    path = Path(value("file"))
                    for argument in element:
                        scope.variables[value("name", of=argument)] = value("value", of=argument)
                    self.include(path, scope, depth + 1)
                case "node":
                    self.nodes.append(_node(element, value, scope))

    def _declare(self, element: ET.Element, name: str, default: Any, scope: _Scope) -> None:
        self.declared.add(name)
        if name not in scope.variables:
            if "default" not in element.attrib:
                raise ConfigError(f"give {name}:=VALUE. {element.get('description', '')}")
            scope.variables[name] = default()
        choices = [choice.attrib["value"] for choice in element]
        if choices and scope.variables[name] not in choices:
            raise ConfigError(unknown(name, scope.variables[name], choices))

    def _expand(self, text: str, folder: Path, scope: _Scope) -> str:
        def look_up(kind: str, values: Mapping[str, str], name: str, default: str | None = None) -> str:
            if (found := values.get(name, default)) is None:
                raise ConfigError(f"the {kind} {name!r} is not set")
            return found

        return expand(
            text,
            {
                "var": lambda *words: look_up("launch variable", scope.variables, *words),
                "env": lambda *words: look_up("environment variable", scope.environment, *words),
                "dirname": lambda: str(folder),
                "log_dir": lambda: str(self._log_directory),
                "find-pkg-share": lambda name: str(
                    share_directory() if name == PACKAGE else _prefix(name) / "share" / name
                ),
                "equals": lambda left, right: str(left == right).lower(),
                "not": lambda condition: str(not truth(condition)).lower(),
            },
        )


def _check(element: ET.Element, allowed: set[str], depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ConfigError(f"elements and includes nest deeper than the limit of {MAX_DEPTH}")
    if element.tag not in allowed:
        raise ConfigError(unknown("element", element.tag, allowed))
    required, optional, children = _GRAMMAR[element.tag]
    known = (required + " " + optional).split()
    for attribute in element.attrib:
        if attribute not in known:
            raise ConfigError(f"<{element.tag}>: {unknown('attribute', attribute, known)}")
    if missing := [attribute for attribute in required.split() if attribute not in element.attrib]:
        raise ConfigError(f"<{element.tag}> needs the attribute {missing[0]!r}")
    for child in element:
        _check(child, children, depth + 1)


def _node(element: ET.Element, value: Any, scope: _Scope) -> NodeSpec:
    executable = value("exec")
    module = _module(executable) if value("pkg") == PACKAGE else ""
    command = [sys.executable, "-P", "-m", module] if module else [_program(value("pkg"), executable)]
    node = NodeSpec(value("name") or executable, command, dict(scope.environment), module)
    if value("on_exit") not in ("", "shutdown"):
        raise ConfigError(unknown("on_exit", value("on_exit"), ["shutdown"]))
    node.required = value("on_exit") == "shutdown"
    if truth(value("respawn", "false")):
        retries = int(value("respawn_max_retries", "-1"))
        node.respawns, node.respawn_delay_s = (
            retries if retries >= 0 else float("inf"),
            float(value("respawn_delay", "0")),
        )
    if name := value("name"):
        node.remaps.append(f"__node:={name}")
    if namespace := value("namespace").strip("/"):
        node.remaps.append(f"__ns:=/{namespace}")
    for child in element:
        if child.tag == "remap":
            node.remaps.append(f"{value('from', of=child)}:={value('to', of=child)}")
        elif set(child.attrib) == {"from"}:
            read_limited(path := Path(value("from", of=child)).expanduser())
            node.parameters.append(path)
        elif set(child.attrib) - {"type"} == {"name", "value"}:
            node.parameters.append({value("name", of=child): _typed(value("value", of=child), child.get("type"))})
        else:
            raise ConfigError("<param> takes either from, or name and value")
    return node


def _typed(text: str, kind: str | None) -> Any:
    kinds: dict[str, Any] = {"str": str, "int": int, "float": float, "bool": truth}
    if kind is not None:
        if kind not in kinds:
            raise ConfigError(unknown("parameter type", kind, kinds))
        return kinds[kind](text)
    try:
        parsed = YAML(typ="safe", pure=True).load(text)
    except YAMLError:
        return text
    return parsed if isinstance(parsed, bool | int | float | str | list) else text


def _prefix(package: str) -> Path:
    for prefix in [*filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)), sys.prefix]:
        if Path(prefix, "share/ament_index/resource_index/packages", package).exists():
            return Path(prefix)
    raise ConfigError(f"the package {package!r} is not installed, or not sourced")


def _module(executable: str) -> str:
    if not (Path(__file__).parents[1] / "nodes" / f"{executable}.py").is_file():
        raise ConfigError(f"{PACKAGE} has no executable {executable!r}")
    return f"{PACKAGE}.nodes.{executable}"


def _program(package: str, executable: str) -> str:
    if not os.access(path := _prefix(package) / "lib" / package / executable, os.X_OK):
        raise ConfigError(f"{package} has no executable {executable!r}")
    return str(path)
