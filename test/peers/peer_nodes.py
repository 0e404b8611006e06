"""Stand-ins for ros2_control, Nav2 and MoveIt Servo, which drive the simulator.

Usage: python peer_nodes.py Controllers|Nav2|Servo WORLD --ros-args -p use_sim_time:=true

A test sets a fault by name on `peer_fault`, and reads what the peers saw on `peer_events`.
"""

import sys
from functools import partial

import numpy as np
import pinocchio as pin
from control_msgs.action import FollowJointTrajectory, GripperCommand, ParallelGripperCommand
from geometry_msgs.msg import TwistStamped
from moveit_msgs.msg import ServoStatus
from moveit_msgs.srv import ServoCommandType
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.task import Future
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from std_srvs.srv import SetBool
from tf2_msgs.msg import TFMessage
from trajectory_msgs.msg import JointTrajectory

from embodied_ros.config import load_yaml
from embodied_ros.description.robot import load_robot
from embodied_ros.description.world import World
from embodied_ros.files import bundled
from embodied_ros.motion.commands import Velocity
from embodied_ros.motion.driver import Driver
from embodied_ros.motion.gripper_guard import gripper_trajectory
from embodied_ros.motion.kinematics import Kinematics
from embodied_ros.motion.planar import Pose2
from embodied_ros.motion.routes import Routes
from embodied_ros.motion.trajectory import Trajectory
from embodied_ros.nodes.messages import from_pose, from_vector, seconds, to_header, to_joint_trajectory, to_twist
from embodied_ros.nodes.runtime import LATEST, BaseNode, run_node

ROBOT = load_robot(bundled("kitchen_robot.yaml"))


class Server:
    """An action whose new goal aborts the last. `advance` ends a goal by calling `end`."""

    def __init__(self, node, kind, name, begin, advance, valid=lambda _: True, preempted=None):
        self.handle = None
        self._node, self._kind, self._begin, self._preempted = node, kind, begin, preempted or {}
        self._server = ActionServer(
            node,
            kind,
            name,
            self._execute,
            goal_callback=lambda goal: GoalResponse.ACCEPT if valid(goal) else GoalResponse.REJECT,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            result_timeout=1,
        )
        node.every(0.05, lambda: self.handle and advance(self))

    async def _execute(self, handle):
        if self.handle:
            self.end("abort", **self._preempted)
        self.handle, self._ended = handle, Future()
        ended = self._ended
        self._begin(handle.request)
        await ended
        return ended.result()

    def end(self, how, **fields):
        getattr(self.handle, how)()
        self.handle = None
        self._node.soon(partial(self._ended.set_result, self._kind.Result(**fields)))


class Peer(BaseNode):
    def __init__(self, name):
        super().__init__(name)
        self.fault, self.joints = "", {}
        self._events = self.create_publisher(String, "peer_events", 100)
        self.create_subscription(String, "peer_fault", self._on_fault, 10)

    def watch_joints(self):
        def store(state):
            self.joints = dict(zip(state.name, state.position, strict=True))

        self.create_subscription(JointState, "joint_states", store, LATEST)

    def event(self, text):
        self._events.publish(String(data=text))

    def _on_fault(self, message):
        self.fault = message.data
        self.event(f"{self.get_name()} fault {self.fault}")


class Controllers(Peer):
    def __init__(self):
        super().__init__("controllers")
        self.watch_joints()
        self._arm = self.create_publisher(JointTrajectory, ROBOT.arm.name, 1)
        self._fingers = self.create_publisher(JointTrajectory, ROBOT.gripper.name, 1)
        preempted = {"error_code": -1, "error_string": "Current goal preempted by new incoming action."}
        name = "arm_controller/follow_joint_trajectory"
        Server(self, FollowJointTrajectory, name, self._follow, self._following, self._valid, preempted)
        Server(self, FollowJointTrajectory, "fingers/follow_joint_trajectory", self._pinch, self._pinching, self._valid)
        Server(self, GripperCommand, "old_gripper/gripper_cmd", self._grip, self._gripping)
        name = "parallel_gripper/gripper_cmd"
        Server(self, ParallelGripperCommand, name, self._grip, self._gripping, lambda it: len(it.command.position) == 1)

    def _valid(self, goal):
        points = goal.trajectory.points
        return bool(points) and not any(points[-1].velocities) and _end_s(goal.trajectory) >= self.now().ros_s

    def _follow(self, goal):
        self._arm.publish(goal.trajectory)

    def _following(self, server):
        if self.now().ros_s > _end_s(server.handle.request.trajectory):
            server.end("succeed")

    def _pinch(self, goal):
        self._fingers.publish(goal.trajectory)

    def _pinching(self, server):
        trajectory = server.handle.request.trajectory
        if abs(self.joints[ROBOT.gripper.joint] - trajectory.points[-1].positions[0]) < 0.002:
            server.end("succeed")
        elif self.now().ros_s > _end_s(trajectory) + 0.5:  # goal_time.
            self.event("fingers missed their goal")
            server.end("abort", error_code=FollowJointTrajectory.Result.GOAL_TOLERANCE_VIOLATED)

    def _grip(self, goal):
        self._wanted, now_s = float(np.ravel(goal.command.position)[0]), self.now().ros_s
        self._still = self.joints[ROBOT.gripper.joint], now_s
        self.event("gripper goal")
        if self.fault != "jammed":
            trajectory = gripper_trajectory(self._wanted, now_s)
            self._fingers.publish(to_joint_trajectory([ROBOT.gripper.joint], trajectory, now_s))

    def _gripping(self, server):
        position, now_s = self.joints[ROBOT.gripper.joint], self.now().ros_s
        if self.fault == "mute":
            return
        if abs(position - self._wanted) < 0.002:
            server.end("succeed", reached_goal=True)
        elif abs(position - self._still[0]) > 0.001:
            self._still = position, now_s
        elif now_s - self._still[1] > 1.0:  # stall_timeout, with allow_stalling false.
            self.event("gripper aborted as stalled")
            server.end("abort", stalled=True)


