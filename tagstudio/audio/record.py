"""Write a stretch of a feed to disk as it arrives."""

import time
import wave
from collections.abc import Callable
from pathlib import Path

import numpy as np

from tagstudio.audio.capture import KEPT_S, Feed
from tagstudio.audio.decode import mix
from tagstudio.errors import FileError
from tagstudio.parts import Array

_SAMPLE_BYTES = 3
MOST_FRAMES = (2**32 - 100) // _SAMPLE_BYTES
"""What a WAV file holds: eight hours at 48 kHz"""


def record(feed: Feed, path: Path, start: int, stop: Callable[[], int]) -> int:
    """Mono 24-bit WAV of the frames from `start` until `stop()`, or the feed's end.

    The header is rewritten with each block, so a crash leaves a whole file. Returns its frames.
    """
    position = start
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file, wave.open(file, "wb") as output:
            output.setparams((1, _SAMPLE_BYTES, feed.rate_hz, 0, "NONE", ""))
            while True:
                running, last = feed.running, min(stop(), start + MOST_FRAMES)
                if feed.frames - position > (KEPT_S - 1) * feed.rate_hz:
                    raise FileError(path, "The disk was too slow, so the recording ends here.")
                if (reached := min(feed.frames, last)) > position:
                    output.writeframes(_packed(mix(feed.read(position, reached))))
                    file.flush()
                    position = reached
                if position >= last or not running:
                    return position - start
                time.sleep(0.05)
    except OSError as error:
        raise FileError(path, f"The recording stopped: {error.strerror or error}.") from error


def _packed(samples: Array) -> bytes:
    steps = np.clip(np.rint(np.nan_to_num(samples) * 2**23), -(2**23), 2**23 - 1).astype("<i4")
    return steps.view(np.uint8).reshape(-1, 4)[:, :_SAMPLE_BYTES].tobytes()
