"""The search field, which completes the word being typed to a label."""

import re
from collections.abc import Callable, Iterable

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCompleter, QLineEdit

from tagstudio.browse.text_index import folded
from tagstudio.dataset import split_category
from tagstudio.ui.wording import tooltip

_LAST_WORD = re.compile(r'(?:^|[\s(])-?([^\s"(-][^\s"]+)$')
_MOST_OFFERS = 12
_FIELD_PROMPTS = ("Search names and labels",)
_MUSIC_PROMPTS = (
    "Search: calm piano, no drums, tempo<90",
    "Search: calm piano, no drums",
    "Search: calm piano",
)
_FRAME_PX = 14


class SearchField(QLineEdit):
    def __init__(self, labels: Callable[[], Iterable[str]]) -> None:
        super().__init__()
        self.setAccessibleName("Search")
        self.suggest_for(field=False)
        self.setToolTip(
            tooltip(
                "Tags rank the recordings: calm piano or harp, nothing electronic. Conditions "
                "filter them: tempo>120, key:minor, year:1960..1969. Other words, and any in "
                "quotes, must occur in a column."
            )
        )
        self._labels, self._offers = labels, QStringListModel(self)
        self.offers = QCompleter(self._offers, self)
        self.offers.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.offers.setWidget(self)
        self.offers.activated.connect(self._complete, Qt.ConnectionType.QueuedConnection)
        self.textEdited.connect(self._offer)
        # Not before it is needed: Qt takes 30 ms of the launch to find its icon.
        self.textChanged.connect(lambda: self.setClearButtonEnabled(True))

    def suggest_for(self, *, field: bool) -> None:
        self._prompts = _FIELD_PROMPTS if field else _MUSIC_PROMPTS
        self._prompt()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._prompt()

    def _prompt(self) -> None:
        room_px, width_of = self.width() - _FRAME_PX, self.fontMetrics().horizontalAdvance
        self.setPlaceholderText(next((p for p in self._prompts if width_of(p) < room_px), "Search"))

    def _offer(self, text: str) -> None:
        names = []
        if last := _LAST_WORD.search(text):
            word = folded(last[1])
            begins = re.compile(rf"\b{re.escape(word)}")
            plain = dict.fromkeys(split_category(label)[1] for label in self._labels())
            names = [name for name in plain if begins.search(folded(name))]
            # The list would only cover the results.
            names = [] if word in map(folded, names) else names[:_MOST_OFFERS]
        self._offers.setStringList(names)
        if names:
            self.offers.complete()
        elif popup := self.offers.popup():
            popup.hide()

    def _complete(self, name: str) -> None:
        if last := _LAST_WORD.search(self.text()):
            self.setText(f"{self.text()[: last.start(1)]}{name} ")
