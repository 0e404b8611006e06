"""Between latent actions and real ones. This file imports no torch."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from embodied_ros.config import Section, Vector3
from embodied_ros.errors import ConfigError
from embodied_ros.motion.kinematics import Array

_WAYS = (("forward", "back"), ("left", "right"), ("up", "down"))
_STILL_SHARE = 0.25
_BEHIND_STEPS = 2.5


class ActionMap(Section):
    translations_m: tuple[Vector3 | None, ...]
    """How each latent action moves the tip, in the base frame. None for one that the labelled steps never showed."""
    labelled_steps: int

    @classmethod
    def fit(cls, codes: NDArray[np.int64], translations_m: Array, count: int) -> "ActionMap":
        """The median, so that a few misread steps do not bend an action."""
        found = [translations_m[codes == code] for code in range(count)]
        medians = [np.median(each, axis=0).round(4).tolist() if len(each) else None for each in found]
        return cls(translations_m=tuple(medians), labelled_steps=len(codes))

    def real(self, codes: Iterable[int]) -> Array:
        """An action that was never shown moves nothing."""
        return np.array([self.translations_m[code] or (0.0, 0.0, 0.0) for code in codes]).reshape(-1, 3)

    @property
    def longest_m(self) -> float:
        return float(np.linalg.norm(self.real(range(len(self.translations_m))), axis=1).max())

    def way(self, code: int) -> str:
        """Its main direction in a word, or none if it was never shown."""
        if self.translations_m[code] is None:
            return ""
        (move_m,) = self.real([code])
        axis = int(np.abs(move_m).argmax())
        return "stay" if np.linalg.norm(move_m) <= _STILL_SHARE * self.longest_m else _WAYS[axis][int(move_m[axis] < 0)]

    def following(self, translations_m: Array) -> list[int]:
        """As `latent`, but it raises if the actions cannot keep up."""
        if not np.isfinite(translations_m).all():
            raise ConfigError("a delta is not finite")
        codes = self.latent(translations_m)
        behind_m = np.linalg.norm(np.cumsum(translations_m - self.real(codes), axis=0), axis=1)
        if (late := behind_m > _BEHIND_STEPS * self.longest_m).any():
            raise ConfigError(
                f"at delta {late.argmax()}, the latent actions have fallen {behind_m[late][0]:.2f} m behind; "
                f"each moves {self.longest_m:.2f} m at most, so split the deltas"
            )
        return codes

    def latent(self, translations_m: Array) -> list[int]:
        """What one action leaves over is carried to the next, so small and slanting steps add up."""
        known = [code for code, each in enumerate(self.translations_m) if each is not None]
        if not known:
            raise ConfigError("the world model's action map is empty")
        moves_m, left_m, codes = self.real(known), np.zeros(3), []
        for step_m in translations_m:
            best = int(np.linalg.norm((left_m := left_m + step_m) - moves_m, axis=1).argmin())
            left_m = left_m - moves_m[best]
            codes.append(known[best])
        return codes
