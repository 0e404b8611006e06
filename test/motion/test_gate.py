import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from embodied_ros.description.robot import load_robot
from embodied_ros.errors import ConfigError
from embodied_ros.motion.commands import Delta, Fault, Grip, JointPath, Now, Velocity
from embodied_ros.motion.kinematics import pose_distance
from support.files import variant
from support.rig import Rig


@pytest.fixture
def rig(robot, kinematics):
    return Rig(robot, kinematics)


def vectors(largest):
    return st.tuples(*[st.floats(-largest, largest)] * 3).map(np.array)


def joint_move(rig, **changes):
    positions = rig.robot.arm.stow | changes
    return JointPath(tuple(positions), np.array([list(positions.values())]), np.zeros(1))


@given(vectors(0.05), vectors(0.2))
@settings(max_examples=25)
def test_a_delta_is_followed_exactly(robot, kinematics, translation, rotation):
    rig = Rig(robot, kinematics)
    start = rig.tip
    rig.send(Delta(translation, rotation))
    assert rig.settle().lease == rig.lease
    assert rig.tip.translation == pytest.approx(start.translation + translation, abs=3e-4)
    assert rig.tip.rotation == pytest.approx(Rotation.from_rotvec(rotation).as_matrix() @ start.rotation, abs=2e-3)


@given(
    st.lists(st.tuples(vectors(0.057), vectors(0.28), st.floats(0.01, 0.3), st.booleans()), min_size=5, max_size=25),
    st.lists(st.floats(0.001, 0.12), min_size=1, max_size=5),
)
@settings(max_examples=25)
def test_no_stream_of_deltas_breaks_a_limit(robot, kinematics, deltas, tick_periods_s):
    rig = Rig(robot, kinematics)
    for translation, rotation, duration_s, from_measured in deltas:
        rig.send(Delta(translation, rotation, duration_s, from_measured=from_measured))
        for period_s in tick_periods_s:
            before = rig.trajectory.sample(rig.time_s)
            rig.tick(period_s)
            if (sent := rig.outputs[-1].arm) is None:
                continue
            assert np.concatenate([sent.positions[0], sent.velocities[0]]) == pytest.approx(np.concatenate(before))
            assert sent.times_s[-1] - sent.times_s[0] <= 0.2
            assert not sent.velocities[-1].any()
            assert (abs(sent.velocities) <= kinematics.speed * 1.000001).all()
            assert (
                abs(np.diff(sent.velocities, axis=0)).T / np.diff(sent.times_s)
                <= 1.000001 * kinematics.acceleration[:, None]
            ).all()
            assert ((kinematics.lower <= sent.positions) & (sent.positions <= kinematics.upper)).all()
            rest = kinematics.posture(sent.positions[-1])
            assert np.linalg.norm((rest.jacobian @ sent.velocities[1])[:3]) < 1.15 * robot.arm.limits.tip_speed_m_s
            assert (rest.tip.translation > np.array(robot.arm.workspace.min_m) - 0.002).all()
            assert rig.gate.arm.collision.distances(rest).min() > 0


def test_streamed_deltas_add_up_and_a_fast_one_keeps_its_direction(rig):
    start, path = rig.tip.translation, []
    for _ in range(10):
        rig.send(Delta(np.array([0.02, 0.01, -0.01]), duration_s=0.001))
        for _ in range(5):
            rig.tick()
            path.append(rig.tip.translation - start)
    rig.settle()
    assert rig.tip.translation - start == pytest.approx([0.2, 0.1, -0.1], abs=3e-4)
    assert np.linalg.norm(np.cross(path, np.array([2, 1, -1]) / 6**0.5), axis=1).max() < 0.004


def test_a_delta_in_the_tool_frame_follows_the_tool(robot, kinematics):
    """With the tool turned a quarter, its x is the base's y."""
    rig = Rig(robot, kinematics, robot.arm.stow | {"wrist_roll": np.pi / 2})
    start = rig.tip.translation
    rig.send(Delta(np.array([0.03, 0, 0]), frame="tool"))
    rig.settle()
    assert rig.tip.translation - start == pytest.approx([0, 0.03, 0], abs=3e-4)


def test_the_arm_stops_before_it_hits_its_mast(tmp_path):
    roomy = {"workspace": {"min_m": [-2, -2, 0], "max_m": [2, 2, 2]}}
    rig = Rig(load_robot(variant("kitchen_robot.yaml", tmp_path / "robot.yaml", arm=roomy)))
    rig.send(joint_move(rig, shoulder_pan=2.5))
    status = rig.settle()
    assert status.error_code == Fault.COLLISION
    assert "mast" in status.error_msg
    assert 0 < rig.gate.arm.collision.distances(rig.kinematics.posture(rig.positions)).min() < 0.06

    rig.lease = rig.gate.acquire("test", rig.now)
    rig.send(joint_move(rig))
    assert rig.settle().stowed


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"elbow_flex": 3.0}, Fault.JOINT_LIMIT),
        ({"shoulder_pan": 2.0}, Fault.WORKSPACE),
        ({"elbow_flex": np.nan}, Fault.INVALID_COMMAND),
        ({"knee": 0.0}, Fault.INVALID_COMMAND),
    ],
)
def test_a_bad_joint_target_moves_nothing(rig, changes, fault):
    rig.send(joint_move(rig, **changes))
    assert rig.settle().error_code == fault
    assert all(output.arm is None for output in rig.outputs)


