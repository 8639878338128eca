import csv
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagstudio.errors import FileError
from tagstudio.formats.annotations.annotated import Annotated, confidence_of
from tagstudio.formats.annotations.files import FORMATS, read_annotations
from tagstudio.formats.datasets import read_dataset
from tagstudio.formats.tables import write_rows
from tagstudio.formats.text import text_file
from tagstudio.segments import Segment

RATE_HZ = 32_000
FORMULAS = ["=1+1", "+cmd", "-ish", "@home", '"=A1"', "'=quoted"]
LABELS = [
    *FORMULAS,
    "NA",
    "007",
    "R&B",
    "<b>",
    "鳥",
    "Mönch",
    "A÷",
    "a,b;c",
    "-1",
    "'tis",
    "total",
    "\\",
]
BOXES = (
    Segment(0.5, 1.25, 1000, 4000, "wren", 0),
    Segment(2.0, 2.5, 300.5, 900, "owl", 0, {"Confidence": "0.75"}),
)

words = st.sampled_from(LABELS) | st.text(st.characters(categories="LMNPS"), max_size=8)


@st.composite
def boxes(draw):
    first, length = draw(st.integers(0, 10**9)), draw(st.integers(0, 10**6))
    low, height = draw(st.integers(0, 32_000)), draw(st.integers(1, 32_000))
    return Segment(
        *(first / RATE_HZ, (first + length) / RATE_HZ, low / 4, (low + height) / 4),
        label=draw(words),
        channel=draw(st.integers(0, 3)),
        extra={"Notes": draw(words), "Confidence": str(draw(st.integers(0, 100)) / 100)},
    )


def recording(segments, file="dawn.wav", seconds=40_000.5):
    return Annotated(file, tuple(segments), seconds, RATE_HZ)


def export(folder, to, files):
    path = folder / f"dawn{FORMATS[to].suffix}"
    FORMATS[to].write(path, files)
    return path


def raven_rows(folder, files):
    with export(folder, "raven", files).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.mark.parametrize("to", FORMATS)
@given(st.lists(boxes(), max_size=4))
def test_a_round_trip_keeps_what_the_format_holds(tmp_path, to, segments):
    (back,) = read_annotations(export(tmp_path, to, [recording(segments)]))
    if to in ("audacity", "svl"):
        segments = [replace(segment, channel=None, extra={}) for segment in segments]
    assert list(back.segments) == segments


@pytest.mark.parametrize("to", ["raven", "csv"])
@given(st.lists(st.lists(boxes(), min_size=1, max_size=2), min_size=2, max_size=3))
def test_a_round_trip_of_several_recordings(tmp_path, to, groups):
    files = [recording(group, f"site {n}/鳥.wav") for n, group in enumerate(groups)]
    back = read_annotations(export(tmp_path, to, files))
    assert [(f.file, f.segments) for f in back] == [(f.file, f.segments) for f in files]


@pytest.mark.parametrize("to", FORMATS)
@pytest.mark.parametrize("label", LABELS)
def test_a_label_stays_as_typed(tmp_path, to, label):
    (back,) = read_annotations(export(tmp_path, to, [recording([Segment(1, 2, label=label)])]))
    assert [segment.label for segment in back.segments] == [label]


@pytest.mark.parametrize("to", ["audacity", "csv", "jams", "svl"])
def test_no_band_stays_no_band(tmp_path, to):
    segments = (Segment(1, 1), Segment(2, 3, label="a"))
    assert read_annotations(export(tmp_path, to, [recording(segments)]))[0].segments == segments


