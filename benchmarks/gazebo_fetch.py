"""How many fetch instructions `gazebo.launch.xml` carries out, judged from Gazebo's poses.

Each launch has a seed of its own and gets five instructions, each for another object. An instruction counts if it ends
without an error, its object is at the goal, and no other has left its place.
Usage: python benchmarks/gazebo_fetch.py [--launches 4] [--seed 200] [name:=value ...]
"""

import argparse
import sys
from pathlib import Path

from nav_msgs.msg import Odometry

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from embodied_ros.nodes.messages import seconds
from support.graph import ros_graph

REQUESTS = (
    ("bring me the {}", "user"),
    ("can you get me the {}?", "user"),
    ("throw away the {}", "trash can"),
    ("fetch me the {}, please", "user"),
    ("put the {} in the trash can", "trash can"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--launches", type=int, default=4)
    parser.add_argument("--seed", type=int, default=200)
    parser.add_argument("arguments", nargs="*", help="for the launch file")
    args, done = parser.parse_args(), 0
    for seed in range(args.seed, args.seed + args.launches):
        with ros_graph() as graph:
            launch = graph.launch("gazebo", seed=seed, **dict(each.split(":=") for each in args.arguments))
            graph.wait_for_robot(*{node.spec.label for node in launch.nodes} - {"gazebo_sim"})
            for (request, goal), name in zip(REQUESTS, list(graph.places())[seed % 3 :: 3], strict=True):
                wanted = graph.places() | {name: goal}
                with graph.recording(Odometry, "odom") as odometry:
                    result = graph.instruct(request.format(name)).result(300)
                wrong = {each: at for each, at in graph.places().items() if at != wanted[each]}
                done += (success := not (result.error_code or wrong))
                wall_s = odometry.times[-1] - odometry.times[0]
                factor = (seconds(odometry[-1].header.stamp) - seconds(odometry[0].header.stamp)) / wall_s
                outcome = "done" if success else f"FAILED {result.error_msg} {wrong}"
                print(
                    f"seed {seed}: {request.format(name)!r}, {wall_s:.0f} s, real-time factor {factor:.2f}: {outcome}",
                    flush=True,
                )
    print(f"{done} of {args.launches * len(REQUESTS)} carried out")


if __name__ == "__main__":
    main()
