"""GVL's prompt, and the reading of its answer. A prompt is a list of texts and pictures."""

import re
from collections.abc import Sequence

import numpy as np

from embodied_ros.motion.kinematics import Array
from embodied_ros.pictures import Rgb
from embodied_ros.value.clips import spread
from embodied_ros.value.judging import CannotTell, Reading, Task

Prompt = list[str | Rgb]
EXAMPLE_FRAMES = 10
ASKED_FRAMES = 8
DESCRIPTION, PERCENTAGE = "Frame Description:", "Task Completion Percentage:"
_FRAME = re.compile(r"^[^\w\n]{0,12}(?:\d{1,4}\.[^\w\n]{1,6})?Frame[ \t]{0,4}(\d{1,4})\b", re.IGNORECASE | re.MULTILINE)
_VALUE = re.compile(r"Percentages?[*: \t\n]{0,12}(-?\d{1,6}(?:\.\d{1,9})?)[ \t]{0,2}%", re.IGNORECASE)


def _named(task: Task) -> Prompt:
    text: Prompt = [f'the task "{task.text}"' if task.text else "a task"]
    return text if task.goal is None else [*text, ", which is finished when the scene looks like this:", task.goal]


def value_prompt(task: Task, anchor: Rgb, frames: Sequence[Rgb]) -> Prompt:
    prompt: Prompt = ["You are an expert roboticist. A robot is attempting ", *_named(task)]
    prompt += [
        ". For each frame of its video, estimate how much of the task is complete, from 0 to 100 percent, where 100 "
        "means fully done. The frames are in random order, so judge each by what it shows.\n"
    ]
    for number, example in enumerate(task.examples, 1):
        prompt += [f"\nExample {number}, a successful attempt, perhaps by another robot or a person:\n"]
        for index in np.random.default_rng(number).permutation(spread(len(example), EXAMPLE_FRAMES)):
            prompt += [example[index], f" {PERCENTAGE} {round(100 * index / max(1, len(example) - 1))}%\n"]
    prompt += ["\nThe scene at the start of this attempt, where the task is 0% complete:", anchor]
    prompt += [
        f"\nAnswer with one line for each of the {len(frames)} frames below, in this form:\n"
        f"Frame <number>: {DESCRIPTION} <a few words>, {PERCENTAGE} <number>%\n"
    ]
    for number, frame in enumerate(frames, 1):
        prompt += [f"\nFrame {number}:", frame]
    return prompt


def success_prompt(task: Task, frames: Sequence[Rgb]) -> Prompt:
    """Simply asking, which the paper compares GVL with."""
    shown = [frames[index] for index in spread(len(frames), ASKED_FRAMES)]
    return [
        "These frames, in order, show a robot attempting ",
        *_named(task),
        ".\n",
        *shown,
        "\nDid it succeed? Answer Yes or No.",
    ]


def parse_values(answer: str, count: int) -> Array:
    """Exactly one percentage for each frame, or CannotTell. Nothing is guessed, rescaled or filled in."""
    starts, values = list(_FRAME.finditer(answer)), dict[int, float]()
    for start, end in zip(starts, [*(each.start() for each in starts[1:]), len(answer)], strict=False):
        number, found = int(start[1]), _VALUE.findall(answer, start.end(), end)
        if not found:
            continue
        if len(found) > 1 or number in values or not 1 <= number <= count or not 0 <= float(found[0]) <= 100:
            raise CannotTell(f"the model's answer for frame {number} is repeated, unasked for, or not from 0 to 100")
        values[number] = float(found[0])
    if missing := [number for number in range(1, count + 1) if number not in values]:
        raise CannotTell(
            f"the model gave no percentage for {len(missing)} of {count} frames, the first being {missing[0]}"
        )
    return np.array([values[number] for number in range(1, count + 1)])


def as_reading(values: Array) -> Reading:
    """90% and more counts as done, and 65% and less as not."""
    return Reading(values, np.clip((values - 50) / 50, 0, 1))
