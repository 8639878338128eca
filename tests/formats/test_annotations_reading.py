import json
from pathlib import Path

import pytest

from tagstudio.errors import FileError
from tagstudio.formats.annotations.annotated import Annotated, confidence_of, implied_name
from tagstudio.formats.annotations.files import is_annotation_file, read_annotations
from tagstudio.segments import Segment

RAVEN = "Selection|View|Channel|Begin Time (s)|End Time (s)|Low Freq (Hz)|High Freq (Hz)"
CSV = "file,channel,start,end,low_hz,high_hz,label"
LAYER = """<sv><data>
<model id="1" sampleRate="8000" type="sparse" dataset="0" {}/>
<dataset id="0">
{}
</dataset></data></sv>"""


@pytest.fixture
def write(tmp_path):
    def write(*lines, name="dawn.txt", encoding="utf-8"):
        """`|` stands for a tab."""
        path = tmp_path / name
        path.write_bytes("".join(f"{line}\n" for line in lines).replace("|", "\t").encode(encoding))
        return path

    return write


def segments(path):
    return [segment for file in read_annotations(path) for segment in file.segments]


@pytest.mark.parametrize(
    "ending",
    [
        *(".Table.1.selections.txt", ".selections.txt", ".txt", ".BirdNET.selection.table.txt"),
        *(".BirdNET.results.csv", ".BirdNET.results.kaleidoscope.csv", ".BirdNET.results.r.csv"),
    ],
)
def test_a_table_is_named_after_its_recording(ending):
    assert implied_name(Path(f"7817.2308{ending}")) == "7817.2308"


def test_raven_columns_are_found_by_name_and_short_rows_are_filled(write):
    path = write(
        "End Time (s)|Species|Begin Time (s)|High Freq (Hz)|Low Freq (Hz)|Channel|distance|",
        "3|wren|1|4000|2000|2",
    )
    wren = Segment(1, 3, 2000, 4000, "wren", 1, {"distance": ""})
    assert read_annotations(path) == [Annotated("dawn", (wren,))]


@pytest.mark.parametrize(
    ("titles", "cells", "label"),
    [
        ("Annotation|Species", "|wren", "wren"),
        ("Species|Annotation", "wren|song", "song"),
        ("Peak Freq (Hz)|Notes", "3100|windy", ""),
        ("Annotation|Observer", "|Ada", ""),
        ("Annotation", '"chip" call', '"chip" call'),
    ],
)
def test_the_label_column(write, titles, cells, label):
    (found,) = segments(write(f"{RAVEN}|{titles}", f"1|Spectrogram 1|1|1|2|10|20|{cells}"))
    assert found.label == label


def test_quotes_in_tab_separated_labels(write):
    typed, saved = ['1|2|"chip', '3|4|5"'], ['1|2|"two', 'lines"', '3|4|"5"""']
    assert [segment.label for segment in segments(write(*typed))] == ['"chip', '5"']
    assert [segment.label for segment in segments(write(*saved))] == ["two\nlines", '5"']


def test_the_views_of_a_selection_are_one_segment_but_its_channels_are_not(write):
    path = write(
        f"{RAVEN}|Max Amp (U)|Peak Freq (Hz)|Annotation",
        "1|Waveform 1|1|1|2|10|20|900||wren",
        "1|Spectrogram 1|1|1|2|10|20||15|wren",
        "1|Spectrogram 1|2|1|2|10|20||16|wren",
    )
    assert [
        (s.channel, s.extra["Max Amp (U)"], s.extra["Peak Freq (Hz)"]) for s in segments(path)
    ] == [
        (0, "900", "15"),
        (1, "", "16"),
    ]


def test_a_sequence_gives_times_within_each_file(write):
    path = write(
        f"{RAVEN}|Begin Path|File Offset (s)|Peak Time (s)",
        r"1|Spectrogram 1|1|1.23456|2|10|20|D:\card\a.wav|1.2346|1.5",
        r"2|Spectrogram 1|1|125|126.5|10|20|D:\card\c.wav|5|126",
    )
    found = [
        (file.file, s.start_s, s.end_s, s.extra["Peak Time (s)"])
        for file in read_annotations(path)
        for s in file.segments
    ]
    assert found == [(r"D:\card\a.wav", 1.23456, 2, "1.5"), (r"D:\card\c.wav", 5, 6.5, "6.0")]


