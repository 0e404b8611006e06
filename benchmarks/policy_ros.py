"""The trials of `embodied-ros eval policy`, through ROS and in real time, judged from the simulator.

Usage: python benchmarks/policy_ros.py [--policy rt1] [--episodes 50] [--seed 0] [--place elsewhere|here|no]
With --delay SECONDS the policy runs behind a server, whose answers take that much longer.
"""

import argparse
import math
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from embodied_ros.cli.workers import load_stage
from embodied_ros.msg import EndEffectorDelta, ObjectPoses
from embodied_ros.nodes.messages import from_vector
from embodied_ros.policy.control import LOOK_AHEAD_S
from embodied_ros.policy.deployable import open_policy
from embodied_ros.policy.serving import PolicyServer
from embodied_ros.policy.settings import PolicyOptions
from embodied_ros.sim.trials import evaluation_world, target_of
from support import ROBOT, WORLD
from support.graph import Graph, ros_graph


def positions(graph: Graph) -> dict[str, np.ndarray]:
    return {each.name: from_vector(each.pose.position) for each in graph.next(ObjectPoses, "object_poses").objects}


def by_policy(graph: Graph, skill: str, name: str, gaps_s: list[float]) -> bool:
    with graph.recording(EndEffectorDelta, "ee_delta") as deltas:
        result = graph.skill(skill, name, "vla_controller").result()
    gaps_s += np.diff(
        [at for each, at in zip(deltas, deltas.times, strict=True) if each.duration == LOOK_AHEAD_S]
    ).tolist()
    if result.error_code:
        print(f"  {skill}: {result.error_msg}")
    return not result.error_code


def served(name: str, delay_s: float) -> str:
    policy = open_policy(name, PolicyOptions())
    act = policy.act
    policy.act = lambda observation: time.sleep(delay_s) or act(observation)
    server = PolicyServer(policy, "").listen("127.0.0.1", 0)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"ws://127.0.0.1:{server.socket.getsockname()[1]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy", default="rt1")
    parser.add_argument("--episodes", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--place", choices=("elsewhere", "here", "no"), default="elsewhere")
    parser.add_argument("--delay", type=float)
    args = parser.parse_args()
    policy = args.policy if args.delay is None else served(args.policy, args.delay)

    stage, picked, wrong, placed, gaps_s = load_stage(str(ROBOT), str(WORLD)), 0, 0, 0, []
    with ros_graph() as graph, tempfile.TemporaryDirectory() as folder:
        graph.start_node("vla_controller", robot=ROBOT, world=WORLD, policy=policy, affordance="affordance")
        graph.start_node("navigate_skill", robot=ROBOT, world=WORLD)
        graph.start_node("motion_gate", robot=ROBOT, armed=True)
        for seed in range(args.seed, args.seed + args.episodes):
            world, name = evaluation_world(stage, seed), target_of(stage, seed)
            (file := Path(folder) / "world.yaml").write_text(world.model_dump_json())
            graph.start_node("mujoco_sim", robot=ROBOT, world=file, seed=seed)
            graph.next(ObjectPoses, "object_poses")
            graph.wait_for_robot("navigate_skill", "vla_controller")
            if (drive := graph.skill("go_to", place := world.objects[name].at).result()).error_code:
                print(f"  go_to: {drive.error_msg}")
            done = by_policy(graph, "pick", name, gaps_s)
            held = [each for each, at in graph.places(file).items() if at == "hand"]
            wrong += bool(set(held) - {name})
            picked += (done := done and held == [name])
            if done and args.place != "no":
                if args.place == "elsewhere":
                    place = str(np.random.default_rng(seed).choice([each for each in stage.places if each != place]))
                    graph.skill("go_to", place).result()
                before = positions(graph)
                done = by_policy(graph, "place", name, gaps_s) and graph.places(file)[name] == place
                after = positions(graph)
                placed += done and all(math.dist(after[each], at) < 0.03 for each, at in before.items() if each != name)
            print(f"seed {seed}: {picked} picked, {wrong} wrong objects, {placed} placed", flush=True)
    print(f"between the policy's deltas: median {np.median(gaps_s):.3f} s, longest {max(gaps_s):.3f} s")


if __name__ == "__main__":
    main()
