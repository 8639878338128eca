"""Tables from no known tool: read by their titles, or asked about. And rows that are bad."""

import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagstudio.errors import FileError
from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.annotations.columns import AnnotationColumnsError
from tagstudio.formats.annotations.files import is_annotation_file, read_annotations
from tagstudio.formats.annotations.table_files import preview_table
from tagstudio.segments import Segment

WREN = [Annotated("a.wav", (Segment(0.5, 1.25, 2200, 8600, "wren"),))]


@pytest.fixture
def write(tmp_path):
    def write(*lines, name="dawn.csv"):
        """`|` stands for a tab."""
        path = tmp_path / name
        path.write_text("".join(f"{line}\n" for line in lines).replace("|", "\t"), "utf-8")
        return path

    return write


@pytest.mark.parametrize(
    "lines",
    [
        ["audio_file,start_ms,end_ms,fmin_khz,fmax_khz,class", "a.wav,500,1250,2.2,8.6,wren"],
        ["File,Offset (s),Duration (ms),Min Freq,Max Freq,Tag", "a.wav,.5,750,2200,8600,wren"],
        ["file,start,end,low,high,label", ",ms,(ms),kHz,[khz],", "a.wav,500,1250,2.2,8.6,wren"],
        ["file,start,end,low,high,label", "a.wav,500 ms,1.25s,2.2 kHz,8600 hz,wren"],
        ["file,start,end,low,high,label", ",-,-,---,-,", "a.wav,0.5,1.25,2200,8600,wren"],
        ["fileName,onset,offset,lowFreqKHz,highFreqKHz,label", "a.wav,0.5,1.25,2.2,8.6,wren"],
        [
            "Begin.File,Begin.Time..s.,Delta.Time..s.,Low.Freq..kHz.,High.Freq..kHz.,Species",
            "a.wav,0.5,0.75,2.2,8.6,wren",
        ],
    ],
)
def test_usual_titles_are_read_in_their_units(write, lines):
    path = write(*lines)
    assert is_annotation_file(path)
    assert read_annotations(path) == WREN


@pytest.mark.parametrize(
    ("titles", "cells", "file"),
    [
        ("folder,file", "north,a.wav", "north/a.wav"),
        ("path,filename", "D:\\north\\,a.wav", "D:\\north\\a.wav"),
        ("filename,path", "a.wav,north/a.wav", "north/a.wav"),
        ("folder,file", "north,north/a.wav", "north/a.wav"),
        ("recording,sound_file", "7,a.wav", "a.wav"),
    ],
)
def test_a_recording_keeps_its_folder(write, titles, cells, file):
    assert read_annotations(write(f"{titles},start,end", f"{cells},1,2"))[0].file == file


@pytest.mark.parametrize(
    ("lines", "roles"),
    [
        (["start,end,Art", "1,2,Amsel"], {"label"}),
        (["Begin Time (s)|End Time (s)|Notes|Vogelart", "1|2|windy|Amsel"], {"label"}),
        (["Datei,start,end,label", "a.wav,1,2,wren"], {"file"}),
        (["clip_file,start,end,label", "first,1,2,wren"], {"file"}),
        (["Aufnahme,start,end,label", "POND_20240501_050000,1,2,wren"], {"file"}),
        (["Aufnahme,start,end,label", "beside,1,2,wren"], {"file"}),
        (["start,end,Unten (kHz),Oben (kHz)", "1,2,2.2,8.6"], {"low_hz", "high_hz"}),
        (["start,end,freq1,freq2", "1,2,2200,8600"], {"low_hz", "high_hz"}),
        (["start,end,low_freq,high_freq", "1,2,22,86"], {"low_hz", "high_hz"}),
        (["file,start_sample,end_sample", "a.wav,100,900"], {"start", "end"}),
        (["start,end", "2024-05-01 05:00:00,2024-05-01 05:00:03"], {"start"}),
        (
            ["Survey", "", "Datei;Von;Bis;Art", "a.wav;0,5;1,5;Amsel"],
            {"file", "start", "end", "label"},
        ),
        (["a.wav,0.5,1.5,wren", "a.wav,2.5,3.0,owl"], {"file", "start", "end", "label"}),
        (["0.5|1.5|2200|8600|wren", "2.5|3.0|900|1200|owl"], {"start", "end", "label"}),
    ],
)
def test_a_column_that_may_matter_is_asked_about(write, lines, roles):
    write(name="beside.wav")
    path = write(*lines)
    assert is_annotation_file(path)
    with pytest.raises(AnnotationColumnsError, match="The columns are “") as caught:
        read_annotations(path)
    assert set(pickle.loads(pickle.dumps(caught.value)).roles) == roles


