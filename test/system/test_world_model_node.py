"""`world_model` beside the simulator."""

import numpy as np
import pytest
from geometry_msgs.msg import Vector3
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from embodied_ros.action import ImagineRollout
from embodied_ros.errors import EmbodiedError
from embodied_ros.image_messages import from_image, pixels_of
from embodied_ros.msg import EndEffectorDelta
from embodied_ros.nodes.images import to_image
from embodied_ros.pictures import resized
from embodied_ros.world_model.measures import psnr
from support import ROBOT, WORLD
from support.graph import ros_graph

Result = ImagineRollout.Result
GREY = to_image(np.full((48, 80, 3), 128, np.uint8), Header())
CAMERA = "head_camera/image_raw"


@pytest.fixture(scope="module")
def live():
    with ros_graph() as graph:
        graph.start_node("world_model", robot=ROBOT, use_sim_time=False, image_wait_s=5.0)
        graph.wait_for_robot("world_model", gate=False)
        yield graph


def imagine(graph, **fields):
    return graph.send(ImagineRollout, "imagine_rollout", **fields)


def test_with_no_camera_only_a_given_image_will_do(live):
    result = imagine(live, latent_actions=[0]).result()
    assert result.error_code == Result.NO_IMAGE and CAMERA in result.error_msg
    result = imagine(live, latent_actions=[0, 1], image=GREY).result()
    assert [(frame.width, frame.height) for frame in result.frames] == [(64, 64)] * 2


def test_deltas_are_imagined_from_the_cameras_which_are_then_left_alone(live):
    live.start_node("mujoco_sim", robot=ROBOT, world=WORLD)
    true = resized(from_image(live.next(Image, CAMERA)), (64, 64))
    deltas = [EndEffectorDelta(), *[EndEffectorDelta(translation=Vector3(x=0.04))] * 3]
    with live.recording(Image, "imagined_frames") as published:
        result = (goal := imagine(live, deltas=deltas)).result()
        live.wait(lambda: published and goal.feedback)
    assert result.error_code == 0, result.error_msg
    assert all(each.frame == result.frames[each.step] for each in goal.feedback)
    still, *_, moved = (pixels_of(frame)[:, :64] for frame in result.frames)
    assert psnr(still, true) > 25 > psnr(moved, true)
    with pytest.raises(EmbodiedError, match="imagined frame"):
        from_image(published[0])
    live.wait(lambda: not live.node.count_subscribers(CAMERA))


def test_a_cancel_ends_it_with_the_frames_so_far(live):
    goal = imagine(live, latent_actions=[1] * 256, image=GREY, other_images=[GREY])
    live.wait(lambda: goal.feedback)
    goal.cancel()
    result = goal.result()
    assert result.error_code == Result.CANCELED and 0 < len(result.frames) < 256


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({}, "either"),
        ({"latent_actions": [9]}, "unknown latent action 9"),
        ({"latent_actions": [0] * 257}, "not 257"),
        ({"latent_actions": [0], "image": Image(width=4, height=4, encoding="rgb8")}, "do not hold"),
        ({"latent_actions": [0], "image": GREY, "temperature": -1.0}, "temperature"),
        ({"deltas": [EndEffectorDelta(rotation=Vector3(z=1.0))]}, "turns cannot be imagined"),
        ({"deltas": [EndEffectorDelta(header=Header(frame_id="tool"))]}, "base_link"),
    ],
)
def test_a_bad_goal_is_refused(live, fields, words):
    result = imagine(live, **fields).result()
    assert result.error_code == Result.INVALID_GOAL and words in result.error_msg
