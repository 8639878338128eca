"""The library's columns, and the indexes by which they are searched and sorted."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from tagstudio.browse.conditions import Listing, verdict_rows
from tagstudio.browse.place_index import PlaceIndex
from tagstudio.browse.text_index import TextIndex
from tagstudio.features.windows import evenly_spaced
from tagstudio.formats.annotations.titles import distinct
from tagstudio.parts import Array
from tagstudio.project.recordings import Recording, telling_names
from tagstudio.ui.wording import clock

_MOST_CATALOGUE_COLUMNS = 40
_SAMPLE = 100


@dataclass(frozen=True)
class Column:
    title: str
    width: int
    text: Callable[[Recording], str]
    number: Callable[[Recording], float | None] | None = None
    """What it is sorted by, if not by its text. Such a column is not searched."""
    groups: bool = False
    """Whether recordings can be compared by it"""
    source: Callable[[Recording], str] | None = None
    """Whose word a cell is. It is shown as a mark, and left out of sorting and grouping."""


def _length(recording: Recording) -> str:
    return clock(recording.seconds, 2 * (recording.seconds < 1)) if recording.seconds else ""


def _time(recording: Recording) -> str:
    started = recording.place.started
    return started.time().isoformat("seconds") if started else ""


COLUMNS = (
    Column("Title", 150, lambda r: r.display_name),
    Column("Top tags", 170, lambda r: r.error),
    Column("Labels", 105, lambda r: "; ".join(sorted(r.labels.present))),
    Column("Length", 62, _length, lambda r: r.seconds),
    Column("Artist", 120, lambda r: r.artist, groups=True),
    Column("Composer", 120, lambda r: r.composer, groups=True),
    Column("Album", 120, lambda r: r.album, groups=True),
    Column("Year", 52, lambda r: r.year, groups=True),
    Column(
        "Tempo",
        62,
        lambda r: f"{r.tempo_bpm:.0f}" if r.tempo_bpm else "",
        lambda r: r.tempo_bpm,
        source=lambda r: r.music.tempo_source,
    ),
    Column("Key", 92, lambda r: r.key, groups=True, source=lambda r: r.music.key_source),
    Column("Group", 120, lambda r: r.group, groups=True),
    Column("Site", 76, lambda r: r.place.site, groups=True),
    Column("Date", 86, lambda r: r.place.started.date().isoformat() if r.place.started else ""),
    Column("Time", 68, _time),
    Column("Folder", 120, lambda r: r.folder_name, groups=True),
    Column("File", 220, lambda r: r.name),
    Column("Score", 52, lambda _r: "", lambda _r: None),
)
SCORE = len(COLUMNS) - 1
"""How well a row answers the search. Its cells come from the table's model."""
TITLE, TAGS, LABELS, LENGTH = range(4)
EDITED_DETAILS = [
    n for n, c in enumerate(COLUMNS) if c.title in ("Tempo", "Key", "Site", "Date", "Time")
]
KEY, SITE, DATE, TIME = EDITED_DETAILS[1:]
OFTEN_EMPTY = range(LENGTH + 1, TIME + 1)
OF_MUSIC = [
    n
    for n, c in enumerate(COLUMNS)
    if c.title in ("Artist", "Composer", "Album", "Year", "Tempo", "Key")
]


def catalogue_columns(known: Iterable[Recording]) -> list[Column]:
    titles = dict.fromkeys(title for recording in known for title in recording.catalogue)
    columns = (Column(title, 110, partial(_cell, title), groups=True) for title in titles)
    return list(columns)[:_MOST_CATALOGUE_COLUMNS]


def _cell(title: str, recording: Recording) -> str:
    return recording.catalogue.get(title, "")


class Indexes:
    """Search and sort indexes of the library's rows. Each is built on first use, on any thread."""

    def __init__(self, known: Sequence[Recording], columns: Sequence[Column]) -> None:
        self._known, self.columns = known, columns
        self.ids = np.array([recording.id for recording in known], np.int64)
        self.readable = np.array([not recording.error for recording in known], bool)
        self.unreadable = int((~self.readable).sum())
        self._built: dict[int, TextIndex | Array] = {}
        self._verdicts: dict[tuple[str, bool], list[int]] | None = None
        self._places: PlaceIndex | None = None
        self.names: dict[int, str] | None = None
        """Once built, longer names for the recordings that share theirs"""
        self.sample = [known[row] for row in evenly_spaced(list(range(len(known))), _SAMPLE)]
        self.filled = {n for n in OFTEN_EMPTY if any(map(columns[n].text, self.sample))}
        """Those of `OFTEN_EMPTY` that have a cell: in the sample, and once built, in any row"""

    def renewed(self, known: Sequence[Recording], changed: Sequence[int]) -> "Indexes":
        """Indexes for the same rows, after an edit to some columns."""
        new = Indexes(known, self.columns)
        new._built = {
            number: each for number, each in self._built.copy().items() if number not in changed
        }
        new._verdicts = None if LABELS in changed else self._verdicts
        new._places, new.names = None if SITE in changed else self._places, self.names
        new.filled |= self.filled
        return new

    def column_keys(self) -> list[str]:
        """How a stored layout names the columns. A catalogue may use any title."""
        titles = [column.title for column in self.columns]
        return [*titles[: len(COLUMNS)], *(f"column {title}" for title in titles[len(COLUMNS) :])]

    def prepare(self) -> None:
        """Build what is shown before anything is searched or sorted."""
        self.places()
        if self.names is None:
            self.names = telling_names(self._known)

    def places(self) -> PlaceIndex:
        if self._places is None:
            places = [recording.place for recording in self._known]
            self._places = PlaceIndex([p.site for p in places], [p.started for p in places])
        return self._places

    def build(self, check: Callable[[], None]) -> None:
        for number in range(len(self.columns)):
            check()
            self._index(number)
        self.filled = self.filled | {n for n in OFTEN_EMPTY if not np.isnan(self.ranks(n)).all()}
        self.verdicts()

    def ranks(self, number: int) -> Array:
        """(rows,), NaN for an empty cell."""
        index = self._index(number)
        return index.ranks if isinstance(index, TextIndex) else index

    def listing(self) -> Listing:
        """The rows as a search sees them."""
        cells = {title: partial(self._index, n) for title, n in self.searched_columns().items()}
        return Listing(self.ids, cells, self.verdicts())

    def searched_columns(self) -> dict[str, int]:
        """The number of each column, by its title in a search."""
        numbers = [number for number in range(len(self.columns)) if number != SCORE]
        titles = distinct([self.columns[number].title for number in numbers], ())
        return dict(zip(titles, numbers, strict=True))

    def verdicts(self) -> dict[tuple[str, bool], list[int]]:
        """The rows on which a person confirmed, or rejected, each label."""
        if self._verdicts is None:
            self._verdicts = verdict_rows(recording.labels for recording in self._known)
        return self._verdicts

    def _index(self, number: int) -> TextIndex | Array:
        if number not in self._built:
            column = self.columns[number]
            if value := column.number:
                self._built[number] = np.array([value(r) or np.nan for r in self._known], float)
            else:
                self._built[number] = TextIndex(map(column.text, self._known))
        return self._built[number]
