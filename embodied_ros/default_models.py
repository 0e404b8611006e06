"""Downloads the pretrained models that the default launch uses."""

from embodied_ros.hub import fetch_model
from embodied_ros.planning.settings import PlannerSettings
from embodied_ros.policy.settings import TEXT_MODEL, VLM

UNDER_SHIPPED_WEIGHTS = (TEXT_MODEL, VLM)

if __name__ == "__main__":
    for name in (PlannerSettings().model, *UNDER_SHIPPED_WEIGHTS):
        fetch_model(name)
