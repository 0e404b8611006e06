import numpy as np
import pytest

from embodied_ros.sim.play import evaluation_films
from embodied_ros.world_model.genie import WorldModel


@pytest.fixture(scope="session")
def model():
    return WorldModel(device="cpu")


@pytest.fixture(scope="session")
def films(stage):
    """Tours in six directions, those directions, and clips of five frames."""
    return [
        np.stack(each) for each in zip(*(evaluation_films(stage, seed, (64, 64), 4) for seed in range(6)), strict=True)
    ]


@pytest.fixture(scope="session")
def views(films):
    return np.hsplit(films[2][0, 0], 2)
