"""The tempo of a recording, from the periodicity of its onsets."""

import numpy as np

from tagstudio.music.frames import ONSET_STEP_S
from tagstudio.parts import Array


def estimate_tempo(onsets: Array) -> float:
    """Beats a minute, from `Frames.onsets`. Zero if there are no onsets."""
    strength = onsets.sum(axis=1)
    if len(strength) < 400 or not strength.std():
        return 0.0
    spectrum = np.fft.rfft(strength - strength.mean(), 2 * len(strength))
    lags = np.arange(25, 150)
    tempi = 60 / ONSET_STEP_S / lags
    prior = np.exp(-0.5 * np.square(np.log2(tempi / 115)))
    return float(tempi[(np.fft.irfft(np.square(np.abs(spectrum)))[lags] * prior).argmax()])
