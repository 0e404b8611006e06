"""Films of the arm at play, for a world model: equal steps along the base's axes, some of them with an object."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from embodied_ros.episodes import layout
from embodied_ros.episodes.layout import Episode
from embodied_ros.errors import EmbodiedError
from embodied_ros.motion.commands import Delta, Grip
from embodied_ros.motion.kinematics import Array, rotation_between
from embodied_ros.pictures import Rgb, resized
from embodied_ros.policy.contract import ACTION_NAMES, GRIPPER, TERMINATE, TRANSLATION
from embodied_ros.sim.expert import CONTRACT as EXPERT_CONTRACT
from embodied_ros.sim.expert import Expert
from embodied_ros.sim.trials import Stage, Trial, evaluation_trial
from embodied_ros.skills import moves
from embodied_ros.skills.body import PERIOD_S, SkillError

CONTRACT = EXPERT_CONTRACT.model_copy(update={"frame": "base", "period_s": 0.5})
"""Long enough for the arm to come to rest, so that a frame shows one step and nothing of the one before."""
STEP_M = 0.04
DIRECTIONS = np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]], float)
UP, DOWN = 4, 5
KINDS = ("empty", "grasping", "carrying")
_LIFTING_STEPS = 7
_MOVING_SHARE = 0.5


class Film:
    """The cameras, before each step and after the last."""

    def __init__(self, trial: Trial, size_px: tuple[int, int]) -> None:
        self.trial, self._size_px = trial, size_px
        self.frames: list[dict[str, Rgb]] = []
        self.actions: list[Array] = []
        self.closure = 0.0
        self._expert, surface = Expert(trial), trial.world.places[trial.place].surface
        assert surface
        low_m = self._expert.clear_z_m()
        self.lowest_m = np.array([surface.ahead_m[0] - 0.15, 0.85 * surface.left_m[0], low_m])
        self.highest_m = np.array([surface.ahead_m[1] - 0.05, 0.85 * surface.left_m[1], low_m + 0.22])
        """The box over the objects that the tip plays in."""

    @property
    def tip_m(self) -> Array:
        return np.array(self.trial.body.posture().tip.translation)

    def start_at(self, position_m: Array, turn_rad: float = 0.0) -> None:
        """Unfilmed."""
        grasps, arm = self._expert.grasps, self.trial.stage.robot.arm
        goal = grasps.pointing_down(position_m, grasps.natural_rad + turn_rad)
        clear_m = max(position_m[2], self.lowest_m[2])
        moves.follow(self.trial.body, lambda tip: moves.approach_from_above(tip, goal, clear_m, arm))
        moves.wait_for_rest(self.trial.body)

    def look(self) -> dict[str, Rgb]:
        return {camera: resized(image, self._size_px) for camera, image in self.trial.eyes.images().items()}

    def step(self, translation_m: Array) -> None:
        body, grasps = self.trial.body, self._expert.grasps
        self.frames.append(self.look())
        self.actions.append(action := np.zeros(len(ACTION_NAMES), np.float32))
        action[TRANSLATION], action[GRIPPER] = translation_m, self.closure
        tip = body.posture().tip
        upright = rotation_between(tip, grasps.pointing_down(tip.translation, grasps.heading_rad(tip)))
        body.step(Delta(translation_m, upright, _MOVING_SHARE * CONTRACT.period_s, self.closure, from_measured=True))
        for _ in range(round(CONTRACT.period_s / PERIOD_S) - 1):
            body.step()

    def open_ways(self) -> list[int]:
        """The directions that stay in the box, or lead back to it."""
        carried_m = 0.07 * (self.trial.body.status().gripper is Grip.CONTACT)
        ends_m = self.tip_m + STEP_M * DIRECTIONS
        over = np.maximum(ends_m - self.highest_m, 0) + np.minimum(ends_m - self.lowest_m - (0, 0, carried_m), 0)
        return np.flatnonzero((over * DIRECTIONS).sum(1) <= 0).tolist()

    def episode(self, task: str, success: bool | None = None) -> Episode:
        last = np.zeros(len(ACTION_NAMES), np.float32)
        last[TERMINATE], last[GRIPPER] = 1, self.closure
        frames = [*self.frames, self.look()]
        images = {camera: np.stack([frame[camera] for frame in frames]) for camera in frames[0]}
        return Episode(task, images, {layout.ACTION: np.stack([*self.actions, last])}, success)


def play(trial: Trial, random: np.random.Generator, size_px: tuple[int, int], steps: int, grasp: bool) -> Episode:
    """With `grasp`, the fingers close within the first three steps, and the object is lifted and carried about."""
    film = Film(trial, size_px)
    with contextlib.suppress(SkillError):
        script = _grasp(film, random) if grasp else _begin(film, random)
        for _ in range(steps):
            if (way := next(script, None)) is None:
                way = _wander(film, random)
            film.step(STEP_M * DIRECTIONS[way] if way >= 0 else np.zeros(3))
    return film.episode("play")


def evaluation_films(stage: Stage, seed: int, size_px: tuple[int, int], steps: int) -> tuple[Any, Any, Any]:
    """The first camera's film of a step in each direction, their order, and all cameras' film of one of KINDS."""
    random, kind = np.random.default_rng([seed, 8]), KINDS[seed % len(KINDS)]
    with evaluation_trial(stage, seed)[0] as trial:
        film, order = Film(trial, size_px), random.permutation(len(DIRECTIONS))
        film.start_at(random.uniform(film.lowest_m + STEP_M, film.highest_m - STEP_M), random.uniform(-1, 1))
        for way in order:
            film.step(STEP_M * DIRECTIONS[way])
        tour = next(iter(film.episode("tour").images.values()))
        images = play(trial, random, size_px, steps + _LIFTING_STEPS * (kind == "carrying"), kind != "empty").images
    if len(frames := np.concatenate(list(images.values()), 2)[-steps - 1 :]) <= steps:
        raise EmbodiedError(f"the arm cannot play in this world with seed {seed}")
    return tour, order, frames


def _begin(film: Film, random: np.random.Generator) -> Iterator[int]:
    if random.random() < 0.8:  # Or else from the stow pose.
        film.start_at(random.uniform(film.lowest_m, film.highest_m), random.uniform(-1, 1))
    return iter(())


def _grasp(film: Film, random: np.random.Generator) -> Iterator[int]:
    trial, expert = film.trial, Expert(film.trial)
    name, descent = str(random.choice(trial.present)), int(random.integers(3))
    goal = expert.to_pick(name, trial.body.objects()[name])
    turn_rad = math.remainder((goal.heading_rad or 0.0) - expert.grasps.natural_rad, math.pi)
    film.start_at(goal.position + descent * STEP_M * DIRECTIONS[UP], 0.0 if goal.heading_rad is None else turn_rad)
    yield from [DOWN] * descent
    film.closure = 1.0
    yield -1
    while film.tip_m[2] < film.lowest_m[2] + 0.04:
        yield UP


def _wander(film: Film, random: np.random.Generator) -> int:
    """A direction, or -1 to stay. One step in twelve stays, and works the gripper if it is empty."""
    if random.random() < 1 / 12:
        if film.trial.body.status().gripper is not Grip.CONTACT and random.random() < 0.5:
            film.closure = 1 - film.closure
        return -1
    ways = film.open_ways()
    last = [way for way in ways if film.actions and DIRECTIONS[way] @ film.actions[-1][TRANSLATION] > 0]
    return int(random.choice(last if last and random.random() < 0.3 else ways))
