"""The `$(name argument ...)` substitutions of launch files."""

import re
from collections.abc import Callable, Iterator, Mapping

from embodied_ros.errors import ConfigError, unknown

MAX_NESTING = 20
MAX_LENGTH = 100_000
_TOKEN = re.compile(r"\\.|\$\(|[)']|\s+|.", re.DOTALL)

Functions = Mapping[str, Callable[..., str]]


def expand(text: str, functions: Functions) -> str:
    """Substitutions nest. Inside one, white space parts the arguments, except within single quotes."""
    tokens = iter(_TOKEN.findall(text))
    expanded = "".join(_call(tokens, functions, 1) if token == "$(" else _literal(token) for token in tokens)
    if len(expanded) > MAX_LENGTH:
        raise ConfigError(f"a value is longer than the limit of {MAX_LENGTH:,} characters")
    return expanded


def truth(text: str) -> bool:
    if text.lower() not in ("true", "1", "false", "0"):
        raise ConfigError(f"expected true or false, not {text!r}")
    return text.lower() in ("true", "1")


def _literal(token: str) -> str:
    return token[1:] if len(token) == 2 and token[0] == "\\" else token


def _call(tokens: Iterator[str], functions: Functions, depth: int) -> str:
    if depth > MAX_NESTING:
        raise ConfigError(f"substitutions nest deeper than the limit of {MAX_NESTING}")
    words: list[str] = []
    quoted = in_word = False
    for token in tokens:
        if token == ")" and not quoted:
            name, *arguments = words or [""]
            if name not in functions:
                raise ConfigError(unknown("substitution", name, functions))
            try:
                return functions[name](*arguments)
            except TypeError:
                raise ConfigError(f"$({name}) does not take {len(arguments)} arguments") from None
        if token.isspace() and not quoted:
            in_word = False
            continue
        if not in_word:
            words.append("")
            in_word = True
        if token == "'":
            quoted = not quoted
        else:
            words[-1] += _call(tokens, functions, depth + 1) if token == "$(" else _literal(token)
    raise ConfigError("a substitution has no closing bracket")
