import pytest
from hypothesis import given
from hypothesis import strategies as st

from embodied_ros.errors import ConfigError
from embodied_ros.launching.reader import find_launch_file, read_launch_file
from embodied_ros.launching.substitutions import expand

FUNCTIONS = {"join": lambda *words: "|".join(words)}


def read(tmp_path, name, **arguments):
    return {node.label: node for node in read_launch_file(find_launch_file(str(name)), arguments, tmp_path)}


def parameters(node):
    return {name: value for source in node.parameters if isinstance(source, dict) for name, value in source.items()}


def test_the_simulation_is_armed_and_stays_on_this_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    nodes = read(tmp_path, "sim", seed="4", namespace="left", model="123")
    assert set(nodes) == {
        "mujoco_sim",
        "motion_gate",
        "navigate_skill",
        "arm_skills",
        "vla_controller",
        "gvl_detector",
        "world_model",
        "saycan_planner",
    }
    assert parameters(nodes["mujoco_sim"])["seed"] == 4
    assert parameters(nodes["saycan_planner"])["model"] == "123"
    assert parameters(nodes["motion_gate"])["armed"] is True
    for node in nodes.values():
        assert node.environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
        assert "__ns:=/left" in node.remaps


@pytest.mark.parametrize(
    ("arguments", "models"),
    [
        ({}, ("rt1", "affordance")),
        ({"policy": "rt2", "world": "mine.yaml"}, ("rt2", "affordance")),
        ({"policy": "my/policy"}, ("my/policy", "none")),
        ({"policy": "none"}, None),
        ({"robot": "mine.yaml"}, None),
        ({"world": "mine.yaml"}, None),
    ],
)
def test_the_shipped_models_are_the_default_only_where_they_were_trained(tmp_path, arguments, models):
    nodes = read(tmp_path, "sim", **arguments)
    given = parameters(nodes["vla_controller"]) if "vla_controller" in nodes else None
    assert (given and (given["policy"], given["affordance"])) == models
    assert parameters(nodes["saycan_planner"])["policy_server"] == ("vla_controller" if models else "arm_skills")
    assert parameters(nodes["saycan_planner"])["detector"] == ("gvl_detector" in nodes) == (not arguments)


def test_a_robot_cannot_be_launched_armed_and_roles_split_it(tmp_path):
    files = {"robot": "r.yaml", "world": "w.yaml"}
    nodes = read(tmp_path, "robot", role="robot", **files)
    assert set(nodes) == {"motion_gate", "navigate_skill", "arm_skills"}
    assert parameters(nodes["motion_gate"])["armed"] is False
    assert set(read(tmp_path, "robot", role="models", **files)) == {"saycan_planner"}
    with pytest.raises(ConfigError, match="unknown launch argument 'armed'"):
        read(tmp_path, "robot", armed="true", **files)
    with pytest.raises(ConfigError, match="did you mean 'models'"):
        read(tmp_path, "robot", role="model", **files)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<timer/>", "unknown element 'timer'"),
        ('<node pkg="embodied_ros" exec="motion_gate" cwd="/"/>', "unknown attribute 'cwd'"),
        ('<node pkg="embodied_ros"/>', "needs the attribute 'exec'"),
        ('<node pkg="absent" exec="x"/>', "'absent' is not installed"),
        ('<let name="a" value="$(eval 1)"/>', "unknown substitution 'eval'"),
        ('<let name="a" value="$(var b)"/>', "'b' is not set"),
        ('<group if="maybe"/>', "true or false"),
        ('<include file="$(dirname)/own.launch.xml"/>', "nest deeper"),
        ("<node", "own.launch.xml"),
    ],
)
def test_what_the_reader_does_not_know_is_an_error(tmp_path, body, cause):
    (path := tmp_path / "own.launch.xml").write_text(f"<launch>{body}</launch>")
    with pytest.raises(ConfigError, match=cause):
        read(tmp_path, path)


@given(st.lists(st.text(max_size=8), min_size=1, max_size=4))
def test_escaped_arguments_come_through_unchanged(words):
    quoted = " ".join("'" + "".join("\\" + letter for letter in word) + "'" for word in words)
    assert expand(f"<$(join $(join {quoted}))>", FUNCTIONS) == f"<{'|'.join(words)}>"


@given(st.text("$()'\\ join", max_size=30))
def test_any_text_expands_or_is_refused(text):
    try:
        assert len(expand(text, FUNCTIONS)) <= len(text)
    except ConfigError as error:
        assert "substitution" in str(error)
