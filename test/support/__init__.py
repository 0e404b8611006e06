"""What the tests share."""

from embodied_ros.files import bundled, cache_home

ROBOT = bundled("kitchen_robot.yaml")
WORLD = bundled("kitchen.yaml")
SKILLS = bundled("skills.yaml")
CV_BRIDGE = cache_home() / "cv-bridge-numpy-1"
"""cv_bridge, with the older NumPy and OpenCV that it needs."""
TINY_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
