"""What an action means. Field reports 6 to 10."""

import numpy as np
import pinocchio as pin
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from embodied_ros.config import validate
from embodied_ros.errors import ConfigError
from embodied_ros.policy.chunks import Chunk
from embodied_ros.policy.contract import ActionContract
from embodied_ros.policy.phrases import Phrases
from embodied_ros.policy.settings import Rt1Settings
from embodied_ros.policy.tokens import ActionTokens, Statistics
from embodied_ros.sim.expert import CONTRACT
from embodied_ros.skills.body import SkillError
from embodied_ros.training.checkpoint import Checkpoint

RANGE = Statistics(low=(0, -0.05, -0.02, -0.1, -1, -1, -0.3, 0), high=(1, 0.05, 0.06, 0.1, 1, 1, 0.3, 1))
SPAN = np.subtract(RANGE.high, RANGE.low)
shares = st.lists(st.floats(0, 1), min_size=8, max_size=8).map(np.array)


def declared(**changes):
    return CONTRACT.model_copy(update=changes)


@given(shares)
def test_rt1_truncates_and_decodes_to_the_lower_edge(share):
    tokens, action = ActionTokens("rt1", RANGE), RANGE.low + share * SPAN
    short = (action - tokens.decode(tokens.encode(action))) / SPAN * 255
    assert ((short > -1e-6) & (short < 1 + 1e-6)).all()


@given(shares)
def test_openvla_has_255_centres(share):
    tokens, action = ActionTokens("openvla", RANGE), RANGE.low + share * SPAN
    assert (np.abs(action - tokens.decode(tokens.encode(action))) <= SPAN / 510 + 1e-9).all()
    assert np.array_equal(tokens.decode(np.full(8, 254)), tokens.decode(np.full(8, 255)))


def test_openvla_spans_the_quantiles_once_and_leaves_the_gripper_out():
    actions = np.random.default_rng(0).normal(0.01, 0.02, (5000, 8))
    actions[:, [0, 7]] = actions[:, [0, 7]] > 0
    tokens = ActionTokens("openvla", Statistics.of(actions, "openvla"))
    ends = tokens.decode(np.array([[0] * 8, [255] * 8]))
    assert ends[:, 1:7] == pytest.approx(np.quantile(actions[:, 1:7], [0.01, 0.99], axis=0), abs=3e-4)
    assert ends[:, 7] == pytest.approx([-1, 1], abs=0.005)


def test_a_missing_or_ambiguous_statistics_key_lists_the_choices():
    settings = Checkpoint.open("rt1", "rt1").settings(Rt1Settings)
    settings = settings.model_copy(update={"statistics": {"bridge": RANGE, "libero": RANGE}})
    for key in ("", "kuka"):
        with pytest.raises(ConfigError, match="bridge, libero"):
            settings.tokens(key)
    assert settings.tokens("libero").decode(np.zeros(8, int)) == pytest.approx(RANGE.low)


@pytest.mark.parametrize("key", ActionContract.model_fields)
def test_no_part_of_the_contract_is_guessed(key):
    with pytest.raises(ConfigError, match=f"missing key '{key}'"):
        validate(CONTRACT.model_dump(exclude={key}), ActionContract, "card")


def test_an_absurd_step_aborts_unless_its_scale_is_declared(robot):
    actions = np.array([[0, 0.94, 0, 0, 0, 0, 0, 0]])
    with pytest.raises(SkillError, match=r"0\.94 m"):
        Chunk.of(actions, CONTRACT, robot.arm.limits, pin.SE3.Identity(), 0)
    with pytest.raises(SkillError, match="not finite"):
        Chunk.of(actions * np.nan, CONTRACT, robot.arm.limits, pin.SE3.Identity(), 0)
    chunk = Chunk.of(actions, declared(translation_unit_m=0.05), robot.arm.limits, pin.SE3.Identity(), 0)
    assert chunk.poses[-1].translation == pytest.approx([0.047, 0, 0])


def test_the_two_rotation_forms_match_scipy_and_differ():
    angles, action = [0.3, 0.4, 0.5], np.array([0, 0, 0, 0, 0.3, 0.4, 0.5, 0])
    vector, euler = (
        each.moved(pin.SE3.Identity(), each.step(action)).rotation
        for each in (CONTRACT, declared(rotation="euler_xyz"))
    )
    assert vector == pytest.approx(Rotation.from_rotvec(angles).as_matrix())
    assert euler == pytest.approx(Rotation.from_euler("xyz", angles).as_matrix())
    assert np.abs(vector - euler).max() > 0.05


@pytest.mark.parametrize(("frame", "way"), [("tool", [0, 1, 0]), ("base", [1, 0, 0])])
def test_x_with_the_tool_yawed_a_quarter_turn(frame, way):
    contract, yawed = (
        declared(frame=frame),
        pin.SE3(Rotation.from_euler("z", 90, degrees=True).as_matrix(), np.zeros(3)),
    )
    assert contract.moved(yawed, contract.step(np.eye(8)[1])).translation == pytest.approx(way)


@pytest.mark.parametrize(("opened", "closed"), [(0, 1), (1, 0), (-1, 1), (100, 0)])
def test_each_gripper_polarity(opened, closed):
    contract = declared(gripper_open=opened, gripper_closed=closed)
    closures = [contract.step(np.eye(8)[7] * value).closure for value in (opened, (opened + closed) / 2, closed)]
    assert closures == [0, None, 1]


@given(st.text())
def test_any_name_is_reworded(name):
    phrases = Phrases(rewordings={"pick {} up": ("grab {}!",)})
    assert phrases.reworded(f"pick {name} up") == [f"grab {name}!"]
    assert phrases.reworded(f"drop {name}") == []
