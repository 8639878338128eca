"""The library as a table model: searched and sorted in numpy, since a proxy model is too slow."""

from collections.abc import Iterable, Sequence, Sized
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal

from tagstudio.browse.matching import Found, find, reasons
from tagstudio.browse.place_index import PlaceFilter, PlaceIndex
from tagstudio.browse.query import Query, parse
from tagstudio.browse.terms import AllOf, Filter, leaves, predicted_tags, shortfall
from tagstudio.browse.text_index import TextIndex
from tagstudio.browse.vocabulary import Vocabulary
from tagstudio.errors import SettingError
from tagstudio.music.tempo_and_key import BY_PERSON, DOUBTFUL
from tagstudio.parts import Array
from tagstudio.progress import Progress
from tagstudio.ui.library.cells import Cells, pitch_text, score_text, top_tags_text
from tagstudio.ui.library.columns import (
    COLUMNS,
    DATE,
    EDITED_DETAILS,
    KEY,
    LABELS,
    SCORE,
    SITE,
    TAGS,
    TIME,
    TITLE,
    Indexes,
    catalogue_columns,
)
from tagstudio.ui.library.tag_columns import TagColumn, tag_columns
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import colours, icon, tint
from tagstudio.ui.widgets.table import RIGHT, Index, Role, RowModel
from tagstudio.ui.wording import NO_SITE, tooltip

_MARKS = {BY_PERSON: " ✓", DOUBTFUL: "?"}
_MARK_TIPS = {BY_PERSON: " (set by you)", DOUBTFUL: " (a doubtful estimate)"}
_FIELD_TITLES = {TITLE: "Name", TAGS: "Guess"}