def test_a_target_out_of_reach_is_a_fault_and_no_success(tmp_path):
    limits = {"limits": {"joints": {"elbow_flex": {"lower": 2.2}}}}
    rig = Rig(load_robot(variant("kitchen_robot.yaml", tmp_path / "robot.yaml", arm=limits)))
    rig.send(Delta(np.array([0.07, 0, 0.07])))
    status = rig.settle()
    assert status.error_code == Fault.UNREACHABLE
    assert rig.positions[2] >= 2.2


def test_a_blocked_arm_gives_way_and_its_target_does_not_run_off(rig):
    rig.blocked_at = rig.positions
    for _ in range(50):
        rig.send(Delta(np.array([0.01, 0, 0])))
        rig.run(0.2)
        commanded = rig.kinematics.posture(rig.trajectory.positions[-1]).tip
        assert pose_distance(commanded, rig.tip)[0] < 0.15
    assert rig.status.error_code == Fault.BLOCKED
    assert rig.trajectory.positions[-1] == pytest.approx(rig.blocked_at)


def test_the_base_drives_only_with_the_arm_stowed_and_the_arm_moves_only_with_the_base_still(robot, kinematics):
    rig = Rig(robot, kinematics, robot.arm.stow | {"shoulder_lift": 0.0})
    rig.send(Velocity(0.2))
    assert (rig.settle().error_code, rig.velocity) == (Fault.INTERLOCK, Velocity())

    rig = Rig(robot, kinematics)
    rig.send(Velocity(0.2))
    rig.run(0.2)
    rig.send(Delta(np.array([0.01, 0, 0])))
    assert (rig.settle().error_code, rig.velocity) == (Fault.INTERLOCK, Velocity())
    assert all(output.arm is None for output in rig.outputs)


def test_the_base_keeps_its_curve_within_limits_and_stops_when_commands_do(rig):
    for _ in range(75):
        rig.send(Velocity(2.0, 1.0))
        rig.tick()
    sent = np.array([(output.base.forward_m_s, output.base.turn_rad_s) for output in rig.outputs])
    assert sent[-1] == pytest.approx([0.5, 0.25])
    assert sent[:, 0] == pytest.approx(2 * sent[:, 1])
    assert np.diff(sent[:, 0]).max() <= 0.8 * 0.02 + 1e-9
    rig.run(0.3)
    assert rig.velocity == Velocity()
    rig.run(1.0)
    assert rig.outputs[-1].base is None


def test_a_replayed_command_is_refused(rig):
    rig.gate.command(rig.lease, Velocity(0.2), rig.time_s - 1.0, rig.now)
    assert (rig.settle().error_code, rig.velocity) == (Fault.STALE_DATA, Velocity())


def test_a_joint_that_reads_nan_goes_stale(rig):
    later = Now(rig.time_s + 0.35, rig.time_s + 0.35)
    joints = rig.gate.senses.joints | {"wrist_flex": np.nan}
    rig.gate.senses.update_joints(list(joints), joints.values(), later)
    rig.gate.tick(later)
    assert "wrist_flex" in rig.gate.status(later).error_msg


def test_noise_on_the_gripper_sends_one_goal_and_a_stall_is_contact(rig):
    rig.finger_range = (0.02, 1.0)
    for closure in (1.0, 0.98, 1.0, 0.97):
        rig.send(Delta(gripper=closure))
        rig.run(0.2)
    assert [output.gripper for output in rig.outputs if output.gripper is not None] == [0.0]
    assert rig.status.gripper is Grip.CONTACT
    rig.finger = 0.0
    rig.tick()
    assert rig.status.gripper is Grip.CLOSED


def test_a_gripper_that_never_moves_is_no_contact(rig):
    rig.finger_range = (0.05, 0.05)
    rig.send(Delta(gripper=1.0))
    rig.run(1.5)
    assert (rig.status.error_code, rig.status.gripper) == (Fault.GRIPPER_FAULT, Grip.OPEN)


@pytest.mark.parametrize(
    ("arm", "cause"),
    [
        ({"tip": "tol"}, "did you mean 'tool'"),
        ({"stow": {"wrist_roll": None}}, "no position for wrist_roll"),
        ({"stow": {"elbow_flex": 130}}, "elbow_flex = 130 is outside"),
        ({"workspace": {"min_m": [0.5, -1, 0]}}, "outside arm.workspace"),
    ],
)
def test_a_robot_file_that_does_not_fit_its_urdf_is_named(tmp_path, arm, cause):
    with pytest.raises(ConfigError, match=cause):
        Rig(load_robot(variant("kitchen_robot.yaml", tmp_path / "robot.yaml", arm=arm)))


def test_a_base_that_only_rocks_does_not_stop_the_arm_but_one_that_is_pushed_does(rig):
    for turn_rad_s, lease in ((0.1, rig.lease), (0.5, 0)):
        rig.velocity = Velocity(0.0, turn_rad_s)
        rig.tick()
        rig.send(Delta(np.array([0.01, 0, 0])))
        assert rig.status.lease == lease
