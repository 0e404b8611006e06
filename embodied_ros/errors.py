"""Errors that a user can act on. The command line and the nodes print them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

CANNOT_START = 2
"""The exit status for bad input or configuration. Starting again would not help."""


class EmbodiedError(Exception):
    """The message names the cause and, where there is one, what to change."""


class ConfigError(EmbodiedError):
    """A file or parameter that the user wrote cannot be used."""


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """A message for a name that is not among `known`, with the closest match or else the choices."""
    choices = sorted(known)
    if close := get_close_matches(name, choices, n=1):
        return f"unknown {kind} {name!r}; did you mean {close[0]!r}?"
    listed = ", ".join(choices[:30]) + (", ..." if len(choices) > 30 else "")
    return f"unknown {kind} {name[:100]!r}; the choices are: {listed or 'none'}"