class LibraryModel(RowModel):
    columns_changed = Signal()
    places_indexed = Signal(PlaceIndex)
    indexed = Signal()
    """The names, and which columns are empty, are known for all rows."""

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
        self.untagged_count = self.untagged_listed = 0
        """The recordings that may match once they are tagged, and those among the last rows"""
        self.indexes = Indexes([], COLUMNS)
        self.keys = self.indexes.column_keys()
        """How a stored layout names each column"""
        self._tags: list[TagColumn] = []
        self._wanted_tags: list[str] = []
        self.of_field = False
        """Whether its columns are titled for field recordings"""
        self._typed, self._place = "", PlaceFilter()
        self._found: Found | None = None
        self._matches_only = False
        self._subset: Array | None = None
        self.sorting = (-1, Qt.SortOrder.AscendingOrder)
        self._vocabulary: Vocabulary | None = None
        self._vocabulary_of: object = None
        self._indexing: Job | None = None
        library.recordings_changed.connect(self._reload)
        library.labels_changed.connect(partial(self._edited, [LABELS]))
        library.details_changed.connect(partial(self._edited, EDITED_DETAILS))
        tagger.scores_changed.connect(self.repaint_all)
        tagger.scores_settled.connect(self.rank_again)
        session.analysis.measuring_changed.connect(self.rank_again)
        session.searcher.taggings_changed.connect(self._follow_taggings)
        session.searcher.taggings_changed.connect(self.rank_again)

    def vocabulary(self) -> Vocabulary:
        known = self._searcher.taggings, {name for name, _present in self.indexes.verdicts()}
        if self._vocabulary is None or known != self._vocabulary_of:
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
        self.sorting = (column, order)
        self._arrange()

    @property
    def ranked(self) -> bool:
        return self._found is not None and self._found.scores is not None

    def rank_again(self) -> None:
        if self._typed.strip() or self._tag_at(self.sorting[0]):
            self._arrange()

    def asked_columns(self) -> list[int]:
        """Those that the search has a condition on."""
        titles = (e.column for e in leaves(AllOf(self.query.terms)) if isinstance(e, Filter))
        numbers = self.indexes.searched_columns()
        return [numbers[title] for title in dict.fromkeys(titles) if title]

    def set_tags(self, keys: Iterable[str]) -> None:
        """Those of `keys` that name a model's tag become columns, after all the others."""
        self._wanted_tags = list(keys)
        self._follow_taggings()

    def titles(self) -> Sequence[str]:
        own = [column.title for column in self.indexes.columns]
        for number, title in _FIELD_TITLES.items() if self.of_field else ():
            own[number] = title
        return [*own, *(tag.title for tag in self._tags)]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Role.ToolTipRole and (tag := self._tag_at(section)):
            return tooltip(f"The probability of {tag.label}, by {tag.tagging.name}")
        return super().headerData(section, orientation, role)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.keys)

    def rows(self) -> Sized:
        return self.ids

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        column = index.column()
        if (recording := self._library.recordings.get(self.ids[index.row()])) is None:
            return None
        own = None if self._tag_at(column) else self.indexes.columns[column]
        source = own.source(recording) if own and own.source else ""
        if role == Role.DisplayRole:
            text = self.cells(column)(recording) + _MARKS.get(source, "")
            return self._shortfall(recording.id) + text if column == TAGS else text
        if role == Role.ToolTipRole and column == SCORE:
            row = int(np.searchsorted(self.indexes.ids, recording.id))
            return tooltip("\n".join(reasons(self.query.terms, self.indexes.listing(), row)))
        if role == Role.ToolTipRole:
            text = recording.file if column == TITLE else self.cells(column)(recording)
            text += _MARK_TIPS.get(source, "")
            if column in (DATE, TIME) and (started := recording.place.started):
                text = f"{started}" + ", zone unknown" * (started.tzinfo is None)
            return tooltip(f"{recording.file}\n{recording.error}" if recording.error else text)
        if role == Role.TextAlignmentRole and (own is None or own.number):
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

    def cells(self, column: int) -> Cells:
        """A column's text as it is now, to be read on any thread."""
        if tag := self._tag_at(column):
            return tag.text
        text = self.indexes.columns[column].text
        if column == SCORE:
            return partial(
                score_text, self.indexes.ids, self._found.scores if self._found else None
            )
        if column == TAGS:
            tagger = self._tagger
            return partial(top_tags_text, tagger.model, tagger.scores, tagger.distinctive)
        if column == TITLE and (names := self.indexes.names):
            return lambda recording: names.get(recording.id) or text(recording)
        if column == SITE and self.of_field:
            return lambda recording: text(recording) or NO_SITE
        return text

    def notes(self, column: int) -> list[tuple[str, Cells]]:
        """Columns that explain this one in an export: its marks, and the pitch that names a key."""
        if self._tag_at(column) or not (source := self.indexes.columns[column].source):
            return []
        listed, notes = [self._library.recordings[id_] for id_ in self.ids], []
        if any(source(each) in _MARKS for each in listed):
            notes.append((f"{self.titles()[column]} source", source))
        if column == KEY and any(r.music.own.pitch_hz or r.music.semitones_flat for r in listed):
            notes.append(("A4 (Hz)", pitch_text))
        return notes

    def _shortfall(self, id_: int) -> str:
        """Why a row is below the line. With several tags, its score does not say."""
        terms, found = self.query.terms, self._found
        if found is None or not predicted_tags(AllOf(terms))[1:]:
            return ""
        number = found.failed[np.searchsorted(self.indexes.ids, id_)]
        return f"{shortfall(terms[number])} · " if number >= 0 else ""

    def _tag_at(self, column: int) -> TagColumn | None:
        place = column - len(self.indexes.columns)
        return self._tags[place] if 0 <= place < len(self._tags) else None

    def _follow_taggings(self) -> None:
        chosen_id = self._tagger.entry.id if self._tagger.entry else 0
        tags = tag_columns(self._wanted_tags, self._searcher.taggings, chosen_id)
        if tags != self._tags:
            self._arrange(tags=tags)

    def _reload(self) -> None:
        known, before = list(self._library.recordings.values()), self.keys
        self._arrange(Indexes(known, (*COLUMNS, *catalogue_columns(known))))
        self._build_indexes()
        if self.keys != before:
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

        self._indexing = self._jobs.start(
            build, lambda _: self.indexed.emit(), on_event=prepared, replacing=self._indexing
        )

    def _arrange(self, renewed: Indexes | None = None, tags: list[TagColumn] | None = None) -> None:
        self.beginResetModel()
        self.indexes = indexes = renewed or self.indexes
        self._tags = self._tags if tags is None else tags
        column, order = self.sorting
        sorted_by = self.keys[column] if 0 <= column < len(self.keys) else ""
        self.keys = [*indexes.column_keys(), *(tag.key for tag in self._tags)]
        column = self.keys.index(sorted_by) if sorted_by in self.keys else -1
        self.sorting = column, order
        rows = np.arange(len(indexes.ids))
        if self._subset is not None:
            rows = np.searchsorted(indexes.ids, self._subset[np.isin(self._subset, indexes.ids)])
        if self._place != PlaceFilter():
            rows = rows[indexes.places().passing(self._place)[rows]]
        rows = self._search(rows)
        if column >= 0:
            ranks = self._ranks(column)
            sign = -1 if order == Qt.SortOrder.DescendingOrder else 1
            rows = rows[np.argsort(sign * ranks[rows], kind="stable")]  # empty cells come last
        self.match_count, self.untagged_listed = len(rows), 0
        if found := self._found:
            rows, self.match_count = found.matches_first(rows), int(found.matches[rows].sum())
            self.untagged_listed = int(found.undecided[rows].sum())
        self.ids = indexes.ids[rows].tolist()
        self.endResetModel()

    def _search(self, rows: Array) -> Array:
        self.query, self._found, self.untagged_count = Query(), None, 0
        if not self._typed.strip():
            return rows
        listing = self.indexes.listing()
        try:
            self.query = parse(self._typed, self.vocabulary(), listing)
        except SettingError as error:
            self.query = Query(warnings=(str(error),))
            return rows[:0]
        found = find(self.query, listing)
        self._found = found = replace(found, undecided=found.undecided & self.indexes.readable)
        self.untagged_count = int(found.undecided[rows].sum())
        return found.ranked(rows[found.matches[rows]] if self._matches_only else rows)

    def _ranks(self, column: int) -> Array:
        if tag := self._tag_at(column):
            return tag.ranks(self.indexes.ids)
        if column == SCORE and self._found and self._found.scores is not None:
            return self._found.scores
        return self._first_tags() if column == TAGS else self.indexes.ranks(column)

    def _first_tags(self) -> Array:
        scores, ids = self._tagger.scores, self.indexes.ids
        if not scores.scored.any():
            return self.indexes.ranks(TAGS)
        first = self._tagger.prominence(scores.matrix).argmax(axis=1)
        return scores.pick(ids, TextIndex(self._tagger.labels).ranks[first], np.nan)
