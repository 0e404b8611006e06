"""A checkpoint as a policy."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from embodied_ros.errors import ConfigError
from embodied_ros.hardware import choose_device, frozen_dtype
from embodied_ros.motion.kinematics import Array
from embodied_ros.pictures import resized
from embodied_ros.policy.contract import ACTION_NAMES, DELTAS
from embodied_ros.policy.observation import STATE_NAMES, Observation
from embodied_ros.policy.settings import PolicySettings, Rt1Settings, Rt2Settings, Sight
from embodied_ros.training.checkpoint import Checkpoint


class LearnedPolicy:
    def __init__(self, checkpoint: Checkpoint, settings: PolicySettings, model: Any, statistics: str) -> None:
        self.checkpoint, self.settings, self.model, self.contract = checkpoint, settings, model, settings.contract
        self._tokens = settings.tokens(statistics)
        self._device = next(model.parameters()).device

    @torch.inference_mode()
    def act(self, observation: Observation) -> Array:
        images, state = as_tensors(observation, self.settings, self._device)
        return self._tokens.decode(self.model.predict(images, state, observation.text).cpu().numpy())

    @torch.inference_mode()
    def candidates(self, observation: Observation, count: int, random: np.random.Generator) -> Array:
        """Chunks from one pass. The first is `act`'s; the others draw each delta from its bins."""
        shares = np.full((count, 1, len(ACTION_NAMES), 1), 0.5, np.float32)
        shares[1:, :, DELTAS] = random.uniform(0.05, 0.95, shares[1:, :, DELTAS].shape)
        images, state = as_tensors(observation, self.settings, self._device)
        bins = self.model.predict(images, state, observation.text, torch.from_numpy(shares).to(self._device))
        return self._tokens.decode(bins.cpu().numpy())


def load_policy(
    name: str | Path, device: str = "auto", statistics: str = "", token_by_token: bool = False, plan: bool = False
) -> LearnedPolicy:
    """`rt1`, `rt2` or a folder. The last two options are RT-2's: the paper's decoding, and its chain of thought."""
    checkpoint, place = Checkpoint.open(name, "rt1", "rt2"), choose_device(device)
    settings: PolicySettings
    if checkpoint.card.kind == "rt1":
        from embodied_ros.policy.rt1 import Rt1

        if token_by_token or plan:
            raise ConfigError(f"checkpoint {str(name)!r} is an rt1, which neither plans nor decodes token by token")
        model: Any = Rt1(settings := checkpoint.settings(Rt1Settings))
        checkpoint.load_into(model)
    else:
        from embodied_ros.policy.rt2 import Rt2
        from embodied_ros.policy.rt2_decoding import Rt2Decoder

        if plan and not checkpoint.settings(Rt2Settings).plans:
            raise ConfigError(f"checkpoint {str(name)!r} was trained without indirect requests, so it cannot plan")
        dtype = frozen_dtype(place)
        checkpoint.load_into(network := Rt2(settings := checkpoint.settings(Rt2Settings), dtype))
        model = Rt2Decoder(network, token_by_token, plan)
    return LearnedPolicy(checkpoint, settings, model.to(place).eval(), statistics)


def as_tensors(observation: Observation, sight: Sight, device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """The model's cameras at its size, and the state."""
    if missing := [camera for camera in sight.cameras if camera not in observation.images]:
        raise ConfigError(f"the model needs an image from the camera {missing[0]!r}")
    if np.shape(observation.state) != (len(STATE_NAMES),) or not np.isfinite(observation.state).all():
        raise ConfigError(f"the state must be {len(STATE_NAMES)} finite numbers: {', '.join(STATE_NAMES)}")
    images = [observation.images[camera] for camera in sight.cameras]
    if any(each.dtype != np.uint8 or each.ndim != 3 or each.shape[2] != 3 or not each.size for each in images):
        raise ConfigError("each image must be an array of bytes, of shape (height, width, 3)")
    stack = np.stack([resized(each, sight.image_size_px) for each in images])
    state = np.multiply(observation.state, sight.uses_state)
    return torch.from_numpy(stack).to(device), torch.tensor(state, dtype=torch.float32, device=device)
