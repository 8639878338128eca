"""Raven's robust measurements of a box, and its signal-to-noise ratio."""

import math
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from tagstudio.audio.reader import Reader
from tagstudio.calls.excerpt import band_of, cut_excerpt, fitting_window_size
from tagstudio.calls.settings import check_window_size
from tagstudio.parts import Array
from tagstudio.segments import Segment

COLUMNS = {
    "peak_hz": "Peak Freq (Hz)",
    "centre_hz": "Center Freq (Hz)",
    "low_5_hz": "Freq 5% (Hz)",
    "high_95_hz": "Freq 95% (Hz)",
    "bandwidth_90_hz": "BW 90% (Hz)",
    "duration_90_s": "Dur 90% (s)",
    "snr_db": "SNR (dB)",
    "window_size": "Window Size (samples)",
}

_VALUES = attrgetter(*COLUMNS)
_FORMATS = [{"duration_90_s": ".4f", "window_size": "d"}.get(name, ".1f") for name in COLUMNS]
_LEAST_RATIO = 0.01


@dataclass(frozen=True)
class Measurements:
    """From linear power in the box, under a Hann window that overlaps by half."""

    peak_hz: float
    """Of the strongest cell"""
    centre_hz: float
    """The lowest bin at which the cumulative energy passes 50%; the next two, 5 and 95%"""
    low_5_hz: float
    high_95_hz: float
    bandwidth_90_hz: float
    duration_90_s: float
    snr_db: float
    """The box's mean power less the background's, over the background's. At least -20."""
    window_size: int


def measure(reader: Reader, segment: Segment, window_size: int | None = None) -> Measurements:
    """Under a window of `window_size` samples, or else under the one that suits the box."""
    check_window_size(window_size)
    excerpt = cut_excerpt(reader, segment, size=window_size or fitting_window_size(reader, segment))
    band = excerpt.band
    # Under a short fixed window the box may lie within one bin, whose centre is outside it.
    hz = excerpt.hz[band].clip(*band_of(segment, reader.info.rate_hz))
    power = excerpt.power[:, band]
    low_hz, centre_hz, high_hz = hz[energy_quantiles(power.sum(axis=0))].tolist()
    first, _, last = energy_quantiles(power.sum(axis=1)).tolist()
    ratio = float(power.mean()) / float(excerpt.noise[band].mean()) - 1
    return Measurements(
        peak_hz=float(hz[excerpt.strongest[band].argmax()]),
        centre_hz=centre_hz,
        low_5_hz=low_hz,
        high_95_hz=high_hz,
        bandwidth_90_hz=high_hz - low_hz,
        duration_90_s=(last - first) * excerpt.column_s,
        snr_db=10 * math.log10(max(ratio, _LEAST_RATIO)),
        window_size=excerpt.window_size,
    )


def energy_quantiles(energies: Array) -> Array:
    """The first places at which the cumulative energy reaches 5, 50 and 95%."""
    cumulative = np.cumsum(energies, dtype=np.float64)
    return np.searchsorted(cumulative, cumulative[-1] * np.array([0.05, 0.5, 0.95]))


def measurement_columns(measurements: Measurements) -> dict[str, str]:
    """Column title to text, for `Segment.extra`, with the settings that the values depend on."""
    texts = map(format, _VALUES(measurements), _FORMATS)
    columns = dict(zip(COLUMNS.values(), texts, strict=True))
    return columns | {"Window Type": "Hann", "Window Overlap (%)": "50"}
