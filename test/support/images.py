"""One picture in each form that a camera driver sends. As a program, it compares their decoding with cv_bridge's."""

import array

import cv2
import numpy as np
from sensor_msgs.msg import CompressedImage, Image

from embodied_ros.image_messages import from_image

PICTURE = np.repeat(
    np.repeat(np.array([[[200, 9, 1], [20, 160, 40]], [[10, 30, 220], [90, 90, 90]]], np.uint8), 32, 0), 32, 1
)
ORDERS = {"rgb8": [0, 1, 2], "bgr8": [2, 1, 0], "rgba8": [0, 1, 2, 0], "bgra8": [2, 1, 0, 0]}
FORMATS = {"jpeg": ".jpg", "png": ".png", "rgb8; jpeg compressed bgr8": ".jpg", "bgr8; png compressed bgr8": ".png"}


def raw(encoding, padding=0, short=0):
    rows = np.pad(PICTURE[..., ORDERS.get(encoding, [0, 1, 2])].reshape(64, -1), ((0, 0), (0, padding)))
    return Image(
        height=64, width=64, encoding=encoding, step=rows.shape[1], data=array.array("B", rows.tobytes()[short:])
    )


def compressed(form, cut=0):
    content = cv2.imencode(FORMATS[form], PICTURE[..., ::-1])[1].tobytes()
    return CompressedImage(format=form, data=array.array("B", content[: len(content) - cut]))


if __name__ == "__main__":
    from cv_bridge import CvBridge

    for encoding, order in ORDERS.items():
        theirs = CvBridge().imgmsg_to_cv2(raw(encoding))
        assert np.array_equal(from_image(raw(encoding)), theirs[..., order[:3]]), encoding
    for form in FORMATS:
        theirs = CvBridge().compressed_imgmsg_to_cv2(compressed(form))[..., ::-1]
        assert np.abs(from_image(compressed(form)).astype(int) - theirs).max() <= 2, form
    print(np.__version__)
