"""One streamed pass over a recording, which keeps what the analysis of music needs."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain

import numpy as np

from tagstudio.audio.decode import mono_blocks
from tagstudio.audio.reader import Reader
from tagstudio.parallel import thread_map
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress
from tagstudio.spectra.mel import mel_filters
from tagstudio.spectra.notes import note_hz
from tagstudio.spectra.stft import decibels, power_blocks

STEP_S = 0.1
ONSET_STEP_S = 0.01
LOWEST_NOTE, NOTES = 24, 84
"""As MIDI numbers them: seven octaves from C1"""
BINS_PER_NOTE = 3
ONSET_BANDS = 8
LONGEST_S = 4 * 3600
"""No more than this is read, which bounds memory. An hour's frames take 35 MB."""

_RATE_HZ = 16_000
_HOP, _SIZE = round(STEP_S * _RATE_HZ), 4096
_ONSET_HOP, _ONSET_SIZE = round(ONSET_STEP_S * _RATE_HZ), 512
_STEPS_AT_ONCE = 100
_MEL_BANDS = 40
_MEL_FILTERS = np.ascontiguousarray(mel_filters(_RATE_HZ, _ONSET_SIZE, _MEL_BANDS, low_hz=20).T)
_ONSET_RANGE = 1e-3
"""A band with less power than this share of the mean of all bands hardly counts for onsets."""
_SURROUNDING_BINS = 8


@dataclass(frozen=True)
class Frames:
    """Row `i` of each array is centred on `i` times its step."""

    seconds: float
    onsets: Array
    """float32 (onset steps, ONSET_BANDS): the rise in log power, from low bands to high"""
    peaks: Array
    """float16 (steps, NOTES * BINS_PER_NOTE): the square root of the amplitude of spectral
    peaks. The middle bin of each note is its pitch at A = 440 Hz."""
    timbre_db: Array
    """float32 (steps, 20): power in mel bands up to 8 kHz"""
    tuning_cents: float
    """From -50 to 50: how far the peaks lie above equal temperament at A = 440 Hz"""


def read_frames(reader: Reader, progress: Progress = SILENT) -> Frames:
    stop = min(reader.info.frames, LONGEST_S * reader.info.rate_hz)
    seconds = stop / reader.info.rate_hz
    steps = int(seconds / STEP_S) + 1
    onsets = np.zeros((steps * _HOP // _ONSET_HOP, ONSET_BANDS), np.float32)
    peaks = np.zeros((steps, NOTES * BINS_PER_NOTE), np.float16)
    timbre_db = np.zeros((steps, _MEL_BANDS // 2), np.float32)

    def fill(stretch: tuple[int, int, Array]) -> tuple[int, complex]:
        first, last, samples = stretch
        peaks[first:last], phasor = _spectral_peaks(samples, last - first)
        rises, timbre_db[first:last] = _onsets_and_timbre(samples, last - first)
        onsets[first * _HOP // _ONSET_HOP :][: len(rises)] = rises
        return last, phasor

    detuning = 0j
    stretches = _stretches(mono_blocks(reader, 0, stop, _RATE_HZ, progress.check), steps)
    with closing(thread_map(fill, stretches)) as filled:
        for last, phasor in filled:
            detuning += phasor
            progress.advance(last / steps)
    tuning_cents = 100 * float(np.angle(detuning)) / (2 * np.pi)
    return Frames(
        seconds, onsets[: int(seconds / ONSET_STEP_S) + 1], peaks, timbre_db, tuning_cents
    )


def _stretches(blocks: Iterable[Array], steps: int) -> Iterator[tuple[int, int, Array]]:
    """Runs of steps, each with its samples and half a window more on either side."""
    held, first = np.zeros(_SIZE // 2, np.float32), 0
    for block in chain(blocks, [np.zeros(_SIZE + 2 * _HOP, np.float32)]):
        held = np.concatenate([held, block])
        while first < steps:
            count = min(_STEPS_AT_ONCE, steps - first)
            if len(held) < count * _HOP + _SIZE:
                break
            yield first, first + count, held[: count * _HOP + _SIZE]
            held, first = held[count * _HOP :], first + count


def _spectral_peaks(samples: Array, steps: int) -> tuple[Array, complex]:
    """With a sum whose angle is the peaks' distance from the notes, a full turn a semitone."""
    top = round(float(note_hz(LOWEST_NOTE + NOTES)) * _SIZE / _RATE_HZ)
    power = np.concatenate([block[:, :top] for block in power_blocks(samples, _SIZE, _HOP)])
    amplitude = np.sqrt(power[:steps]) * np.float32(4 / _SIZE) + np.float32(1e-9)
    reach = _SURROUNDING_BINS
    sums = np.pad(amplitude, ((0, 0), (reach + 1, reach)), "reflect").cumsum(axis=1, dtype=float)
    excess = amplitude - (sums[:, 2 * reach + 1 :] - sums[:, : -2 * reach - 1]) / (2 * reach + 1)
    middle = amplitude[:, 1:-1]
    rows, bins = np.nonzero(
        (middle > amplitude[:, :-2]) & (middle >= amplitude[:, 2:]) & (excess[:, 1:-1] > 1e-7)
    )
    bins += 1
    # A parabola through three log amplitudes places a peak far more finely than the bins do.
    left, centre, right = (np.log(amplitude[rows, bins + shift]) for shift in (-1, 0, 1))
    offsets = 0.5 * (left - right) / np.minimum(left - 2 * centre + right, -1e-6)
    notes = 69 - LOWEST_NOTE + 12 * np.log2((bins + offsets) * (_RATE_HZ / _SIZE / 440))
    heights, width = excess[rows, bins], NOTES * BINS_PER_NOTE
    places = notes * BINS_PER_NOTE + BINS_PER_NOTE // 2
    inside = (places >= 0) & (places < width - 1)
    rows, notes, heights, places = rows[inside], notes[inside], heights[inside], places[inside]
    cells, upper = rows * width + places.astype(int), places % 1 * heights
    image = np.bincount(cells, heights - upper, steps * width)
    image = image + np.bincount(cells + 1, upper, steps * width)
    angles = (2 * np.pi * notes).astype(np.float32)
    phasor = complex(heights @ np.cos(angles), heights @ np.sin(angles))
    return np.sqrt(image).clip(max=6e4).reshape(steps, width), phasor


def _onsets_and_timbre(samples: Array, steps: int) -> tuple[Array, Array]:
    each = _HOP // _ONSET_HOP
    early = each // 2
    start = (_SIZE - _ONSET_SIZE) // 2 - early * _ONSET_HOP
    blocks = power_blocks(samples[start:], _ONSET_SIZE, _ONSET_HOP)
    power = np.concatenate([block @ _MEL_FILTERS for block in blocks])[: steps * each + early]
    timbre = power[: steps * each].reshape(steps, each, -1, 2).mean(axis=(1, 3))
    now, before = power[early:], power[early - 2 : -2]
    floor = _ONSET_RANGE * (now + before).mean(axis=1, keepdims=True) + np.float32(1e-9)
    rises = np.maximum(np.log((now + floor) / (before + floor)), 0)
    return rises.reshape(len(rises), ONSET_BANDS, -1).mean(axis=2), decibels(timbre)
