import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from embodied_ros.config import validate
from embodied_ros.description.world import World
from embodied_ros.errors import EmbodiedError
from embodied_ros.planning.state import WorldState
from embodied_ros.planning.store import load_state, save_state


def world(places=("user", "table", "shelf"), robot_at="user", **objects):
    objects = objects or {"apple": "table", "cup": "shelf"}
    data = {"places": {name: {"pose": [0, 0, 0]} for name in places}, "robot_at": robot_at}
    return validate(data | {"objects": {name: {"at": at} for name, at in objects.items()}}, World, "test")


def test_letting_go_leaves_the_object_at_the_robots_place(room):
    state = room.corrected(holding="apple").corrected(robot_at="bin", holding="")
    assert (state.holding, state.place_of("apple")) == ("", "bin")


def test_giving_the_held_object_a_place_empties_the_hand(room):
    state = room.corrected(holding="apple").corrected(objects={"apple": "table"})
    assert (state.holding, state.place_of("apple")) == ("", "table")


def test_find_goes_to_a_copy_that_has_not_been_moved(room):
    assert room.corrected(robot_at="table", holding="cola").released("user").place_of("cola") == "table"


@pytest.mark.parametrize(
    ("correction", "message"),
    [
        ({"robot_at": "tabel"}, "did you mean 'table'"),
        ({"holding": "pizza"}, "unknown object 'pizza'"),
        ({"objects": {"apple": "moon"}}, "unknown place 'moon'"),
        ({"holding": "apple", "objects": {"apple": "bin"}}, "both in the hand and at a place"),
    ],
)
def test_a_bad_correction_is_named(room, correction, message):
    with pytest.raises(EmbodiedError, match=message):
        room.corrected(**correction)


PLACES = st.sampled_from(["", "user", "table", "shelf"])
CORRECTIONS = st.one_of(
    st.fixed_dictionaries({"robot_at": PLACES}),
    st.fixed_dictionaries({"holding": st.sampled_from(["", "apple", "cup"])}),
    st.fixed_dictionaries({"objects": st.dictionaries(st.sampled_from(["apple", "cup"]), PLACES)}),
    st.fixed_dictionaries({"facts": st.dictionaries(st.text(max_size=3), st.booleans())}),
)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(CORRECTIONS, max_size=8))
def test_corrections_keep_each_object_once_and_survive_a_restart(tmp_path_factory, corrections):
    state = WorldState.from_world(world())
    for correction in corrections:
        state = state.corrected(**correction)
    assert [state.copies("apple"), state.copies("cup")] == [1, 1]
    path = tmp_path_factory.mktemp("state") / "state.json"
    save_state(path, state, world())
    assert load_state(path, world()) == state


def test_an_absent_file_gives_the_worlds_start(tmp_path):
    assert load_state(tmp_path / "state.json", world()) == WorldState.from_world(world())


def test_edits_to_the_world_file_override_only_what_they_touch(tmp_path):
    before = world(apple="table", cup="table", pen="table", key="table", gone="table")
    moves = {"apple": "user", "cup": "user", "pen": "shelf"}
    state = WorldState.from_world(before).corrected(robot_at="shelf", holding="gone", objects=moves)
    save_state(tmp_path / "state.json", state, before)
    after = world(("user", "table", "desk"), apple="table", cup="desk", pen="table", key="table", new="desk")
    loaded = load_state(tmp_path / "state.json", after)
    assert dict(loaded.objects) == {"apple": "user", "cup": "desk", "pen": "table", "key": "table", "new": "desk"}
    assert (loaded.robot_at, loaded.holding) == ("user", "")


@pytest.mark.parametrize(
    ("content", "message"),
    [("{", "not a saved world state"), (json.dumps({"format_version": 2}), "format version 2"), ("[]", "top level")],
)
def test_an_unreadable_state_is_an_error_and_is_left_alone(tmp_path, content, message):
    path = tmp_path / "state.json"
    path.write_text(content)
    with pytest.raises(EmbodiedError, match=message):
        load_state(path, world())
    assert path.read_text() == content
