"""Field reports 1 to 5 and 26."""

import gc
import os
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from embodied_ros.errors import EmbodiedError
from embodied_ros.image_messages import from_image
from embodied_ros.launching.isolation import private_domain
from embodied_ros.nodes.cameras import CameraFeed
from embodied_ros.nodes.messages import to_header
from embodied_ros.nodes.runtime import BaseNode, running
from support import NUMPY_1
from support.images import FORMATS, ORDERS, PICTURE, compressed, raw


@pytest.mark.parametrize("padding", [0, 8])
@pytest.mark.parametrize("encoding", ORDERS)
def test_red_stays_red(encoding, padding):
    assert np.array_equal(from_image(raw(encoding, padding)), PICTURE)


@pytest.mark.parametrize("form", FORMATS)
def test_compressed_images_give_rgb_and_corrupt_ones_are_refused(form):
    assert np.abs(from_image(compressed(form)).astype(int) - PICTURE).mean() < 3
    with pytest.raises(EmbodiedError, match="not a colour JPEG or PNG"):
        from_image(compressed(form, cut=100))


def test_an_unknown_encoding_and_a_short_buffer_are_refused():
    with pytest.raises(EmbodiedError, match="16UC1"):
        from_image(raw("16UC1"))
    with pytest.raises(EmbodiedError, match="do not hold"):
        from_image(raw("rgb8", short=1))


def test_decoding_agrees_with_cv_bridge_under_numpy_1():
    environment = os.environ | {"PYTHONPATH": f"{NUMPY_1}:{Path(__file__).parents[1]}"}
    finished = subprocess.run([sys.executable, "-m", "support.images"], env=environment, capture_output=True, text=True)
    assert finished.stdout.startswith("1.26"), finished.stderr


@pytest.fixture(scope="module")
def node():
    with (
        private_domain() as domain,
        mock.patch.dict(os.environ, domain),
        running(lambda: BaseNode("eyes", namespace="/left")) as node,
    ):
        yield node
    gc.unfreeze()


def outcome(feed):
    try:
        feed.stamp_s()
    except EmbodiedError as error:
        return str(error)
    return ""


def publish_until(node, publisher, message, done, stamp_s=None):
    def publish():
        message.header = to_header(stamp_s or time.time())
        publisher.publish(message)
        return done()

    assert node.spin_until(publish, 10)


@pytest.mark.parametrize("reliability", [ReliabilityPolicy.RELIABLE, ReliabilityPolicy.BEST_EFFORT])
@pytest.mark.parametrize("suffix", ["", "/compressed"])
def test_frames_come_with_either_qos_and_their_absence_names_the_topic(node, reliability, suffix):
    topic = f"{reliability.name.lower()}/image_raw{suffix}"
    feed = CameraFeed(node, {"head": topic}, 0.5)
    assert outcome(feed) == f"no image has come on /left/{topic}"
    kind, message = (CompressedImage, compressed("png")) if suffix else (Image, raw("bgra8", 8))
    publisher = node.create_publisher(kind, topic, QoSProfile(depth=1, reliability=reliability))

    def matched():
        return [each.qos_profile.reliability for each in node.get_subscriptions_info_by_topic(f"/left/{topic}")] == [
            reliability
        ]

    assert node.spin_until(matched, 10)
    publish_until(node, publisher, message, lambda: not outcome(feed))
    assert np.array_equal(feed.images()["head"], PICTURE)


def test_bad_frames_are_dropped_and_a_repeated_stamp_goes_stale(node):
    feed, publisher = CameraFeed(node, {"head": "flaky"}, 0.3), node.create_publisher(Image, "flaky", 1)
    publish_until(node, publisher, raw("rgb8", short=1), lambda: "dropped: 12287 bytes" in outcome(feed))
    publish_until(node, publisher, raw("rgb8"), lambda: not outcome(feed))
    publish_until(node, publisher, raw("rgb8"), lambda: "over the limit of 0.3 s" in outcome(feed), time.time())


def test_bytes_that_are_no_message_are_skipped(node):
    feed, publisher = CameraFeed(node, {"head": "broken"}, 0.5), node.create_publisher(Image, "broken", 2)
    publish_until(node, publisher, raw("rgb8"), lambda: publisher.publish(b"\0\1\0\0") or not outcome(feed))
    assert np.array_equal(feed.images()["head"], PICTURE)
