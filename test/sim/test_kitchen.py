"""The simulator, the gate and the skills, stepped in one process."""

import itertools

import numpy as np
import pinocchio as pin
import pytest

from embodied_ros.config import load_yaml
from embodied_ros.description.robot import load_robot
from embodied_ros.description.world import World
from embodied_ros.errors import ConfigError, EmbodiedError
from embodied_ros.files import bundled
from embodied_ros.motion.commands import Velocity
from embodied_ros.motion.kinematics import Kinematics, pose_distance
from embodied_ros.motion.trajectory import Trajectory
from embodied_ros.nodes.images import pinhole_info
from embodied_ros.nodes.messages import to_header
from embodied_ros.sim.controllers import DriveController, TrajectoryController
from embodied_ros.sim.in_process import SimulatedBody
from embodied_ros.sim.mujoco_sim import Cameras
from embodied_ros.sim.scene import arrange
from embodied_ros.skills import moves
from embodied_ros.skills.body import SkillError, UnknownLoadError
from embodied_ros.skills.manipulation import Manipulation
from embodied_ros.skills.markers import MarkerDetector
from embodied_ros.skills.navigation import Navigation


@pytest.fixture
def skills(robot, kinematics, world):
    return Manipulation(robot, kinematics, world), Navigation(robot, world)


def test_every_object_is_carried_to_another_place_and_nothing_else_moves(robot, kinematics, world, skills):
    arm, base = skills
    for seed, name in enumerate(world.objects, 100):
        body = SimulatedBody(robot, kinematics, world, seed)
        before, goal = body.places(), ("user", "trash can")[seed % 2]
        base.go_to(body, before[name])
        arm.pick(body, name)
        base.go_to(body, goal)
        assert body.places() == before | {name: "hand"}
        arm.place(body, name)
        assert body.places() == before | {name: goal}


def test_a_surface_fills_up_without_knocking_anything_over(robot, kinematics, world, skills):
    arm, base = skills
    body = SimulatedBody(robot, kinematics, world, 7)
    names = [name for name, item in world.objects.items() if item.at == "table"]
    for name in names:
        base.go_to(body, "table")
        arm.pick(body, name)
        base.go_to(body, "user")
        arm.place(body, name)
    assert {body.places()[name] for name in names} == {"user"}
    assert min(body.objects()[name].rotation[2, 2] for name in names) > 0.99


def test_a_grasp_holds_by_contact_alone(robot, kinematics, world, skills):
    arm, base = skills
    body = SimulatedBody(robot, kinematics, world, 0)
    base.go_to(body, "far counter")
    arm.pick(body, "water bottle")
    moves.grip(body, 0.0)
    for _ in range(30):
        body.step()
    assert body.places()["water bottle"] == "floor"


def test_a_wrong_object_pose_is_a_failure(robot, kinematics, world, skills, monkeypatch):
    arm, base = skills
    body = SimulatedBody(robot, kinematics, world, 0)
    base.go_to(body, "user")
    monkeypatch.setattr(body, "objects", lambda _=0: {"apple": pin.SE3(np.eye(3), np.array([0.6, 0, 0.74]))})
    with pytest.raises(SkillError, match="missed the apple"):
        arm.pick(body, "apple")
    assert body.status().stowed


def test_the_seed_decides_the_scene(world):
    first, again, other = arrange(world, 1), arrange(world, 1), arrange(world, 2)
    assert first == again
    assert first.light_direction != other.light_direction
    assert all(
        a.pose != b.pose if a.mass_kg else a.shapes != b.shapes for a, b in zip(first.props, other.props, strict=True)
    )


def test_colour_alone_does_not_tell_the_objects_apart_but_their_looks_do(world):
    items = list(world.objects.values())
    assert len({item.colour for item in items}) < 10
    for a, b in itertools.combinations(items, 2):
        assert (a.shape, a.colour, a.markings) != (b.shape, b.colour, b.markings)


def test_too_many_objects_for_a_surface_are_named(world):
    crowd = {f"can {i}": world.objects["coke can"] for i in range(40)}
    with pytest.raises(ConfigError, match="no room"):
        arrange(world.model_copy(update={"objects": crowd}), 0)


@pytest.mark.parametrize("seed", range(3))
def test_markers_give_the_true_poses(seed):
    robot, world = load_robot(bundled("practice/scara.yaml")), load_yaml(bundled("practice/workshop.yaml"), World)
    body, camera = SimulatedBody(robot, Kinematics.of(robot), world, seed), robot.cameras["head"]
    Navigation(robot, world).go_to(body, "bench")
    cameras = Cameras(body.simulation.model)
    image = cameras.render(body.simulation.data, "head", camera.size_px)
    cameras.close()
    matrix = pinhole_info(camera.size_px, camera.fov_deg, to_header(0)).k.reshape(3, 3)
    seen = MarkerDetector(world).detect(image, matrix, np.zeros(5), body.posture().pose(camera.frame))
    assert seen.keys() == world.objects.keys()
    for name, pose in body.objects().items():
        distance_m, angle_rad = pose_distance(pose, seen[name])
        assert distance_m < 0.012
        assert angle_rad < 0.03


@pytest.mark.parametrize(
    ("names", "times_s", "last_velocity", "cause"),
    [
        ("a", [1, 2], 0, "exactly"),
        ("ab", [2, 1], 0, "increasing"),
        ("ab", [1, 2], 1, "at rest"),
        ("ab", [-2, -1], 0, "past"),
    ],
)
def test_the_simulated_controller_rejects_what_ros2_control_does(names, times_s, last_velocity, cause):
    trajectory = Trajectory(np.array(times_s), np.ones((2, len(names))), np.full((2, len(names)), last_velocity))
    with pytest.raises(EmbodiedError, match=cause):
        TrajectoryController("ab", np.zeros(2)).accept(names, trajectory, 0.0)


def test_the_simulated_base_coasts_until_its_time_out():
    drive = DriveController()
    drive.accept(Velocity(0.3), 0.0)
    speeds = [drive.advance(step * 0.02, 0.02).forward_m_s for step in range(40)]
    assert (speeds[24], speeds[-1]) == (0.3, 0.0)


def test_nothing_is_put_down_at_another_place_than_the_caller_believes(robot, kinematics, world, skills):
    arm, base = skills
    body = SimulatedBody(robot, kinematics, world, 0)
    base.go_to(body, "far counter")
    arm.pick(body, "sponge")
    with pytest.raises(SkillError, match="not at the user"):
        arm.place(body, "sponge", "user")
    with pytest.raises(UnknownLoadError):
        arm.pick(body, "lime soda")
    assert body.places()["sponge"] == "hand"
