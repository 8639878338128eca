"""The full-screen presentation, with only what can be read from the back of a room."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from tagstudio.ui.live.label_display import LabelDisplay
from tagstudio.ui.live.pictures import RibbonView, RollingSpectrogram
from tagstudio.ui.state.live import SLOTS, Live
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets.basics import boxed, column, label, row, shrinkable


class Presentation(QWidget):
    def __init__(self, parent: QWidget, live: Live, actions: Mapping[str, QAction]) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("TagStudio Live")
        self._live = live
        self.displays = {slot: LabelDisplay(live, slot) for slot in SLOTS}
        self._panels = {
            slot: boxed(column(label(slot), (display, 1)))
            for slot, display in self.displays.items()
        }
        self.status = shrinkable(label(wrap=True))
        self.spectrogram = RollingSpectrogram(live)
        panels = row(*((panel, 1) for panel in self._panels.values()), spacing=2 * GAP)
        self.setLayout(
            column(
                (panels, 3), (self.spectrogram, 1), RibbonView(live), self.status, margin=2 * GAP
            )
        )
        self.addAction(actions["listen"])
        for signal in (live.state_changed, live.choices_changed):
            signal.connect(self._refresh)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        font = self.font()
        font.setPixelSize(max(self.height() // 36, 12))
        self.setFont(font)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_F11):
            self.close()
        elif event.key() == Qt.Key.Key_Space:
            self._live.toggle()

    def _refresh(self) -> None:
        live = self._live
        for slot, panel in self._panels.items():
            panel.setVisible(bool(live.choices[slot]))
        source = (
            "● Microphone on"
            if live.microphone_on
            else "Listening to a file"
            if live.listening
            else "Microphone off"
        )
        self.status.setText(f"{source} · {live.problem or 'Space starts and stops · Esc leaves'}")
