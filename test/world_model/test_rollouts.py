"""The shipped world model, and the maths around it."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from embodied_ros.errors import ConfigError
from embodied_ros.policy.learned import load_policy
from embodied_ros.sim.evaluation import try_policy
from embodied_ros.sim.play import DIRECTIONS
from embodied_ros.value.tuned import TunedValues
from embodied_ros.world_model.action_map import ActionMap
from embodied_ros.world_model.genie import Genie, Rollout
from embodied_ros.world_model.look_ahead import LookAhead
from embodied_ros.world_model.measures import psnr, purity, rollout_scores
from embodied_ros.world_model.recomputing import recomputed
from embodied_ros.world_model.settings import PRESETS, Stack, WorldSettings
from embodied_ros.world_model.transformer import Cache, StTransformer
from embodied_ros.world_model.warp import Warp

AXES = ActionMap(translations_m=[*(0.04 * DIRECTIONS).tolist(), (0, 0, 0), None], labelled_steps=7)


def test_it_beats_repeating_the_last_frame_and_its_codes_are_directions(model, films):
    """Field report 30."""
    tours, directions, clips = films
    scores = {name: each.mean() for name, each in rollout_scores(model, clips, np.random.default_rng(0))[0].items()}
    assert scores["tokenizer_psnr"] > 30
    assert scores["psnr"] > max(scores["copy_last_psnr"], scores["random_psnr"]) + 2
    codes = model.infer(tours)
    assert len(np.unique(codes)) >= 6 and purity(codes, directions) > 0.85
    assert ((model.action_map.real(codes.ravel()) * DIRECTIONS[directions.ravel()]).sum(1) > 0.03).mean() > 0.85


def test_an_action_changes_the_next_frame_and_none_before(model, views):
    """Field report 30."""
    left, right = model.action_map.latent(np.array([[0, 0.04, 0], [0, -0.04, 0]]))
    first, second = (np.stack(list(model.imagine(views, [left, right, code, right]))) for code in (left, right))
    assert (first[:2] == second[:2]).all() and psnr(first[2], second[2]) < 30


@pytest.mark.parametrize("frames", [3, 11])
def test_the_cache_gives_what_the_whole_sequence_does_also_past_the_context(frames):
    torch.manual_seed(0)
    network, cache = StTransformer(Stack(width=16, heads=2, depth=2), (2, 3), 2, 4).requires_grad_(False), Cache(4)
    for parameter in network.parameters():
        parameter.normal_(0, 0.3)
    x, steps = torch.randn(2, frames, 3, 4, 16), []
    for cache.frame in range(frames):
        network(torch.randn(2, 1, 3, 4, 16), cache)  # An earlier pass over the same frame leaves nothing behind.
        steps.append(network(x[:, cache.frame, None], cache))
    assert torch.allclose(torch.cat(steps, 1), network(x), atol=1e-4)


def test_sampling_agrees_with_recomputing_and_a_batch_with_its_rollouts(model, views):
    codes = np.array([[0, 1, 2], [5, 4, 3]])
    batch = np.stack(list(model.imagine(views, codes)), 1)
    assert psnr(batch, recomputed(model, np.stack([model.frame(views)[None]] * 2), codes)[1]).min() > 45
    assert psnr(batch[1], np.stack(list(model.imagine(views, codes[1])))).min() > 45


def test_a_rollout_goes_on_from_several_frames_and_past_the_context(model, films):
    clips = films[2][:1, :, :, :64]
    rollout = Rollout(model, clips)
    assert psnr(rollout.frames, clips[:, -1]) > 28
    stay = model.action_map.latent(np.zeros((1, 3)))
    *_, last = (rollout.step(stay) for _ in range(model.settings.context + 2))
    assert psnr(last, clips[:, -1]) > 18


def test_a_temperature_gives_other_frames_for_another_seed(model, views):
    first, again, other = (next(model.imagine(views, [0], 1.0, seed)) for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


@pytest.mark.parametrize(
    ("actions", "words"),
    [
        ([8], "unknown latent action 8"),
        ([0, -1], "action -1"),
        ([0.5], "0.5"),
        ([], "not 0"),
        ([0] * 257, "not 257"),
        ([[0]] * 65, "not 65"),
    ],
)
def test_an_unknown_action_or_an_overlong_rollout_is_refused(model, views, actions, words):
    with pytest.raises(ConfigError, match=words):
        model.imagine(views, actions)


def test_a_field_moves_each_camera_on_its_own(model):
    warp = Warp(model.settings.model_copy(update={"digits": 12, "patch_px": 2, "image_size_px": (8, 4)}))
    warp.to_pixels.copy_(torch.eye(12)), warp.to_digits.copy_(torch.eye(12))
    tokens, values = torch.randn(1, 1, 2, 8, 12), torch.tensor([2.0, 0.0] * 4).expand(1, 1, 2, 8, 8)
    moved = warp(tokens, warp.field(values))
    assert torch.allclose(moved[:, :, :, [0, 1, 2, 4, 5, 6]], tokens[:, :, :, [1, 2, 3, 5, 6, 7]], atol=1e-5)
    assert not torch.allclose(moved[:, :, :, 3], tokens[:, :, :, 4], atol=0.1)


@given(arrays(float, st.tuples(st.integers(1, 40), st.just(3)), elements=st.floats(-0.012, 0.012)))
def test_latent_actions_follow_small_slanting_steps(steps_m):
    codes = AXES.following(steps_m)
    assert 7 not in codes
    assert np.abs(np.cumsum(steps_m - AXES.real(codes), axis=0)).max() < 0.06


def test_the_map_ignores_a_few_misread_steps_and_refuses_what_it_cannot_follow():
    fitted = ActionMap.fit(np.array([0, 0, 0, 2]), np.array([[0, 0.04, 0], [0, 0.04, 0], [1, 0, 0], [0, 0, 0]]), 3)
    assert [fitted.way(code) for code in range(3)] == ["left", "", "stay"]
    for steps_m, words in (([[0.2, 0, 0]], "split the deltas"), ([[np.nan, 0, 0]], "not finite")):
        with pytest.raises(ConfigError, match=words):
            AXES.following(np.array(steps_m))


def test_looking_ahead_weighs_distinct_candidates_and_still_picks(stage, model):
    policy, distinct = LookAhead(load_policy("rt1"), model, TunedValues("value"), 3), []
    act = policy.act
    policy.act = lambda observation: (act(observation), distinct.append(policy.distinct))[0]
    assert try_policy(stage, policy, 8, place="no").picked
    assert max(distinct) > 1


def test_the_coinrun_preset_has_the_papers_size():
    settings = WorldSettings(**PRESETS["coinrun"], cameras=["video"], image_size_px=(64, 64), fps=10)
    with torch.device("meta"):
        dynamics = Genie(settings).dynamics
    assert settings.levels**settings.digits == 1024
    assert 45e6 < sum(each.numel() for each in dynamics.parameters()) < 55e6
