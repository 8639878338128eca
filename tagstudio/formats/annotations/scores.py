"""Tell a detector's table from a person's, by its column of scores."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from tagstudio.errors import FileError
from tagstudio.formats.annotations.own import holds_our_boxes
from tagstudio.formats.tables import column_name
from tagstudio.formats.text import read_head
from tagstudio.segments import Segment

_SCORE = re.compile(
    r"\b(conf|[ck]onfid\w*|confian\w*|scores?|probs?|proba\w*|wahrscheinlichkeit|likelihood|logits?"
    r"|posterior|certainty|similarity|correlation|activation|occupancy|match ratio|pred(iction)?)\b"
    r"|^p( ?\(.*\))?$"
)
_BEST_TITLES = ("confidence", "score", "probability", "class prob")
_HIGHEST_RATING = 10


@lru_cache(maxsize=1024)
def is_score_title(title: str) -> bool:
    return bool(_SCORE.search(column_name(re.sub(r"(?<=[a-z])(?=[A-Z])|\.", " ", title))))


def scored_header(path: Path) -> list[str]:
    """The column names, if one is a score's. They tell one detector's tables from another's."""
    header = next((line for line in read_head(path) if line.strip()), "")
    titles = [title.strip('"') for title in re.split(r"[,;\t|]", header[:2000].strip())]
    names = list(map(column_name, titles))
    return names if any(map(is_score_title, titles)) and not holds_our_boxes(names) else []


def is_detectors_table(path: Path) -> bool:
    with suppress(FileError):
        return bool(scored_header(path))
    return False


def table_scores(segments: Iterable[Segment]) -> list[float | None]:
    """Each row's score from 0 to 1, or `None` for a row that has none. See `as_scores`."""
    columns: dict[str, list[str]] = {}
    rows = 0
    for rows, segment in enumerate(segments, 1):
        for title in filter(is_score_title, segment.extra):
            if title not in columns:
                columns[title] = [""] * (rows - 1)
        for title, cells in columns.items():
            cells.append(segment.extra.get(title, ""))
    ranks = {name: rank for rank, name in enumerate(_BEST_TITLES)}
    for title in sorted(columns, key=lambda title: ranks.get(column_name(title), 9)):
        if scores := as_scores(title, columns[title]):
            return scores
    return [None] * rows


def as_scores(title: str, cells: Sequence[str]) -> list[float | None] | None:
    """`None` if these are words, or a person's ratings: whole or half marks up to ten.

    Percentages are divided by 100, and scores on an open scale pass through the logistic function.
    """
    values = list(map(_number, cells))
    known = [value for value in values if value is not None]
    if not known:
        return None
    low, high = min(known), max(known)
    percent = "%" in title or any("%" in cell for cell in cells)
    if not percent and low >= 0 and high <= _HIGHEST_RATING:
        marks = all((value if high <= 1 else 2 * value).is_integer() for value in known)
        if marks and not (high <= 1 and any(re.search(r"[.,]\d\d", cell) for cell in cells)):
            return None

    logits = low < 0 or "logit" in title.casefold()

    def scaled(value: float) -> float:
        if logits:
            return _logistic(value)
        if percent or _HIGHEST_RATING < high <= 100:
            return min(value / 100, 1)
        return value if high <= 1 else _logistic(value)

    return [None if value is None else scaled(value) for value in values]


def _logistic(value: float) -> float:
    return (1 + math.tanh(value / 2)) / 2


def _number(cell: str) -> float | None:
    try:
        value = float(cell.replace(",", ".").replace("−", "-").rstrip("% "))
    except ValueError:
        return None
    return value if math.isfinite(value) else None
