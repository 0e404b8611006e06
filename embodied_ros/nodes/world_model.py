"""The `world_model` node: imagines rollouts. It listens to the cameras, and so costs anything, only during a goal."""

import time
from typing import Any

import numpy as np
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from embodied_ros.action import ImagineRollout
from embodied_ros.description.robot import load_robot
from embodied_ros.errors import ConfigError, EmbodiedError
from embodied_ros.hardware import use_threads
from embodied_ros.image_messages import IMAGINED, pixels_of
from embodied_ros.nodes.actions import GoalServer, Job
from embodied_ros.nodes.cameras import Glance
from embodied_ros.nodes.images import to_image
from embodied_ros.nodes.messages import from_vector
from embodied_ros.nodes.parameters import WorldModelParameters, listed
from embodied_ros.nodes.robot_feed import read_kinematics
from embodied_ros.nodes.runtime import BaseNode, run_node
from embodied_ros.pictures import Rgb
from embodied_ros.world_model.genie import WorldModel, require_steps
from embodied_ros.world_model.settings import NAMELESS

Result = ImagineRollout.Result
MAX_TURN_RAD = 0.2
"""Over a whole rollout. The action map holds translations only, so more would be imagined wrongly."""


class _NoImage(Exception):
    pass


class WorldModelNode(BaseNode):
    def __init__(self) -> None:
        super().__init__("world_model")
        self._given = given = self.read_parameters(WorldModelParameters)
        use_threads(given.threads)
        robot, self._model = load_robot(given.robot), WorldModel(given.model, given.device)
        cameras = listed(given.cameras) or self._model.settings.cameras
        if list(cameras) == [NAMELESS] and robot.cameras:
            cameras = list(robot.cameras)[:1]
        try:
            self._topics = [*robot.camera_topics(cameras).values()]
        except ConfigError as error:
            raise ConfigError(f"{error}; set cameras to the robot's names for the model's") from None
        self._base_frame = read_kinematics(self, robot).base_frame
        next(self._model.imagine([np.zeros((32, 32, 3), np.uint8)] * len(cameras), [0]))  # The first pass is slow.
        self._frames = self.create_publisher(Image, "imagined_frames", 10)
        self._server = GoalServer(self, ImagineRollout, "imagine_rollout", self._imagine, Result.INTERNAL_ERROR)
        self.publish_diagnostics(lambda: "imagining" if self._server.busy else "idle")

    def _imagine(self, job: Job) -> Any:
        goal, result = job.request, Result()
        try:
            codes = self._model.checked(self._codes(goal)).tolist()
            given = goal.image.data or goal.image.width or goal.other_images
            views = [pixels_of(image) for image in (goal.image, *goal.other_images)] if given else self._look(job)
            frames = self._model.imagine(views, codes, goal.temperature, goal.seed)
        except _NoImage as error:
            return Result(error_code=Result.CANCELED if job.cancelled() else Result.NO_IMAGE, error_msg=str(error))
        except EmbodiedError as error:
            return Result(error_code=Result.INVALID_GOAL, error_msg=str(error))
        for step, (code, pixels) in enumerate(zip(codes, frames, strict=True)):
            if job.cancelled():
                result.error_code, result.error_msg = Result.CANCELED, "cancelled"
                break
            self._frames.publish(frame := to_image(pixels, Header(frame_id=IMAGINED)))
            job.feedback(ImagineRollout.Feedback(step=step, frame=frame))
            result.latent_actions.append(code)
            result.frames.append(frame)
        return result

    def _codes(self, goal: Any) -> list[int]:
        if bool(goal.latent_actions) == bool(goal.deltas):
            raise ConfigError("a goal needs either latent_actions or deltas")
        require_steps(len(goal.latent_actions or goal.deltas))
        if not goal.deltas:
            return list(goal.latent_actions)
        for frame in {delta.header.frame_id for delta in goal.deltas} - {"", self._base_frame}:
            raise ConfigError(f"deltas must be in the frame {self._base_frame}, not {frame[:100]!r}")
        turns_rad = np.cumsum([from_vector(delta.rotation) for delta in goal.deltas], axis=0)
        if not np.linalg.norm(turns_rad, axis=1).max() <= MAX_TURN_RAD:
            raise ConfigError(f"the deltas turn the tip by over {MAX_TURN_RAD:g} rad, and turns cannot be imagined")
        return self._model.action_map.following(np.array([from_vector(delta.translation) for delta in goal.deltas]))

    def _look(self, job: Job) -> list[Rgb]:
        """Each camera's next image."""
        deadline_s = time.monotonic() + self._given.image_wait_s
        with Glance(self, self._topics) as glance:
            while True:
                try:
                    return glance.images()
                except EmbodiedError as error:
                    if job.cancelled() or time.monotonic() > deadline_s:
                        raise _NoImage(error) from None
                time.sleep(0.005)


if __name__ == "__main__":
    run_node(WorldModelNode)
