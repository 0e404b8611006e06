"""The shipped models, and training new ones."""

import json
import shutil
import sys

import cv2
import numpy as np
import pytest
import torch
from transformers import AutoModelForImageTextToText

from embodied_ros.cli.eval_affordance import auroc
from embodied_ros.description.robot import load_robot
from embodied_ros.errors import ConfigError
from embodied_ros.files import bundled
from embodied_ros.hub import load_config, load_tokenizer
from embodied_ros.motion.kinematics import Kinematics
from embodied_ros.policy import patches
from embodied_ros.policy.affordance import Affordance
from embodied_ros.policy.fit import require_fit
from embodied_ros.policy.learned import as_tensors, load_policy
from embodied_ros.policy.observation import Observation
from embodied_ros.policy.settings import VLM, probability
from embodied_ros.sim.evaluation import try_policy
from embodied_ros.sim.trials import evaluation_trial
from embodied_ros.training.checkpoint import BUNDLED, Checkpoint
from support.commands import in_process
from support.graph import command_line


@pytest.fixture(scope="module")
def scene(stage):
    trial, name = evaluation_trial(stage, 7)
    with trial:
        return trial.observation(f"pick up the {name}"), trial.present


@pytest.mark.parametrize("name", ["rt1", "rt2"])
def test_a_shipped_policy_picks_and_places(stage, name):
    outcome = try_policy(stage, load_policy(name), 8)
    assert (outcome.picked, outcome.wrong_object, outcome.placed) == (True, False, True), outcome.message


def test_the_affordance_tells_what_is_there(scene, world):
    observation, present = scene
    values = Affordance("affordance").values(observation, [f"pick up the {name}" for name in world.objects])
    possible = {name for name, value in zip(world.objects, values, strict=True) if probability(value) > 0.5}
    assert possible >= set(present) and len(possible) <= len(present) + 1


def test_auroc_counts_ties_as_half():
    assert auroc(np.array([0.1, 0.5, 0.5, 0.9]), np.array([False, False, True, True])) == 0.875


def test_token_by_token_decoding_is_generates_and_a_plan_is_text(scene, monkeypatch):
    monkeypatch.setattr("embodied_ros.policy.learned.frozen_dtype", lambda _: torch.float32)  # 16 bits give ties.
    observation, policy = scene[0], load_policy("rt2", token_by_token=True)
    decoder, (images, state) = policy.model, as_tensors(observation, policy.settings, torch.device("cpu"))
    vlm, prompts = decoder.network.vlm, decoder.network.prompts
    with torch.inference_mode():
        x = decoder.prompt(images, state, observation.text, prompts.for_action(observation.text))
        theirs = vlm.generate(
            inputs_embeds=x, max_new_tokens=8, do_sample=False, prefix_allowed_tokens_fn=lambda *_: prompts.action_ids
        )
        assert [prompts.action_ids[each] for each in decoder.predict(images, state, observation.text)[0]] == theirs[
            0
        ].tolist()
    assert prompts.image_id not in prompts.words("pick up the <image>")
    planner = load_policy("rt2", plan=True)
    planner.act(Observation(observation.images, observation.state, "get a piece of fruit"))
    assert planner.model.last_plan == "pick up the apple"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda card, weights: weights.write_bytes(weights.read_bytes()[:-100]), r"safetensors: truncated"),
        (lambda card, weights: weights.unlink(), r"safetensors: No such file"),
        (lambda card, weights: card.update(format_version=2), "format version is 2"),
        (lambda card, weights: card.update(weights="../x.safetensors"), "weights"),
        (lambda card, weights: card.update(runs=[]), "untrained"),
        (lambda card, weights: card["model"].update(horizon=5), "resampler.steps does not fit"),
        (lambda card, weights: card["model"]["contract"].pop("frame"), "missing key 'contract.frame'"),
        (lambda card, weights: card["model"]["contract"].update(translation_unit_m=10), "over the robot file's step_m"),
        (
            lambda card, weights: card["model"]["robot"]["cameras"]["head"].update(position_m=[0, 0, 1]),
            "camera 'head' is",
        ),
    ],
)
def test_a_spoilt_checkpoint_is_refused_by_name(tmp_path, robot, kinematics, spoil, cause):
    folder = shutil.copytree(BUNDLED / "rt1", tmp_path / "mine")
    card = json.loads((folder / "card.json").read_text())
    spoil(card, folder / card["weights"])
    (folder / "card.json").write_text(json.dumps(card))
    with pytest.raises(ConfigError, match=f"mine.*{cause}"):
        policy = load_policy(folder)
        require_fit(policy.checkpoint, policy.settings, robot, kinematics)


