"""Bringing a survey's cards in: sites, deployments, effort, the calendar and a day at once."""

import os
from datetime import date, datetime

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.signal import welch

import tagstudio
from tagstudio.audio.decode import open_audio
from tagstudio.cli.main import cli
from tagstudio.project import recordings, scans
from tagstudio.project.recordings import Place, list_recordings, telling_names
from tagstudio.project.store import Project
from tagstudio.workflows import day_spectrogram as days
from tagstudio.workflows.adding import add_paths
from tagstudio.workflows.audio_files import current_recordings
from tagstudio.workflows.recording_calendar import measure_recordings, read_calendar
from tests.cards import RATE_HZ, card, record
from tests.support import hiss, sine

pytestmark = pytest.mark.usefixtures("in_process")

RESULTS = "Start (s),End (s),Scientific name,Common name,Confidence,File\n"


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "a.tagstudio") as opened:
        yield opened


def sites(project):
    return [r.place.site for r in current_recordings(project, 1)]


def starts(project):
    return [str(r.place.started) for r in current_recordings(project, 1)]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def owl(file):
    return f"0,0.5,Strix aluco,Tawny Owl,0.9,{file}\n"


def searched(project):
    (scan,) = scans.list_scans(project, 1)
    return scans.scanned_ids(project, scan.id)


@pytest.mark.parametrize(
    ("cards", "expected"),
    [
        ([("Pond", "", 1), ("Wood", "", 1)], "Pond Wood"),
        ([("Pond/Data", "S4A03895_", 1), ("Wood/Data", "SMA01234_", 1)], "Pond Wood"),
        (
            [("2024-05-01/Pond", "", 1), ("2024-05-09/Pond", "", 9), ("2024-05-09/Wood", "", 9)],
            "Pond Pond Wood",
        ),
        ([("Pond/card 1", "", 1), ("Pond/card 2", "", 9), ("01", "", 1)], "01 Pond Pond"),
        ([("Pond/wet", "", 9), ("Pond/dry", "", 1), ("Wood", "", 1)], "Pond Pond Wood"),
        ([("East/A", "", 1), ("East/B", "", 1), ("West/A", "", 1)], "East/A East/B West"),
        ([("a", "POND_", 1), ("b", "WOOD_", 1)], "POND WOOD"),
        ([("Pond", "OWLS_", 1), ("Wood", "OWLS_", 1)], "Pond Wood"),
        ([("East", "SMA01_", 1), ("East", "SMA02_", 1), ("West", "SMA03_", 1)], "SMA01 SMA02 West"),
        ([("May", "SMA01_", 1), ("June", "SMA01_", 9)], "SMA01 SMA01"),
    ],
)
def test_subfolders_become_sites_unless_the_files_say_better(tmp_path, project, cards, expected):
    for folder, prefix, day in cards:
        card(tmp_path / "season" / folder, prefix, [day])
    assert add_paths(project, [tmp_path / "season"]).from_recorders
    assert sites(project) == expected.split()


def test_folders_of_other_audio_become_sites_only_on_request(tmp_path):
    for name in ("north", "south"):
        record(tmp_path / "season" / name / "REC001.WAV")
    with tagstudio.open_project(path := tmp_path / "a.tagstudio") as project:
        project.add(tmp_path / "season")
        assert list(project.table("library")["site"]) == ["", ""]
    done = CliRunner().invoke(
        cli, ["add", str(path), str(tmp_path / "season"), "--sites", "folders"]
    )
    assert "became sites: north, south" in done.stderr
    with Project(path) as opened:
        assert sites(opened) == ["north", "south"]


def test_a_later_card_gets_its_site_and_a_corrected_site_stays(tmp_path, project):
    for name in ("Pond", "Wood"):
        card(tmp_path / "season" / name, days=[1])
    add_paths(project, [tmp_path / "season"])
    recordings.set_places(project, {1: Place("Lake")})
    card(tmp_path / "season/Heath/Data", days=[2])
    card(tmp_path / "elsewhere/Downloads", days=[3])
    for folder in ("season/Heath", "elsewhere/Downloads", "season"):
        add_paths(project, [tmp_path / folder])
    assert sites(project) == ["Lake", "Wood", "Heath", ""]


