import pytest
from PySide6.QtCore import Qt

from tagstudio.formats.annotations.files import read_annotations
from tagstudio.ui.calls.columns_dialog import ColumnsDialog
from tagstudio.ui.state.jobs import Jobs

TABLE = "Datei;start;Bis;low;high;Art\na.wav;0,5;1,25;2,2;8,6;<b>Amsel\nb.wav;-1;2;1;2;Fink\n"


@pytest.fixture
def open_dialog(qtbot, tmp_path):
    """Gives the dialog, a way to pick an item, and what the dialog has sent."""
    jobs, sent = Jobs(), []

    def pick(box, text):
        box.setCurrentText(text)
        box.activated.emit(box.currentIndex())
        qtbot.waitUntil(lambda: not jobs.active)

    def open_(text):
        (tmp_path / "t.csv").write_text(text)
        dialog = ColumnsDialog(None, jobs, tmp_path / "t.csv")
        dialog.chosen.connect(lambda *both: sent.append(both))
        dialog.show()
        qtbot.waitUntil(lambda: not jobs.active)
        return dialog, pick, sent

    yield open_
    jobs.cancel_all()


def test_a_table_is_imported_once_every_doubt_is_settled(qtbot, open_dialog):
    dialog, pick, sent = open_dialog(TABLE)
    assert dialog.table.sheet_model.sheet.rows[0][0] == "a.wav"
    shown = [dialog.columns[role].currentText() for role in ("start", "file", "channel")]
    assert shown == ["start", "", "None"]
    for role, title in {"file": "Datei", "end": "Bis", "label": "Art"}.items():
        pick(dialog.columns[role], title)
        assert not dialog.import_button.isEnabled()
    assert "“low” could be in Hz or in kHz" in dialog.summary.text()
    pick(dialog.units["low_hz"], "kHz")
    pick(dialog.units["high_hz"], "kHz")
    assert dialog.segments.sheet_model.sheet.rows == [
        ("a.wav", 0.5, 1.25, 2200, 8600, "<b>Amsel", "", "")
    ]
    assert "1 segment in 1 recording. 1 row will be left out. Line 3" in dialog.summary.text()
    qtbot.mouseClick(dialog.import_button, Qt.MouseButton.LeftButton)
    ((path, columns),) = sent
    assert read_annotations(path, columns)[0].segments[0].high_hz == 8600


def test_cancelling_chooses_nothing(qtbot, open_dialog):
    dialog, _, sent = open_dialog("start,end,label\n1,2,wren\n")
    assert dialog.import_button.isEnabled()
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    assert sent == []


def test_text_that_is_no_table_is_explained(open_dialog):
    dialog, _, _ = open_dialog("Notes from the field.\n")
    assert not dialog.import_button.isEnabled()
    assert dialog.summary.text().startswith("Not a table of times")
    dialog.close()
