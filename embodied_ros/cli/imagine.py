"""`embodied-ros imagine`."""

import argparse
import time
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from embodied_ros.cli.options import count
from embodied_ros.cli.world_options import add_start, add_world_model, read_start
from embodied_ros.files import write_atomically
from embodied_ros.pictures import captioned
from embodied_ros.videos import encoded
from embodied_ros.world_model.genie import WorldModel, require_steps
from embodied_ros.world_model.measures import psnr
from embodied_ros.world_model.sheets import action_name, action_sheet


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_start(parser)
    parser.add_argument("--steps", type=count, default=12, help="default: %(default)s")
    parser.add_argument(
        "--actions", type=int, nargs="+", metavar="CODE", help="default: those of the video, or for an image each twice"
    )
    parser.add_argument("--temperature", type=float, default=0.0, help="default: 0, for the likeliest frames")
    parser.add_argument("--out", type=Path, help="for rollout.mp4 and actions.png; default: a new folder under runs/")
    add_world_model(parser)


def run(args: argparse.Namespace) -> dict[str, Any]:
    model = WorldModel(args.model, args.device)
    require_steps(len(args.actions) if args.actions else args.steps)
    views = read_start(args, model, 0 if args.actions and args.source else args.steps)
    true = np.stack([model.frame(each) for each in views[: 1 if args.actions else None]])
    codes = args.actions or np.arange(model.settings.codes).repeat(2).tolist()
    codes = model.infer(true[None])[0].tolist() if len(true) > 1 else codes
    imagined = [true[0], *model.imagine(views[0], codes, args.temperature, args.seed)]
    captions = ["given", *(f"imagined, action {action_name(model, code)}" for code in codes)]
    pairs = (
        np.hstack([captioned(true[step % len(true)], "true" if len(true) > 1 else "start"), captioned(frame, caption)])
        for step, (frame, caption) in enumerate(zip(imagined, captions, strict=True))
    )
    out = (args.out or Path("runs") / f"imagine-{time.strftime('%Y-%m-%d-%H%M%S')}").absolute()
    write_atomically(video := out / "rollout.mp4", encoded(pairs, model.settings.fps))
    write_atomically(
        sheet := out / "actions.png", cv2.imencode(".png", action_sheet(model, views[0])[..., ::-1])[1].tobytes()
    )
    print(f"Wrote {video} and {sheet}")
    scores = psnr(np.array(imagined[1:]), true[1:]).round(2).tolist() if len(true) > 1 else []
    return {"video": str(video), "sheet": str(sheet), "latent_actions": codes, "psnr": scores}
