"""RGB arrays as `sensor_msgs` images, without cv_bridge."""

import array
import posixpath

import cv2
import numpy as np
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from embodied_ros.image_messages import COMPRESSED
from embodied_ros.pictures import Rgb


def image_type(topic: str) -> type[Image] | type[CompressedImage]:
    """By image_transport's naming."""
    return CompressedImage if topic.endswith(COMPRESSED) else Image


def to_compressed(pixels: Rgb, header: Header) -> CompressedImage:
    message = CompressedImage(header=header, format="rgb8; jpeg compressed bgr8")
    message.data = array.array("B", cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1].tobytes())
    return message


def to_image(pixels: Rgb, header: Header) -> Image:
    height, width, _ = pixels.shape
    message = Image(header=header, height=height, width=width, encoding="rgb8", step=3 * width)
    message.data = array.array("B", pixels.tobytes())  # Anything else is checked byte by byte.
    return message


def camera_info_topic(image_topic: str) -> str:
    return posixpath.join(posixpath.dirname(image_topic.removesuffix(COMPRESSED)), "camera_info")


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
