"""`import`, on bags of each kind and on LeRobot's older format."""

import json
import shutil

import cv2
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from embodied_ros.cli import import_
from embodied_ros.episodes.dataset import Dataset
from embodied_ros.errors import ConfigError
from embodied_ros.policy.contract import GRIPPER, TERMINATE
from embodied_ros.policy.examples import Examples
from embodied_ros.policy.observation import CONTACT, tip_of
from embodied_ros.videos import encoded
from support import ROBOT
from support.bags import PAN_RAD_S, streams, write_bag
from support.commands import in_process


def imported(source, out, *words):
    before = {file: file.read_bytes() for file in (source, *source.rglob("*")) if file.is_file()}
    result = in_process("import_", source, "--out", out, *words)
    assert before == {file: file.read_bytes() for file in (source, *source.rglob("*")) if file.is_file()}
    return result, Dataset(out)


def times_s(dataset, index, camera="head"):
    return np.array([image[..., 0].mean() / 20 for image in dataset.frames(index, camera)])


@pytest.mark.parametrize(
    ("kind", "name", "jpeg"), [("mcap", "a", False), ("sqlite3", "b", True), ("ros1", "c.bag", False)]
)
def test_images_and_joints_are_paired_by_stamp(robot, kinematics, tmp_path, kind, name, jpeg):
    bag = write_bag(tmp_path / name, streams(robot, 4, jpeg=jpeg), kind)
    result, dataset = imported(bag, tmp_path / "out", "--robot", ROBOT, "--task", "swing", "--outcome", "success")
    assert (result["episodes"], result["gaps"], result["marks"]) == (1, 0, {"success": 1})
    assert cv2.imread(result["sheet"]).shape[1] > 1000
    columns = dataset.columns(0, ["observation.state", "action", "joint_positions"])
    seen_s = columns["joint_positions"][:, 0] / PAN_RAD_S
    for camera in ("head", "wrist"):
        assert times_s(dataset, 0, camera) == pytest.approx(seen_s, abs=0.13)

    contract, tip = dataset.recording.contract, tip_of(columns["observation.state"][0])
    for action in columns["action"]:
        tip = contract.moved(tip, contract.step(action))
    end = kinematics.posture(columns["joint_positions"][-1, :6].astype(float)).tip
    assert tip.homogeneous == pytest.approx(end.homogeneous, abs=1e-4)
    assert columns["action"][:, GRIPPER].tolist() == (seen_s > 1.9).tolist()
    assert columns["observation.state"][[0, 11, -1], CONTACT].tolist() == [0, 0, 1]
    assert np.flatnonzero(columns["action"][:, TERMINATE]).tolist() == [len(seen_s) - 1]
    assert imported(bag, tmp_path / "out", "--robot", ROBOT, "--task", "swing")[0]["episodes"] == 1


@pytest.mark.parametrize("topic", ["/wrist_camera/image_raw", "/joint_states"])
def test_no_training_pair_spans_a_gap(robot, tmp_path, topic):
    """Field report 31."""
    bag = write_bag(tmp_path / "bag", streams(robot, 8, lost=lambda name, time_s: name == topic and 3 < time_s < 3.5))
    result, dataset = imported(bag, tmp_path / "out", "--robot", ROBOT, "--task", "swing", "--outcome", "success")
    assert (result["episodes"], result["gaps"]) == (2, 1)
    assert [row["success"] for row in dataset.episodes] == [None, True]
    for index in range(2):
        assert np.diff(times_s(dataset, index)) == pytest.approx(0.2, abs=0.11)
    examples, random = Examples([str(dataset.root)], (32, 32), 4), np.random.default_rng(0)
    spots = [spot for _ in range(200) if (spot := examples.spot(random, False)).episode == 0]
    assert spots
    for spot in spots:
        chunk = examples.at(spot, random, images=False).actions[0]
        assert not chunk[:, TERMINATE].any()
        assert np.linalg.norm(chunk[:, 4:7], axis=1) == pytest.approx(0.02, abs=1e-3)


def test_a_truncated_bag_keeps_its_finished_episodes(robot, tmp_path):
    tasks = [(0, "first"), (3, ""), (3.5, "second"), (6, "third"), (11.5, "")]
    bag = write_bag(tmp_path / "bag", streams(robot, 12), tasks=tasks)
    (file,) = bag.glob("*.mcap")
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 4 // 5])
    (bag / "metadata.yaml").unlink()
    result, dataset = imported(bag, tmp_path / "out", "--robot", ROBOT)
    assert not result["ok"]
    assert "not a whole bag" in result["left_out"][0]
    assert [(row["tasks"][0], row["cut"]) for row in dataset.episodes] == [
        ("first", False),
        ("second", False),
        ("third", True),
    ]


