"""Draw a bounded sample of frames to fit an encoder on."""

from collections.abc import Sequence

import numpy as np

from tagstudio.parallel import thread_map
from tagstudio.parts import Array
from tagstudio.progress import Progress


def sample_frames(windows: Sequence[Array], count: int, *, seed: int, progress: Progress) -> Array:
    """(at most `count`, values): an equal number of random frames from each window."""
    quota = -(-count // len(windows))

    def draw(index: int) -> Array:
        frames = windows[index]
        return frames[np.random.default_rng((seed, index)).permutation(len(frames))[:quota]]

    drawn = list(progress.track(thread_map(draw, range(len(windows))), len(windows)))
    return np.random.default_rng(seed).permutation(np.concatenate(drawn))[:count]
