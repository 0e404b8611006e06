"""Between `sensor_msgs` images and RGB arrays, without cv_bridge."""

import array
import posixpath

import numpy as np
from numpy.typing import NDArray
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from embodied_ros.errors import EmbodiedError, unknown

Rgb = NDArray[np.uint8]

_CHANNELS = {
    "rgb8": (3, [0, 1, 2]),
    "bgr8": (3, [2, 1, 0]),
    "rgba8": (4, [0, 1, 2]),
    "bgra8": (4, [2, 1, 0]),
    "mono8": (1, [0, 0, 0]),
}
"""Bytes for each pixel, and which of them are red, green and blue."""


def to_image(pixels: Rgb, header: Header) -> Image:
    height, width, _ = pixels.shape
    message = Image(header=header, height=height, width=width, encoding="rgb8", step=3 * width)
    message.data = array.array("B", pixels.tobytes())  # Anything else is checked byte by byte.
    return message


def from_image(message: Image) -> Rgb:
    if message.encoding not in _CHANNELS:
        raise EmbodiedError(unknown("image encoding", message.encoding, _CHANNELS))
    depth, order = _CHANNELS[message.encoding]
    height, width, step = message.height, message.width, message.step
    if not 0 < width * depth <= step or not 0 < height * step <= len(message.data):
        raise EmbodiedError(f"{len(message.data)} bytes do not hold a {width}x{height} image with rows of {step}")
    rows = np.frombuffer(message.data, np.uint8, height * step).reshape(height, step)
    return rows[:, : width * depth].reshape(height, width, depth).take(order, axis=2)


def camera_info_topic(image_topic: str) -> str:
    return posixpath.join(posixpath.dirname(image_topic), "camera_info")


def pinhole_info(size_px: tuple[int, int], fov_deg: float, header: Header) -> CameraInfo:
    """Of an ideal camera with this vertical field of view."""
    width, height = size_px
    focal, x, y = float(height / 2 / np.tan(np.radians(fov_deg) / 2)), (width - 1) / 2, (height - 1) / 2
    return CameraInfo(
        header=header,
        width=width,
        height=height,
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=[focal, 0.0, x, 0.0, focal, y, 0.0, 0.0, 1.0],
        r=np.eye(3).ravel(),
        p=[focal, 0.0, x, 0.0, 0.0, focal, y, 0.0, 0.0, 0.0, 1.0, 0.0],
    )