def _end_s(trajectory):
    return seconds(trajectory.header.stamp) + seconds(trajectory.points[-1].time_from_start)


class Nav2(Peer):
    """Also the localiser: it passes on the simulator's transforms."""

    def __init__(self):
        super().__init__("nav2")
        self._routes = Routes(load_yaml(sys.argv[2], World), ROBOT.base.radius_m)
        self._tf = self.create_publisher(TFMessage, "tf", 100)
        self._velocities = self.create_publisher(TwistStamped, "nav2_cmd_vel", 1)
        self.create_subscription(TFMessage, "sim_tf", self._on_tf, LATEST)
        Server(self, NavigateToPose, "navigate_to_pose", self._begin, self._drive, lambda it: it.pose.header.frame_id)

    def _on_tf(self, message):
        base, odometry = (from_pose(it.transform.translation, it.transform.rotation) for it in message.transforms)
        self._pose = Pose2.of(odometry * base)
        message.transforms[1].header = to_header(self.now().ros_s + 1.0, "map")  # AMCL's transform_tolerance.
        self._tf.publish(TFMessage(transforms=message.transforms[:1]) if self.fault == "lost" else message)

    def _begin(self, request):
        goal = Pose2.of(from_pose(request.pose.pose.position, request.pose.pose.orientation))
        (route,) = self._routes.find(np.array(self._pose[:2]), np.array([goal[:2]]))
        self._driver = Driver(ROBOT.base, route, goal.heading_rad)

    def _drive(self, server):
        velocity = Velocity(0.0, 0.3) if self.fault in ("lost", "spinning") else self._driver.velocity(self._pose)
        if server.handle.is_cancel_requested:
            self.event("navigation cancelled")
            server.end("canceled")
        elif self.fault == "no path":
            server.end("abort")  # With the code for no error.
        elif velocity is None:
            server.end("succeed")
        else:
            server.handle.publish_feedback(NavigateToPose.Feedback())
        stamp_s = 0.0 if self.fault == "spinning" else self.now().ros_s
        twist = to_twist(velocity if server.handle else Velocity())
        self._velocities.publish(TwistStamped(header=to_header(stamp_s), twist=twist))


class Servo(Peer):
    """Its output's positions start from where it first saw the arm, as with the Servo that jumps after a plan."""

    def __init__(self):
        super().__init__("servo_node")
        self.watch_joints()
        self._kinematics = Kinematics.of(ROBOT)
        self._type, self._paused, self._twist, self._code, self._remembered = None, False, None, 0, None
        self._status = self.create_publisher(ServoStatus, "~/status", 1)
        self._output = self.create_publisher(JointTrajectory, "servo_trajectory", 1)
        self.create_subscription(TwistStamped, "~/delta_twist_cmds", self._on_twist, 1)
        self.create_service(ServoCommandType, "~/switch_command_type", self._on_switch)
        self.create_service(SetBool, "~/pause_servo", self._on_pause)
        self.every(0.02, self._tick)

    def _on_switch(self, request, response):
        self._type, response.success = request.command_type, True
        self.event(f"servo type {self._type}")
        return response

    def _on_pause(self, request, response):
        self._paused, response.success = request.data, True
        self.event("servo paused" if request.data else "servo running")
        return response

    def _on_twist(self, message):
        if self._type != ServoCommandType.Request.TWIST:
            self.event("servo refused a twist")
        else:
            self._twist = message

    def _tick(self):
        if self._paused or not self.joints:
            return
        kinematics, now_s = self._kinematics, self.now().ros_s
        if self._twist and now_s - seconds(self._twist.header.stamp) < 0.1:
            self._code = int(self.fault) if self.fault.isdigit() else 0  # It stays until the next twist.
            posture, twist = kinematics.posture(kinematics.commanded(self.joints)), self._twist.twist
            axes = posture.tip.rotation.T @ posture.pose(self._twist.header.frame_id).rotation
            wanted = pin.Motion(axes @ from_vector(twist.linear), axes @ from_vector(twist.angular)).vector
            velocity = np.linalg.pinv(posture.jacobian) @ wanted * (self._code not in (2, 5, 6))
            self._remembered = (posture.positions if self._remembered is None else self._remembered) + 0.02 * velocity
            if self._code != ServoStatus.HALT_FOR_COLLISION:
                point = Trajectory(np.array([now_s + 0.1]), self._remembered[None], velocity[None])
                self._output.publish(to_joint_trajectory(kinematics.names, point, now_s))
        self._status.publish(ServoStatus(code=self._code))


if __name__ == "__main__":
    run_node({"Controllers": Controllers, "Nav2": Nav2, "Servo": Servo}[sys.argv[1]])
