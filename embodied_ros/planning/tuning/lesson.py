"""Training the planner's adapter for a language model, on made-up rooms."""

import json
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import safetensors.torch
import torch

from embodied_ros.files import bundled, write_atomically
from embodied_ros.planning import prompt
from embodied_ros.planning.adapter import FORMAT_VERSION, find_adapter, fingerprint
from embodied_ros.planning.explain import explanation, named_goals
from embodied_ros.planning.goals import rehearse
from embodied_ros.planning.model import attention_bias, load_model
from embodied_ros.planning.outcomes import PlanError
from embodied_ros.planning.settings import PlannerSettings
from embodied_ros.planning.skills import DONE, Option, load_skills
from embodied_ros.planning.tuning.rooms import Room, make_room
from embodied_ros.planning.tuning.tasks import Task, TaskWriter
from embodied_ros.training import lora
from embodied_ros.training.checkpoint import Run
from embodied_ros.training.loop import Group

TASKS_PER_ROOM = 20
SHARE_WITH_STEPS = 0.05
RANK = 4
ADAPTED_SHARE = 0.67
"""Of the layers, counted from the last. Gradients need not flow through the others."""


def answer(task: Task, room: Room, with_steps: bool) -> str:
    """What the model should go on with after the request."""
    if with_steps:
        # The later skills are the more particular ones ("find", "bring it"), and the first route prefers them.
        options, state = room.skills.options(room.state)[::-1], room.state
        try:
            goals = named_goals(task.goals, options, state)
            steps: list[Option] = []
            for goal in goals:
                route, state = rehearse(goal, options, state)
                steps += route
            return explanation(goals) + "".join(map(prompt.step, [*steps, DONE]))
        except PlanError:
            pass
    return prompt.goal_list(task.goals)


def room_loss(model: Any, tokenizer: Any, room: Room, random: Random) -> torch.Tensor:
    """Cross-entropy per task, where any object that fits is right.

    The tasks share one sequence, in which each sees the scene and not the others.
    """
    tokens = tokenizer.encode(prompt.scene(room.skills, room.state))
    start = len(tokens)
    positions, owners = list(range(start)), [0] * start
    right: dict[int, set[int]] = {}
    writer = TaskWriter(random, room)
    for owner in range(1, TASKS_PER_ROOM + 1):
        task = writer.task()
        asked = prompt.scene(room.skills, room.state) + prompt.request(task.instruction)
        said = answer(task, room, random.random() < SHARE_WITH_STEPS)
        whole, shift = tokenizer.encode(asked + said), len(tokens) - start - 1
        right |= {shift + at: {whole[at]} for at in range(len(tokenizer.encode(asked)), len(whole))}
        for name, rival in task.rivals:
            other = tokenizer.encode(asked + said.replace(f" the {name}", f" the {rival}", 1))
            if at := next((at for at, pair in enumerate(zip(whole, other, strict=False)) if pair[0] != pair[1]), 0):
                right[shift + at].add(other[at])
        tokens += whole[start:-1]
        positions += range(start, len(whole) - 1)
        owners += [owner] * (len(whole) - 1 - start)
    owner_of = torch.tensor(owners)
    visible = ((owner_of[:, None] == owner_of) | (owner_of == 0)).tril()
    logits = model(
        input_ids=torch.tensor([tokens], device=model.device),
        position_ids=torch.tensor([positions], device=model.device),
        attention_mask=attention_bias(visible, model),
        logits_to_keep=torch.tensor(list(right), device=model.device),
        use_cache=False,
    ).logits[0]
    allowed = torch.zeros_like(logits, dtype=torch.bool)
    for row, choices in enumerate(right.values()):
        allowed[row, list(choices)] = True
    return -logits.float().log_softmax(-1).masked_fill(~allowed, -torch.inf).logsumexp(-1).sum() / TASKS_PER_ROOM


class Adapted(torch.nn.Module):
    def __init__(self, settings: PlannerSettings, start: str | None) -> None:
        super().__init__()
        self.base, self._tokenizer = load_model(settings)
        self._skills = load_skills(bundled("skills.yaml"))
        weights = find_adapter(self.base, start) if start else {}
        name, blocks = next(entry for entry in self.base.named_modules() if isinstance(entry[1], torch.nn.ModuleList))
        for index in () if weights else range(len(blocks) - round(len(blocks) * ADAPTED_SHARE), len(blocks)):
            weights |= lora.new_weights(blocks[index], f"{name}.{index}", RANK)
        self.trained = torch.nn.ParameterList(each.float() for each in weights.values())
        self.weights = dict(zip(weights, self.trained, strict=True))
        lora.attach(self.base, self.weights)

    def forward(self, seeds: Sequence[int]) -> dict[str, torch.Tensor]:
        rooms = [(make_room(random, self._skills), random) for random in map(Random, seeds)]
        return {"answer": torch.stack([room_loss(self.base, self._tokenizer, *each) for each in rooms]).mean()}


class PlannerLesson:
    """An example is a room with TASKS_PER_ROOM instructions."""

    data = "Synthetic instructions from embodied_ros/planning/tuning, model-written and model-labelled."

    def __init__(self, settings: PlannerSettings, start: str | None) -> None:
        self.model, self.settings = Adapted(settings, start), settings.model

    def groups(self) -> Sequence[Group]:
        return [Group(list(self.model.trained), fresh=False)]

    def batch(self, shared: np.random.Generator, examples: Sequence[np.random.Generator], validation: bool) -> Any:
        return [int(random.integers(2**62)) for random in examples]

    def save(self, folder: Path, run: Run) -> None:
        card = {"format_version": FORMAT_VERSION, "base_model": self.settings}
        card |= {"base_fingerprint": fingerprint(self.model.base), "runs": [run.model_dump()]}
        weights = {name: each.detach().bfloat16().cpu() for name, each in self.model.weights.items()}
        write_atomically(folder / "adapter.safetensors", safetensors.torch.save(weights))
        write_atomically(folder / "adapter.json", json.dumps(card, indent=2) + "\n")
