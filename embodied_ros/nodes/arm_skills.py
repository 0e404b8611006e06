"""The `arm_skills` node: classical picking and placing from `object_poses`, and moves to taught poses."""

from typing import Any

from embodied_ros.errors import unknown
from embodied_ros.msg import PlanStep
from embodied_ros.nodes.runtime import run_node
from embodied_ros.nodes.skill_node import SkillNode
from embodied_ros.skills import moves
from embodied_ros.skills.body import SkillCode, SkillError
from embodied_ros.skills.manipulation import Manipulation


class ArmSkills(SkillNode):
    def __init__(self) -> None:
        super().__init__("arm_skills")
        self._picked = ""
        skills = {"move_arm": self._move_arm}
        if self.robot.gripper:
            self._manipulation = Manipulation(self.robot, self.body.kinematics, self.world)
            self.body.watch_objects()
            skills |= {"pick": self._pick, "place": self._place}
        self.serve(skills)

    def check(self, step: PlanStep) -> None:
        if step.skill == "pick":
            self._manipulation.check_pick(self.body, step.target)
        elif step.skill == "place":
            self._manipulation.check_place(self.body, step.target or self._picked, step.place)
        else:
            self._pose(step.target)

    def _pick(self, goal: Any) -> None:
        self._manipulation.pick(self.body, goal.target)
        self._picked = goal.target

    def _place(self, goal: Any) -> None:
        self._manipulation.place(self.body, goal.target or self._picked, goal.place)

    def _move_arm(self, goal: Any) -> None:
        positions = self._pose(goal.target)
        moves.wait_for_rest(self.body)
        moves.move_joints(self.body, positions)

    def _pose(self, name: str) -> dict[str, float]:
        poses = self.robot.arm.named_poses
        if name not in poses:
            raise SkillError(SkillCode.INVALID_GOAL, unknown("arm pose", name, poses))
        return poses[name]


if __name__ == "__main__":
    run_node(ArmSkills)
