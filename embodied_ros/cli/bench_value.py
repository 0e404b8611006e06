"""`embodied-ros bench value`: GVL with a forced answer beside transformers' `generate`, on the same VLM and frames."""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch

from embodied_ros.cli.options import add_files, count
from embodied_ros.cli.workers import load_stage
from embodied_ros.config import validate
from embodied_ros.pictures import resized
from embodied_ros.policy.settings import VLM
from embodied_ros.sim.demonstration import attempt
from embodied_ros.value import gvl
from embodied_ros.value.clips import FRAMES, read_clip
from embodied_ros.value.gvl_local import LocalGvl
from embodied_ros.value.judging import CannotTell, Task
from embodied_ros.value.settings import ValueSettings

DESCRIPTION = "the gripper is moving towards the object on the table"
"""As long as one in a well-formed answer is taken to be."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--vlm", default=VLM, help="default: %(default)s")
    parser.add_argument("--video", type=Path, help="default: a simulated pick")
    parser.add_argument("--task", default="pick up the object", help="of that video")
    parser.add_argument("--frames", type=count, default=FRAMES)
    parser.add_argument("--image-px", type=int, default=ValueSettings().image_px, help="for both; default: %(default)s")
    parser.add_argument("--device", default="auto")
    add_files(parser, "robot", "world")


@torch.inference_mode()
def run(args: argparse.Namespace) -> dict[str, Any]:
    ours = LocalGvl(
        validate({"vlm": args.vlm, "image_px": args.image_px, "device": args.device}, ValueSettings, "the options")
    )
    if args.video:
        clip, task = read_clip(args.video, args.frames), Task(args.task)
    else:
        episode = attempt(load_stage(args.robot, args.world), 0, (320, 240))
        clip, task = list(next(iter(episode.images.values()))), Task(episode.task)
    # A little noise, so that no two frames are the same and each must be encoded.
    random = np.random.default_rng(0)
    anchor, *frames = (
        clip[i % len(clip)] ^ random.integers(0, 2, clip[0].shape, np.uint8)
        for i in (0, *random.permutation(args.frames))
    )
    ours.read(task, clip[0], clip[-2:])

    started_s = time.perf_counter()
    ours.read(task, anchor, frames)
    ours_s = time.perf_counter() - started_s

    lines = [f"Frame {n}: {gvl.DESCRIPTION} {DESCRIPTION}, {gvl.PERCENTAGE} 50%\n" for n in range(1, len(frames) + 1)]
    needed, vlm = sum(len(ours.chat.words(line)) for line in lines), ours.vlm
    started_s = time.perf_counter()
    ids = torch.tensor([ours.ids(gvl.value_prompt(task, anchor, frames))], device=vlm.device)
    images = torch.from_numpy(np.stack([resized(each, (args.image_px, args.image_px)) for each in (anchor, *frames)]))
    pixels = (images.permute(0, 3, 1, 2)[None] / 127.5 - 1).to(vlm.device, vlm.dtype)
    # An answer that stopped earlier could not be well formed.
    written = vlm.generate(
        input_ids=ids, pixel_values=pixels, min_new_tokens=needed, max_new_tokens=needed, do_sample=False
    )
    baseline_s = time.perf_counter() - started_s
    try:
        parsed = len(gvl.parse_values(ours.chat.tokenizer.decode(written[0, ids.shape[1] :]), len(frames))) > 0
    except CannotTell:
        parsed = False
    print(f"{len(frames)} frames: ours {ours_s:.1f} s; generate {baseline_s:.1f} s for {needed} tokens")
    print(f"ratio {baseline_s / ours_s:.1f}; generate's answer could {'' if parsed else 'not '}be parsed")
    return {"ours_s": ours_s, "baseline_s": baseline_s, "ratio": baseline_s / ours_s, "baseline_parsed": parsed}
