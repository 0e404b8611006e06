"""What follows when two readings of an instruction are likely."""

import pytest

from embodied_ros.planning.outcomes import Code, SkillResult, Verdict
from embodied_ros.planning.planner import Planner
from embodied_ros.planning.settings import PlannerSettings

SURE = {" bring": 1.0, " the apple to": 1.0}
TORN = SURE | {" the apple to": 0.6, " the sponge to": 0.4}


class ScriptedScorer:
    tuned = True

    def __init__(self, says):
        self.says = says

    def best(self, context, texts, weights, *, keep=1, floor=0.0):
        says = [(index, self.says.get(text, 1e-6)) for index, text in enumerate(texts)]
        return sorted((each for each in says if each[1] > floor), key=lambda each: -each[1] * weights[each[0]])[:keep]


class WillingRobot:
    def affordances(self, options):
        return [1.0] * len(options)

    def execute(self, option):
        return SkillResult(Verdict.SUCCESS)


@pytest.mark.parametrize(
    ("says", "settings", "code", "apple_at"),
    [
        (SURE | {" the bin.": 1.0}, {}, Code.NONE, "bin"),
        (TORN | {" the user.": 1.0}, {}, Code.UNVERIFIED, "user"),
        (TORN | {" the bin.": 1.0}, {}, Code.IMPOSSIBLE, "counter"),
        (TORN | {" the bin.": 1.0}, {"ask_above": 1.0}, Code.NONE, "bin"),
        (SURE | {" the bin.": 0.7, " the user.": 0.3}, {}, Code.IMPOSSIBLE, "counter"),
        (SURE | {" the user.": 0.7, " the user,": 0.3}, {}, Code.UNVERIFIED, "user"),
        ({" put": 0.7, " bring": 0.3, " down the apple.": 1.0}, {}, Code.IMPOSSIBLE, "counter"),
    ],
)
def test_a_guess_is_never_success_and_is_made_only_if_harmless(built_in, room, says, settings, code, apple_at):
    outcome = Planner(PlannerSettings(**settings), built_in, ScriptedScorer(says)).run("do it", room, WillingRobot())
    assert (outcome.code, outcome.state.place_of("apple")) == (code, apple_at)
    assert ("could not tell whether" in outcome.message) == (code is not Code.NONE)


def test_a_plan_names_both_readings(built_in, room):
    outcome = Planner(PlannerSettings(), built_in, ScriptedScorer(TORN | {" the user.": 1.0})).run("do it", room, None)
    assert outcome.code is Code.NONE and "bring the apple or to bring the sponge" in outcome.message
