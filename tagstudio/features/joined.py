"""Several front ends as one, so that a window is read, resampled and cached once."""

from dataclasses import dataclass

import numpy as np

from tagstudio.features.base import FrontEnd
from tagstudio.parts import Array


@dataclass(frozen=True, eq=False)
class Joined(FrontEnd, kind="joined"):
    """Front ends that take the same rate and give one row for a window, side by side."""

    rate_hz: int
    parts: tuple[FrontEnd, ...]

    def frames(self, samples: Array) -> Array:
        return np.hstack([part.frames(samples) for part in self.parts])
