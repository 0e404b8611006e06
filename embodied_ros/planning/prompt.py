"""The text that the language model reads."""

import re
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files

from embodied_ros.planning.outcomes import Code, PlanError
from embodied_ros.planning.skills import DONE, Option, SkillsFile
from embodied_ros.planning.state import WorldState

MAX_INSTRUCTION_CHARACTERS = 1000
MAX_LISTED = 60
"""Of skills, of places and of objects. Past this, those that share most words with the instruction are listed."""


def examples() -> str:
    """Worked examples, for a model that has no adapter."""
    return files(__package__).joinpath("examples.txt").read_text(encoding="utf-8") + "\n"


def checked_instruction(instruction: str) -> str:
    """The instruction as one line that cannot end its quotation or spell a special token."""
    if len(instruction) > MAX_INSTRUCTION_CHARACTERS:
        message = f"the instruction has {len(instruction):,} characters; the limit is {MAX_INSTRUCTION_CHARACTERS:,}"
        raise PlanError(Code.INVALID_INSTRUCTION, message)
    printable = "".join(character if character.isprintable() else " " for character in instruction)
    line = " ".join(printable.translate(str.maketrans('"<>[]', "'()()")).split())
    if not any(character.isalnum() for character in line):
        raise PlanError(Code.INVALID_INSTRUCTION, "the instruction is empty: it has no words")
    return line


def scene(skills: SkillsFile, state: WorldState, instruction: str = "") -> str:
    """The skills, what is at each place, and the robot. What changes least comes first, to stay cached."""
    texts = [re.sub(r"\{\w+\}", "X", skill.text) for skill in skills.skills.values() if not skill.step_only]
    names = set(_listed(state.names, instruction))
    things: dict[str, list[str]] = {place: [] for place in _listed(state.places, instruction)}
    for (name, place), copies in Counter(state.objects).items():
        if name in names:
            things.setdefault(place or "somewhere", []).append(name if copies == 1 else f"{name} ({copies})")
    where = f"at the {state.robot_at}" if state.robot_at else "between places"
    hand = f"the {state.holding}" if state.holding else "nothing"
    lines = [f"Skills: {', '.join(_listed(texts, instruction))}"]
    lines += [f"At the {place}: {', '.join(there) or 'nothing'}" for place, there in things.items()]
    return "\n".join([*lines, f"The robot is {where}, holding {hand}."])


def request(instruction: str) -> str:
    """Follows the scene; the model goes on with the goals."""
    return f'\nUser: "{instruction}"\nRobot: I will'


def goal_list(texts: Sequence[str]) -> str:
    return f" {', '.join(texts)}."


STEPS = "\nSteps:"


def step(option: Option) -> str:
    return " done." if option == DONE else f" {option.text},"


def _listed(names: Sequence[str], instruction: str) -> Sequence[str]:
    if len(names) <= MAX_LISTED:
        return names
    said = _stems(instruction)

    def mention(name: str) -> float:
        stems = _stems(name)
        return len(stems & said) ** 2 / max(len(stems), 1)

    return sorted(names, key=mention, reverse=True)[:MAX_LISTED]


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[^\W_]+", text.lower())}
