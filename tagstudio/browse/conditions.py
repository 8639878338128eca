"""Conditions on a column or on a tag's score, such as `tempo>120` and `year:1960..1969`."""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tagstudio.browse.synonyms import words_of
from tagstudio.browse.text_index import TextIndex, folded, natural_key
from tagstudio.dataset import Labels
from tagstudio.errors import SettingError
from tagstudio.music.keys import parse_key
from tagstudio.parts import Array

Cells = TextIndex | Array
"""A column of text, or of numbers with NaN for an empty cell"""

_OTHER_NAMES = (
    ("tempo", "bpm", "tempobpm"),
    ("length", "seconds", "duration"),
    ("labels", "label"),
    ("title", "name"),
    ("artist", "performer"),
)
_NUMBER = re.compile(r"(-?(?:\d{1,15}(?:[.,](\d{1,15}))?|\.(\d{1,15})))(%|s|sec|m|min|h|bpm)?")
_UNITS = {"%": 0.01, "m": 60, "min": 60, "h": 3600}
_CLOCK = re.compile(r"\d{1,4}(?::[0-5]\d){1,2}")
_MOMENT = re.compile(r"\d{4}-(?:1[0-2]|0?\d)(?:-\d\d?)?|\d\d?(?::\d\d){1,2}")
_DECADE, _SPAN = re.compile(r"(\d{3})0'?s"), re.compile(r"(\d+)[-–](\d+)")
_MODES = {"major": "major", "maj": "major", "minor": "minor", "min": "minor"}


@dataclass(frozen=True)
class Listing:
    """The rows that are searched."""

    ids: Array
    columns: Mapping[str, Callable[[], Cells]]
    """By title. Each is read only when it is needed."""
    verdicts: Mapping[tuple[str, bool], Sequence[int]]
    """The rows on which a person confirmed, or rejected, each label"""

    def contains(self, text: str, *, begins_word: bool = False) -> Array:
        """bool (rows,): whether it occurs in any column of text."""
        found, needle = np.zeros(len(self.ids), bool), folded(text)
        at_start = re.compile(rf"(?<![^\W\d_]){re.escape(needle)}").search
        for read in self.columns.values():
            if isinstance(cells := read(), TextIndex) and (having := cells.contains(needle)).any():
                if begins_word:
                    having = cells.where(lambda cell: needle in cell and bool(at_start(cell)))
                found |= having
        return found

    def title_of(self, name: str) -> str:
        """The column that is meant, whatever its case and punctuation, or nothing."""
        wanted, titles = _plain(name), self._by_plain_title()
        others = next((names for names in _OTHER_NAMES if wanted in names), ())
        return next((titles[each] for each in (wanted, *others) if each and each in titles), "")

    def no_such_column(self, name: str) -> str:
        titles = self._by_plain_title()
        if close := difflib.get_close_matches(_plain(name), titles, 1):
            return f"There is no column or tag “{name}”. Did you mean “{titles[close[0]]}”?"
        return f"There is no column or tag “{name}”. The columns are {', '.join(self.columns)}."

    def _by_plain_title(self) -> dict[str, str]:
        return {_plain(title): title for title in reversed(list(self.columns))}


def verdict_rows(said: Iterable[Labels]) -> dict[tuple[str, bool], list[int]]:
    """`Listing.verdicts`, from the labels of each row."""
    found: dict[tuple[str, bool], list[int]] = {}
    for row, labels in enumerate(said):
        for name in labels.present | labels.absent:
            found.setdefault((name, name in labels.present), []).append(row)
    return found


@dataclass(frozen=True)
class Bounds:
    """The numbers from `low` to `high`, both included."""

    low: float
    high: float
    wording: str

    def hold(self, values: Array) -> Array:
        return (values >= self.low) & (values <= self.high)


def column_condition(title: str, cells: Cells, sign: str, value: str) -> tuple[Array, str]:
    """bool (rows,), and the condition in words. `sign` is one of `: = < <= > >=`.

    Raises `SettingError` if the value does not suit the column.
    """
    if not value:
        return empty_cells(cells), f"{title} is empty"
    if isinstance(cells, TextIndex):
        if _plain(title) == "key":
            return key_condition(cells, sign, value)
        edges = _edges(sign, value)
        if all(_MOMENT.fullmatch(edge) for edge in edges if edge) and any(edges):
            if _holds_moments(cells):
                return _between_moments(cells, sign, *edges), f"{title} {_wording(sign, *edges)}"
        elif sign == ":" and value.isdecimal():  # opus 5 is not opus 15
            number = re.compile(rf"(?<!\d)0*{value.lstrip('0')}(?!\d)")
            found = cells.where(lambda text: value[-1] in text and bool(number.search(text)))
            return found, f"{title} has the number {value}"
        if sign in ":=" and not _is_range(title, value):
            return _text_condition(title, cells, sign, value)
        if np.isnan(cells.numbers).all() and not empty_cells(cells).all():
            raise SettingError(f"{title} holds no numbers. To look for text, write {title}:word.")
    bounds = _bounds(title, sign, value)
    numbers = cells.numbers if isinstance(cells, TextIndex) else cells
    return bounds.hold(numbers), f"{title} {bounds.wording}"


