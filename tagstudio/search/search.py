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

    def rescore(self, found: Candidates) -> Candidates:
        """The same candidates in the same order, with this search's scores."""
        if not len(found):
            return found
        vectors, width = found.vectors, found.vectors.shape[1]
        scores = (vectors @ self.yes[:, :width].T).max(axis=1)
        if len(self.no):
            scores -= np.maximum((vectors @ self.no[:, :width].T).max(axis=1) - scores, 0) * 2
        return replace(found, scores=np.clip(scores, 0, 1))
