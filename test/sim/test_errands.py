import pytest
from hypothesis import given
from hypothesis import strategies as st

from embodied_ros.config import load_yaml
from embodied_ros.files import bundled
from embodied_ros.report.run import Decision
from embodied_ros.sim.errands import Case, Errand, Errands, Move, case_of

ERRANDS = load_yaml(bundled("errands.yaml"), Errands)


@given(seed=st.integers(0, 10**6))
def test_a_case_is_done_by_its_moves_and_by_nothing_less_or_more(world, seed):
    case = case_of(ERRANDS, world, seed)
    start = {name: item.at for name, item in case.world.objects.items()}
    moved = {move.any_of[-1]: move.to for move in case.errand.moves}
    assert (len(moved) > 1) == (seed % 5 == 0)
    assert case.done(start | moved)
    assert not case.done(start | dict(list(moved.items())[1:]))
    assert not case.done(start | moved | {next(name for name in start if name not in moved): "floor"})


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ([], "planning"),
        ([("pick", "tea", "succeeded", "success", {"tea": "hand"})], "planning"),
        ([("find", "apple", "failed", "", {})], "navigation"),
        ([("pick", "apple", "failed", "failure", {"tea": "hand"})], "policy"),
        ([("pick", "apple", "failed", "failure", {"apple": "hand"})], "detector"),
        ([("place", "apple", "succeeded", "success", {"apple": "floor"})], "policy"),
        (
            [
                ("pick", "apple", "failed", "", {}),
                ("pick", "apple", "succeeded", "", {"apple": "hand"}),
                ("go_to", "user", "failed", "", {}),
            ],
            "navigation",
        ),
    ],
)
def test_the_first_fault_that_was_not_made_good_is_blamed(world, steps, cause):
    case = Case(Errand(say="bring me the apple", moves=(Move(any_of=("apple",), to="user"),)), world)
    taken = [
        (Decision(skill, target, "user", f"{skill} {target}", [], status=status, verdict=verdict), places)
        for skill, target, status, verdict, places in steps
    ]
    assert case.blame(taken) == cause
