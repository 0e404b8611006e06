"""openpi's protocol both ways, and policy files."""

import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect
from websockets.sync.server import serve

from embodied_ros.errors import ConfigError, EmbodiedError
from embodied_ros.policy import wire
from embodied_ros.policy.deployable import open_policy
from embodied_ros.policy.observation import Observation
from embodied_ros.policy.openvla_actions import OpenVlaActions
from embodied_ros.policy.remote import Link
from embodied_ros.policy.serving import PolicyServer
from embodied_ros.policy.settings import PolicyOptions
from embodied_ros.sim.trials import evaluation_trial
from support import NUMPY_1, ROBOT
from support.commands import in_process

OPTIONS = PolicyOptions()
KEY = OPTIONS.key_variable
OPENPI_CLIENT = """
import sys
from openpi_client.websocket_client_policy import WebsocketClientPolicy
client = WebsocketClientPolicy(sys.argv[1], api_key="sesame")
metadata = client.get_server_metadata()
print(metadata["action_contract"]["period_s"], client.infer(metadata["example_observation"])["actions"].shape)
"""


@contextlib.contextmanager
def running(server):
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}"


def mock_server(answer):
    """As openpi's: it greets, and then answers each request in turn."""

    def attend(connection):
        with contextlib.suppress(ConnectionClosed):
            connection.send(wire.packed({}))
            for content in connection:
                found = answer(wire.unpacked(content))
                connection.send(found if isinstance(found, str) else wire.packed({"actions": np.array(found)}))

    return running(serve(attend, "127.0.0.1", 0, max_size=None))


@pytest.fixture(scope="module")
def local():
    return open_policy("rt1", OPTIONS)


@pytest.fixture(scope="module")
def url(local):
    with running(PolicyServer(local, "sesame").listen("127.0.0.1", 0)) as url:
        yield url


@pytest.fixture(autouse=True)
def _key(monkeypatch):
    monkeypatch.setenv(KEY, "sesame")


@given(arrays.arrays(st.sampled_from(["u1", "<f4", ">f8", "i8", "?"]), arrays.array_shapes(min_dims=0, min_side=0)))
def test_arrays_survive_the_wire(array):
    np.testing.assert_array_equal(wire.unpacked(wire.packed({"a": array}))["a"], array, strict=True)


@given(st.binary(max_size=40))
def test_any_bytes_are_a_map_or_a_clear_error(content):
    with contextlib.suppress(EmbodiedError):
        assert isinstance(wire.unpacked(content), dict)


def test_a_served_policy_acts_as_it_does_locally(local, url, stage):
    remote, (trial, name) = open_policy(url, OPTIONS), evaluation_trial(stage, 3)
    remote.require_fit(stage.robot, stage.kinematics)
    with trial:
        observation = trial.observation(f"pick up the {name}")
    assert remote.contract == local.contract
    np.testing.assert_array_equal(remote.act(observation), local.act(observation))


def test_the_real_openpi_client_gets_actions(url):
    environment = os.environ | {"PYTHONPATH": str(NUMPY_1), "no_proxy": "*"}
    finished = subprocess.run(
        [sys.executable, "-c", OPENPI_CLIENT, url], env=environment, capture_output=True, text=True
    )
    assert finished.stdout == "0.2 (4, 8)\n", finished.stderr


def test_the_server_refuses_strangers_pages_and_nonsense_and_lives(url, local, monkeypatch):
    assert httpx.get(f"http{url[2:]}/healthz", trust_env=False).status_code == 200
    headers = {"Authorization": "Api-Key sesame"}
    with pytest.raises(InvalidStatus, match="403"):
        connect(url, origin="http://other.test", additional_headers=headers, proxy=None)
    link, example = Link(url, KEY, 10), wire.to_request(local.example())
    for change, words in (
        ({"prompt": 3}, "must be a text"),
        ({wire.STATE: [1]}, "11 finite"),
        ({wire.IMAGE + "head": "a"}, "bytes"),
    ):
        with pytest.raises(EmbodiedError, match=words):
            link.infer(example | change)
    with pytest.raises(EmbodiedError, match="cannot be used"):
        link.infer(example | {"ballast": bytes(wire.MAX_MESSAGE_BYTES)})
    assert link.infer(example).shape == (4, 8)
    monkeypatch.setenv(KEY, "")
    with pytest.raises(EmbodiedError, match=f"refused the key; put it in {KEY}"):
        Link(url, KEY, 1)
    with pytest.raises(ConfigError, match="not loopback"):
        in_process("serve", "--host", "0.0.0.0")


