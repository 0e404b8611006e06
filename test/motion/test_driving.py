import math

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from embodied_ros.description.world import Furniture
from embodied_ros.motion.driver import Driver
from embodied_ros.motion.planar import Pose2, wrap
from embodied_ros.motion.routes import Routes
from embodied_ros.sim.odometry import DriftingOdometry


def gap_m(world, x, y):
    return min(
        math.hypot(
            *(
                max(abs(at - centre) - size / 2, 0)
                for at, centre, size in zip((x, y), piece.centre_m, piece.size_m, strict=False)
            )
        )
        for piece in world.furniture.values()
    )


@given(st.floats(-2, 2), st.floats(-1.2, 2.5), st.floats(-3.1, 3.1), st.integers(0, 4))
@settings(max_examples=60)
def test_the_base_reaches_any_place_without_touching_furniture(robot, world, x, y, heading, index):
    assume(gap_m(world, x, y) > robot.base.radius_m + 0.05)
    goal, pose = Pose2(*list(world.places.values())[index].pose), Pose2(x, y, heading)
    (route,) = Routes(world, robot.base.radius_m).find(np.array([x, y]), np.array([goal[:2]]))
    assert route is not None
    driver = Driver(robot.base, route, goal.heading_rad)
    for _ in range(1000):
        if (velocity := driver.velocity(pose)) is None:
            break
        pose = Pose2.of(pose.in_space() * Pose2(0.05 * velocity.forward_m_s, 0, 0.05 * velocity.turn_rad_s).in_space())
        assert gap_m(world, *pose[:2]) > robot.base.radius_m
    assert math.dist(pose[:2], goal[:2]) < 0.03
    assert abs(wrap(pose.heading_rad - goal.heading_rad)) < 0.02


def test_a_wall_leaves_no_route_and_an_empty_room_a_straight_one(world):
    start, goals = np.array([0.0, -0.9]), np.array([[0.9, 1.9]])
    wall = {"wall": Furniture(centre_m=(0, 1.2), size_m=(5.2, 0.1, 1))}
    assert Routes(world.model_copy(update={"furniture": world.furniture | wall}), 0.28).find(start, goals) == [None]
    assert Routes(world.model_copy(update={"furniture": {}}), 0.28).find(start, goals)[0].tolist() == goals.tolist()


def test_odometry_drifts_as_stated():
    odometry = DriftingOdometry(Pose2(0, 0, 0), 0.02)
    *_, end = (Pose2.of(odometry.update(Pose2(x, 0, 0).in_space())) for x in np.linspace(0, 2, 200))
    assert end == pytest.approx((2.04, 0.04, 0.04), abs=0.002)
