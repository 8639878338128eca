"""When the sun rose and set over a survey, on the recorders' own clocks."""

import datetime
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from tagstudio.parts import Array

_MOST_DAYS = 400


@dataclass(frozen=True)
class DayAtPosition:
    date: datetime.date
    position: tuple[float, float] | None
    utc_offset: datetime.timedelta | None
    """Of the recorder's clock. `None` where it did not say."""


@dataclass(frozen=True)
class SunTimes:
    """Hours of the day. Around midnight, the first may be below 0 or the last above 24."""

    earliest_h: float
    mean_h: float
    latest_h: float

    def __str__(self) -> str:
        minutes = (round(60 * hour) % (24 * 60) for hour in (self.earliest_h, self.latest_h))
        return " to ".join(dict.fromkeys(f"{m // 60:02}:{m % 60:02}" for m in minutes))


@dataclass(frozen=True)
class Daylight:
    sunrise: SunTimes | None
    sunset: SunTimes | None
    note: str
    """The times in words, with what was assumed or left out"""

    def nights_h(self) -> list[tuple[float, float]]:
        """From the mean sunset to the mean sunrise, cut at midnight."""
        if not (self.sunrise and self.sunset):
            return []
        return within_day(self.sunset.mean_h, self.sunrise.mean_h)

    def twilights_h(self) -> list[tuple[float, float]]:
        """The spans over which sunrise and sunset moved, cut at midnight."""
        events = filter(None, (self.sunrise, self.sunset))
        return [span for each in events for span in within_day(each.earliest_h, each.latest_h)]


def within_day(from_h: float, to_h: float) -> list[tuple[float, float]]:
    from_h, to_h = from_h % 24, to_h % 24
    return [(from_h, to_h)] if from_h <= to_h else [(from_h, 24), (0, to_h)]


def daylight(days: Iterable[DayAtPosition], *, step_h: float = 0) -> Daylight:
    """Over these days, or an even sample of many. With `step_h` the times are rounded to it.

    A clock without a zone is taken to keep the whole hour that is nearest to solar time.
    """
    from astral import Observer, sun  # only this view needs it

    every = list(dict.fromkeys(days))
    placed = sorted((day for day in every if day.position), key=lambda day: day.date)
    if not placed:
        cause = "a position" if every else "a start time and a position"
        return Daylight(None, None, f"Sunrise and sunset need {cause} for the recordings.")
    hours: tuple[list[float], list[float]] = [], []
    assumed, sample = set[int](), np.unique(np.linspace(0, len(placed) - 1, _MOST_DAYS, dtype=int))
    for day in (placed[index] for index in sample):
        assert day.position
        if (offset := day.utc_offset) is None:
            assumed.add(solar_h := round(day.position[1] / 15))
            offset = datetime.timedelta(hours=solar_h)
        for event, found in zip((sun.sunrise, sun.sunset), hours, strict=True):
            with suppress(ValueError):  # the sun stays up, or down
                at = event(Observer(*day.position), day.date, datetime.timezone(offset))
                found.append(at.hour + at.minute / 60 + at.second / 3600)
    sunrise, sunset = (_spread(np.array(found), step_h) for found in hours)
    events = (("Sunrise", sunrise), ("Sunset", sunset))
    notes = [f"{name} {times}." for name, times in events if times]
    if assumed:
        zones = " or ".join(f"UTC{hour:+d}" for hour in sorted(assumed))
        notes.append(
            f"Some clocks give no zone, so {zones} is assumed from the longitude, without "
            "summer time. If that is wrong, give the start times a zone."
        )
    if min(map(len, hours)) < len(sample):
        notes.append("Days without a sunrise or a sunset are left out.")
    if len(placed) < len(every):
        notes.append("Sites without a position are left out.")
    return Daylight(sunrise, sunset, " ".join(notes))


def _spread(hours: Array, step_h: float) -> SunTimes | None:
    """On a circle, since a clock that keeps UTC may have its sunrise at midnight."""
    if not len(hours):
        return None
    mean_h = np.angle(np.exp(2j * np.pi * hours / 24).mean()) * 12 / np.pi % 24
    apart_h = (hours - mean_h + 12) % 24 - 12
    times_h = mean_h + np.array([apart_h.min(), 0, apart_h.max()])
    return SunTimes(*(np.round(times_h / step_h) * step_h if step_h else times_h).tolist())
