"""The library as a table model: filtered and sorted here, since a proxy model is too slow."""

import re
from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import Qt

from tagstudio.project.recordings import Recording
from tagstudio.ui.state.library import Library
from tagstudio.ui.state.tagger import Tagger
from tagstudio.ui.theme import colours, icon, tint
from tagstudio.ui.widgets.table import RIGHT, Index, Role, RowModel
from tagstudio.ui.wording import clock, tooltip

_TOP_TAGS = 3


@dataclass(frozen=True)
class Column:
    title: str
    width: int
    text: Callable[["LibraryModel", Recording], str]


COLUMNS = (
    Column("Title", 135, lambda _, r: r.display_name),
    Column("Labels", 105, lambda _, r: "; ".join(sorted(r.labels.present))),
    Column("Top tags", 130, lambda model, r: r.error or model.top_tags(r.id)),
    Column("Length", 62, lambda _, r: clock(r.seconds, 2 * (r.seconds < 1)) if r.seconds else ""),
    Column("Artist", 120, lambda _, r: r.artist),
    Column("Composer", 120, lambda _, r: r.composer),
    Column("Album", 120, lambda _, r: r.album),
    Column("Year", 52, lambda _, r: r.year),
    Column("Group", 120, lambda _, r: r.group),
    Column("Site", 90, lambda _, r: r.place.site),
    Column("Recorded", 150, lambda _, r: str(r.place.started or "")),
    Column("File", 220, lambda _, r: r.name),
)
_TITLES = [column.title for column in COLUMNS]
TITLE, LABELS, TAGS, LENGTH = range(4)


class LibraryModel(RowModel):
    def __init__(self, library: Library, tagger: Tagger) -> None:
        super().__init__()
        self._library, self._tagger = library, tagger
        self.ids: list[int] = []
        """The recording of each row"""
        self._query = ""
        self._subset: Sequence[int] | None = None
        self._sorting = (-1, Qt.SortOrder.AscendingOrder)
        self._texts: dict[int, str] = {}
        library.recordings_changed.connect(self._reload)
        library.labels_changed.connect(self._repaint)
        library.details_changed.connect(self._repaint)
        tagger.scores_changed.connect(self._repaint)

    def top_tags(self, recording_id: int) -> str:
        scores, model = self._tagger.scores.get(recording_id), self._tagger.model
        if scores is None or model is None:
            return ""
        best = np.argsort(-scores)[: 1 if model.single_label else _TOP_TAGS]
        return "; ".join(model.labels[index] for index in best)

    def set_query(self, query: str) -> None:
        """Keep rows that hold every word, and none of those written as `-word`."""
        self._query = query
        self._arrange()

    def set_subset(self, ids: Sequence[int] | None) -> None:
        self._subset = ids
        self._arrange()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = (column, order)
        self._arrange()

    def titles(self) -> Sequence[str]:
        return _TITLES

    def rows(self) -> Sized:
        return self.ids

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        column = index.column()
        if (recording := self._library.recordings.get(self.ids[index.row()])) is None:
            return None
        if role == Role.DisplayRole:
            return COLUMNS[column].text(self, recording)
        if role == Role.ToolTipRole:
            text = recording.file if column == TITLE else COLUMNS[column].text(self, recording)
            return tooltip(f"{recording.file}\n{recording.error}" if recording.error else text)
        if role == Role.TextAlignmentRole and column == LENGTH:
            return RIGHT
        if recording.error and role == Role.ForegroundRole:
            return tint(colours().bad, 1)
        if recording.error and role == Role.DecorationRole and column == TITLE:
            return icon("alert-circle-outline", colours().bad)
        return None

    def _reload(self) -> None:
        self._texts = {}
        self._arrange()

    def _repaint(self) -> None:
        """Rows stay where they are while their labels change, so the user keeps their place."""
        self._texts = {}
        self.repaint_all()

    def _arrange(self) -> None:
        known = self._library.recordings
        ids = list(known) if self._subset is None else [i for i in self._subset if i in known]
        for word in self._query.casefold().split():
            self._texts = self._texts or {id_: self._text(r) for id_, r in known.items()}
            texts, wanted = self._texts, not word.startswith("-")
            if word := word.removeprefix("-"):
                ids = [id_ for id_ in ids if (word in texts[id_]) is wanted]
        column, order = self._sorting
        if column >= 0:
            descending = order == Qt.SortOrder.DescendingOrder
            ids.sort(key=lambda id_: self._key(column, known[id_]), reverse=descending)
        self.beginResetModel()
        self.ids = ids
        self.endResetModel()

    def _text(self, recording: Recording) -> str:
        searched = (c for number, c in enumerate(COLUMNS) if number != LENGTH)
        return "\n".join(column.text(self, recording) for column in searched).casefold()

    def _key(self, column: int, recording: Recording) -> Any:
        if column == LENGTH:
            return recording.seconds
        text = COLUMNS[column].text(self, recording).casefold()
        # Track 2 comes before track 10, and empty cells come last.
        return not text, re.sub(r"\d+", lambda digits: digits.group().zfill(12), text)
