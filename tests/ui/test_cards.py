import numpy as np
import pytest
from PySide6.QtTest import QTest

from tagstudio.project import scans
from tagstudio.ui.library.columns import DATE, SITE, TIME, TITLE
from tagstudio.ui.library.effort_dialog import EffortDialog
from tests.cards import RATE_HZ, card, record
from tests.ui.driving import (
    LEFT,
    PLAIN,
    banners,
    cells,
    choose,
    click,
    click_button,
    click_plot,
    click_row,
    drop,
    point_in,
    press,
    settle,
)

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.fixture
def season(qtbot, window, tmp_path):
    card(tmp_path / "season/Pond", "SMA01_", (1, 3), (5, 22), 25)
    card(tmp_path / "season/Wood", "SMA01_", (1, 2), (5,))
    record(tmp_path / "season/Wood/SMA01_20240502_060000.wav", samples=np.zeros(RATE_HZ))
    drop(qtbot, window, tmp_path / "season")
    return tmp_path / "season"


def test_cards_are_listed_and_filtered_by_site_date_and_time(qtbot, window, season):
    pane, table = window.library, window.library.table
    assert "Folders became sites: Pond, Wood" in banners(window)
    assert window.session.tagger.entry is None
    assert "jazz" not in pane.filter.placeholderText()
    assert [table.horizontalHeader().logicalIndex(n) for n in range(4)] == [TITLE, SITE, DATE, TIME]
    assert table.columnWidth(TITLE) < table.viewport().width()
    assert cells(table, TITLE)[:2] == [
        "Pond/SMA01_20240501_050000.wav",
        "SMA01_20240501_220000.wav",
    ]
    choose(pane.places.from_hour, "From 21")
    choose(pane.places.until_hour, "Until 06")
    assert "06:00:00" not in cells(table, TIME)
    assert len(cells(table, TIME)) == 6
    choose(pane.places.first_day, "2024-05-02")
    choose(pane.places.site, "Pond")
    assert cells(table, DATE) == ["2024-05-03"] * 2

    click_button(window.banners, "Use Recorders' Names")
    settle(qtbot, window)
    assert set(cells(table, SITE)) == {"SMA01"}
    window.commands["undo"].trigger()
    settle(qtbot, window)
    assert set(cells(table, SITE)) == {"Pond", "Wood"}


def test_a_starter_picked_for_other_audio_leaves_field_recordings_alone(qtbot, window, tmp_path):
    drop(qtbot, window, record(tmp_path / "door.wav"))
    drop(qtbot, window, *card(tmp_path / "Pond"))
    tagger = window.session.tagger
    assert tagger.picked
    assert [id_ in tagger.scores for id_ in (1, 2, 3)] == [True, False, False]


def test_the_calendar_leads_to_recordings_and_a_day_to_a_moment(qtbot, window, season):
    calendar, day, library = (
        window.panes.calls.calendar,
        window.panes.calls.day,
        window.session.library,
    )
    assert calendar.isVisible()
    assert "1 gap" in calendar.summary.text()
    click(calendar.troubles["silent"])
    assert cells(window.library.table, TIME) == ["06:00:00"]
    click_row(calendar.table, 0, 2)
    assert cells(window.library.table, DATE) == ["2024-05-03"] * 2
    cell = calendar.table.visualRect(calendar.model.index(0, 2)).center()
    QTest.mouseDClick(calendar.table.viewport(), LEFT, PLAIN, cell)
    settle(qtbot, window)
    assert day.title.text() == "Pond, 2024-05-03: 2 recordings"
    picture = day.canvas.grab().toImage()
    points = (point_in(day.canvas, day.plot.vb, hour * 3600, 2) for hour in (5.1, 5.3, 12))
    first, second, nothing = map(picture.pixel, points)
    assert nothing not in (first, second)  # 25 s, which on the clock is a third of a pixel
    click(day.widened)
    settle(qtbot, window)
    day.plot.setXRange(22 * 3600 - 150, 22 * 3600 + 150)
    click_plot(day.canvas, day.plot.getViewBox(), 22 * 3600 + 15, 2)
    settle(qtbot, window)
    assert library.current.name == "SMA01_20240503_220000.wav"
    assert window.session.player.position_s == 10
    click(day.widened)
    click(day.earlier)
    settle(qtbot, window)
    assert day.drawn is None

    window.panes.calls.setCurrentWidget(calendar)
    calendar.table.setFocus()

    def keys(*each):
        for key in each:
            press(window, key)
            settle(qtbot, window)
        return library.current.name[-15:-6], window.session.player.position_s

    assert keys("Home", "Return") == ("0501_0500", 0)
    assert keys("Right") == ("0501_0500", 10)
    assert keys("End") == ("0501_2200", 20)
    assert keys(*["Up"] * 7, "PgDown", "PgDown", "Right") == ("0503_0500", 0)
    assert day.canvas.hasFocus()


def test_a_dropped_deployment_table_shows_what_lies_outside_its_dates(qtbot, window, season):
    (table := season / "sites.csv").write_text("site,end,clock offset\nPond,2024-05-02,+1:00")
    drop(qtbot, window, table)
    assert cells(window.library.table, TIME)[:3] == ["06:00:00", "23:00:00", "05:00:00"]
    click_button(window.banners, "Show Them")
    assert cells(window.library.table, DATE) == ["2024-05-03"] * 2


def test_what_a_combined_table_searched_is_shown_and_can_be_changed(qtbot, window, season):
    (table := season / "combined.csv").write_text(
        "Start (s),End (s),Common name,Confidence,File\n0,3,Owl,0.9,Pond/SMA01_20240501_050000.wav"
    )
    drop(qtbot, window, table)
    assert "below its own folder: 7, with nothing found in 6" in banners(window)
    click_button(window.banners, "Change…")
    settle(qtbot, window)
    dialog, project = window.findChild(EffortDialog), window.session.context.project
    choose(dialog.scope, "the recordings below the folders")
    settle(qtbot, window)
    assert scans.scanned_ids(project, 1) == {1, 2, 3, 4}
    window.commands["undo"].trigger()
    settle(qtbot, window)
    assert (dialog.scope.currentData(), len(scans.scanned_ids(project, 1))) == ("folder", 7)
    dialog.reject()
