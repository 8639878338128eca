"""A field for picking one of the known labels by typing. A new label takes a deliberate step."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import (
    QModelIndex,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QCompleter, QLineEdit

from tagstudio.dataset import label_key

_MOST_OFFERS = 12


class LabelChooser(QLineEdit):
    """Enter takes the highlighted suggestion. The last row adds a label, if it is chosen."""

    entered = Signal(str)

    def __init__(self, prompt: str, known: Callable[[], Iterable[str]]) -> None:
        super().__init__(placeholderText=prompt)
        self.setAccessibleName(prompt)
        self._known, self._rows, self._labels = known, QStringListModel(self), list[str]()
        self._offers = QCompleter(self._rows, self)
        self._offers.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._offers.setMaxVisibleItems(_MOST_OFFERS + 1)
        self._offers.setWidget(self)
        self.textEdited.connect(self._offer)
        self.popup.clicked.connect(self._take)

    @property
    def popup(self) -> QAbstractItemView:
        popup = self._offers.popup()
        assert popup
        return popup

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.popup.isVisible() and (chosen := self.popup.selectionModel().selectedRows()):
            self._take(chosen[0])
        else:  # only the new label is on offer, and a second Enter takes it
            self._offer(self.text())
            self.popup.setCurrentIndex(self.popup.model().index(0, 0))

    def _offer(self, text: str) -> None:
        key = label_key(text)
        found = {name: place for name in self._known() if (place := label_key(name).find(key)) >= 0}
        names = sorted(found, key=lambda name: (found[name], len(name), name))[:_MOST_OFFERS]
        is_new = key not in map(label_key, names)
        self._labels = [*names, *[text.strip()] * is_new] if key else []
        self._rows.setStringList([*names, *[f"New label: {text.strip()}"] * is_new] if key else [])
        if not key:
            self.popup.hide()
            return
        self._offers.complete()
        self.popup.setCurrentIndex(self.popup.model().index(0, 0) if names else QModelIndex())

    def _take(self, index: QModelIndex) -> None:
        label = self._labels[index.row()]
        self.popup.hide()
        self.setText("")  # unlike clear(), this leaves nothing to undo
        self.entered.emit(label)