def test_missing_topics_are_named_and_the_rest_is_offered(robot, tmp_path):
    bag = write_bag(tmp_path / "bag", streams(robot, 2, lost=lambda topic, _: "head" not in topic))
    words = ("--robot", ROBOT, "--task", "look")
    with pytest.raises(
        ConfigError, match=r"no /wrist_camera/image_raw, /joint_states\. It has /head_camera.*--partial"
    ):
        imported(bag, tmp_path / "out", *words)
    result, dataset = imported(bag, tmp_path / "out", *words, "--partial")
    assert (result["ok"], result["trains_policies"], list(dataset.cameras)) == (True, False, ["head"])
    with pytest.raises(ConfigError, match="never changed"):
        imported(bag, bag / "out", *words)


@pytest.fixture
def older(robot, tmp_path):
    """Three episodes in LeRobot's v2.1, in degrees, with a video for one camera and images for the other."""
    root, count = tmp_path / "older", 30
    (root / "meta").mkdir(parents=True)
    names = [f"{name}.pos" for name in (*robot.arm.stow, robot.gripper.joint)]
    features = {"observation.state": {"dtype": "float32", "shape": [7], "names": [names]}}
    features |= {key: {"dtype": "int64", "shape": [1]} for key in ("episode_index", "task_index")}
    features |= {
        f"observation.images.{name}": {"dtype": kind, "shape": [48, 64, 3]}
        for name, kind in (("head", "video"), ("wrist", "image"))
    }
    paths = {"data_path": "{episode_chunk}-{episode_index}.parquet", "video_path": "{video_key}-{episode_index}.mp4"}
    info = {"codebase_version": "v2.1", "fps": 10, "chunks_size": 1000, "features": features, **paths}
    (root / "meta/info.json").write_text(json.dumps(info))
    (root / "meta/tasks.jsonl").write_text('{"task_index": 0, "task": "swing"}\r\n\r\n')
    rows = [json.dumps({"episode_index": index, "tasks": ["swing"], "length": count}) for index in range(3)]
    (root / "meta/episodes.jsonl").write_text("\n".join(rows))
    images = [np.full((48, 64, 3), (8 * frame, 0, 0), np.uint8) for frame in range(count)]
    state = [[frame, *np.degrees(list(robot.arm.stow.values())[1:]), 100.0] for frame in range(count)]
    for index in range(3):
        cells = [{"bytes": cv2.imencode(".png", image[..., ::-1])[1].tobytes(), "path": None} for image in images]
        table = {"observation.state": state, "observation.images.wrist": cells, "task_index": [0] * count}
        pq.write_table(pa.table(table | {"episode_index": [index] * count}), root / f"0-{index}.parquet")
        (root / f"observation.images.head-{index}.mp4").write_bytes(encoded(images, 10))
    return root


def test_an_older_dataset_is_copied_frame_for_frame(older, tmp_path):
    (older / "observation.images.head-1.mp4").unlink()
    with pytest.raises(ConfigError, match=r"lacks observation.images.head-1.mp4.*--partial takes episodes 0, 2"):
        imported(older, tmp_path / "out")
    result, dataset = imported(older, tmp_path / "out", "--partial")
    assert (result["episodes"], result["fps"], dataset.names("observation.state")[0]) == (2, 10, "shoulder_pan.pos")
    assert dataset.columns(1, ["observation.state"])["observation.state"][:, 0].tolist() == list(range(30))
    for camera in ("head", "wrist"):
        assert times_s(dataset, 1, camera) == pytest.approx(np.arange(30) * 0.4, abs=0.19)


def test_a_second_import_decodes_nothing_that_is_stored(older, tmp_path, monkeypatch):
    imported(older, tmp_path / "out")
    monkeypatch.setattr(import_, "copied", lambda *_: pytest.fail("decoded again"))
    assert imported(older, tmp_path / "out")[0]["episodes"] == 3


def test_its_joints_give_actions_once_their_units_are_declared(older, tmp_path):
    words = ["--robot", ROBOT]
    for advice in (("--gripper", 100, 0), ("--degrees",)):
        with pytest.raises(ConfigError, match=advice[0]):
            imported(older, tmp_path / "out", *words)
        words += advice
    _, dataset = imported(older, tmp_path / "out", *words)
    turns = dataset.columns(2, ["action"])["action"][:-1, 4:7]
    assert np.linalg.norm(turns, axis=1) == pytest.approx(np.radians(2), abs=1e-4)


def test_a_camera_with_no_videos_leaves_the_numbers(recorded, tmp_path):
    shutil.rmtree(shutil.copytree(recorded, tmp_path / "blind") / "videos")
    assert in_process("summary", tmp_path / "blind")["whole"] == []
    with pytest.raises(ConfigError, match="without head, wrist"):
        imported(tmp_path / "blind", tmp_path / "out")
    assert imported(tmp_path / "blind", tmp_path / "out", "--partial")[0]["episodes"] == 8
