"""What the planner needs from a language model, wherever it runs."""

from collections.abc import Callable, Sequence
from typing import Protocol

from embodied_ros.planning.settings import PlannerSettings


class Scorer(Protocol):
    tuned: bool
    """It was trained on the prompt's format, and needs no examples."""
    poll: Callable[[], None]
    """Called often during work; what it raises ends the work."""

    def best(
        self, context: str, texts: Sequence[str], weights: Sequence[float], *, keep: int = 1, floor: float = 0.0
    ) -> list[tuple[int, float]]:
        """Index and probability of the `keep` texts with the highest probability times weight, best first.

        Only products above `floor` count. Each text starts with a space or punctuation; the context ends in no space.
        """

    def generate(self, context: str, max_tokens: int, stop: str) -> str:
        """The model's own most likely continuation, up to the first of the characters in `stop`."""


def load_scorer(settings: PlannerSettings) -> Scorer:
    """Imports torch only for a model that runs here."""
    if settings.server_url:
        from embodied_ros.planning.remote import RemoteScorer

        return RemoteScorer(settings)
    from embodied_ros.planning.local import LocalScorer

    return LocalScorer(settings)
