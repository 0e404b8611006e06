"""Strict reading of the YAML files that users write."""

import json
import os
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, ValidationError
from ruamel.yaml import YAML, YAMLError

from embodied_ros.errors import ConfigError

MAX_FILE_BYTES = 2_000_000
MAX_EXPANDED_BYTES = 10_000_000
MAX_NESTING = 32
MAX_TASK = 1000
"""Characters of a task's text, for a policy, the detector and the recorder alike."""

Positive = Annotated[float, Field(gt=0)]
Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$"),
    AfterValidator(lambda name: name.replace("\N{NO-BREAK SPACE}", " ")),  # As pasted from a web page.
]
Vector2 = tuple[float, float]
Vector3 = tuple[float, float, float]


class Section(BaseModel):
    """Part of a configuration: unknown keys are errors, and attribute docstrings describe the keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)


SectionT = TypeVar("SectionT", bound=Section)


def read_key(variable: str) -> str:
    """A secret from the environment; empty if there is none."""
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ConfigError(f"{variable} holds characters that a key cannot have")
    return key


def read_limited(path: Path, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    """The content of a user's file, refused past `max_bytes`."""
    try:
        with path.open("rb") as stream:
            content = stream.read(max_bytes + 1)
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from None
    if len(content) > max_bytes:
        raise ConfigError(f"{path}: larger than the limit of {max_bytes:,} bytes")
    return content


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_limited(path))
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path}: not valid JSON: {error}") from None


def load_yaml(path: Path | str, section: type[SectionT]) -> SectionT:
    """Read and check one file. Errors name the file and each key that is wrong."""
    return validate(read_yaml(path := Path(path).expanduser()), section, str(path))


def read_yaml(path: Path) -> Any:
    reader = YAML(typ="safe", pure=True)
    reader.max_depth = MAX_NESTING
    try:
        data = reader.load(read_limited(path))
    except (YAMLError, ValueError) as error:
        raise ConfigError(f"{path}: not valid YAML: {error}") from None
    if data is None:
        raise ConfigError(f"{path}: the file is empty")
    return data


def validate(data: Any, section: type[SectionT], source: str) -> SectionT:
    """Check plain data against `section`, without converting between text, numbers and booleans."""
    try:
        return section.model_validate_json(_as_json(data, source), strict=True)
    except ValidationError as error:
        problems = [_describe(problem) for problem in error.errors()[:20]]
        raise ConfigError(f"{source}: " + "; ".join(problems)) from None


def _as_json(data: Any, source: str) -> str:
    """Encoded piece by piece, because YAML aliases can make a small file expand without bound."""
    pieces, size = [], 0
    try:
        for piece in json.JSONEncoder(default=str).iterencode(data):
            pieces.append(piece)
            size += len(piece)
            if size > MAX_EXPANDED_BYTES:
                raise ConfigError(f"{source}: its aliases expand past the limit of {MAX_EXPANDED_BYTES:,} bytes")
    except (TypeError, ValueError) as error:
        raise ConfigError(f"{source}: {error}") from None
    return "".join(pieces)


def _describe(problem: Any) -> str:
    key = ".".join(str(part) for part in problem["loc"])
    match problem["type"]:
        case "extra_forbidden":
            return f"unknown key {key!r}"
        case "missing":
            return f"missing key {key!r}"
        case "string_pattern_mismatch" if not problem["input"].isprintable():
            return f"{key}: {problem['input']!r:.60} holds a line break or a control character"
        case "value_error":
            return f"{key}: {problem['ctx']['error']}".removeprefix(": ")
    return f"{key or 'the top level'}: {problem['msg'].lower()}, not {problem['input']!r:.60}"


class ServerSettings(Section):
    server_url: Annotated[str, Field(pattern=r"^(https?://\S+)?$")] = ""
    """An OpenAI-compatible server that runs the model, such as `http://localhost:8000/v1`."""
    api_key_variable: str = "EMBODIED_ROS_API_KEY"
    """The environment variable that holds the server's key, if it needs one."""
    request_timeout_s: Positive = 30.0
    """The longest wait for one answer from the server."""
    request_retries: Annotated[int, Field(ge=0, le=10)] = 2
    """How often a request is sent again after a time-out, a lost connection or a busy server."""
