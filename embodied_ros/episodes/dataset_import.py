"""Another program's LeRobot dataset, as it is or with the actions that this package's policies learn."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from embodied_ros.episodes import layout
from embodied_ros.episodes.dataset import Dataset
from embodied_ros.episodes.layout import Episode
from embodied_ros.episodes.reel import Reel
from embodied_ros.episodes.take import Rig, Take
from embodied_ros.errors import ConfigError, unknown
from embodied_ros.pictures import Rgb, resized

_SLACK = 0.2
"""The share of its range by which a measured joint may be outside it."""


@dataclass(frozen=True)
class Units:
    """Of the dataset's state."""

    degrees: bool = False
    gripper: tuple[float, float] | None = None
    """Its values when open and when closed. Default: the robot file's."""


def copied(dataset: Dataset, index: int, size_px: tuple[int, int] | None, folder: Path, source: str) -> Episode:
    def keep(images: Iterable[Rgb]) -> Reel:
        return Reel(folder, (resized(image, size_px) if size_px else image for image in images))

    episode = dataset.episode(index, keep)
    return replace(episode, notes=episode.notes | {layout.SOURCE: source})


def taken(dataset: Dataset, index: int, rig: Rig, cameras: dict[str, str], units: Units, folder: Path) -> Take:
    """`cameras` gives the dataset's name for each of the robot's."""
    take, positions = Take(rig, folder), _positions(dataset, index, rig, units)
    streams = [dataset.frames(index, name) for name in cameras.values()]
    for frame, (row, *images) in enumerate(zip(positions, *streams, strict=True)):
        take.pairing.joints(frame / dataset.fps, rig.joints, row)
        for camera, image in zip(cameras, images, strict=True):
            take.pairing.image(camera, frame / dataset.fps, image.view)
    return take


def _positions(dataset: Dataset, index: int, rig: Rig, units: Units) -> list[list[float]]:
    kinematics, gripper = rig.kinematics, rig.gripper
    assert kinematics
    state = dataset.columns(index, [layout.STATE])[layout.STATE].astype(float)
    names = [name.removesuffix(".pos") for name in dataset.names(layout.STATE) or ()]
    for name in rig.joints:
        if name not in names:
            raise ConfigError(
                f"{dataset.root}: {layout.STATE} must name the robot's joints: {unknown('part', name, names)}"
            )
    positions = state[:, [names.index(name) for name in rig.joints]]
    if units.degrees:
        positions[:, :-1] *= [1.0 if kinematics.slides(name) else np.pi / 180 for name in rig.joints[:-1]]
    opened, closed = units.gripper or (gripper.open, gripper.closed)
    closures = (positions[:, -1] - opened) / (closed - opened)
    if not (np.abs(closures - 0.5) < 0.5 + _SLACK).all():
        raise ConfigError(
            f"{dataset.root}: {gripper.joint} goes from {positions[:, -1].min():.3g} to {positions[:, -1].max():.3g}, "
            f"not between {opened:g} and {closed:g}; give its values with --gripper OPEN CLOSED"
        )
    positions[:, -1] = gripper.open + closures * (gripper.closed - gripper.open)
    arm = np.array([kinematics.commanded(dict(zip(rig.joints, row, strict=True))) for row in positions])
    slack = _SLACK * (kinematics.upper - kinematics.lower)
    for i in np.flatnonzero(~((arm > kinematics.lower - slack) & (arm < kinematics.upper + slack)).all(axis=0)):
        raise ConfigError(
            f"{dataset.root}: {kinematics.names[i]} goes from {arm[:, i].min():.3g} to {arm[:, i].max():.3g}, "
            "far outside its limits in the URDF; if it is in degrees, add --degrees"
        )
    return list(positions.tolist())
