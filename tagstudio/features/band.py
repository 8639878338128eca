"""Measure the bandwidth of audio, and fill a band that is missing."""

from dataclasses import dataclass

import numpy as np

from tagstudio.features.envelopes import column_quantile
from tagstudio.parts import Array, Part
from tagstudio.spectra.stft import power_blocks, window_size

_USUAL_RATES_HZ = (8000, 11_025, 16_000, 22_050, 32_000, 44_100, 48_000, 96_000, 192_000)
_CUTOFF_POWER_RATIO = 1000.0
_FRAME_S = 0.02
_BANDS_PER_OCTAVE = 6
_FALSE_ALARM_EXPONENT = 20.0
"""Minus the log of the chance that steady noise is taken for an event"""
_PEAK = 3.0
_FAINTEST_PEAK = 1e-6
_FAINTEST_BACKGROUND = 1e-3
"""A steady whine below this is the recorder's, and no part of a scene."""
_FAINTEST_EVENT = 1e-4
_MOST_OF_THE_EVENTS = 0.9


@dataclass(frozen=True)
class Bandwidth(Part, kind="sounds"):
    """The upper frequency limits of the sounds in some audio. Zeros for smooth, steady noise."""

    top_hz: float = 0.0
    """The highest peak of the spectrum, or the frequency below 90% of transient power"""
    last_hz: float = 0.0
    """The top of all transient power, overtones included; zero if there is none"""

    def joined(self, other: "Bandwidth") -> "Bandwidth":
        return Bandwidth(max(self.top_hz, other.top_hz), max(self.last_hz, other.last_hz))


def true_rate_hz(samples: Array, rate_hz: int) -> int:
    """Estimate the original rate of upsampled audio, from where its noise floor drops away."""
    size = window_size(_FRAME_S, rate_hz)
    if len(samples) < 4 * size:
        return rate_hz
    floor = _median_spectrum(samples, size, 2 * size)
    hz = np.fft.rfftfreq(size, 1 / rate_hz)
    for lower_hz in (usual for usual in _USUAL_RATES_HZ if usual < 0.8 * rate_hz):
        below = floor[(hz > 0.35 * lower_hz) & (hz < 0.44 * lower_hz)]
        if np.median(below) > _CUTOFF_POWER_RATIO * np.quantile(floor[hz > 0.55 * lower_hz], 0.98):
            return lower_hz
    return rate_hz


def measure_bandwidth(samples: Array, rate_hz: int, *, steady_only: bool = False) -> Bandwidth:
    """Measure how high the spectral peaks and transient sounds of mono samples reach.

    The tail of a lower sound does not count, so cymbals do not make music ultrasonic.
    """
    size = window_size(_FRAME_S, rate_hz)
    if len(samples) < size:
        return Bandwidth()
    steps = np.arange(np.log2(size / 2) * _BANDS_PER_OCTAVE) / _BANDS_PER_OCTAVE
    starts = np.unique((2**steps).astype(int))
    widths = np.diff(starts, append=size // 2 + 1)
    blocks = power_blocks(samples, size, size // 2)
    power = np.concatenate([np.add.reduceat(block, starts, axis=1) for block in blocks]) / widths
    tops_hz = (starts + widths) * rate_hz / size
    steady = column_quantile(power, 0.5)
    loudest = steady if steady_only else power.max(axis=0)
    chance = 1.5 * (
        1 + np.sqrt(2 * _FALSE_ALARM_EXPONENT / widths) + _FALSE_ALARM_EXPONENT / widths
    )
    level = np.maximum(steady, loudest / chance)
    two_octaves_below = (starts[:, None] // 4 <= starts) & (starts <= starts[:, None])
    valleys = np.where(two_octaves_below, level, np.inf).min(axis=1)
    faintest = _FAINTEST_BACKGROUND if steady_only else _FAINTEST_PEAK
    peaks = (level > _PEAK * valleys) & (level > faintest * level.max())
    peak_hz = float(tops_hz[peaks].max(initial=0))
    events = np.maximum(loudest - chance * steady, 0) * widths
    if not events.any():
        return Bandwidth(peak_hz)
    most_hz = tops_hz[np.searchsorted(events.cumsum(), _MOST_OF_THE_EVENTS * events.sum())]
    last_hz = tops_hz[events > _FAINTEST_EVENT * events.max()].max()
    return Bandwidth(max(peak_hz, float(most_hz)), max(peak_hz, float(last_hz)))


def fill_missing_band(samples: Array, rate_hz: int, recorded_at_hz: int) -> Array:
    """Add noise above half of `recorded_at_hz`, at the level of the noise floor just below it."""
    size = window_size(_FRAME_S, rate_hz)
    if len(samples) < size:
        return samples
    floor = _median_spectrum(samples, size, size)
    hz = np.fft.rfftfreq(size, 1 / rate_hz)
    edge = np.median(floor[(hz > 0.35 * recorded_at_hz) & (hz < 0.45 * recorded_at_hz)])
    level = np.sqrt(edge / (np.log(2) * 3 / 8 * size))  # a median, under a Hann window
    rng = np.random.default_rng(samples[:64].view(np.uint32))
    lacking = np.fft.rfftfreq(len(samples), 1 / rate_hz) > 0.48 * recorded_at_hz
    noise = np.fft.irfft(np.fft.rfft(rng.standard_normal(len(samples))) * lacking, len(samples))
    return samples + (level * noise).astype(np.float32)


def _median_spectrum(samples: Array, size: int, hop: int) -> Array:
    return column_quantile(np.concatenate(list(power_blocks(samples, size, hop))), 0.5)