def test_chosen_columns_and_units(write):
    path = write("Datei;Von;Dauer;Unten;Oben (kHz);Art", "a.wav;500;0,75;2,2;8,6;wren")
    columns = {"file": "Datei", "start": "von:ms", "duration": "Dauer", "label": "Art"}
    with pytest.raises(AnnotationColumnsError, match="“Unten” could be in Hz or in kHz"):
        read_annotations(path, columns | {"low_hz": "Unten", "high_hz": "Oben (kHz)"})
    assert (
        read_annotations(path, columns | {"low_hz": "Unten:kHz", "high_hz": "Oben (kHz)"}) == WREN
    )


def test_a_table_without_a_header_loses_no_row(write):
    titles = (f"Column {n}" for n in range(1, 7))
    columns = dict(zip(("start", "end", "low_hz", "high_hz", "label", "file"), titles, strict=True))
    assert read_annotations(write("0.5|1.25|2200|8600|wren|a.wav"), columns) == WREN


def test_a_column_that_has_no_role_is_kept(write):
    path = write("start,end,Art,Datei", "1,2,Amsel,a.wav")
    assert read_annotations(path, {"label": "none", "file": "none"}) == [
        Annotated("dawn", (Segment(1, 2, extra={"Art": "Amsel", "Datei": "a.wav"}),))
    ]


@pytest.mark.parametrize(
    ("columns", "extra"),
    [
        ({"score": "Sicher:%"}, {"Confidence": "0.80", "Confidence 2": "0.5"}),
        ({"score": "none"}, {"Sicher": "80", "Rating": "0.5"}),
    ],
)
def test_only_the_chosen_score_is_the_confidence(write, columns, extra):
    path = write("start,end,Sicher,Confidence", "1,2,80,0.5")
    assert read_annotations(path, columns)[0].segments[0].extra == extra


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"label": "Species"}, "no column “Species” for the label"),
        ({"start": "start:kHz"}, "Its units are s, ms, min"),
        ({"label": "Art", "file": "Art"}, "cannot be both the label and the recording"),
        ({"start": "none", "end": "end"}, "An end needs a start"),
    ],
)
def test_a_wrong_choice_is_explained(write, columns, message):
    with pytest.raises(AnnotationColumnsError, match=message):
        read_annotations(write("start,end,Art", "1,2,Amsel"), columns)


@pytest.mark.parametrize("title", ["scientific_name", "Latin name", "species"])
def test_the_common_name_is_the_label(write, title):
    (file,) = read_annotations(write(f"start,end,{title},common_name", "1,2,Strix aluco,Owl"))
    assert file.segments == (Segment(1, 2, label="Owl", extra={"Scientific name": "Strix aluco"}),)


