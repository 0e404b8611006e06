"""The policy file: where another project's policy is, what it is given, and which robot and contract it is for."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from embodied_ros.config import Name, Section, read_yaml, validate
from embodied_ros.description.robot import load_robot
from embodied_ros.episodes import layout
from embodied_ros.episodes.dataset import Dataset
from embodied_ros.errors import ConfigError, unknown
from embodied_ros.files import bundled
from embodied_ros.motion.kinematics import Kinematics
from embodied_ros.policy.contract import ActionContract, JointContract
from embodied_ros.policy.embodiment import Embodiment
from embodied_ros.policy.settings import ImageSize

StatePart = Literal["state", "joints", "gripper", "tip_position", "tip_axis_angle", "fingers"]
_CONTRACTS = ("action_contract", "joint_contract")


class Declaration(Section):
    """Paths are relative to the file. A preset and a dataset fill in the keys that it leaves out."""

    server: Annotated[str, Field(pattern=r"^wss?://\S+$")] | None = None
    """The address of a server of openpi's protocol. Give this, `lerobot` or `openvla`."""
    lerobot: str | None = None
    """A LeRobot checkpoint's folder or hub id."""
    openvla: str | None = None
    """An OpenVLA checkpoint's folder or hub id."""
    statistics: str = ""
    """OpenVLA's key of the action statistics, if it has several."""
    preset: Name | None = None
    """The name of a file in `config/presets`."""
    robot: str | None = None
    """The file of the robot that the policy was trained for. Give this or `dataset`."""
    dataset: str | None = None
    """The dataset, written by this package, that it was trained on. It declares all that follows, by LeRobot's keys."""
    cameras: Annotated[dict[Name, Name], Field(min_length=1)]
    """For each of the policy's image keys, a camera of the robot file."""
    image_size_px: ImageSize
    """Width and height."""
    fit: Literal["stretch", "pad"] = "stretch"
    """How an image gets that size. `pad` keeps its proportions, between black bars."""
    crop_area: Annotated[float, Field(gt=0, le=1)] = 1.0
    """Only this share of the image, in its middle, is used."""
    mirrored: bool = False
    """Left and right are swapped, as in LIBERO's own datasets."""
    state: dict[Name, Annotated[tuple[StatePart, ...], Field(min_length=1, max_length=20)]] = {}
    """For each of its state keys, the parts in order. `state` is a dataset's, `joints` and `gripper` are in the
    contract's order and units, and `fingers` is half the opening in metres, and its negative."""
    prompt_key: Name = "prompt"
    """For the task's text."""
    terminate_first: bool = False
    """Its actions begin with terminate. Otherwise they are the motion and the gripper alone."""
    action_contract: ActionContract | None = None
    """For deltas of the tip. Give this or `joint_contract`."""
    joint_contract: JointContract | None = None
    """For joint-space actions."""

    @model_validator(mode="after")
    def _one_of_each(self) -> Self:
        for keys in (("server", "lerobot", "openvla"), ("robot", "dataset"), _CONTRACTS):
            if sum(getattr(self, key) is not None for key in keys) != 1:
                raise ValueError(f"give exactly one of {', '.join(keys)}")
        return self


def read_declaration(path: Path) -> tuple[Declaration, Embodiment]:
    if not isinstance(given := read_yaml(path), dict):
        raise ConfigError(f"{path}: must hold keys and values")
    dataset = Dataset(path.parent / Path(str(given["dataset"])).expanduser()) if given.get("dataset") else None
    for defaults in (_preset(path, given.get("preset")), _of_dataset(dataset) if dataset else {}):
        for key in _CONTRACTS:
            if isinstance(given.get(key), dict):
                given[key] = defaults.get(key, {}) | given[key]
        given = defaults | given
    declared = validate(given, Declaration, str(path))
    cameras = list(dict.fromkeys(declared.cameras.values()))
    if dataset and dataset.recording:
        known = dataset.recording.robot.cameras
        for name in set(cameras) - set(known):
            raise ConfigError(f"{path}: {unknown('camera', name, known)}")
        return declared, dataset.recording.robot.model_copy(update={"cameras": {name: known[name] for name in cameras}})
    robot = load_robot(path.parent / Path(declared.robot or "").expanduser())
    return declared, Embodiment.of(robot, Kinematics.of(robot), cameras)


def _preset(path: Path, name: Any) -> dict[str, Any]:
    presets = {file.stem: file for file in bundled("presets").glob("*.yaml")}
    if name is not None and str(name) not in presets:
        raise ConfigError(f"{path}: {unknown('preset', str(name), presets)}")
    return {} if name is None else dict(read_yaml(presets[name]))


def _of_dataset(dataset: Dataset) -> dict[str, Any]:
    if dataset.recording is None or not dataset.cameras:
        raise ConfigError(f"{dataset.root} declares no robot and contract; give `robot` and a contract instead")
    return {
        "cameras": {key: camera for camera, key in dataset.cameras.items()},
        "image_size_px": dataset.features[next(iter(dataset.cameras.values()))]["shape"][1::-1],
        "state": {layout.STATE: ["state"]} if layout.STATE in dataset.features else {},
        "prompt_key": "task",
        "terminate_first": True,
        "action_contract": dataset.recording.contract.model_dump(),
    }
