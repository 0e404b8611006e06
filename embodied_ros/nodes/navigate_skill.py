"""The `navigate_skill` node: going to places and to objects, with Nav2 or the built-in driver."""

import contextlib
from collections.abc import Sequence
from typing import Any

from std_msgs.msg import String

from embodied_ros.errors import EmbodiedError
from embodied_ros.msg import PlanStep, WorldState
from embodied_ros.nodes.adapters.nav2 import Nav2
from embodied_ros.nodes.runtime import LATCHED, run_node
from embodied_ros.nodes.skill_node import SkillNode
from embodied_ros.skills.body import SkillCode, SkillError
from embodied_ros.skills.navigation import Navigation, place_at


class NavigateSkill(SkillNode):
    def __init__(self) -> None:
        super().__init__("navigate_skill")
        if (base := self.robot.base) is None:
            self.serve({})
            return
        self._nav2_client = Nav2(self, base.nav2_action, self.world.frame) if base.driver == "nav2" else None
        self._navigation = Navigation(self.robot, self.world, self._nav2_client.drive if self._nav2_client else None)
        self._object_places = {name: item.at for name, item in self.world.objects.items()}
        self.create_subscription(WorldState, "world_state", self._on_world_state, LATCHED)
        self._place: str | None = None
        self._places = self.create_publisher(String, "robot_place", LATCHED)
        self.every(0.5, self._publish_place)
        self.serve({"go_to": self._go, "find": self._go}, nav2=self._nav2_client is not None)

    def check_inputs(self) -> None:
        super().check_inputs()
        if self.robot.base:
            self.body.base_pose()
            if self._nav2_client:
                self._nav2_client.check()

    def estimate(self, steps: Sequence[PlanStep]) -> Sequence[tuple[float, str]]:
        if self.robot.base is None:
            return [(0.0, "the robot file describes no base")] * len(steps)
        places = [self._destination(step) for step in steps]
        chances = self._navigation.affordances(self.body, places)
        return [(p, "" if p else f"no way leads to {place!r}") for p, place in zip(chances, places, strict=True)]

    def _go(self, goal: Any) -> None:
        if not (place := self._destination(goal)):
            raise SkillError(SkillCode.INVALID_GOAL, f"no place is known for {goal.target!r}")
        self._navigation.go_to(self.body, place)

    def _destination(self, step: Any) -> str:
        """The planner says where an object is. Other callers need not."""
        if step.skill == "go_to":
            return str(step.target)
        return (step.place or self._object_places.get(step.target, "")) if step.skill == "find" else ""

    def _publish_place(self) -> None:
        """On change, so that the planner follows a robot that is driven by hand."""
        with contextlib.suppress(EmbodiedError):
            if (place := place_at(self.body.base_pose(), self.world)) != self._place:
                self._place = place
                self._places.publish(String(data=place))

    def _on_world_state(self, message: WorldState) -> None:
        self._object_places = {item.name: item.place for item in message.objects}


if __name__ == "__main__":
    run_node(NavigateSkill)
