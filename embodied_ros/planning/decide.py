"""One SayCan decision: the language model's score of each option, times its affordance."""

from collections.abc import Sequence

from embodied_ros.planning import prompt
from embodied_ros.planning.outcomes import Code, PlanError, Scored
from embodied_ros.planning.scorer import Scorer
from embodied_ros.planning.skills import Option

REPORTED = 5
RULED_OUT = 1e-300
"""The weight of an option with no affordance: last in the search, yet scored if the report has room for it."""


def decide(
    scorer: Scorer, context: str, options: Sequence[Option], cans: Sequence[float], keep: int = REPORTED
) -> tuple[Scored, ...]:
    """The best options, best first. At least one affordance must be above zero."""
    texts = [prompt.step(option) for option in options]
    found = scorer.best(context, texts, [can or RULED_OUT for can in cans], keep=keep)
    if not found or not cans[found[0][0]]:
        raise PlanError(Code.MODEL_ERROR, "the model gives no probability to any possible step")
    return tuple(Scored(options[index], say, cans[index], say * cans[index]) for index, say in found)
