"""Plans straight lines in joint space, and knows no obstacles. It has no `execute`, which must never be called."""

import ctypes
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import rclpy
from rclpy.wait_for_message import wait_for_message
from ruamel.yaml import YAML
from sensor_msgs.msg import JointState

from embodied_ros.description.robot import load_robot
from embodied_ros.motion.kinematics import Kinematics
from embodied_ros.motion.trajectory import Trajectory
from embodied_ros.nodes.messages import from_pose, to_joint_trajectory


class MoveItPy:
    def __init__(self, node_name="moveit_py", name_space="", launch_params_filepaths=()):
        self._parameters = YAML(typ="safe").load(Path(launch_params_filepaths[0]))["/**"]["ros__parameters"]
        rclpy.init(args=[])
        self._node = rclpy.create_node(node_name, namespace=name_space)

    def get_robot_model(self):
        return Kinematics.of(load_robot(self._parameters["robot"]))

    def get_planning_component(self, group):
        if group not in self._parameters["groups"]:
            raise RuntimeError(f"Could not find joint model group '{group}'.")
        return PlanningComponent(self._node, self.get_robot_model(), self._parameters["groups"][group])


class PlanningComponent:
    def __init__(self, node, kinematics, states):
        self._node, self._kinematics, self._states = node, kinematics, states
        self.named_target_states = list(states)

    def set_start_state_to_current_state(self):
        _, state = wait_for_message(JointState, self._node, "joint_states", time_to_wait=10)
        joints = dict(zip(state.name, state.position, strict=True))
        self._start = self._kinematics.posture(self._kinematics.commanded(joints))

    def set_goal_state(self, configuration_name=None, robot_state=None, pose_stamped_msg=None, pose_link=None):
        kinematics = self._kinematics
        if pose_stamped_msg:
            assert pose_link == kinematics.tip
            pose = from_pose(pose_stamped_msg.pose.position, pose_stamped_msg.pose.orientation)
            solved = kinematics.solve(self._start, self._start.pose(pose_stamped_msg.header.frame_id) * pose)
            self._goal = solved and solved.positions
        else:
            joints = robot_state.joint_positions if robot_state else self._states[configuration_name]
            self._goal = kinematics.commanded(joints)
        return True

    def plan(self):
        ctypes.PyDLL(None).usleep(600_000)  # As the real one does, it holds the interpreter lock: past a lease's life.
        kinematics, goal = self._kinematics, self._goal
        if goal is None or ((goal < kinematics.lower) | (goal > kinematics.upper)).any():
            return Response(None, 99999)
        way = np.linspace(self._start.positions, goal, 10)[:, ::-1]
        message = to_joint_trajectory(kinematics.names[::-1], Trajectory(np.linspace(1e-6, 1, 10), way, 0 * way), 0.0)
        return Response(SimpleNamespace(get_robot_trajectory_msg=lambda: SimpleNamespace(joint_trajectory=message)), 1)


class Response:
    def __init__(self, trajectory, code):
        self.trajectory, self.error_code = trajectory, SimpleNamespace(val=code)

    def __bool__(self):
        return self.error_code.val == 1
