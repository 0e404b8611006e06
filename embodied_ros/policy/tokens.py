"""Actions as tokens: each of the eight numbers falls into one of 256 bins."""

from collections.abc import Collection
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from embodied_ros.config import Section
from embodied_ros.errors import ConfigError, unknown
from embodied_ros.motion.kinematics import Array
from embodied_ros.policy.contract import DELTAS

BINS = 256
Scheme = Literal["rt1", "openvla"]
Eight = Annotated[tuple[float, ...], Field(min_length=8, max_length=8)]
_EDGES = np.linspace(-1, 1, BINS)


class Statistics(Section):
    """The range that the bins span, in the action contract's units."""

    low: Eight
    high: Eight

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if any(low >= high for low, high in zip(self.low, self.high, strict=True)):
            raise ValueError("each low must be below its high")
        return self

    @classmethod
    def of(cls, actions: Array, scheme: Scheme) -> "Statistics":
        """RT-1 spans the extremes. OpenVLA spans the deltas' 1% and 99% quantiles, and leaves the rest unscaled."""
        low, high = actions.min(axis=0).astype(float), actions.max(axis=0).astype(float)
        if scheme == "openvla":
            low, high = np.minimum(low, -1), np.maximum(high, 1)
            low[DELTAS], high[DELTAS] = np.quantile(actions[:, DELTAS], [0.01, 0.99], axis=0)
        return cls(low=low.round(6).tolist(), high=np.maximum(high, low + 1e-4).round(6).tolist())


def chosen_key(key: str, known: Collection[str]) -> str:
    """Of a checkpoint's action statistics. It may be left out if there is only one."""
    if not key and len(known) > 1:
        raise ConfigError(f"the checkpoint has several action statistics; choose from: {', '.join(known)}")
    if (key := key or next(iter(known), "")) not in known:
        raise ConfigError(unknown("action statistics", key, known))
    return key


class ActionTokens:
    def __init__(self, scheme: Scheme, statistics: Statistics) -> None:
        self._scheme = scheme
        self._low, self._span = np.array(statistics.low), np.subtract(statistics.high, statistics.low)

    def encode(self, actions: Array) -> NDArray[np.int64]:
        share = np.clip((actions - self._low) / self._span, 0, 1)
        return (
            (share * (BINS - 1)).astype(np.int64) if self._scheme == "rt1" else np.digitize(2 * share - 1, _EDGES) - 1
        )

    def decode(self, bins: NDArray[np.int64]) -> Array:
        """RT-1 gives a bin's lower edge. OpenVLA's 256 edges have 255 centres, so its last two bins are one."""
        position = bins if self._scheme == "rt1" else np.minimum(bins, BINS - 2) + 0.5
        return np.asarray(self._low + self._span * position / (BINS - 1))
