"""Run a search over audio, a block at a time."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tagstudio.audio.reader import Reader
from tagstudio.progress import SILENT, Progress
from tagstudio.search.candidates import Candidates
from tagstudio.search.describe import COLUMNS, MARGIN, describe, means, running_sum, unit
from tagstudio.search.picture import BANDS, Spectrogram
from tagstudio.search.search import Search


def scan(
    search: Search,
    reader: Reader,
    span_s: tuple[float, float] = (0, math.inf),
    channel: int | None = None,
    progress: Progress = SILENT,
) -> Iterator[Candidates]:
    """Blocks of candidates in the order of time, also those under the threshold.

    A candidate belongs to the span that holds its middle, so spans that meet give together what
    one scan gives.
    """
    search.check(reader)
    spectrogram = Spectrogram(search.scale, reader, channel)
    hop_s, length = spectrogram.hop_s, search.seconds / spectrogram.hop_s
    size, halo = 16 * search.scale.tile_frames, int(3 * length) + 2
    first, last = max(span_s[0] / hop_s - 1, 0), min(span_s[1] / hop_s + 1, spectrogram.frames)
    blocks = range(int(first // size), math.ceil(last / size))
    for block in progress.track(blocks, len(blocks)):
        origin, stop = block * size - halo, min((block + 1) * size, spectrogram.frames)
        sums = running_sum(spectrogram.picture(origin, stop + halo))
        step = length / COLUMNS
        edges = np.arange(math.ceil(origin / step), (stop + halo) // step) * step - origin
        width = (COLUMNS + 2 * MARGIN) * BANDS
        windows = sliding_window_view(means(sums, edges).ravel(), width)[::BANDS]
        fit = unit(windows - windows.mean(axis=1, keepdims=True)) @ search.template
        around = sliding_window_view(np.pad(fit, 9), 19).max(axis=1)
        starts = edges[np.flatnonzero((fit == around) & (fit > 0)) + MARGIN]
        start_s = np.maximum((starts + origin) * hop_s, 0)
        end_s = np.minimum((starts + origin + length) * hop_s, reader.info.seconds)
        middle_s, ones = (start_s + end_s) / 2, np.ones(len(starts))
        found = Candidates(
            start_s,
            end_s,
            ones * search.low_hz,
            ones * min(search.high_hz, reader.info.rate_hz / 2),
            ones,
            describe(sums, starts, starts + length),
            np.zeros(len(starts), int),
        )
        from_s, to_s = max(block * size * hop_s, span_s[0]), min(stop * hop_s, span_s[1])
        yield search.rescore(found[(from_s <= middle_s) & (middle_s < to_s) & (start_s < end_s)])
