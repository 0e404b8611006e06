import pytest

from embodied_ros.config import validate
from embodied_ros.errors import ConfigError
from embodied_ros.planning.explain import named_goals
from embodied_ros.planning.goals import rehearse
from embodied_ros.planning.outcomes import PlanError
from embodied_ros.planning.skills import SkillsFile
from embodied_ros.planning.steps import step_json

WIPE = {
    "server": "mine",
    "target": "place",
    "text": "wipe the {place}",
    "requires": {"holding": "sponge", "robot_at": "{place}"},
    "effects": {"facts": {"{place} is clean": True}},
}
LAY = {
    "server": "mine",
    "target": "place",
    "text": "lay the {place}",
    "requires": {"facts": {"{place} is clean": True}},
}


def extended(skills, **added):
    return validate({"skills": skills.model_dump()["skills"] | added}, SkillsFile, "skills.yaml")


def route(skills, state, text):
    options = skills.options(state)
    steps, end = rehearse(named_goals([text], options, state)[0], options, state)
    return [step_json(step.skill, step.target) for step in steps], end


def test_the_built_in_skills_and_their_servers(built_in, room):
    wired = {option.text: (option.skill, option.target, option.server) for option in built_in.options(room)}
    assert wired["bring it to the user"] == ("go_to", "user", "navigate_skill")
    assert wired["put down the cola"] == ("place", "cola", "vla_controller")
    assert built_in.servers == {"navigate_skill", "vla_controller"}
    assert built_in.with_policy_on("arm_skills").servers == {"navigate_skill", "arm_skills"}


def test_a_full_hand_is_emptied_first(built_in, room):
    steps, end = route(built_in, room.corrected(holding="cola"), "bring the apple to the table")
    assert len(steps) == 5
    assert (end.holding, end.place_of("apple")) == ("", "table")


def test_a_second_copy_is_fetched_and_not_the_one_delivered(built_in, room):
    _, state = route(built_in, room, "bring the cola to the user")
    _, state = route(built_in, state, "bring the cola to the user")
    assert state.objects.count(("cola", "user")) == 2


def test_preconditions_of_added_skills_chain(built_in, room):
    steps, end = route(extended(built_in, wipe=WIPE, lay=LAY), room, "lay the table")
    assert steps == [["go_to", "counter"], ["pick", "sponge"], ["go_to", "table"], ["wipe", "table"], ["lay", "table"]]
    assert end.facts == {"table is clean"}


def test_a_skill_without_a_target_or_effects(built_in, room):
    assert route(extended(built_in, wave={"server": "mine", "text": "wave"}), room, "wave") == ([["wave"]], room)


@pytest.mark.parametrize(
    ("text", "reason"),
    [("bring the apple to the user", "place of the apple is unknown"), ("put down the cola", "not holding it")],
)
def test_a_goal_without_a_route_says_why(built_in, room, text, reason):
    with pytest.raises(PlanError, match=reason):
        route(built_in, room.corrected(objects={"apple": ""}), text)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"text": "wipe the {object}"}, "does not match the skill's target"),
        ({"text": "wipe"}, "text must contain"),
        ({"text": "go to the {place}"}, "same text"),
        ({"timeout": 3}, "unknown key 'skills.wipe.timeout'"),
        ({"timeout_s": "soon"}, "timeout_s"),
        ({"server": "my server"}, "server"),
        ({"sends": "done"}, "planner's own word"),
        ({"effects": {"holding": "*"}}, "only for robot_at and holding under requires"),
        ({"requires": {"holding": "{place}"}}, "take an object"),
        ({"requires": {"holding": "spunge"}}, "did you mean 'sponge'"),
    ],
)
def test_a_wrong_skill_is_named(built_in, room, change, message):
    with pytest.raises(ConfigError, match=message):
        extended(built_in, wipe=WIPE | change).check(room)
