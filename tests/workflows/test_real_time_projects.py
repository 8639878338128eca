"""A time-expanded recording has real times in a project, and the file's own in Raven's tables."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tagstudio.files import stamp_of
from tagstudio.formats.annotations.files import FORMATS, read_annotations
from tagstudio.project import boxes, recordings, scans
from tagstudio.project.store import Project
from tagstudio.workflows.adding import add_paths
from tagstudio.workflows.annotation_export import boxes_to_export, write_together
from tagstudio.workflows.audio_files import current_recordings
from tagstudio.workflows.boxes import measure_boxes
from tests.audio.test_real_time import expanded

REAL, STORED = (0.4, 0.5, 35_000, 45_000), (4, 5, 3500, 4500)


def edges(segment):
    return pytest.approx((segment.start_s, segment.end_s, segment.low_hz, segment.high_hz))


def test_a_box_comes_in_and_goes_out_on_its_sound(tmp_path):
    header = "Begin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)\tSpecies"
    (tmp_path / "bat.txt").write_text(f"{header}\n4\t5\t3500\t4500\tbat")
    with Project(tmp_path / "a.tagstudio") as project:
        add_paths(project, [expanded(tmp_path)])
        known = current_recordings(project, 1)
        measure_boxes(project, 1)
        (box,) = boxes.boxes_in(project, 1)
    assert edges(box.segment) == REAL
    assert box.measurements.peak_hz == pytest.approx(40_000, rel=0.01)
    write_together(tmp_path / "out.txt", FORMATS["raven"], boxes_to_export(known, lambda _: [box]))
    assert edges(read_annotations(tmp_path / "out.txt")[0].segments[0]) == STORED


def test_a_table_in_real_time_is_known_by_its_band(tmp_path):
    header = "id,det_prob,start_time,end_time,high_freq,low_freq,class,class_prob"
    (tmp_path / "bat.wav.csv").write_text(f"{header}\n0,0.9,0.4,0.5,45000,35000,Myotis,0.8")
    with Project(tmp_path / "a.tagstudio") as project:
        add_paths(project, [expanded(tmp_path)])
        found = scans.read_windows(project, 1, {1})["Myotis"]
    assert [(d.start_s, d.end_s, *d.band_hz) for d in found] == [REAL]


def test_what_format_1_stored_stays_on_its_sound(tmp_path):
    audio = expanded(tmp_path)
    path = shutil.copy(Path(__file__).parents[1] / "released/format-1/project.tagstudio", tmp_path)
    with closing(sqlite3.connect(path)) as db, db:
        facts = "path = ?, stamp = ?, seconds = 10, rate_hz = 25600"
        db.execute(f"UPDATE recordings SET {facts} WHERE id = 11", (str(audio), stamp_of(audio)))
        db.execute("UPDATE boxes SET (start_s, end_s, low_hz, high_hz) = (?, ?, ?, ?)", STORED)
    for _ in range(2):
        with Project(Path(path)) as project:
            current_recordings(project, 1)
            assert recordings.recordings_by_id(project, [11])[0].seconds == pytest.approx(1)
            assert edges(boxes.boxes_of(project, 11)[0].segment) == REAL
            assert scans.read_verdicts(project, 1)[0].end_s == pytest.approx(0.1)
