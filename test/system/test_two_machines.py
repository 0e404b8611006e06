"""The robot in one network namespace and the models in another, joined by a link that is then cut.

The test runs this file as a program inside a new namespace, so that no traffic can reach a real network.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry

from embodied_ros.action import ExecuteInstruction
from embodied_ros.msg import GateStatus
from support import ROBOT, TINY_MODEL, WORLD
from support.graph import START_S, ros_graph

LINK_UP = "link set wire up\nroute add 224.0.0.0/4 dev wire"
ISOLATED = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--user", "--map-root-user"])]


def test_an_instruction_crosses_the_link_and_cutting_it_stops_the_robot():
    if subprocess.run([*ISOLATED, "sh", "-c", "ip link add type veth"]).returncode and not os.environ.get("CI"):
        pytest.skip("needs iproute2, and the right to make network namespaces")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.run([*ISOLATED, sys.executable, __file__], env=environment, timeout=280).returncode == 0


def ip(commands, inside=()):
    subprocess.run([*inside, "ip", "-batch", "-"], input=commands, text=True, check=True)


def across_two_machines(folder):
    with subprocess.Popen(
        ["unshare", "--net", "sh", "-c", "echo; exec cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        there = ["nsenter", f"--net=/proc/{other.pid}/ns/net"]
        ip(f"link add wire type veth peer name wire netns {other.pid}")
        for host, inside in ((1, ()), (2, there)):
            ip(
                f"link set lo up\naddr add 192.0.2.{host}/24 dev wire\n{LINK_UP}",
                inside,
            )
        # A participant lists the interfaces once, and the kernel marks a new one as running up to a second late.
        while "state UP" not in subprocess.check_output(["ip", "link", "show", "wire"], text=True):
            time.sleep(0.05)
        # Without shared memory, which would carry messages past the link.
        network = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}
        profiles = dict.fromkeys(["FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"])
        with ros_graph(**network, **profiles) as graph:
            graph.launch("sim", graph="false", local="false")
            graph.launch("robot", role="robot", robot=ROBOT, world=WORLD, use_sim_time="true")
            arguments = [
                f"robot:={ROBOT}",
                f"world:={WORLD}",
                f"model:={TINY_MODEL}",
                f"state_file:={folder}/state.json",
            ]
            graph.start(
                "models",
                *there,
                sys.executable,
                "-m",
                "embodied_ros.cli.main",
                "launch",
                "robot",
                "role:=models",
                *arguments,
            )
            graph.wait_for_robot("navigate_skill", "arm_skills", "saycan_planner")
            assert graph.trigger("arm").success
            result = graph.instruct("pick up the apple").result()
            assert (result.error_code, graph.places()["apple"]) == (0, "hand"), result.error_msg

            twists, statuses = graph.record(Twist, "cmd_vel"), graph.record(GateStatus, "gate_status")
            goal = graph.instruct("go to the trash can")
            graph.wait(lambda: any(twist.linear.x > 0.1 for twist in twists[:]), START_S)
            ip("link set wire down", there)
            graph.wait(lambda: not (statuses[-1].lease or statuses[-1].base_moving))
            assert twists[-1] == Twist()
            assert graph.next(Odometry, "odom").pose.pose.position.y < 0.5
            assert graph.places()["apple"] == "hand"
            ip(LINK_UP, there)
            codes = ExecuteInstruction.Result
            assert goal.result(60).error_code in (codes.STOPPED, codes.SKILL_UNAVAILABLE)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        across_two_machines(Path(scratch))
