"""What the tests share."""

from embodied_ros.files import bundled, cache_home

ROBOT = bundled("kitchen_robot.yaml")
WORLD = bundled("kitchen.yaml")
SKILLS = bundled("skills.yaml")
NUMPY_1 = cache_home() / "numpy-1-peers"
"""cv_bridge and openpi-client, with the older NumPy and OpenCV that they need."""
TINY_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
