"""A page of small spectrograms to listen to and judge, by mouse or by keyboard alone.

The owner holds the items and their order. It gives the grid one page of `capacity` items at a
time, and acts on its signals.
"""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QItemSelectionModel, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractItemView, QFrame, QListView, QPushButton

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.ui.state.jobs import Jobs
from tagstudio.ui.widgets.basics import button, named
from tagstudio.ui.widgets.fitting import snug
from tagstudio.ui.widgets.grid_delegate import GridDelegate, button_areas
from tagstudio.ui.widgets.grid_model import GridItem, GridModel

KEYS_HINT = (
    "Y and N answer, with Shift for the rest of the page. Backspace takes an answer back. "
    "Space plays. Page Down and Page Up turn the page."
)

_LEAST_CELL = QSize(116, 96)
_MOST_COLUMNS, _MOST_ROWS = 8, 4
_WHEEL_STEP = 120


class SpectrogramGrid(QListView):
    capacity_changed = Signal()
    chosen = Signal(int, bool)
    """A row that the person went to, and whether to play it"""
    settled = Signal(int, bool)
    """The current row, once it is another item for whatever reason, or the grid has come into
    view, which the second value says"""
    judged = Signal(list, object)
    """Rows, and their new verdict. `None` takes a verdict back."""
    turned = Signal(int)
    """1 for the next page, and -1 for the one before"""

    def __init__(self, name: str, jobs: Jobs, *, unsure: bool = False) -> None:
        """With `unsure`, the key U gives that verdict."""
        super().__init__(uniformItemSizes=True)
        self.setAccessibleName(name)
        self.setAccessibleDescription(KEYS_HINT)
        self.capacity = 1
        """How many items fit on a page"""
        self.cells = GridModel(jobs)
        self.setModel(self.cells)
        self.setItemDelegate(GridDelegate(self, self.cells))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setGridSize(_LEAST_CELL)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumSize(_LEAST_CELL)
        self._wheeled = 0
        self._settled_on: object = None
        # Later, since a grid is also shown in passing, and an owner may move on from a row at once.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._settle)
        self.selectionModel().currentChanged.connect(lambda: self._soon.start())
        key = Qt.Key
        verdicts = {key.Key_Y: PRESENT, key.Key_N: ABSENT} | (
            {key.Key_U: UNKNOWN} if unsure else {}
        )
        self._keys: dict[tuple[int, bool], Callable[[], object]] = {
            **{(k, False): partial(self.judge_chosen, v) for k, v in verdicts.items()},
            **{(k, True): partial(self.judge_rest, v) for k, v in verdicts.items()},
            (key.Key_Backspace, False): partial(self.judge_chosen, None),
            **{(k, False): self._play for k in (key.Key_Space, key.Key_Return, key.Key_Enter)},
            (key.Key_PageDown, False): partial(self.turned.emit, 1),
            (key.Key_PageUp, False): partial(self.turned.emit, -1),
        }

    def page_buttons(self) -> tuple[QPushButton, QPushButton, QPushButton, QPushButton]:
        """Yes and no for the rest of the page, the previous page and the next."""
        yes, no = (
            button(
                f"Rest {word}",
                partial(self.judge_rest, verdict),
                tip=f"{word} to this page's unanswered. {KEYS_HINT}",
            )
            for word, verdict in (("Yes", PRESENT), ("No", ABSENT))
        )
        back = named(button("‹", partial(self.turned.emit, -1), tip="Page Up"), "Previous page")
        on = named(button("›", partial(self.turned.emit, 1), tip="Page Down"), "Next page")

        def enable() -> None:
            for each in (yes, no):
                each.setEnabled(bool(self._wanted()))

        self.cells.modelReset.connect(enable)
        self.cells.dataChanged.connect(enable)
        for each in (back, on):
            each.setFixedWidth(28)
        enable()
        return snug(yes), snug(no), back, on

    def show_items(
        self,
        items: Sequence[GridItem],
        upcoming: Sequence[GridItem] = (),
        current: int | None = None,
    ) -> None:
        """The pictures of `upcoming` are drawn ahead, so that the next page comes at once."""
        row = self.currentIndex().row()
        before = self.cells.items[row].place if row >= 0 else None
        others = self.cells.show_items(items, upcoming)
        if not items:
            self._settled_on = None
        elif current is not None:
            if others or current != row:
                self._go_to(current)
        elif others:
            same = [n for n, item in enumerate(items) if item.place == before and n == row]
            self._go_to((*same, *self._unjudged(), 0)[0])

    def chosen_rows(self) -> list[int]:
        """Those that are selected and can be seen. Nobody judges what they cannot see."""
        return self._seen(sorted(index.row() for index in self.selectedIndexes()))

    def open_rows(self) -> list[int]:
        """Those that still need a verdict, except any whose audio cannot be read."""
        pictures = ((row, self.cells.picture(self.cells.items[row])) for row in self._wanted())
        return [row for row, picture in pictures if not (picture and picture.image.isNull())]

    def judge_chosen(self, verdict: int | None) -> None:
        """And move on to the next item that has no verdict."""
        selected = sorted(index.row() for index in self.selectedIndexes())
        if verdict is None and set(selected) <= set(self._unjudged()):
            # The answer to take back is the one that the choice has just moved on from.
            before = set(range(min(selected, default=0))) - set(self._unjudged())
            for row in (selected := sorted(before)[-1:]):
                self._go_to(row)
        if rows := selected if verdict is None else self._seen(selected):
            left = [row for row in self.open_rows() if row not in rows]
            if left and verdict is not None:
                self._go_to(next((row for row in left if row > rows[-1]), left[0]))
            self.judged.emit(rows, verdict)

    def judge_rest(self, verdict: int) -> None:
        """Give it to every item of the page that has none, once all of them are drawn."""
        if (rows := self.open_rows()) and rows == self._seen(rows):
            self.judged.emit(rows, verdict)

    def event(self, event: QEvent) -> bool:
        """Its keys take precedence over the window's, where Space plays the recording."""
        overriding = event.type() == QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and self._command(event):
            event.accept()
            return True
        return super().event(event)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            self._settled_on = None
            self._soon.start()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if command := self._command(event):
            # A key that is held down would judge page after page, unseen.
            if not (event.isAutoRepeat() and event.text().isalpha()):
                command()
            return
        before = self.currentIndex().row()
        super().keyPressEvent(event)
        if (row := self.currentIndex().row()) not in (before, -1):
            self.chosen.emit(row, False)

    def keyboardSearch(self, search: str) -> None:
        """Typing does not jump to a caption."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(point := event.position().toPoint())
        super().mousePressEvent(event)
        if not index.isValid() or event.button() != Qt.MouseButton.LeftButton or event.modifiers():
            return
        self._go_to(row := index.row())
        for verdict, area in button_areas(self.visualRect(index)).items():
            if area.contains(point) and self._seen([row]):
                self.judged.emit(
                    [row], None if self.cells.items[row].verdict == verdict else verdict
                )
                return
        self.chosen.emit(row, True)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._wheeled += event.angleDelta().y()
        if abs(self._wheeled) >= _WHEEL_STEP:
            step, self._wheeled = -1 if self._wheeled > 0 else 1, 0
            self.turned.emit(step)

    def resizeEvent(self, event: QResizeEvent) -> None:
        width, height = self.viewport().width() - 1, self.viewport().height()
        columns = min(max(width // _LEAST_CELL.width(), 1), _MOST_COLUMNS)
        rows = min(max(height // _LEAST_CELL.height(), 1), _MOST_ROWS)
        self.setGridSize(QSize(width // columns, height // rows))
        super().resizeEvent(event)
        if columns * rows != self.capacity:
            self.capacity = columns * rows
            self.capacity_changed.emit()

    def _command(self, event: QKeyEvent) -> Callable[[], object] | None:
        modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        shifted = modifiers == Qt.KeyboardModifier.ShiftModifier
        return self._keys.get((event.key(), shifted)) if shifted or not modifiers else None

    def _settle(self) -> None:
        if self.isVisible() and (row := self.currentIndex().row()) >= 0:
            before, self._settled_on = self._settled_on, (row, self.cells.items[row].place)
            if before != self._settled_on:
                self.settled.emit(row, before is None)

    def _play(self) -> None:
        if (row := self.currentIndex().row()) >= 0:
            self.chosen.emit(row, True)

    def _go_to(self, row: int) -> None:
        flag = QItemSelectionModel.SelectionFlag.ClearAndSelect
        self.selectionModel().setCurrentIndex(self.cells.index(row), flag)

    def _seen(self, rows: list[int]) -> list[int]:
        pictures = ((row, self.cells.picture(self.cells.items[row])) for row in rows)
        return [row for row, picture in pictures if picture and not picture.image.isNull()]

    def _wanted(self) -> list[int]:
        return [row for row in self._unjudged() if not self.cells.items[row].spare]

    def _unjudged(self) -> list[int]:
        return [row for row, item in enumerate(self.cells.items) if item.verdict is None]
