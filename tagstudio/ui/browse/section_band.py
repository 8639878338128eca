"""The sections as coloured blocks on the spectrogram's time axis."""

import zlib

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen

from tagstudio.music.sections import Sections, index_at, letter, move_start
from tagstudio.ui.browse.time_aligned import DRAG_PX, TimeAligned
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import colours, tint
from tagstudio.ui.viewer.spectrogram import SpectrogramView
from tagstudio.ui.widgets.announce import announce
from tagstudio.ui.widgets.table import LEFT
from tagstudio.ui.wording import clock

# Paul Tol's light scheme, which suits black text and colour-blind readers.
_FILLS = ("77aadd", "ee8866", "eedd88", "44bb99", "ffaabb", "99ddff", "bbcc33", "dddddd", "aaaa00")
_LETTERS = {letter(number): number for number in range(9 * 26)}
_GRIP_PX, _SNAP_PX = 5, 8


def section_colours(sections: Sections) -> list[QColor]:
    """A letter always has the same colour. Another name keeps its own unless that is taken."""
    names, size = {section.name for section in sections}, len(_FILLS)
    fills = {name: _LETTERS[name] % size for name in names & _LETTERS.keys()}
    for name in sorted(names - fills.keys()):
        tried = [(zlib.crc32(name.encode()) + step) % size for step in range(size)]
        fills[name] = min(tried, key=list(fills.values()).count)
    return [QColor(f"#{_FILLS[fills[each.name]]}") for each in sections]


class SectionBand(TimeAligned):
    """A click plays from there. A boundary is dragged, and snaps to beats unless Shift is held."""

    name_wanted = Signal()

    def __init__(self, session: Session, picture: SpectrogramView) -> None:
        super().__init__("Sections on the time axis", picture, session.player)
        self.setToolTip(
            "Drag a boundary to move it, or press , or . for a beat. With Shift it does not snap."
        )
        self.setFixedHeight(self.fontMetrics().height() + 12)
        self._editor, self._analysis = session.sections, session.analysis
        self._gripped_x: float | None = None
        self._dragged_to_s: float | None = None
        self._editor.changed.connect(self._repaint)

    def paintEvent(self, event: QPaintEvent) -> None:
        sections, chosen = self._editor.sections, self._editor.chosen
        if self._dragged_to_s is not None:
            sections = move_start(sections, chosen, self._dragged_to_s)
        left, right = self._sides()
        with QPainter(self) as painter:
            painter.setClipRect(whole := QRectF(left, 0, right - left, self.height()))
            for index, fill in enumerate(section_colours(sections)):
                start_s, end_s, name = sections[index]
                area = QRectF(QPointF(self.x_of(start_s), 0), QPointF(self.x_of(end_s) - 1, 99))
                if (area := area.intersected(whole)).isEmpty():
                    continue
                painter.fillRect(area, fill)
                painter.setPen(tint("black", 1))
                room = area.adjusted(4, 0, 0, 0)
                text = self.fontMetrics().elidedText(
                    name, Qt.TextElideMode.ElideRight, round(room.width())
                )
                painter.drawText(room, LEFT, text)
                if index == chosen:
                    colour = colours().accent if self.hasFocus() else colours().text
                    painter.setPen(QPen(tint(colour, 1), 2))
                    painter.drawRect(area.adjusted(1, 1, -1, -1))
            self._paint_playhead(painter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not (sections := self._editor.sections):
            return
        x, is_left = event.position().x(), event.button() == Qt.MouseButton.LeftButton
        boundary = self._boundary_at(x)
        self._editor.choose(boundary or index_at(sections, self._time_at(x)))
        if is_left and boundary:
            self._gripped_x = x
        elif is_left:
            self._player.play_from(self._time_at(x))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x, shapes = event.position().x(), Qt.CursorShape
        if self._gripped_x is None:
            self.setCursor(shapes.SplitHCursor if self._boundary_at(x) else shapes.ArrowCursor)
        elif self._dragged_to_s is not None or abs(x - self._gripped_x) > DRAG_PX:
            freely = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._dragged_to_s = self._time_at(x) if freely else self._snapped_s(x)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        gripped, to_s = self._gripped_x is not None, self._dragged_to_s
        self._gripped_x = self._dragged_to_s = None
        if to_s is not None:
            self._editor.move_start(to_s)
        elif gripped and self._editor.sections:
            self._editor.play(self._editor.chosen)
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.name_wanted.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        editor, key = self._editor, event.key()
        plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if editor.sections and plain and key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            editor.choose(editor.chosen + (1 if key == Qt.Key.Key_Right else -1))
            start_s, end_s, name = editor.sections[editor.chosen]
            announce(self, f"{name}, {clock(start_s)} to {clock(end_s)}")
        elif editor.sections and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            editor.play(editor.chosen)
        else:
            super().keyPressEvent(event)

    def _boundary_at(self, x: float) -> int:
        """The section whose start is under the pointer, or else 0."""
        away_px = [abs(self.x_of(each.start_s) - x) for each in self._editor.sections[1:]]
        return int(np.argmin([_GRIP_PX, *away_px]))

    def _snapped_s(self, x: float) -> float:
        at_s, beats_s = self._time_at(x), self._analysis.beats_s
        beat_s = float(beats_s[np.abs(beats_s - at_s).argmin()]) if len(beats_s) else at_s
        return beat_s if abs(self.x_of(beat_s) - x) <= _SNAP_PX else at_s
