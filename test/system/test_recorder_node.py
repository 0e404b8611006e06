"""The recorder beside a simulator, and a policy that is served from another process."""

import resource
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from embodied_ros.episodes.dataset import Dataset
from embodied_ros.policy.contract import GRIPPER
from embodied_ros.srv import LabelEpisode, StartEpisode, StopEpisode
from support import TINY_MODEL
from support.files import variant
from support.graph import command_line, ros_graph

STOP = StopEpisode.Request


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorder")
    world = variant("kitchen.yaml", folder / "world.yaml", robot_at="far counter")
    with ros_graph() as graph:
        serve = [sys.executable, "-m", "embodied_ros.cli.main", "serve", "--port", 0, "--threads", 1]
        server = graph.start("serve", *serve, stderr=subprocess.PIPE, text=True)
        url = next(word for line in server.stderr for word in line.split() if word.startswith("ws://")).rstrip(";")
        graph.data = folder / "data"
        graph.launch("sim", world=world, model=TINY_MODEL, policy=url, record=graph.data, record_runs="true")
        graph.wait_for_robot("recorder", "vla_controller", "saycan_planner")
        yield graph


def record(graph, task, seconds=1.0):
    assert (answer := graph.call(StartEpisode, "start_episode", task=task)).success, answer.message
    time.sleep(seconds)


def test_a_remote_policys_own_run_is_recorded_and_marked(live):
    assert live.instruct("pick up the sponge").result().error_code == 0
    assert live.places()["sponge"] == "hand"
    live.wait((live.data / "meta/info.json").exists)
    last = live.wait(lambda: [row for row in Dataset(live.data).episodes if not row["cut"]])[-1]
    assert (last["tasks"], last["success"]) == (["pick up the sponge"], True)
    dataset = Dataset(live.data)
    actions = np.vstack([dataset.columns(index, ["action"])["action"] for index in range(len(dataset.episodes))])
    assert actions[[0, -1], GRIPPER].tolist() == [0, 1]
    assert np.abs(actions[:, 3]).sum() > 0.2


def test_episodes_are_started_stopped_and_labelled(live):
    assert "needs a task" in live.call(StartEpisode, "start_episode", task=" ").message
    assert command_line("episode", "start", "wait").json["ok"]
    assert "not been stopped" in live.call(StartEpisode, "start_episode", task="other").message
    time.sleep(1)
    answer = live.call(StopEpisode, "stop_episode", outcome=STOP.FAILURE)
    assert answer.success, answer.message
    assert Dataset(live.data).episodes[answer.episodes[-1]]["success"] is False
    assert live.call(LabelEpisode, "label_episode", outcome=STOP.UNKNOWN).success
    assert Dataset(live.data).episodes[-1]["success"] is None
    record(live, "never mind", 0.3)
    assert live.call(StopEpisode, "stop_episode", outcome=STOP.DISCARD).success
    assert Dataset(live.data).episodes[-1]["tasks"] == ["wait"]


def test_a_full_disk_loses_nothing(live):
    before, recorder = Dataset(live.data).episodes, live.process("recorder").pid
    record(live, "while there is room", 3)
    unlimited = resource.prlimit(recorder, resource.RLIMIT_FSIZE, (100, resource.RLIM_INFINITY))
    try:
        answer = live.call(StopEpisode, "stop_episode", outcome=STOP.SUCCESS)
    finally:
        resource.prlimit(recorder, resource.RLIMIT_FSIZE, unlimited)
    assert "make room" in answer.message
    assert Dataset(live.data).episodes == before
    assert live.call(StopEpisode, "stop_episode").success
    assert Dataset(live.data).episodes[-1]["tasks"] == ["while there is room"]
    assert not list(live.data.rglob(".*"))


def test_a_killed_recorder_loses_no_finished_episode(live):
    before = Dataset(live.data).episodes
    record(live, "never finished")
    (killed := live.process("recorder")).send_signal(signal.SIGKILL)
    live.wait(lambda: live.process("recorder") is not killed)
    live.wait_for_robot("recorder")
    record(live, "afterwards")
    assert live.call(StopEpisode, "stop_episode", outcome=STOP.SUCCESS).success
    dataset = Dataset(live.data)
    assert dataset.episodes[: len(before)] == before
    assert {row["tasks"][0] for row in dataset.episodes[len(before) :]} == {"afterwards"}
    assert all(dataset.episode(index).images for index in range(len(dataset.episodes)))
