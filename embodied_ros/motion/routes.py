"""Shortest routes for a round base among the world's furniture."""

import numpy as np
import shapely
from scipy.sparse.csgraph import dijkstra

from embodied_ros.description.world import World
from embodied_ros.motion.kinematics import Array

MARGIN_M = 0.1
"""Kept between the base and the furniture, except where a route starts or ends closer than that."""


class Routes:
    """A visibility graph over points around the furniture's corners."""

    def __init__(self, world: World, radius_m: float) -> None:
        self._radius_m = radius_m
        boxes = [
            shapely.box(x - length / 2, y - width / 2, x + length / 2, y + width / 2)
            for (x, y), (length, width, _) in ((piece.centre_m, piece.size_m) for piece in world.furniture.values())
        ]
        self._furniture = shapely.union_all(boxes)
        shapely.prepare(self._furniture)
        # Chords between these points cut inside the circle by under a tenth.
        corners = shapely.get_coordinates(shapely.buffer(boxes, 1.1 * (radius_m + MARGIN_M), quad_segs=2))
        corners = np.unique(corners, axis=0)
        self._corners = corners[~shapely.dwithin(self._furniture, shapely.points(corners), radius_m + MARGIN_M)]
        self._lengths = np.array([self._clear_lengths(corner, self._corners, MARGIN_M) for corner in self._corners])

    def gap_m(self, point: Array) -> float:
        """Between the base, standing at `point`, and the nearest furniture."""
        if self._furniture.is_empty:
            return np.inf
        return float(shapely.distance(self._furniture, shapely.Point(point))) - self._radius_m

    def find(self, start: Array, goals: Array) -> list[Array | None]:
        """For each goal, the points to pass after `start`, ending with the goal; None if there is no way."""
        count = len(self._corners)
        start_margin_m = min(MARGIN_M, self.gap_m(start) - 1e-3)
        graph = np.full((count + 1, count + 1), np.inf)
        graph[:count, :count] = self._lengths.reshape(count, count)
        graph[count, :count] = self._clear_lengths(start, self._corners, start_margin_m)
        distances, previous = dijkstra(graph, indices=count, return_predecessors=True)

        routes: list[Array | None] = []
        for goal in goals:
            margin_m = min(MARGIN_M, self.gap_m(goal) - 1e-3)
            direct = self._clear_lengths(goal, start[None], min(margin_m, start_margin_m))
            totals = distances + np.append(self._clear_lengths(goal, self._corners, margin_m), direct)
            if margin_m < 0 or start_margin_m < -self._radius_m or np.isinf(totals.min()):
                routes.append(None)
                continue
            points, node = [goal], int(totals.argmin())
            while node != count:
                points.append(self._corners[node])
                node = previous[node]
            routes.append(np.array(points[::-1]))
        return routes

    def _clear_lengths(self, start: Array, ends: Array, margin_m: float) -> Array:
        """The distance to each of `ends`, or infinity where the straight way comes too near furniture."""
        lines = shapely.linestrings(np.stack(np.broadcast_arrays(start, ends), axis=1))
        blocked = shapely.dwithin(self._furniture, lines, max(self._radius_m + margin_m, 0))
        return np.where(blocked, np.inf, np.linalg.norm(ends - start, axis=1) + 1e-9)


def route_length_m(start: Array, route: Array) -> float:
    return float(np.linalg.norm(np.diff(np.vstack([start, route]), axis=0), axis=1).sum())
