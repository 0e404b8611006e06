"""Reads the messages that episodes are made of from ROS 1 and ROS 2 bags, including ones that were never closed."""

import contextlib
import hashlib
import re
import struct
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader
from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.typesys import Stores, get_typestore

from embodied_ros.errors import ConfigError

SUFFIXES = (".bag", ".mcap", ".db3")
IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
JOINT_STATE, STRING = "sensor_msgs/msg/JointState", "std_msgs/msg/String"
MAX_RECORD_BYTES = 1_000_000_000
_SAMPLE_BYTES = 1_000_000

_types = cache(get_typestore)


class BrokenBag(ConfigError):
    """It cannot be read from here on."""


@dataclass(frozen=True)
class Bag:
    path: Path
    topics: dict[str, str]
    """The type of each."""
    indexed: bool
    """Otherwise its files are read one by one, from their start."""

    @classmethod
    def open(cls, path: Path) -> "Bag":
        if not path.exists():
            raise ConfigError(f"{path}: no such file or folder")
        try:
            with _reading(path), _reader(path) as reader:
                return cls(path, {each.topic: each.msgtype for each in reader.connections if each.msgcount}, True)
        except BrokenBag as error:
            topics: dict[str, str] = {}
            with contextlib.suppress(BrokenBag):
                for topic, kind, _ in _unindexed(path, ()):
                    topics[topic] = kind
            if not topics:
                advice = "; `rosbag reindex` mends a ROS 1 bag that was not closed" * (path.suffix == ".bag")
                raise ConfigError(f"{error}{advice}") from None
            return cls(path, topics, False)

    @cached_property
    def fingerprint(self) -> str:
        """Tells bags of the same name and size apart, without reading all of them."""
        digest = hashlib.sha256()
        for file in _files(self.path):
            with file.open("rb") as stream:
                digest.update(stream.read(_SAMPLE_BYTES))
                stream.seek(max(0, file.stat().st_size - _SAMPLE_BYTES))
                digest.update(stream.read())
        return digest.hexdigest()[:12]

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, Any]]:
        """In the order that they were recorded in. Raises BrokenBag after the last that can be read."""
        found = _indexed(self.path, topics) if self.indexed else _unindexed(self.path, topics)
        return ((topic, message) for topic, _, message in found if message is not None)


def _files(path: Path) -> list[Path]:
    """rosbag2 numbers the parts of a long recording."""
    files = [file for file in path.iterdir() if set(file.suffixes) & set(SUFFIXES)] if path.is_dir() else [path]
    return sorted(files, key=lambda file: [int(number) for number in re.findall(r"\d+", file.stem)])


def _reader(path: Path) -> AnyReader:
    if path.is_dir() and not (path / "metadata.yaml").exists():
        raise AnyReaderError("it has no metadata.yaml; name a bag, or the folder of a ROS 2 bag")
    return AnyReader([path], default_typestore=_types(Stores.LATEST))


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each container, compression and database raises its own.
        reason = "it ends in the middle of a record" if isinstance(error, struct.error) else str(error)[:300]
        raise BrokenBag(f"{path}: not a whole bag: {reason or 'it ends early'}") from None


def _indexed(path: Path, topics: Collection[str]) -> Iterator[tuple[str, str, Any]]:
    """Each topic once with no message, and then the messages of `topics`."""
    with _reading(path), _reader(path) as reader:
        yield from ((each.topic, each.msgtype, None) for each in reader.connections)
        if chosen := [each for each in reader.connections if each.topic in topics]:
            for connection, _, content in reader.messages(chosen):
                yield connection.topic, connection.msgtype, reader.deserialize(content, connection.msgtype)


def _unindexed(path: Path, topics: Collection[str]) -> Iterator[tuple[str, str, Any]]:
    files = _files(path)
    for file in files:
        yield from _scanned(file, topics) if file.suffix == ".mcap" else _indexed(file, topics)
    if (listing := path / "metadata.yaml").is_file():
        names = set(re.findall(r"[^\s/'\"]+\.(?:mcap|db3)", listing.read_text(errors="replace")))
        if lost := sorted(names - {file.name for file in files}):
            raise BrokenBag(f"{path}: not a whole bag: it lacks {', '.join(lost)}")


def _scanned(path: Path, topics: Collection[str]) -> Iterator[tuple[str, str, Any]]:
    """rosbags takes no MCAP file that lacks its index, or whose messages are ROS 1's."""
    kinds: dict[int, str] = {}
    channels: dict[int, Channel] = {}
    with _reading(path), path.open("rb") as file:
        for record in StreamReader(file, validate_crcs=True, record_size_limit=MAX_RECORD_BYTES).records:
            if isinstance(record, Schema):
                kinds[record.id] = "/msg/".join(record.name.replace("/msg/", "/").split("/"))
            elif isinstance(record, Channel):
                channels[record.id] = record
                yield record.topic, kinds.get(record.schema_id, ""), None
            elif isinstance(record, Message) and (channel := channels[record.channel_id]).topic in topics:
                kind, ros1 = kinds[channel.schema_id], channel.message_encoding == "ros1"
                read = _types(Stores.ROS1_NOETIC).deserialize_ros1 if ros1 else _types(Stores.LATEST).deserialize_cdr
                yield channel.topic, kind, read(record.data, kind)
