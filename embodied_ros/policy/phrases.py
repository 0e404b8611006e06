"""Other ways to ask for a dataset's tasks, so that a policy does not depend on one wording."""

from collections.abc import Sequence
from typing import Annotated, TypeVar

import numpy as np
from pydantic import Field, StringConstraints

from embodied_ros.config import Name, Section

T = TypeVar("T")
Pattern = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200, pattern=r"^[^{}]*\{\}[^{}]*$")]


class Phrases(Section):
    """`{}` stands for any words, such as an object's name."""

    rewordings: Annotated[dict[Pattern, tuple[Pattern, ...]], Field(max_length=1000)] = {}
    """For tasks that match the key: wordings that mean the same."""
    indirect: Annotated[dict[Name, tuple[Name, ...]], Field(max_length=100_000)] = {}
    """By task: requests that lead to it without naming it. `rt2` learns to write the task as its plan for these."""

    def reworded(self, task: str) -> list[str]:
        found: list[str] = []
        for pattern, others in self.rewordings.items():
            before, after = pattern.split("{}")
            if task.startswith(before) and task.removeprefix(before).endswith(after):
                found += [other.replace("{}", task.removeprefix(before).removesuffix(after)) for other in others]
        return found


def one_of(choices: Sequence[T], random: np.random.Generator) -> T:
    return choices[int(random.integers(len(choices)))]
