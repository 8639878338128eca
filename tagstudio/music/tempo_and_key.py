"""What is known of a recording's tempo, key and pitch: an estimate, and a person's corrections."""

import math
from typing import NamedTuple

from tagstudio.errors import SettingError
from tagstudio.music.keys import ENHARMONIC_KEYS, KEYS, transposed
from tagstudio.spectra.notes import STANDARD_A4_HZ

BAROQUE_A4_HZ = 415.0
TEMPO_RANGE_BPM = (10, 600)
PITCH_RANGE_HZ = (370, 500)
BY_PERSON, ESTIMATED, DOUBTFUL = "person", "estimate", "doubtful estimate"


class Estimate(NamedTuple):
    """Keys are as they sound at the tuning nearest to A = 440 Hz. Zero or empty stands for none."""

    tempo_bpm: float | None = None
    """`None` until the recording has been analysed"""
    key: str = ""
    tuning_cents: float | None = None
    """`None` also in an estimate from a project of format 1, which is due to be made anew"""
    other_tempo_bpm: float = 0.0
    other_key: str = ""
    tempo_in_doubt: bool = False
    key_in_doubt: bool = False
    baroque_by_title: bool = False
    """The key that sounds is far from the title's, but a semitone higher it would be related."""


class Corrections(NamedTuple):
    """`None` leaves a value to the estimate. Zero or empty says that there is no tempo or key."""

    tempo_bpm: float | None = None
    key: str | None = None
    pitch_hz: float | None = None
    """Roughly the A to which the players tuned"""

    def check(self) -> None:
        if self.tempo_bpm and not TEMPO_RANGE_BPM[0] <= self.tempo_bpm <= TEMPO_RANGE_BPM[1]:
            raise SettingError("A tempo must be from {} to {} bpm.".format(*TEMPO_RANGE_BPM))
        if self.key and self.key not in KEYS + ENHARMONIC_KEYS:
            raise SettingError(f"“{self.key}” is not a key. Write one as “F♯ minor”.")
        if (
            self.pitch_hz is not None
            and not PITCH_RANGE_HZ[0] <= self.pitch_hz <= PITCH_RANGE_HZ[1]
        ):
            raise SettingError(
                "A reference pitch must be from {} to {} Hz.".format(*PITCH_RANGE_HZ)
            )


class TempoAndKey(NamedTuple):
    """Its properties are the values that hold: the person's, or else the estimate's."""

    estimate: Estimate = Estimate()
    own: Corrections = Corrections()

    @property
    def analysed(self) -> bool:
        return self.estimate.tuning_cents is not None

    @property
    def tempo_bpm(self) -> float | None:
        return self.estimate.tempo_bpm if self.own.tempo_bpm is None else self.own.tempo_bpm

    @property
    def key(self) -> str:
        return self.estimated_key if self.own.key is None else self.own.key

    @property
    def estimated_key(self) -> str:
        return transposed(self.estimate.key, self.semitones_flat)

    @property
    def other_key(self) -> str:
        return transposed(self.estimate.other_key, self.semitones_flat)

    @property
    def semitones_flat(self) -> int:
        """How far written notes sound below their pitch today: 1 at A = 415 Hz."""
        if self.own.pitch_hz is None:
            return int(self.estimate.baroque_by_title)
        return self._semitones_above(self.own.pitch_hz)

    @property
    def a4_hz(self) -> float:
        """The measured tuning, in the semitone nearest to the reference pitch."""
        if not self.estimate.key:
            return self.own.pitch_hz or STANDARD_A4_HZ
        return self._heard_a4_hz * 2 ** (-self.semitones_flat / 12)

    @property
    def tempo_source(self) -> str:
        return _source(self.own.tempo_bpm, self.estimate.tempo_bpm, self.estimate.tempo_in_doubt)

    @property
    def key_source(self) -> str:
        return _source(self.own.key, self.estimate.key, self.estimate.key_in_doubt)

    def key_at(self, pitch_hz: float) -> str:
        """The estimated key, if the players tuned to about this A."""
        return transposed(self.estimate.key, self._semitones_above(pitch_hz))

    @property
    def _heard_a4_hz(self) -> float:
        return STANDARD_A4_HZ * 2 ** ((self.estimate.tuning_cents or 0) / 1200)

    def _semitones_above(self, pitch_hz: float) -> int:
        return round(12 * math.log2(self._heard_a4_hz / pitch_hz))


def _source(own: object, estimated: object, in_doubt: bool) -> str:
    if own is not None:
        return BY_PERSON
    return "" if not estimated else DOUBTFUL if in_doubt else ESTIMATED
