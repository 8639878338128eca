"""All that is needed to find one label's sounds in any audio."""

from dataclasses import dataclass, replace

import numpy as np

from tagstudio.audio.reader import Reader
from tagstudio.parts import Array, Part
from tagstudio.search.candidates import Candidates
from tagstudio.search.examples import ExampleError
from tagstudio.search.picture import Scale


@dataclass(frozen=True, eq=False)
class Search(Part, kind="search"):
    label: str
    threshold: float
    """Candidates that score this or more are matches."""
    seconds: float
    """The examples' usual length"""
    low_hz: float
    high_hz: float
    example_names: tuple[str, ...]
    example_low_hz: Array
    scale: Scale
    template: Array
    yes: Array
    no: Array
    network: str = ""
    """The pretrained network whose embeddings join in, if any"""

    def check(self, reader: Reader) -> None:
        """Raise `ExampleError` if the audio cannot hold one of the examples."""
        top_hz, highest = reader.info.rate_hz / 2, int(self.example_low_hz.argmax())
        if self.example_low_hz[highest] >= top_hz:
            raise ExampleError(
                f"The example {self.example_names[highest]} is above {top_hz:g} Hz, the Nyquist "
                f"frequency of {reader.path.name or 'the searched audio'}."
            )

    def validate(self) -> None:
        """Raise `ValueError` if this search, which was read from a file, cannot have been built."""
        scale = self.scale
        for low_hz, high_hz in ((self.low_hz, self.high_hz), (scale.low_hz, scale.high_hz)):
            if not 0 <= low_hz < high_hz <= 1e6:
                raise ValueError("an impossible band")
        if not (1e-6 <= self.seconds <= 3600 and 1e-6 <= scale.window_s <= 60):
            raise ValueError("an impossible length")
        if not (0.01 <= self.seconds / scale.window_s <= 1e4 and 1 <= scale.tile_frames <= 4096):
            raise ValueError("an impossible scale")
        if self.example_low_hz.shape != (len(self.example_names),) or not self.example_names:
            raise ValueError("its examples do not match their names")
        arrays = (value for value in vars(self).values() if isinstance(value, np.ndarray))
        if not all(array.dtype.kind in "biuf" and np.isfinite(array).all() for array in arrays):
            raise ValueError("an array holds what is no number")

    def rescore(self, found: Candidates) -> Candidates:
        """The same candidates in the same order, with this search's scores."""
        if not len(found):
            return found
        vectors, width = found.vectors, found.vectors.shape[1]
        scores = (vectors @ self.yes[:, :width].T).max(axis=1)
        if len(self.no):
            scores -= np.maximum((vectors @ self.no[:, :width].T).max(axis=1) - scores, 0) * 2
        return replace(found, scores=np.clip(scores, 0, 1))
