"""Times and frequencies in cells of text, with a decimal point or a decimal comma."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path

from tagstudio.errors import FileError
from tagstudio.formats.annotations.annotated import LARGEST_NUMBER, beyond_limits
from tagstudio.formats.annotations.titles import FREQUENCY_UNITS, TIME_UNITS, unit_named
from tagstudio.segments import Segment

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-"})

_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*")
_SPACER = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_CLOCK = re.compile(r"(?:(\d{1,6}):)?(\d{1,6}):([0-5]\d|[0-5]?\d[.,]\d+)")
_NUMBER = re.compile(r"[-+−]?(\d[\d.,\s'’]*|[.,]\d+)([eE][-+]?\d+)?")
_WITH_UNIT = re.compile(r"(.*\d)\s*([a-zA-Z]+)")
_WITH_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")
_ANY_UNITS = TIME_UNITS | FREQUENCY_UNITS


class RowError(FileError):
    """One row cannot be read. The others may be valid."""


class CellParser:
    """Parses one file's numbers. Its other `numbers` decide whether `1,250` is 1.25 or 1250."""

    def __init__(self, path: Path, numbers: Iterable[str] = (), separator: str = "\t") -> None:
        self._path = path
        marks = {""}
        for text in numbers:
            if (
                ("," in text and "," not in marks) or ("." in text and "." not in marks)
            ) and is_number(text):
                bare, _ = _without_unit(text, _ANY_UNITS, 1)
                marks.add("" if _GROUPED.fullmatch(bare) else _last_mark(bare))
        marks.remove("")
        self._decimal_mark = marks.pop() if len(marks) == 1 else ""
        self._semicolons = separator == ";"
        self._decimal_commas = self._decimal_mark == "," or (
            self._semicolons and not self._decimal_mark
        )

    def error(self, line: int, cause: str) -> RowError:
        return RowError(self._path, f"Line {line}: {cause}")

    def checked(self, line: int, segment: Segment) -> Segment:
        if cause := beyond_limits(segment):
            raise self.error(line, f"{cause}. Check the numbers and their unit.")
        return segment

    def number(self, line: int, title: str, text: str) -> float:
        try:  # where a point may group thousands, Python's reading of it cannot be trusted
            value = float(text) if self._decimal_mark != "," else self._parse(line, title, text)
        except ValueError:
            value = self._parse(line, title, text)
        if not -LARGEST_NUMBER <= value <= LARGEST_NUMBER:
            found = f"“{text[:40]}”" if text else "empty"
            raise self.error(line, f"{title} is {found}. Write a number such as 12.5.")
        return value

    def seconds(self, line: int, title: str, text: str, unit_s: float = 1) -> float:
        """From a number of units, `m:ss` or `h:mm:ss`."""
        if ":" in text and (clock := _CLOCK.fullmatch(text)):
            return _clock_seconds(clock)
        number = text
        if text[-1:].isalpha():
            number, unit_s = _without_unit(text, TIME_UNITS, unit_s)
        value = self.number(line, title, number)
        if value < 0:
            raise self.error(line, f"{title} is {text}, before the recording. Write 0 or more.")
        return value if unit_s == 1 else _scaled(value, unit_s)

    def span(
        self, line: int, start: str, end: str, units_s: tuple[float, float] = (1, 1)
    ) -> tuple[float, float]:
        start_s = self.seconds(line, "the start", start, units_s[0])
        end_s = self.seconds(line, "the end", end, units_s[1])
        if end_s < start_s:
            cause = f"the end, {end}, is before the start, {start}. Correct or swap them."
            raise self.error(line, cause)
        return start_s, end_s

    def band(
        self, line: int, low: str, high: str, units_hz: tuple[float, float] = (1, 1)
    ) -> tuple[float | None, float | None]:
        """A negative frequency is Audacity's "undefined", and 0 to 0 is no band at all."""
        low_hz = self._frequency(line, "the low frequency", low, units_hz[0])
        high_hz = self._frequency(line, "the high frequency", high, units_hz[1])
        if low_hz is not None and high_hz is not None and high_hz < low_hz:
            cause = f"the high frequency, {high}, is below the low one, {low}. Swap them."
            raise self.error(line, cause)
        return (None, None) if low_hz == high_hz == 0 else (low_hz, high_hz)

    def channel(self, line: int, text: str, first: int = 1) -> int | None:
        if text.casefold() in MISSING:
            return None
        value = self.number(line, "the channel", text)
        if value < first or not value.is_integer():
            fix = f"Number channels {first}, {first + 1} and so on."
            raise self.error(line, f"the channel is {text}. {fix}")
        return int(value) - first

    def probability(self, line: int, text: str, unit: float = 1) -> float | None:
        if text.casefold() in MISSING:
            return None
        unit = 0.01 if text.endswith("%") else unit
        value = _scaled(self.number(line, "the score", text.rstrip("% ")), unit)
        if not 0 <= value <= 1:
            raise self.error(line, f"the score is {text}. Write 0 to 1, or a percentage with %.")
        return value

    def with_point(self, text: str) -> str:
        """A further cell with a point for its decimal comma, so that no export mixes the two."""
        return (
            text.replace(",", ".") if self._decimal_commas and _WITH_COMMA.fullmatch(text) else text
        )

    def _frequency(self, line: int, title: str, text: str, unit_hz: float) -> float | None:
        if not text[-1:].isdecimal():
            text, unit_hz = _without_unit(text, FREQUENCY_UNITS, unit_hz)
            if text.casefold() in MISSING:
                return None
        value = self.number(line, title, text)
        return None if value < 0 else value if unit_hz == 1 else _scaled(value, unit_hz)

    def _parse(self, line: int, title: str, text: str) -> float:
        """A number with any decimal and thousands marks. NaN if it is none."""
        plain = _SPACER.sub("", unicodedata.normalize("NFKC", text)).replace("−", "-")
        mark = _last_mark(plain)
        if mark and _GROUPED.fullmatch(plain) and self._groups_thousands(line, title, plain):
            plain = plain.replace(mark, "")
        elif "," in plain and "." in plain:
            plain = plain.replace("." if mark == "," else ",", "")
        try:
            return float(plain.replace(",", "."))
        except ValueError:
            return math.nan

    def _groups_thousands(self, line: int, title: str, text: str) -> bool:
        mark = _last_mark(text)
        if self._decimal_mark or text.count(mark) > 1:
            return mark != self._decimal_mark
        if mark == "," and not self._semicolons:
            readings = f"{text.replace(',', '.')} or {text.replace(',', '')}"
            cause = f"{title} is {text}, which could be {readings}. Write which."
            raise FileError(self._path, f"Line {line}: {cause}")  # it concerns every row
        return False


