"""Reading and writing ordinary video files."""

import contextlib
import io
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path

import av
import numpy as np

from embodied_ros.errors import ConfigError
from embodied_ros.pictures import Rgb

VIDEOS = (".mp4", ".mov", ".mkv", ".webm", ".avi", ".m4v", ".mpg", ".gif")
MAX_GAP_S = 60.0


@contextlib.contextmanager
def opened(path: Path) -> Iterator["av.container.InputContainer"]:
    """The file cannot lead to other files or to the network."""
    try:
        with path.open("rb") as file, av.open(file, "r", container_options={"protocol_whitelist": ""}) as container:
            yield container
    except (av.FFmpegError, OSError, IndexError) as error:
        raise ConfigError(f"{path}: not a video that can be read: {getattr(error, 'strerror', 'no picture')}") from None


def require_whole(path: Path, declared: int, found: int) -> None:
    if declared > 1.05 * found + 2:
        raise ConfigError(f"{path}: truncated; it holds {found} of its {declared} frames")


def upright(frame: av.VideoFrame) -> Rgb:
    """A phone stores how it was held, and leaves the turning to the player."""
    return np.ascontiguousarray(np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90)), np.uint8)


def timed_frames(path: Path) -> Iterator[tuple[float, Callable[[], Rgb]]]:
    """Each frame's time, and a way to get its pixels."""
    with opened(path) as container:
        stream, packets, last_s = container.streams.video[0], 0, None
        for packet in container.demux(stream):
            packets += bool(packet.size)
            for frame in packet.decode():
                if frame.time is None or (last_s is not None and frame.time - last_s > MAX_GAP_S):
                    raise ConfigError(f"{path}: its frames have no times, or are over {MAX_GAP_S:g} s apart")
                yield (last_s := frame.time), partial(upright, frame)
        require_whole(path, stream.frames, packets)
        if last_s is None:
            raise ConfigError(f"{path}: no frame can be decoded")


def encoded(images: Iterable[Rgb], fps: float, pixel_format: str = "yuv420p", **options: str) -> bytes:
    """As H.264 in an MP4 file."""
    buffer, reformatter = io.BytesIO(), av.video.reformatter.VideoReformatter()
    with av.open(buffer, "w", format="mp4") as container:
        rate = Fraction(fps).limit_denominator(1001)
        stream = container.add_stream("libx264", rate, {"preset": "veryfast", "crf": "14", "threads": "1"} | options)
        for index, image in enumerate(images):
            if not index:
                stream.height, stream.width, stream.pix_fmt = *image.shape[:2], pixel_format
            frame = reformatter.reformat(av.VideoFrame.from_ndarray(image, "rgb24"), format=pixel_format)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return buffer.getvalue()
