"""RT-1's picks with and without look-ahead, on the same seeds, with the time that a chunk takes.

Usage: python benchmarks/look_ahead.py [--episodes 40] [--seed 1000] [--candidates 8]
"""

import argparse
import time

import numpy as np

from embodied_ros.cli.workers import load_stage
from embodied_ros.files import bundled
from embodied_ros.policy.learned import load_policy
from embodied_ros.sim.evaluation import try_policy
from embodied_ros.value.tuned import TunedValues
from embodied_ros.world_model.genie import WorldModel
from embodied_ros.world_model.look_ahead import LookAhead


class Watched:
    def __init__(self, policy) -> None:
        self._policy, self.contract, self.calls = policy, policy.contract, []

    def act(self, observation) -> np.ndarray:
        started_s = time.process_time()
        actions = self._policy.act(observation)
        distinct, chosen = getattr(self._policy, "distinct", 1), getattr(self._policy, "chosen", 0)
        self.calls.append((1000 * (time.process_time() - started_s), distinct, chosen > 0))
        return actions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--candidates", type=int, default=8)
    args = parser.parse_args()
    stage, rt1 = load_stage(str(bundled("kitchen_robot.yaml")), str(bundled("kitchen.yaml"))), load_policy("rt1")
    for name, policy in (("off", rt1), ("on", LookAhead(rt1, WorldModel(), TunedValues("value"), args.candidates))):
        watched, seeds = Watched(policy), range(args.seed, args.seed + args.episodes)
        picked = sum(try_policy(stage, watched, seed, place="no").picked for seed in seeds)
        latency_ms, distinct, changed = np.mean(watched.calls, axis=0)
        print(
            f"{name}: {picked} of {args.episodes} picked, in {len(watched.calls) / args.episodes:.1f} chunks each; "
            f"{latency_ms:.0f} ms of CPU a chunk; {distinct:.1f} distinct candidates; {changed:.0%} of chunks replaced",
            flush=True,
        )


if __name__ == "__main__":
    main()
