"""Variations on the bundled files."""

import json

from ruamel.yaml import YAML

from embodied_ros.files import bundled


def variant(name, path, **changes):
    """A copy of a bundled YAML file with `changes` merged in, section by section. None removes a key."""
    data = json.loads(json.dumps(YAML(typ="safe").load(bundled(name))))
    if "urdf" in data:
        data["urdf"] = str(bundled(name).parent / data["urdf"])
    YAML().dump(_merged(data, changes), path)
    return path


def _merged(data, changes):
    for key, value in changes.items():
        if value is None:
            data.pop(key, None)
        else:
            data[key] = (
                _merged(data[key], value) if isinstance(value, dict) and isinstance(data.get(key), dict) else value
            )
    return data
