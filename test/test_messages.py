import pytest

from embodied_ros.action import ExecuteInstruction, ExecuteSkill
from embodied_ros.motion.commands import Fault, Grip, Mode
from embodied_ros.msg import GateStatus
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
