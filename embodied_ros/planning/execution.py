"""Runs the steps of one instruction: decide, act, take in what happened, and decide again."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from embodied_ros.planning.goals import Attempt, Goal, attempt, obstacle, relevant, shortest_routes
from embodied_ros.planning.outcomes import Code, Event, PlanError, Review, Robot, Scored, SkillResult, Status, Verdict
from embodied_ros.planning.settings import PlannerSettings
from embodied_ros.planning.skills import DONE, Option
from embodied_ros.planning.state import WorldState

Decide = Callable[[Sequence[Option], Sequence[Option], Sequence[float]], tuple[Scored, ...]]
"""From the steps so far, some options and their affordances, to the best of those options."""


class Execution:
    """Without a robot, every step succeeds, and only an imagined state changes."""

    def __init__(
        self,
        settings: PlannerSettings,
        state: WorldState,
        robot: Robot | None,
        on_event: Callable[[Event], None],
        check: Callable[[], None],
    ) -> None:
        self.steps: list[Option] = []
        self._settings, self._robot, self._on_event, self._check = settings, robot, on_event, check
        self._start = self._state = state
        self._index = 0
        self._mistaken = False
        """The hand holds something, and the detector says that it is not what was to be picked."""
        self._unverified: list[str] = []

    @property
    def state(self) -> WorldState:
        return self._start if self._robot is None else self._state

    def carry_out(self, goals: Sequence[Goal], options: Sequence[Option], decide: Decide) -> None:
        """Returns only if every goal was met by skills that succeeded; otherwise raises PlanError."""
        nearby: list[Option] = []
        for goal in goals:
            try:
                begun = goal.begun(self._state)
            except PlanError as error:
                raise PlanError(Code.SKILL_FAILED, error.message) from None
            nearby = self._pursue(begun, options, decide)
        if self._unverified:
            raise PlanError(Code.UNVERIFIED, "; ".join(self._unverified))
        located = [option.located(self._state) for option in nearby]
        self._report(Status.CHOSEN, decide(self.steps, [DONE, *located], [1.0] + [0.0] * len(located)))

    def _pursue(self, goal: Goal, options: Sequence[Option], decide: Decide) -> list[Option]:
        """Take steps until the goal is met. Returns the options that bore on it."""
        failures: Counter[Attempt] = Counter()
        nearby: list[Option] = []
        last: Option | None = None
        trouble = ""
        while not goal.met(self._state, last):
            self._check()
            if self._index >= self._settings.max_steps:
                reached = f"max_steps, which is {self._settings.max_steps}, was reached before the end"
                raise PlanError(Code.STEP_LIMIT, "; ".join(filter(None, [reached, trouble])))
            nearby = relevant(goal, options, self._state)
            spent = {tried for tried, times in failures.items() if times > self._settings.max_retries}
            cans = self._affordances(goal, nearby, spent, trouble)
            located = [option.located(self._state) for option in nearby]
            scores = decide(self.steps, [*located, DONE], [*(cans.get(option, 0.0) for option in nearby), 0.0])
            self._check()
            self._report(Status.CHOSEN, scores)
            last, tried = scores[0].option, attempt(scores[0].option, self._state)
            if failure := self._act(scores):
                failures[tried] += 1
                last, trouble = None, failure
                if self._mistaken:
                    self._put_back(options, trouble)
                if goal.met(self._state, None):
                    raise PlanError(Code.SKILL_FAILED, trouble)
            self._index += 1
        return nearby

    def _put_back(self, options: Sequence[Option], trouble: str) -> None:
        """Put down what was taken by mistake, under the name of what was wanted, so that the pick can be retried."""
        assert self._robot is not None
        wrong, self._mistaken = self._state, False
        ways = [each.located(wrong) for each in options if each.effects.holding == "" and each.possible(wrong)]
        # Should this fail, the state has an empty hand, and the skills refuse to go on with a load they do not know.
        self._state, self._index = wrong.released(wrong.robot_at), self._index + 1
        if ways:
            self._report(Status.CHOSEN, scores := (Scored(replace(ways[0], judged=False), 1.0, 1.0, 1.0),))
            result = self._robot.execute(scores[0].option)
            self._report(
                Status.SUCCEEDED if result.verdict is Verdict.SUCCESS else Status.FAILED, scores, result.message
            )
        if not ways or result.verdict is not Verdict.SUCCESS:
            raise PlanError(Code.SKILL_FAILED, f"{trouble}; the hand holds something else, which could not be put down")

    def _affordances(
        self, goal: Goal, options: list[Option], barred: set[Attempt], trouble: str
    ) -> dict[Option, float]:
        """Of the steps that lead straight to the goal. If the robot rules them all out, of the next shortest way."""
        ruled_out: list[str] = []
        while routes := shortest_routes(goal, options, self._state, barred):
            starts = [route[0] for route in routes]
            cans = self._ask([option.located(self._state) for option in starts])
            if any(cans):
                return dict(zip(starts, cans, strict=True))
            barred = barred | {attempt(option, self._state) for option in starts}
            ruled_out += [f"the affordance of '{option.text}' is zero" for option in starts]
        reasons = [*filter(None, [trouble]), *ruled_out] or [obstacle(goal, self._state)]
        code = Code.SKILL_FAILED if self._index else Code.IMPOSSIBLE
        raise PlanError(code, f"cannot {goal.text}: {'; '.join(reasons)}")

    def _ask(self, options: list[Option]) -> list[float]:
        if self._robot is None:
            return [1.0] * len(options)
        cans = [float(can) for can in self._robot.affordances(options)]
        if len(cans) != len(options) or not all(0 <= can <= 1 for can in cans):
            servers = ", ".join(sorted({option.server for option in options}))
            message = f"{servers} gave {cans} as the affordances of {len(options)} options; each needs one from 0 to 1"
            raise PlanError(Code.SKILL_UNAVAILABLE, message)
        return cans

    def _act(self, scores: tuple[Scored, ...]) -> str:
        """Run the best option. Returns why it failed, or nothing if the plan can go on."""
        option = scores[0].option
        if self._robot is None:
            self._state = option.applied(self._state)
            self.steps.append(option)
            return ""
        try:
            result = self._robot.execute(option)
        except PlanError as error:
            lost = SkillResult(Verdict.FAILURE, moved=option.place != self._state.robot_at)
            result = error.result or lost
            self._take_in(scores, replace(result, message=result.message or error.message))
            raise
        failure = self._take_in(scores, result)
        if result.verdict is Verdict.UNKNOWN and failure:
            raise PlanError(Code.UNVERIFIED, failure)
        return failure

    def _take_in(self, scores: tuple[Scored, ...], result: SkillResult) -> str:
        """Update the state from a skill's result and report it. Returns why the step does not count, if it does not."""
        option = scores[0].option
        promised = option.effects.holding
        contradicted = None not in (promised, result.holding) and promised != result.holding
        confirmed = promised is not None and promised == result.holding
        worked = confirmed if result.verdict is Verdict.UNKNOWN else result.verdict is Verdict.SUCCESS
        worked = worked and not contradicted
        self._state = _observed(self._state, option, result, worked)
        self._mistaken = result.refuted and confirmed and bool(promised)

        detail = f": {result.message}" if result.message else ""
        if result.verdict is Verdict.UNKNOWN:
            message = f"could not tell whether '{option.text}' worked{detail}"
            self._unverified.append(message)
        elif result.verdict is Verdict.FAILURE:
            message = f"'{option.text}' failed{detail}"
        elif contradicted:
            message = f"'{option.text}' reported success, but the hand holds {result.holding or 'nothing'}"
        else:
            message = ""
        if worked:
            self.steps.append(option)
        self._report(Status.SUCCEEDED if worked else Status.FAILED, scores, message, result.review)
        return "" if worked else message

    def _report(
        self, status: Status, scores: tuple[Scored, ...], message: str = "", review: Review | None = None
    ) -> None:
        self._on_event(Event(self._index, status, scores[0].option, scores, message, self.state, review))


def _observed(state: WorldState, option: Option, result: SkillResult, worked: bool) -> WorldState:
    """The declared effects if the skill worked, and in any case its own evidence."""
    drove = result.moved or (worked and option.place != state.robot_at)
    if worked:
        state = option.applied(state)
    elif result.moved:
        state = replace(state, robot_at="")
    if result.holding is None or result.holding == state.holding:
        return state
    state = state.released("" if drove or result.refuted else state.robot_at)
    return state.grasped(result.holding)
