import pytest

from embodied_ros.files import bundled
from embodied_ros.planning.local import LocalScorer
from embodied_ros.planning.settings import PlannerSettings
from embodied_ros.planning.skills import load_skills
from embodied_ros.planning.state import WorldState


@pytest.fixture(scope="session")
def small():
    """In float32, so that ways of scoring can be compared closely on any CPU."""
    return PlannerSettings(model="HuggingFaceTB/SmolLM2-135M-Instruct", dtype="float32", threads=1)


@pytest.fixture(scope="session")
def small_scorer(small):
    return LocalScorer(small)


@pytest.fixture(scope="session")
def built_in():
    return load_skills(bundled("skills.yaml"))


@pytest.fixture
def room():
    objects = (("apple", "counter"), ("sponge", "counter"), ("cola", "table"), ("cola", "table"))
    return WorldState(robot_at="user", objects=objects, places=("user", "table", "counter", "bin"))
