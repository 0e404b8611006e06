"""OpenVLA's action tokens and statistics."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from embodied_ros.config import read_json
from embodied_ros.errors import ConfigError, EmbodiedError
from embodied_ros.motion.kinematics import Array
from embodied_ros.policy.tokens import BINS, ActionTokens, Statistics, chosen_key


class OpenVlaActions:
    def __init__(self, folder: Path, key: str) -> None:
        """Fine-tuning leaves its own statistics in a file beside the configuration, which keeps the base model's."""
        config, own = read_json(folder / "config.json"), folder / "dataset_statistics.json"
        try:
            known = read_json(own) if own.exists() else config["norm_stats"]
            action = known[chosen_key(key, known)]["action"]
            scaled = action.get("mask", True)
            low, high = np.where(scaled, action["q01"], -1.0), np.where(scaled, action["q99"], 1.0)
            self._end = config["text_config"]["vocab_size"] - config["pad_to_multiple_of"]
        except (KeyError, TypeError, ValueError) as error:
            raise ConfigError(f"{folder}: not an OpenVLA checkpoint with action statistics: {error!r}") from None
        if low.shape != (7,) or config.get("n_action_bins", BINS) != BINS:
            raise ConfigError(f"{folder}: its actions are not 7 numbers in {BINS} bins")
        self.count = len(low)
        low, high = np.append(0.0, low), np.append(1.0, np.maximum(high, low + 1e-12))
        self._tokens = ActionTokens("openvla", Statistics(low=low.tolist(), high=high.tolist()))

    def decode(self, ids: Sequence[int]) -> Array:
        """The vocabulary's last token is the lowest bin. OpenVLA itself would take any word for the largest step."""
        bins = self._end - 1 - np.array(ids)
        if not ((bins >= 0) & (bins < BINS)).all():
            raise EmbodiedError("OpenVLA answered with a token that is no action")
        return self._tokens.decode(np.append(0, bins))[1:]
