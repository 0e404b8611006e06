import array

import numpy as np
import pytest
from sensor_msgs.msg import Image

from embodied_ros.action import ExecuteInstruction, ExecuteSkill
from embodied_ros.errors import EmbodiedError
from embodied_ros.motion.commands import Fault, Grip, Mode
from embodied_ros.msg import GateStatus
from embodied_ros.nodes.images import from_image
from embodied_ros.planning.outcomes import Code, Status
from embodied_ros.skills.body import SkillCode


@pytest.mark.parametrize(
    ("enumeration", "message", "prefix"),
    [
        (Fault, GateStatus, ""),
        (Mode, GateStatus, ""),
        (Grip, GateStatus, "GRIPPER_"),
        (SkillCode, ExecuteSkill.Result, ""),
        (Code, ExecuteInstruction.Result, ""),
        (Status, ExecuteInstruction.Feedback, ""),
    ],
)
def test_the_cores_codes_are_the_messages(enumeration, message, prefix):
    assert [getattr(message, prefix + member.name) for member in enumeration] == list(enumeration)


def image(encoding, pixel, padding=0, short=0):
    data = (bytes(pixel) * 3 + b"\x07" * padding) * 2
    return Image(height=2, width=3, encoding=encoding, step=len(data) // 2, data=array.array("B", data[short:]))


@pytest.mark.parametrize("padding", [0, 8])
@pytest.mark.parametrize(
    ("encoding", "pixel"),
    [("rgb8", [200, 9, 1]), ("bgr8", [1, 9, 200]), ("rgba8", [200, 9, 1, 5]), ("bgra8", [1, 9, 200, 5])],
)
def test_red_stays_red(encoding, pixel, padding):
    assert np.array_equal(from_image(image(encoding, pixel, padding)), np.tile([200, 9, 1], (2, 3, 1)))


def test_an_unknown_encoding_and_a_short_buffer_are_refused():
    with pytest.raises(EmbodiedError, match="yuv422"):
        from_image(image("yuv422", [0, 0]))
    with pytest.raises(EmbodiedError, match="do not hold"):
        from_image(image("rgb8", [0, 0, 0], short=1))