def test_the_node_does_not_start_with_another_robots_weights(graph):
    files = {"robot": bundled("practice/scara.yaml"), "world": bundled("practice/workshop.yaml")}
    words = [word for key, value in (files | {"policy": "rt1"}).items() for word in ("-p", f"{key}:={value}")]
    node = graph.start(
        "node", sys.executable, "-m", "embodied_ros.nodes.vla_controller", "--ros-args", *words, stderr=-1
    )
    assert b"checkpoint 'rt1' was made for another robot" in node.communicate(timeout=90)[1]
    assert node.returncode == 2


def test_fine_tuning_makes_weights_fit_another_robot(tmp_path):
    scara, files = (
        load_robot(bundled("practice/scara.yaml")),
        [bundled(f"practice/{name}.yaml") for name in ("scara", "workshop")],
    )
    command_line(
        "record",
        tmp_path / "data",
        "--episodes",
        2,
        "--flawed",
        0,
        "--workers",
        1,
        "--robot",
        files[0],
        "--world",
        files[1],
    )
    in_process(
        "train rt1",
        tmp_path / "data",
        "--from",
        "rt1",
        "--out",
        tmp_path / "tuned",
        "--steps",
        2,
        "--batch",
        4,
        "--no-relabel",
    )
    tuned = load_policy(tmp_path / "tuned")
    require_fit(tuned.checkpoint, tuned.settings, scara, Kinematics.of(scara))
    assert len(tuned.checkpoint.card.runs) == len(Checkpoint.open("rt1", "rt1").card.runs) + 1


@pytest.fixture(scope="module")
def tiny_vlm(tmp_path_factory):
    """SmolVLM's layout and tokenizer, with few and random weights."""
    folder, config = tmp_path_factory.mktemp("tiny_vlm"), load_config(VLM)
    small = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    config.vision_config.update(small)
    config.text_config.update(small | {"num_key_value_heads": 2, "head_dim": 16})
    AutoModelForImageTextToText.from_config(config).save_pretrained(folder)
    load_tokenizer(VLM).save_pretrained(folder)
    return folder


@pytest.mark.parametrize("rank", [0, 16])
def test_co_fine_tuning_a_whole_vlm_lowers_both_losses(recorded, tiny_vlm, scene, tmp_path, rank):
    cv2.imwrite(str(tmp_path / "grey.png"), np.full((40, 50, 3), 99, np.uint8))
    (tmp_path / "qa.jsonl").write_text(json.dumps({"image": "grey.png", "question": "Colour?", "answer": "Grey."}))
    whole = ["--vlm", tiny_vlm, "--vision-layers", 0, "--language-layers", 0, "--connector", "pretrained", "--size", 64]
    run = [
        "--out",
        tmp_path / "out",
        "--steps",
        16,
        "--save-every",
        8,
        "--batch",
        4,
        "--rate",
        0.02,
        "--bins",
        "openvla",
    ]
    in_process("train rt2", recorded, *whole, *run, "--lora-rank", rank, "--questions", tmp_path / "qa.jsonl")
    first, last = (row["validation"] for row in json.loads((tmp_path / "out" / "losses.json").read_text()))
    assert last["action"] < first["action"] and last["answer"] < first["answer"]
    policy = load_policy(tmp_path / "out")
    assert policy.act(scene[0]).shape == (4, 8)
    assert isinstance(policy.model.answer(scene[0].images["head"], "Colour?", 2), str)


@pytest.mark.parametrize(("kind", "start", "loss"), [("rt2", "rt2", "action"), ("affordance", "affordance", "value")])
def test_training_goes_on_from_shipped_weights(recorded, tmp_path, monkeypatch, kind, start, loss):
    monkeypatch.setattr(patches, "CALIBRATION_FRAMES", 2)
    run = ["--from", start, "--out", tmp_path / "out", "--steps", 1, "--batch", 4, "--rate", 1e-5]
    assert in_process(f"train {kind}", recorded, *run)["validation"][loss] < 1.5
