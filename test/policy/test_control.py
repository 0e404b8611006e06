"""Scripted policies through the real gate, on a clock that the test turns. Field reports 5, 10 to 14 and 29."""

from concurrent.futures import Future
from itertools import chain, cycle, repeat

import numpy as np
import pytest

from embodied_ros.motion.commands import Delta, Fault, GateError, Grip, JointPath
from embodied_ros.policy.contract import JointContract
from embodied_ros.policy.control import HELD_S, PolicyRun
from embodied_ros.policy.skills import PolicySkills
from embodied_ros.sim.expert import CONTRACT
from embodied_ros.skills.body import SkillCode, SkillError
from support.rig import Rig

END = [1, 0, 0, 0, 0, 0, 0, 0]


def ahead(metres, gripper=0):
    return [0, metres, 0, 0, 0, 0, 0, gripper]


class Bench(Rig):
    """The body, the cameras, and a policy whose answers take `delays_s`."""

    def __init__(self, robot, kinematics, act, delays_s=(0.0,), **contract):
        super().__init__(robot, kinematics)
        self.act, self.contract = act, CONTRACT.model_copy(update={"frame": "base"} | contract)
        self.sent, self.path, self.pending, self.blind_from_s = [], [], [], np.inf
        self.delays_s, self.start = chain(delays_s, repeat(delays_s[-1])), self.tip.translation.copy()
        self.body = Body(self)

    def stamp_s(self):
        if self.time_s > self.blind_from_s:
            raise GateError(Fault.STALE_DATA, "the last image is old")
        return self.time_s

    def images(self):
        return {}

    def submit(self, act, observation):
        self.pending.append((self.time_s + next(self.delays_s), answer := Future(), np.array(act(observation))))
        return answer

    def go(self, timeout_s=15):
        return PolicyRun(self.body, self.robot, self, self, self.submit).until_terminated("move", timeout_s)


class Body:
    def __init__(self, bench):
        self._bench = bench
        self.time_s, self.status, self.posture = lambda: bench.time_s, lambda: bench.status, bench.gate.senses.posture

    def step(self, command=None):
        bench = self._bench
        bench.sent.append(command)
        if command:
            bench.send(command)
        for _ in range(2):
            bench.tick(0.025)
        bench.path.append(bench.tip.translation - bench.start)
        while bench.pending and bench.pending[0][0] <= bench.time_s + 1e-9:
            _, answer, actions = bench.pending.pop(0)
            answer.set_result(actions)
        if bench.status.lease != bench.lease:
            raise SkillError(SkillCode.STOPPED, bench.status.error_msg)


@pytest.mark.parametrize("anchor", ["measured", "target"])
@pytest.mark.parametrize("delay_s", [0.02, 0.2, 0.8])
def test_a_centimetre_is_a_centimetre_at_any_delay(robot, kinematics, delay_s, anchor):
    answers = iter([[ahead(0.01)]] * 3 + [[END]])
    bench = Bench(robot, kinematics, lambda _: next(answers), [delay_s], anchor=anchor)
    assert bench.go()
    assert bench.path[-1] == pytest.approx([0.03, 0, 0], abs=1e-3)


@pytest.mark.parametrize("delay_s", [0.05, 0.25, 0.35])
def test_chunks_join_with_no_gap_and_no_step_back(robot, kinematics, delay_s):
    bench = Bench(robot, kinematics, lambda _: [ahead(0.02)] * 4, [delay_s])
    assert not bench.go(3.5)
    moving = slice(20, 68)
    assert all(bench.sent[moving])
    speeds = np.diff(np.array(bench.path)[moving, 0]) / 0.05
    assert speeds == pytest.approx(0.1, abs=0.02)
    assert np.abs(np.diff(speeds)).max() / 0.05 < 0.3


def test_steps_whose_time_has_passed_are_skipped(robot, kinematics):
    answers = chain([[ahead(0.01)] * 4], repeat([ahead(0.01, gripper=1)] + [ahead(0.01)] * 3))
    bench = Bench(robot, kinematics, lambda _: next(answers), [0.0, 0.3])
    bench.go(2)
    assert {command.gripper for command in bench.sent if command} == {0}


@pytest.mark.parametrize(("late_s", "reason"), [(1.0, "all of it had expired"), (5.0, "had not answered")])
def test_an_answer_that_is_too_late_stops_the_arm_with_a_reason(robot, kinematics, late_s, reason):
    bench = Bench(robot, kinematics, lambda _: [ahead(0.02)] * 4, [0.05, late_s])
    with pytest.raises(SkillError, match=reason):
        bench.go()
    assert bench.path[-1][0] < 0.081


