"""Dates, times of day, clock offsets and time zones, as people and spreadsheets write them.

Each function raises `ValueError`, with a sentence for the user.
"""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

YEARS = range(1800, 2200)
"""Any other is a slip, or a clock that was never set. Sums with it could leave the calendar."""

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_TIME = r"(\d\d?)[:h](\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.?m\.?)?"
_ENDS_IN_TIME = re.compile(rf"(.+?)(?:,? |t)({_TIME}) ?(z|utc|[-+]\d\d(?::?\d\d)?)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_UNITS_S = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86_400),
}
_AMOUNT = r"(\d+(?:[.,]\d+)?) ?([a-z]+)[ ,]*"
_MOST_OFFSET_S = 100 * 366 * 86_400
"""A recorder that has lost its clock counts from 1970 or 2000."""


def parse_moment(text: str, *, day_first: bool) -> date:
    """A `datetime` if it has a time of day. `day_first` decides what 01/05/2024 is."""
    with suppress(ValueError):
        if (moment := _moment(_WEEKDAY.sub("", _plain(text)), day_first)).year in YEARS:
            return moment
    raise ValueError(f"“{text}” is not a date. Write it as 2026-05-01 or 2026-05-01 04:30.")


def parse_time(text: str) -> time:
    plain = _plain(text)
    if re.fullmatch(r"0[.,]\d{3,}", plain):  # a spreadsheet's share of a day
        seconds = round(float(plain.replace(",", ".")) * 86_400)
        return (_SPREADSHEET_EPOCH + timedelta(seconds=seconds)).time()
    if found := re.fullmatch(_TIME, re.sub(r"^(\d\d?)\.?(\d\d)$", r"\1:\2", plain)):
        hour, minute, second = (int(part or 0) for part in found.groups()[:3])
        if hour < (13 if found[4] else 24) and max(minute, second) < 60:
            return time(hour % 12 + 12 * (found[4] == "p") if found[4] else hour, minute, second)
    raise ValueError(f"“{text}” is not a time of day. Write it as 04:30.")


def unit_in(title: str) -> int | None:
    """The seconds in the unit that a column's title ends with, as in `Offset (min)`."""
    return _UNITS_S.get(next(reversed(re.findall("[a-z]+", title.casefold())), ""))


def parse_offset_s(text: str, unit_s: int | None) -> float:
    """`-0:02:30`, `+1:00`, `1 h 30 min`, or a number of the column's unit."""
    plain = _plain(text)
    sign, size = (
        -1 if plain.startswith("-") else 1,
        re.sub(r"^[-+] ?|(?<=\d) (?=\d{3}\b)", "", plain),
    )
    amounts = re.findall(_AMOUNT, size) if re.fullmatch(f"(?:{_AMOUNT})+", size) else []
    if found := re.fullmatch(r"(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?", size):
        first_s = 60 if unit_s in (1, 60) and not found[3] else 3600
        seconds = (float(found[1]) + int(found[2]) / 60) * first_s + float(found[3] or 0)
    elif amounts and all(unit in _UNITS_S for _, unit in amounts):
        seconds = sum(float(n.replace(",", ".")) * _UNITS_S[unit] for n, unit in amounts)
    elif unit_s == 1 and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", size):
        raise ValueError(f"“{text}” could be thousands or a fraction. Write it as whole seconds.")
    elif re.fullmatch(r"\d+([.,]\d+)?", size):
        if (number := float(size.replace(",", "."))) and not unit_s:
            raise ValueError(
                f"The clock offset “{text}” has no unit. Write it as {text} s, {text} min or "
                f"{text} h, or end the column's title with (s), (min) or (h)."
            )
        seconds = number * (unit_s or 0)
    else:
        raise ValueError(f"“{text}” is not a clock offset. Write it as -90 s or +1:00:00.")
    if seconds > _MOST_OFFSET_S:
        raise ValueError(f"The clock offset “{text}” is over a hundred years.")
    return round(sign * seconds, 3)


def parse_zone(text: str) -> tzinfo:
    """`UTC+2`, `-03:30`, `5.5` or `Europe/Berlin`."""
    plain = re.sub(r"^(utc|gmt|z$) ?| ?h$", "", _plain(text))
    if not plain:
        return UTC
    if found := re.fullmatch(r"([-+])? ?(\d\d?(?:[.,]\d+)?)(?::?([0-5]\d)(?::00)?)?", plain):
        hours = float(found[2].replace(",", ".")) + int(found[3] or 0) / 60
        if hours <= 14 and (4 * hours).is_integer():
            return timezone(timedelta(hours=-hours if found[1] == "-" else hours))
    elif "/" in text and text in _zone_names():
        return ZoneInfo(text)
    raise ValueError(f"“{text}” is not a known time zone. Write it as UTC+2 or Europe/Berlin.")


@cache
def _zone_names() -> set[str]:
    """`ZoneInfo` would look for a file, and then a package, of any other name."""
    return available_timezones()


def _moment(plain: str, day_first: bool) -> date:
    if re.fullmatch(r"[3-6]\d{4}([.,]\d+)?", plain):  # a spreadsheet's count of days
        seconds = round(float(plain.replace(",", ".")) * 86_400)
        moment = _SPREADSHEET_EPOCH + timedelta(seconds=seconds)
        return moment if seconds % 86_400 else moment.date()
    if re.fullmatch(r"\d{8}[_t ]\d{4}(\d\d)?", plain):
        return datetime.fromisoformat(f"{plain[:8]}T{plain[9:]}")
    if found := _ENDS_IN_TIME.fullmatch(plain):
        zone = parse_zone(found[7]) if found[7] else None
        return datetime.combine(_date(found[1], day_first), parse_time(found[2]), zone)
    return _date(plain, day_first)


def _date(text: str, day_first: bool) -> date:
    if re.fullmatch(r"\d{8}", text):
        return date.fromisoformat(text)
    parts = re.split(r"[-/., ]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text).strip("."))
    named = [part for part in parts if part.isalpha()]
    if len(parts) != 3 or len(named) > 1:
        raise ValueError(text)
    if len(parts[0]) == 4 and parts[0].isdecimal():
        year, month, day = parts
    elif named:
        month, (day, year) = named[0], (part for part in parts if not part.isalpha())
    else:
        day, month, year = parts if day_first or "." in text else (parts[1], parts[0], parts[2])
    if len(year) not in (2, 4) or len(day) > 2 or (len(month) > 2 and not month.isalpha()):
        raise ValueError(text)
    number = _MONTHS.index(month[:3]) + 1 if month.isalpha() else int(month)
    return date(int(year) + 2000 * (len(year) == 2), number, int(day))


def _plain(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    return " ".join(plain.casefold().split())
