"""A policy that imagines several chunks, and runs the one whose end the value model likes best."""

import contextlib

import numpy as np

from embodied_ros.errors import ConfigError
from embodied_ros.motion.kinematics import Array
from embodied_ros.pictures import Rgb, resized
from embodied_ros.policy.learned import LearnedPolicy
from embodied_ros.policy.observation import Observation, tip_of
from embodied_ros.value.clips import side_by_side
from embodied_ros.value.judging import CannotTell, Task
from embodied_ros.value.tuned import TunedValues
from embodied_ros.world_model.genie import Rollout, WorldModel

_NEW_ATTEMPT_S = 2.0
"""A longer pause between two observations."""


class LookAhead:
    """The policy's own chunk is kept unless another is imagined to end better."""

    def __init__(self, policy: LearnedPolicy, world: WorldModel, values: TunedValues, candidates: int) -> None:
        if not list(world.settings.cameras) == values.settings.cameras == policy.settings.cameras:
            raise ConfigError("to look ahead, the policy, the world model and the value model need the same cameras")
        self.contract, self._action_map = policy.settings.contract, world.action_map
        self._policy, self._world, self._values, self._candidates = policy, world, values, candidates
        values.model.eval()  # Loaded now, so that the first chunk is not late.
        self._random = np.random.default_rng(0)
        self._attempt: tuple[str, float, Rgb] | None = None
        self.distinct = self.chosen = 0
        """Of the last call: how many candidates differed as latent actions, and which one was taken."""

    def act(self, observation: Observation) -> Array:
        chunks = self._policy.candidates(observation, self._candidates, self._random)
        views = [observation.images[camera] for camera in self._world.settings.cameras]
        anchor = self._anchor(
            observation, seen := side_by_side([resized(each, self._values.settings.image_size_px) for each in views])
        )
        codes, firsts = np.unique(
            [self._latent(chunk, observation.state) for chunk in chunks], return_index=True, axis=0
        )
        codes, firsts = codes[firsts.argsort()], np.sort(firsts)
        self.distinct, self.chosen = len(firsts), 0
        if self.distinct > 1:
            rollout = Rollout(self._world, np.repeat(self._world.frame(views)[None, None], len(codes), 0))
            before, size_px = rollout.frames, (seen.shape[1], seen.shape[0])
            *_, after = (rollout.step(column) for column in codes.T)
            # Only the change is imagined. The rest stays as sharp as the value model is used to.
            changes = np.array([resized(each, size_px) for each in after], int) - resized(before[0], size_px)
            with contextlib.suppress(CannotTell):
                reading = self._values.read(
                    Task(observation.text), anchor, list((seen + changes).clip(0, 255).astype(np.uint8))
                )
                self.chosen = int(firsts[reading.values.argmax()])
        return np.asarray(chunks[self.chosen])

    def _anchor(self, observation: Observation, seen: Rgb) -> Rgb:
        text, stamp_s, anchor = self._attempt or ("", -np.inf, seen)
        if text != observation.text or not 0 <= observation.stamp_s - stamp_s <= _NEW_ATTEMPT_S:
            anchor = seen
        self._attempt = observation.text, observation.stamp_s, anchor
        return anchor

    def _latent(self, chunk: Array, state: Array) -> list[int]:
        tips = [tip_of(state)]
        for action in chunk:
            tips.append(self.contract.moved(tips[-1], self.contract.step(action)))
        return self._action_map.latent(np.diff([tip.translation for tip in tips], axis=0))
