"""Another project's policy, run as its policy file declares."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pinocchio as pin
from PIL import Image, ImageOps

from embodied_ros.errors import ConfigError, EmbodiedError
from embodied_ros.motion.kinematics import Array
from embodied_ros.pictures import Rgb, resized
from embodied_ros.policy.contract import JointContract
from embodied_ros.policy.declaration import StatePart, read_declaration
from embodied_ros.policy.deployable import Deployable
from embodied_ros.policy.observation import CLOSURE, Observation, checked_images, tip_of
from embodied_ros.policy.remote import Link
from embodied_ros.policy.settings import PolicyOptions


class ForeignPolicy(Deployable):
    def __init__(self, path: Path, options: PolicyOptions, timeout_s: float) -> None:
        declared, robot = read_declaration(path)
        self._declared = declared
        contract = declared.action_contract or declared.joint_contract
        assert contract
        super().__init__(path.stem, contract, robot, declared.image_size_px, terminates=False)
        self.scales_whole_images = declared.fit == "stretch" and declared.crop_area == 1
        self._link = Link(declared.server, options.key_variable, timeout_s) if declared.server else None
        self._infer = self._link.infer if self._link else self._local(path.parent, options)

    def _local(self, folder: Path, options: PolicyOptions) -> Callable[[dict[str, Any]], Array]:
        from embodied_ros.hardware import choose_device, use_threads

        declared, device = self._declared, choose_device(options.device)
        use_threads(options.threads)
        name = declared.lerobot or declared.openvla or ""
        name = str(beside) if (beside := folder / Path(name).expanduser()).is_dir() else name
        extra = "lerobot" if declared.lerobot else "openvla"
        try:
            if declared.lerobot:
                from embodied_ros.policy.lerobot_policy import LeRobotPolicy

                return LeRobotPolicy(name, device, declared).infer
            from embodied_ros.policy.openvla import OpenVla

            return OpenVla(name, device, options.statistics or declared.statistics, declared).infer
        except ImportError as error:
            raise ConfigError(
                f"this policy needs `pip install '.[{extra}]'`, here or where `serve` runs: {error}"
            ) from None

    def act(self, observation: Observation) -> Array:
        declared = self._declared
        images = map(self._prepared, checked_images(observation, list(declared.cameras.values())))
        request: dict[str, Any] = dict(zip(declared.cameras, images, strict=True))
        for key, parts in declared.state.items():
            request[key] = np.concatenate([self._part(part, observation) for part in parts]).astype(np.float32)
        actions = np.atleast_2d(self._infer(request | {declared.prompt_key: observation.text}))
        names = self.contract.names[0 if declared.terminate_first else 1 :]
        if actions.ndim != 2 or actions.shape[1] != len(names):
            raise EmbodiedError(
                f"policy {self.name!r} gave actions of shape {actions.shape}, not rows of {', '.join(names)}"
            )
        return actions if declared.terminate_first else np.pad(actions, ((0, 0), (1, 0)))

    def abandon(self) -> None:
        if self._link:
            self._link.abandon()

    def _prepared(self, image: Rgb) -> Rgb:
        declared = self._declared
        top, left = (round(side * (1 - math.sqrt(declared.crop_area)) / 2) for side in image.shape[:2])
        image = np.ascontiguousarray(
            image[top : -top or None, left : -left or None][:, :: -1 if declared.mirrored else 1]
        )
        if declared.fit == "stretch":
            return resized(image, self.image_size_px)
        return np.array(ImageOps.pad(Image.fromarray(image), self.image_size_px, Image.Resampling.BILINEAR))

    def _part(self, part: StatePart, observation: Observation) -> Any:
        state, contract = observation.state, self.contract
        match part:
            case "state":
                return state
            case "gripper":
                return [contract.gripper_open + state[CLOSURE] * (contract.gripper_closed - contract.gripper_open)]
            case "fingers":
                return np.array([0.5, -0.5]) * self.robot.gripper_width_m * (1 - state[CLOSURE])
            case "tip_position":
                return state[:3]
            case "tip_axis_angle":  # With x positive, so that it does not flip while the gripper points down.
                turn = pin.log3(tip_of(state).rotation)
                return turn if turn[0] >= 0 else turn * (1 - math.tau / np.linalg.norm(turn))
        if missing := set(self.robot.joints) - set(observation.joints):
            raise ConfigError(f"the observation lacks the joint {min(missing)!r}")
        if isinstance(contract, JointContract):
            return np.array([observation.joints[name] for name in contract.joints]) / contract.unit
        return [observation.joints[name] for name in self.robot.joints]
