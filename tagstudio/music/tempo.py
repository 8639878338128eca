"""The tempo of a recording, from the autocorrelation of its onsets."""

from typing import NamedTuple

import numpy as np

from tagstudio.music.frames import ONSET_STEP_S
from tagstudio.music.scorer import scorers
from tagstudio.parts import Array

_TEMPI_BPM = np.geomspace(40, 240, 181)
"""One percent apart"""
_WINDOW = round(20 / ONSET_STEP_S)
_LAGS = np.arange(1300)
_BEATS = np.array([1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 1, 3 / 2, 2, 3, 4, 6, 8])
"""The lags, in beats, at which a candidate's subdivisions and bars show"""
_DUPLE_BEATS = np.array([1 / 2, 1, 2, 4])
_CANDIDATES = 16
_SAME = 4
"""Tempi within this many percent count as one."""
_LEAST_SPREAD = 0.02
"""Onsets weaker than this are the ripple of a steady tone."""
_EDGE = 5
"""Steps in which a file's abrupt start or end sounds like an onset"""
_TREND = round(2 / ONSET_STEP_S) + 1


class Tempi(NamedTuple):
    best_bpm: float
    probability: float
    second_bpm: float
    pulse: float
    """How far the beat stands out: about 0.5 in noise, and 10 in dance music"""


def estimate_tempo(onsets: Array) -> Tempi:
    """From `Frames.onsets`. Each 20 s votes, with more weight if it has a clear beat."""
    votes, correlations, spreads = np.zeros(len(_TEMPI_BPM)), [], []
    for window in np.array_split(onsets, max(round(len(onsets) / _WINDOW), 1)):
        places, features = tempo_candidates(window)
        correlations.append(correlation := _beat_correlation(window))
        spreads.append(np.ptp(np.quantile(window[_EDGE:-_EDGE].mean(axis=1), (0.5, 0.995))))
        clarity = _comb(correlation, _TEMPI_BPM[places], _DUPLE_BEATS).max()
        votes[places] += max(clarity, 1e-9) * scorers()["tempo"].probabilities(features)
    shares = np.convolve(votes / votes.sum(), np.ones(2 * _SAME + 1), "same")
    best = _peak(votes, shares)
    apart = np.abs(np.arange(len(votes)) - best) > 2 * _SAME
    second = _peak(votes * apart, shares * apart)
    mean = np.mean(correlations, axis=0)
    best_bpm, second_bpm = (_refined(mean, _TEMPI_BPM[place]) for place in (best, second))
    clarity = _comb(mean, _TEMPI_BPM, np.arange(1, 9)).max()
    pulse = clarity * np.sqrt(min(len(onsets), _WINDOW)) * (max(spreads) > _LEAST_SPREAD)
    return Tempi(best_bpm, float(shares[best]), second_bpm, float(pulse))


def tempo_candidates(onsets: Array) -> tuple[Array, Array]:
    """The most periodic tempi of about 20 s, as places for `candidate_bpm`, and their features."""
    bands = (onsets[:, :1], onsets[:, 1:4], onsets[:, 4:], onsets)
    strengths = np.stack([band.mean(axis=1) for band in bands])
    correlations = _autocorrelation(strengths - strengths.mean(axis=1, keepdims=True))
    correlations /= 3 * (correlations[:, 20:400].std(axis=1, keepdims=True) + 0.02)
    comb = _comb(correlations[-1], _TEMPI_BPM, _DUPLE_BEATS)
    is_peak = (comb >= np.roll(comb, 1)) & (comb >= np.roll(comb, -1))
    places = np.argsort(np.where(is_peak, -comb, np.inf))[:_CANDIDATES]
    lags = np.outer(60 / ONSET_STEP_S / _TEMPI_BPM[places], _BEATS)
    octaves = np.log2(_TEMPI_BPM[places] / 110)
    liveliness = (np.log(strengths[-1].std() + 1e-3) + 2, 3 * onsets.mean() - 1)
    columns = [np.interp(lags, _LAGS, correlation) for correlation in correlations]
    columns += [octaves, np.square(octaves), np.tile(liveliness, (len(places), 1))]
    return places, np.column_stack(columns)


def candidate_bpm(places: Array) -> Array:
    return np.asarray(_TEMPI_BPM[places])


def _autocorrelation(strengths: Array) -> Array:
    """(..., lags), one at no lag."""
    steps = strengths.shape[-1]
    sums = np.fft.irfft(np.square(np.abs(np.fft.rfft(strengths, 8192))))[..., : len(_LAGS)]
    means = sums / np.maximum(steps - _LAGS, steps / 2)
    return np.asarray(means / (means[..., :1] + 1e-12))


def _beat_correlation(onsets: Array) -> Array:
    """Without slow changes, since a sound that starts or stops correlates at every lag."""
    strength = onsets.mean(axis=1)
    padded = np.pad(strength, _TREND // 2, "reflect")
    return _autocorrelation(strength - np.convolve(padded, np.ones(_TREND) / _TREND, "valid"))


def _comb(correlation: Array, tempi_bpm: Array, beats: Array) -> Array:
    """For each tempo, the mean correlation at lags of these numbers of beats."""
    lags = np.outer(60 / ONSET_STEP_S / tempi_bpm, beats)
    return np.asarray(np.interp(lags, _LAGS, correlation).mean(axis=1))


def _peak(votes: Array, shares: Array) -> int:
    """The place with the most votes, within the neighbourhood that has the greatest share."""
    near = np.abs(np.arange(len(votes)) - shares.argmax()) <= _SAME
    return int(np.where(near, votes, -1).argmax())


def _refined(correlation: Array, tempo_bpm: float) -> float:
    nearby_bpm = tempo_bpm * np.linspace(0.98, 1.02, 81)
    return round(float(nearby_bpm[_comb(correlation, nearby_bpm, np.arange(1, 9)).argmax()]), 1)
