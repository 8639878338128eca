"""A field for typing a label, with completion."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QStringListModel, Qt, QTimer, Signal
from PySide6.QtWidgets import QCompleter, QLineEdit


class LabelEntry(QLineEdit):
    entered = Signal(str)

    def __init__(
        self, prompt: str, known: Callable[[], Iterable[str]], *, keep: bool = False
    ) -> None:
        """With `keep`, Enter does not empty it."""
        super().__init__(placeholderText=prompt)
        self.setAccessibleName(prompt)
        self._known, self._names, self._keep = known, QStringListModel(self), keep
        completer = QCompleter(self._names, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setCompleter(completer)
        self.textEdited.connect(self._offer)
        self.textEdited.connect(lambda: QTimer.singleShot(0, self, self._close_if_complete))
        # Queued, or the completer would write its choice back into the emptied field.
        self.returnPressed.connect(lambda: QTimer.singleShot(0, self, self._enter))

    def _offer(self, text: str) -> None:
        if len(text) == 1 or not self._names.rowCount():
            self._names.setStringList(sorted(set(self._known())))

    def _close_if_complete(self) -> None:
        """A list with nothing more to offer would only swallow the next click."""
        if (completer := self.completer()) and (popup := completer.popup()):
            offered = completer.completionCount(), completer.currentCompletion()
            if offered == (1, self.text()):
                popup.hide()

    def _enter(self) -> None:
        text = self.text()
        self.setText(text if self._keep else "")  # unlike clear(), this leaves nothing to undo
        if text.strip():
            self.entered.emit(text)
