"""What follows from each way that a skill can end. The goals are given, and the affordances alone decide."""

from collections import defaultdict

import pytest

from embodied_ros.planning.execution import Execution
from embodied_ros.planning.explain import named_goals
from embodied_ros.planning.outcomes import Code, PlanError, Review, Scored, SkillResult, Status, Verdict
from embodied_ros.planning.settings import PlannerSettings

FETCH = "bring the apple to the user"
FAILED = SkillResult(Verdict.FAILURE, "it slipped")


class ScriptedRobot:
    """Each skill gives its scripted results in turn, and then succeeds."""

    def __init__(self, cans=None, **results):
        self.cans, self.results, self.ran = cans or {}, defaultdict(list, results), []

    def affordances(self, options):
        return [self.cans.get(option.skill, 0.9 if option.skill == "find" else 0.8) for option in options]

    def execute(self, option):
        self.ran.append((option.skill, option.target, option.place))
        result = self.results[option.skill].pop(0) if self.results[option.skill] else SkillResult(Verdict.SUCCESS)
        if isinstance(result, PlanError):
            raise result
        return result


def most_possible(steps, options, cans):
    scores = [Scored(option, 1.0, can, can) for option, can in zip(options, cans, strict=True)]
    return tuple(sorted(scores, key=lambda score: -score.can))


@pytest.fixture
def carry_out(built_in, room):
    def run(robot, goal=FETCH, state=room, **settings):
        events, options = [], built_in.options(state)
        execution = Execution(PlannerSettings(**settings), state, robot, events.append, lambda: None)
        execution.events, execution.code, execution.message = events, Code.NONE, ""
        try:
            execution.carry_out(named_goals([goal], options, state), options, most_possible)
        except PlanError as error:
            execution.code, execution.message = error.code, error.message
        assert not events or events[-1].state == execution.state
        return execution

    return run


def test_each_step_is_sent_with_its_place_and_reported(carry_out):
    robot = ScriptedRobot()
    done = carry_out(robot)
    assert robot.ran == [
        ("find", "apple", "counter"),
        ("pick", "apple", "counter"),
        ("go_to", "user", "user"),
        ("place", "apple", "user"),
    ]
    assert [event.status for event in done.events] == [Status.CHOSEN, Status.SUCCEEDED] * 4 + [Status.CHOSEN]
    assert (done.events[-1].index, done.events[-1].option.skill) == (4, "done")
    assert (done.code, done.state.place_of("apple")) == (Code.NONE, "user")


def test_a_failed_skill_is_retried(carry_out):
    done = carry_out(ScriptedRobot(pick=[FAILED, FAILED]))
    assert (done.code, len(done.steps)) == (Code.NONE, 4)


def seen(verdict, holding):
    """The skill reported success, and the detector has had its say."""
    return SkillResult(Verdict.SUCCESS, holding=holding).checked(Review(verdict, "so it looks"))


def test_a_wrong_object_is_put_back_before_the_pick_is_retried(carry_out):
    done = carry_out(robot := ScriptedRobot(pick=[seen(Verdict.FAILURE, "apple")]))
    assert [skill for skill, _, _ in robot.ran] == ["find", "pick", "place", "pick", "go_to", "place"]
    assert (done.code, len(done.steps)) == (Code.NONE, 4)


def test_a_wrong_object_that_cannot_be_put_back_is_not_delivered(carry_out):
    done = carry_out(robot := ScriptedRobot(pick=[seen(Verdict.FAILURE, "apple")], place=[FAILED]))
    assert (done.code, done.state.holding, len(robot.ran)) == (Code.SKILL_FAILED, "", 3)


def test_an_object_that_was_not_seen_to_arrive_has_no_known_place(carry_out):
    done = carry_out(ScriptedRobot(place=[seen(Verdict.FAILURE, "")]))
    assert (done.code, done.state.place_of("apple")) == (Code.SKILL_FAILED, "")


