"""A checkpoint of the `lerobot` package, with the statistics that were saved beside it."""

from typing import Any

import numpy as np
import torch
from lerobot.configs.policies import PreTrainedConfig
from lerobot.policies.factory import get_policy_class, make_pre_post_processors
from lerobot.policies.utils import prepare_observation_for_inference

from embodied_ros.errors import ConfigError, unknown
from embodied_ros.hub import loading
from embodied_ros.motion.kinematics import Array
from embodied_ros.policy.declaration import Declaration


class LeRobotPolicy:
    def __init__(self, name: str, device: torch.device, declared: Declaration) -> None:
        self._device, self._prompt_key = device, declared.prompt_key
        with loading(name, "LeRobot policy"):
            self._config = config = PreTrainedConfig.from_pretrained(name)
            config.device, config.pretrained_backbone_weights = str(device), None  # The checkpoint has its own.
            self._policy = get_policy_class(config.type).from_pretrained(name, config=config).eval()
            self._before, self._after = make_pre_post_processors(
                config, name, preprocessor_overrides={"device_processor": {"device": str(device)}}
            )
        renamed = [key for step in self._before.steps for key in getattr(step, "rename_map", ())]
        for key in {*declared.cameras, *declared.state} - {*config.input_features, *renamed}:
            raise ConfigError(f"model {name!r}: {unknown('input', key, config.input_features)}")
        if not any(getattr(step, "stats", {}).get("action") for step in self._after.steps):
            raise ConfigError(f"model {name!r} has no statistics for its actions, which would stay normalised")

    @torch.inference_mode()
    def infer(self, request: dict[str, Any]) -> Array:
        """Every kind of policy has `select_action`. After a reset it infers once, and then empties its queue."""
        arrays = {key: np.array(value) for key, value in request.items() if key != self._prompt_key}
        for part in (self._policy, self._before, self._after):
            part.reset()
        try:
            batch = self._before(prepare_observation_for_inference(arrays, self._device, request[self._prompt_key]))
            steps = range(getattr(self._config, "n_action_steps", 1))
            actions = torch.cat([self._after(self._policy.select_action(dict(batch))) for _ in steps])
        except (KeyError, ValueError, RuntimeError) as error:
            inputs = ", ".join(f"{key} {each.shape}" for key, each in self._config.input_features.items())
            raise ConfigError(f"the LeRobot policy failed with {error!r:.200}; it takes {inputs}") from None
        return actions.float().cpu().numpy()
