"""Co-fine-tuning RT-2 on a weighted mix of episodes and questions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from embodied_ros.pictures import read_picture, resized
from embodied_ros.policy.examples import VALIDATION_EVERY, Examples
from embodied_ros.policy.imitation import Lesson, action_batch
from embodied_ros.policy.phrases import Phrases, one_of
from embodied_ros.policy.questions import Question
from embodied_ros.policy.rt2 import Rt2
from embodied_ros.policy.rt2_prompts import padded
from embodied_ros.policy.settings import Rt2Settings
from embodied_ros.training.checkpoint import Checkpoint
from embodied_ros.training.loop import Group

INDIRECT_SHARE = 0.15
"""Of the tasks that have indirect requests, spread evenly over acting at once, planning, and acting on a plan."""
TOKEN_BY_TOKEN_SHARE = 0.15
WHOLE_CHUNK_SHARE = 0.3
"""The other batches stop after half of it. Later steps run only when inference is late."""


class Rt2Lesson(Lesson):
    kind = "rt2"
    model: Rt2
    settings: Rt2Settings

    def __init__(
        self,
        model: Rt2,
        examples: Examples,
        phrases: Phrases,
        start: Checkpoint | None,
        questions: Sequence[Question],
        robot_share: float,
    ) -> None:
        if model.connector:
            model.connector.calibrate(model.vlm, examples)
        super().__init__(model, model.settings, examples, phrases, start)
        self._indirect = phrases.indirect if self.settings.plans else {}
        self._robot_share = robot_share if questions else 1.0
        held_out = questions[1::VALIDATION_EVERY]
        self._questions = {
            True: held_out or questions,
            False: [each for i, each in enumerate(questions) if i % VALIDATION_EVERY != 1],
        }
        if questions:
            self.data += f"; {len(questions)} questions, {1 - robot_share:.0%} of the mix"

    def groups(self) -> Sequence[Group]:
        named = {name: each for name, each in self.model.named_parameters() if each.requires_grad}
        pretrained = [named.pop(name) for name in list(named) if name.startswith("vlm.")]
        adapters = [named.pop(name) for name in list(named) if name.startswith("adapters.")]
        # A cut-down language model has more to relearn than a whole one.
        cut = 4.0 if self.settings.language_layers else 1.0
        return [Group(list(named.values())), Group(adapters, cut), Group(pretrained, 0.03 * cut, fresh=False)]

    def batch(self, shared: np.random.Generator, examples: Sequence[np.random.Generator], validation: bool) -> Any:
        robot = [random for random in examples if random.random() < self._robot_share]
        steps = self.settings.horizon if shared.random() < WHOLE_CHUNK_SHARE else (self.settings.horizon + 1) // 2
        batch: dict[str, Any] = {
            "size": len(examples),
            "text_losses": ["plan"] * bool(self._indirect) + ["answer"] * (self._robot_share < 1),
        }
        if robot:
            batch["robot"] = self._robot(robot, steps, validation)
        if asking := [random for random in examples if random not in robot]:
            pool, prompts = self._questions[validation], self.model.prompts
            asked = [one_of(pool, random) for random in asking]
            images = np.stack([resized(read_picture(each.image), self.settings.image_size_px) for each in asked])
            texts = padded(
                [prompts.question(each.question) for each in asked], [prompts.answer(each.answer) for each in asked]
            )
            batch["questions"] = texts | {"images": torch.from_numpy(images)}
        return batch

    def _robot(self, examples: Sequence[np.random.Generator], steps: int, validation: bool) -> dict[str, Any]:
        """The language model is prompted with one task for each frame."""
        drawn, prompts = [self.examples.draw(random, validation) for random in examples], self.model.prompts
        batch = action_batch(drawn, self.settings)
        gists, slots, asked, answers = [], [], [], []
        for example, pairs, random in zip(drawn, batch["pairs"].numpy(), examples, strict=True):
            choices = np.flatnonzero(pairs)
            slots.append(slot := int(choices[-1 if random.random() < 0.25 else 0]))
            texts, task = [self.reworded(text, random) for text in example.texts], example.texts[slot]
            prompt, answer = prompts.for_action(texts[slot]), list[int]()
            if self._indirect.get(task) and random.random() < INDIRECT_SHARE:
                request = one_of(self._indirect[task], random)
                texts[slot], prompt, answer = (
                    (request, prompts.for_action(request), []),
                    (request, prompts.for_plan(request), prompts.plan(task)),
                    (task, prompts.for_action(request, task), []),
                )[random.integers(3)]
            gists.append(torch.stack([prompts.gist(text) for text in texts]))
            asked.append(prompt)
            answers.append(answer)
        frames = torch.arange(len(drawn))
        acting = frames[torch.tensor([not answer for answer in answers])]
        bins = batch["bins"][frames, slots, :steps].flatten(1)[acting]
        return (
            batch
            | padded(asked, answers, bins.shape[1] - 1)
            | {
                "texts": torch.stack(gists),
                "prompted": batch["pairs"].flatten().cumsum(0).view_as(batch["pairs"])[frames, slots] - 1,
                "acting": acting,
                "answers": bins,
                "prompt_ends": torch.tensor([len(prompt) - 1 for prompt in asked])[acting],
                "parallel": torch.tensor([random.random() > TOKEN_BY_TOKEN_SHARE for random in examples])[acting],
            }
        )
