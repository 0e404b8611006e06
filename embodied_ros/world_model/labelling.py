"""Real actions for videos that have none, through latent actions and a few labelled steps."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from embodied_ros.episodes import layout
from embodied_ros.episodes.dataset import Dataset
from embodied_ros.episodes.layout import Episode, Recording
from embodied_ros.episodes.writer import DatasetWriter
from embodied_ros.errors import ConfigError
from embodied_ros.motion.kinematics import Array
from embodied_ros.policy.contract import ACTION_NAMES, GRIPPER, TERMINATE, TRANSLATION, ActionContract
from embodied_ros.world_model.action_map import ActionMap
from embodied_ros.world_model.genie import WorldModel
from embodied_ros.world_model.videos import Source, at_rate, shared_cameras

MAX_FRAMES = 10_000
"""Of one video that becomes an episode."""


def recording_of(dataset: Dataset) -> Recording:
    recording = dataset.recording
    if recording is None or not (layout.STATE in dataset.features or recording.contract.frame == "base"):
        raise ConfigError(
            f"{dataset.root}: labelled steps need {layout.RECORDING}, and a state or actions in the base frame"
        )
    return recording


def fit_action_map(model: WorldModel, dataset: Dataset, steps: int) -> ActionMap:
    """From the dataset's first so many steps, at the model's frame rate."""
    settings, contract = model.settings, recording_of(dataset).contract
    codes: list[int] = []
    moves_m: list[Array] = []
    for index in range(len(dataset.episodes)):
        source = Source(dataset.root, dataset, index)
        frames = list(
            source.frames(shared_cameras([source], settings.cameras[:1]), settings.image_size_px, settings.fps)
        )
        if len(frames) > 1:
            timed = ((row / dataset.fps, tip) for row, tip in enumerate(_tip_path_m(dataset, index, contract)))
            codes += model.infer(np.stack(frames)[None])[0].tolist()
            moves_m += list(np.diff(list(at_rate(timed, settings.fps)), axis=0))
        if len(codes) >= steps:
            break
    if not codes:
        raise ConfigError(f"{dataset.root}: no episode has two frames at {settings.fps:g} a second")
    return ActionMap.fit(np.array(codes[:steps]), np.array(moves_m[:steps]), settings.codes)


def label_videos(
    model: WorldModel, sources: Sequence[Source], task: str, labelled: Dataset, steps: int, out: Path
) -> tuple[ActionMap, int]:
    """Into a dataset with no state, for the robot of `labelled`. An interrupted run goes on. Returns the frames too."""
    settings, recording, action_map = model.settings, recording_of(labelled), fit_action_map(model, labelled, steps)
    if settings.fps != round(settings.fps):
        raise ConfigError(f"a dataset needs a whole frame rate, and the world model's is {settings.fps:g}")
    first = [name for name in settings.cameras[:1] if name in recording.robot.cameras]
    cameras = shared_cameras(sources, list(dict.fromkeys([*first, *recording.robot.cameras])))
    contract = recording.contract.model_copy(
        update={"frame": "base", "translation_unit_m": 1.0, "period_s": 1 / settings.fps, "anchor": "measured"}
    )
    robot = recording.robot.model_copy(update={"cameras": {name: recording.robot.cameras[name] for name in cameras}})
    method = repr((task, model.checkpoint.card.sha256, action_map))
    marks = [f"{zlib.crc32(f'{source} {method}'.encode(errors='replace')):08x}" for source in sources]
    with DatasetWriter(
        out, round(settings.fps), Recording(contract=contract, robot=robot), {layout.ACTION: ACTION_NAMES}
    ) as writer:
        if [row.get("label_of") for row in writer.episodes] != marks[: len(writer.episodes)]:
            raise ConfigError(f"{out} already holds other episodes; choose a new folder")
        waiting = list(zip(sources, marks, strict=True))[len(writer.episodes) :]
        for source, mark in tqdm(waiting, "labelling", unit=" videos", disable=None, leave=False):
            frames = source.clip(cameras, settings.image_size_px, settings.fps, MAX_FRAMES + 1)
            if not 1 < len(frames) <= MAX_FRAMES:
                raise ConfigError(f"{source}: an episode needs 2 to {MAX_FRAMES} frames at {settings.fps:g} a second")
            actions = np.zeros((len(frames), len(ACTION_NAMES)), np.float32)
            actions[:-1, TRANSLATION] = action_map.real(model.infer(frames[None])[0])
            actions[:, GRIPPER], actions[-1, TERMINATE] = contract.gripper_open, 1
            images = dict(zip(cameras, map(np.ascontiguousarray, np.split(frames, len(cameras), 2)), strict=True))
            writer.add(Episode(task, images, {layout.ACTION: actions}, notes={"label_of": mark}))
        return action_map, sum(row["length"] for row in writer.episodes)


def _tip_path_m(dataset: Dataset, index: int, contract: ActionContract) -> Array:
    if layout.STATE in dataset.features:
        return dataset.columns(index, [layout.STATE])[layout.STATE][:, :3].astype(float)
    moves = dataset.columns(index, [layout.ACTION])[layout.ACTION][:-1, TRANSLATION]
    return np.cumsum([np.zeros(3), *moves], axis=0) * contract.translation_unit_m
