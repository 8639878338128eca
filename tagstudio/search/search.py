"""All that is needed to find one label's sounds in any audio."""

from dataclasses import dataclass, replace

import numpy as np

from tagstudio.audio.reader import Reader
from tagstudio.parts import Array, Part
from tagstudio.predictors.base import sigmoid
from tagstudio.search.candidates import Candidates
from tagstudio.search.examples import ExampleError
from tagstudio.search.lessons import MARGIN, NETWORK, Lesson
from tagstudio.search.likeness import Likeness
from tagstudio.search.templates import Templates

_POINTS_PER_LOGIT = 4


@dataclass(frozen=True, eq=False)
class Search(Part, kind="search"):
    label: str
    example_names: tuple[str, ...]
    templates: Templates
    profile: Array
    """(BANDS,) the examples' share of sound in each band"""
    likeness: Likeness
    threshold: float = 0.5
    """Candidates that score this or more are matches."""
    network: str = ""
    """The pretrained network whose embeddings join in, if any"""
    embeddings: Array | None = None
    """(examples, values) unit vectors"""
    lessons: tuple[Lesson, ...] = ()
    edition: str = ""
    """If the network is a starter, which one. Another's embeddings do not compare with these."""

    @property
    def seconds(self) -> float:
        """The examples' usual length"""
        return self.templates.scale.seconds

    @property
    def low_hz(self) -> float:
        return float(np.median(self.templates.bands_hz[:, 0]))

    @property
    def high_hz(self) -> float:
        return float(np.median(self.templates.bands_hz[:, 1]))

    def check(self, reader: Reader) -> None:
        """Raise `ExampleError` if the audio lacks half the octaves of one of the examples."""
        top_hz, (lows_hz, highs_hz) = reader.info.rate_hz / 2, self.templates.bands_hz.T
        middles_hz = np.sqrt(lows_hz * highs_hz)
        if middles_hz.max() >= top_hz:
            name = self.example_names[middles_hz.argmax()]
            raise ExampleError(
                f"The example {name} is above {top_hz:g} Hz, the "
                f"Nyquist frequency of {reader.path.name or 'the searched audio'}."
            )

    def rescore(self, found: Candidates) -> Candidates:
        """The same candidates in the same order, with this search's scores."""
        if not len(found):
            return found
        points = found.vectors[:, MARGIN].astype(float) + found.vectors[:, NETWORK]
        taught = sum(lesson.corrections(found.vectors) for lesson in self.lessons)
        return replace(found, scores=sigmoid(points / _POINTS_PER_LOGIT + taught))

    def validate(self) -> None:
        """Raise `ValueError` if this search, which was read from a file, cannot have been built."""
        self.templates.validate()
        if len(self.example_names) != len(self.templates.shapes):
            raise ValueError("its examples do not match their names")
        if self.embeddings is not None and self.embeddings.shape[:-1] != (len(self.example_names),):
            raise ValueError("its examples do not match their embeddings")
        values = [value for part in self.walk() for value in vars(part).values()]
        for value in *values, *self.templates.shapes, *self.likeness.examples.values():
            if isinstance(value, np.ndarray | float) and not np.isfinite(value).all():
                raise ValueError("it holds what is no number")
