"""The three parts as one network, and rollouts from it."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from embodied_ros.errors import ConfigError
from embodied_ros.hardware import choose_device
from embodied_ros.pictures import Rgb, resized
from embodied_ros.training.checkpoint import Checkpoint
from embodied_ros.world_model.action_map import ActionMap
from embodied_ros.world_model.dynamics import Dynamics
from embodied_ros.world_model.latent_actions import LatentActions
from embodied_ros.world_model.settings import MAX_ROLLOUTS, MAX_STEPS, MAX_TEMPERATURE, WorldSettings
from embodied_ros.world_model.tokenizer import Tokenizer
from embodied_ros.world_model.transformer import Cache

Clips = NDArray[np.uint8]
"""Clips, frames, height, the cameras' widths together, and RGB."""


def require_steps(count: int) -> None:
    if not 0 < count <= MAX_STEPS:
        raise ConfigError(f"a rollout takes 1 to {MAX_STEPS} actions, not {count}")


class Genie(nn.Module):
    def __init__(self, settings: WorldSettings) -> None:
        super().__init__()
        self.tokenizer, self.actions, self.dynamics = Tokenizer(settings), LatentActions(settings), Dynamics(settings)


class WorldModel:
    """`world`, the shipped one, or a checkpoint's folder."""

    def __init__(self, name: str | Path = "world", device: str = "auto") -> None:
        self.checkpoint, self.device = Checkpoint.open(name, "world"), choose_device(device)
        self.settings = self.checkpoint.settings(WorldSettings)
        self.checkpoint.load_into(network := Genie(self.settings))
        self.network = network.to(self.device).eval()

    @property
    def action_map(self) -> ActionMap:
        if self.settings.action_map is None:
            raise ConfigError(f"checkpoint {self.checkpoint.name!r} knows no real actions; train it with --labelled")
        return self.settings.action_map

    def frame(self, views: Sequence[Rgb]) -> Rgb:
        """From an image, of any size, for each of the model's cameras or for the first few."""
        if not 0 < len(views) <= len(cameras := self.settings.cameras):
            raise ConfigError(f"{len(views)} images were given, and the world model's cameras are {', '.join(cameras)}")
        if any(each.dtype != np.uint8 or each.ndim != 3 or each.shape[2] != 3 or not each.size for each in views):
            raise ConfigError("each image must be an array of bytes, of shape (height, width, 3)")
        return np.hstack([resized(view, self.settings.image_size_px) for view in views])

    def imagine(self, views: Sequence[Rgb], actions: Any, temperature: float = 0.0, seed: int = 0) -> Iterator[Rgb]:
        """The frame after each action. With a row of actions for each of several rollouts, a stack of frames."""
        codes = self.checked(actions)
        rows = np.atleast_2d(codes)
        rollout = Rollout(self, np.repeat(self.frame(views)[None, None], len(rows), 0), None, temperature, seed)
        return (rollout.step(column)[slice(None) if codes.ndim == 2 else 0] for column in rows.T)

    def checked(self, actions: Any) -> NDArray[np.int64]:
        codes, count = np.asarray(actions), self.settings.codes
        require_steps(codes.shape[-1] if codes.ndim in (1, 2) else 0)
        if not 0 < len(np.atleast_2d(codes)) <= MAX_ROLLOUTS:
            raise ConfigError(f"a batch takes 1 to {MAX_ROLLOUTS} rollouts, not {len(codes)}")
        if (odd := codes[~np.isin(codes, range(count))]).size:
            raise ConfigError(f"unknown latent action {odd[0]}; the model's are 0 to {count - 1}")
        return codes.astype(np.int64)

    @torch.inference_mode()
    def infer(self, clips: Clips) -> NDArray[np.int64]:
        """The latent action between each frame and the next."""
        step = self.settings.context - 1
        parts = (self.tensor(clips[:, start : start + step + 1]) for start in range(0, clips.shape[1] - 1, step))
        return torch.cat([self.network.actions.infer(part) for part in parts], 1).cpu().numpy()

    @torch.inference_mode()
    def reconstruct(self, clips: Clips) -> Clips:
        tokenizer = self.network.tokenizer
        return tokenizer.decode(tokenizer.encode(self.tensor(clips))).cpu().numpy()

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.tensor(array, device=self.device)


class Rollout:
    """Goes on from the last of `prompts`' frames, for any number of steps, in constant time and memory for each.

    `actions` are those between the prompts' frames, and are inferred if they are not given.
    """

    @torch.inference_mode()
    def __init__(
        self, model: WorldModel, prompts: Clips, actions: Any = None, temperature: float = 0.0, seed: int = 0
    ) -> None:
        if not 0 <= temperature <= MAX_TEMPERATURE:
            raise ConfigError(f"the temperature must be from 0 to {MAX_TEMPERATURE:g}, not {temperature:g}")
        self._model, self._network, self._temperature = model, model.network, temperature
        self._random, context = torch.Generator().manual_seed(seed), model.settings.context
        self._caches = self._dynamics_cache, self._decoder_cache = Cache(context), Cache(context)
        first, *later = self._network.tokenizer.encode(model.tensor(prompts)).split(1, 1)
        self.frames = self._decoded(first)
        """The latest, one for each rollout."""
        for index, tokens in enumerate(later):
            actions = model.infer(prompts) if actions is None else actions
            self._guess(model.tensor(actions[:, index, None]))(tokens, torch.zeros_like(tokens[..., :1]))
            self.frames = self._advance(tokens)

    @torch.inference_mode()
    def step(self, actions: Any) -> NDArray[np.uint8]:
        """One latent action for each rollout."""
        guess = self._guess(self._model.tensor(self._model.checked(np.reshape(actions, (len(self.frames), 1)))))
        passes = self._model.settings.passes
        self.frames = self._advance(
            self._network.dynamics.sample(guess, self.tokens, passes, self._temperature, self._random)
        )
        return self.frames

    def _guess(self, codes: Tensor) -> Any:
        return partial(self._network.dynamics, self.tokens, codes, cache=self._dynamics_cache)

    def _advance(self, tokens: Tensor) -> NDArray[np.uint8]:
        for cache in self._caches:
            cache.frame += 1
        return self._decoded(tokens)

    def _decoded(self, tokens: Tensor) -> NDArray[np.uint8]:
        self.tokens = tokens
        return self._network.tokenizer.decode(tokens, self._decoder_cache)[:, 0].cpu().numpy()
