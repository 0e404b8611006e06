"""Two uses of values in the simulator: telling wiping from stalling, and an example from another robot.

Usage: python benchmarks/value_sim.py [--episodes 10]
"""

import argparse
import math

import numpy as np

from embodied_ros.cli.workers import load_stage
from embodied_ros.files import bundled
from embodied_ros.motion.kinematics import displaced
from embodied_ros.planning.outcomes import Verdict
from embodied_ros.sim.demonstration import Filming, demonstrate
from embodied_ros.sim.trials import Stage, practice_trial
from embodied_ros.skills import moves
from embodied_ros.value.estimators import Values
from embodied_ros.value.judging import IN_ORDER, Task, judge_repetition


def wiping(stage: Stage, seed: int, stalls: bool) -> list:
    """Twelve seconds of the head camera. A stalling arm stops within the first 40% of them."""
    random, frames = np.random.default_rng(seed), []
    period_s, reach_m, stall_s = random.uniform(1.8, 3.0), random.uniform(0.06, 0.1), random.uniform(0.5, 4.8)
    with practice_trial(stage, seed) as trial:
        body, arm = trial.body, stage.robot.arm
        middle = displaced(body.posture().tip, np.array([0.3, 0, -0.12]), np.zeros(3))
        moves.follow(body, lambda tip: moves.approach_from_above(tip, middle, middle.translation[2], arm))
        started_s = body.time_s()
        with body.every(0.2, lambda: frames.append(trial.eyes.images()["head"])):
            while (time_s := body.time_s() - started_s) < 12:
                aside_m = reach_m * math.sin(math.tau * (min(time_s, stall_s) if stalls else time_s) / period_s)
                goal = displaced(middle, np.array([0, aside_m, 0]) + random.normal(0, 0.002, 3), np.zeros(3))
                body.step(moves.delta_towards(body.posture().tip, goal, arm))
    return frames


def picks(stage: Stage, count: int) -> list:
    episodes = (demonstrate(stage, 10**6 + seed, Filming((320, 240)))[0] for seed in range(10 * count))
    return [
        list(each.images["head"])
        for _, each in zip(range(count), filter(lambda each: each.success, episodes), strict=False)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=10)
    count, values = parser.parse_args().episodes, Values()
    kitchen = load_stage(str(bundled("kitchen_robot.yaml")), str(bundled("kitchen.yaml")))
    workshop = load_stage(str(bundled("practice/scara.yaml")), str(bundled("practice/workshop.yaml")))

    for stalls in (False, True):
        clips, example = [wiping(kitchen, seed, stalls) for seed in range(count)], wiping(kitchen, count, False)
        called = sum(judge_repetition(clip).verdict is Verdict.SUCCESS for clip in clips)
        orders = np.array([values.judge(Task(examples=[example]), clip[::4]).voc for clip in clips])
        print(
            f"{'stalling' if stalls else 'wiping'}: {called} of {count} pass the periodic rule, "
            f"and {(orders >= IN_ORDER).sum()} VOC's (mean {orders.mean():.2f})"
        )

    own, *clips = picks(kitchen, count + 1)
    for whose, example in (("the same robot", own), ("another robot", picks(workshop, 1)[0])):
        found = [values.judge(Task(examples=[example]), clip) for clip in clips]
        verdicts = [each.verdict.value for each in found]
        print(
            f"an example by {whose}: VOC {np.mean([each.voc for each in found]):.2f},",
            {each: verdicts.count(each) for each in set(verdicts)},
        )


if __name__ == "__main__":
    main()
