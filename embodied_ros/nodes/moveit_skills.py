"""The `moveit_skills` node: collision-aware moves that moveit_py plans and the gate executes."""

from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped

from embodied_ros.description.urdf import root_link
from embodied_ros.errors import ConfigError, unknown
from embodied_ros.motion.commands import JointPath
from embodied_ros.msg import PlanStep
from embodied_ros.nodes.adapters.moveit import Goal, MoveItPlanner
from embodied_ros.nodes.messages import to_header, to_pose
from embodied_ros.nodes.runtime import run_node
from embodied_ros.nodes.skill_node import SkillNode
from embodied_ros.skills import moves
from embodied_ros.skills.body import SkillCode, SkillError
from embodied_ros.skills.grasps import Grasps

_SETTLE_S = 2.0
_ARRIVED = 0.02
"""Radians or metres, for each joint."""


class MoveItSkills(SkillNode):
    def __init__(self) -> None:
        super().__init__("moveit_skills")
        arm, gripper, kinematics = self.robot.arm, self.robot.gripper, self.body.kinematics
        if arm.moveit is None:
            raise ConfigError("moveit_skills needs arm.moveit in the robot file")
        self._grasps = Grasps(arm, gripper, kinematics, self.world) if gripper else None
        self._model_frame = root_link(kinematics.urdf.parse())
        self._planner = MoveItPlanner(arm.moveit, arm.tip, self.get_namespace())
        self.body.watch_objects()
        self.serve({"move_arm": self._move, "reach": self._move})

    def check_inputs(self) -> None:
        super().check_inputs()
        self._planner.check()

    def check(self, step: PlanStep) -> None:
        self._goal(step)

    def close(self) -> None:
        self._planner.close()

    def _move(self, step: Any) -> None:
        body, kinematics = self.body, self.body.kinematics
        moves.wait_for_rest(body)
        plan = self._planner.plan(body, self._goal(step))
        if missing := set(kinematics.measured_names) - set(plan.names):
            raise SkillError(SkillCode.STOPPED, f"MoveIt's plan lacks {min(missing)}; check arm.moveit.group")
        positions = np.array([kinematics.commanded(dict(zip(plan.names, row, strict=True))) for row in plan.positions])
        body.step(JointPath(kinematics.names, positions, plan.times_s))
        moves.wait_for_rest(body)
        deadline_s = body.time_s() + _SETTLE_S
        while np.abs(kinematics.difference(body.posture().positions, positions[-1])).max() > _ARRIVED:
            if body.time_s() > deadline_s:
                raise SkillError(SkillCode.FAILED, "the arm did not reach the end of MoveIt's plan")
            body.step()

    def _goal(self, step: Any) -> Goal:
        if step.skill == "reach":
            return self._above(step.target)
        poses, kinematics = self.robot.arm.named_poses, self.body.kinematics
        if step.target in poses:
            return kinematics.by_joint(kinematics.vector(poses[step.target], step.target))
        if step.target not in self._planner.named_states:
            known = [*poses, *self._planner.named_states]
            raise SkillError(SkillCode.INVALID_GOAL, unknown("arm pose", step.target, known))
        return str(step.target)

    def _above(self, name: str) -> PoseStamped:
        """In the URDF's root frame, which MoveIt knows without TF."""
        if self._grasps is None:
            raise SkillError(SkillCode.INVALID_GOAL, "reach needs a gripper in the robot file")
        reach = self._grasps.to_pick(name, self.body.objects() or {})
        pose = self.body.posture().pose(self._model_frame).actInv(moves.at_height(reach.goal, reach.clear_z_m))
        return PoseStamped(header=to_header(0.0, self._model_frame), pose=to_pose(pose))


if __name__ == "__main__":
    run_node(MoveItSkills)
