"""What the tests share."""

from embodied_ros.files import bundled

ROBOT = bundled("kitchen_robot.yaml")
WORLD = bundled("kitchen.yaml")
SKILLS = bundled("skills.yaml")
TINY_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
