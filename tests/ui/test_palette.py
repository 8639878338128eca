"""The command palette, worked by keys."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from tagstudio.project.saved_queries import save_query
from tagstudio.ui.commands.palette import Palette
from tagstudio.ui.commands.ranking import Name, NameIndex
from tagstudio.ui.commands.vocabulary import SUBJECTS
from tagstudio.ui.settings import remember_project
from tests.ui.driving import banners, cells, press, settle

NAMES = [
    Name("Export Table…", "File"),
    Name("Export Playlist…", "Browse"),
    Name("Preferences…", "Edit"),
    Name("Remove Model", "Model"),
    Name("Retrain on My Corrections", "Model"),
    Name("Train", "Model"),
    Name("Use 69 bpm"),
    Name("Tempo and Key"),
    Name("Cross-validate", "Model"),
    Name("Model: Dvořák", "Top bar"),
    Name("Find Missing Audio…", "File", "Look in a folder for recordings that have moved"),
]


@pytest.mark.parametrize(
    ("typed", "title"),
    [
        ("TABLE export", "Export Table…"),
        ("exp pl", "Export Playlist…"),
        ("exprot plalist", "Export Playlist…"),
        ("browse export", "Export Playlist…"),
        ("setings", "Preferences…"),
        ("delete the model", "Remove Model"),
        ("train", "Train"),
        ("bpm", "Tempo and Key"),
        ("use bpm", "Use 69 bpm"),
        ("trian", "Train"),
        ("crossvalidate", "Cross-validate"),
        ("dvorak", "Model: Dvořák"),
        ("moved", "Find Missing Audio…"),
        ("export zebra", "Export Table…"),
        ("zebra", None),
        ("(*", None),
    ],
)
def test_a_name_is_found_however_it_is_put(typed, title):
    found = [NAMES[each.number].title for each in NameIndex(NAMES).find(typed)]
    assert found[:1] == ([title] if title else [])


def open_palette(qtbot, window, text=""):
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    press(window, "Ctrl+Shift+P")
    palette = next(each for each in window.findChildren(Palette) if each.isVisible())
    qtbot.waitUntil(palette.search.hasFocus)
    QTest.keyClicks(palette.search, text)
    return palette


def run(qtbot, window, text):
    QTest.keyClick(open_palette(qtbot, window, text).search, Qt.Key.Key_Return)
    settle(qtbot, window)


def test_every_action_of_the_menus_is_found_by_its_own_name(qtbot, window):
    palette = open_palette(qtbot, window)
    qtbot.waitUntil(lambda: not palette.collecting.isActive())
    menus = window.menuBar().findChildren(QMenu)
    actions = {action for menu in menus for action in menu.actions() if action.text()}
    actions -= {menu.menuAction() for menu in menus} | set(window.docks.toggles())
    assert actions | set(window.actions()) > set(window.commands.values())
    for action in (*actions, *window.actions()):
        palette.search.setText(title := action.text().replace("&", ""))
        namesakes = [entry for entry in palette.found.entries[:8] if entry.title == title]
        assert action.trigger in [entry.run for entry in namesakes] or any(
            action in getattr(entry.run, "args", ()) for entry in namesakes
        ), title
    palette.search.setText("open folder")
    assert [cells(palette.table, n)[0] for n in range(3)] == [
        "Open Folder…",
        "File",
        "Ctrl+Shift+O",
    ]
    palette.reject()


def test_it_reaches_tabs_buttons_choices_and_saved_things(qtbot, trained, tmp_path):
    session, panes = trained.session, trained.panes
    session.context.edit("Save", lambda project: save_query(project, "<b>R&B</b>", "calm"))
    run(qtbot, trained, "confusion tab")
    assert panes.evaluate.confusion.isAncestorOf(QApplication.focusWidget())
    run(qtbot, trained, "denoise")
    assert trained.workspace == "browse"
    assert panes.viewer.controls.denoise.isChecked()
    session.player.mark((1, 2))
    run(qtbot, trained, "box marked range")
    assert (trained.workspace, len(session.boxes.in_view)) == ("calls", 1)
    run(qtbot, trained, "<b>R&B")
    assert trained.library.filter.text() == "calm"
    run(qtbot, trained, "model none")
    assert session.tagger.entry is None
    run(qtbot, trained, "copy text")
    assert "“Copy Text” is not available now." in banners(trained)
    (other := tmp_path / "Marsh & fen.tagstudio").touch()
    remember_project(other)
    palette = open_palette(qtbot, trained, "recent marsh")
    assert palette.chosen.title == f"Marsh & fen ({tmp_path})"
    palette.reject()


OWN_WORDS = {
    "rename tag": "Rename or Merge Labels…",
    "slow down": "Speed",
    "baroque pitch": "Reference pitch",
    "tuning": "Reference pitch",
    "manual": "Shortcuts",
    "volume": "Preferences…",
    "occupancy": "Summary",
    "gps": "Latitude and longitude",
    "fft size": "Window size in samples",
    "time zone": "Start time",
    "false positive": "Mistakes",
    "next file": "Library",
    "species list": "Detected",
    "save results": "Export Table…",
    "bigger text": "Preferences…",
    "similar songs": "More Like This",
    "remove song": "Remove from Library",
    "raven": "Export Annotations…",
    "validate": "Review",
    "make it dark": "Preferences…",
    "how fast is this song": "Tempo and Key",
    "save my labels to a spreadsheet": "Export Table…",
    "find songs that sound similar": "More Like This",
    "get rid of this recording": "Remove from Library",
    "turn off the mic": "Listen or Stop",
}


def test_peoples_own_words_find_what_is_safe_and_near(qtbot, trained):
    panes, palette = trained.panes, open_palette(qtbot, trained)
    qtbot.waitUntil(lambda: not palette.collecting.isActive())

    def titles(typed):
        palette.search.setText(typed)
        return [entry.title for entry in palette.found.entries]

    assert set(SUBJECTS) <= set(titles(""))
    assert not [title for title in titles("teach") if "“”" in title]
    first = {typed: titles(typed)[:3] for typed in OWN_WORDS}
    assert not {typed: got for typed, got in first.items() if OWN_WORDS[typed] not in got}
    assert titles("bpm")[0] == "Tempo and Key"
    assert not titles("zqzq")
    assert palette.placeholder.message.isVisible()
    assert (titles("remove")[0] != "Remove Collection", palette.chosen) == (True, None)
    QTest.keyClick(palette.search, Qt.Key.Key_Return)
    QTest.keyClick(palette.search, Qt.Key.Key_Down)
    assert (palette.isVisible(), palette.chosen) == (True, palette.found.entries[0])
    palette.reject()

    trained.show_workspace("live")
    run(qtbot, trained, "teach")
    assert panes.teach.scenes.table.hasFocus()
    palette = open_palette(qtbot, trained, "train")
    assert palette.chosen.place == ("Live", "Teach", "Scenes")
    palette.reject()
    run(qtbot, trained, "hide teach")
    assert not panes.teach.isVisible()
    run(qtbot, trained, "tags over time")
    assert QApplication.focusWidget().geometry().height() > 100
    assert panes.browse.taggram.isAncestorOf(QApplication.focusWidget())


def test_a_disabled_command_does_not_run_and_the_focus_returns(qtbot, window):
    before = window.top_bar.models
    before.setFocus()
    palette = open_palette(qtbot, window, "save model")
    assert cells(palette.table, 2)[0] == "Not available now"
    QTest.keyClick(palette.search, Qt.Key.Key_Return)
    assert palette.isVisible()
    QTest.keyClick(palette.search, Qt.Key.Key_Down)
    assert palette.table.currentIndex().row() == 1
    QTest.keyClick(palette.search, Qt.Key.Key_Escape)
    qtbot.waitUntil(before.hasFocus)
