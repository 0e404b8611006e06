"""The chain of thought: before any step, the model says which goals the instruction comes to.

A goal is a registered skill, or moving an object to a place. Each is chosen piece by piece (its first word, the rest,
a destination), so that a verb's probability is not split over its many objects. When little probability is left on
the pieces that exist, the model wants something that this robot or room lacks, and the request is refused.

When a second piece is likely too, the first is often wrong. That is noted as a doubt, and from there on only harmless
goals are accepted.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from embodied_ros.planning import prompt
from embodied_ros.planning.goals import Goal, Move, Perform, rehearse
from embodied_ros.planning.outcomes import Code, PlanError
from embodied_ros.planning.scorer import Scorer
from embodied_ros.planning.settings import PlannerSettings
from embodied_ros.planning.skills import Option
from embodied_ros.planning.state import WorldState

MOVE = "bring"
MORE, END = ",", "."
CONSIDERED = 16
NEGLIGIBLE = 0.01
UNKNOWN = "the robot knows no such object, place or skill"


@dataclass
class Explainer:
    scorer: Scorer
    settings: PlannerSettings
    options: Sequence[Option]
    doubts: list[str] = field(default_factory=list)

    def goals(self, context: str, state: WorldState) -> list[Goal]:
        """The goals in order. Raises unless all of them can be met from `state`, within the step limit."""
        goals: list[Goal] = []
        steps = 0
        while True:
            said = "".join(f" {goal.text}{MORE}" for goal in goals)
            goal, ending = self._next_goal(context + said, state)
            if isinstance(goal, Move) and goal in goals and goal.begun(state).met(state, None):
                goal, ending = self._instead_of(goal, goals, context + said, state)
            if self.doubts and not goal.harmless:
                raise PlanError(Code.IMPOSSIBLE, f"{self.doubts[-1]}; say it more plainly")
            route, state = rehearse(goal, self.options, state)
            goals.append(goal)
            steps += len(route)
            if max(steps, len(goals)) > self.settings.max_steps:
                limit = self.settings.max_steps
                raise PlanError(Code.STEP_LIMIT, f"the plan needs more steps than max_steps, which is {limit}")
            if ending == END:
                return goals

    def _instead_of(self, repeated: Move, goals: list[Goal], context: str, state: WorldState) -> tuple[Goal, str]:
        """There is no further copy. For "two drinks" another object will do, and for "two apples" none will."""
        taken = {goal.item for goal in goals if isinstance(goal, Move)}
        try:
            return self._next_goal(context, state, taken)
        except PlanError as error:
            if error.code is not Code.IMPOSSIBLE:
                raise
        raise PlanError(Code.IMPOSSIBLE, f"cannot {repeated.text} again: there is no other {repeated.item}")

    def _next_goal(self, context: str, state: WorldState, taken: Collection[str] = ()) -> tuple[Goal, str]:
        by_verb: dict[str, list[Option]] = {MOVE: []}
        for option in self.options:
            if not option.step_only:
                by_verb.setdefault(option.text.split()[0], []).append(option)
        verbs = list(by_verb)
        verb = verbs[self._choose(context, "", [f" {verb}" for verb in verbs])]

        ends = [(Perform(option), ending) for option in by_verb[verb] for ending in (MORE, END)]
        items = [name for name in state.names if name not in taken] if verb == MOVE else []
        rests = [goal.text.removeprefix(verb) + ending for goal, ending in ends]
        chosen = self._choose(context, f" {verb}", rests + [f" the {item} to" for item in items])
        if chosen < len(ends):
            return ends[chosen]

        item = items[chosen - len(ends)]
        moves = [(Move(item, place), ending) for place in state.places for ending in (MORE, END)]
        rests = [f" the {move.place}{ending}" for move, ending in moves]
        return moves[self._choose(context, f" {MOVE} the {item} to", rests)]

    def _choose(self, context: str, begun: str, pieces: list[str]) -> int:
        found = self.scorer.best(context + begun, pieces, [1.0] * len(pieces), keep=CONSIDERED, floor=NEGLIGIBLE)
        if not found or sum(say for _, say in found) < self.settings.refuse_below:
            raise PlanError(Code.IMPOSSIBLE, self._reason(context, begun, pieces))
        if found[1:] and found[1][1] > self.settings.ask_above:
            best, rival = (_in_words(begun + pieces[index]) for index, _ in found[:2])
            self.doubts.append(f"could not tell whether to {best} or to {rival}")
        return found[0][0]

    def _reason(self, context: str, begun: str, pieces: list[str]) -> str:
        if not begun:
            return "none of the robot's skills meets this request"
        wanted = self.scorer.generate(context + begun, max_tokens=10, stop=f"{MORE}{END}\n")
        if (wanted + END).startswith(tuple(pieces)):
            return "could not tell which object or place is meant; name it"
        return f"cannot{begun}{wanted}: {UNKNOWN}"


def _in_words(reading: str) -> str:
    words = reading.strip().removesuffix(" to").rstrip(MORE + END)
    return f"{words} and go on" if reading.endswith(MORE) else words


def explanation(goals: Sequence[Goal]) -> str:
    """The goals as they stand in the prompt, ready for the steps."""
    return prompt.goal_list([goal.text for goal in goals]) + prompt.STEPS


def named_goals(texts: Sequence[str], options: Sequence[Option], state: WorldState) -> list[Goal]:
    """The goals with exactly these texts. Raises IMPOSSIBLE for a text that names none."""
    goals: list[Goal] = [Perform(option) for option in options]
    goals += [Move(item, place) for item in state.names for place in state.places]
    by_text = {goal.text: goal for goal in goals}
    if stray := [text for text in texts if text not in by_text]:
        raise PlanError(Code.IMPOSSIBLE, f"cannot {stray[0]}: {UNKNOWN}")
    return [by_text[text] for text in texts]
