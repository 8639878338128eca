"""Find the header of a table with unknown titles, and tell whether it has times.

Nothing here gives a column a meaning. It only decides whether to ask the user for one.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from tagstudio.formats.annotations.annotated import is_audio_name
from tagstudio.formats.annotations.cells import is_number, rough_number
from tagstudio.formats.annotations.rows import data_rows
from tagstudio.formats.annotations.titles import title_words
from tagstudio.formats.tables import Row, Table, possible_headers

_STARTS = re.compile(r"\b(start\w*|beg\w*|onset|from|von|anfang|d[eé]but|in[ií][cz]io|t0)\b")
_ENDS = re.compile(r"\b(end|end[ez]\w*|stop|offset|to|bis|fi[nm]e?|t1|dur\w*|dauer|len|length)\b")
_OF_THE_CALENDAR = re.compile(r"year|date|month|day")


def find_any_header(lines: Iterable[str]) -> tuple[Row, str] | None:
    """The fullest row above the data. Where there is none, titles are `Column 1` and so on."""
    split = defaultdict(list)
    for row, separator in possible_headers(lines):
        if _filled(row) > 1:
            split[separator].append(row)
    if not split:
        return None
    separator = max(split, key=lambda separator: _regularity(split[separator]))
    width = _usual_width(split[separator])
    rows = [row for row in split[separator] if 2 * _filled(row) > width] or split[separator]
    first = next((n for n, row in enumerate(rows) if _is_data(row)), len(rows))
    if first:
        return max(rows[:first], key=_filled), separator
    width = max(len(row.cells) for row in rows)
    return Row(rows[0].line - 1, [f"Column {n + 1}" for n in range(width)]), separator


def has_times(table: Table) -> bool:
    """Whether the titles hint at a start and an end, or two columns behave as those would."""
    rows = data_rows(table, None)
    if not rows:
        return False
    columns = [list(rows.column(n)) for n in range(len(table.titles))]
    numbers = {n: times for n, cells in enumerate(columns) if (times := _times(cells))}
    titles = [" ".join(title_words(table.titles[n])) for n in numbers]
    titles = [title for title in titles if not _OF_THE_CALENDAR.search(title)]
    if any(map(_STARTS.search, titles)) and any(map(_ENDS.search, titles)):
        return True
    files = next((cells for cells in columns if all(map(is_audio_name, cells))), [""] * len(rows))
    if len(set(files)) == len(files):  # a row for each recording is a label table
        return False
    return any(_are_spans(files, numbers[n], numbers[n + 1]) for n in numbers if n + 1 in numbers)


def _are_spans(files: list[str], starts: list[float], ends: list[float]) -> bool:
    if all(time.is_integer() for time in starts + ends):
        return False
    rising = all(a[0] != b[0] or a[1] <= b[1] for a, b in pairwise(zip(files, starts, strict=True)))
    varied = len(set(starts)) > len(set(files))
    return rising and varied and all(a < b for a, b in zip(starts, ends, strict=True))


def _times(cells: list[str]) -> list[float]:
    values = [value for value in map(rough_number, cells) if value is not None]
    return values if len(values) == len(cells) else []


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _is_data(row: Row) -> bool:
    return any(is_number(cell) or is_audio_name(cell) for cell in row.cells)


def _usual_width(rows: list[Row]) -> int:
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=lambda width: (counts[width], width))


def _regularity(rows: list[Row]) -> tuple[int, int]:
    """Decimal commas split the rows too, but not the header, and not into whole numbers."""
    width = _usual_width(rows)
    regular = [row for row in rows if len(row.cells) == width]
    return len(regular), sum(is_number(cell) for row in regular for cell in row.cells)