def test_birdnet_results_are_detections(write):
    path = write(
        "Start (s),End (s),Scientific name,Common name,Confidence,File",
        "3.0,6.0,Turdus merula,Eurasian Blackbird,0.81,a.wav",
    )
    (found,) = segments(path)
    assert (found.start_s, found.label, confidence_of(found)) == (3, "Eurasian Blackbird", 0.81)


def test_birdnet_marks_a_silent_recording_with_a_row(write):
    path = write(
        f"{RAVEN}|Common Name|Species Code|Confidence|Begin Path|File Offset (s)",
        "1|Spectrogram 1|1|0|3|0|15000|nocall|nocall|1.0|a.wav|0",
    )
    assert read_annotations(path) == [Annotated("a.wav", ())]


@pytest.mark.parametrize("text", ["", "high", "4", "nan"])
def test_a_persons_confidence_is_no_probability(text):
    assert confidence_of(Segment(0, 1, extra={"Confidence": text})) is None


def test_audacity_labels(write):
    path = write("1|2|a", "\\|100|200", "3|3|point", "4.5", "5|6", "\\|-1.000000|900", "7.5|old")
    assert segments(path) == [
        Segment(1, 2, 100, 200, "a"),
        Segment(3, 3, label="point"),
        Segment(4.5, 4.5),
        Segment(5, 6, None, 900),
        Segment(7.5, 7.5, label="old"),
    ]


@pytest.mark.parametrize(
    ("subtype", "point", "expected"),
    [
        ('subtype="box"', 'duration="8000" value="100" extent="50"', Segment(0.5, 1.5, 100, 150)),
        ('subtype="region"', 'duration="8000" value="0" label="a"', Segment(0.5, 1.5, label="a")),
        ("", 'value="2.5"', Segment(0.5, 0.5, extra={"Value": "2.5"})),
    ],
)
def test_sonic_visualiser_layers(write, subtype, point, expected):
    path = write(LAYER.format(subtype, f'<point frame="4000" {point}/>'), name="dawn.xml")
    assert read_annotations(path) == [Annotated("dawn", (expected,), rate_hz=8000)]


def test_jams_with_one_list_per_field(write):
    data = {"time": [1], "duration": [0.5], "value": [440], "confidence": [None]}
    jam = {"annotations": [{"namespace": "pitch_hz", "data": data}], "file_metadata": {}}
    expected = Segment(1, 1.5, label="440", extra={"Namespace": "pitch_hz"})
    assert segments(write(json.dumps(jam), name="a.jams")) == [expected]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "lines",
    [
        [CSV, "a.wav,1,0.5,1.25,1200,4500,Mönch"],
        [CSV.replace(",", ";").upper(), "a.wav;1;0,5;1,250;1.200;4.500,0;Mönch"],
        [CSV, 'a.wav,1.0,0:00.5,1.25,"1,200",4 500,Mönch', "Total,,0.5,1.25,,,"],
        ["Dawn survey", "", CSV, ",,,,,,", CSV, " a.wav, 1, .5, 1.25, 1200, 4500, Mönch", "# end"],
    ],
)
def test_tables_as_spreadsheets_save_them(write, lines, encoding):
    path = write(*lines, encoding=encoding)
    assert is_annotation_file(path)
    assert read_annotations(path) == [
        Annotated("a.wav", (Segment(0.5, 1.25, 1200, 4500, "Mönch", 0),))
    ]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([CSV, "a.wav,1,soon,2,,,x"], "Line 2: the start is “soon”. Write a number"),
        ([CSV, "a.wav,1,1,inf,,,x"], "Line 2: the end is “inf”"),
        ([CSV, "a.wav,1,-1,2,,,x"], "Line 2: the start is -1"),
        ([CSV, "", "a.wav,1,3,2,,,x"], "Line 3: the end, 2, is before the start, 3"),
        ([CSV, "a.wav,1,1,2,900,100,x"], "high frequency, 100, is below"),
        ([CSV, "a.wav,0,1,2,,,x"], "Line 2: the channel is 0"),
        ([CSV, "a.wav,1,1,2,,,wren, song"], "Line 2: it has 8 cells"),
        ([RAVEN, "1|Spectrogram 1|1|1|2|1,250|3000"], "could be 1.250 or 1250"),
        ([f"{RAVEN}|Begin File", "1||1|1|2|0|9|a.wav", "2||1|9|10|0|9|b.wav"], "File Offset"),
        ([RAVEN, "1 Spectrogram 1 1 2 3 10 20"], "Line 2: the start is empty"),
        (["1|2|a", "\\|low|3"], "Line 2: the low frequency is “low”"),
        ([LAYER.format("", '<point frame="x"/>')], "Line 4: frame is “x”"),
        ([LAYER.format("", "<point")], "Line 5 is not valid XML"),
        (['<!DOCTYPE sv [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]><sv>&b;</sv>'], "entity “a”"),
        (['{"annotations": [', "oops"], "Line 2 is not valid JSON"),
        (['{"annotations": [{"namespace": "beat", "data": [{"time": "x"}]}]}'], 'time is "x"'),
        (['{"annotations": ' + "[" * 100_000], "brackets hundreds deep"),
        (["file,labels", "a.wav,wren"], "No columns are known as start and end"),
        (["Notes from the field."], "Not a table of times"),
    ],
)
def test_bad_input_is_explained(write, lines, message):
    with pytest.raises(FileError) as caught:
        read_annotations(write(*lines))
    assert message in str(caught.value)


