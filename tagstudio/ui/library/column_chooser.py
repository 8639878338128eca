"""Choose the library's columns and their order, and add tags as columns."""

from PySide6.QtCore import QSortFilterProxyModel, QStringListModel, Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QAbstractItemView, QDialog, QLineEdit, QListView, QWidget

from tagstudio.ui.library.arrangement import Arrangement
from tagstudio.ui.library.model import LibraryModel
from tagstudio.ui.state.searcher import Searcher
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import STRETCH, button, column, label, named, row, shrinkable
from tagstudio.ui.widgets.table import Role

_STATES = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


class ColumnChooser(QDialog):
    """Each change shows in the library at once."""

    def __init__(
        self, parent: QWidget, arrangement: Arrangement, model: LibraryModel, searcher: Searcher
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Columns of This Collection")
        self.resize(600, 460)
        self._arrangement, self._model, self._searcher = arrangement, model, searcher
        self._items, self._keys = QStandardItemModel(self), list[str]()
        self._labels = QStringListModel(self)
        self._filling = False
        self.columns = named(QListView(), "Columns")
        self.columns.setModel(self._items)
        self.models = shrinkable(basics.combo("Model whose tags are listed"))
        self.filter = named(QLineEdit(placeholderText="Find a tag"), "Find a tag")
        found = QSortFilterProxyModel(self)
        found.setFilterCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        found.setSourceModel(self._labels)
        self.tags = named(QListView(uniformItemSizes=True), "Tags")
        self.tags.setModel(found)
        self.tags.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        for view in (self.columns, self.tags):
            view.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.add = button("Add as Column", self._add)

        moves = row(
            button("Move Up", lambda: self._move(-1)), button("Move Down", lambda: self._move(1))
        )
        left = column(label("Columns, from left to right"), (self.columns, 1), moves)
        right = column(label("Tags of"), self.models, self.filter, (self.tags, 1), self.add)
        reset = button("Reset", arrangement.reset, tip="Go back to the usual columns")
        ending = row(reset, STRETCH, button("Close", self.close))
        sides = row((left, 1), (right, 1), spacing=2 * GAP)
        self.setLayout(column((sides, 1), ending, margin=GAP + 4))

        self._items.itemChanged.connect(self._tick)
        self.filter.textChanged.connect(found.setFilterFixedString)
        self.filter.returnPressed.connect(self._add)
        self.tags.activated.connect(self._add)
        self.models.activated.connect(self._show_tags)
        arrangement.changed.connect(self._show_columns)
        searcher.taggings_changed.connect(self._show_models)
        self._show_columns()
        self._show_models()

    def _show_columns(self) -> None:
        """Rows are rewritten in place, as this may answer a change to one of them."""
        order = self._arrangement.order()
        shown, titles = set(self._arrangement.chosen()), self._model.titles()
        self._keys, self._filling = [self._model.keys[number] for number in order], True
        self._items.setRowCount(len(order))
        for place, number in enumerate(order):
            if (item := self._items.item(place)) is None:
                self._items.setItem(place, item := QStandardItem())
                item.setCheckable(True)
            item.setText(titles[number])
            item.setCheckState(_STATES[number in shown])
        self._filling = False

    def _show_models(self) -> None:
        choices = [(tagging.name, tagging.model_id) for tagging in self._searcher.taggings]
        none = [("No model has tagged this collection", 0)]
        basics.fill(self.models, choices or none, self.models.currentData())
        self.add.setEnabled(bool(choices))
        self._show_tags()

    def _show_tags(self) -> None:
        chosen = (t for t in self._searcher.taggings if t.model_id == self.models.currentData())
        self._labels.setStringList([name for tagging in chosen for name in tagging.labels])

    def _tick(self, item: QStandardItem) -> None:
        if not self._filling:
            self._arrangement.show_column(
                self._keys[item.row()], item.checkState() == _STATES[True]
            )
            self._show_columns()

    def _move(self, step: int) -> None:
        place, order = self.columns.currentIndex().row(), list(self._keys)
        if place >= 0 and 0 <= place + step < len(order):
            order.insert(place + step, order.pop(place))
            self._arrangement.set_order(order)
            self.columns.setCurrentIndex(self._items.index(place + step, 0))

    def _add(self) -> None:
        """The selected tags, or else the first that the filter finds."""
        chosen = sorted(self.tags.selectedIndexes()) or [self.tags.model().index(0, 0)]
        labels = [index.data(Role.DisplayRole) for index in chosen if index.isValid()]
        self._arrangement.add_tags(self.models.currentData(), labels)