def number_text(value: float | None) -> str:
    """Nine decimals at most: finer than any sample, and free of the noise of sums."""
    if value is None:
        return ""
    text = f"{value:.9f}".rstrip("0")
    return f"{text}0" if text[-1] == "." else text


def score_text(probability: float) -> str:
    """At least two decimals, which tell a model's 1.00 from a person's rating of 1."""
    text = f"{probability:.6f}"
    return text[:4] + text[4:].rstrip("0")


def is_number(text: str) -> bool:
    """Whether a cell is meant as a number or a time."""
    number, _ = _without_unit(text, _ANY_UNITS, 1)
    return bool(_NUMBER.fullmatch(number) or _CLOCK.fullmatch(text))


def rough_number(text: str) -> float | None:
    """A cell's value where a misread thousands mark does no harm: to tell what a column holds."""
    if ":" in text and (clock := _CLOCK.fullmatch(text)):
        return _clock_seconds(clock)
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) and "_" not in text else None


def _without_unit(text: str, units: Mapping[str, float], unit: float) -> tuple[str, float]:
    """A unit in the cell itself wins over its column's."""
    match = _WITH_UNIT.fullmatch(text) if text[-1:].isalpha() else None
    if match and (own := units.get(unit_named(match[2]))):
        return match[1], own
    return text, unit


def _clock_seconds(clock: re.Match[str]) -> float:
    hours, minutes, seconds = clock.groups("0")
    return int(hours) * 3600 + int(minutes) * 60 + float(seconds.replace(",", "."))


def _scaled(value: float, unit: float) -> float:
    return value if unit == 1 else round(value * unit, 9)


def _last_mark(text: str) -> str:
    return text[index] if (index := max(text.rfind("."), text.rfind(","))) >= 0 else ""
