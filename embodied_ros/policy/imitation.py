"""Training RT-1 by imitation, and what RT-2's training shares with it."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from embodied_ros.episodes import layout
from embodied_ros.policy.examples import Example, Examples, stacked
from embodied_ros.policy.phrases import Phrases, one_of
from embodied_ros.policy.rt1 import Rt1
from embodied_ros.policy.settings import PolicySettings, Rt1Settings, Sight
from embodied_ros.training.checkpoint import Checkpoint, Run, learned_state, save_checkpoint
from embodied_ros.training.loop import Group

ACTED_TASKS = 2
"""Actions are learned for so many of a frame's tasks, and for the others only where their goal is."""
REWORDED_SHARE = 0.4


class Lesson:
    """A `Job` that learns from episodes, perhaps going on from a checkpoint."""

    kind: str

    def __init__(
        self, model: torch.nn.Module, settings: Sight, examples: Examples, phrases: Phrases, start: Checkpoint | None
    ) -> None:
        self.model, self.settings, self.examples, self.data = model, settings, examples, examples.summary
        self._rewordings = cache(phrases.reworded)
        self._earlier = start.card.runs if start else ()
        if start:
            start.start(model)

    def groups(self) -> Sequence[Group]:
        return [Group([each for each in self.model.parameters() if each.requires_grad])]

    def save(self, folder: Path, run: Run) -> None:
        state = {key: each.half() if each.requires_grad else each for key, each in learned_state(self.model).items()}
        save_checkpoint(folder, self.kind, self.settings, state, (*self._earlier, run))

    def reworded(self, task: str, random: np.random.Generator) -> str:
        others = self._rewordings(task)
        return one_of(others, random) if others and random.random() < REWORDED_SHARE else task


def action_batch(drawn: Sequence[Example], settings: PolicySettings) -> dict[str, Any]:
    batch = stacked(drawn)
    batch["pairs"] = batch["kinds"] == layout.ADVISED
    batch["pairs"] &= batch["pairs"].cumsum(1) <= ACTED_TASKS
    return batch | {"bins": torch.from_numpy(settings.tokens().encode(np.stack([each.actions for each in drawn])))}


class Rt1Lesson(Lesson):
    kind = "rt1"
    model: Rt1
    settings: Rt1Settings

    def batch(self, shared: np.random.Generator, examples: Sequence[np.random.Generator], validation: bool) -> Any:
        drawn = [self.examples.draw(random, validation) for random in examples]
        texts = [
            [self.reworded(text, random) for text in each.texts] for each, random in zip(drawn, examples, strict=True)
        ]
        return action_batch(drawn, self.settings) | {"texts": torch.stack([self.model.embed(each) for each in texts])}
