import pytest
from hypothesis import given
from hypothesis import strategies as st

from embodied_ros.motion.commands import GateError, Now
from embodied_ros.motion.planar import Pose2
from embodied_ros.motion.transforms import TransformTree

NOW = Now(50.0, 50.0)
POSES = st.tuples(*[st.floats(-3, 3)] * 3).map(lambda values: Pose2(*values).in_space(values[0]))


@given(POSES, POSES, POSES)
def test_frames_on_different_branches(odom, base, dock):
    tree = TransformTree(1.0)
    tree.update("map", "odom", odom, Now(51.0, 50.0))
    tree.update("odom", "base", base, NOW)
    tree.update("/map", "dock", dock, None)
    assert tree.pose("dock", "base", NOW).homogeneous == pytest.approx(((odom * base).inverse() * dock).homogeneous)


def test_only_the_chain_in_use_must_be_fresh_and_a_loop_ends():
    tree, pose = TransformTree(1.0), Pose2(1, 0, 0).in_space()
    for parent, child, stamps in (
        ("map", "odom", Now(1, 1)),
        ("odom", "base", NOW),
        ("a", "b", None),
        ("b", "a", None),
    ):
        tree.update(parent, child, pose, stamps)
    assert tree.pose("base", "odom", NOW) == pose
    with pytest.raises(GateError, match="from 'map' to 'odom'"):
        tree.pose("base", "map", NOW)
    with pytest.raises(GateError, match="no transform"):
        tree.pose("a", "base", NOW)
