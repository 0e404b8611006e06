"""Planning with moveit_py. It only plans: the gate executes.

It runs in a process of its own, because `plan()` holds Python's interpreter lock and would silence the heartbeats.
"""

import multiprocessing
import signal
import time
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from geometry_msgs.msg import PoseStamped

from embodied_ros.description.robot import MoveIt
from embodied_ros.errors import ConfigError
from embodied_ros.motion.commands import JointPath
from embodied_ros.nodes.messages import to_joint_path
from embodied_ros.nodes.runtime import optional_import
from embodied_ros.skills.body import Body, SkillCode, SkillError

START_S = 60.0
PLAN_S = 30.0
Goal: TypeAlias = str | dict[str, float] | PoseStamped
"""A state of the SRDF, joint positions, or a pose of the tip."""


class MoveItPlanner:
    def __init__(self, settings: MoveIt, tip: str, namespace: str) -> None:
        if not Path(settings.parameters).is_file():
            raise ConfigError(f"arm.moveit.parameters: {settings.parameters} is not a file")
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, settings, tip, namespace), daemon=True)
        self._process.start()
        theirs.close()
        self._owed = 0
        try:
            answer = self._pipe.recv() if self._pipe.poll(START_S) else f"it did not start within {START_S:g} s"
        except EOFError:
            answer = "it crashed at start; see its log"
        if isinstance(answer, str):
            self.close()
            raise ConfigError(f"moveit_py: {answer}")
        self.named_states: list[str] = answer

    def check(self) -> None:
        if not self._process.is_alive():
            raise SkillError(SkillCode.STOPPED, "moveit_py has crashed; restart moveit_skills")

    def plan(self, body: Body, goal: Goal) -> JointPath:
        """From the arm's present state. Answers to goals that were cancelled meanwhile are dropped."""
        self.check()
        self._pipe.send(goal)
        self._owed += 1
        deadline_s = time.monotonic() + PLAN_S
        while self._owed:
            body.step()
            if time.monotonic() > deadline_s:
                raise SkillError(SkillCode.STOPPED, f"moveit_py gave no answer within {PLAN_S:g} s")
            try:
                if self._pipe.poll():
                    answer = self._pipe.recv()
                    self._owed -= 1
            except (EOFError, OSError):
                raise SkillError(SkillCode.STOPPED, "moveit_py crashed while planning") from None
        if isinstance(answer, str):
            raise SkillError(SkillCode.FAILED, f"MoveIt {answer}")
        assert isinstance(answer, JointPath)
        return answer

    def close(self) -> None:
        self._process.kill()
        self._process.join()


def _serve(pipe: Connection, settings: MoveIt, tip: str, namespace: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        options = {"name_space": namespace} if namespace != "/" else {}
        moveit = optional_import("moveit.planning", "arm.moveit").MoveItPy(
            node_name="moveit_py", launch_params_filepaths=[settings.parameters], **options
        )
        component = moveit.get_planning_component(settings.group)
    except (ConfigError, RuntimeError) as error:
        pipe.send(str(error))
        return
    pipe.send(list(component.named_target_states))
    try:
        while True:
            pipe.send(_plan(moveit, component, pipe.recv(), tip))
    except (EOFError, OSError):
        return


def _plan(moveit: Any, component: Any, goal: Goal, tip: str) -> JointPath | str:
    component.set_start_state_to_current_state()
    if isinstance(goal, str):
        taken = component.set_goal_state(configuration_name=goal)
    elif isinstance(goal, dict):
        state = optional_import("moveit.core.robot_state", "arm.moveit").RobotState(moveit.get_robot_model())
        state.set_to_default_values()
        state.joint_positions = goal
        state.update()
        taken = component.set_goal_state(robot_state=state)
    else:
        taken = component.set_goal_state(pose_stamped_msg=goal, pose_link=tip)
    if not taken:
        return "refused the goal"
    if not (result := component.plan()):
        return f"found no plan (code {result.error_code.val})"
    path = to_joint_path(result.trajectory.get_robot_trajectory_msg().joint_trajectory)
    return path if np.size(path.positions) else "gave an empty plan"
