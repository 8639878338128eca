"""Suggest a label's threshold from a reviewed random sample of each band of probability."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.survey.detections import Detection, Verdicts
from tagstudio.survey.queues import BAND_EDGES, shuffled_bands

LEAST_PER_BAND = 3
_DRAWS = 4000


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


def suggest(
    windows: Sequence[Detection], verdicts: Verdicts, wanted: float = 0.9
) -> Suggestion | None:
    """The lowest band edge with the wanted precision; `None` until enough has been reviewed.

    Bands are weighted by how many windows they hold. Only the unbroken start of a band's random
    order counts, since verdicts given in other orders were not drawn at random.
    """
    rng = np.random.default_rng(0)
    total, right, reviewed, drawn = 0, 0.0, 0, np.zeros(_DRAWS)
    options = []
    for edge, band in reversed(list(zip(BAND_EDGES, shuffled_bands(windows), strict=True))):
        if not band:
            continue
        said = list(takewhile(lambda verdict: verdict is not None, map(verdicts.on, band)))
        yes, no = said.count(PRESENT), said.count(ABSENT)
        if yes + no < min(LEAST_PER_BAND, len(band)):
            break
        total, reviewed = total + len(band), reviewed + yes + no
        right += len(band) * yes / (yes + no)
        # Each band's unreviewed windows, under Jeffreys' prior.
        drawn += yes + rng.binomial(len(band) - yes - no, rng.beta(yes + 0.5, no + 0.5, _DRAWS))
        precision = right / total
        low, high = np.quantile(drawn / total, (0.025, 0.975)).tolist()
        interval = (min(low, precision), max(high, precision))
        options.append(Suggestion(edge, precision, interval, reviewed, precision >= wanted))
    good = [option for option in options if option.reached]
    return good[-1] if good else max(options, key=lambda option: option.precision, default=None)
