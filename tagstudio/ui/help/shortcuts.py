"""A sheet of every key, taken from the window's own actions, and of the mouse's gestures."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QLineEdit, QMainWindow, QMenu

from tagstudio.evaluation.tables import Sheet
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets.basics import column, named
from tagstudio.ui.widgets.table import SheetView
from tagstudio.ui.wording import CONTROL_KEY

_NOT_ACTIONS = (
    ("Spectrogram", "Wheel", "Zoom in time"),
    ("Spectrogram", f"{CONTROL_KEY}+wheel", "Zoom in frequency"),
    ("Spectrogram", "Shift+wheel, arrows", "Scroll"),
    ("Spectrogram", "Click", "Move the playhead"),
    ("Spectrogram", "Drag", "Pan in Browse, draw a box in Calls"),
    ("Spectrogram", "Shift+drag", "Mark a range"),
    ("Spectrogram", "Shift+Left, Shift+Right", "Mark a range from the playhead"),
    ("Spectrogram", f"{CONTROL_KEY}+Left, {CONTROL_KEY}+Right", "Move the playhead a little"),
    ("Spectrogram", "PgUp, PgDown, Home, End", "Go through the recording"),
    ("Contrast", "Left, Right; Up, Down", "Move the darkest level; the brightest"),
    ("Tags over Time", "Up, Down; Enter", "Choose a tag; play where it is strongest"),
    ("Structure", "Arrows; Enter", "Choose a section or two moments; play"),
    ("Map", "Arrows; Enter", "Go from dot to dot, with Shift select more; play"),
    ("Map", "+, -", "Zoom"),
    ("Live's ribbon", "Arrows", "Read what was heard when"),
    ("Spectrogram", f"{CONTROL_KEY}+click", "Choose several boxes"),
    ("A box, after D or A", "Arrows", "Move it"),
    ("A box, after D or A", "Shift+arrows", "Move its right and top edges"),
    ("A box, after D or A", f"{CONTROL_KEY}+arrows", "Move its left and bottom edges"),
    ("A box, after D or A", "Enter, Esc", "Keep it, or cancel"),
    ("Review and Matches", "Shift+Y, Shift+N", "Answer the rest of the page"),
    ("Review and Matches", "Backspace", "Take an answer back"),
    ("Review and Matches", "Page Down, Page Up", "Turn the page"),
    ("Summary and Calendar", "Arrows, Enter", "Read a cell or an hour, and open it"),
    ("Day", "Left, Right, Home, End", "Open an earlier or later moment"),
    ("Day", "Up, Down", "Zoom"),
    ("Day", "Page Up, Page Down", "The day before or after"),
    ("Lists", "Enter, double click", "Play the recording, box or detection"),
    ("Plots and tables", "Right click", "Export as PNG, SVG or CSV"),
)


class ShortcutSheet(QDialog):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("Shortcuts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(620, 560)
        self._rows = [*_keys(window), *_NOT_ACTIONS]
        self.search = named(QLineEdit(placeholderText="Search", clearButtonEnabled=True), "Search")
        self.table = SheetView("Shortcuts")
        self.setLayout(column(self.search, self.table, margin=GAP))
        self.search.textChanged.connect(self._show)
        self._show("")

    def _show(self, text: str) -> None:
        found = [row for row in self._rows if text.casefold() in " ".join(row).casefold()]
        self.table.show_sheet(Sheet(("Where", "Keys", "Does"), list(found)))


def _keys(window: QMainWindow) -> Iterator[tuple[str, str, str]]:
    menus = [menu for menu in window.menuBar().findChildren(QMenu) if menu.title()]
    places: list[tuple[str, list[QAction]]] = [
        (menu.menuAction().iconText(), menu.actions()) for menu in menus
    ]
    for place, actions in (*places, ("Calls", window.actions())):
        for action in actions:
            sequence = action.data() or action.shortcut()
            if keys := sequence.toString(QKeySequence.SequenceFormat.NativeText):
                yield place, keys, action.iconText()
