"""Time one SayCan decision among 551 skills: the best-first search beside batched scoring on a cached prefix."""

import argparse
import time
from collections.abc import Callable, Iterator
from itertools import islice, permutations, product
from random import Random
from statistics import fmean
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.table import Table

from embodied_ros.cli.eval_plan import MODEL_SETTINGS
from embodied_ros.cli.options import add_settings, read_settings
from embodied_ros.config import load_yaml
from embodied_ros.description.world import World
from embodied_ros.files import bundled
from embodied_ros.planning import prompt
from embodied_ros.planning.decide import REPORTED
from embodied_ros.planning.explain import explanation
from embodied_ros.planning.goals import Move, rehearse
from embodied_ros.planning.planner import Planner
from embodied_ros.planning.settings import PlannerSettings
from embodied_ros.planning.skills import DONE, USER, SkillsFile, load_skills
from embodied_ros.planning.state import WorldState

if TYPE_CHECKING:
    from embodied_ros.planning.local import LocalScorer

SKILLS = 551
OTHER_SIZES = (50, 5000)
SHARE_POSSIBLE = 0.1
"""In the case where most affordances are zero."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--decisions", type=int, default=3, choices=range(1, 101), metavar="N", help="to average over")
    parser.add_argument("--seed", type=int, default=0, help="of the affordances and the instructions")
    add_settings(parser, PlannerSettings, MODEL_SETTINGS)


def run(args: argparse.Namespace) -> dict[str, Any]:
    from embodied_ros.planning.local import LocalScorer

    settings = read_settings(args, PlannerSettings)
    state = WorldState.from_world(load_yaml(bundled("kitchen.yaml"), World))
    scorer = LocalScorer(settings)
    planner = Planner(settings, load_skills(bundled("skills.yaml")), scorer)
    random, console = Random(args.seed), Console(stderr=True)
    rows = []
    for number in range(args.decisions):
        console.print(f"decision {number + 1} of {args.decisions}")
        texts = list(islice(_skill_texts(planner.skills, state), max(OTHER_SIZES)))
        rows.append(_measure(scorer, _context(planner, state, random, number), texts, random))
    mean = {key: fmean(row[key] for row in rows) for key in rows[0]}

    table = Table(f"one decision, mean of {args.decisions}", "seconds", "times the search's")
    for label, key, ours in [
        (f"search, {SKILLS} skills", "ours_s", "ours_s"),
        ("batched on a cached prefix", "baseline_s", "ours_s"),
        ("one pass over the whole token tree", "tree_s", "ours_s"),
        (f"search for the best {REPORTED}", "ranked_s", "ours_s"),
        *((f"search, {size} skills", f"ours_{size}_s", "ours_s") for size in OTHER_SIZES),
        ("search, most affordances zero", "sparse_ours_s", "sparse_ours_s"),
        ("batched, skipping those zeros", "sparse_baseline_s", "sparse_ours_s"),
    ]:
        table.add_row(label, f"{mean[key]:.2f}", f"{mean[key] / mean[ours]:.1f}")
    console.print(table, f"Search and baseline chose the same skill in {mean['same_choice']:.0%} of the decisions.")
    ratios = {
        "ratio": mean["baseline_s"] / mean["ours_s"],
        "tree_ratio": mean["tree_s"] / mean["ours_s"],
        "sparse_ratio": mean["sparse_baseline_s"] / mean["sparse_ours_s"],
    }
    return {"model": settings.model, "skills": SKILLS, "decisions": args.decisions, **mean, **ratios}


def _measure(scorer: "LocalScorer", context: str, texts: list[str], random: Random) -> dict[str, float]:
    """Every method starts with the context cached and the options tokenized."""
    from embodied_ros.planning.baseline import BatchedScorer

    cans = [random.uniform(0.01, 1) for _ in texts]
    sparse = [can if random.random() < SHARE_POSSIBLE else 0.0 for can in cans[:SKILLS]]
    batched = BatchedScorer(scorer.model, scorer.tokenizer.encode(context))
    scorer.best(context, texts[:1], [1.0])

    def search(weights: list[float], keep: int = 1) -> tuple[float, int]:
        some = texts[: len(weights)]
        scorer.encode_options(tuple(some))
        return _timed(lambda: scorer.best(context, some, weights, keep=keep)[0][0])

    def baseline(weights: list[float]) -> tuple[float, int]:
        tokens = scorer.encode_options(tuple(texts[: len(weights)]))
        possible = [index for index, weight in enumerate(weights) if weight]

        def choose() -> int:
            says = batched.says([tokens[index] for index in possible])
            return max(zip(possible, says, strict=True), key=lambda entry: entry[1] * weights[entry[0]])[0]

        return _timed(choose)

    (ours_s, chosen), (baseline_s, expected) = search(cans[:SKILLS]), baseline(cans[:SKILLS])
    row = {"ours_s": ours_s, "baseline_s": baseline_s, "same_choice": float(chosen == expected)}
    row |= {f"ours_{size}_s": search(cans[:size])[0] for size in OTHER_SIZES}
    row |= {"sparse_ours_s": search(sparse)[0], "sparse_baseline_s": baseline(sparse)[0]}
    row["ranked_s"] = search(cans[:SKILLS], REPORTED)[0]
    usual, scorer.batch = scorer.batch, sum(map(len, texts))
    row["tree_s"] = search(cans[:SKILLS])[0]
    scorer.batch = usual
    return row


def _timed(choose: Callable[[], int]) -> tuple[float, int]:
    start = time.perf_counter()
    chosen = choose()
    return time.perf_counter() - start, chosen


def _context(planner: Planner, state: WorldState, random: Random, number: int) -> str:
    """The planner's prompt part of the way through fetching something; each decision is one step further."""
    goal = Move(random.choice(state.names), USER)
    route, _ = rehearse(goal, planner.options(state), state)
    taken = "".join(map(prompt.step, route[: number % len(route)]))
    return planner.context(f"bring me the {goal.item}", state) + explanation([goal]) + taken


def _skill_texts(skills: SkillsFile, state: WorldState) -> Iterator[str]:
    """The kitchen's own options, then as many more as are wanted, in the manner of the SayCan paper's skills."""
    yield from map(prompt.step, [DONE, *skills.options(state)])
    names, drawers = state.names, ("top", "middle", "bottom")
    for name in names:
        yield from (f" knock over the {name},", f" place the {name} upright,")
        yield from (f" put the {name} in the {drawer} drawer," for drawer in drawers)
        yield from (f" take the {name} out of the {drawer} drawer," for drawer in drawers)
        yield from (f" put the {name} on the {place}," for place in state.places)
    for relation in ("near", "away from"):
        yield from (f" move the {name} {relation} the {other}," for name, other in permutations(names, 2))
    relations = ("behind", "beside", "in front of", "left of", "right of")
    for relation, place, (name, other) in product(relations, state.places, permutations(names, 2)):
        yield f" put the {name} {relation} the {other} on the {place},"
