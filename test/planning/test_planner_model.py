"""The whole planner on a real language model."""

import argparse
import json
import re
from itertools import count
from random import Random

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from embodied_ros.cli import bench_saycan, eval_plan
from embodied_ros.errors import ConfigError
from embodied_ros.files import share_directory
from embodied_ros.planning import local, prompt
from embodied_ros.planning.cases import Expected, achieves, read_cases
from embodied_ros.planning.outcomes import Code, PlanError
from embodied_ros.planning.planner import Planner
from embodied_ros.planning.skills import Skill, SkillsFile
from embodied_ros.planning.state import WorldState
from embodied_ros.planning.tuning import lesson
from embodied_ros.planning.tuning.rooms import Room, vocabulary
from embodied_ros.planning.tuning.tasks import Task
from embodied_ros.training import loop

CASE = {"id": 1, "instruction": "go to the table", "places": ["user", "table"], "objects": [], "robot_at": "user"}


@pytest.fixture
def plan(small, built_in, small_scorer, room):
    def run(instruction, state=room, skills=built_in, settings=None, **hooks):
        planner = Planner(small.model_copy(update=settings), skills, small_scorer)
        return planner.run(instruction, state, None, **hooks)

    return run


def texts(outcome):
    assert outcome.code is Code.NONE, outcome.message
    return [step.text for step in outcome.steps]


def test_each_step_is_the_best_product_and_planning_changes_nothing(plan, room):
    events = []
    outcome = plan("bring me the apple", on_event=events.append)
    assert texts(outcome) == ["find the apple", "pick up the apple", "bring it to the user", "put down the apple"]
    assert outcome.state == room
    for event in events:
        products = [score.say * score.can for score in event.options]
        assert [score.combined for score in event.options] == products == sorted(products, reverse=True)
        assert event.option == event.options[0].option


def test_it_means_what_is_held(plan, room):
    assert texts(plan("put it down", room.corrected(holding="cola"), settings={"ask_above": 1})) == [
        "put down the cola"
    ]


def test_an_added_skill_is_used(plan, built_in):
    skills = SkillsFile(skills=built_in.skills | {"wave": Skill(server="mine", text="wave")})
    assert texts(plan("wave", skills=skills)) == ["wave"]


def test_a_room_too_large_for_the_prompt(plan):
    objects = (*((f"box {number}", "shelf") for number in range(1500)), ("apple", "shelf"))
    assert texts(plan("pick up the apple", WorldState("shelf", "", objects, ("user", "shelf")))) == [
        "pick up the apple"
    ]


@pytest.mark.parametrize(("instruction", "reason"), [("bring me a pizza", "pizza"), ("what time is it?", "skills")])
def test_an_impossible_request_is_refused_before_any_step(plan, instruction, reason):
    outcome = plan(instruction, on_event=pytest.fail)
    assert (outcome.code, outcome.steps) == (Code.IMPOSSIBLE, ())
    assert reason in outcome.message


def test_a_request_for_more_copies_than_there_are_is_refused(plan, small_scorer, monkeypatch):
    def always_another_apple(context, texts, weights, **_):
        return [(index, 1.0) for index, text in enumerate(texts) if text in (" bring", " the apple to", " the user,")]

    monkeypatch.setattr(small_scorer, "best", always_another_apple)
    outcome = plan("bring me two apples", on_event=pytest.fail)
    assert outcome.code is Code.IMPOSSIBLE and "there is no other apple" in outcome.message


@pytest.mark.parametrize(("instruction", "reason"), [("", "empty"), (" \n?", "empty"), ("a" * 1001, "limit is 1,000")])
def test_an_invalid_instruction(plan, instruction, reason):
    outcome = plan(instruction)
    assert outcome.code is Code.INVALID_INSTRUCTION and reason in outcome.message


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters() | st.sampled_from('"\n<|>[]\ud800'), max_size=50))
def test_an_instruction_stays_one_quoted_line(instruction):
    try:
        line = prompt.checked_instruction(instruction)
    except PlanError as error:
        assert error.code is Code.INVALID_INSTRUCTION
    else:
        assert line.splitlines() == [line] and not set(line) & set('"<>[]') and line.encode()


def test_cancel_lands_inside_a_forward_pass(plan):
    polls = count()
    assert plan("bring me the apple", cancelled=lambda: next(polls) >= 5).code is Code.CANCELED
    assert next(polls) == 6


@pytest.mark.parametrize(
    ("limit", "code"),
    [({"decision_timeout_s": 1e-9}, Code.TIMEOUT), ({"goal_timeout_s": 1e-9}, Code.TIMEOUT), ({"max_steps": 3}, 104)],
)
def test_limits_end_the_goal_before_any_step(plan, limit, code):
    assert plan("bring me the apple", settings=limit, on_event=pytest.fail).code == code


