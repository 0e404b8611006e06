"""Train the planner's adapter for a language model: python -m embodied_ros.planning.tuning.train MODEL OUT."""

import argparse
import json
import sys
import time
from pathlib import Path
from random import Random
from typing import Any

import torch
from safetensors.torch import save_file

from embodied_ros.files import bundled, write_atomically
from embodied_ros.planning import prompt
from embodied_ros.planning.adapter import FORMAT_VERSION, Weights, attach, find_adapter, fingerprint
from embodied_ros.planning.explain import explanation, named_goals
from embodied_ros.planning.goals import rehearse
from embodied_ros.planning.model import attention_bias, load_model
from embodied_ros.planning.outcomes import PlanError
from embodied_ros.planning.settings import PlannerSettings
from embodied_ros.planning.skills import DONE, Option, load_skills
from embodied_ros.planning.tuning.rooms import Room, make_room
from embodied_ros.planning.tuning.tasks import Task, TaskWriter

TASKS_PER_ROOM = 16
SHARE_WITH_STEPS = 0.05
RANK = 4
ADAPTED_SHARE = 0.67
"""Of the layers, counted from the last. Gradients need not flow through the others."""
WARM_UP_UPDATES = 8
IGNORED = -100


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
    """Cross-entropy per task. The tasks share one sequence, in which each sees the scene and not the others."""
    tokens = tokenizer.encode(prompt.scene(room.skills, room.state))
    start = len(tokens)
    positions, owners, labels = list(range(start)), [0] * start, [IGNORED] * start
    writer = TaskWriter(random, room)
    for owner in range(1, TASKS_PER_ROOM + 1):
        task = writer.task()
        asked = prompt.scene(room.skills, room.state) + prompt.request(task.instruction)
        whole = tokenizer.encode(asked + answer(task, room, random.random() < SHARE_WITH_STEPS))
        question = len(tokenizer.encode(asked))
        tokens += whole[start:-1]
        positions += range(start, len(whole) - 1)
        owners += [owner] * (len(whole) - 1 - start)
        labels += [IGNORED] * (question - 1 - start) + whole[question:]
    owner_of, targets = torch.tensor(owners), torch.tensor(labels, device=model.device)
    visible = ((owner_of[:, None] == owner_of) | (owner_of == 0)).tril()
    scored = (targets != IGNORED).nonzero()[:, 0]
    logits = model(
        input_ids=torch.tensor([tokens], device=model.device),
        position_ids=torch.tensor([positions], device=model.device),
        attention_mask=attention_bias(visible, model),
        logits_to_keep=scored,
        use_cache=False,
    ).logits[0]
    return torch.nn.functional.cross_entropy(logits.float(), targets[scored], reduction="sum") / TASKS_PER_ROOM


def new_weights(model: Any) -> Weights:
    blocks_name, blocks = next(entry for entry in model.named_modules() if isinstance(entry[1], torch.nn.ModuleList))
    weights = {}
    for index in range(len(blocks) - round(len(blocks) * ADAPTED_SHARE), len(blocks)):
        for name, layer in blocks[index].named_modules(prefix=f"{blocks_name}.{index}"):
            if getattr(layer, "weight", torch.empty(0)).dim() == 2:
                outputs, inputs = layer.weight.shape
                weights[f"{name}.down"] = torch.randn(RANK, inputs, device=model.device) / inputs**0.5
                weights[f"{name}.up"] = torch.zeros(outputs, RANK, device=model.device)
    return weights


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="hub id or folder")
    parser.add_argument("out", type=Path, help="the .safetensors file to write; its card goes beside it")
    parser.add_argument("--rooms", type=int, default=200, help=f"one update each, on {TASKS_PER_ROOM} instructions")
    parser.add_argument("--rate", type=float, default=1e-3, help="peak learning rate")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--resume", type=Path, help="an adapter to go on from")
    args = parser.parse_args(arguments)

    torch.manual_seed(args.seed)
    random, skills = Random(args.seed), load_skills(bundled("skills.yaml"))
    model, tokenizer = load_model(PlannerSettings(model=args.model))
    start = find_adapter(model, str(args.resume)) if args.resume else new_weights(model)
    runs = json.loads(args.resume.with_suffix(".json").read_bytes())["runs"] if args.resume else []
    weights = {name: weight.float().requires_grad_() for name, weight in start.items()}
    attach(model, weights)
    optimizer = torch.optim.AdamW(weights.values(), args.rate, betas=(0.9, 0.98), weight_decay=0.0)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda done: min((done + 1) / WARM_UP_UPDATES, 1, 1.5 * (1 - done / args.rooms))
    )
    card = {"format_version": FORMAT_VERSION, "base_model": args.model, "base_fingerprint": fingerprint(model)}
    card["data"] = "Synthetic instructions from embodied_ros/planning/tuning, model-written and model-labelled."
    for done in range(1, args.rooms + 1):
        loss = room_loss(model, tokenizer, make_room(random, skills), random)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        print(f"room {done}/{args.rooms}: loss {loss.item():.2f}", file=sys.stderr, flush=True)
        if done % 10 == 0 or done == args.rooms:
            run = {"rooms": done, "rate": args.rate, "seed": args.seed, "cpu_s": round(time.process_time())}
            write_atomically(args.out.with_suffix(".json"), json.dumps(card | {"runs": [*runs, run]}, indent=2) + "\n")
            save_file({name: weight.detach().bfloat16().cpu() for name, weight in weights.items()}, args.out)


if __name__ == "__main__":
    main(sys.argv[1:])
