"""`embodied-ros eval policy`."""

import argparse
import itertools
from dataclasses import asdict
from functools import partial
from typing import Any, get_args

from embodied_ros.cli.options import add_files, add_workers, count, seed
from embodied_ros.cli.workers import load_stage, over_seeds, shared_policy
from embodied_ros.config import load_yaml
from embodied_ros.errors import ConfigError
from embodied_ros.policy.phrases import Phrases
from embodied_ros.policy.skills import PICK_TEXT
from embodied_ros.sim.evaluation import Outcome, Placing, try_policy, wordings
from embodied_ros.sim.trials import target_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="rt1", help="as vla_controller's `policy`; default: %(default)s")
    parser.add_argument("--episodes", type=count, default=60)
    parser.add_argument("--seed", type=seed, default=0, help="of the first trial")
    parser.add_argument("--phrases", metavar="FILE", help="ask in these words only, and skip objects that have none")
    parser.add_argument(
        "--place", choices=get_args(Placing), default="elsewhere", help="what was picked; default: %(default)s"
    )
    parser.add_argument("--plan", action="store_true", help="rt2 writes a plan before each chunk")
    parser.add_argument("--token-by-token", action="store_true", help="rt2 decodes as in the paper")
    parser.add_argument("--device", default="auto")
    add_files(parser, "robot", "world")
    add_workers(parser)


def run(args: argparse.Namespace) -> dict[str, Any]:
    stage, phrases = load_stage(args.robot, args.world), load_yaml(args.phrases, Phrases) if args.phrases else None
    if not (askable := {name for name in stage.world.objects if wordings(PICK_TEXT.format(name), phrases)}):
        raise ConfigError(f"{args.phrases or args.world}: no object of the world can be asked for")
    usable = (each for each in itertools.count(args.seed) if target_of(stage, each) in askable)
    seeds = list(itertools.islice(usable, args.episodes))
    with over_seeds(partial(_trial, args, phrases), seeds, args.workers, "trials") as trials:
        outcomes = list(trials)
    failures = [each for each in outcomes if not each.picked or each.placed is False]
    for each in failures[:30]:
        what = "not placed" if each.picked else "wrong object" if each.wrong_object else "not picked"
        print(f"seed {each.seed}, {each.text!r}: {what}. {each.message}")
    picked, wrong = sum(each.picked for each in outcomes), sum(each.wrong_object for each in outcomes)
    places = [each.placed for each in outcomes if each.placed is not None]
    print(f"{picked} of {len(outcomes)} picked, {wrong} wrong objects; {sum(places)} of {len(places)} placed")
    return {
        "episodes": len(outcomes),
        "success_rate": picked / len(outcomes),
        "wrong_object_rate": wrong / len(outcomes),
        "place_rate": sum(places) / len(places) if places else None,
        "fewest_distractors": min(each.distractors for each in outcomes),
        "failures": [asdict(each) for each in failures],
    }


def _trial(args: argparse.Namespace, phrases: Phrases | None, trial: int) -> Outcome:
    policy = shared_policy(args.model, device=args.device, token_by_token=args.token_by_token, plan=args.plan)
    return try_policy(load_stage(args.robot, args.world), policy, trial, phrases, args.place)
