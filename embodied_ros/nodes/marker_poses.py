"""The `marker_poses` node: `object_poses` from the markers that one camera sees."""

import time

import cv2
import numpy as np
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from embodied_ros.config import load_yaml
from embodied_ros.description.robot import load_robot
from embodied_ros.description.world import World
from embodied_ros.errors import ConfigError, EmbodiedError, unknown
from embodied_ros.image_messages import from_image
from embodied_ros.msg import ObjectPoses
from embodied_ros.nodes.images import camera_info_topic, image_type
from embodied_ros.nodes.messages import to_object_poses
from embodied_ros.nodes.parameters import MarkerParameters
from embodied_ros.nodes.robot_feed import read_kinematics
from embodied_ros.nodes.robot_view import RobotView
from embodied_ros.nodes.runtime import LATEST, BaseNode, run_node
from embodied_ros.pictures import Rgb
from embodied_ros.skills.markers import MarkerDetector

_DISTORTION_MODELS = ("", "plumb_bob", "rational_polynomial")


class MarkerPoses(BaseNode):
    def __init__(self) -> None:
        super().__init__("marker_poses")
        parameters = self.read_parameters(MarkerParameters)
        self._robot = robot = load_robot(parameters.robot)
        if parameters.camera not in robot.cameras:
            raise ConfigError(unknown("camera", parameters.camera, robot.cameras))
        self._camera = robot.cameras[parameters.camera]
        self._detector = MarkerDetector(load_yaml(parameters.world, World))
        cv2.setNumThreads(1)
        self._view = RobotView(self, robot, read_kinematics(self, robot))
        self._period_s = 1 / parameters.rate_hz
        self._info: CameraInfo | None = None
        self._searched_s = 0.0
        self._outcome: list[str] | EmbodiedError = []
        self._poses = self.create_publisher(ObjectPoses, "object_poses", 1)
        self.create_subscription(CameraInfo, camera_info_topic(self._camera.topic), self._on_info, LATEST)
        self.create_subscription(image_type(self._camera.topic), self._camera.topic, self._on_image, LATEST)
        self.publish_diagnostics(self._diagnose)

    def _on_info(self, message: CameraInfo) -> None:
        self._info = message

    def _on_image(self, image: Image) -> None:
        if time.monotonic() - self._searched_s < 0.8 * self._period_s:
            return
        self._searched_s = time.monotonic()
        try:
            info = self._calibration(pixels := from_image(image))
            camera = self._view.frame_pose(self._camera.frame)
            poses = self._detector.detect(pixels, np.reshape(info.k, (3, 3)), np.array(info.d), camera)
        except EmbodiedError as error:
            self._outcome = error
            return
        self._outcome = sorted(poses)
        self._poses.publish(to_object_poses(poses, Header(stamp=image.header.stamp, frame_id=self._robot.base_frame)))

    def _calibration(self, pixels: Rgb) -> CameraInfo:
        height, width, _ = pixels.shape
        info, topic = self._info, self.resolve_topic_name(camera_info_topic(self._camera.topic))
        if info is None or not info.k[0] > 0:
            raise EmbodiedError(f"no calibration has come on {topic}")
        if (info.width, info.height) != (width, height):
            raise EmbodiedError(f"{topic} is for {info.width}x{info.height}, not {width}x{height}")
        if info.distortion_model not in _DISTORTION_MODELS or len(info.d) not in (0, 4, 5, 8, 12, 14):
            raise EmbodiedError(
                f"{topic} has {len(info.d)} coefficients of {info.distortion_model}; use a rectified image"
            )
        return info

    def _diagnose(self) -> str:
        if time.monotonic() - self._searched_s > self._robot.watchdog.object_poses_s:
            raise EmbodiedError(f"no image is coming on {self.resolve_topic_name(self._camera.topic)}")
        if isinstance(self._outcome, EmbodiedError):
            raise self._outcome
        return f"sees {', '.join(self._outcome) or 'no marker'}"


if __name__ == "__main__":
    run_node(MarkerPoses)
