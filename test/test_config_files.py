import subprocess
import sys
from pathlib import Path

import pytest

from embodied_ros.config import load_yaml
from embodied_ros.description.editing import set_values
from embodied_ros.description.world import World
from embodied_ros.errors import ConfigError
from support import WORLD

ROOM = "robot_at: user\nplaces:\n  user: {pose: [0, 0, 1e-1]}\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}, *a{i}]\n" for i in range(25))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_reads_the_same(tmp_path, world, encoding):
    (path := tmp_path / "world.yaml").write_bytes(WORLD.read_text().replace("\n", "\r\n").encode(encoding))
    assert load_yaml(path, World) == world


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ROOM + "plaecs: {}", "unknown key 'plaecs'"),
        (ROOM.replace("[0,", "[yes please,"), "places.user.pose.0"),
        (ROOM.replace("[0,", "[true,"), "places.user.pose.0"),
        (ROOM.replace("[0,", "[.nan,"), "finite"),
        (ROOM + "robot_at: user", "duplicate key"),
        (ROOM + "objects: {cup: {at: usr}}", "did you mean 'user'"),
        (ROOM + "objects: {user: {at: user}}", "both a place and an object"),
        ("", "empty"),
        ("- user", "top level"),
        ("a: " + "[" * 200 + "]" * 200, "not valid YAML"),
        (BOMB, "aliases"),
        ("#" * 3_000_000, "larger than"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_wrong_file_is_named_with_its_cause(tmp_path, text, cause):
    (path := tmp_path / "world.yaml").write_text(text)
    with pytest.raises(ConfigError, match=f"(?s)world.yaml.*{cause}"):
        load_yaml(path, World)


def test_editing_keeps_comments_and_every_other_value(tmp_path, world):
    (path := tmp_path / "world.yaml").write_text(WORLD.read_text())
    set_values(path, World, {("places", "user", "pose"): [1.0, 2.0, 3.0]})
    user = world.places["user"].model_copy(update={"pose": (1.0, 2.0, 3.0)})
    assert load_yaml(path, World) == world.model_copy(update={"places": world.places | {"user": user}})
    assert "# Colours repeat on purpose" in path.read_text()


def test_an_edit_that_would_spoil_the_file_leaves_it_untouched(tmp_path):
    (path := tmp_path / "world.yaml").write_text(WORLD.read_text())
    with pytest.raises(ConfigError, match="both a place and an object"):
        set_values(path, World, {("places", "apple", "pose"): [0, 0, 0]})
    assert path.read_text() == WORLD.read_text()


def test_the_reference_pages_match_the_declarations():
    script = Path(__file__).parents[1] / "scripts" / "reference.py"
    assert subprocess.run([sys.executable, script, "--check"]).returncode == 0, "run `make docs`"
