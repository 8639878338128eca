"""Short excerpts from all over a file, far sooner than reading it through."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import av
import numpy as np

from tagstudio.audio.ffmpeg import open_container
from tagstudio.audio.reader import AudioInfo
from tagstudio.parts import Array

_SETTLING_FRAMES = 2304
"""After a seek, an MP3 needs the two packets before it sounds right."""


def excerpts(
    path: Path, info: AudioInfo, count: int, size: int, check: Callable[[], None]
) -> Array:
    """(count, channels, size), evenly spread and only roughly placed. Damage gives silence."""
    found = np.zeros((count, info.channels, size), np.float32)
    with suppress(av.FFmpegError, LookupError), open_container(path) as container:
        stream = container.streams.audio[0]
        converter = av.AudioResampler("fltp", stream.layout, info.rate_hz)
        for index in range(count):
            check()
            at_s = (index + 0.5) / count * info.seconds
            container.seek((stream.start_time or 0) + int(at_s / stream.time_base), stream=stream)
            queue = av.AudioFifo()
            with suppress(av.FFmpegError, ValueError):
                for frame in container.decode(stream):
                    frame.pts = None
                    for converted in converter.resample(frame):
                        queue.write(converted)
                    if queue.samples >= _SETTLING_FRAMES + size and (block := queue.read()):
                        found[index] = block.to_ndarray()[:, -size:]
                        break
    return np.nan_to_num(found, copy=False).clip(-1e6, 1e6)
