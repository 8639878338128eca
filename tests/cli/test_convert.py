from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from tagstudio.cli.main import cli
from tagstudio.formats.annotations.files import FORMATS, read_annotations

TWO_FILES = "file,start,end,label,Notes\nD:\\card\\a.wav,0.5,1,wren,faint\nb.wav,0.25,1,owl,\n"


@pytest.fixture(autouse=True)
def _tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("0.5\t1.0\twren\n\\\t100\t900\n")
    Path("two.csv").write_text(TWO_FILES)


def record(name, seconds=2):
    Path(name).parent.mkdir(exist_ok=True)
    soundfile.write(name, np.zeros(seconds * 8000), 8000)


def convert(line):
    return CliRunner().invoke(cli, ["convert", *line.split()], catch_exceptions=False)


@pytest.mark.parametrize("to", FORMATS)
def test_every_format_and_back(to):
    record("a.flac")
    between = f"a{FORMATS[to].suffix}"
    assert convert(f"a.txt out/{between} --to {to}").exit_code == 0
    assert convert(f"out/{between} back.csv --to csv --audio a.flac").exit_code == 0
    assert Path("back.csv").read_text().splitlines() == [
        "file,channel,start,end,low_hz,high_hz,label",
        f"a.flac,{'1' if to == 'raven' else ''},0.5,1.0,100.0,900.0,wren",
    ]


def test_a_layer_needs_the_rate():
    result = convert("a.txt a.svl --to svl")
    assert (result.exit_code, Path("a.svl").exists()) == (1, False)
    assert "--audio PATH or --rate HZ" in result.stderr
    assert convert("a.txt a.svl --to svl --rate 1000").exit_code == 0
    assert 'frame="500"' in Path("a.svl").read_text()


@pytest.mark.parametrize(("option", "seconds"), [("", 1), ("--seconds 60", 60)])
def test_jams_says_when_it_assumes_the_length(option, seconds):
    result = convert(f"a.txt a.jams --to jams {option}")
    assert read_annotations(Path("a.jams"))[0].seconds == seconds
    assert ("No audio found" in result.stderr) == (not option)


def test_a_raven_sequence_needs_the_lengths():
    record("card/a.flac", seconds=3)
    Path("tables").mkdir()
    Path("two.csv").rename("tables/two.csv")
    result = convert("tables/two.csv out.txt --to raven")
    assert (result.exit_code, Path("out.txt").exists()) == (1, False)
    assert "--seconds" in result.stderr
    assert convert("tables/two.csv out.txt --to raven --audio card").exit_code == 0
    assert Path("out.txt").read_text().splitlines()[2].split("\t")[3] == "3.25"


def test_several_recordings_go_to_a_folder():
    refused = convert("two.csv out.txt --to audacity")
    assert (refused.exit_code, "2 recordings" in refused.stderr) == (2, True)
    result = convert("two.csv out --to audacity")
    written = {path.name: path.read_text() for path in Path("out").iterdir()}
    assert written == {"a.txt": "0.5\t1.0\twren\n", "b.txt": "0.25\t1.0\towl\n"}
    assert "no place for them: Notes" in result.stderr


def test_recordings_of_one_name_stay_apart():
    Path("two.csv").write_text("file,start,end\nnorth/x.wav,1,2\nsouth/x.wav,3,4\n")
    assert convert("two.csv out/ --to audacity").exit_code == 0
    assert sorted(path.name for path in Path("out").iterdir()) == ["x (2).txt", "x.txt"]


def test_the_rest_is_written_when_one_recording_fails():
    record("b.wav")
    assert convert("two.csv out --to svl").exit_code == 1
    assert [path.name for path in Path("out").iterdir()] == ["b.svl"]


@pytest.mark.parametrize("out", ["a.txt", ".", "a.wav"])
def test_no_input_is_overwritten(out):
    record("a.wav")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert convert(f"a.txt {out} --to audacity").exit_code == 2
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_bad_input_is_named():
    Path("a.txt").write_text("1.0\t2.0\n3.0\t2.0\n")
    result = convert("a.txt a.csv --to csv")
    assert (result.exit_code, "a.txt: Line 2" in result.stderr) == (1, True)
    assert Path("a.csv").read_text().splitlines()[1:] == ["a,,1.0,2.0,,,"]


def test_a_flood_of_bad_rows_is_counted():
    record("a.wav")
    Path("a.txt").write_text("1.0\t2.0\n" * 50 + "-1.0\t2.0\n" * 50)
    result = convert("a.txt a.csv --to csv")
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 21)
    assert "30 more rows" in result.stderr


def test_unknown_columns_are_named_and_can_be_given():
    Path("t.csv").write_text("Datei;Von;Bis;Art, Name\nb.wav;500;1250;Amsel\n")
    result = convert("t.csv out.csv --to csv")
    assert (result.exit_code, Path("out.csv").exists()) == (1, False)
    assert "“Datei”, “Von”, “Bis”, “Art, Name”" in result.stderr
    assert "--columns start=TITLE,end=TITLE,file=TITLE,label=TITLE" in result.stderr
    options = ["--columns", "label=Art, Name,file=datei", "--columns", "start=Von:ms,end=Bis:ms"]
    result = CliRunner().invoke(cli, ["convert", "t.csv", "out.csv", "--to", "csv", *options])
    assert result.exit_code == 0
    assert Path("out.csv").read_text().splitlines()[1:] == ["b.wav,,0.5,1.25,,,Amsel"]


@pytest.mark.parametrize("columns", ["label", "label=", "colour=Notes", "end=start,end=end"])
def test_a_malformed_columns_option_is_wrong_usage(columns):
    assert convert(f"two.csv out.csv --to csv --columns {columns}").exit_code == 2


def test_a_result_for_a_whole_recording_spans_it():
    record("a.wav", seconds=3)
    Path("t.csv").write_text("file,species,Confidence\na.wav,owl,0.75\nb.wav,owl,0.50\n")
    result = convert("t.csv out.csv --to csv")
    assert Path("out.csv").read_text().splitlines()[1:] == [
        "a.wav,,0.0,3.0,,,owl,0.75,",
        "b.wav,,0.0,0.0,,,owl,0.50,yes",
    ]
    assert "No audio found for b.wav" in result.stderr