def test_files_of_one_name_are_told_apart_by_the_folders_that_differ(tmp_path, project):
    names = ("Pond/Data/a.wav", "Wood/Data/a.wav", "Wood/Data/b.wav")
    add_paths(project, [record(tmp_path / name) for name in names])
    assert telling_names(list_recordings(project, 1)) == {1: "Pond/a.wav", 2: "Wood/a.wav"}


def test_a_clock_offset_is_applied_once_and_can_be_undone(tmp_path, project):
    for name in ("pond_1", "wood"):
        card(tmp_path / "season" / name, days=(1, 9), hours=[23])
    add_paths(project, [tmp_path / "season"])
    before = current_recordings(project, 1)
    table = write(
        tmp_path / "sites.csv",
        "site,lat,lon,start,end,clock offset\nPond 01,51.5,-0.25,02/05/2024,08/05/2024,+2:00\n"
        "Heath,1,2,,,\n",
    )
    for _ in range(2):
        done = add_paths(project, [table]).deployed
        first = list_recordings(project, 1)[0].place
        assert first == Place("Pond 01", datetime(2024, 5, 2, 1), (51.5, -0.25))
        assert (done.outside, done.unnamed, done.idle_sites) == ([2], [3, 4], ["Heath"])
    project.undo()
    project.undo()
    assert list_recordings(project, 1) == before
    project.redo()
    add_paths(project, [write(table, "site,clock offset\nPond 01,-30 s")])
    assert starts(project)[:2] == ["2024-05-01 22:59:30", "2024-05-09 22:59:30"]


def test_a_recorder_that_moved_is_placed_by_its_serial_and_dates_in_local_time(tmp_path, project):
    for day in (1, 9):
        comment = (
            f"Recorded at 04:00:00 0{day}/05/2024 (UTC) by AudioMoth 24F319055FDF2F5B at low gain"
        )
        record(tmp_path / f"card/2024050{day}_040000.WAV", comment=comment)
    write(
        tmp_path / "card/deployments.csv",
        "Site,Recorder,Start,End,Time zone\nPond,24F319055FDF2F5B,2024-04-30,2024-05-04,UTC+2\n"
        "Wood,24f319055fdf2f5b,2024-05-05,2024-05-20,-5\n",
    )
    assert not add_paths(project, [tmp_path / "card"]).failures
    assert sites(project) == ["Pond", "Wood"]
    assert starts(project) == ["2024-05-01 06:00:00+02:00", "2024-05-08 23:00:00-05:00"]


def test_deployments_reach_later_cards_and_spare_a_typed_start(tmp_path, project):
    table = write(tmp_path / "sites.csv", "site,folder,offset (h)\nPond,card7,1")
    add_paths(project, [table])
    card(tmp_path / "card7")
    add_paths(project, [tmp_path / "card7"])
    assert starts(project) == ["2024-05-01 06:00:00", "2024-05-02 06:00:00"]
    recordings.set_places(project, {1: Place("Pond", datetime(2024, 5, 1, 12))})
    add_paths(project, [write(table, "site,folder,offset (h)\nPond,card7,2")])
    assert starts(project) == ["2024-05-01 12:00:00", "2024-05-02 07:00:00"]


def test_dates_that_the_recordings_cannot_settle_are_refused(tmp_path, project):
    add_paths(project, card(tmp_path / "a", "POND_"))
    table = write(tmp_path / "sites.csv", "site,start,end\nPOND,01/04/2024,09/06/2024")
    assert "day or the month first" in add_paths(project, [table]).failures[0].cause


