"""How many correct fetch plans the classical skills carry out, judged from the simulator.

Usage: python benchmarks/fetch.py [--episodes 50] [--seed 0]
"""

import argparse
import time

import numpy as np

from embodied_ros.config import load_yaml
from embodied_ros.description.robot import load_robot
from embodied_ros.description.world import World
from embodied_ros.files import bundled
from embodied_ros.motion.kinematics import Kinematics
from embodied_ros.sim.in_process import SimulatedBody
from embodied_ros.skills.body import SkillError
from embodied_ros.skills.manipulation import Manipulation
from embodied_ros.skills.navigation import Navigation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    robot, world = load_robot(bundled("kitchen_robot.yaml")), load_yaml(bundled("kitchen.yaml"), World)
    kinematics = Kinematics.of(robot)
    arm, base = Manipulation(robot, kinematics, world), Navigation(robot, world)
    done, simulated_s, started_s = 0, 0.0, time.perf_counter()
    for seed in range(args.seed, args.seed + args.episodes):
        name = list(world.objects)[seed % len(world.objects)]
        source = world.objects[name].at
        goal = str(np.random.default_rng(seed).choice([place for place in world.places if place != source]))
        body = SimulatedBody(robot, kinematics, world, seed)
        wanted, note = body.places() | {name: goal}, ""
        try:
            base.go_to(body, source)
            arm.pick(body, name)
            base.go_to(body, goal)
            arm.place(body, name)
        except SkillError as error:
            note = str(error)
        wrong = {item: place for item, place in body.places().items() if place != wanted[item]}
        done += not (wrong or note)
        simulated_s += body.time_s()
        print(f"seed {seed}: {name} to {goal}, {body.time_s():.0f} s", note, wrong or "")
    speed = simulated_s / (time.perf_counter() - started_s)
    print(f"{done} of {args.episodes} carried out, at {speed:.0f} times real time")


if __name__ == "__main__":
    main()
