"""The library as a table model: searched and sorted in numpy, since a proxy model is too slow."""

from collections.abc import Sequence, Sized
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal

from tagstudio.browse.matching import Found, find, reasons
from tagstudio.browse.place_index import PlaceFilter, PlaceIndex
from tagstudio.browse.query import Query, parse
from tagstudio.browse.text_index import TextIndex
from tagstudio.browse.vocabulary import Vocabulary
from tagstudio.errors import SettingError
from tagstudio.models.top_tags import top_tags
from tagstudio.music.tempo_and_key import BY_PERSON, DOUBTFUL
from tagstudio.parts import Array
from tagstudio.progress import Progress
from tagstudio.project.recordings import Recording
from tagstudio.ui.library.columns import (
    COLUMNS,
    DATE,
    EDITED_DETAILS,
    LABELS,
    SCORE,
    SITE,
    TAGS,
    TIME,
    TITLE,
    Indexes,
    catalogue_columns,
)
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import colours, icon, tint
from tagstudio.ui.widgets.table import RIGHT, Index, Role, RowModel
from tagstudio.ui.wording import NO_SITE, tooltip

UNFAMILIAR = "Unlike the training data"
_MARKS = {BY_PERSON: " ✓", DOUBTFUL: "?"}
_MARK_TIPS = {BY_PERSON: " (set by you)", DOUBTFUL: " (a doubtful estimate)"}
_FIELD_TITLES = {TITLE: "Name", TAGS: "Guess"}


