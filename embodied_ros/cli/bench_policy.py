"""`embodied-ros bench policy`: RT-2's parallel pass beside transformers' `generate`, on the same weights and images."""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any

import torch

from embodied_ros.cli.options import add_files, count
from embodied_ros.cli.workers import load_stage
from embodied_ros.errors import ConfigError
from embodied_ros.policy.contract import ACTION_NAMES
from embodied_ros.policy.learned import as_tensors, load_policy
from embodied_ros.policy.observation import Observation
from embodied_ros.policy.skills import PICK_TEXT
from embodied_ros.sim.trials import evaluation_trial


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="rt2", help="an rt2 checkpoint; default: the shipped one")
    parser.add_argument("--frames", type=count, default=8, help="scenes to time on")
    parser.add_argument("--device", default="auto")
    add_files(parser, "robot", "world")


@torch.inference_mode()
def run(args: argparse.Namespace) -> dict[str, Any]:
    policy, stage = load_policy(args.model, args.device), load_stage(args.robot, args.world)
    if policy.checkpoint.card.kind != "rt2":
        raise ConfigError("this benchmark needs an rt2 checkpoint")
    decoder, horizon = policy.model, policy.settings.horizon
    vlm, prompts = decoder.network.vlm, decoder.network.prompts
    forbidden = torch.full((vlm.get_output_embeddings().out_features,), -torch.inf, device=vlm.device)
    forbidden[prompts.action_ids] = 0

    def generate(observation: Observation, actions: int) -> None:
        """Limited to action tokens, and with its key-value cache."""
        images, state = as_tensors(observation, policy.settings, vlm.device)
        x = decoder.prompt(images, state, observation.text, prompts.for_action(observation.text))
        limit = [lambda _, scores: scores + forbidden]
        vlm.generate(
            inputs_embeds=x, max_new_tokens=actions * len(ACTION_NAMES), do_sample=False, logits_processor=limit
        ).cpu()

    ways: dict[str, Callable[[Observation], Any]] = {
        "chunk": policy.act,
        "generate_one": lambda observation: generate(observation, 1),
        "generate_chunk": lambda observation: generate(observation, horizon),
    }
    times_s: dict[str, list[float]] = {name: [] for name in ways}
    for seed in range(args.frames):
        trial, name = evaluation_trial(stage, seed)
        with trial:
            observation = trial.observation(PICK_TEXT.format(name))
        for way, act in ways.items():
            for _ in range(4):
                started_s = time.perf_counter()
                act(observation)
                times_s[way].append(time.perf_counter() - started_s)
    chunk_s, one_s, whole_s = (statistics.median(each) for each in times_s.values())
    ratios = {
        "ratio": one_s * horizon / chunk_s,
        "single_action_ratio": one_s / chunk_s,
        "whole_chunk_ratio": whole_s / chunk_s,
    }
    print(f"ours: {horizon} actions in {1000 * chunk_s:.1f} ms")
    print(f"generate: 1 action in {1000 * one_s:.1f} ms, or {horizon} in {1000 * whole_s:.1f} ms")
    print(", ".join(f"{name.replace('_', ' ')} {value:.1f}" for name, value in ratios.items()))
    return {"ours_s": chunk_s / horizon, "baseline_s": one_s} | ratios
