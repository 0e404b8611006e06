"""The ways in which two cameras, or two renderers, differ on one scene."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

_LEVELS = np.arange(256) / 255
_GREY = np.full((3, 3), 1 / 3)


def recoloured(images: Sequence[NDArray[np.uint8]], random: np.random.Generator) -> NDArray[np.uint8]:
    """Stacked, with another exposure, gamma, saturation and white balance. Hues stay, since they tell objects apart."""
    gamma, gain, saturation = np.exp(random.uniform((-1.05, -0.5, -0.25), (0.2, 0.15, 0.25)))
    if random.random() < 0.3:
        gamma, gain, saturation = gamma**0.2, gain**0.2, saturation**0.2
    curve = (255 * (gain * _LEVELS**gamma).clip(0, 1)).round().astype(np.uint8)
    mix = np.exp(random.normal(0, 0.03, (3, 1))) * (_GREY + saturation * (np.eye(3) - _GREY))
    return np.stack([np.asarray(cv2.LUT(cv2.transform(image, mix), curve), np.uint8) for image in images])
