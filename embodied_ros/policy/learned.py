"""A checkpoint as a policy."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from embodied_ros.description.robot import Robot
from embodied_ros.errors import ConfigError
from embodied_ros.hardware import choose_device, frozen_dtype
from embodied_ros.motion.kinematics import Array, Kinematics
from embodied_ros.pictures import resized
from embodied_ros.policy.contract import ACTION_NAMES, DELTAS
from embodied_ros.policy.deployable import Deployable
from embodied_ros.policy.fit import require_fit, require_trained
from embodied_ros.policy.observation import Observation, checked_images
from embodied_ros.policy.settings import PolicySettings, Rt1Settings, Rt2Settings, Sight
from embodied_ros.training.checkpoint import Checkpoint


class LearnedPolicy(Deployable):
    def __init__(self, checkpoint: Checkpoint, settings: PolicySettings, model: Any, statistics: str) -> None:
        super().__init__(checkpoint.name, settings.contract, settings.robot, settings.image_size_px)
        self.checkpoint, self.settings, self.model = checkpoint, settings, model
        self._tokens = settings.tokens(statistics)
        self._device = next(model.parameters()).device

    def require_trained(self) -> None:
        require_trained(self.checkpoint)

    def require_fit(self, robot: Robot, kinematics: Kinematics) -> None:
        require_fit(self.checkpoint, self.settings, robot, kinematics)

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
    stack = np.stack([resized(each, sight.image_size_px) for each in checked_images(observation, sight.cameras)])
    state = np.multiply(observation.state, sight.uses_state)
    return torch.from_numpy(stack).to(device), torch.tensor(state, dtype=torch.float32, device=device)
