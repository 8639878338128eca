"""Damaged and odd tables give a sound result, or an error in plain words."""

import json

import pytest

from tagstudio.errors import FileError
from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.annotations.files import FORMATS, read_annotations
from tagstudio.formats.annotations.titles import distinct
from tagstudio.formats.deployments import read_deployments
from tagstudio.formats.label_table import read_label_table
from tagstudio.segments import Segment

EXPORTED = "file,labels,audio id,complete,started,latitude,longitude\na.wav,owl,12ab,"
OBSERVED = {"time": 0, "duration": 1, "value": "owl", "confidence": None}
CALL = {"start_time": 0, "end_time": 1, "low_freq": 9, "class": "bat"}


@pytest.fixture
def write(tmp_path):
    def write(text):
        (path := tmp_path / "dawn.csv").write_text(text, "utf-8")
        return path

    return write


def jams(*observations, **more):
    return json.dumps({"annotations": [{"namespace": "tag_open", "data": observations, **more}]})


def boxed(**box):
    return jams(OBSERVED, sandbox={"tagstudio": [OBSERVED | box]})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (jams(data="inf"), 'data is "inf", not a list'),
        (jams(7), "Observation 1 of annotation 1 is not valid JAMS: it is 7, not an object"),
        (jams(data=dict.fromkeys(OBSERVED, (1,)) | {"time": []}), "differ in length"),
        (jams(OBSERVED).replace("0", "9" * 5000), "thousands of digits"),
        (boxed(low_hz=9, high_hz=1), "the wrong way round"),
        (boxed(columns=[1]), "columns is a list, not an object"),
        (json.dumps({"time_exp": 1e-320, "annotation": [CALL]}), "not a number from 0.001"),
        (json.dumps({"time_exp": 1, "annotation": [[]]}), "Call 1 of dawn is not valid"),
        (jams(OBSERVED | {"time": 9e9, "duration": 9e9}), "more than 300 years"),
        ("start,end\n1,9e9 min", "Line 2: it ends at 5.4e\\+11 s"),
        ("start,end,channel\n1,2,1e18", "Line 2: its channel is beyond"),
        ("1\t2\towl\n\\\t1\t9e11", "Line 1: it reaches 9e\\+11 Hz"),
        ('start,end,label\n1,2,"a"b', "Line 2 has a stray or unclosed quote, or"),
        ("start,end" + ",x" * 3000 + "\n1,2" * 2000, "The header has 3,002 columns"),
    ],
    ids=lambda text: text[:30],
)
def test_a_damaged_annotation_file_is_explained(write, monkeypatch, text, cause):
    monkeypatch.setattr("tagstudio.formats.tables._MOST_EXCESS_CELLS", 10_000)
    with pytest.raises(FileError, match=cause):
        read_annotations(write(text))


def test_json_escapes_that_are_no_characters_are_replaced(write):
    (file,) = read_annotations(write(jams(OBSERVED | {"value": "a\ud800\0"})))
    assert file.segments[0].label == "a\ufffd\ufffd"


@pytest.mark.parametrize("kind", FORMATS.values(), ids=FORMATS)
def test_late_times_and_columns_with_ravens_names_come_back(tmp_path, kind):
    extra = dict.fromkeys(("Begin Time", "End Time", "Low Freq", "High Freq", "File offset"), "7")
    written = Segment(1, 4e9, 100, 200, "owl", extra=extra)
    kind.write(path := tmp_path / f"a{kind.suffix}", [Annotated("a.wav", [written], None, 48_000)])
    (read,) = read_annotations(path)[0].segments
    assert (read.start_s, read.end_s, read.low_hz, read.high_hz) == (1, 4e9, 100, 200)


def test_many_equal_titles_are_numbered_in_one_pass():
    assert distinct(["a 3", "a", "A", "a", ""]) == ["a 3", "a", "A 2", "a 4", "Column"]
    assert distinct([""] * 16_384)[-1] == "Column 16384"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (EXPORTED + "maybe,,,", "Write complete as yes or no, not “maybe”"),
        (EXPORTED + "yes,9999-12-31,,", "Write started as"),
        (EXPORTED + "yes,,nan,1", "“nan” is not a latitude"),
        (EXPORTED + "yes,,1,181", "“181” is not a longitude"),
        ("a,b\n1,0,a.wav", "Line 2 has 3 cells"),
        (f"file,a{' ' * 100_000}b\na.wav,{'1' * 100_000}x", "No header row"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_damaged_label_table_is_explained(write, text, cause):
    with pytest.raises(FileError, match=cause):
        read_label_table(write(text))


@pytest.mark.parametrize(
    ("title", "cell", "cause"),
    [
        ("start", "9" * 30 + "/05/2026", "is not a date"),
        ("end", "99991231", "is not a date"),
        ("offset", "9" * 400 + ":00", "over a hundred years"),
        ("zone", "Europe/__init__/x", "not a known time zone"),
        ("position", "1" + " " * 100_000 + "x", "is not a position"),
    ],
    ids=lambda text: text[:10],
)
def test_a_damaged_deployment_is_explained(write, title, cell, cause):
    with pytest.raises(FileError, match=cause):
        read_deployments(write(f"site,{title}\nFen,{cell}"))


def test_a_table_past_the_limit_of_columns_is_refused(tmp_path):
    (path := tmp_path / "wide.csv").write_text("start,end,label" + ",x" * 20_000 + "\n1,2,wren\n")
    with pytest.raises(FileError, match=r"20,003 columns\. 20,000 is the most"):
        read_annotations(path)
