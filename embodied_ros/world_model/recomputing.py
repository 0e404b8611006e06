"""Sampling with no cache, as the open Genie codebases do it: the reference and the baseline for `Rollout`."""

from typing import Any

import torch
from torch import Tensor

from embodied_ros.world_model.dynamics import Guess
from embodied_ros.world_model.genie import Clips, WorldModel


@torch.inference_mode()
def recomputed(model: WorldModel, prompts: Clips, actions: Any) -> tuple[Tensor, Clips]:
    """The tokens and the frames after each action, from one frame for each rollout."""
    tokenizer, dynamics, codes = model.network.tokenizer, model.network.dynamics, model.tensor(actions)
    tokens = tokenizer.encode(model.tensor(prompts))
    seen: list[Tensor] = []

    def guess(following: Tensor, known: Tensor) -> Guess:
        seen[tokens.shape[1] - 1 :] = [known]
        centre, scale, field = dynamics(
            tokens, codes[:, : len(seen)], torch.cat([tokens[:, 1:], following], 1), torch.cat(seen, 1)
        )
        return Guess(centre[:, -1:], scale[:, -1:], field)

    for _ in range(codes.shape[1]):
        frame = dynamics.sample(guess, tokens[:, -1:], model.settings.passes, 0.0, torch.Generator())
        tokens = torch.cat([tokens, frame], 1)
    return tokens[:, 1:], tokenizer.decode(tokens)[:, 1:].cpu().numpy()
