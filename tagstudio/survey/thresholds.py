"""A source's thresholds, and the one that a reviewed random sample suggests for a label."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.survey.detections import UNREVIEWED, Detections
from tagstudio.survey.queues import BAND_EDGES, shuffled_bands
from tagstudio.survey.verdicts import verdicts_on

LEAST_PER_BAND = 3
_DRAWS = 4000


@dataclass(frozen=True)
class Thresholds:
    """A label has its exception, or else the common threshold, or else the model's own."""

    common: float | None = None
    exceptions: Mapping[str, float] = field(default_factory=dict)
    own: Mapping[str, float] = field(default_factory=dict)
    """For every label of a model. An imported source has none, and lets all its rows through."""
    least: float = 0.0
    """The score below which nothing was stored"""

    def of(self, label: str) -> float:
        usual = self.own.get(label, 0.0) if self.common is None else self.common
        return max(self.exceptions.get(label, usual), self.least)

    @property
    def for_all(self) -> float | None:
        """What every label without an exception has. `None` if the model's own differ."""
        values = set(self.own.values()) or {0.0} if self.common is None else {self.common}
        return max(*values, self.least) if len(values) == 1 else None


@dataclass(frozen=True)
class Suggestion:
    threshold: float
    precision: float
    """The estimated precision of the windows at or above the threshold"""
    interval: tuple[float, float]
    """The 95% interval of that precision"""
    reviewed: int
    """Sampled windows from the threshold up that got a yes or a no"""
    reached: bool
    """Whether the wanted precision was reached. If not, this is the most precise threshold."""


def suggest(windows: Detections, verdicts: Detections, wanted: float = 0.9) -> Suggestion | None:
    """The lowest band edge with the wanted precision; `None` until enough has been reviewed."""
    options = sampled_precisions(windows, verdicts, wanted)
    good = [option for option in options if option.reached]
    return good[-1] if good else max(options, key=lambda option: option.precision, default=None)


def sampled_precisions(
    windows: Detections, verdicts: Detections, wanted: float = 0.9
) -> list[Suggestion]:
    """The precision from each band edge up, highest edge first, as far as the sample is reviewed.

    `windows` are one label's, and `verdicts` are in order. Bands are weighted by how many windows
    they hold. Only the unbroken start of a band's random order counts, since verdicts given in
    other orders were not drawn at random.
    """
    rng = np.random.default_rng(0)
    total, right, reviewed, drawn = 0, 0.0, 0, np.zeros(_DRAWS)
    options = []
    bands = shuffled_bands(windows, len(windows.rows_in(verdicts.recording_id)))
    for edge, (size, rows) in reversed(list(zip(BAND_EDGES, bands, strict=True))):
        if not size:
            continue
        said = verdicts_on(windows[rows], verdicts)
        said = said[np.logical_and.accumulate(said != UNREVIEWED)].tolist()
        yes, no = said.count(PRESENT), said.count(ABSENT)
        if yes + no < min(LEAST_PER_BAND, size):
            break
        total, reviewed = total + size, reviewed + yes + no
        right += size * yes / (yes + no)
        # Each band's unreviewed windows, under Jeffreys' prior.
        drawn += yes + rng.binomial(size - yes - no, rng.beta(yes + 0.5, no + 0.5, _DRAWS))
        precision = right / total
        low, high = np.quantile(drawn / total, (0.025, 0.975)).tolist()
        interval = (min(low, precision), max(high, precision))
        options.append(Suggestion(edge, precision, interval, reviewed, precision >= wanted))
    return options