@pytest.mark.parametrize(
    "lines",
    [
        [],
        ["file,labels", "a.wav,wren"],
        ["file,labels,start,end", "a.wav,wren;robin,0,30"],
        ["audio/b020.wav|beach|b020"],
        ["001|beach"],
        ["0,1,0,0"],
        ["Notes from the field."],
        ["<html></html>"],
        ['{"name": "x"}'],
    ],
)
def test_other_text_is_not_taken_for_annotations(write, lines):
    assert not is_annotation_file(write(*lines))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
def test_a_long_table_is_recognised_from_its_head(write, encoding):
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    path = write(mark + CSV, *["a.wav,1,1,2,,,鳥鳥鳥鳥鳥鳥鳥"] * 2000, encoding=encoding)
    assert is_annotation_file(path)
    assert not is_annotation_file(path.with_name("missing.txt"))


@pytest.mark.parametrize(
    ("pattern", "recordings", "count", "last"),
    [
        ("formats/raven/MSD*", 1, 10, (15.8747, 16.07, 1246, "")),
        ("formats/raven/raven_with*", 1, 1, (1.8976, 4.1106, 1326.3, "CSWA")),
        ("formats/raven/multifile/*", 8, 25, (26.4334, 26.6334, 1036.3, "")),
        ("formats/raven/multiview/7817*", 1, 5, (48.2289, 51.9029, 344.6, "CE")),
        ("formats/raven/multiview/AMAR*", 1, 20, (62.6506, 62.7485, 0, "FS")),
        ("formats/audacity/405*", 1, 61, (28.3453, 29.1013, None, "E")),
        ("formats/audacity/spinetail*", 1, 18, (19.073, 19.4659, 4349.8101, "SP")),
        ("formats/sonic-visualiser/348*", 1, 1, (0.624, 16.0218, 448.616, "")),
        ("formats/sonic-visualiser/XC*", 1, 6, (11.1586, 12.739, 326.291, "")),
        ("formats/jams/*", 1, 34, (0, 40, None, "(poor sound quality)")),
        ("formats/birdnet/*.csv", 1, 73, (597, 600, None, "Barred Owl")),
        ("formats/birdnet/c/*", 1, 33, (96, 99, 150, "American Goldfinch")),
        ("boxes/spinetail*.txt", 1, 18, (19.073, 19.4659, 4349.8, "SP")),
    ],
)
def test_real_files(real_data, pattern, recordings, count, last):
    (path,) = real_data.glob(pattern)
    found = segments(path)
    assert is_annotation_file(path)
    assert (len(read_annotations(path)), len(found)) == (recordings, count)
    final = found[-1]
    assert (final.start_s, final.end_s, final.low_hz, final.label) == pytest.approx(last, abs=1e-4)


def test_real_boxes_and_an_empty_table(real_data):
    assert sum(len(segments(path)) for path in real_data.glob("boxes/*.txt")) == 54
    assert segments(real_data / "formats/raven/EmptyExample.Table.1.selections.txt") == []


def test_a_spreadsheet_error_in_the_first_column_is_no_comment(tmp_path):
    (path := tmp_path / "a.csv").write_text("start,end,label\n#DIV/0!,1,a\n# checked,,\n1,2,b\n")
    (file,) = read_annotations(path)
    assert file.problems == ("Line 2: the start is “#DIV/0!”. Write a number such as 12.5.",)
