"""Features of the one short sound that stands out most from a window's background."""

from dataclasses import dataclass

import numpy as np

from tagstudio.features import background
from tagstudio.features.base import Encoder
from tagstudio.features.envelopes import column_quantile
from tagstudio.parts import Array
from tagstudio.spectra.stft import decibels

_QUIETEST_SHARE = 0.25
_LOWEST_BAND = 6
"""Those below, under about 150 Hz, hold rumble and hum."""
_RISING_BANDS = 4
_BEFORE, _AFTER = 10, 25
"""Frames around the peak"""
_SPECTRUM_DB, _ENVELOPE_DB = 30, 20
_DURATIONS = (1, 2, 4, 7, 11, 17, 25)
_LAGS = (-8, -4, -2, 2, 4, 8)
BANDS = background.BANDS - _LOWEST_BAND
ENVELOPE_VALUES = len(_DURATIONS) + len(_LAGS)


@dataclass(frozen=True)
class Foreground(Encoder, kind="foreground"):
    """An encoder of band power in frames of 20 ms."""

    def encode(self, frames: Array) -> Array:
        """In dB: the sound's rise above the background, its envelope, and two spectra.

        Those are the sound's and the background's, both relative to the sound's strongest band.
        """
        power, floor, rises_db = _above_background(frames)
        peak = int(rises_db.argmax())
        excess = np.pad(np.maximum(power - 2 * floor, 0), ((_BEFORE, _AFTER), (0, 0)))
        excess = excess[peak : peak + _BEFORE + _AFTER]
        # Bands count by how clear they are, so that the background's swell does not.
        loudest = excess.max(axis=0)
        envelope = excess @ (loudest / (loudest + 30 * floor)) ** 2 + 1e-20
        envelope /= envelope.max()
        spectrum = envelope @ excess / envelope.sum() + 1e-20
        shape = np.append(np.sort(envelope)[::-1][[*_DURATIONS]], envelope[np.add(_LAGS, _BEFORE)])
        spectra = np.append(spectrum, 2 * floor) / spectrum.max()
        return np.hstack(
            [
                rises_db[peak],
                np.maximum(decibels(shape), -_ENVELOPE_DB),
                decibels(spectra).clip(-_SPECTRUM_DB, 0),
            ],
            dtype=np.float32,
        )


def rises_db(frames: Array) -> Array:
    """(frames,): how far each frame's clearest bands stand above their background."""
    return _above_background(frames)[2]


def _above_background(frames: Array) -> tuple[Array, Array, Array]:
    power = frames[:, _LOWEST_BAND:]
    floor = column_quantile(power, _QUIETEST_SHARE) + 1e-6 * power.max() + 1e-12
    clearest = np.sort(power / floor, axis=1)[:, -_RISING_BANDS:]
    return power, floor, decibels(clearest.mean(axis=1))