class LibraryModel(RowModel):
    columns_changed = Signal()
    places_indexed = Signal(PlaceIndex)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._library, self._tagger = library, tagger = session.library, session.tagger
        self._jobs, self._searcher = session.context.jobs, session.searcher
        self.ids: list[int] = []
        """The recording of each row"""
        self.query = Query()
        """How the search was understood"""
        self.match_count = 0
        """The rows that match the search. They come first."""
        self.indexes = Indexes([], COLUMNS)
        self.of_field = False
        """Whether its columns are titled for field recordings"""
        self._typed, self._place = "", PlaceFilter()
        self._found: Found | None = None
        self._matches_only = False
        self._subset: Array | None = None
        self._sorting = (-1, Qt.SortOrder.AscendingOrder)
        self._vocabulary = Vocabulary(())
        self._vocabulary_of: object = None
        self._indexing: Job | None = None
        library.recordings_changed.connect(self._reload)
        library.labels_changed.connect(partial(self._edited, [LABELS]))
        library.details_changed.connect(partial(self._edited, EDITED_DETAILS))
        tagger.scores_changed.connect(self.repaint_all)
        tagger.scores_settled.connect(self._rank_again)
        session.searcher.taggings_changed.connect(self._rank_again)

    def top_tags(self, recording_id: int) -> str:
        scores, model = self._tagger.scores.get(recording_id), self._tagger.model
        if scores is None or model is None:
            return ""
        if recording_id in self._tagger.scores.unfamiliar:
            return UNFAMILIAR
        rejected = self._library.recordings[recording_id].labels.absent
        return (
            "; ".join(top_tags(model, scores, rejected, distinctive=self._tagger.distinctive))
            or "–"
        )

    def vocabulary(self) -> Vocabulary:
        known = self._searcher.taggings, {name for name, _present in self.indexes.verdicts()}
        if known != self._vocabulary_of:
            self._vocabulary, self._vocabulary_of = Vocabulary(*known), known
        return self._vocabulary

    def set_query(self, query: str) -> None:
        """Words that name a model's labels rank the rows. Text and conditions filter them."""
        self._typed = query
        self._arrange()

    def set_matches_only(self, matches_only: bool) -> None:
        self._matches_only = matches_only
        self._arrange()

    def set_place(self, wanted: PlaceFilter) -> None:
        self._place = wanted
        self._arrange()

    def set_subset(self, ids: Sequence[int] | None) -> None:
        self._subset = None if ids is None else np.array(ids, np.int64)
        self._arrange()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = (column, order)
        self._arrange()

    @property
    def ranked(self) -> bool:
        return self._found is not None and self._found.scores is not None

    def titles(self) -> Sequence[str]:
        return [column.title for column in self.indexes.columns]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        title = super().headerData(section, orientation, role)
        return _FIELD_TITLES.get(section, title) if title and self.of_field else title

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.indexes.columns)

    def rows(self) -> Sized:
        return self.ids

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        column = index.column()
        if (recording := self._library.recordings.get(self.ids[index.row()])) is None:
            return None
        if role == Role.DisplayRole:
            source = self.indexes.columns[column].source(recording)
            return self._text(column, recording) + _MARKS.get(source, "")
        if role == Role.ToolTipRole and column == SCORE:
            row = int(np.searchsorted(self.indexes.ids, recording.id))
            return tooltip("\n".join(reasons(self.query.terms, self.indexes.listing(), row)))
        if role == Role.ToolTipRole:
            text = recording.file if column == TITLE else self._text(column, recording)
            text += _MARK_TIPS.get(self.indexes.columns[column].source(recording), "")
            if column in (DATE, TIME) and (started := recording.place.started):
                text = f"{started}" + ", zone unknown" * (started.tzinfo is None)
            return tooltip(f"{recording.file}\n{recording.error}" if recording.error else text)
        if role == Role.TextAlignmentRole and self.indexes.columns[column].number:
            return RIGHT
        if role == Role.ForegroundRole and recording.error:
            return tint(colours().bad, 1)
        if role == Role.ForegroundRole and (
            index.row() >= self.match_count
            or (column == TAGS and recording.id in self._tagger.scores.unfamiliar)
        ):
            return tint(colours().quiet, 1)
        if recording.error and role == Role.DecorationRole and column == TITLE:
            return icon("alert-circle-outline", colours().bad)
        return None

    def _text(self, column: int, recording: Recording) -> str:
        if column == SCORE:
            return self._score(recording.id)
        if column == TITLE and (name := (self.indexes.names or {}).get(recording.id)):
            return name
        text = self.indexes.columns[column].text(recording)
        if column == SITE and self.of_field:  # it leads, so without it the row may look empty
            return text or NO_SITE
        return text or (self.top_tags(recording.id) if column == TAGS else "")

    def _reload(self) -> None:
        known, before = list(self._library.recordings.values()), self.titles()
        self._arrange(Indexes(known, (*COLUMNS, *catalogue_columns(known))))
        self._build_indexes()
        if self.titles() != before:
            self.columns_changed.emit()

    def _edited(self, columns: Sequence[int]) -> None:
        """Rows stay where they are while their labels change, so the user keeps their place."""
        self.indexes = self.indexes.renewed(list(self._library.recordings.values()), columns)
        self._build_indexes()
        self.repaint_all()

    def _build_indexes(self) -> None:
        indexes = self.indexes

        def build(progress: Progress) -> None:
            indexes.prepare()
            progress.send(indexes.places())
            indexes.build(progress.check)

        def prepared(places: PlaceIndex) -> None:
            self.places_indexed.emit(places)
            self.repaint_all()

        self._indexing = self._jobs.start(build, on_event=prepared, replacing=self._indexing)

    def _rank_again(self) -> None:
        if self._typed.strip():
            self._arrange()

    def _arrange(self, renewed: Indexes | None = None) -> None:
        self.beginResetModel()
        self.indexes = indexes = renewed or self.indexes
        rows = np.arange(len(indexes.ids))
        if self._subset is not None:
            rows = np.searchsorted(indexes.ids, self._subset[np.isin(self._subset, indexes.ids)])
        if self._place != PlaceFilter():
            rows = rows[indexes.places().passing(self._place)[rows]]
        rows = self._search(rows)
        column, order = self._sorting
        if 0 <= column < len(indexes.columns):
            ranks = self._ranks(column)
            sign = -1 if order == Qt.SortOrder.DescendingOrder else 1
            rows = rows[np.argsort(sign * ranks[rows], kind="stable")]  # empty cells come last
        self.match_count = len(rows)
        if found := self._found:
            rows, self.match_count = found.matches_first(rows), int(found.matches[rows].sum())
        self.ids = indexes.ids[rows].tolist()
        self.endResetModel()

    def _search(self, rows: Array) -> Array:
        self.query, self._found = Query(), None
        if not self._typed.strip():
            return rows
        listing = self.indexes.listing()
        try:
            self.query = parse(self._typed, self.vocabulary(), listing)
        except SettingError as error:
            self.query = Query(warnings=(str(error),))
            return rows[:0]
        self._found = found = find(self.query, listing)
        return found.ranked(rows[found.matches[rows]] if self._matches_only else rows)

    def _score(self, recording_id: int) -> str:
        if not self._found or self._found.scores is None:
            return ""
        score = self._found.scores[np.searchsorted(self.indexes.ids, recording_id)]
        return "" if np.isnan(score) else f"{score:.2f}"

    def _ranks(self, column: int) -> Array:
        if column == SCORE and self._found and self._found.scores is not None:
            return self._found.scores
        return self._first_tags() if column == TAGS else self.indexes.ranks(column)

    def _first_tags(self) -> Array:
        scores, ids = self._tagger.scores, self.indexes.ids
        if not scores.scored.any():
            return self.indexes.ranks(TAGS)
        first = self._tagger.prominence(scores.matrix).argmax(axis=1)
        return scores.pick(ids, TextIndex(self._tagger.labels).ranks[first], np.nan)
