"""Exports, `convert` and imports give the same rows when they outgrow memory, in little of it."""

import json
import tracemalloc
from functools import partial

import pytest

from tagstudio import spool
from tagstudio.errors import FileError
from tagstudio.formats import text
from tagstudio.formats.annotations.files import FORMATS, read_annotations
from tagstudio.pipeline.convert import convert_annotations
from tagstudio.project import boxes, recordings
from tagstudio.project.store import Project
from tagstudio.workflows import examining
from tagstudio.workflows.adding import add_paths
from tagstudio.workflows.annotation_export import boxes_to_export
from tagstudio.workflows.audio_files import current_recordings
from tagstudio.workflows.project_tables import table_rows, write_table
from tests.support import hiss, write_wav

RAVEN = "Selection\tView\tBegin Time (s)\tEnd Time (s)\tAnnotation\tNotes\n"


@pytest.fixture(autouse=True)
def _little_memory(monkeypatch):
    monkeypatch.setattr(spool, "ITEMS_IN_MEMORY", 50)
    monkeypatch.setattr(boxes, "_BOXES_PER_PAGE", 4)
    monkeypatch.setattr(text, "_BLOCK_BYTES", 4096)


def raven_table(path, count):
    """Each selection in two views, and with gaps in the numbers."""
    rows = (
        f"{2 * n + 1}\t{view} 1\t{n}\t{n + 1}\twren\t{note}\n"
        for n in range(count)
        for view, note in (("Waveform", n), ("Spectrogram", ""))
    )
    path.write_text(RAVEN + "".join(rows))
    return path


def test_converting_takes_far_less_memory_for_a_row_than_a_segment_would(tmp_path):
    def peak_bytes(count):
        source = raven_table(tmp_path / "a.txt", count)
        tracemalloc.start()
        try:
            convert_annotations(source, tmp_path / f"{count}.txt", "raven")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak_bytes(6000) - peak_bytes(3000) < 3000 * 150
    (back,) = read_annotations(tmp_path / "3000.txt")
    assert [s.extra for s in back.segments] == [
        {"Selection": str(2 * n + 1), "Notes": str(n)} for n in range(3000)
    ]


def test_jams_is_laid_out_as_the_json_module_would(tmp_path):
    source = tmp_path / "a.csv"
    source.write_text("start,end,label,Source\n0,1,[],[]\n1,2,{},b\n2,3,鳥,[]\n", "utf-8")
    convert_annotations(source, tmp_path / "a.jams", "jams")
    written = (tmp_path / "a.jams").read_text()
    assert written == json.dumps(json.loads(written), indent=2) + "\n"
    assert [s.label for s in read_annotations(tmp_path / "a.jams")[0].segments] == [
        "[]",
        "鳥",
        "{}",
    ]


def test_an_accent_far_into_a_table_decides_its_encoding(tmp_path):
    rows = "start,end,label\n" + "0,1,wren\n" * 2000 + "1,2,Mönch\n"
    for encoding in ("cp1252", "utf-8", "utf-16"):
        (tmp_path / "a.csv").write_text(rows, encoding)
        assert read_annotations(tmp_path / "a.csv")[0].segments[-1].label == "Mönch"


def test_a_fault_on_the_last_line_leaves_nothing_written(tmp_path):
    (source := tmp_path / "a.csv").write_text("start,end,label\n" + "0,1,a\n" * 2000 + '1,2,"b\n')
    with pytest.raises(FileError, match="Line 2002"):
        convert_annotations(source, tmp_path / "a.txt", "raven")
    assert not list(tmp_path.glob("*a.txt")) + list(tmp_path.glob(".*partial*"))


def test_boxes_that_begin_together_are_all_exported_in_order(tmp_path):
    rows = [(n % 2, f"bird {n}") for n in range(21)]
    lines = "".join(f"{start_s},2,{label}\n" for start_s, label in rows)
    (tmp_path / "a.csv").write_text(f"start,end,label\n{lines}")
    with Project(tmp_path / "a.tagstudio") as project:
        add_paths(project, [write_wav(tmp_path / "a.wav", hiss(3))])
        files = boxes_to_export(current_recordings(project, 1), partial(boxes.iter_boxes, project))
        FORMATS["csv"].write(tmp_path / "out.csv", files)
    (back,) = read_annotations(tmp_path / "out.csv")
    assert [(s.start_s, s.label) for s in back.segments] == sorted(rows, key=lambda row: row[0])


def test_detections_come_in_order_of_time_and_audio_is_examined_once(tmp_path, monkeypatch):
    examined, examine = [], examining.examine
    monkeypatch.setattr(examining, "examine", lambda path: examined.append(path) or examine(path))
    rows = [(n / 10, f"bird {n % 2}") for n in range(200)]
    lines = "".join(f"{start_s},{start_s + 0.05},{label},0.9\n" for start_s, label in rows[::-1])
    (tmp_path / "a.csv").write_text(f"start,end,label,confidence\n{lines}")
    write_wav(tmp_path / "a.wav", hiss(20))
    with Project(tmp_path / "a.tagstudio") as project:
        add_paths(project, [tmp_path / "a.csv"])
        _, *table = table_rows(project, "detections", recordings.list_collections(project))
    assert [(float(row[1]), row[3]) for row in table] == rows
    assert examined == [tmp_path / "a.wav"]


def test_an_export_opens_onto_audio_that_has_not_been_read_yet(tmp_path):
    audio = write_wav(tmp_path / "a.wav", hiss(3))
    (table := tmp_path / "in.csv").write_text("file,start,end,label\na.wav,0,1,wren\n")
    for name in ("first", "second"):
        with Project(tmp_path / f"{name}.tagstudio") as project:
            assert add_paths(project, [audio, table]).imported.boxes == 1
            table = tmp_path / f"{name}.csv"
            write_table(project, "boxes", recordings.list_collections(project), table)
