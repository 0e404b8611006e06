import numpy as np
import pinocchio as pin
import pytest
from hypothesis import given
from hypothesis import strategies as st

from embodied_ros.config import validate
from embodied_ros.description.robot import Robot, load_robot
from embodied_ros.description.urdf import Urdf
from embodied_ros.errors import ConfigError
from embodied_ros.files import bundled
from embodied_ros.motion.commands import Delta
from embodied_ros.motion.kinematics import Kinematics, pose_distance, rotation_between
from embodied_ros.motion.trajectory import Trajectory
from support.rig import Rig


def chain(*joints):
    """A URDF of links 0 to n, from (name, type, axis, extra XML) with 0.2 m between them."""
    parts = ['<link name="link0"/>']
    for i, (name, kind, axis, extra) in enumerate(joints):
        limit = '<limit lower="-1" upper="1" effort="1" velocity="1"/>' * (kind != "continuous")
        parts.append(
            f'<link name="link{i + 1}"/><joint name="{name}" type="{kind}"><parent link="link{i}"/>'
            f'<child link="link{i + 1}"/><origin xyz="0.2 0 0"/><axis xyz="{axis}"/>{limit}{extra}</joint>'
        )
    return Urdf(f'<robot name="chain">{"".join(parts)}</robot>', "chain")


MIXED = chain(
    ("torso", "prismatic", "0 0 1", ""),
    ("spin", "continuous", "0 0 1", ""),
    ("bend", "revolute", "0 1 0", ""),
    ("level", "revolute", "0 1 0", '<mimic joint="bend" multiplier="-2" offset="0.1"/>'),
    ("inner", "prismatic", "1 0 0", ""),
    ("outer", "prismatic", "1 0 0", ""),
)
REACH = {"reach": {"inner": 0.5, "outer": 0.5}}


@given(st.tuples(*[st.floats(-0.4, 0.4)] * 4))
def test_poses_and_jacobians_agree_with_the_plain_urdf(values):
    torso, spin, bend, reach = values
    kinematics = Kinematics(MIXED, "link6", coupled=REACH)
    posture = kinematics.posture(np.array([torso, 10 * spin, bend, reach]))
    model = pin.buildModelFromXML(MIXED.content)
    data = model.createData()
    q = [torso, np.cos(10 * spin), np.sin(10 * spin), bend, 0.1 - 2 * bend, reach / 2, reach / 2]
    pin.framesForwardKinematics(model, data, np.array(q))
    assert posture.tip.homogeneous == pytest.approx(data.oMf[model.getFrameId("link6")].homogeneous)
    for column, nudge in zip(posture.jacobian.T, 1e-6 * np.eye(4), strict=True):
        moved = posture.moved_to(posture.positions + nudge).tip
        assert column == pytest.approx(pin.log6(posture.tip.actInv(moved)).vector / 1e-6, abs=1e-4)


def test_mimic_and_coupled_joints_narrow_and_add_limits():
    kinematics = Kinematics(MIXED, "link6", "link1", coupled=REACH)
    assert kinematics.names == ("spin", "bend", "reach")
    assert kinematics.lower[1:] == pytest.approx([-0.45, -2])
    assert kinematics.upper[1:] == pytest.approx([0.55, 2])


def test_a_short_arm_follows_reachable_deltas_through_the_wrap_of_a_continuous_joint():
    stow = {"spin": 3.05, "bend": 0.2, "reach": 0.1}
    arm = {"tip": "link6", "coupled": REACH, "stow": stow, "workspace": {"min_m": [-3, -3, -3], "max_m": [3, 3, 3]}}
    robot = validate({"base_frame": "link1", "arm": arm}, Robot, "test")
    rig = Rig(robot, Kinematics.of(robot, MIXED))
    rig.gate.senses.update_joints(["torso"], [0.3], rig.now)
    for _ in range(4):
        goal = rig.kinematics.posture(rig.positions + np.array([0.07, 0.03, -0.02])).tip
        rig.send(Delta(goal.translation - rig.tip.translation, rotation_between(rig.tip, goal)))
        assert rig.settle().lease == rig.lease
        assert max(pose_distance(rig.tip, goal)) < 1e-3
    assert rig.positions[0] == pytest.approx(3.33, abs=0.005)


def test_a_missing_collision_mesh_is_an_error_unless_capsules_are_asked_for(tmp_path):
    text = (
        bundled("kitchen_robot.urdf")
        .read_text()
        .replace('<cylinder radius="0.08" length="0.52"/>', '<mesh filename="torso.obj"/>')
    )
    robot, urdf = load_robot(bundled("kitchen_robot.yaml")), Urdf(text, "test", tmp_path)
    with pytest.raises(ConfigError, match=r"torso\.obj.*capsule_radius_m"):
        Rig(robot, Kinematics.of(robot, urdf))
    (tmp_path / "torso.obj").write_text(
        "v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nv 0 0 0.1\nf 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4\n"
    )
    assert not Rig(robot, Kinematics.of(robot, urdf)).gate.arm.collision.approximated


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<robot", "not valid XML"),
        ("<sdf/>", "<robot>"),
        ('<robot xmlns:x="http://wiki.ros.org/xacro"><x:include/></robot>', "xacro"),
    ],
)
def test_what_is_not_a_urdf_is_named(text, cause):
    with pytest.raises(ConfigError, match=cause):
        Kinematics(Urdf(text, "test"), "tool")


@given(st.lists(st.floats(-2, 2), min_size=4, max_size=4), st.floats(0.01, 0.99))
def test_trajectories_reproduce_any_cubic(coefficients, time_s):
    cubic, ends = np.polynomial.Polynomial(coefficients), np.array([0.0, 1.0])
    position, velocity = Trajectory(ends, cubic(ends)[:, None], cubic.deriv()(ends)[:, None]).sample(time_s)
    assert (position[0], velocity[0]) == pytest.approx((cubic(time_s), cubic.deriv()(time_s)), abs=1e-9)