def test_the_further_columns_of_our_exports_are_never_a_label_or_a_file(write):
    extra = {"source": "a.wav", "score": "0.5", "verdict": "unsure", "collection": "Woods"}
    extra |= {"site": "POND_20240501_050000", "clock": "2024-05-01T05:00:01", "audio_id": "ab12"}
    path = write(",".join(["start", "end", *extra]), ",".join(["1", "2", *extra.values()]))
    assert read_annotations(path) == [Annotated("dawn", (Segment(1, 2, extra=extra),))]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["file,label,probability", "a.wav,owl,0.9"], True),
        (["file,label,score", "a.wav,jazz,4"], False),
        (["file,label,duration", "a.wav,jazz,30.5"], False),
        (["file,label,valence,arousal", "a.wav,jazz,0.1,0.5", "b.wav,pop,0.2,0.6"], False),
        (["file,genre,start_year,end_year", "a.wav,jazz,1950,1960"], False),
        (["file,wren,owl", "a.wav,0,1", "b.wav,0,1"], False),
        (["label,source,date,searched_hours,confirmed", "owl,me,2024-05-01,1.5,2"], False),
    ],
)
def test_a_table_without_times_is_one_of_annotations_only_with_a_models_scores(
    write, lines, expected
):
    assert is_annotation_file(write(*lines)) == expected


LAYER = """<sv><model sampleRate="1" type="sparse" dataset="0"/><dataset id="0">
<point frame="-1"/><point frame="3" duration="1" label="owl"/></dataset></sv>"""
TAGS = [{"time": time, "duration": 1, "value": "owl"} for time in (-1, 3)]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["-0.25|1|wren", "\\|100|200", "3|4|owl"], "Line 1: the start is -0.25"),
        (["3|4|owl", "-0.25|1|wren", "\\|100|200"], "Line 2: the start is -0.25"),
        (["1|2|wren", "\\|200|100", "3|4|owl"], "Line 2: the high frequency"),
        (["start,end,label", "2,1,wren", "3,4,owl"], "Line 2: the end, 1, is before"),
        (["start,end,label", "1,2,wren, song", "3,4,owl"], "Line 2: it has 4 cells"),
        (["file,start,end,label", ",1,2,wren", "a.wav,3,4,owl"], "Line 2: it names no file"),
        (["file,start,end,label", "b.wav,x,2,wren", "a.wav,3,4,owl"], "Line 2: the start is “x”"),
        (["Begin Time (s)|End Time (s)|Species", "-1|2|wren", "3|4|owl"], "Line 2: the start"),
        ([LAYER], "Line 2: frame is -1"),
        ([json.dumps({"annotations": [{"namespace": "tag_open", "data": TAGS}]})], "Observation 1"),
    ],
)
def test_one_bad_row_is_named_and_the_rest_is_read(write, lines, cause):
    path = write(*lines)
    assert is_annotation_file(path)
    (file,) = read_annotations(path)
    assert file.segments == (Segment(3, 4, label="owl"),)
    assert len(file.problems) == 1
    assert file.problems[0].startswith(cause)


def test_a_file_of_mostly_bad_rows_is_refused(write):
    beats = write("0.5|1", "1.0|2", "3.5|3", "4.5|4", "5.0|1", "5.5|2")
    with pytest.raises(FileError, match=r"Most rows cannot be read\. Line 3"):
        read_annotations(beats)


def test_the_folder_is_offered_while_the_file_is_in_doubt(write):
    known = preview_table(write("folder,Datei,start,end", "north,a.wav,1,2")).known
    assert (known["folder"], "file" in known) == (("folder", ""), False)


TITLES = [
    *("file", "start", "end", "start_time", "end_time", "IN FILE", "OFFSET", "DURATION", "AUTO ID"),
    *(
        "Begin Time (s)",
        "End Time (s)",
        "Begin File",
        "labels",
        "low_f",
        "high_f",
        "score",
        "",
        "x",
    ),
]
CELLS = ["", "1", "2.5", "-1", "1e999", "0,5", "a.wav", "NA", "[]", '"', "Total", "1:30", "50%"]


@given(
    st.lists(st.sampled_from(TITLES), max_size=8),
    st.lists(st.lists(st.sampled_from(CELLS), max_size=8), max_size=4),
    st.sampled_from(",;\t"),
)
def test_any_grid_of_cells_gives_annotations_or_a_message(tmp_path, titles, rows, separator):
    (path := tmp_path / "a.csv").write_text("\n".join(map(separator.join, [titles, *rows])))
    is_annotation_file(path)
    try:
        assert read_annotations(path)
    except FileError as error:
        assert error.cause
