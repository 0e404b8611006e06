"""Imagined frames, laid out for people to look at."""

from collections.abc import Sequence

import numpy as np

from embodied_ros.pictures import Rgb, captioned
from embodied_ros.world_model.genie import WorldModel

SHEET_STEPS = 4


def action_name(model: WorldModel, code: int) -> str:
    action_map = model.settings.action_map
    return f"{code}: {way}" if action_map and (way := action_map.way(code)) else str(code)


def action_sheet(model: WorldModel, views: Sequence[Rgb]) -> Rgb:
    """A row for each latent action, which is repeated from the same start."""
    codes, start = np.arange(model.settings.codes), model.frame(views)
    columns = [[captioned(start, f"action {action_name(model, code)}") for code in codes.tolist()]]
    for step, frames in enumerate(model.imagine(views, codes[:, None].repeat(SHEET_STEPS, 1)), 1):
        columns.append([captioned(frame, f"imagined, step {step}") for frame in frames])
    return np.hstack([np.vstack(column) for column in columns])
