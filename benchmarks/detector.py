"""Fetch instructions with a drop forced in 30% of picks: with the detector, and with no check of the outcome.

Either way the skills report success whatever the gripper feels, so the detector alone can notice.
Usage: python benchmarks/detector.py [--episodes 30] [--seed 0] [--model ID]
"""

import argparse
import contextlib
from collections.abc import Sequence

import numpy as np

from embodied_ros.cli.workers import load_stage
from embodied_ros.files import bundled
from embodied_ros.motion.commands import Grip
from embodied_ros.planning.outcomes import Review, SkillResult, Verdict
from embodied_ros.planning.planner import Planner
from embodied_ros.planning.settings import PlannerSettings
from embodied_ros.planning.skills import Option, load_skills
from embodied_ros.planning.state import WorldState
from embodied_ros.policy.learned import load_policy
from embodied_ros.policy.observation import Observation
from embodied_ros.policy.skills import PolicySkills
from embodied_ros.sim.scene import arrange
from embodied_ros.sim.trials import Trial, target_of
from embodied_ros.skills.body import SkillError
from embodied_ros.value.clips import side_by_side, spread
from embodied_ros.value.estimators import Values
from embodied_ros.value.judging import Task
from embodied_ros.value.settings import DETECTOR_FRAMES

DROPPED = 0.3


class ClumsyRobot:
    """The planner's robot, and the policy that its skills run."""

    def __init__(self, trial: Trial, policy, values: Values | None, first: float, seed: int) -> None:
        self._trial, self._policy, self._values, self.contract = trial, policy, values, policy.contract
        self._chances = iter([first, *np.random.default_rng(seed).random(20)])
        self._dropping, self._held = False, 0

    def affordances(self, options: Sequence[Option]) -> list[float]:
        return [1.0] * len(options)

    def act(self, observation: Observation) -> np.ndarray:
        """In a pick that is to fail, the fingers open just after the object has left the surface."""
        actions = self._policy.act(observation)
        self._held += bool(self._held or self._trial.body.status().gripper is Grip.CONTACT)
        if self._dropping and self._held > 1:
            actions[:] = [self._held > 3, 0, 0, 0, 0, 0, 0, 0]
        return actions

    def execute(self, option: Option) -> SkillResult:
        trial, frames = self._trial, []
        if not option.judged:
            with contextlib.suppress(SkillError):
                trial.drive_to(option.place)
            return SkillResult(Verdict.SUCCESS)
        self._dropping, self._held = option.skill == "pick" and next(self._chances) < DROPPED, 0

        def film() -> None:
            frames.extend([side_by_side(list(trial.eyes.images().values()))] if self._values else [])

        with trial.body.every(0.4, film), contextlib.suppress(SkillError):
            getattr(PolicySkills(trial.stage.robot, trial.eyes, self), option.skill)(trial.body, option.text)
        if self._values is None:
            return SkillResult(Verdict.SUCCESS)
        found = self._values.judge(Task(option.text), [frames[i] for i in spread(len(frames), DETECTOR_FRAMES)])
        return SkillResult(Verdict.SUCCESS).checked(Review(found.verdict, found.reason))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--model", default=PlannerSettings().model)
    args = parser.parse_args()

    stage, policy = load_stage(str(bundled("kitchen_robot.yaml")), str(bundled("kitchen.yaml"))), load_policy("rt1")
    planner, world = Planner(PlannerSettings(model=args.model), load_skills(bundled("skills.yaml"))), stage.world
    # Exactly that share of the first picks are dropped. Later ones are dropped by chance.
    firsts = np.random.default_rng(args.seed).permutation(args.episodes) / args.episodes + 1e-9
    for name, values in (("no check", None), ("the detector", Values())):
        done = false = 0
        for seed, first in enumerate(firsts, args.seed):
            with Trial(stage, world, arrange(world, seed), world.robot_at) as trial:
                robot, target = ClumsyRobot(trial, policy, values, first, seed), target_of(stage, seed)
                outcome = planner.run(f"bring me the {target}", WorldState.from_world(world), robot)
                brought = trial.body.places()[target] == "user"
            done, false = done + (brought and not outcome.code), false + (not brought and not outcome.code)
            if outcome.code:
                print(f"  seed {seed}: {outcome.message}")
        print(f"with {name}: {done} of {args.episodes} carried out, and {false} more reported as done", flush=True)


if __name__ == "__main__":
    main()