@pytest.mark.parametrize("order", ["together", "table alone", "table first"])
def test_a_combined_table_has_searched_the_silent_recordings_beside_it(tmp_path, order):
    files = card(tmp_path / "pond", "POND_", range(1, 5), seconds=9)
    table = write(tmp_path / "pond/combined.csv", RESULTS + owl(files[0].name) + owl(files[3].name))
    with tagstudio.open_project(tmp_path / "a.tagstudio") as project:
        project.add([table.parent, table] if order == "together" else table)
        if order == "table first":
            project.add(table.parent)
        found = project.table("survey")
    assert list(found["unreviewed"]) == [1, 0, 0, 1]
    assert sum(found["searched_hours"]) * 3600 == pytest.approx(36)


def test_a_table_elsewhere_has_searched_the_folders_that_it_names(tmp_path):
    named, _ = card(tmp_path / "season/Pond"), card(tmp_path / "season/Wood")
    table = write(tmp_path / "results/run.csv", RESULTS + owl(named[0]))
    path = tmp_path / "a.tagstudio"
    for options, expected in (
        ([str(tmp_path / "season")], {1, 2}),
        (["--searched", "listed"], {1}),
        ([], {1}),
        (["--searched", "collection"], {1, 2, 3, 4}),
    ):
        done = CliRunner().invoke(cli, ["add", str(path), str(table), *options])
        assert "run.csv is taken to have searched" in done.stderr
        with Project(path) as project:
            assert searched(project) == expected


def test_empty_results_mark_their_recordings_as_searched(tmp_path, project):
    first, second, _ = card(tmp_path / "pond", days=(1, 2, 3))
    write(first.with_suffix(".BirdNET.results.csv"), RESULTS + owl(first))
    write(second.with_suffix(".BirdNET.results.csv"), RESULTS)
    stray = write(tmp_path / "pond/gone.BirdNET.results.csv", RESULTS)
    add_paths(project, [tmp_path / "pond", stray])
    assert searched(project) == {1, 2}
    project.undo()
    add_paths(project, [first, second, write(tmp_path / "pond/BirdNET_CombinedTable.csv", RESULTS)])
    assert [scans.scanned_ids(project, scan.id) for scan in scans.list_scans(project, 1)] == [
        {1, 2}
    ] * 2


def test_the_tables_of_two_visits_are_one_source_and_one_files_table_is_no_more(tmp_path, project):
    files = card(tmp_path / "pond", days=(1, 2, 3))
    add_paths(project, files)
    add_paths(project, [write(tmp_path / f"perch_{files[0].stem}.csv", RESULTS + owl(files[0]))])
    assert searched(project) == {1}
    project.undo()
    for visit in range(2):
        add_paths(project, [write(tmp_path / f"{visit}/all.csv", RESULTS + owl(files[visit]))])
    assert searched(project) == {1, 2, 3}


def test_unread_rows_and_later_cards_are_no_zeros(tmp_path, project):
    files = card(tmp_path / "season/pond", days=(1, 2, 3))
    late = f"500,503,Strix aluco,Tawny Owl,0.9,{files[1]}\n"
    table = write(tmp_path / "season/combined.csv", RESULTS + owl(files[0]) + late)
    add_paths(project, [tmp_path / "season", table])
    older, newer = card(tmp_path / "season/wood", days=(8, 9))
    for file, shift_s in ((older, -60), (newer, 60)):
        os.utime(file, (0, table.stat().st_mtime + shift_s))
    add_paths(project, [tmp_path / "season"])
    assert searched(project) == {1, 3, 4}


