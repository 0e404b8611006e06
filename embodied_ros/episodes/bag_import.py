"""Bags as takes: which topics are which streams, and where an attempt begins and ends."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from embodied_ros.description.robot import Robot
from embodied_ros.episodes.bags import IMAGES, JOINT_STATE, STRING, Bag, BrokenBag
from embodied_ros.episodes.take import Rig, Take
from embodied_ros.errors import ConfigError
from embodied_ros.image_messages import COMPRESSED, from_image


@dataclass(frozen=True)
class Wiring:
    """The topics of one bag."""

    cameras: dict[str, str]
    """By camera."""
    joints: str
    """Empty if they are not there, as is `task`."""
    task: str
    missing: list[str]

    @classmethod
    def of(cls, bag: Bag, robot: Robot | None, chosen: Mapping[str, str], namespace: str) -> "Wiring":
        """`chosen` replaces the robot's cameras. With neither, every image topic is a camera."""
        topics, missing = {"/" + topic.lstrip("/"): topic for topic in bag.topics}, []

        def find(name: str, *kinds: str) -> str:
            full = posixpath.join(namespace or "/", name)
            for each in (full, full + COMPRESSED, full.removesuffix(COMPRESSED)):
                if each in topics and bag.topics[topics[each]] in kinds:
                    return topics[each]
            missing.append(full)
            return ""

        if chosen or robot:
            wanted = dict(chosen) or {name: camera.topic for name, camera in (robot.cameras if robot else {}).items()}
        else:
            wanted = {re.sub(r"\W", "_", name[1:]): name for name, each in topics.items() if bag.topics[each] in IMAGES}
        cameras = {name: found for name, topic in wanted.items() if (found := find(topic, *IMAGES))}
        joints, lacking = find(robot.joint_states, JOINT_STATE) if robot else "", len(missing)
        return cls(cameras, joints, find("task", STRING), missing[:lacking])


@dataclass(frozen=True)
class Attempt:
    task: str
    take: Take
    whole: bool = True
    """False if the recording broke off during it."""


def attempts(bag: Bag, wiring: Wiring, rig: Rig, task: str, folder: Path) -> Iterator[Attempt]:
    """The whole bag under `task`. Or else a text on the bag's `task` topic begins one, and empty text ends it."""
    if not (task or wiring.task):
        raise ConfigError(f"{bag.path}: it has no `task` topic, so say with --task what it shows")
    topics = {*wiring.cameras.values(), *[wiring.joints] * bool(rig.joints), *[wiring.task] * (not task)}
    current = Attempt(task, Take(rig, folder)) if task else None
    try:
        for topic, message in bag.messages(topics):
            if topic == wiring.task:
                if current:
                    yield current
                current = Attempt(text, Take(rig, folder)) if (text := message.data.strip()) else None
            elif current:
                pairing, stamp_s = current.take.pairing, message.header.stamp.sec + message.header.stamp.nanosec * 1e-9
                if topic == wiring.joints:
                    pairing.joints(stamp_s, message.name, message.position)
                for camera in (name for name, each in wiring.cameras.items() if each == topic):
                    pairing.image(camera, stamp_s, partial(from_image, message))
    except BrokenBag:
        if current:
            yield Attempt(current.task, current.take, whole=False)
        raise
    if current:
        yield Attempt(current.task, current.take, whole=bool(task))
