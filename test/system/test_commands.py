"""The command line, as a user runs it."""

import base64
import io
import re
import signal
import subprocess
import sys
import time

import av
import psutil
import pytest

from support import TINY_MODEL
from support.files import variant
from support.graph import command_line


def test_the_demo_fetches_and_reports(tmp_path):
    finished = command_line("demo", "bring me the apple", "--model", TINY_MODEL, "--seed", 5, cwd=tmp_path)
    assert (finished.returncode, finished.json["error_code"]) == (0, 0), finished.stderr
    assert finished.json["steps"] == [["find", "apple"], ["pick", "apple"], ["go_to", "user"], ["place"]]
    assert [name for name, place in finished.json["objects"].items() if place == "user"] == ["apple"]
    (report,) = (tmp_path / "runs").iterdir()
    page = report.read_text()
    assert "pick up the apple" in page
    assert not re.search(r'(src|href)="(?!data:)', page)
    with av.open(io.BytesIO(base64.b64decode(re.search(r'base64,([^"]+)', page)[1]))) as video:
        frames = [
            frame.to_ndarray(format="gray").astype(int)
            for frame in video.decode(video=0)
            if frame.key_frame or frame.pts % 7 == 0
        ]
    assert abs(frames[0] - frames[len(frames) // 2]).mean() > 3


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_ending_the_demo_leaves_no_process(tmp_path, number):
    command = [
        sys.executable,
        "-m",
        "embodied_ros.cli.main",
        "demo",
        "go to the table",
        "--model",
        TINY_MODEL,
        "--verbose",
        "--policy=none",
    ]
    cue = "chosen: go to the table" if number == signal.SIGINT else "loading"
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as demo:
        assert any(cue in line for line in demo.stderr)
        time.sleep(0.5)
        children = psutil.Process(demo.pid).children(recursive=True)
        demo.send_signal(number)
        rest = demo.communicate(timeout=30)[1]
    assert len(children) == 5
    _, alive = psutil.wait_procs(children, 15)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    assert "Traceback" not in rest
    assert number == signal.SIGKILL or "cancelled" in rest


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["demo", " "], "empty"),
        (["demo", "x" * 5000], "characters"),
        (["demo", "--model", "./no/such/model"], "no/such/model"),
        (["launch", "sim", "sed:=3"], "did you mean 'seed'"),
        (["launch", "robot"], "robot:=VALUE"),
        (["launch", "sim", "graph:=false", "seed:=many"], "seed"),
        (["doctor", "--urdf", "absent.urdf", "--tip", "tool"], "absent.urdf"),
    ],
)
def test_bad_input_is_named(tmp_path, words, cause):
    finished = command_line(*words, cwd=tmp_path)
    assert finished.returncode != 0
    assert cause in finished.stderr


@pytest.mark.parametrize(
    ("argument", "file", "change", "cause"),
    [
        (
            "robot",
            "kitchen_robot.yaml",
            {"arm": {"limits": {"tip_sped_m_s": 1}}},
            "unknown key 'arm.limits.tip_sped_m_s'",
        ),
        ("skills", "skills.yaml", {"skills": {"pick": {"timeout_s": "soon"}}}, "skills.pick.timeout_s"),
    ],
)
def test_a_launch_with_a_wrong_file_ends_and_names_the_key(tmp_path, graph, argument, file, change, cause):
    path = variant(file, tmp_path / file, **change)
    finished = command_line("launch", "sim", f"{argument}:={path}", f"model:={TINY_MODEL}")
    assert finished.returncode == 2
    assert cause in finished.json["error_msg"]


def test_a_node_names_an_unknown_parameter(graph):
    command = [sys.executable, "-m", "embodied_ros.nodes.motion_gate", "--ros-args", "-p", "robt:=x"]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert finished.returncode == 2
    assert "did you mean 'robot'" in finished.stderr


def test_eval_policy_prints_its_figures_as_json():
    result = command_line("eval", "policy", "--episodes", 1, "--place", "no", "--workers", 1).json
    assert (result["success_rate"], result["wrong_object_rate"]) == (1, 0)
    assert result["fewest_distractors"] >= 3


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "embodied_ros.cli.main", "--help"]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "doctor" in finished.stdout
    assert not re.search(r"\b(torch|rclpy|mujoco|numpy)\b", finished.stderr)
