"""The three estimators with real models, and the `value` command."""

import json

import av
import cv2
import numpy as np
import pytest

from embodied_ros.episodes.dataset import Dataset
from embodied_ros.errors import ConfigError
from embodied_ros.planning.outcomes import Verdict
from embodied_ros.policy import patches
from embodied_ros.policy.settings import VLM
from embodied_ros.sim.demonstration import attempt
from embodied_ros.value.clips import read_clip, side_by_side
from embodied_ros.value.estimators import Values
from embodied_ros.value.gvl_local import LocalGvl
from embodied_ros.value.judging import Task
from embodied_ros.value.settings import ValueSettings
from support.commands import in_process, in_two_processes


def write_video(path, frames, **options):
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream("libx264", 30, {"preset": "ultrafast"})
        stream.height, stream.width = frames[0].shape[:2]
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode())
    return path


@pytest.fixture(scope="module")
def attempts(stage):
    """A successful pick, and one of the wrong object."""
    episodes = [attempt(stage, seed, (128, 96)) for seed in (2, 9)]
    assert [each.notes["flaw"] for each in episodes] == ["", "wrong object"]
    return [
        (each.task, [side_by_side(images) for images in zip(*each.images.values(), strict=True)]) for each in episodes
    ]


def test_the_tuned_model_tells_success_from_failure_and_from_what_it_does_not_know(attempts):
    values, ((task, good), (other, bad)) = Values(), attempts
    found = values.judge(Task(task.upper() + "."), good)
    assert found.verdict is Verdict.SUCCESS and found.voc > 0.9
    assert values.judge(Task(other), bad).verdict is Verdict.FAILURE
    assert values.judge(Task(task), good[: len(good) // 3]).verdict is Verdict.FAILURE
    assert "not trained on 'pick up the pizza'" in values.judge(Task("pick up the pizza"), good).reason
    assert "unlike" in values.judge(Task(task), [frame[:, :128].copy() for frame in good]).reason


def test_an_example_orients_a_clip_that_it_cannot_see_the_order_of(attempts):
    values, good = Values(), attempts[0][1]
    task, clip = Task(examples=[good[1::2] + good[-1:]]), good[:-1:2] + good[-1:]
    assert values.judge(task, clip).voc > 0.8 > -0.5 > values.judge(task, clip[::-1]).voc
    assert values.judge(task, clip[:4]).verdict is not Verdict.SUCCESS


def test_forced_gvl_encodes_each_frame_once_and_is_not_trusted_at_chance(attempts, monkeypatch):
    encoded, real = [], LocalGvl.encode
    monkeypatch.setattr(LocalGvl, "encode", lambda self, frames: encoded.extend(frames) or real(self, frames))
    values, (task, good) = Values(ValueSettings(vlm=VLM, image_px=64, description_tokens=2)), attempts[0]
    found = values.judge(Task(task), clip := good[:20:5])
    assert len(found.values) == len(encoded) == 4 and all(0 <= value <= 100 for value in found.values)
    assert found.verdict is not Verdict.SUCCESS
    assert values.judge(Task(task), clip, "ask").reason.startswith("the model answered")


def test_a_video_and_a_folder_give_the_same_verdict_and_a_plot(attempts, tmp_path):
    task, good = attempts[0]
    (tmp_path / "frames").mkdir()
    for index, frame in enumerate(good):
        cv2.imwrite(str(tmp_path / "frames" / f"shot {index}.PNG"), frame[..., ::-1])
    for source in (write_video(tmp_path / "pick.mp4", good), tmp_path / "frames"):
        result = in_process("value", source, "--task", task, "--plot", tmp_path / "plot.png")
        assert (result["verdict"], len(result["values"])) == ("success", len(good))
    assert (tmp_path / "plot.png").stat().st_size


def test_odd_videos(tmp_path):
    ramp = [np.full((16, 16, 3), index // 20, np.uint8) for index in range(4000)]
    long = write_video(tmp_path / "long.mp4", ramp, movflags="faststart")
    assert [int(frame[0, 0, 0]) for frame in read_clip(long, 3)] == pytest.approx([0, 100, 199], abs=2)
    assert in_process("value", write_video(tmp_path / "one.mp4", ramp[:1]), "--task", "x")["verdict"] == "unknown"
    for name, content in (("cut.mp4", long.read_bytes()[:-20_000]), ("text.mp4", b"hello"), ("empty.mp4", b"")):
        (tmp_path / name).write_bytes(content)
        with pytest.raises(ConfigError, match=name):
            read_clip(tmp_path / name)


def test_a_dataset_is_labelled_in_shards_filtered_and_learned_from(recorded, tmp_path, monkeypatch):
    monkeypatch.setattr(patches, "CALIBRATION_FRAMES", 2)
    words = [recorded, "--labels", tmp_path / "labels", "--frames", "8"]
    in_two_processes("-m", "embodied_ros.cli.main", "value", *words)
    first, *rest = sorted((tmp_path / "labels" / "kitchen").iterdir())
    first.unlink()
    times = [file.stat().st_mtime_ns for file in rest]
    kept = in_process("value", *words, "--into", tmp_path / "good")["kept"]
    assert (
        len(rest) == 7
        and [file.stat().st_mtime_ns for file in rest] == times
        and json.loads(first.read_text())["values"]
    )

    source, good = Dataset(recorded), Dataset(tmp_path / "good")
    assert kept == [index for index, row in enumerate(source.episodes) if row["success"]]
    assert np.array_equal(good.episode(1).columns["expert.action"], source.episode(kept[1]).columns["expert.action"])
    run = ["--steps", 1, "--batch", 2, "--rate", 1e-5]
    awr = ["--from", "rt1", "--awr", tmp_path / "labels", "--failures-too", *run]
    assert in_process("train rt1", recorded, "--out", tmp_path / "awr", *awr)["steps"] == 1
    with pytest.raises(ConfigError, match="has no values for episode 0"):
        in_process("train rt1", tmp_path / "good", "--out", tmp_path / "other", *awr)
    assert (
        in_process("train value", recorded, "--from", "value", "--out", tmp_path / "value", *run)["validation"][
            "completion"
        ]
        < 1
    )
