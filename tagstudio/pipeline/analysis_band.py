"""Choose a corpus's analysis rate, and keep the bandwidth of its files from being a cue."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from tagstudio.audio.remembering import open_shared
from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.errors import FileError
from tagstudio.features.band import Bandwidth, measure_bandwidth
from tagstudio.models.recipe import Features
from tagstudio.parts import Array
from tagstudio.pipeline.cache import Cache
from tagstudio.pipeline.corpus import Corpus
from tagstudio.pipeline.inputs import InputFile, audible
from tagstudio.pipeline.provenance import traits_of
from tagstudio.progress import Progress
from tagstudio.running.runner import run_on_files

_RATES_HZ = 1000 * np.array([1, 2, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536])
"""Few, so that adding a recording seldom voids the cache"""
_CLEAR = 0.45
"""Resamplers leave the band alone up to this share of the rate."""
_LOW_SOUNDS_HZ = 600
_ULTRASONIC_RATE_HZ = 192_000
_HEARD_PER_LABEL = 7
_BLOCK_S, _MOST_BLOCK_FRAMES = 10, 1 << 21
_FEW = 0.2
_MOST_COPIES = 8
"""For each narrow recording"""


def analysis_rate_hz(
    corpus: Corpus, features: Features, progress: Progress, rates: Array | None = None
) -> int:
    """The recipe's usual rate, unless the sounds of some label lie above it or all far below.

    `rates` stands in for the recordings' true rates, which otherwise are found here.
    """
    rates = _true_rates(corpus, progress.muted()) if rates is None else rates
    if rates.min() == rates.max() <= 2000:
        return int(rates[0])
    samples = band_sample(corpus, rates)
    rows = sorted({row for sample in samples for row in sample}) or [0]
    heard = run_on_files(
        partial(bandwidth_of, features.steady_only), corpus.at(rows).inputs, progress
    )
    sounds = [Bandwidth() if isinstance(each, FileError) else each for each in heard]
    top, last = np.array([(each.top_hz, each.last_hz) for each in sounds]).T
    tops = (np.sort(top[np.searchsorted(rows, sample)]) for sample in samples if sample)
    needed_hz = max((each[len(each) // 2] for each in tops), default=0)
    wanted_hz = features.usual_rate_hz
    if needed_hz > wanted_hz / 2:
        wanted_hz = _enough_for(needed_hz)
    elif not needed_hz and np.median(rates) >= _ULTRASONIC_RATE_HZ:
        wanted_hz = int(_RATES_HZ[-1])  # whatever is there is faint, and likely high
    elif np.mean(last > 0) >= 0.5 and max(last.max(), top.max()) < _LOW_SOUNDS_HZ:
        wanted_hz = _enough_for(max(last.max(), top.max()))
    return reachable_rate_hz(corpus, rates, wanted_hz, needed_hz)


def band_sample(corpus: Corpus, rates: Array) -> list[list[int]]:
    """For each label, the rows whose sounds decide the band. Those of high rates come first."""
    labels = range(len(corpus.labels))
    return [corpus.some_of(label, PRESENT, _HEARD_PER_LABEL, -rates) for label in labels]


def reachable_rate_hz(corpus: Corpus, rates: Array, wanted_hz: int, needed_hz: float) -> int:
    """The highest rate that serves, given that some recordings may not reach it."""
    wanted_hz = min(wanted_hz, int(rates.max()))
    lower = sorted(set(rates[rates < wanted_hz].tolist()), reverse=True)
    for rate_hz, next_hz in zip([wanted_hz, *lower], [*lower, 0], strict=True):
        wide = corpus.targets[rates >= rate_hz]
        contrast = ((wide == PRESENT).any(axis=0) & (wide == ABSENT).any(axis=0)).any()
        if contrast and (needed_hz > _CLEAR * next_hz or np.mean(rates < rate_hz) <= _FEW):
            break
    if (rates == rate_hz).any() and rates.max() > rate_hz:
        # What a recorder leaves at the very top of its band differs from what a resampler does.
        return max(round(2 * _CLEAR * rate_hz), 1000)
    return rate_hz


def with_balanced_bands(corpus: Corpus, rate_hz: int, progress: Progress) -> Corpus:
    """Add rows, so that a narrow band says nothing of a recording's labels.

    Wide recordings are heard again through the narrow band, until the labels are as common there
    as in the wide one. A label that only narrow recordings have is heard with its top filled in.
    """
    rates = _true_rates(corpus, progress)
    present = corpus.targets == PRESENT
    wide = np.flatnonzero(rates >= rate_hz)
    stranded = present[:, ~present[wide].any(axis=0)].any(axis=1)
    rows, inputs = list(range(len(rates))), list(corpus.inputs)
    for narrow_hz in np.unique(rates[rates < rate_hz]).tolist():
        narrow = np.flatnonzero(rates == narrow_hz)
        for row in narrow[stranded[narrow]].tolist():
            rows.append(row)
            inputs.append(replace(corpus.inputs[row], widened_from_hz=narrow_hz))
        if present[narrow].sum(axis=0).max() > 1 or (~present[narrow].any(axis=1)).sum() > 1:
            usual = present[np.append(wide, np.flatnonzero(stranded))].mean(axis=0)
            for row in wide[_counterweights(present[narrow], present[wide], usual)].tolist():
                rows.append(row)
                inputs.append(replace(corpus.inputs[row], narrowed_to_hz=narrow_hz))
    return replace(corpus.at(rows), inputs=inputs)


def _counterweights(narrow: Array, wide: Array, usual: Array) -> list[int]:
    """Rows of `wide` that bring the labels of `narrow` nearest to their usual frequencies."""
    excess, steps = (narrow - usual).sum(axis=0), wide - usual
    chosen: list[int] = []
    while len(chosen) < min(_MOST_COPIES * len(narrow), len(wide)):
        after = np.square(excess + steps).sum(axis=1)
        after[chosen] = np.inf
        if after.min() >= excess @ excess:
            break
        chosen.append(int(after.argmin()))
        excess += steps[chosen[-1]]
    return chosen


def _true_rates(corpus: Corpus, progress: Progress) -> Array:
    return np.array([traits.true_rate_hz for traits in traits_of(corpus.inputs, progress)])


def _enough_for(hz: float) -> int:
    return int(next(iter(_RATES_HZ[hz <= _CLEAR * _RATES_HZ]), _RATES_HZ[-1]))


def bandwidth_of(steady: bool, input_file: InputFile, progress: Progress) -> Bandwidth:
    """Measure the bandwidth of a whole recording, as one bat may pass in an hour."""
    (first, last), rate_hz = input_file.extent, input_file.content.rate_hz
    size = min(_BLOCK_S * rate_hz, _MOST_BLOCK_FRAMES)

    def listen() -> Bandwidth:
        found = Bandwidth()
        with suppress(FileError), open_shared(input_file.path) as reader:  # training reports damage
            for start in range(first, last, size):
                samples = audible(reader, (start, min(start + size, last)), progress.check)
                found = found.joined(measure_bandwidth(samples, rate_hz, steady_only=steady))
        return found

    return Cache().fetch(("sounds", input_file.content.key, input_file.extent, steady), listen)
