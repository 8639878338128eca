"""Raven's measurements of a box, and its signal-to-noise ratio."""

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
    "peak_density_db": "Peak Power Density (dB FS/Hz)",
    "mean_density_db": "Avg Power Density (dB FS/Hz)",
    "inband_power_db": "Inband Power (dB FS)",
    "aggregate_entropy_bits": "Agg Entropy (bits)",
    "mean_entropy_bits": "Avg Entropy (bits)",
    "contour_low_hz": "PFC Min Freq (Hz)",
    "contour_high_hz": "PFC Max Freq (Hz)",
    "contour_slope_hz_per_ms": "PFC Avg Slope (Hz/ms)",
}
"""The title of each field of `Measurements` that is a number"""
DELTA_TIME, DELTA_FREQUENCY = "Delta Time (s)", "Delta Freq (Hz)"
CONTOUR = "Peak Freq Contour (Hz)"

_WINDOW = {"Window Type": "Hann", "Window Overlap (%)": "50"}
_BEFORE_WINDOW = list(COLUMNS).index("window_size") + 1
TITLES = (
    *list(COLUMNS.values())[:_BEFORE_WINDOW],
    *_WINDOW,
    *list(COLUMNS.values())[_BEFORE_WINDOW:],
    *(DELTA_TIME, DELTA_FREQUENCY, CONTOUR),
)
"""Those of `measurement_columns`. Scripts may read by position, so new ones go at the end."""

_VALUES = attrgetter(*COLUMNS)
_UNIT_FORMATS = {"(s)": ".4f", "(samples)": "d", "(bits)": ".3f", "(Hz/ms)": ".4f"}
_FORMATS = [_UNIT_FORMATS.get(title.split()[-1], ".1f") for title in COLUMNS.values()]
_LEAST_RATIO = 0.01
_LEAST_DENSITY = 1e-30
_HANN_MEAN_SQUARE = 3 / 8


@dataclass(frozen=True)
class Measurements:
    """From linear power in the box, under a Hann window that overlaps by half.

    The fields with defaults are missing from what earlier versions stored.
    """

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
    peak_density_db: float | None = None
    """The one-sided power spectral density of the strongest cell. Full scale is a sample of 1."""
    mean_density_db: float | None = None
    inband_power_db: float | None = None
    """The mean density times the width of the box's bins"""
    aggregate_entropy_bits: float | None = None
    """Of the box's mean spectrum"""
    mean_entropy_bits: float | None = None
    """The mean of each frame's entropy"""
    contour_low_hz: float | None = None
    contour_high_hz: float | None = None
    contour_slope_hz_per_ms: float | None = None
    contour: str = ""
    """Each frame's peak frequency in Hz, joined by `;`. As text it is quick to load and export."""

    def contour_hz(self) -> Array:
        """(frames,), evenly spaced through the box."""
        return np.array(self.contour.split(";") if self.contour else [], float)


def measure(reader: Reader, segment: Segment, window_size: int | None = None) -> Measurements:
    """Under a window of `window_size` samples, or else under the one that suits the box."""
    check_window_size(window_size)
    excerpt = cut_excerpt(reader, segment, size=window_size or fitting_window_size(reader, segment))
    band, size, rate_hz = excerpt.band, excerpt.window_size, reader.info.rate_hz
    # Under a short fixed window the box may lie within one bin, whose centre is outside it.
    hz = excerpt.hz[band].clip(*band_of(segment, rate_hz))
    power, strongest = excerpt.power[:, band], excerpt.strongest[band]
    spectrum, envelope = power.sum(axis=0), power.sum(axis=1)
    low_hz, centre_hz, high_hz = hz[energy_quantiles(spectrum)].tolist()
    first, _, last = energy_quantiles(envelope).tolist()
    total = float(spectrum.sum())
    ratio = total / power.size / float(excerpt.noise[band].mean()) - 1
    to_density = 2 / (rate_hz * size * _HANN_MEAN_SQUARE)
    mean_db = _decibels(total / power.size * to_density)
    contour = hz[power.argmax(axis=1)].tolist()
    contour_ms = 1000 * excerpt.column_s * max(len(contour) - 1, 1)
    return Measurements(
        peak_hz=float(hz[peak := strongest.argmax()]),
        centre_hz=centre_hz,
        low_5_hz=low_hz,
        high_95_hz=high_hz,
        bandwidth_90_hz=high_hz - low_hz,
        duration_90_s=(last - first) * excerpt.column_s,
        snr_db=10 * math.log10(max(ratio, _LEAST_RATIO)),
        window_size=size,
        peak_density_db=_decibels(float(strongest[peak]) * to_density),
        mean_density_db=mean_db,
        inband_power_db=mean_db + 10 * math.log10(len(hz) * rate_hz / size),
        aggregate_entropy_bits=_summed_entropy_bits(spectrum, total),
        mean_entropy_bits=_summed_entropy_bits(power, envelope[:, None]) / len(power),
        contour_low_hz=min(contour),
        contour_high_hz=max(contour),
        contour_slope_hz_per_ms=(contour[-1] - contour[0]) / contour_ms,
        contour=";".join(["%.1f"] * len(contour)) % tuple(contour),
    )


def energy_quantiles(energies: Array) -> Array:
    """The first places at which the cumulative energy reaches 5, 50 and 95%."""
    cumulative = np.cumsum(energies, dtype=np.float64)
    return np.searchsorted(cumulative, cumulative[-1] * np.array([0.05, 0.5, 0.95]))


def height_hz(segment: Segment) -> float | None:
    """Raven's Delta Freq. A segment without a band has none."""
    return None if segment.high_hz is None else segment.high_hz - (segment.low_hz or 0)


def measurement_columns(segment: Segment, measurements: Measurements) -> dict[str, str]:
    """Each of `TITLES` with its text, for `Segment.extra`."""
    values, height = _VALUES(measurements), height_hz(segment)
    texts = ["" if v is None else format(v, f) for v, f in zip(values, _FORMATS, strict=True)]
    texts[_BEFORE_WINDOW:_BEFORE_WINDOW] = _WINDOW.values()
    texts += f"{segment.seconds:.4f}", "" if height is None else f"{height:.1f}"
    return dict(zip(TITLES, (*texts, measurements.contour), strict=True))


def _decibels(density: float) -> float:
    return 10 * math.log10(max(density, _LEAST_DENSITY))


def _summed_entropy_bits(power: Array, totals: Array | float) -> float:
    """The entropies of spectra that add up to `totals`, summed. Digital silence has none."""
    shares = power / (totals + _LEAST_DENSITY)
    shares += _LEAST_DENSITY
    return max(-float(np.vdot(shares, np.log2(shares))), 0.0)
