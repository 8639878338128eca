import shutil

import pytest
from PySide6.QtCore import Qt

from tagstudio.errors import FileError
from tagstudio.project.recordings import list_recordings
from tagstudio.ui.library.columns import COLUMNS, LABELS, LENGTH, TAGS, TITLE
from tagstudio.ui.state.session import Session
from tests.support import encode, sine, write_wav
from tests.ui.driving import banners, cells, click, click_button, click_row, drop, press, settle


@pytest.fixture
def folder(tmp_path):
    for name, seconds in (("take 10", 1), ("take 2", 3), ("<b>take 1", 2)):
        write_wav(
            tmp_path / "録音" / f"{name.replace('<b>', '')}.wav", sine(300 * seconds, seconds)
        )
    return tmp_path / "録音"


def type_label(qtbot, window, text):
    press(window, "Ctrl+L")
    qtbot.keyClicks(window.panes.tags.entry, text)
    qtbot.keyClick(window.panes.tags.entry, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: not window.panes.tags.entry.text())


def stored(window):
    session = window.session
    return [
        r.labels for r in list_recordings(session.context.project, session.library.collection.id)
    ]


def test_a_dropped_folder_replaces_the_welcome_and_bad_files_are_marked(qtbot, window, folder):
    (folder / "broken.mp3").write_text("not sound")
    tags = {"title": "Dance", "artist": "A", "composer": "Brahms", "album": "B", "date": "1869"}
    encode(folder / "dance.mp3", sine(440, 4, 44100), 44100, tags=tags)
    assert window.panes.welcome.isVisible()
    drop(qtbot, window, folder)
    table = window.library.table
    dance = {column.title: cells(table, n)[1] for n, column in enumerate(COLUMNS)}
    assert {key.lower(): dance[key] for key in ("Title", "Artist", "Composer", "Album")} | {
        "date": dance["Year"]
    } == tags
    assert cells(table, LENGTH) == ["", "0:04", "0:02", "0:03", "0:01"]
    assert "Not an audio file" in cells(table, TAGS)[0]
    assert "Not an audio file" in window.panes.viewer.placeholder.message.text()
    assert window.library.summary.text() == "5 recordings · 1 unreadable"


def test_sorting_and_filtering_keep_the_selection(qtbot, window, folder):
    drop(qtbot, window, folder)
    table = window.library.table
    table.sortByColumn(TITLE, Qt.SortOrder.DescendingOrder)
    click_row(table, 1)
    table.sortByColumn(LENGTH, Qt.SortOrder.AscendingOrder)
    assert cells(table, TITLE) == ["take 10.wav", "take 1.wav", "take 2.wav"]
    assert table.selectionModel().selectedRows()[0].data() == "take 2.wav"
    press(window, "Ctrl+F")
    qtbot.keyClicks(window.library.filter, "TAKE -10")
    assert cells(table, TITLE) == ["take 1.wav", "take 2.wav"]
    assert window.session.library.current.name == "take 2.wav"


def test_labels_are_edited_for_many_and_undone_one_step_at_a_time(qtbot, window, folder):
    drop(qtbot, window, folder)
    table = window.library.table
    click_row(table, 1, modifier=Qt.KeyboardModifier.ShiftModifier)
    type_label(qtbot, window, "Jazz; <b>")
    click_row(table, 2)
    type_label(qtbot, window, "jazz")
    assert cells(table, LABELS) == ["<b>; Jazz", "<b>; Jazz", "Jazz"]
    click(window.panes.tags.complete)
    assert [labels.complete for labels in stored(window)] == [False, False, True]
    table.setFocus()
    press(window, "Ctrl+Z")
    press(window, "Ctrl+Z")
    assert [labels.present for labels in stored(window)] == [{"Jazz", "<b>"}] * 2 + [set()]
    assert not stored(window)[2]
    window.commands["redo"].trigger()
    assert cells(table, LABELS)[2] == "Jazz"


def test_labels_complete_from_the_vocabulary(qtbot, trained):
    press(trained, "Ctrl+L")
    qtbot.keyClicks(trained.panes.tags.entry, "FLU")
    assert trained.panes.tags.entry.completer().currentCompletion() == "instrument: flute"
    trained.panes.tags.entry.completer().popup().hide()


def test_an_edit_does_not_reach_rows_that_are_filtered_out(qtbot, window, folder):
    drop(qtbot, window, folder)
    window.library.table.selectAll()
    window.library.filter.setText("-10")
    type_label(qtbot, window, "x")
    assert [bool(labels) for labels in stored(window)] == [True, True, False]


def test_removing_is_undone_with_the_labels_and_leaves_the_files(qtbot, trained, music_table):
    before = stored(trained)
    for command, left in (("remove_recordings", 29), ("remove_collection", 40)):
        trained.commands[command].trigger()
        settle(qtbot, trained)
        assert trained.library.model.rowCount() == left
        trained.commands["undo"].trigger()
        settle(qtbot, trained)
        assert stored(trained) == before
    assert len(list(music_table.parent.glob("*.wav"))) == 30


def test_subfolders_become_labels_on_request(qtbot, window, folder, tmp_path):
    shutil.copytree(folder, tmp_path / "other")
    drop(qtbot, window, tmp_path)
    assert set(cells(window.library.table, LABELS)) == {""}
    click_button(window.banners, "Use as Labels")
    settle(qtbot, window)
    assert cells(window.library.table, LABELS) == ["other"] * 3 + ["録音"] * 3


def test_a_bad_table_is_explained_in_a_banner(qtbot, window, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n")
    drop(qtbot, window, tmp_path / "a.csv")
    assert "a.csv: No header row" in banners(window)


def test_projects_are_switched_from_the_welcome_and_held_by_one_window(qtbot, trained, tmp_path):
    first = trained.session.context.project.path
    with pytest.raises(FileError, match="open in a TagStudio window"):
        Session(first)
    trained.session.switch_project(tmp_path / "new.tagstudio")
    settle(qtbot, trained)
    assert (trained.library.model.rowCount(), trained.session.tagger.model) == (0, None)
    click_button(trained.panes.welcome, "trained")
    settle(qtbot, trained)
    assert trained.library.model.rowCount() == 30
