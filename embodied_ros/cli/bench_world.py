"""`embodied-ros bench world`: rollouts with the temporal cache, beside recomputing the context for each pass."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from embodied_ros.cli.options import count
from embodied_ros.cli.world_options import add_start, add_world_model, read_start
from embodied_ros.world_model.genie import Rollout, WorldModel
from embodied_ros.world_model.recomputing import recomputed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_start(parser)
    parser.add_argument("--rollouts", type=count, default=8, help="in one batch; default: %(default)s")
    add_world_model(parser)


def run(args: argparse.Namespace) -> dict[str, Any]:
    """From one frame until the context is full. Both ways make the tokens and the pictures."""
    model = WorldModel(args.model, args.device)
    frame, steps = model.frame(read_start(args, model, 0)[0]), model.settings.context
    codes = model.checked(np.random.default_rng(args.seed).integers(model.settings.codes, size=(args.rollouts, steps)))
    prompts = np.repeat(frame[None, None], args.rollouts, 0)

    def cached(rollouts: int) -> Tensor:
        rollout, tokens = Rollout(model, prompts[:rollouts]), []
        for column in codes[:rollouts].T:
            rollout.step(column)
            tokens.append(rollout.tokens)
        return torch.cat(tokens, 1)

    def plain(rollouts: int) -> Tensor:
        return recomputed(model, prompts[:rollouts], codes[:rollouts])[0]

    (ours_s, ours), (baseline_s, theirs), (one_s, _), (plain_one_s, _) = (
        _timed(partial(way, rollouts)) for rollouts in (args.rollouts, 1) for way in (cached, plain)
    )
    result = {"ours_s": ours_s, "baseline_s": baseline_s, "ratio": baseline_s / ours_s}
    result |= {"single_ratio": plain_one_s / one_s, "frames_per_s": steps / one_s}
    result["same_tokens"] = float((ours == theirs).all(-1).float().mean())
    print(f"{args.rollouts} rollouts of {steps} frames: {ours_s:.3f} s, or recomputed {baseline_s:.3f} s")
    print(", ".join(f"{name.replace('_', ' ')} {value:.4g}" for name, value in list(result.items())[2:]))
    return result


def _timed(work: Callable[[], Tensor]) -> tuple[float, Tensor]:
    times_s = []
    for _ in range(3):
        started_s = time.perf_counter()
        tokens = work().cpu()
        times_s.append(time.perf_counter() - started_s)
    return min(times_s), tokens
