"""Builds the few interfaces of the peers that the adapters use, where the real packages are absent.

Usage: python test/peers/peer_interfaces.py
"""

import ast
import fcntl
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
_GRIP = "float64 position; float64 effort; bool stalled; bool reached_goal"
DEFINITIONS = {
    "control_msgs": {
        "msg/GripperCommand.msg": "float64 position; float64 max_effort",
        "action/GripperCommand.action": f"GripperCommand command; ---; {_GRIP}; ---; {_GRIP}",
        "action/ParallelGripperCommand.action": "sensor_msgs/JointState command; ---; sensor_msgs/JointState state; "
        "bool stalled; bool reached_goal; ---; sensor_msgs/JointState state",
        "action/FollowJointTrajectory.action": "trajectory_msgs/JointTrajectory trajectory; "
        "builtin_interfaces/Duration goal_time_tolerance; ---; int32 error_code; int32 SUCCESSFUL=0; "
        "int32 INVALID_GOAL=-1; int32 INVALID_JOINTS=-2; int32 OLD_HEADER_TIMESTAMP=-3; "
        "int32 PATH_TOLERANCE_VIOLATED=-4; int32 GOAL_TOLERANCE_VIOLATED=-5; string error_string; ---; "
        "std_msgs/Header header; string[] joint_names",
    },
    "moveit_msgs": {
        "msg/ServoStatus.msg": "int8 code; string message; int8 INVALID=-1; int8 NO_WARNING=0; "
        "int8 DECELERATE_FOR_APPROACHING_SINGULARITY=1; int8 HALT_FOR_SINGULARITY=2; "
        "int8 DECELERATE_FOR_LEAVING_SINGULARITY=3; int8 DECELERATE_FOR_COLLISION=4; int8 HALT_FOR_COLLISION=5; "
        "int8 JOINT_BOUND=6",
        "srv/ServoCommandType.srv": "int8 JOINT_JOG=0; int8 TWIST=1; int8 POSE=2; int8 command_type; ---; bool success",
    },
    "nav2_msgs": {
        "action/NavigateToPose.action": "geometry_msgs/PoseStamped pose; string behavior_tree; ---; uint16 NONE=0; "
        "uint16 error_code; string error_msg; ---; geometry_msgs/PoseStamped current_pose; "
        "builtin_interfaces/Duration navigation_time; builtin_interfaces/Duration estimated_time_remaining; "
        "int16 number_of_recoveries; float32 distance_remaining",
    },
    "tf2_msgs": {"msg/TFMessage.msg": "geometry_msgs/TransformStamped[] transforms"},
}
_CMAKE = """cmake_minimum_required(VERSION 3.20)
project({name})
foreach(package ament_cmake rosidl_default_generators action_msgs {uses})
  find_package(${{package}} REQUIRED)
endforeach()
include({root}/cmake/ros_wheels.cmake)
rosidl_generate_interfaces({name} {files} DEPENDENCIES {uses})
ament_package()
"""
_MANIFEST = """<package format="3"><name>{name}</name><version>0.0.0</version><description>Stand-in</description>
<maintainer email="nobody@example.com">nobody</maintainer><license>Apache-2.0</license>
<member_of_group>rosidl_interface_packages</member_of_group></package>
"""


def environment():
    """Variables that let a process import the peers' interfaces. They are built on the first call."""
    missing = {name: files for name, files in DEFINITIONS.items() if not importlib.util.find_spec(name)}
    if not missing:
        return {}
    key = hashlib.sha256(repr((missing, sys.version, _tools())).encode()).hexdigest()[:12]
    folder = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "embodied_ros" / f"peers-{key}"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "built").exists():
            _build(missing, folder)
            (folder / "built").touch()
    paths = {"PYTHONPATH": next(folder.glob("install/**/*-packages")), "LD_LIBRARY_PATH": folder / "install/lib"}
    return {name: os.pathsep.join(filter(None, [str(path), os.environ.get(name)])) for name, path in paths.items()}


def _tools():
    """What builds the package's own interfaces."""
    lists = [
        ast.literal_eval(statement.value)
        for statement in ast.parse((ROOT / "setup.py").read_text()).body
        if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]).endswith("_WHEELS")
    ]
    generic = tomllib.loads((ROOT / "pyproject.toml").read_text())["build-system"]["requires"]
    return sorted(wheel for wheels in (generic, *lists) for wheel in wheels)


def _build(packages, folder):
    tools, python, variables = folder / "tools", sys.executable, dict(os.environ)
    if not importlib.util.find_spec("ament_package"):  # A ROS 2 install has the generators already.
        python = tools / "bin/python"
        variables.pop("LD_LIBRARY_PATH", None)
        variables.pop("_ROS_WHEELS_BOOTSTRAP_COMPLETE", None)
        subprocess.run([sys.executable, "-m", "venv", tools], env=variables, check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "--no-compile", *_tools()], env=variables, check=True)
        variables |= {"AMENT_PREFIX_PATH": str(tools), "CMAKE_PREFIX_PATH": str(tools)}
        variables["PATH"] = f"{tools / 'bin'}{os.pathsep}{variables['PATH']}"
    for name, files in packages.items():
        source = folder / "source" / name
        for path, fields in files.items():
            (source / path).parent.mkdir(parents=True, exist_ok=True)
            (source / path).write_text(fields.replace("; ", "\n") + "\n")
        known = ("builtin_interfaces", "geometry_msgs", "sensor_msgs", "std_msgs", "trajectory_msgs")
        uses = " ".join(package for package in known if package == known[0] or package in str(files))
        (source / "CMakeLists.txt").write_text(_CMAKE.format(name=name, files=" ".join(files), uses=uses, root=ROOT))
        (source / "package.xml").write_text(_MANIFEST.format(name=name))
        options = ["-DBUILD_TESTING=OFF", f"-DCMAKE_INSTALL_PREFIX={folder}/install", f"-DPython3_EXECUTABLE={python}"]
        for words in (
            ["-S", source, "-B", source / "build", "-GNinja", *options],
            ["--build", source / "build", "--target", "install"],
        ):
            subprocess.run(["cmake", *words], env=variables, check=True)
    shutil.rmtree(folder / "source")
    shutil.rmtree(tools, ignore_errors=True)


if __name__ == "__main__":
    environment()
