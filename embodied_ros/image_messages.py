"""The pixels of an `Image` or a `CompressedImage`, from rclpy or from a bag, without cv_bridge."""

import io
from typing import Any

import cv2
import numpy as np
from PIL import Image as Picture

from embodied_ros.errors import EmbodiedError, unknown
from embodied_ros.pictures import Rgb

COMPRESSED = "/compressed"
IMAGINED = "imagined"
"""The frame_id of the world model's frames."""
MAX_PIXELS = 40_000_000

_ENCODINGS = {
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "mono8": (1, cv2.COLOR_GRAY2RGB),
    "yuv422": (2, cv2.COLOR_YUV2RGB_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2RGB_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2RGB_YUY2),
}
"""Bytes for each pixel, and the conversion to RGB."""


def from_image(message: Any) -> Rgb:
    """Of a camera's."""
    if message.header.frame_id == IMAGINED:
        raise EmbodiedError("an imagined frame is not a camera's image")
    return pixels_of(message)


def pixels_of(message: Any) -> Rgb:
    if hasattr(message, "format"):
        return _decompressed(message)
    if message.encoding not in _ENCODINGS:
        raise EmbodiedError(unknown("image encoding", message.encoding, _ENCODINGS))
    depth, conversion = _ENCODINGS[message.encoding]
    height, width, step = message.height, message.width, message.step
    if not 0 < width * depth <= step or not 0 < height * step <= len(message.data) or (depth == 2 and width % 2):
        raise EmbodiedError(f"{len(message.data)} bytes do not hold a {width}x{height} image with rows of {step}")
    rows = np.frombuffer(message.data, np.uint8, height * step).reshape(height, step)
    pixels = np.ascontiguousarray(rows[:, : width * depth]).reshape(height, width, depth)
    return pixels if conversion is None else np.asarray(cv2.cvtColor(pixels, conversion), np.uint8)


def _decompressed(message: Any) -> Rgb:
    """The file's own header tells JPEG from PNG. Pillow refuses a truncated one, which OpenCV would fill with grey."""
    try:
        picture = Picture.open(io.BytesIO(message.data), formats=("JPEG", "PNG"))
        if picture.width * picture.height > MAX_PIXELS or picture.mode not in ("RGB", "RGBA", "L", "P"):
            raise ValueError(f"it is {picture.width}x{picture.height} of mode {picture.mode}")
        pixels = np.array(picture.convert("RGB"))
    except (OSError, ValueError, SyntaxError, Picture.DecompressionBombError) as error:
        raise EmbodiedError(
            f"a {message.format[:60]!r} image is not a colour JPEG or PNG that can be read: {error}"
        ) from None
    # OpenCV wrote the file from what it took for BGR. If the format says that it was RGB, red and blue are swapped.
    return np.ascontiguousarray(pixels[..., ::-1]) if "compressed rgb" in message.format else pixels
