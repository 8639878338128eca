"""A long-term spectrogram: the mean power spectrum of each ten seconds."""

from collections.abc import Callable

import numpy as np

from tagstudio.audio.decode import mix
from tagstudio.audio.reader import Reader
from tagstudio.parts import Array
from tagstudio.spectra.stft import decibels, power_blocks

COLUMN_S = 10
BANDS = 256


def long_term_spectra(
    reader: Reader, first: int, count: int, check: Callable[[], None] = lambda: None
) -> Array:
    """float16 (count, BANDS) in dB, up to the Nyquist frequency, from column `first` on."""
    size, step, frames = 2 * BANDS, COLUMN_S * reader.info.rate_hz, reader.info.frames
    columns = np.zeros((count, BANDS), np.float32)
    for number, column in enumerate(columns, first):
        check()
        start = max(min(number * step, frames - size), 0)
        samples = mix(reader.read(start, max(min(step, frames - start), size)))
        for block in power_blocks(samples - samples.mean(), size, size):
            column += block.sum(axis=0)[1:]
        column /= len(samples) // size
    return decibels(columns).astype(np.float16)
