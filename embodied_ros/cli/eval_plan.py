"""Plan for each case of a file, against a symbolic world, and judge the plans."""

import argparse
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table

from embodied_ros.cli.options import add_settings, read_settings
from embodied_ros.errors import ConfigError, EmbodiedError
from embodied_ros.files import bundled
from embodied_ros.planning.ablations import by_generating, without_affordances
from embodied_ros.planning.cases import Case, achieves, read_cases
from embodied_ros.planning.outcomes import Code, Outcome
from embodied_ros.planning.planner import Planner
from embodied_ros.planning.settings import PlannerSettings
from embodied_ros.planning.skills import load_skills
from embodied_ros.planning.state import WorldState
from embodied_ros.planning.steps import step_json

ABLATIONS = {"no-affordance": without_affordances, "generate": by_generating}
MODEL_SETTINGS = ("model", "adapter", "device", "dtype", "threads")
SETTINGS = (*MODEL_SETTINGS, "server_url", "prompts_per_request", "refuse_below", "ask_above")


@dataclass(frozen=True)
class Trial:
    case: Case
    outcome: Outcome
    seconds: float

    @property
    def refused(self) -> bool:
        return self.outcome.code is Code.IMPOSSIBLE

    @property
    def impossible(self) -> bool:
        return bool(self.case.expected and self.case.expected.refused)

    @property
    def right(self) -> bool:
        if self.case.expected is None or self.impossible:
            return self.impossible and self.refused
        return self.outcome.code is Code.NONE and achieves(self.case.expected, self.case.state, self.outcome.steps)

    def record(self) -> dict[str, Any]:
        steps = [step_json(step.skill, step.target) for step in self.outcome.steps]
        code = self.outcome.code
        plan = steps if code is Code.NONE else None
        return {"id": self.case.id, "steps": plan, "error_code": int(code), "error_msg": self.outcome.message}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cases", type=Path, help="a JSON-lines file of cases (see docs/planner.md)")
    parser.add_argument("--plans", type=Path, metavar="OUT", help="write each case's plan here, a line each")
    parser.add_argument("--skills", type=Path, help="a skills file, in place of the bundled one")
    parser.add_argument("--ablation", action="append", default=[], choices=ABLATIONS, help="also run this; repeatable")
    add_settings(parser, PlannerSettings, SETTINGS)


def run(args: argparse.Namespace) -> dict[str, Any]:
    cases = read_cases(args.cases)
    skills = load_skills(args.skills or bundled("skills.yaml"))
    settings = read_settings(args, PlannerSettings)
    if args.plans and args.plans.exists() and args.plans.samefile(args.cases):
        raise ConfigError(f"{args.plans}: --plans would overwrite the cases")
    console = Console(stderr=True, markup=False, highlight=False)
    _write(args.plans, "", "a")
    planner = Planner(settings, skills)
    planner.warm_up(cases[0].state)
    _write(args.plans, "", "w")

    trials = {"saycan": _trials(cases, partial(planner.run, robot=None), console, args.plans)}
    for name in dict.fromkeys(args.ablation):
        console.rule(name)
        trials[name] = _trials(cases, partial(ABLATIONS[name], planner), console, None)
    results = {name: _summary(each) for name, each in trials.items()}
    console.print(_table(results))
    ours = results.pop("saycan")
    return {"model": settings.model, "adapter": planner.scorer.tuned, **ours, "ablations": results}


def _trials(
    cases: list[Case], plan: Callable[[str, WorldState], Outcome], console: Console, out: Path | None
) -> list[Trial]:
    trials = []
    for number, case in enumerate(cases, 1):
        start = time.perf_counter()
        outcome = plan(case.instruction, case.state)
        if outcome.code is Code.MODEL_ERROR:
            raise EmbodiedError(f"case {case.id}: {outcome.message}")
        trial = Trial(case, outcome, time.perf_counter() - start)
        trials.append(trial)
        _write(out, json.dumps(trial.record()) + "\n", "a")
        verdict = "not judged" if case.expected is None else "right" if trial.right else "WRONG"
        said = "; ".join(filter(None, [", ".join(step.text for step in outcome.steps), outcome.message]))
        console.print(f"{number}/{len(cases)} {verdict} {case.instruction[:200]!r}: {said}", soft_wrap=True)
    return trials


def _write(path: Path | None, text: str, mode: str) -> None:
    """Plans are written as they come, so that an interrupted run keeps them."""
    try:
        if path:
            with path.open(mode, encoding="utf-8") as stream:
                stream.write(text)
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from None


def _summary(trials: list[Trial]) -> dict[str, Any]:
    judged = [trial for trial in trials if trial.case.expected]
    possible = [trial for trial in judged if not trial.impossible]
    families: dict[str, dict[str, int]] = {}
    for trial in judged:
        family = families.setdefault(trial.case.family, {"right": 0, "cases": 0})
        family["right"] += trial.right
        family["cases"] += 1
    # Choosing "done", or refusing, is a decision too.
    decisions = sum(len(trial.outcome.steps) + 1 for trial in trials)
    return {
        "cases": len(trials),
        "possible": len(possible),
        "solved": sum(trial.right for trial in possible),
        "possible_refused": sum(trial.refused for trial in possible),
        "impossible": len(judged) - len(possible),
        "impossible_refused": sum(trial.refused for trial in judged if trial.impossible),
        "families": families,
        "seconds_per_step": sum(trial.seconds for trial in trials) / decisions,
    }


def _table(results: dict[str, dict[str, Any]]) -> Table:
    table = Table("", *results)
    for family in results["saycan"]["families"]:
        counts = [result["families"][family] for result in results.values()]
        table.add_row(family, *("{right}/{cases}".format_map(each) for each in counts))
    table.add_section()
    for label, form in {
        "possible, solved": "{solved}/{possible}",
        "possible, refused": "{possible_refused}/{possible}",
        "impossible, refused": "{impossible_refused}/{impossible}",
        "seconds per step": "{seconds_per_step:.2f}",
    }.items():
        table.add_row(label, *(form.format_map(result) for result in results.values()))
    return table
