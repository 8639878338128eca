"""A site's day on the clock, as one long-term spectrogram."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagstudio.audio.decode import open_audio
from tagstudio.errors import FileError
from tagstudio.files import stamp_of
from tagstudio.parts import Array
from tagstudio.pipeline.cache import Cache
from tagstudio.progress import SILENT, Progress
from tagstudio.project.recordings import Recording
from tagstudio.running.batches import batches
from tagstudio.running.runner import run_on_files
from tagstudio.spectra.long_term import BANDS, COLUMN_S, long_term_spectra
from tagstudio.workflows.recording_calendar import second_of_day

COLUMNS = 86_400 // COLUMN_S

_COLUMNS_PER_PIECE = 60
"""Cores share a long recording in pieces of ten minutes."""
_LONGEST_CYCLE_S = 3600
_LEAST_SHARE = 1 / 40
"""Of the time from the first recording to the last, for one that stands alone to be legible"""


class _Piece(NamedTuple):
    path: Path
    first: int
    columns: int


@dataclass(frozen=True, eq=False)
class DaySpectrogram:
    """Its spectra are those of the day's recordings, end to end in order of time."""

    recordings: Sequence[Recording]
    starts_s: Array
    """(recordings,) from midnight; negative for one that began the day before"""
    owners: Array
    """(spectra,): the index of each one's recording"""
    offsets_s: Array
    """(spectra,): where in its recording each begins"""
    spectra: Array
    """(spectra, BANDS) in dB, up to its recording's Nyquist frequency; NaN where not read"""

    @property
    def top_hz(self) -> float:
        return max(recording.rate_hz for recording in self.recordings) / 2

    @property
    def spans_s(self) -> Array:
        """(recordings, 2): from when to when each was recorded on this day."""
        ends_s = self.starts_s + [recording.seconds for recording in self.recordings]
        return np.column_stack([self.starts_s, ends_s]).clip(0, 86_400)

    @property
    def cycle_s(self) -> float:
        """The usual time from one start to the next if the recorder paused between, else zero."""
        steps_s = np.diff(np.unique(self.starts_s))
        step_s = float(np.median(steps_s)) if len(steps_s) else 0.0
        length_s = float(np.median([recording.seconds for recording in self.recordings]))
        return step_s if length_s + COLUMN_S < step_s <= _LONGEST_CYCLE_S else 0.0

    def on_clock(self, *, widened: bool) -> Array:
        """(COLUMNS,): the spectrum at each ten seconds of the day, or -1.

        `widened` stretches each recording over the pause that follows it in the recorder's cycle,
        and one that stands alone until it is legible.
        """
        shown, cycle_s = np.full(COLUMNS, -1), self.cycle_s if widened else 0.0
        least_s = _LEAST_SHARE * float(np.ptp(self.spans_s)) * widened
        run_start_s, reached = 0.0, -math.inf
        edges = np.searchsorted(self.owners, np.arange(len(self.recordings) + 1))
        for index, start_s in enumerate(self.starts_s.tolist()):
            first, count = edges[index], edges[index + 1] - edges[index]
            later_s = self.starts_s[np.searchsorted(self.starts_s, start_s, "right") :][:1]
            left = math.floor((start_s + self.offsets_s[first]) / COLUMN_S)
            run_start_s = start_s if left > reached + 1 else run_start_s
            wanted_s = max(cycle_s, run_start_s + least_s - start_s)
            room_s = min([wanted_s, *(later_s - start_s)]) if start_s >= 0 else 0.0
            width = max(count, math.floor((start_s + room_s) / COLUMN_S) - left)
            columns = np.arange(max(left, 0), min(left + width, COLUMNS))
            shown[columns] = first + (columns - left) * count // width
            reached = max(reached, left + max(count, cycle_s / COLUMN_S))
        return shown

    def picture(self, shown: Array) -> Array:
        """float32 (BANDS, COLUMNS) in dB, up to `top_hz`, for `on_clock`; NaN without audio."""
        image = np.full((COLUMNS, BANDS), np.nan, np.float32)
        rates_hz = np.array([recording.rate_hz for recording in self.recordings])
        column_rates_hz = np.where(shown >= 0, rates_hz[self.owners[shown]], 0)
        for rate_hz in np.unique(rates_hz):
            bands = ((np.arange(BANDS) + 0.5) * 2 * self.top_hz / rate_hz).astype(int)
            columns, bands = column_rates_hz == rate_hz, bands[bands < BANDS]
            image[columns, : len(bands)] = self.spectra[shown[columns]][:, bands]
        return image.T

    def moment(
        self, shown: Array, clock_s: float, within_s: float = 0
    ) -> tuple[Recording, float] | None:
        """The recording that is drawn at, or near, a time of day, and the second within it."""
        if not len(columns := np.flatnonzero(shown >= 0)):
            return None
        away_s = np.abs((columns + 0.5) * COLUMN_S - clock_s)
        if away_s.min() > within_s + COLUMN_S / 2:
            return None
        spectrum = shown[columns[away_s.argmin()]]
        return self.recordings[self.owners[spectrum]], float(self.offsets_s[spectrum])

    def clock_s(self, shown: Array, recording_id: int, at_s: float) -> float | None:
        """The time of day at which a second of a recording is drawn, if it is."""
        index = next((n for n, r in enumerate(self.recordings) if r.id == recording_id), -1)
        (spectra,) = np.nonzero(
            (self.owners == index) & (self.offsets_s == at_s // COLUMN_S * COLUMN_S)
        )
        if not (len(spectra) and len(columns := np.flatnonzero(shown == spectra[0]))):
            return None
        return float(columns[0] * COLUMN_S + at_s % COLUMN_S * len(columns))


def step_through(shown: Array, clock_s: float, by_s: float) -> float:
    """Where the nearest spectrum at least `by_s` later or earlier is drawn, or else the last."""
    starts_s = COLUMN_S * np.flatnonzero((shown >= 0) & (np.diff(shown, prepend=-1) != 0))
    after = starts_s.searchsorted(clock_s + by_s, "left" if by_s > 0 else "right")
    return float(starts_s[np.clip(after - (by_s < 0), 0, len(starts_s) - 1)])


def day_spectrogram(
    known: Sequence[Recording], site: str, day: date, progress: Progress = SILENT
) -> DaySpectrogram | None:
    """On all cores, or from the cache. It is also sent as progress while it fills."""
    timed = [
        (start_s, r)
        for r in known
        if r.place.site == site and r.place.started and r.seconds and not r.error
        for start_s in [_since_midnight(r.place.started, day)]
        if -r.seconds < start_s < 86_400
    ]
    if not timed:
        return None
    timed.sort(key=lambda each: each[0])
    pieces, owners, offsets = [], [], list[int]()
    for index, (start_s, recording) in enumerate(timed):
        first = int(max(-start_s, 0) // COLUMN_S)
        stop = math.ceil(min(recording.seconds, 86_400 - start_s) / COLUMN_S)
        for at in range(first, stop, _COLUMNS_PER_PIECE):
            pieces.append(_Piece(recording.path, at, min(_COLUMNS_PER_PIECE, stop - at)))
        owners += [index] * (stop - first)
        offsets += range(first, stop)
    starts_s, chosen = zip(*timed, strict=True)
    layout = (chosen, np.array(starts_s), np.array(owners), COLUMN_S * np.array(offsets))

    def compute() -> Array:
        spectra, done = np.full((len(owners), BANDS), np.nan, np.float16), 0
        for batch in batches(zip(run_on_files(_spectra, pieces, progress), pieces, strict=True), 1):
            for result, piece in batch:
                if not isinstance(result, FileError):
                    spectra[done : done + piece.columns] = result
                done += piece.columns
            progress.send(DaySpectrogram(*layout, spectra.copy()))
        return spectra

    key = ("day", *(_key(piece) for piece in pieces))
    return DaySpectrogram(*layout, Cache().fetch(key, compute))


def _since_midnight(started: datetime, day: date) -> float:
    return (started.date() - day).days * 86_400 + second_of_day(started)


def _key(piece: _Piece) -> tuple[object, ...]:
    return "long-term", str(piece.path), stamp_of(piece.path), piece.first, piece.columns


def _spectra(piece: _Piece, progress: Progress) -> Array:
    def compute() -> Array:
        with open_audio(piece.path) as reader:
            return long_term_spectra(reader, piece.first, piece.columns, progress.check)

    return Cache().fetch(_key(piece), compute)