def score_bounds(name: str, sign: str, value: str) -> Bounds:
    bounds = _bounds(f"The score of {name}", sign, value)
    if bounds.low > 1.001 or bounds.high < -0.001 or 1.5 < bounds.high < np.inf:
        raise SettingError(f"A score lies between 0 and 1, as in {name}>0.8 or {name}>80%.")
    return bounds


def key_condition(cells: TextIndex, sign: str, value: str) -> tuple[Array, str]:
    """For a mode, a tonic or both. F♯ is G♭, however either is written."""
    if sign not in ":=":
        raise SettingError('Keys have no order. Write key:minor, key:F# or key:"F# minor".')
    if mode := _MODES.get(value.casefold()):
        return cells.where(lambda text: (_key(text) or text).endswith(mode)), f"Key is {mode}"
    keys = [key for mode in ("major", "minor") if (key := parse_key(f"{value} {mode}"))]
    if not (keys := keys or list(filter(None, [parse_key(value)]))):
        raise SettingError(f'“{value}” is not a key. Write key:minor, key:F# or key:"Bb major".')
    return cells.where(lambda text: _key(text) in keys), f"Key is {' or '.join(keys)}"


def empty_cells(cells: Cells) -> Array:
    return np.isnan(cells.ranks if isinstance(cells, TextIndex) else cells)


def _key(text: str) -> str | None:
    return parse_key(text.rstrip("? "))


def _text_condition(title: str, cells: TextIndex, sign: str, value: str) -> tuple[Array, str]:
    needle = folded(value)
    if sign == ":":
        return cells.contains(needle), f"{title} contains “{value}”"
    return cells.where(lambda text: text.strip() == needle), f"{title} is “{value}”"


def _is_range(title: str, value: str) -> bool:
    """In a column of text, `1960-69` and `1960s` are ranges only of years."""
    if "year" in folded(title) and (_DECADE.fullmatch(value) or _SPAN.fullmatch(value)):
        return True
    return ".." in value and any(map(str.isdecimal, value))


def _edges(sign: str, value: str) -> tuple[str, str]:
    """The first and last value. An open end is empty."""
    if sign not in ":=":
        return (value, "") if ">" in sign else ("", value)
    low, dots, high = value.partition("..")
    return (low.strip(), high.strip()) if dots else (value, value)


def _wording(sign: str, low: str, high: str) -> str:
    if low and high:
        return f"is {low}" if low == high else f"from {low} to {high}"
    return {">": "above ", "<": "below "}.get(sign, "at least " if low else "at most ") + low + high


def _bounds(title: str, sign: str, value: str) -> Bounds:
    first, last = _edges(sign, value)
    if first == last and (span := _SPAN.fullmatch(value)):
        first, last = span.groups()
        last = first[: -len(last)] + last  # 1960-69
    elif first == last and "year" in folded(title) and (decade := _DECADE.fullmatch(value)):
        first, last = f"{decade[1]}0", f"{decade[1]}9"
    if not (first or last):
        raise SettingError(f"{title} needs a number on at least one side of the two dots.")
    (low, step), (high, _) = (
        _number(title, text) if text else (open_end, 0.0)
        for text, open_end in ((first, -np.inf), (last, np.inf))
    )
    if low > high:
        raise SettingError(f"The range {value} runs backwards. Write {last}..{first}.")
    if first == last:  # whatever is shown as that number
        low, high = low - step / 2, high + step / 2
    if sign in "<>":
        low, high = np.nextafter(low, np.inf), np.nextafter(high, -np.inf)
        low, high = (low, np.inf) if first else (-np.inf, high)
    return Bounds(low, high, _wording(sign, first, last))


def _number(title: str, text: str) -> tuple[float, float]:
    """Its value, and that of its last digit. Lengths are in seconds."""
    if _CLOCK.fullmatch(text):
        return sum(int(part) * 60**n for n, part in enumerate(reversed(text.split(":")))), 1
    if not (number := _NUMBER.fullmatch(text.casefold().replace(" ", ""))):
        raise SettingError(f"{title} needs a number, or a range such as 1..9, not “{text}”.")
    unit, decimals = _UNITS.get(number[4], 1), len(number[2] or number[3] or "")
    return float(number[1].replace(",", ".")) * unit, unit * 10.0**-decimals


def _holds_moments(cells: TextIndex) -> bool:
    return bool(cells.where(lambda text: bool(_MOMENT.match(text))).any())


def _between_moments(cells: TextIndex, sign: str, first: str, last: str) -> Array:
    """Dates and clock times are compared only as far as they were typed. Hours may wrap."""
    low, high = natural_key(first), natural_key(last)
    after = cells.where_sorted(lambda key: key[: len(low)] > low if sign == ">" else key >= low)
    before = cells.where_sorted(lambda key: key < high if sign == "<" else key[: len(high)] <= high)
    if high and low > high and ":" not in first:
        raise SettingError(f"The range {first}..{last} runs backwards. Write {last}..{first}.")
    return (after | before if high and low > high else after & before) & ~empty_cells(cells)


def _plain(name: str) -> str:
    return "".join(words_of(name))
