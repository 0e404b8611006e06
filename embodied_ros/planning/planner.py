"""From an instruction to its outcome."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from embodied_ros.planning import prompt
from embodied_ros.planning.decide import decide
from embodied_ros.planning.execution import Execution
from embodied_ros.planning.explain import Explainer, explanation
from embodied_ros.planning.outcomes import Code, Event, Outcome, PlanError, Robot, Scored
from embodied_ros.planning.scorer import Scorer, load_scorer
from embodied_ros.planning.settings import PlannerSettings
from embodied_ros.planning.skills import Option, SkillsFile
from embodied_ros.planning.state import WorldState


class Planner:
    """Use it from one thread at a time."""

    def __init__(self, settings: PlannerSettings, skills: SkillsFile, scorer: Scorer | None = None) -> None:
        """Loads the model, unless `scorer` shares one that is loaded already."""
        self.settings, self.skills = settings, skills
        self.scorer = scorer or load_scorer(settings)
        self._examples = "" if self.scorer.tuned else prompt.examples()
        self._grounded: dict[tuple[tuple[str, ...], ...], list[Option]] = {}

    def warm_up(self, state: WorldState) -> None:
        """Check the skills against the room and the model against the prompt, and cache the start of the prompt."""
        self.skills.check(state)
        self.options(state)
        self.scorer.best(self.context("", state), [" go", " find"], [1.0, 1.0])

    def options(self, state: WorldState) -> list[Option]:
        """Kept while the room has the same names, because thousands take a second to make."""
        room = state.names, state.places
        if room not in self._grounded:
            self._grounded = {room: self.skills.options(state)}
        return self._grounded[room]

    def context(self, instruction: str, state: WorldState) -> str:
        """The prompt, up to where the model names its goals."""
        return self._examples + prompt.scene(self.skills, state, instruction) + prompt.request(instruction)

    def run(
        self,
        instruction: str,
        state: WorldState,
        robot: Robot | None,
        *,
        on_event: Callable[[Event], None] = lambda event: None,
        cancelled: Callable[[], bool] = lambda: False,
    ) -> Outcome:
        """Carry out the instruction, or with no robot only plan it. Blocks until it ends."""
        deadline = time.monotonic() + self.settings.goal_timeout_s

        def check() -> None:
            if cancelled():
                raise PlanError(Code.CANCELED, "the instruction was cancelled")
            if time.monotonic() > deadline:
                raise PlanError(Code.TIMEOUT, f"goal_timeout_s ({self.settings.goal_timeout_s:g} s) has passed")

        execution = Execution(self.settings, state, robot, on_event, check)
        try:
            context = self.context(prompt.checked_instruction(instruction), state)
            options = self.options(state)
            with self._thinking(check):
                goals = (explainer := Explainer(self.scorer, self.settings, options)).goals(context, state)
            context += explanation(goals)

            def next_step(
                steps: Sequence[Option], among: Sequence[Option], cans: Sequence[float]
            ) -> tuple[Scored, ...]:
                with self._thinking(check):
                    return decide(self.scorer, context + "".join(map(prompt.step, steps)), among, cans)

            execution.carry_out(goals, options, next_step)
        except PlanError as error:
            return Outcome(error.code, error.message, tuple(execution.steps), execution.state)
        doubts = "; ".join(f"{doubt}, and chose the first" for doubt in explainer.doubts)
        code = Code.UNVERIFIED if doubts and robot else Code.NONE
        return Outcome(code, doubts, tuple(execution.steps), execution.state)

    @contextmanager
    def _thinking(self, check: Callable[[], None]) -> Iterator[None]:
        """Lets a cancel or a deadline interrupt the model."""
        limit_s = self.settings.decision_timeout_s
        deadline = time.monotonic() + limit_s

        def poll() -> None:
            check()
            if time.monotonic() > deadline:
                raise PlanError(Code.TIMEOUT, f"the model took longer than decision_timeout_s ({limit_s:g} s)")

        poll()
        self.scorer.poll = poll
        try:
            yield
        finally:
            self.scorer.poll = lambda: None
