"""Changing one value of a user's YAML file, and keeping the rest as they wrote it."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from embodied_ros.config import Section, load_yaml, read_limited, validate
from embodied_ros.files import write_atomically


def set_values(path: Path, section: type[Section], values: Mapping[tuple[str, ...], Any]) -> None:
    """Set the value at each path of keys. The file is made if absent, and untouched unless the result is valid."""
    editor = YAML()
    editor.preserve_quotes, editor.width = True, 4096
    document = CommentedMap()
    if path.exists():
        load_yaml(path, section)
        document = editor.load(read_limited(path))
    for (*keys, last), value in values.items():
        parent = document
        for key in keys:
            if parent.get(key) is None:
                parent[key] = CommentedMap()
            elif parent[key].anchor.value or key not in dict(parent.non_merged_items()):
                parent[key] = CommentedMap(parent[key].items())  # Other entries may share this one.
            parent = parent[key]
        parent[last] = _on_one_line(value)
    text = io.StringIO()
    editor.dump(document, text)
    validate(YAML(typ="safe", pure=True).load(text.getvalue()), section, str(path))
    write_atomically(path, text.getvalue())


def _on_one_line(value: Any) -> Any:
    if not isinstance(value, dict | list):
        return value
    line = CommentedMap(value) if isinstance(value, dict) else CommentedSeq(value)
    line.fa.set_flow_style()
    return line
