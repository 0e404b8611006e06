"""Image, question and answer data, which RT-2 is co-fine-tuned on."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import StringConstraints

from embodied_ros.config import Section, read_limited, validate
from embodied_ros.errors import ConfigError

MAX_BYTES = 500_000_000
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)]


class Question(Section):
    """One line of a JSON-lines file."""

    image: Text
    """A picture's file, relative to this one."""
    question: Text
    """As it is to be asked."""
    answer: Text
    """As it is to be given."""


def read_questions(path: Path) -> list[Question]:
    if not (questions := list(_questions(path))):
        raise ConfigError(f"{path}: the file holds no questions")
    return questions


def _questions(path: Path) -> Iterator[Question]:
    try:
        lines = read_limited(path, MAX_BYTES).decode("utf-8-sig").split("\n")
    except UnicodeError:
        raise ConfigError(f"{path}: not UTF-8 text") from None
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            question = validate(json.loads(line), Question, f"{path}, line {number}")
        except (ValueError, RecursionError) as error:
            raise ConfigError(f"{path}, line {number}: not valid JSON: {error}") from None
        if not (image := path.parent / Path(question.image).expanduser()).is_file():
            raise ConfigError(f"{path}, line {number}: there is no file {image}")
        yield question.model_copy(update={"image": str(image)})
