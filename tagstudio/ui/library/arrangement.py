"""Which of the library's columns show, in which order and how wide, for each collection."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from tagstudio.errors import TagStudioError
from tagstudio.project import keys
from tagstudio.project.keys import ColumnLayout
from tagstudio.ui.library.columns import DATE, OF_MUSIC, OFTEN_EMPTY, SCORE, SITE, TAGS, TIME, TITLE
from tagstudio.ui.library.model import LibraryModel
from tagstudio.ui.library.tag_columns import is_tag_key, tag_key
from tagstudio.ui.state.session import Session
from tagstudio.ui.widgets.table import Index, RowTable
from tagstudio.workflows.retrain_effect import Retraining

_HEADER_MARGIN, _CELL_MARGIN, _WIDEST_TAG = 34, 14, 220
_TITLE_SHARE, _LEAST_TITLE_PX, _TAGS_PX = 0.55, 105, (75, 245)
"""The two share the table's width, within these limits, until the user drags them."""


class _NameDelegate(QStyledItemDelegate):
    keeps_ends = False
    """Whether a long name loses its start. A recorder's names differ in their dates and times."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if self.keeps_ends:
            option.textElideMode = Qt.TextElideMode.ElideLeft


class Arrangement(QObject):
    """Keeps the table's header to the collection's layout, and the layout to the user's drags."""

    changed = Signal()

    def __init__(self, session: Session, table: RowTable, model: LibraryModel) -> None:
        super().__init__(table)
        self._session, self._model, self._table = session, model, table
        self._header = header = table.horizontalHeader()
        self._layout, self._applying = ColumnLayout(), False
        self._field = self._dated = False
        self._names_px = 0
        self._names = _NameDelegate(table)
        table.setItemDelegateForColumn(TITLE, self._names)
        header.setSectionsMovable(True)
        header.sectionMoved.connect(self._follow_move)
        header.viewport().installEventFilter(self)
        table.installEventFilter(self)
        model.modelReset.connect(self._apply)
        model.indexed.connect(self._follow_cells)
        session.library.recordings_changed.connect(self._load)
        session.tagger.models_changed.connect(self._apply)
        session.experiments.retrained.connect(self._follow_retraining)
        self._apply()

    def suit(self, *, field: bool, dated: bool) -> None:
        """Set what the columns that the user has not touched go by."""
        self._field, self._dated = field, dated
        self._names.keeps_ends = field
        self._apply()

    def order(self) -> list[int]:
        """The model's columns as the layout has them, the hidden ones too, whatever the search."""
        names, places = self._model.keys, {key: n for n, key in enumerate(self._layout.order)}
        leading = [TITLE, SITE, DATE, TIME] if self._dated else []
        usual = [n for n in dict.fromkeys([*leading, *range(len(names))]) if n != SCORE]
        return sorted(usual, key=lambda number: places.get(names[number], len(places)))

    def chosen(self) -> list[int]:
        """Those that the layout shows."""
        return [number for number in self.order() if self._shows(number)]

    def shown(self) -> list[int]:
        """From left to right, with those that the search brings."""
        return [n for n in self._in_header() if not self._header.isSectionHidden(n)]

    def show_column(self, key: str, shown: bool) -> None:
        """A tag that is hidden is no column any more. The last column stays."""
        if shown or self.chosen()[1:]:
            choices = {**self._layout.shown, key: shown}
            kept = {name: on for name, on in choices.items() if on or not is_tag_key(name)}
            self._store(replace(self._layout, shown=kept))

    def add_tags(self, model_id: int, labels: Iterable[str]) -> None:
        """They go just after the title, and after the tags there, where they are in view."""
        order, names = self._keys_in_order(), (tag_key(model_id, label) for label in labels)
        if not (added := [key for key in names if key not in order]):
            return
        place = order.index(self._model.keys[TITLE]) + 1
        while order[place:] and is_tag_key(order[place]):
            place += 1
        order[place:place] = added
        shown = {**self._layout.shown, **dict.fromkeys(added, True)}
        self._store(replace(self._layout, order=self._with_absent(order), shown=shown))

    def bring_forward(self, wanted: Sequence[str]) -> None:
        """Show these columns just after the title, and scroll there."""
        order = [key for key in self._keys_in_order() if key not in wanted]
        place = order.index(self._model.keys[TITLE]) + 1
        order[place:place] = wanted
        shown = {**self._layout.shown, **dict.fromkeys(wanted, True)}
        self._store(replace(self._layout, order=self._with_absent(order), shown=shown))
        self._table.horizontalScrollBar().setValue(0)

    def set_order(self, order: Sequence[str]) -> None:
        self._store(replace(self._layout, order=self._with_absent(order)))

    def reset(self) -> None:
        self._store(ColumnLayout())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A width is stored when its drag ends, not at every pixel."""
        if event.type() == QEvent.Type.Resize and watched is self._table:
            for number in (TITLE, TAGS):
                self._header.resizeSection(number, self._width(number))
        elif event.type() == QEvent.Type.MouseButtonRelease:
            names, sizes = self._model.keys, self._header.sectionSize
            if dragged := {names[n]: sizes(n) for n in self.shown() if sizes(n) != self._width(n)}:
                self._store(replace(self._layout, widths={**self._layout.widths, **dragged}))
        return False

    def _keys_in_order(self) -> list[str]:
        return [self._model.keys[number] for number in self.order()]

    def _in_header(self) -> list[int]:
        return list(map(self._header.logicalIndex, range(self._header.count())))

    def _asked(self) -> list[int]:
        return [number for number in self._model.asked_columns() if number != TITLE]

    def _with_absent(self, order: Sequence[str]) -> tuple[str, ...]:
        """Columns whose model or catalogue is away for now keep their places."""
        whole = list(order)
        for place, key in enumerate(self._layout.order):
            if key not in whole and self._layout.shown.get(key):
                whole.insert(place, key)
        return tuple(whole)

    def _follow_cells(self) -> None:
        if QApplication.mouseButtons() == Qt.MouseButton.NoButton:  # a header may be being dragged
            self._apply()

    def _follow_move(self) -> None:
        """The columns that the search has brought forward keep their own places."""
        if self._applying:
            return
        asked = self._asked()
        order = [number for number in self._in_header() if number not in (SCORE, *asked)]
        for place, number in enumerate(self.order()):
            if number in asked:
                order.insert(place, number)
        self.set_order([self._model.keys[number] for number in order])

    def _follow_retraining(self, done: Retraining) -> None:
        """The columns of a model's tags go on to show the retrained model's."""
        old, new = tag_key(done.old.id, ""), tag_key(done.new_id, "")

        def moved(key: str) -> str:
            return new + key.removeprefix(old) if key.startswith(old) else key

        layout = self._session.context.project.recall(keys.column_layout(done.collection_id))
        shown = {moved(key): on for key, on in layout.shown.items()}
        widths = {moved(key): width for key, width in layout.widths.items()}
        layout = ColumnLayout(tuple(map(moved, layout.order)), shown, widths)
        self._store(layout, done.collection_id)

    def _store(self, layout: ColumnLayout, collection_id: int = 0) -> None:
        context, id_ = self._session.context, collection_id or self._session.library.collection_id
        try:
            context.project.remember(keys.column_layout(id_), layout)
        except TagStudioError as error:
            context.report(error)
        self._load()

    def _load(self) -> None:
        key = keys.column_layout(self._session.library.collection_id)
        self._layout = self._session.context.project.recall(key)
        self._model.set_tags(self._layout.shown)
        self._apply()

    def _apply(self) -> None:
        header, asked = self._header, self._asked()
        self._applying, self._names_px = True, self._measure_names()
        order = [number for number in self.order() if number not in asked]
        beside_title = order.index(TITLE) + 1
        order[beside_title:beside_title] = asked
        for place, number in enumerate([SCORE, *order] if self._model.ranked else [*order, SCORE]):
            header.moveSection(header.visualIndex(number), place)
            header.setSectionHidden(number, not (number in asked or self._shows(number)))
            header.resizeSection(number, self._width(number))
        header.blockSignals(True)  # the rows are in this order already
        header.setSortIndicator(*self._model.sorting)
        header.blockSignals(False)
        header.viewport().update()
        self._applying = False
        self.changed.emit()

    def _shows(self, number: int) -> bool:
        if number == SCORE:
            return self._model.ranked
        if (key := self._model.keys[number]) in self._layout.shown:
            return self._layout.shown[key]
        if number == TAGS and self._field:
            tagger = self._session.tagger
            unreadable = self._model.indexes.unreadable  # the column gives the cause
            return bool((tagger.entry and not tagger.picked) or unreadable)
        if number == TAGS and not (self._session.tagger.entry or self._model.indexes.unreadable):
            # It is empty, and would push the labels out of view.
            return not any(each.labels.present for each in self._model.indexes.sample)
        if number in OFTEN_EMPTY and number not in self._model.indexes.filled:
            return self._field and number == SITE  # its cells then say that there is none
        return not (self._model.of_field and number in OF_MUSIC)

    def _measure_names(self) -> int:
        """The width in pixels that the longest names of a sample need."""
        names = sorted(map(self._model.cells(TITLE), self._model.indexes.sample), key=len)[-10:]
        widths = map(self._table.fontMetrics().horizontalAdvance, names)
        return max(widths, default=0) + _CELL_MARGIN

    def _width(self, number: int) -> int:
        model = self._model
        if width := self._layout.widths.get(model.keys[number]):
            return width
        if number >= len(model.indexes.columns):
            needed = self._header.fontMetrics().horizontalAdvance(model.titles()[number])
            return min(needed + _HEADER_MARGIN, _WIDEST_TAG)
        if number == TITLE:
            room_px = self._room_px()
            if not model.of_field:
                room_px = max(int(_TITLE_SHARE * room_px), room_px - _TAGS_PX[1])
            elif self._dated and SITE in model.indexes.filled and self._shows(SITE):
                room_px -= self._width(SITE)  # recorders at two sites may give the same names
            return max(min(self._names_px, room_px), _LEAST_TITLE_PX)
        if number == TAGS and not self._field:
            return int(np.clip(self._room_px() - self._width(TITLE), *_TAGS_PX))
        return model.indexes.columns[number].width

    def _room_px(self) -> int:
        """As if there were a scroll bar, so that the columns stay when it comes and goes."""
        bar_px = self._table.style().pixelMetric(QStyle.PixelMetric.PM_ScrollBarExtent)
        score_px = self._width(SCORE) * self._model.ranked
        return self._table.contentsRect().width() - bar_px - score_px