def test_codes_match_the_action():
    action = (share_directory() / "action" / "ExecuteInstruction.action").read_text()
    assert {name: int(value) for name, value in re.findall(r"uint16 (\w+)=(\d+)", action)} == Code.__members__


def test_the_judge_wants_the_goal_and_nothing_else_moved(built_in, room):
    by_text = {option.text: option for option in built_in.options(room)}

    def fetching(*names):
        steps = ("find the {}", "pick up the {}", "go to the user", "put down the {}")
        return [by_text[step.format(name)] for name in names for step in steps]

    either = {"any_of": ["cola", "apple"], "to": "user"}
    assert achieves(Expected(moves=[either]), room, fetching("cola"))
    assert achieves(Expected(moves=[either] * 2), room, fetching("cola", "cola"))
    assert not achieves(Expected(moves=[either] * 2, different=True), room, fetching("cola", "cola"))
    assert not achieves(Expected(moves=[either]), room, fetching("cola", "sponge"))
    assert not achieves(Expected(moves=[either]), room, fetching("cola")[1:])
    assert not achieves(Expected(holds=["cola"]), room, fetching("cola"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n", "no cases"),
        (json.dumps(CASE) + "\n{", ":2: each line must be one JSON object"),
        (f"{json.dumps(CASE)}\n" * 2, "used twice"),
        (json.dumps(CASE | {"robot_at": "tabel"}), "did you mean 'table'"),
    ],
)
def test_a_bad_cases_file_is_named(tmp_path, content, message):
    (tmp_path / "cases.jsonl").write_text(content)
    with pytest.raises(ConfigError, match=message):
        read_cases(tmp_path / "cases.jsonl")


@pytest.fixture
def command(small_scorer, monkeypatch):
    monkeypatch.setattr(local, "LocalScorer", lambda settings: small_scorer)

    def run(module, *arguments):
        parser = argparse.ArgumentParser()
        module.add_arguments(parser)
        return json.loads(json.dumps(module.run(parser.parse_args(map(str, arguments)))))

    return run


def test_eval_plan_writes_plans_and_counts(command, tmp_path):
    cases = [CASE | {"goal": {"ends_at": "table"}}, CASE | {"id": 2, "instruction": "fly", "goal": {"refused": True}}]
    (tmp_path / "cases").write_text("\r\n".join(map(json.dumps, cases)), encoding="utf-8-sig")
    ablations = ("--ablation", "generate", "--ablation", "no-affordance")
    result = command(eval_plan, tmp_path / "cases", "--plans", tmp_path / "plans", *ablations)
    plans = [json.loads(line)["steps"] for line in (tmp_path / "plans").read_text().splitlines()]
    assert plans == [[["go_to", "table"]], None]
    assert (result["solved"], result["impossible_refused"], result["possible_refused"]) == (1, 1, 0)
    assert {name: each["solved"] for name, each in result["ablations"].items()} == {"generate": 1, "no-affordance": 1}


def test_bench_saycan_compares_equal_choices(command, monkeypatch):
    monkeypatch.setattr(bench_saycan, "SKILLS", 30)
    result = command(bench_saycan, "--decisions", 1)
    assert result["same_choice"] == 1
    assert result["ratio"] == result["baseline_s"] / result["ours_s"]


def test_training_gives_an_adapter_that_lowers_the_loss(small, monkeypatch, tmp_path):
    monkeypatch.setattr(lesson, "TASKS_PER_ROOM", 2)
    monkeypatch.setattr(loop, "VALIDATION_BATCHES", 1)
    with torch.no_grad():
        before = lesson.Adapted(small, None)([0])["answer"]
    loop.train(lambda: lesson.PlannerLesson(small, None), loop.Schedule(3, 1, 2e-3), tmp_path, "")
    with torch.no_grad():
        assert lesson.Adapted(small, str(tmp_path / "adapter.safetensors"))([0])["answer"] < before


def test_training_counts_each_fitting_object_as_right(small_scorer, built_in, room, monkeypatch):
    def loss(name, *rivals):
        task = Task("I'm peckish", [f"bring the {name} to the user"], rivals=tuple((name, each) for each in rivals))
        monkeypatch.setattr(lesson.TaskWriter, "task", lambda _: task)
        with torch.no_grad():
            return lesson.room_loss(small_scorer.model, small_scorer.tokenizer, Room(room, built_in, "bin"), Random(0))

    monkeypatch.setattr(lesson, "TASKS_PER_ROOM", 1)
    assert loss("sponge", "apple") < loss("sponge") == loss("sponge", "sponge")


def test_no_evaluation_room_shares_an_object_with_training():
    files = (share_directory() / "benchmarks" / "planning").glob("*.jsonl")
    names = {item.name for file in files for case in read_cases(file) for item in case.objects}
    assert names and not names & set(vocabulary()[0].by_name)
