"""The loop on a small regression. As a program, this file is that run."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from embodied_ros.config import Section
from embodied_ros.errors import EmbodiedError
from embodied_ros.training.checkpoint import Checkpoint, learned_state, save_checkpoint
from embodied_ros.training.loop import Group, Schedule, train

SCHEDULE = Schedule(steps=12, batch=32, rate=0.01, save_every=4, device="cpu", float32=True)


class Network(torch.nn.Sequential):
    def forward(self, x):
        return {"error": (super().forward(x) - x.sin()).square().mean()}


class Regression:
    data, settings = "noise", Section()

    def __init__(self, fatal_batch=None):
        self.model = Network(torch.nn.Linear(16, 16), torch.nn.Tanh(), torch.nn.Linear(16, 16))
        self.batches, self.fatal_batch = 0, fatal_batch

    def groups(self):
        return [Group(list(self.model.parameters()))]

    def batch(self, shared, examples, validation):
        self.batches += not validation
        if self.batches == self.fatal_batch:
            os.kill(os.getpid(), signal.SIGKILL)
        return torch.tensor(np.stack([random.normal(size=16) for random in examples]), dtype=torch.float32)

    def save(self, folder, run):
        save_checkpoint(folder, "toy", self.settings, learned_state(self.model), (run,))


def weights(folder):
    return torch.cat([each.flatten() for _, each in sorted(Checkpoint.open(folder, "toy").tensors().items())])


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    train(Regression, SCHEDULE, folder := tmp_path_factory.mktemp("alone"), "")
    assert (folder / "losses.png").stat().st_size
    return folder


def test_two_processes_match_one(alone, tmp_path):
    from support.commands import in_two_processes  # As a program, this file cannot import it.

    in_two_processes(__file__, tmp_path)
    # Muon works in 16 bits, which magnifies the rounding of another order of summing.
    assert torch.allclose(weights(tmp_path), weights(alone), atol=5e-4)
    assert len(list(tmp_path.glob("*.safetensors"))) == 1


def test_a_killed_run_resumes_to_the_same_weights(alone, tmp_path):
    assert subprocess.run([sys.executable, __file__, tmp_path, "7"]).returncode == -signal.SIGKILL
    assert Checkpoint.open(tmp_path, "toy").card.runs[0].steps == 4
    assert (weights(tmp_path) - weights(alone)).abs().max() > 0.01
    job = Regression()
    train(lambda: job, SCHEDULE, tmp_path, "")
    assert job.batches == 8
    assert torch.allclose(weights(tmp_path), weights(alone), atol=1e-6)


def test_another_run_does_not_replace_a_checkpoint(alone):
    with pytest.raises(EmbodiedError, match="a run with other rate"):
        train(Regression, Schedule(12, 32, 0.5, device="cpu", float32=True), alone, "")


if __name__ == "__main__":
    train(lambda: Regression(*map(int, sys.argv[2:])), SCHEDULE, Path(sys.argv[1]), "")
