"""A user's own skill server in plain rclpy, for the planner's tests. Its behaviour is the `mode` parameter."""

import sys
import time

import rclpy
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import ExternalShutdownException, MultiThreadedExecutor
from std_msgs.msg import String

from embodied_ros.action import ExecuteSkill


def main():
    rclpy.init()
    node = rclpy.create_node("fake_skills")
    node.declare_parameter("mode", "instant")
    events = node.create_publisher(String, "skill_events", 100)

    def mode():
        return node.get_parameter("mode").value

    def consider(goal):
        events.publish(String(data=f"asked {goal.skill}"))
        time.sleep(1.0 if mode() == "slow to accept" else 0)
        return GoalResponse.ACCEPT

    def execute(handle):
        skill = handle.request.skill
        while mode() in ("endless", "slow to accept"):
            if handle.is_cancel_requested:
                events.publish(String(data=f"cancelled {skill}"))
                handle.canceled()
                return ExecuteSkill.Result(error_code=ExecuteSkill.Result.CANCELED)
            time.sleep(0.01)
        code = {"failing": ExecuteSkill.Result.FAILED, "unsure": ExecuteSkill.Result.UNVERIFIED}.get(mode(), 0)
        handle.abort() if code else handle.succeed()
        return ExecuteSkill.Result(error_code=code, error_msg=mode() if code else "")

    for name in sys.argv[1:]:
        ActionServer(
            node,
            ExecuteSkill,
            name,
            execute,
            goal_callback=consider,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )
    try:
        rclpy.spin(node, MultiThreadedExecutor(3))
    except (KeyboardInterrupt, ExternalShutdownException):
        return


if __name__ == "__main__":
    main()
