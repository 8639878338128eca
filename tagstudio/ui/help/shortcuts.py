"""A sheet of every key, taken from the window's own actions, and of the mouse's gestures."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QMainWindow

from tagstudio.evaluation.tables import Sheet
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets.basics import column, menu_entries, named, open_at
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
    ("Summary and Calendar", "Arrows, Enter", "Read a cell or an hour, and open it"),
    ("Day", "Left, Right, Home, End", "Open an earlier or later moment"),
    ("Day", "Up, Down", "Zoom"),
    ("Day", "Page Up, Page Down", "The day before or after"),
    ("Window", "Tab, Shift+Tab", "Go to the next or the previous control"),
    ("Text fields", "Esc", "Drop what was typed, and leave the field"),
    ("Buttons", "Enter, Space", "Press the one that has the focus"),
    ("Tabs", "Left, Right", "Show the previous or the next tab"),
    ("Lists", "Enter, double click", "Play the recording, box or detection"),
    ("Lists", f"Shift+arrows, {CONTROL_KEY}+click", "Choose several"),
    ("Tables", "Alt+Down", "Sort, or choose the columns"),
    ("Box table", "F2, double click", "Edit the cell"),
    ("Plots and tables", "Menu key, right click", "Export as a figure or a table"),
    ("Curves", "Left, Right, Home, End", "Move along the line. With Shift, by single points"),
    ("Curves", "Up, Down", "Go to another line"),
    ("Curves, confusion", "Enter, click", "Hear the recordings there"),
    ("Confusion by tag", "1, 2, 3, 4", "Hear found, missed, false alarms, rightly rejected"),
    ("Review and Matches", "Y, N, U", "Yes, no or unsure for the chosen picture"),
    ("Review and Matches", "Space, Enter", "Play the chosen picture"),
    ("Tempo and Key", "Alt+T", "Tap the tempo"),
    ("Present", "Space", "Listen or stop"),
    ("Present", "Esc, F11", "Leave"),
)


class ShortcutSheet(QDialog):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("Shortcuts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        open_at(self, 760, 560)
        self._rows = [*_keys(window), *_NOT_ACTIONS]
        self.search = named(QLineEdit(placeholderText="Search", clearButtonEnabled=True), "Search")
        self.table = SheetView("Shortcuts")
        self.table.horizontalHeader().setResizeContentsPrecision(-1)
        self.setLayout(column(self.search, self.table, margin=GAP))
        self.search.textChanged.connect(self._show)
        self._show("")

    def _show(self, text: str) -> None:
        found = [row for row in self._rows if text.casefold() in " ".join(row).casefold()]
        self.table.show_sheet(Sheet(("Where", "Keys", "Does"), list(found)))


def _keys(window: QMainWindow) -> Iterator[tuple[str, str, str]]:
    without_menu = ((("Calls",), action) for action in window.actions())
    for (menu, *_), action in (*menu_entries(window.menuBar()), *without_menu):
        if keys := action.data():
            yield menu, ", ".join(keys), action.iconText()
