"""Key-invariant harmony features, from the Fourier transform of pitch-class profiles."""

import numpy as np

from tagstudio.features.envelopes import deviation, run_means
from tagstudio.parts import Array

BANDS_PER_OCTAVE = 36
OCTAVES = 5

_LOW_OCTAVES = 2
_SPANS_FRAMES = (1, 4, 16, 64)
_FIRST, _SECOND = np.array([(i, j) for i in range(1, 7) for j in range(i, 13 - i)]).T


def harmony(image: Array) -> Array:
    """A flat vector from a compressed (frames, OCTAVES * BANDS_PER_OCTAVE) spectrogram.

    Transposing the music rotates its pitch-class profile. That changes neither the magnitudes
    of the profile's Fourier coefficients, which measure intervals, nor their triple products,
    which also tell major from minor.
    """
    padded = image.T.take(np.arange(-4, image.shape[1] + 4), axis=0, mode="clip")
    surroundings = sum(padded[shift : shift + image.shape[1]].T for shift in range(9)) / 9
    peaks = np.maximum(image - surroundings, 0).reshape(len(image), OCTAVES, BANDS_PER_OCTAVE)
    low, high = peaks[:, :_LOW_OCTAVES].sum(axis=1), peaks[:, _LOW_OCTAVES:].sum(axis=1)
    parts = []
    for register in map(_coefficients, (low, high)):
        parts += [_mean(np.abs(run_means(register, n))) for n in (*_SPANS_FRAMES, len(image))]
        parts.append(deviation(np.abs(register)))
    whole = _coefficients(low + high)
    for span in (4, len(image)):
        chords = run_means(whole, span)
        triples = chords[:, _FIRST] * chords[:, _SECOND] * chords[:, _FIRST + _SECOND].conj()
        mean = _mean(triples)
        root = mean / (np.abs(mean) + 1e-6) ** (2 / 3)
        parts += [root.real, root.imag]
    return np.concatenate(parts)


def _mean(values: Array) -> Array:
    """Over the first axis. On so few values, `np.mean` spends most of its time on its options."""
    return values.sum(axis=0) / len(values)


def _coefficients(profiles: Array) -> Array:
    """Each profile's Fourier coefficients but the constant, in units of the mean constant."""
    coefficients = np.fft.rfft(profiles)
    return coefficients / (coefficients[:, 0].real.mean() + 0.1)
