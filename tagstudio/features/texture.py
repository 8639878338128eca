"""The front end of the automatic recipe: one vector of texture statistics per window."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from tagstudio.features.base import FrontEnd
from tagstudio.features.envelopes import (
    column_quantile,
    deviation,
    differences,
    fluctuation_spectrum,
    log_deviation,
    periodicity,
    quantiles,
)
from tagstudio.features.harmony import BANDS_PER_OCTAVE, OCTAVES, harmony
from tagstudio.features.modulations import ModulationBank, modulation_bank
from tagstudio.parts import Array, Part
from tagstudio.spectra.mel import cosine_basis
from tagstudio.spectra.stft import decibels, power_blocks, window_size

# Resamplers and codecs differ most in what they leave of the top of the band.
_USED_BANDWIDTH = 0.94
_LEAST_BANDS = 80
_BANDS_PER_E_FOLD = 28.5
_KNEE_HZ = 1000.0
_LOWEST_PITCH_HZ = 110.0
_FLOOR = 1e-4
_EXPONENT = 0.15
_COEFFICIENTS = 24
_LONGEST_PADDING_S = 0.08
_SILENT_POWER = 1e-8
_NOISE_MARGIN = 0.5
"""How far steady noise rises above its median, in natural-log power"""


@dataclass(frozen=True, eq=False)
class CompressedSpectrogram(Part, kind="compressed-spectrogram"):
    """A filter-bank spectrogram with power-law compression."""

    size: int
    hop: int
    filters: Array
    """(bins, bands), up to the highest bin that any band uses"""

    def image(self, samples: Array) -> Array:
        """(frames, bands): a root of power relative to the window's mean, so gain cancels."""
        padded = np.pad(samples, self.size // 2, mode="reflect")
        blocks = power_blocks(padded, self.size, self.hop)
        power = np.concatenate([block[:, : len(self.filters)] @ self.filters for block in blocks])
        power /= power.mean() + np.float32(1e-30)
        return np.exp(_EXPONENT * np.log(power + _FLOOR)) / _EXPONENT


@dataclass(frozen=True, eq=False)
class Texture(FrontEnd, kind="texture"):
    """A front end of modulation, cepstral, rhythm and harmony statistics of a whole window."""

    rate_hz: int
    timbre: CompressedSpectrogram
    timbre_bank: ModulationBank
    pitch: CompressedSpectrogram
    pitch_bank: ModulationBank
    loudness: bool = False
    """Whether the level is described too. Nothing else depends on it."""

    def frames(self, samples: Array) -> Array:
        """(1, features): the blocks of `describe`, end to end."""
        return np.concatenate(self.describe(samples), dtype=np.float32)[None]

    def describe(self, samples: Array) -> list[Array]:
        """Compute one flat block of features for each aspect of the sound."""
        samples = _without_padding(np.asarray(samples, np.float32), self.rate_hz)
        timbre, pitch = self.timbre.image(samples), self.pitch.image(samples)
        modulations = self.timbre_bank.statistics(timbre)
        levels = _merge_bands(timbre, 16)
        rises = _merge_bands(np.maximum(differences(timbre, 2), 0), 4)
        log_power = np.log(timbre) / _EXPONENT
        cepstrum = log_power @ _cosine_basis(timbre.shape[1], _COEFFICIENTS)
        events = _foreground(log_power)
        slopes = differences(cepstrum, 2)
        spreads = [log_deviation(values) for values in (cepstrum, slopes, differences(slopes, 2))]
        steps = np.concatenate([quantiles(differences(levels, lag)) for lag in (2, 8)])
        return [
            *(region.ravel() for region in np.array_split(modulations, 3)),
            (modulations[..., 1] - modulations[..., 0]).ravel(),
            np.concatenate([cepstrum.mean(axis=0), *spreads]),
            np.concatenate([quantiles(levels), np.arcsinh(10 * steps)]),
            fluctuation_spectrum(levels),
            periodicity(np.column_stack([rises, rises.mean(axis=1)])),
            self.pitch_bank.statistics(pitch).ravel(),
            harmony(pitch),
            _event_spectra(events),
            *(region.ravel() for region in np.array_split(self.timbre_bank.statistics(events), 4)),
            *([_levels_db(samples, self.rate_hz)] if self.loudness else []),
        ]


def texture(rate_hz: int, *, loudness: bool = False) -> Texture:
    top_hz = _USED_BANDWIDTH * rate_hz / 2
    # Hearing higher must not make the lower bands coarser.
    bands = max(
        16 * int(np.ceil(_BANDS_PER_E_FOLD * np.log1p(top_hz / _KNEE_HZ) / 16)), _LEAST_BANDS
    )
    timbre_hz = np.geomspace(_KNEE_HZ + 30, _KNEE_HZ + top_hz, bands + 2) - _KNEE_HZ
    pitch_bands = OCTAVES * BANDS_PER_OCTAVE
    lowest_hz = min(_LOWEST_PITCH_HZ, top_hz / 2**OCTAVES)
    pitch_hz = lowest_hz * 2 ** (np.arange(-1, pitch_bands + 1) / BANDS_PER_OCTAVE)
    return Texture(
        rate_hz,
        _spectrogram(rate_hz, timbre_hz, frame_s=0.024, hop_s=0.01),
        modulation_bank(
            bands,
            periods_frames=(4, 8, 16, 32, 64, 128, 256),
            periods_bands=(4, 8, 16, 32),
            regions=8,
        ),
        _spectrogram(rate_hz, pitch_hz, frame_s=0.128, hop_s=0.064),
        modulation_bank(
            pitch_bands, periods_frames=(4, 8, 16, 32), periods_bands=(4, 8, 16), regions=4
        ),
        loudness,
    )


def _spectrogram(
    rate_hz: int, edges_hz: Array, *, frame_s: float, hop_s: float
) -> CompressedSpectrogram:
    """Triangles of unit sum on `edges_hz[1:-1]`, none so narrow that it misses every bin."""
    size = window_size(frame_s, rate_hz)
    widths_hz = np.maximum((edges_hz[2:] - edges_hz[:-2]) / 2, rate_hz / size)
    bins_hz = np.fft.rfftfreq(size, 1 / rate_hz)[:, None]
    filters = np.maximum(1 - np.abs(bins_hz - edges_hz[1:-1]) / widths_hz, 0)
    used = filters[: np.flatnonzero(filters.any(axis=1))[-1] + 1]
    return CompressedSpectrogram(
        size, round(hop_s * rate_hz), (used / used.sum(axis=0)).astype(np.float32)
    )


def _without_padding(samples: Array, rate_hz: int) -> Array:
    """Drop the brief silence that encoders add at either end, which would look like an onset."""
    reach = min(round(_LONGEST_PADDING_S * rate_hz), len(samples) // 4)
    if reach == 0:
        return samples if len(samples) else np.zeros(1, np.float32)
    quiet = 0.3 * column_quantile(np.abs(samples[:: max(1, len(samples) // 1000), None]), 0.5)
    start, spare = (np.argmax(np.abs(end[:reach]) > quiet) for end in (samples, samples[::-1]))
    return samples[start : len(samples) - spare]


def _levels_db(samples: Array, rate_hz: int) -> Array:
    """The loudest tenth of a second, and the whole, in dB of full scale."""
    size = min(rate_hz // 10, len(samples))
    power = samples[: len(samples) // size * size].reshape(-1, size).var(axis=1)
    return decibels(np.array([power.max(), power.mean()]), _SILENT_POWER)


def _foreground(log_power: Array) -> Array:
    """(frames, bands): the compressed excess of log power over each band's median."""
    excess = np.maximum(log_power - column_quantile(log_power, 0.5) - _NOISE_MARGIN, 0)
    return 3 * np.log1p(excess) + np.float32(0.01)


def _event_spectra(events: Array) -> Array:
    """Each foreground band's maximum, deviation, 95th percentile and mean absolute change."""
    padded = np.concatenate([events[:1], events, events[-1:]])
    smooth = (padded[:-2] + padded[1:-1] + padded[2:]) / 3
    flux = np.abs(smooth[1:] - smooth[:-1]).sum(axis=0) / len(smooth)
    high = column_quantile(smooth, 0.95)
    return np.concatenate([smooth.max(axis=0), deviation(smooth), high, flux])


def _merge_bands(image: Array, count: int) -> Array:
    """(frames, count): means of neighbouring bands."""
    return image @ _merger(count, image.shape[1] // count)


@cache
def _merger(count: int, width: int) -> Array:
    return np.repeat(np.eye(count, dtype=np.float32) / width, width, axis=0)


_cosine_basis = cache(cosine_basis)