@pytest.mark.parametrize(("to", "separator"), [("raven", "\t"), ("audacity", "\t"), ("csv", ",")])
def test_no_cell_is_a_formula(tmp_path, to, separator):
    labels = [*FORMULAS, "a\t=1", "a\n=1", "a\r=1"]
    segments = [Segment(1, 2, label=label, extra={label: label}) for label in labels]
    with export(tmp_path, to, [recording(segments)]).open(newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert "'=1+1" in cells
    assert [cell for cell in cells if cell.startswith(tuple("=+-@"))] == []


def test_an_exported_label_table_reads_back(tmp_path):
    rows = [(f"-{number}.wav", label) for number, label in enumerate(FORMULAS)]
    with text_file(tmp_path / "labels.csv") as file:
        write_rows(file, [("file", "labels"), *rows])
    assert [(e.name, *e.labels.present) for e in read_dataset(tmp_path).examples] == rows


def test_raven_times_count_recordings_without_rows(tmp_path):
    files = [recording([], "a.wav", 60.25), recording([], "b.wav", 10), recording(BOXES, "c.wav")]
    row = raven_rows(tmp_path, files)[0]
    assert [row[title] for title in ("Begin Time (s)", "File Offset (s)", "Begin File")] == [
        "70.75",
        "0.5",
        "c.wav",
    ]
    with pytest.raises(FileError, match=r"length of b\.wav is unknown"):
        raven_rows(tmp_path, [files[0], replace(files[1], seconds=None), files[2]])


def test_raven_bands_end_at_the_nyquist_frequency(tmp_path):
    rows = raven_rows(tmp_path, [recording([Segment(0, 1), Segment(0, 1, 100, 99_000)])])
    assert [row["High Freq (Hz)"] for row in rows] == ["16000.0", "16000.0"]


def test_columns_that_restate_the_position_never_go_stale(tmp_path):
    source = tmp_path / "in.txt"
    source.write_text(
        "Selection,Begin Time (s),End Time (s),Begin File,File Offset (s),Delta Time (s),"
        "Begin Clock Time,Peak Time (s),Begin Sample (samples),Notes\n"
        "7,101,102,b.wav,1,1,6:00:01,101.5,808000,faint\n"
    )
    (box,) = read_annotations(source)[0].segments
    edited = [box, replace(box, start_s=5, end_s=8)]
    rows = raven_rows(tmp_path, [recording([], "a.wav", 10), recording(edited, "b.wav")])
    titles = ["Selection", "File Offset (s)", "Delta Time (s)", "Begin Clock Time", "Peak Time (s)"]
    assert [[row[title] for title in (*titles, "Notes")] for row in rows] == [
        ["7", "1.0", "1.0", "6:00:01", "11.5", "faint"],
        ["8", "5.0", "3.0", "", "", "faint"],
    ]
    assert "Begin Sample (samples)" not in rows[0]


@pytest.mark.parametrize("to", ["raven", "csv"])
def test_a_further_column_cannot_take_the_place_of_a_fixed_one(tmp_path, to):
    extra = {"label": "x", "Annotation": "y", "start": "9", "Begin File": "other.wav"}
    path = export(tmp_path, to, [recording([Segment(1, 2, label="wren", extra=extra)])])
    (back,) = read_annotations(path)
    assert (back.segments[0].label, back.segments[0].start_s) == ("wren", 1)
    assert back.file.startswith("dawn")
    assert sorted(back.segments[0].extra.values()) == ["9", "x", "y"]


@pytest.mark.parametrize("to", [name for name, kind in FORMATS.items() if not kind.many_files])
def test_a_format_for_one_recording_refuses_two(tmp_path, to):
    with pytest.raises(FileError, match="one recording, not 2"):
        export(tmp_path, to, [recording(BOXES), recording(BOXES, "b.wav")])
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("to", ["raven", "audacity"])
def test_crowsetta_reads_the_same_boxes(tmp_path, to):
    formats = pytest.importorskip("crowsetta").formats.bbox
    reader = formats.Raven if to == "raven" else formats.AudBBox
    found = reader.from_file(export(tmp_path, to, [recording(BOXES)])).to_bbox()
    assert [(b.onset, b.offset, b.low_freq, b.high_freq, b.label) for b in found] == [
        (s.start_s, s.end_s, s.low_hz, s.high_hz, s.label) for s in BOXES
    ]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_jams_validates_the_export_and_may_reorder_it(tmp_path):
    path = export(tmp_path, "jams", [recording(BOXES[::-1], seconds=12.5)])
    jam = pytest.importorskip("jams").load(str(path), validate=True, strict=True)
    assert jam.file_metadata.duration == 12.5
    assert list(jam.search(namespace="tag_open")[0].data) == [
        (s.start_s, s.seconds, s.label, confidence_of(s)) for s in BOXES
    ]
    jam.save(str(path))
    assert read_annotations(path) == [recording(BOXES, seconds=12.5)]


@pytest.mark.parametrize("to", ["raven", "csv"])
def test_real_raven_tables_survive_a_round_trip(real_data, tmp_path, to):
    def facts(files):
        return [
            (round(s.start_s, 6), round(s.end_s, 6), s.low_hz, s.high_hz, s.label, set(s.extra))
            for file in files
            for s in file.segments
        ]

    tables = sorted(real_data.glob("formats/raven/**/*.txt"))
    assert len(tables) == 6
    for table in tables:
        files = [replace(file, seconds=100) for file in read_annotations(table)]
        assert facts(read_annotations(export(tmp_path, to, files))) == facts(files)