def test_the_calendar_has_gaps_and_silent_clipped_and_empty_files(tmp_path, project):
    pond = tmp_path / "season/Pond"
    record(pond / "20240501_235958.wav", 5)
    record(pond / "20240504_050000.wav", samples=np.full(RATE_HZ, 0.1))
    record(pond / "20240504_060000.wav", samples=np.clip(sine(440, 1, RATE_HZ, 3), -1, 1))
    one_click = np.zeros(60 * RATE_HZ)
    one_click[2 * RATE_HZ] = 0.5
    record(pond / "20240504_070000.wav", samples=one_click)
    (pond / "20240504_080000.wav").touch()
    card(tmp_path / "season/Wood", days=[2])
    write(tmp_path / "season/sites.csv", "site,start,end\nWood,2024-05-02,2024-05-03")
    add_paths(project, [tmp_path / "season"])
    measure_recordings(project, 1, known := current_recordings(project, 1))
    calendar = read_calendar(project, 1, known)
    assert [(site, day[-1], *rest) for site, day, *rest in calendar.sheet().rows] == [
        ("Pond", "1", 1, f"{2 / 3600:.6f}", 0, 0, 0),
        ("Pond", "2", 1, f"{3 / 3600:.6f}", 0, 0, 0),
        ("Pond", "3", 0, "0.000000", 0, 0, 0),
        ("Pond", "4", 4, f"{62 / 3600:.6f}", 1, 1, 1),
        ("Wood", "2", 1, f"{1 / 3600:.6f}", 0, 0, 0),
        ("Wood", "3", 0, "0.000000", 0, 0, 0),
    ]
    exported = CliRunner().invoke(cli, ["export", str(project.path), "calendar"]).stdout
    assert "Pond,2024-05-04,4,0.017222,1,1,1,My recordings" in exported
    assert (calendar.gaps, calendar.unmeasured, calendar.troubled("silent")) == (2, 0, [2])


def test_lone_recordings_are_stretched_to_be_legible_but_a_run_does_not_hide_its_gap(
    tmp_path, project
):
    run = [f"04{minute:02}00" for minute in range(40)]
    times = ["020000", *run, "220000"]
    add_paths(project, [record(tmp_path / f"A_20240502_{at}.wav", 1) for at in times])
    day = days.day_spectrogram(current_recordings(project, 1), "A", date(2024, 5, 2))
    minutes = np.bincount(day.on_clock(widened=True) + 1)[1:] / 6
    assert minutes.tolist() == [30, *[1] * 40, 30]
    assert (day.on_clock(widened=False) >= 0).sum() == len(times)


def test_a_day_is_drawn_on_the_clock_and_read_only_once(tmp_path, project, monkeypatch):
    tone = hiss(30, RATE_HZ, 0.01)
    tone[10 * RATE_HZ : 20 * RATE_HZ] += sine(1000, 10, RATE_HZ, 0.3)
    files = [record(tmp_path / f"A_{t}.wav", 30) for t in ("20240501_235950", "20240502_050000")]
    files += [record(tmp_path / "A_20240502_051000.wav", samples=tone)]
    files += [
        record(tmp_path / name, 30) for name in ("A_20240502_052000.wav", "B_20240502_053000.wav")
    ]
    add_paths(project, files)
    known = current_recordings(project, 1)
    day = days.day_spectrogram(known, "A", date(2024, 5, 2))
    shown = day.on_clock(widened=False)
    expected = [0, 1, *(first + n for first in (1800, 1860, 1920) for n in range(3))]
    assert np.flatnonzero(shown >= 0).tolist() == expected
    with open_audio(files[2]) as reader:
        _, power = welch(reader.read(80_000, 80_000)[0], nperseg=512, noverlap=0, detrend=False)
    assert np.std(day.picture(shown)[1:-1, 1861] - 10 * np.log10(power[2:-1])) < 0.05
    assert day.moment(shown, 5) == (known[0], 10)
    assert day.moment(shown, 18_615) == (known[2], 10)
    assert day.moment(shown, 18_900) is None
    assert day.moment(widened := day.on_clock(widened=True), 18_900) == (known[2], 10)
    assert day.clock_s(widened, known[2].id, 15) == 18_900

    monkeypatch.setattr(days, "open_audio", None)
    again = days.day_spectrogram(known, "A", date(2024, 5, 2))
    np.testing.assert_array_equal(again.spectra, day.spectra)


def test_checking_the_files_keeps_no_second_copy_of_unchanged_recordings(tmp_path, project):
    add_paths(project, card(tmp_path / "Pond"))
    first, second = current_recordings(project, 1)[:2]
    earlier = {first.id: first, second.id: second._replace(title="outdated")}
    again = current_recordings(project, 1, earlier=earlier)
    assert again[0] is first
    assert again[1] == second
