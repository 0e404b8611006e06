import json
import shutil
import subprocess
import sys
import time
import tracemalloc

import numpy as np
import pytest

from embodied_ros.episodes import layout, writer
from embodied_ros.episodes.dataset import Dataset
from embodied_ros.episodes.frames import Frames
from embodied_ros.episodes.layout import Episode
from embodied_ros.episodes.writer import DatasetWriter
from embodied_ros.errors import ConfigError
from support.graph import command_line


def episode(number, length=6):
    images = np.zeros((length, 32, 48, 3), np.uint8)
    images[..., 0], images[..., 2] = np.linspace(0, 250, length)[:, None, None], 30 * number
    actions = np.random.default_rng(number).normal(size=(length, 2)).astype(np.float32)
    return Episode(f"tâche {number % 2}", {"head": images}, {"action": actions}, number != 1)


def write(folder, numbers, **options):
    with DatasetWriter(folder, 5, None, {"action": ["a", "b"]}) as dataset:
        for number in numbers:
            dataset.add(episode(number, **options))
    return Dataset(folder)


def test_what_was_written_is_read_also_after_adding_more(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "EPISODES_PER_FILE", 2)
    Frames(write(tmp_path / "d", [0, 1, 2]), ["head"], (32, 32))
    dataset = write(tmp_path / "d", [3, 4])
    frames = Frames(dataset, ["head"], (32, 32))
    assert [row["success"] for row in dataset.episodes] == [True, False, True, True, True]
    for number in range(5):
        wanted, columns = episode(number), dataset.columns(number, ["action", "index", "task_index"])
        assert np.array_equal(columns["action"], wanted.columns["action"])
        assert np.array_equal(frames.rows["action"][columns["index"][:, 0]], wanted.columns["action"])
        assert dataset.tasks[columns["task_index"][0, 0]] == wanted.task
        assert np.abs(np.array(list(dataset.frames(number, "head")), int) - wanted.images["head"]).max() <= 3
        assert frames.images(6 * number + 4)[0][9, 9].tolist() == pytest.approx([200, 0, 30 * number], abs=4)
    stats, actions = json.loads((tmp_path / "d" / layout.STATS).read_text())["action"], np.array(frames.rows["action"])
    assert (stats["mean"], stats["std"]) == (
        pytest.approx(actions.mean(0), abs=1e-5),
        pytest.approx(actions.std(0), abs=1e-5),
    )


@pytest.mark.parametrize("writes", range(6))
def test_a_failure_at_any_write_keeps_the_finished_episodes(tmp_path, monkeypatch, writes):
    write(tmp_path / "d", [0])
    left, real = iter(range(writes)), writer.write_atomically

    def failing(*arguments):
        if next(left, None) is None:
            raise OSError("No space left on device")
        real(*arguments)

    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(writer, "write_atomically", failing)
        write(tmp_path / "d", [1])
    assert len(Dataset(tmp_path / "d").episodes) == 1
    assert np.array_equal(write(tmp_path / "d", [2]).columns(1, ["action"])["action"], episode(2).columns["action"])


def test_a_killed_recording_goes_on_to_the_same_episodes(tmp_path, recorded):
    words = ["record", str(tmp_path / "d"), "--episodes", "8", "--flawed", "0.4", "--stow"]
    with subprocess.Popen([sys.executable, "-m", "embodied_ros.cli.main", *words]) as process:
        while process.poll() is None and not list(tmp_path.glob("d/data/*/file-002.parquet")):
            time.sleep(0.01)
        process.kill()
    kept = Dataset(tmp_path / "d").episodes
    assert 2 <= len(kept) < 8 and kept == Dataset(recorded).episodes[: len(kept)]
    assert command_line(*words).json["episodes"] == 8


def test_reading_does_not_hold_an_episode_in_memory(tmp_path):
    dataset = write(tmp_path / "d", [0], length=1500)
    tracemalloc.start()
    assert sum(1 for _ in dataset.frames(0, "head")) == 1500
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1500 * 32 * 48 * 3 / 10


@pytest.mark.parametrize("name", ["meta/tasks.parquet", "data/chunk-000/file-001.parquet", "videos/*/*/file-001.mp4"])
@pytest.mark.parametrize("truncate", [False, True])
def test_a_missing_or_truncated_file_is_named(tmp_path, name, truncate):
    write(tmp_path / "d", [0, 1])
    (path,) = (tmp_path / "d").glob(name)
    path.write_bytes(path.read_bytes()[:200]) if truncate else path.unlink()
    with pytest.raises(ConfigError, match=path.name):
        Frames(Dataset(tmp_path / "d"), ["head"], (32, 32))


def test_nothing_else_is_written_over(tmp_path, recorded):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ConfigError, match="not empty"):
        write(tmp_path, [0])
    with pytest.raises(ConfigError, match="another robot"):
        write(shutil.copytree(recorded, tmp_path / "copy"), [0])
    with DatasetWriter(tmp_path / "d", 5, None, {}), pytest.raises(ConfigError, match="another process"):
        write(tmp_path / "d", [0])
