"""Putting an unordered set of frames in a row, and laying that row beside an example."""

import numpy as np
from numpy.typing import NDArray

from embodied_ros.motion.kinematics import Array

_STEP_ODDS = np.array([0.25, 0.35, 0.2, 0.1, 0.06, 0.04])
"""That the next frame is 0, 1, 2 ... frames further on in the example."""


def threaded(distances: Array) -> list[int]:
    """A short path from point 0 through all the points: nearest neighbours, improved by 2-opt and by moving points."""
    path, left = [0], set(range(1, len(distances)))
    while left:
        path.append(min(left, key=distances[path[-1]].__getitem__))
        left.remove(path[-1])
    free = np.pad(distances, (0, 1))  # The path ends at a point that is no way from any other.
    route = np.array([*path, len(distances)])
    while (better := _improved(route, free)) is not None:
        route = better
    return list(route[:-1].tolist())


def _improved(route: NDArray[np.intp], distances: Array) -> NDArray[np.intp] | None:
    here, there = route[:-1], route[1:]
    links = distances[here, there]
    turned = np.triu(links[:, None] + links - distances[here[:, None], here] - distances[there[:, None], there], 2)
    if turned.max() > 1e-9:
        i, j = np.unravel_index(turned.argmax(), turned.shape)
        return np.concatenate([route[: i + 1], route[j:i:-1], route[j + 1 :]])
    for start in range(1, len(links)):
        for end in range(start + 1, min(start + 8, len(route))):
            piece, rest = route[start:end], np.delete(route, slice(start, end))
            saved = links[start - 1] + links[end - 1] - distances[route[start - 1], route[end]]
            for part in (piece, piece[::-1]):
                cost = distances[rest[:-1], part[0]] + distances[part[-1], rest[1:]] - distances[rest[:-1], rest[1:]]
                if cost.min() < saved - 1e-9:
                    return np.insert(rest, cost.argmin() + 1, part)
    return None


def aligned(scores: Array) -> Array:
    """For log-likelihoods of each frame (row) at each moment of an example (column), by the forward-backward algorithm:
    the chance of each moment for each frame if time only runs forward."""
    count = scores.shape[1]
    moves = np.sum([odds * np.eye(count, k=step) for step, odds in enumerate(_STEP_ODDS)], axis=0)
    moves[:, -1] += 1 - moves.sum(axis=1)
    seen = np.exp(scores - scores.max(axis=1, keepdims=True)) + 1e-12
    forward, backward = np.empty_like(seen), np.ones_like(seen)
    belief = np.full(count, 1 / count)
    for index, row in enumerate(seen):
        forward[index] = belief * row / (belief @ row)
        belief = forward[index] @ moves
    for index in range(len(seen) - 2, -1, -1):
        backward[index] = moves @ (seen[index + 1] * backward[index + 1])
        backward[index] /= backward[index].sum()
    chances = forward * backward
    return chances / chances.sum(axis=1, keepdims=True)
