"""SayCan's value function: how near a skill is to success, learned by temporal differences from sparse rewards."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from embodied_ros.episodes import layout
from embodied_ros.hardware import choose_device
from embodied_ros.motion.kinematics import Array
from embodied_ros.policy.examples import stacked
from embodied_ros.policy.imitation import Lesson
from embodied_ros.policy.learned import as_tensors
from embodied_ros.policy.observation import Observation
from embodied_ros.policy.sentences import sentences
from embodied_ros.policy.settings import AffordanceSettings
from embodied_ros.policy.vision import WIDTH, Cnn, Resampler
from embodied_ros.training.checkpoint import Checkpoint

LOOK_AHEAD = 8
"""Steps from a frame to the one whose value it learns from."""
_ABSENT_TASKS = 2
_AT_START_SHARE = 0.4
"""The planner asks before a skill begins, so this share of the examples are an episode's first frames."""
_TEXTS_AT_ONCE = 64


class ValueNetwork(nn.Module):
    def __init__(self, settings: AffordanceSettings) -> None:
        super().__init__()
        self.embed = sentences(settings.text_model)
        self.cnn = Cnn(settings.cameras)
        self.resampler = Resampler(settings.cameras, settings.image_size_px, self.embed.size, 1)
        self.value = nn.Linear(WIDTH, 1)

    def values(self, maps: Tensor, state: Tensor, texts: Tensor) -> Tensor:
        """(frames, tasks), from 0 to 1."""
        tokens, _ = self.resampler(
            maps, state, texts, torch.ones(texts.shape[:2], dtype=torch.bool, device=maps.device)
        )
        return self.value(tokens).float().sigmoid().view(texts.shape[:2])

    def forward(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        """An episode rewards its own task when it succeeds. For a task whose object is absent, it is a failure."""
        pairs, count = batch["pairs"], len(batch["pairs"])
        tokens, goal = self.resampler(self.cnn(batch["images"]), batch["state"], batch["texts"], pairs)
        wanted = torch.zeros(pairs.shape, device=pairs.device)
        with torch.no_grad():
            later = self.values(self.cnn(batch["later_images"]), batch["later_state"], batch["texts"][:, :1])[:, 0]
            wanted[:, 0] = batch["discount"] * torch.where(batch["ended"], batch["reward"], later)
        errors = F.binary_cross_entropy_with_logits(
            self.value(tokens).flatten().float(), wanted[pairs], reduction="sum"
        )
        present = (batch["located"] & (batch["kinds"] != layout.ABSENT))[pairs]
        return {
            "value": errors / count,
            "target": self.resampler.target_loss(tokens, batch["targets"][pairs], present) / count,
            "pixel": self.resampler.pixel_loss(goal, batch["pixels"], batch["located"]),
        }


class AffordanceLesson(Lesson):
    kind = "affordance"
    model: ValueNetwork
    settings: AffordanceSettings

    def batch(self, shared: np.random.Generator, examples: Sequence[np.random.Generator], validation: bool) -> Any:
        drawn, later, texts, outcomes = [], [], [], []
        for random in examples:
            spot = self.examples.spot(random, validation)
            if random.random() < _AT_START_SHARE:
                spot = replace(spot, row=min(int(spot.frames.starts[spot.episode] + random.integers(2)), spot.last_row))
            after = replace(spot, row=min(spot.row + LOOK_AHEAD, spot.last_row))
            drawn.append(self.examples.at(spot, random))
            later.append(self.examples.at(after, random))
            texts.append(self.model.embed([self.reworded(text, random) for text in drawn[-1].texts]))
            success = spot.frames.dataset.episodes[spot.episode].get("success") is not False
            outcomes.append((self.settings.discount ** (after.row - spot.row), success, after.row == spot.last_row))
        batch, following = stacked(drawn), stacked(later)
        discount, reward, ended = torch.tensor(outcomes).T
        absent = batch["kinds"] == layout.ABSENT
        pairs = (absent & (absent.cumsum(1) <= _ABSENT_TASKS)).index_fill(1, torch.tensor(0), True)
        batch |= {"later_images": following["images"], "later_state": following["state"], "texts": torch.stack(texts)}
        return batch | {"pairs": pairs, "discount": discount, "reward": reward, "ended": ended > 0}


class Affordance:
    """A trained value function. The images are encoded once, however many skills are asked about."""

    def __init__(self, name: str | Path, device: str = "auto") -> None:
        self.checkpoint, self._device = Checkpoint.open(name, "affordance"), choose_device(device)
        self.settings = self.checkpoint.settings(AffordanceSettings)
        self.checkpoint.load_into(network := ValueNetwork(self.settings))
        self._network = network.to(self._device).eval()

    @torch.inference_mode()
    def values(self, observation: Observation, texts: Sequence[str]) -> Array:
        images, state = as_tensors(observation, self.settings, self._device)
        network = self._network
        maps, parts = network.cnn(images[None]), network.embed(texts).to(state).split(_TEXTS_AT_ONCE)
        return torch.cat([network.values(maps, state[None], part[None])[0] for part in parts]).cpu().numpy()
