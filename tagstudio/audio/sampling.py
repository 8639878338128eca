"""Short excerpts from all over a file, far sooner than reading it through."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import av
import numpy as np

from tagstudio.audio.decode import may_differ_from_real_time, open_audio
from tagstudio.audio.packets import open_container
from tagstudio.audio.reader import AudioInfo
from tagstudio.parts import Array

_SETTLING_BYTES = 511
"""An MP3 packet may draw on so much of those before it."""
_SETTLING_FRAMES = 576


def excerpts(
    path: Path, info: AudioInfo, count: int, size: int, check: Callable[[], None]
) -> Array:
    """(count, channels, size), evenly spread and only roughly placed. Damage gives silence."""
    found = np.zeros((count, info.channels, size), np.float32)
    if may_differ_from_real_time(path):
        with open_audio(path) as reader:
            for index in range(count):
                check()
                found[index] = reader.read(round((index + 0.5) / count * info.frames), size)
        return found.clip(-1e6, 1e6)
    with suppress(av.FFmpegError, LookupError), open_container(path) as container:
        stream = container.streams.audio[0]
        converter = av.AudioResampler("fltp", stream.layout, info.rate_hz)
        for index in range(count):
            check()
            at_s = (index + 0.5) / count * info.seconds
            container.seek((stream.start_time or 0) + int(at_s / stream.time_base), stream=stream)
            with suppress(av.FFmpegError, ValueError):
                found[index] = _read_on(container, stream, converter, size)
    return np.nan_to_num(found, copy=False).clip(-1e6, 1e6)


def _read_on(container: Any, stream: Any, converter: Any, size: int) -> Array | int:
    queue: Any = av.AudioFifo()
    passed_bytes = 0
    for packet in container.demux(stream):
        for frame in packet.decode():
            frame.pts = None
            for converted in converter.resample(frame) if passed_bytes >= _SETTLING_BYTES else ():
                queue.write(converted)
        if queue.samples >= _SETTLING_FRAMES + size:
            return queue.read().to_ndarray()[:, -size:]
        passed_bytes += packet.size
    return 0
