"""Object poses from the ArUco or AprilTag markers on their tops."""

import math
from collections import Counter

import cv2
import numpy as np
import pinocchio as pin
from numpy.typing import NDArray

from embodied_ros.description.world import Markers, World
from embodied_ros.errors import ConfigError, unknown
from embodied_ros.motion.kinematics import Array

UPRIGHT_RAD = 0.45
"""A small marker's tilt is poorly measured, so one that seems to lean less than this is taken as level."""


def _dictionary(markers: Markers) -> cv2.aruco.Dictionary:
    names = [name for name in dir(cv2.aruco) if name.startswith("DICT_")]
    if markers.dictionary not in names:
        raise ConfigError(f"markers.dictionary: {unknown('dictionary', markers.dictionary, names)}")
    return cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, markers.dictionary))


def marker_cells(markers: Markers, marker_id: int) -> list[list[bool]]:
    """The marker's rows from the top, border included, true where black."""
    dictionary = _dictionary(markers)
    if marker_id >= len(dictionary.bytesList):
        raise ConfigError(
            f"marker_id {marker_id} is not in {markers.dictionary}, which has {len(dictionary.bytesList)}"
        )
    return (dictionary.generateImageMarker(marker_id, dictionary.markerSize + 2) == 0).tolist()


class MarkerDetector:
    def __init__(self, world: World) -> None:
        if world.markers is None:
            raise ConfigError("the world file has no markers section")
        self._objects: dict[int, tuple[str, float]] = {}
        for name, item in world.objects.items():
            if item.marker_id is not None:
                if item.size_m is None:
                    raise ConfigError(f"objects.{name} has a marker, and so needs size_m")
                marker_cells(world.markers, item.marker_id)
                self._objects[item.marker_id] = name, item.size_m[2]
        settings = cv2.aruco.DetectorParameters()
        settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
        self._detector = cv2.aruco.ArucoDetector(_dictionary(world.markers), settings)
        self._corners = np.array([[-1, 1, 0], [1, 1, 0], [1, -1, 0], [-1, -1, 0]]) * world.markers.size_m / 2

    def detect(self, rgb: NDArray[np.uint8], matrix: Array, distortion: Array, camera: pin.SE3) -> dict[str, pin.SE3]:
        """Each marked object's centre, in the level frame in which `camera`, the optical frame's pose, is given.

        A marker that is seen twice is left out, because it cannot be told which one is the object.
        """
        corners, ids, _ = self._detector.detectMarkers(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))
        found = [] if ids is None else [int(each) for each in ids.ravel()]
        counts, poses = Counter(found), {}
        for pixels, marker_id in zip(corners, found, strict=True):
            if marker_id in self._objects and counts[marker_id] == 1:
                name, height_m = self._objects[marker_id]
                rays = cv2.undistortPoints(pixels.reshape(4, 1, 2).astype(float), matrix, distortion).reshape(4, 2)
                poses[name] = self._pose(rays.astype(float), camera) * pin.SE3(
                    np.eye(3), np.array([0, 0, -height_m / 2])
                )
        return poses

    def _pose(self, rays: Array, camera: pin.SE3) -> pin.SE3:
        _, rotations, translations, _ = cv2.solvePnPGeneric(
            self._corners, rays, np.eye(3), np.zeros(5), flags=cv2.SOLVEPNP_IPPE_SQUARE
        )
        poses = [camera * pin.SE3(pin.exp3(r.ravel()), t.ravel()) for r, t in zip(rotations, translations, strict=True)]
        if max(pose.rotation[2, 2] for pose in poses) < math.cos(UPRIGHT_RAD):
            return poses[0]
        # Where the rays meet a level plane one metre below the camera, they draw the marker at another scale.
        directions = np.column_stack([rays, np.ones(4)]) @ camera.rotation.T
        drawn = (directions[:, 0] + 1j * directions[:, 1]) / -directions[:, 2]
        corners = self._corners[:, 0] + 1j * self._corners[:, 1]
        fit = np.vdot(corners, drawn - drawn.mean()) / np.vdot(corners, corners)
        offset = np.array([drawn.mean().real, drawn.mean().imag, -1.0]) / abs(fit)
        return pin.SE3(pin.utils.rotate("z", float(np.angle(fit))), camera.translation + offset)