@pytest.mark.parametrize("cancelled", [False, True])
def test_a_late_answer_is_never_taken_for_the_next(cancelled):
    """Field report 15."""
    asked = threading.Event()

    def answer(request):
        if request["n"] == 1:
            asked.set()
            time.sleep(1.5)
        return [[request["n"]]]

    with mock_server(answer) as url, ThreadPoolExecutor(1) as thinker:
        link = Link(url, KEY, 30 if cancelled else 0.5)
        assert link.infer({"n": 0}) == 0
        late = thinker.submit(link.infer, {"n": 1})
        if asked.wait(10) and cancelled:
            link.abandon()
        with pytest.raises(EmbodiedError, match="cannot be used" if cancelled else "did not answer within 0.5 s"):
            late.result()
        assert link.infer({"n": 2}) == 2
        time.sleep(1.2)
        assert link.infer({"n": 3}) == 3


def test_a_traceback_is_told_by_its_last_line():
    with mock_server(lambda _: "Traceback:\n  in infer\nKeyError: 'prompt'\n") as url:
        with pytest.raises(EmbodiedError, match=r"failed: KeyError: 'prompt'$"):
            Link(url, KEY, 1).infer({})
        with pytest.raises(ConfigError, match="declares no action contract"):
            open_policy(url, OPTIONS)


def declared(folder, **keys):
    (folder / "policy.yaml").write_text(json.dumps({"robot": str(ROBOT)} | keys))
    return open_policy(str(folder / "policy.yaml"), OPTIONS)


def test_the_libero_preset(tmp_path, local):
    """Field reports 7 and 10."""
    asked, state = [], local.example().state
    with mock_server(lambda request: asked.append(request) or [[1, 0, 0, 0, 0, 0, 1], [0] * 6 + [-1]]) as url:
        with pytest.raises(ConfigError, match=r"missing key 'action_contract\.translation_unit_m'"):
            declared(tmp_path, server=url, preset="openpi_libero")
        units = {"translation_unit_m": 0.01, "rotation_unit_rad": 0.1}
        policy = declared(tmp_path, server=url, preset="openpi_libero", action_contract=units)
        white = dict.fromkeys(("head", "wrist"), np.full((240, 320, 3), 255, np.uint8))
        closing, opening = map(policy.contract.step, policy.act(Observation(white, state, "go")))
    assert (closing.translation_m[0], closing.closure, opening.closure, policy.terminates) == (0.01, 1, 0, False)
    assert set(asked[0]) == {"observation/image", "observation/wrist_image", "observation/state", "prompt"}
    assert asked[0]["observation/image"][[27, 28, 195, 196], 0, 0].tolist() == [0, 255, 255, 0]
    assert asked[0]["observation/state"][[0, 1, 2, 6, 7]] == pytest.approx([*state[:3], 0.05, -0.05])


def test_the_droid_preset_is_in_joint_space(tmp_path, local, kinematics):
    asked, joints = [], list(reversed(kinematics.names))
    with mock_server(lambda request: asked.append(request) or np.zeros((10, 8))) as url:
        with pytest.raises(ConfigError, match="must command the arm's joints"):
            declared(tmp_path, server=url, preset="openpi_droid", joint_contract={"joints": joints[1:], "gain": 3})
        policy = declared(tmp_path, server=url, preset="openpi_droid", joint_contract={"joints": joints, "gain": 3})
        (observation := local.example()).joints["shoulder_pan"] = 0.5
        with pytest.raises(EmbodiedError, match=r"shape \(10, 8\), not rows of wrist_roll"):
            policy.act(observation)
    assert asked[0]["observation/joint_position"].tolist() == [0, 0, 0, 0, 0, 0.5]


def test_openvlas_statistics_are_applied_once_and_not_to_the_gripper(tmp_path):
    """Field report 6."""
    own = {"action": {"q01": [-0.02] * 6 + [0], "q99": [0.04] * 6 + [1], "mask": [True] * 6 + [False]}}
    config = {"text_config": {"vocab_size": 32064}, "pad_to_multiple_of": 64, "norm_stats": {"a": own, "b": own}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(ConfigError, match="choose from: a, b"):
        OpenVlaActions(tmp_path, "")
    actions = OpenVlaActions(tmp_path, "b")
    assert actions.decode([31999] * 7) == pytest.approx([-0.02] * 6 + [-1], rel=0.01)
    assert actions.decode([31744] * 7) == pytest.approx([0.04] * 6 + [1], rel=0.01)
    with pytest.raises(EmbodiedError, match="no action"):
        actions.decode([31744] * 6 + [2])
    (tmp_path / "dataset_statistics.json").write_text(json.dumps({"mine": own}))
    with pytest.raises(ConfigError, match="the choices are: mine"):
        OpenVlaActions(tmp_path, "b")
