"""Verdicts, measures and parsing, with scripted estimators. The "Value parsing" field reports."""

import base64

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from embodied_ros.planning.outcomes import Verdict
from embodied_ros.value import gvl
from embodied_ros.value.alignment import threaded
from embodied_ros.value.estimators import Values
from embodied_ros.value.judging import CannotTell, Task, judge, judge_repetition
from embodied_ros.value.labels import Label, advantage_weights
from embodied_ros.value.measures import voc
from embodied_ros.value.memory import FrameMemory, NoFrames
from embodied_ros.value.settings import ValueSettings
from support.server import serving


def frames(values):
    return [np.full((16, 16, 3), value, np.uint8) for value in values]


def answer(values):
    return "\n".join(
        f"Frame {n}: Frame Description: 50% open, Task Completion Percentage: {v}%" for n, v in enumerate(values, 1)
    )


class Scripted:
    shuffles = 2

    def __init__(self, value):
        self.value = value

    def read(self, task, anchor, shuffled):
        return gvl.as_reading(
            np.array([self.value(place, frame[0, 0, 0]) for place, frame in enumerate(shuffled)], float)
        )


@given(st.lists(st.integers(0, 100), min_size=2, max_size=40))
def test_voc_is_spearmans_and_zero_for_a_constant(values):
    wanted = spearmanr(values, range(len(values)))[0] if len(set(values)) > 1 else 0
    assert voc(np.array(values)) == pytest.approx(wanted)


@given(st.lists(st.floats(0, 100).map(lambda value: round(value, 3)), min_size=1, max_size=30))
def test_percentages_survive_parsing(values):
    assert gvl.parse_values(answer(values), len(values)).tolist() == values


def test_markdown_and_another_order_are_read():
    text = "Sure!\n**Frame 2:** a cup\n* **Task Completion Percentage:** 50 %\n"
    text += "### Frame 1\nTask completion percentages:12.5%"
    assert gvl.parse_values(text + "\n3. Frame 3: like frame 1, Task Completion Percentage: 100%", 3).tolist() == [
        12.5,
        50,
        100,
    ]


@pytest.mark.parametrize(
    "text",
    [
        answer([1, 2]),
        answer([1, 2, 3, 4]),
        answer([1, 2, 101]),
        answer([1, -2, 3]),
        answer([1, "20-30", 3]),
        "I cannot.",
    ],
)
def test_an_answer_that_is_not_whole_is_no_answer(text):
    with pytest.raises(CannotTell):
        gvl.parse_values(text, 3)


@pytest.mark.parametrize(
    ("shown", "verdict", "by_voc"),
    [
        ([0, 12, 50, 80, 100], Verdict.SUCCESS, Verdict.SUCCESS),
        ([0, 1, 2, 3, 4], Verdict.FAILURE, Verdict.SUCCESS),
        ([0, 50, 80, 95, 10], Verdict.FAILURE, Verdict.FAILURE),
        ([0, 20, 40, 60, 80], Verdict.UNKNOWN, Verdict.SUCCESS),
        ([99, 90, 50, 10, 95], Verdict.UNKNOWN, Verdict.FAILURE),
        ([100] * 5, Verdict.UNKNOWN, Verdict.UNKNOWN),
        ([100], Verdict.UNKNOWN, Verdict.UNKNOWN),
    ],
)
def test_success_needs_completion_as_well_as_order(shown, verdict, by_voc):
    honest = Scripted(lambda _, seen: seen)
    assert [judge(honest, Task("x"), frames(shown), rule).verdict for rule in ("completion", "voc")] == [
        verdict,
        by_voc,
    ]


def test_an_estimator_that_counts_upward_is_found_out():
    found = judge(Scripted(lambda place, _: 100 * place / 29), Task("x"), frames(range(30)))
    assert (found.verdict, found.reason) == (Verdict.UNKNOWN, "the values change with the shuffle")


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ((200, {"choices": [{"message": {"content": None, "refusal": "No."}}]}), "refused"),
        ((200, {"choices": [{"message": {"content": answer([1, 2, 3])}}]}), "no percentage for 1 of 4"),
        ((503, {}), "answered 503"),
        ((400, {"error": "too many images"}), "too many images"),
    ],
)
def test_a_server_that_fails_or_refuses_gives_unknown(reply, reason):
    with serving() as server:
        server.answer = lambda _: reply
        found = Values(ValueSettings(vlm="big", server_url=server.url)).judge(Task("x"), frames(range(4)))
    assert found.verdict is Verdict.UNKNOWN and reason in found.reason


def test_a_server_gets_the_goal_the_examples_the_anchor_and_shuffled_frames():
    def brightness(request):
        urls = [part["image_url"]["url"] for part in request["messages"][0]["content"] if part["type"] == "image_url"]
        return [
            int(cv2.imdecode(np.frombuffer(base64.b64decode(url.split(",")[1]), np.uint8), 0)[0, 0]) for url in urls
        ]

    shown, task = [0, 20, 40, 60, 80, 100], Task(goal=frames([250])[0], examples=[frames([201, 202, 203, 204])])
    with serving() as server:
        server.answer = lambda request: (200, {"choices": [{"message": {"content": answer(brightness(request)[-6:])}}]})
        found = Values(ValueSettings(vlm="big", server_url=server.url)).judge(task, frames(shown))
    assert (found.verdict, found.values) == (Verdict.SUCCESS, tuple(shown))
    first, second = (brightness(request) for _, _, request in server.requests)
    assert (first[0], sorted(first[1:5]), first[5]) == (250, [201, 202, 203, 204], 0)
    assert shown != first[6:] != second[6:]


@pytest.mark.parametrize(
    ("cycles", "moving", "verdict"),
    [(6, 1, Verdict.SUCCESS), (6, 0.35, Verdict.FAILURE), (0.5, 1, Verdict.FAILURE), (0, 1, Verdict.FAILURE)],
)
def test_wiping_is_told_from_stalling(cycles, moving, verdict):
    clip = np.random.default_rng(0).integers(100, 110, (100, 48, 64, 3), np.uint8)
    for frame, share in zip(clip, np.linspace(0, 1, 100).clip(max=moving), strict=True):
        left = round(26 - 20 * np.cos(2 * np.pi * cycles * share))
        frame[15:35, left : left + 12] = 250
    assert judge_repetition(list(clip)).verdict is verdict


@given(st.permutations(range(1, 12)))
def test_points_on_a_curve_are_threaded_in_any_order(order):
    angles = np.array([0, *order]) * 0.4
    points = np.stack([np.cos(angles), np.sin(angles)], 1)
    assert angles[threaded(np.square(points[:, None] - points).sum(-1))].tolist() == sorted(angles)


def test_steps_that_gain_weigh_more_than_steps_that_lose():
    label = Label(source="", verdict="failure", reason="", voc=0, values=(0, 10, 10, 0, 100))
    assert advantage_weights(label, 5, 10) == pytest.approx([np.e, 1, 1 / np.e, 20, 1])


def test_the_memory_is_bounded_and_judges_only_what_it_covers():
    memory = FrameMemory(max_bytes=20_000, max_gap_s=0.5)
    for index, frame in enumerate(frames(range(200))):
        memory.add(index / 5, frame)
    assert [int(each[0, 0, 0]) for each in memory.between(37.1, 38.9, 3)] == [185, 190, 195]
    for span, cause in (((1, 39), "start"), ((38, 39.9), "after the attempt ended")):
        with pytest.raises(NoFrames, match=cause):
            memory.between(*span, 3)