@pytest.mark.parametrize("anchor", ["measured", "target"])
def test_the_target_of_a_blocked_arm_stays_near_it(robot, kinematics, anchor):
    bench = Bench(robot, kinematics, lambda _: [ahead(0.01)] * 4, anchor=anchor)
    bench.blocked_at = bench.positions
    if anchor == "target":
        with pytest.raises(SkillError, match="blocked"):
            bench.go(10)
    else:
        assert not bench.go(10)
    assert max(np.linalg.norm(command.translation_m) for command in bench.sent if command) <= robot.arm.limits.step_m
    assert np.linalg.norm(kinematics.posture(bench.trajectory.positions[-1]).tip.translation - bench.start) < 0.1


def test_noise_around_the_grippers_threshold_sends_one_goal(robot, kinematics):
    values = chain([0.9], cycle([0.45, 0.55, 0.42, 0.58]))
    bench = Bench(robot, kinematics, lambda _: [ahead(0, next(values))] * 4)
    bench.go(3)
    assert [output.gripper for output in bench.outputs if output.gripper is not None] == [robot.gripper.closed]


def test_a_camera_that_stops_ends_the_run_at_once(robot, kinematics):
    bench = Bench(robot, kinematics, lambda _: [ahead(0.02)] * 4)
    bench.blind_from_s = bench.time_s + 1
    with pytest.raises(GateError, match="image is old"):
        bench.go()
    assert bench.time_s < bench.blind_from_s + 0.1


@pytest.mark.parametrize(
    ("skill", "action", "code"),
    [("pick", ahead(0), SkillCode.TIMEOUT), ("pick", END, SkillCode.FAILED), ("perform", END, SkillCode.UNVERIFIED)],
)
def test_a_deadline_a_failure_and_not_knowing_are_distinct(robot, kinematics, skill, action, code):
    bench = Bench(robot, kinematics, lambda _: [action])
    with pytest.raises(SkillError) as raised:
        getattr(PolicySkills(robot, bench, bench, 1.0), skill)(bench.body, "do it")
    assert raised.value.code == code


def in_joints(bench, kinematics, values, **fields):
    keys = {"period_s": 0.1, "gripper_open": 100, "gripper_closed": 0, "unit": np.pi / 180}
    bench.contract = JointContract(joints=kinematics.names[::-1], values=values, **keys | fields)
    return bench


@pytest.mark.parametrize("values", ["positions", "changes", "velocities"])
def test_joint_space_actions_move_the_joints_through_the_gate_in_time(robot, kinematics, values):
    start = np.degrees(kinematics.vector(robot.arm.stow, ""))[::-1]
    pans = {"positions": np.arange(2, 22, 2), "changes": np.full(10, 2), "velocities": np.full(10, 20)}[values]
    chunk = np.array([[0, *(start if values == "positions" else 0 * start)[:-1], pan, 0] for pan in pans])
    answers = iter([chunk])
    bench = Bench(robot, kinematics, lambda _: next(answers, [[1, *chunk[-1, 1:]]] * 20), [0.0, 1.2])
    assert in_joints(bench, kinematics, values, gain=None if values == "positions" else 1).go()
    moved = bench.body.posture().positions - np.radians(start[::-1])
    assert moved == pytest.approx([np.radians(20), 0, 0, 0, 0, 0], abs=0.005)
    assert np.linalg.norm(bench.path[11]) == pytest.approx(np.linalg.norm(bench.path[-1]) / 2, rel=0.25)
    assert {type(each) for each in bench.sent if each} == {JointPath, Delta}
    assert [each.gripper for each in bench.sent if isinstance(each, Delta)] == [1]


def test_degrees_that_are_declared_as_radians_move_nothing(robot, kinematics):
    degrees = np.degrees(kinematics.vector(robot.arm.stow, ""))[::-1]
    bench = in_joints(Bench(robot, kinematics, lambda _: [[0, *degrees, 0]]), kinematics, "positions", unit=1)
    with pytest.raises(SkillError, match="check the units"):
        bench.go()
    assert not any(bench.sent)


def test_the_gripper_ends_a_policy_that_never_terminates(robot, kinematics):
    bench = Bench(robot, kinematics, lambda _: [ahead(0, gripper=1)] * 4)
    assert PolicyRun(bench.body, robot, bench, bench, bench.submit).until_terminated("grip", 15, Grip.CLOSED)
    assert HELD_S < len(bench.sent) * 0.05 < 4
