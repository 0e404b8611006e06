"""Nav2's velocities reach the base through the gate alone. Here they are plain Twists, as on Jazzy."""

from geometry_msgs.msg import Twist, Vector3

from embodied_ros.msg import Heartbeat
from embodied_ros.srv import AcquireLease
from support import ROBOT, WORLD
from support.files import variant


def test_nav2_gets_no_lease_until_it_is_wired_into_the_gate(graph, tmp_path, robot):
    base = {"driver": "nav2", "nav2_interface": "twist"}
    graph.start_node("mujoco_sim", robot=ROBOT, world=WORLD)
    graph.start_node("motion_gate", robot=variant("kitchen_robot.yaml", tmp_path / "robot.yaml", base=base))

    def refusal():
        return graph.call(AcquireLease, "acquire_lease", nav2=True).error_msg

    assert "Nav2 does not publish on /nav2_cmd_vel" in refusal()
    direct = graph.publisher(Twist, "cmd_vel")
    graph.wait(lambda: "test_probe can drive the base directly" in refusal())
    graph.in_executor(lambda: graph.node.destroy_publisher(direct))

    nav2, heartbeat = graph.publisher(Twist, "nav2_cmd_vel"), graph.publisher(Heartbeat, "heartbeat")
    sent = graph.record(Twist, "cmd_vel")
    graph.wait_for_robot()
    assert graph.trigger("arm").success
    lease = graph.call(AcquireLease, "acquire_lease", nav2=True).lease

    def at_the_limit():
        heartbeat.publish(Heartbeat(id=lease))
        nav2.publish(Twist(angular=Vector3(z=4.0)))
        return sum(twist.angular.z >= robot.base.turn_rad_s - 1e-9 for twist in sent[:]) > 5

    graph.wait(at_the_limit)
    assert max(twist.angular.z for twist in sent[:]) <= robot.base.turn_rad_s + 1e-9