def test_retries_end_and_nothing_else_is_fetched(carry_out):
    robot = ScriptedRobot(pick=[FAILED] * 9)
    done = carry_out(robot, max_retries=1)
    assert (done.code, [target for _, target, _ in robot.ran]) == (Code.SKILL_FAILED, ["apple"] * 3)
    assert "it slipped" in done.message


def test_a_skill_that_keeps_failing_is_planned_around(carry_out):
    done = carry_out(ScriptedRobot(find=[FAILED] * 9))
    assert (done.code, done.steps[0].text) == (Code.NONE, "go to the counter")


def test_a_zero_affordance_for_a_needed_step_ends_the_goal(carry_out):
    robot = ScriptedRobot({"pick": 0.0})
    done = carry_out(robot)
    assert (done.code, len(robot.ran)) == (Code.SKILL_FAILED, 1)
    assert "'pick up the apple' is zero" in done.message


@pytest.mark.parametrize("can", [float("nan"), -0.1, 7.0])
def test_an_affordance_that_is_no_probability_moves_nothing(carry_out, can):
    robot = ScriptedRobot({"find": can})
    assert (carry_out(robot).code, robot.ran) == (Code.SKILL_UNAVAILABLE, [])


def test_success_with_an_empty_hand_is_a_failed_pick(carry_out):
    done = carry_out(ScriptedRobot(pick=[SkillResult(Verdict.SUCCESS, holding="")]), max_retries=0)
    assert (done.code, done.state.holding, done.state.place_of("apple")) == (Code.SKILL_FAILED, "", "counter")


def test_a_failed_place_that_let_go_is_no_success(carry_out):
    done = carry_out(ScriptedRobot(place=[SkillResult(Verdict.FAILURE, holding="")]))
    assert (done.code, done.state.holding) == (Code.SKILL_FAILED, "")


@pytest.mark.parametrize("verdict", [Verdict.SUCCESS, Verdict.FAILURE])
def test_an_object_lost_while_driving_is_at_an_unknown_place(carry_out, verdict):
    done = carry_out(ScriptedRobot(go_to=[SkillResult(verdict, holding="", moved=True)]))
    assert done.code is Code.SKILL_FAILED
    assert ("apple", "") in done.state.objects


@pytest.mark.parametrize(("holding", "skills_run"), [(None, 2), ("", 2), ("apple", 4)])
def test_an_unknown_verdict_goes_on_only_on_evidence_and_is_never_success(carry_out, holding, skills_run):
    robot = ScriptedRobot(pick=[SkillResult(Verdict.UNKNOWN, holding=holding)])
    assert (carry_out(robot).code, len(robot.ran)) == (Code.UNVERIFIED, skills_run)


@pytest.mark.parametrize("result", [None, SkillResult(Verdict.FAILURE, holding="apple", moved=True)])
def test_an_interrupted_drive_keeps_the_object_and_loses_the_place(carry_out, result):
    done = carry_out(ScriptedRobot(go_to=[PlanError(Code.CANCELED, "cancelled", result)]))
    assert (done.code, done.state.holding, done.state.robot_at) == (Code.CANCELED, "apple", "")
    after = carry_out(ScriptedRobot(), "put down the apple", done.state)
    assert (after.code, after.state.place_of("apple")) == (Code.NONE, "user")


def test_a_skill_that_succeeded_as_the_stop_came_counts(carry_out):
    robot = ScriptedRobot(pick=[PlanError(Code.STOPPED, "stopped", SkillResult(Verdict.SUCCESS))])
    done = carry_out(robot)
    assert (done.code, done.state.holding, len(done.steps), len(robot.ran)) == (Code.STOPPED, "apple", 2, 2)


def test_retries_count_towards_the_step_limit(carry_out):
    robot = ScriptedRobot(pick=[FAILED])
    assert (carry_out(robot, max_steps=4).code, len(robot.ran)) == (Code.STEP_LIMIT, 4)
