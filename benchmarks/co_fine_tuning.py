"""What a short run on robot data does to a whole VLM's question answering, with and without questions in the mix.

The pictures are drawn here. Those held out are new, and two of their three kinds of question are never trained on.
Usage: python benchmarks/co_fine_tuning.py DATASET FOLDER [--steps 40]
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
import torch

from embodied_ros.policy.learned import load_policy
from embodied_ros.policy.rt2 import Rt2
from embodied_ros.policy.rt2_decoding import Rt2Decoder

COLOURS = {"red": (220, 20, 20), "green": (20, 160, 40), "blue": (20, 50, 220), "yellow": (240, 220, 20)}
CORNERS = {"circle": 60, "square": 4, "triangle": 3}
WORDS = ("exit", "stop", "open", "milk", "door", "help", "cafe", "bus", "sale", "home")
WHOLE = ["--vision-layers", "0", "--language-layers", "0", "--connector", "pretrained", "--lora-rank", "16"]


def drawn(random: np.random.Generator) -> tuple[np.ndarray, dict[str, tuple[str, str]]]:
    """A picture, and a question and its answer for each kind."""
    colour, shape, word = (str(random.choice(list(each))) for each in (COLOURS, CORNERS, WORDS))
    dark = bool(random.integers(2))
    picture = np.full((256, 256, 3), 0 if dark else 255, np.uint8)
    angles = (np.arange(CORNERS[shape]) + 0.5) * 2 * np.pi / CORNERS[shape]
    outline = random.integers(85, 125, 2) + random.integers(50, 75) * np.stack([np.sin(angles), np.cos(angles)], 1)
    cv2.fillPoly(picture, [outline.astype(np.int32)], COLOURS[colour])
    cv2.putText(picture, word.upper(), (50, 243), cv2.FONT_HERSHEY_SIMPLEX, 1.7, (255 * dark,) * 3, 4)
    return picture, {
        "colour": (f"What colour is the {shape}?", colour),
        "background": ("What colour is the background?", "black" if dark else "white"),
        "shape": (f"What shape is the {colour} object?", shape),
        "reading": ("What word is written in the image?", word),
    }


def examine(decoder: Rt2Decoder, pictures: int) -> dict[str, str]:
    random, right = np.random.default_rng(1), Counter[str]()
    for _ in range(pictures):
        picture, questions = drawn(random)
        for kind in ("colour", "shape", "reading"):
            right[kind] += questions[kind][1] in decoder.answer(picture, questions[kind][0], 12).lower()
    return {kind: f"{count} of {pictures}" for kind, count in right.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", default="40")
    parser.add_argument("--pictures", type=int, default=15)
    args = parser.parse_args()

    args.folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    with (args.folder / "questions.jsonl").open("w") as lines:
        for index in range(200):
            picture, questions = drawn(random)
            question, answer = questions[("colour", "background")[index % 2]]
            cv2.imwrite(str(args.folder / f"{index}.png"), picture[..., ::-1])
            print(
                json.dumps({"image": f"{index}.png", "question": question, "answer": f"{answer.title()}."}), file=lines
            )
    for name, mix in (("robot_only", []), ("mixed", ["--questions", str(args.folder / "questions.jsonl")])):
        command = [sys.executable, "-m", "embodied_ros.cli.main", "train", "rt2", args.dataset, *WHOLE, *mix]
        command += [
            "--out",
            str(out := args.folder / name),
            "--steps",
            args.steps,
            "--batch",
            "4",
            "--save-every",
            "10",
        ]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        losses = [
            row["validation"]["action"] / (0.6 if mix else 1) for row in json.loads((out / "losses.json").read_text())
        ]
        policy = load_policy(out)
        print(name, examine(policy.model, args.pictures), "action loss", np.round(losses, 2).tolist(), flush=True)
    print("pretrained", examine(Rt2Decoder(Rt2(policy.settings, policy.model.network.vlm.dtype)), args.pictures))


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    main()
