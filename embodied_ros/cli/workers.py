"""Simulated trials in several processes."""

import contextlib
import itertools
import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from typing import Any, TypeVar

from tqdm import tqdm

from embodied_ros.config import load_yaml
from embodied_ros.description.robot import load_robot
from embodied_ros.description.world import World
from embodied_ros.errors import EmbodiedError
from embodied_ros.launching.children import die_with_parent
from embodied_ros.motion.kinematics import Kinematics
from embodied_ros.policy.deployable import open_policy
from embodied_ros.policy.settings import PolicyOptions
from embodied_ros.sim.trials import Stage

T = TypeVar("T")
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")


@cache
def load_stage(robot_file: str, world_file: str) -> Stage:
    robot = load_robot(robot_file)
    return Stage(robot, Kinematics.of(robot), load_yaml(world_file, World))


@cache
def shared_policy(name: str, **options: Any) -> Any:
    """Loaded once in each process."""
    return open_policy(name, PolicyOptions(**options))


@contextlib.contextmanager
def over_seeds(work: Callable[[int], T], seeds: Sequence[int], workers: int, unit: str) -> Iterator[Iterator[T]]:
    """The results in order, with a progress bar. Only a few are computed ahead."""
    os.environ.update(dict.fromkeys(_ONE_THREAD, "1"), LP_NUM_THREADS="0")
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)

    def results() -> Iterator[T]:
        waiting = iter(seeds)
        running = deque(pool.submit(_plainly, work, seed) for seed in itertools.islice(waiting, 4 * workers))
        while running:
            running.extend(pool.submit(_plainly, work, seed) for seed in itertools.islice(waiting, 1))
            yield running.popleft().result()

    try:
        with tqdm(results(), total=len(seeds), unit=f" {unit}", disable=None, leave=False) as bar:
            yield iter(bar)
    finally:
        pool.shutdown(cancel_futures=True)


def _plainly(work: Callable[[int], T], seed: int) -> T:
    """Errors that carry a code cannot be sent between processes."""
    try:
        return work(seed)
    except EmbodiedError as error:
        raise EmbodiedError(str(error)) from None


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    die_with_parent()
