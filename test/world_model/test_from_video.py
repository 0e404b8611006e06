"""Training on ordinary videos, and the commands around it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from embodied_ros.episodes.dataset import Dataset
from embodied_ros.errors import ConfigError
from embodied_ros.pictures import read_picture
from embodied_ros.policy.learned import load_policy
from embodied_ros.policy.observation import Observation
from embodied_ros.value.clips import read_clip
from embodied_ros.videos import encoded
from embodied_ros.world_model.genie import WorldModel
from embodied_ros.world_model.videos import Corpus, at_rate, find_sources
from support.commands import in_process

BRIEF = ["--size", "32x32", "--tokenizer-steps", 2, "--action-steps", 2, "--steps", 2, "--batch", 1]


def sliding(fps, width, height):
    """Three seconds of a bar that crosses the picture."""
    for index in range(3 * fps + 1):
        frame, left = np.full((height, width, 3), 40, np.uint8), round(width * index / fps / 4)
        frame[:, left : left + width // 4] = 220
        yield frame


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    (folder / "more").mkdir()
    for name, *form in (("a.mp4", 30, 320, 240), ("more/B é.MP4", 12, 128, 256), ("c.mp4", 4, 64, 64)):
        (folder / name).write_bytes(encoded(sliding(*form), form[0]))
    (folder / "notes.txt").write_text("not a video")
    return folder


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    in_process(
        "record", folder := tmp_path_factory.mktemp("played") / "play", "--play", "--episodes", 3, "--workers", 1
    )
    return folder


@given(st.floats(1, 60), st.floats(0.5, 60), st.integers(1, 100), st.floats(0, 1000))
def test_resampling_takes_the_nearest_frame(own_fps, fps, count, start_s):
    times_s = np.array(list(at_rate(((start_s + index / own_fps, index / own_fps) for index in range(count)), fps)))
    assert abs(len(times_s) - 1 - (count - 1) / own_fps * fps) < 1
    assert np.abs(times_s - np.arange(len(times_s)) / fps).max() <= 0.5 / own_fps + 2e-3


def test_mixed_sizes_and_rates_become_the_same_clips(videos):
    clips = Corpus(find_sources([videos]), ["video"], (32, 32), 4).frames.reshape(3, 13, 32, 32, 3).astype(int)
    assert np.abs(clips - clips[0]).mean((2, 3, 4)).max() < 4
    assert np.abs(np.diff(clips, axis=1)).mean((2, 3, 4)).min() > 15


def test_a_model_is_trained_from_them_and_a_finished_run_is_kept(videos, tmp_path):
    in_process("train world", videos, *BRIEF, "--out", tmp_path)
    model = WorldModel(tmp_path)
    assert [run.data.partition(":")[0] for run in model.checkpoint.card.runs] == ["tokenizer", "actions", "dynamics"]
    assert [frame.shape for frame in model.imagine([next(sliding(1, 50, 40))], [0, 7])] == [(32, 32, 3)] * 2
    with pytest.raises(ConfigError, match="--labelled"):
        model.action_map.latent(np.zeros((1, 3)))
    in_process("train world", videos, *BRIEF, "--out", tmp_path)
    assert WorldModel(tmp_path).checkpoint.card.sha256 == model.checkpoint.card.sha256


@pytest.mark.parametrize("kept", [0, 0.6])
def test_an_unreadable_video_is_named(videos, tmp_path, kept):
    content = (videos / "a.mp4").read_bytes()
    (tmp_path / "broken.mp4").write_bytes(content[: int(kept * len(content))])
    with pytest.raises(ConfigError, match=r"broken\.mp4"):
        in_process("train world", videos, tmp_path, *BRIEF, "--out", tmp_path / "out")


def test_labelled_video_gets_nearly_the_true_actions_and_trains_a_policy_without_state(played, tmp_path, views):
    in_process("label", played, "--task", "wander", "--labelled", played, "--out", out := tmp_path / "labelled")
    true, found = (
        np.concatenate([each.columns(index, ["action"])["action"][:, :4] for index in range(3)])
        for each in (Dataset(played), Dataset(out))
    )
    assert (np.abs(true - found).max(1) < 0.015).mean() > 0.8
    with pytest.raises(ConfigError, match="already holds other episodes"):
        in_process("label", played, "--task", "other", "--labelled", played, "--out", out)
    in_process("train rt1", out, "--size", "32x32", "--steps", 2, "--batch", 4, "--out", tmp_path / "rt1")
    policy, images = load_policy(tmp_path / "rt1"), dict(zip(("head", "wrist"), views, strict=True))
    assert (
        policy.act(Observation(images, np.zeros(11), "wander"))
        == policy.act(Observation(images, np.ones(11), "wander"))
    ).all()


def test_imagine_writes_a_video_and_a_sheet(played, tmp_path):
    result = in_process("imagine", played, "--episode", 1, "--steps", 5, "--out", tmp_path)
    assert len(result["latent_actions"]) == 5 and min(result["psnr"]) > 13
    assert len(read_clip(tmp_path / "rollout.mp4")) == 6
    assert read_picture(result["sheet"]).shape[0] > 8 * 192
