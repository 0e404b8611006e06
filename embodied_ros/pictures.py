"""Images as arrays."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from embodied_ros.errors import ConfigError

Rgb = NDArray[np.uint8]
"""Height, width, and red, green and blue."""
PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".webp")
SHARP_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 95, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
"""With colour at full resolution."""


def resized(image: Rgb, size_px: tuple[int, int]) -> Rgb:
    """The whole image at this width and height. Recording, training and running all scale with this."""
    if image.shape[1::-1] == size_px:
        return image
    return np.asarray(cv2.resize(image, size_px, interpolation=cv2.INTER_AREA), np.uint8)


def shrunk(image: Rgb, side_px: int) -> Rgb:
    """In proportion, with no side longer than this."""
    scale = min(1.0, side_px / max(image.shape[:2]))
    return resized(image, (max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale))))


def enlarged(image: Rgb, height_px: int = 192) -> Rgb:
    """By a whole factor, without smoothing."""
    scale = max(1, height_px // len(image))
    return image.repeat(scale, 0).repeat(scale, 1)


def captioned(image: Rgb, text: str) -> Rgb:
    """Under a line of text, and enlarged if it is small."""
    picture = np.pad(enlarged(image), ((22, 2), (2, 2), (0, 0)))
    cv2.putText(picture, text[:200], (4, 16), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (255, 255, 255), 1, cv2.LINE_AA)
    return picture


def read_picture(path: Path | str) -> Rgb:
    if not Path(path).is_file() or (pixels := cv2.imread(str(path), cv2.IMREAD_COLOR)) is None:
        raise ConfigError(f"{path}: not a picture that can be read")
    return np.ascontiguousarray(pixels[..., ::-1], np.uint8)
