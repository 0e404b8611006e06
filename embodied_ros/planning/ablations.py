"""The SayCan paper's two ablations. Each takes the planner's model and prompt, and only plans."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches

from embodied_ros.planning import prompt
from embodied_ros.planning.decide import decide
from embodied_ros.planning.explain import END, MORE, Explainer, explanation
from embodied_ros.planning.outcomes import Code, Outcome, PlanError
from embodied_ros.planning.planner import Planner
from embodied_ros.planning.skills import DONE, Option
from embodied_ros.planning.state import WorldState

MAX_GOAL_TOKENS = 80
MAX_STEP_TOKENS = 16


def without_affordances(planner: Planner, instruction: str, state: WorldState) -> Outcome:
    """Every step is the model's favourite among all options: nothing is ruled out or suppressed."""

    def explain(context: str, options: Sequence[Option]) -> str:
        return explanation(Explainer(planner.scorer, planner.settings, options).goals(context, state))

    def choose(context: str, options: Sequence[Option]) -> Option:
        return decide(planner.scorer, context, options, [1.0] * len(options), keep=1)[0].option

    return _plan(planner, instruction, state, explain, choose)


def by_generating(planner: Planner, instruction: str, state: WorldState) -> Outcome:
    """The model writes freely, and each step that it writes is taken as the option with the closest text."""

    def explain(context: str, options: Sequence[Option]) -> str:
        return planner.scorer.generate(context, MAX_GOAL_TOKENS, f"{END}\n") + END + prompt.STEPS

    def choose(context: str, options: Sequence[Option]) -> Option:
        by_text = {option.text: option for option in options}
        written = planner.scorer.generate(context, MAX_STEP_TOKENS, f"{MORE}{END}\n").strip()
        return by_text[get_close_matches(written, by_text, n=1, cutoff=0)[0]]

    return _plan(planner, instruction, state, explain, choose)


def _plan(
    planner: Planner,
    instruction: str,
    state: WorldState,
    explain: Callable[[str, Sequence[Option]], str],
    choose: Callable[[str, Sequence[Option]], Option],
) -> Outcome:
    options, imagined = planner.options(state), state
    steps: list[Option] = []
    try:
        context = planner.context(prompt.checked_instruction(instruction), state)
        context += explain(context, options)
        while (option := choose(context + "".join(map(prompt.step, steps)), [*options, DONE])) != DONE:
            if not option.possible(imagined):
                raise PlanError(Code.SKILL_FAILED, f"'{option.text}' was chosen where it is impossible")
            if len(steps) == planner.settings.max_steps:
                raise PlanError(Code.STEP_LIMIT, "the model did not choose 'done' within max_steps")
            steps.append(option)
            imagined = option.applied(imagined)
    except PlanError as error:
        return Outcome(error.code, error.message, tuple(steps), state)
    return Outcome(Code.NONE, "", tuple(steps), state)
