"""`add`, `scan`, `export` and `check`, and what they promise about a person's work."""

import csv
import io
import os
import shutil
import unicodedata
from pathlib import Path

import pytest
import soundfile
from click.testing import CliRunner

import tagstudio
from tagstudio.cli.main import cli
from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.model_file import save_model
from tagstudio.project import labels, recordings, scans
from tagstudio.project.recordings import Place
from tagstudio.project.store import Project
from tagstudio.survey.detections import Detection
from tests.support import encode, hiss, write_wav

RAVEN = "Selection\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)"
BIRDNET = "Start (s),End (s),Scientific name,Common name,Confidence"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, status=0):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def add(*paths, status=0):
    return run("add", "p.tagstudio", *paths, status=status)


def table(name, *columns, project="p.tagstudio", options=()):
    rows = csv.DictReader(io.StringIO(run("export", project, name, *options).stdout))
    return [
        tuple(
            Path(r[c]).relative_to(Path.cwd()).as_posix() if c == "file" else r[c] for c in columns
        )
        for r in rows
    ]


def audio(name, seed=0, seconds=9):
    return write_wav(Path(name), hiss(seconds, seed=seed))


def write(name, *lines):
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    Path(name).write_text("\n".join(lines) + "\n", "utf-8")
    return name


def boxed(name, label="wren", of=""):
    more = ("\tBegin Path", f"\t{of}") if of else ("", "")
    return write(name, f"{RAVEN}\tSpecies{more[0]}", f"1\t1\t2\t2000\t3000\t{label}{more[1]}")


def test_a_table_that_names_another_sites_file_goes_onto_that_file():
    audio("north/x.wav"), (south := audio("south/x.wav", 1))
    add("north")
    add(boxed("t.txt", of=south.absolute()))
    assert table("boxes", "file") == [("south/x.wav",)]


def test_a_table_from_a_folder_of_another_name_is_matched_only_on_request():
    add(audio("north/x.wav"))
    assert "is in another folder" in add(boxed("t.txt", of="D:\\south\\x.wav"), status=1).stderr
    assert table("boxes") == []
    add("t.txt", "--by-name")
    assert table("boxes", "file") == [("north/x.wav",)]


def test_a_name_matches_the_file_that_macos_wrote():
    add(audio(unicodedata.normalize("NFD", "Forêt.wav")))
    add(write("tables/t.csv", "file,start,end,label", "Forêt.wav,1,2,wren"))
    assert table("boxes", "label") == [("wren",)]


def test_the_next_card_is_other_recordings_and_the_first_keeps_its_work():
    audio("CARD/REC001.WAV"), boxed("CARD/REC001.txt")
    add("CARD")
    Path("CARD").rename("first")
    audio("CARD/REC001.WAV", 1)
    ((old, problem), (new, _)) = table("library", "audio_id", "problem")
    assert "Another recording has taken its place" in problem
    add(boxed("CARD/REC001.txt", "owl"))
    assert table("boxes", "audio_id", "label") == [(old, "wren"), (new, "owl")]

    run("export", "p.tagstudio", "boxes", "--out", "both.csv")
    assert "is now other audio" in run("add", "q.tagstudio", "both.csv", status=1).stderr
    assert table("boxes", "label", project="q.tagstudio") == [("owl",)]

    add("first")
    assert table("boxes", "file", "label") == [
        ("first/REC001.WAV", "wren"),
        ("CARD/REC001.WAV", "owl"),
    ]


def test_a_copy_a_rename_and_a_lossless_conversion_are_the_same_recording():
    samples = (hiss(9) * 32767).astype("int16")
    Path("card").mkdir()
    soundfile.write("card/a.wav", samples, 16000)
    add("card", boxed("a.txt"))
    add(shutil.copytree("card", "disk"))
    assert table("library", "file") == [("disk/a.wav",)]
    soundfile.write("dawn.flac", samples, 16000)
    shutil.rmtree("disk")
    add("dawn.flac")
    assert table("library", "file") == table("boxes", "file") == [("dawn.flac",)]


def test_a_song_with_edited_tags_keeps_its_labels_and_shows_its_new_title():
    encode(Path("a.mp3"), hiss(3, 48000), 48000, tags={"title": "Track 1"})
    add(write("labels.csv", "file,labels", "a.mp3,jazz"))
    encode(Path("a.mp3"), hiss(3, 48000), 48000, tags={"title": "So What", "genre": "Jazz"})
    os.utime("a.mp3", (0, 0))
    assert table("library", "title", "labels", "problem") == [("So What", "jazz", "")]


def test_a_dataset_that_was_moved_is_the_collection_that_has_its_corrections():
    audio("set/a.wav"), add(write("set/labels.csv", "file,labels", "a.wav,jazz"))
    with Project(Path("p.tagstudio")) as project:
        labels.give_labels(project, [1], ["jazz"], ABSENT)
    add(Path("set").rename("moved"))
    assert table("library", "file", "labels", "rejected") == [("moved/a.wav", "", "jazz")]


def test_each_detectors_results_stand_beside_the_others_under_one_label():
    audio("x.wav"), audio("y.wav", 1)
    for name in "xy":
        write(f"{name}.BirdNET.results.csv", BIRDNET, "0,3,Strix aluco,Tawny Owl,0.9")
    add(".")
    add(write("again/x.BirdNET.results.csv", BIRDNET, "0,3,Strix aluco,Tawny Owl,0.8"))
    add(write("x.txt", "0\t3\tStrix aluco_Tawny Owl\t0.70"))
    add(write("perch.csv", "file,start,end,label,score", "x.wav,0,5,Strix aluco,0.6"))
    add(write("x.BirdNET.results.csv", BIRDNET, "6,9,Strix aluco,Tawny Owl,0.5"))
    assert set(table("detections", "file", "label", "score", "source")) == {
        ("x.wav", "Tawny Owl", "0.5000", "*.BirdNET.results.csv"),
        ("y.wav", "Tawny Owl", "0.9000", "*.BirdNET.results.csv"),
        ("x.wav", "Tawny Owl", "0.8000", "*.BirdNET.results.csv in again"),
        ("x.wav", "Tawny Owl", "0.7000", "*.txt"),
        ("x.wav", "Tawny Owl", "0.6000", "perch.csv"),
    }


def test_one_threshold_serves_all_species_but_the_exceptions():
    audio("x.wav", seconds=15)
    owls = (f"{at},{at + 3},Strix aluco,Tawny Owl,{p}" for at, p in ((0, 0.9), (6, 0.7), (12, 0.4)))
    write("x.BirdNET.results.csv", BIRDNET, *owls, "3,6,Parus major,Great Tit,0.5")
    add(".")

    def species(*thresholds):
        options = [f"--threshold={each}" for each in thresholds]
        return table("species", "label", "detections", "threshold", options=options)

    assert table("species", "best_score", "example_start") == [("0.9000", "0.0"), ("0.5000", "3.0")]
    assert species(0.7) == [("Tawny Owl", "2", "0.7")]
    assert species(0.8, "great tit=0.5") == [("Great Tit", "1", "0.5"), ("Tawny Owl", "1", "0.8")]
    for wrong, cause in (("Owl=0.5", "“Owl”"), ("70", "from 0 to 1"), ("high", "such as 0.7")):
        assert (
            cause in run("export", "p.tagstudio", "species", "--threshold", wrong, status=2).output
        )
    with tagstudio.open_project("p.tagstudio") as project:
        project.set_threshold(0.6)
        project.set_threshold(0.8, "Tawny Owl")
        assert project.table("species", threshold=0.4)["detections"].tolist() == [3, 1]
        assert len(project.table("detections", thresholds={"Great Tit": 0.1})["file"]) == 2
    assert table("detections", "score") == [("0.9000",)]


def test_a_score_makes_a_detection_and_a_rating_does_not():
    audio("a.wav"), audio("b.wav", 1)
    write("a.selection.table.txt", f"{RAVEN}\tCommon Name\tScore", "1\t0\t3\t150\t4000\tOwl\t0.11")
    rated = (f"{n}\t{n}\t{n}.5\t2500\t3500\twren\t{n}" for n in (1, 2, 3))
    write("b.Table.1.selections.txt", f"{RAVEN}\tSpecies\tConfidence", *rated)
    add(".")
    add(write("whole.csv", "file,label,probability", "b.wav,Owl,0.4"))
    assert table("detections", "end", "score", "verdict", "high_hz") == [
        ("3.0", "0.1100", "unreviewed", "4000.0"),
        ("9.0", "0.4000", "unreviewed", ""),
    ]
    assert table("boxes", "low_hz", "verified", "Confidence") == [
        ("2500.0", "yes", n) for n in "123"
    ]
    assert table("library", "labels") == [("",), ("",)]


def test_labels_typed_into_our_own_table_of_calls_are_a_persons(birds_table):
    shutil.copy(next(birds_table.parent.glob("*.wav")), "a.wav")
    run("segment", "a.wav", "--out", ".")
    header, first, *rest = Path("a.Table.1.selections.txt").read_text().splitlines()
    (cells := first.split("\t"))[header.split("\t").index("Annotation")] = "wren"
    write("a.Table.1.selections.txt", header, "\t".join(cells), *rest)
    add("a.wav")
    assert table("boxes", "label", "verified") == [("wren", "yes"), *[("", "no")] * len(rest)]


def test_the_four_verdicts_go_out_and_come_back():
    rows = (f"{at},{at + 1},Strix aluco,Tawny Owl,0.9" for at in (0, 2, 4, 6))
    (
        audio("POND_20260501_235958.wav"),
        write("POND_20260501_235958.BirdNET.results.csv", BIRDNET, *rows),
    )
    add(".")
    with Project(Path("p.tagstudio")) as project:
        said = (
            (0, "Tawny Owl", PRESENT),
            (2, "Tawny Owl", ABSENT),
            (2, "Fox", PRESENT),
            (4, "Tawny Owl", UNKNOWN),
        )
        scans.add_verdicts(
            project, [Detection(1, at, at + 1, name, None, v) for at, name, v in said]
        )
    expected = [
        ("2026-05-01T23:59:58", "Tawny Owl", "0.9000", "confirmed", "POND"),
        ("2026-05-02T00:00:00", "Tawny Owl", "0.9000", "rejected", "POND"),
        ("2026-05-02T00:00:00", "Fox", "", "confirmed", "POND"),
        ("2026-05-02T00:00:02", "Tawny Owl", "0.9000", "unsure", "POND"),
        ("2026-05-02T00:00:04", "Tawny Owl", "0.9000", "unreviewed", "POND"),
    ]
    columns = ("clock", "label", "score", "verdict", "site")
    assert table("detections", *columns) == expected
    run("export", "p.tagstudio", "detections", "--out", "reviewed.csv")
    run("add", "q.tagstudio", "reviewed.csv")
    assert table("detections", *columns, project="q.tagstudio") == expected
    assert table("boxes", project="q.tagstudio") == []


def test_the_library_opens_again_as_the_label_table_that_it_is():
    add(*(audio(f"{name}.wav", seed) for seed, name in enumerate("abc")))
    with Project(Path("p.tagstudio")) as project:
        labels.give_labels(project, [1], ["=wren", "鳥"], PRESENT)
        labels.give_labels(project, [1, 2], ["owl"], ABSENT)
        labels.mark_complete(project, [2], True)
        recordings.set_places(project, {1: Place("Pond", None, (44.5, -3.25))})
        recordings.set_details(project, {1: {"Habitat": "wood", "composer": "Nobody"}})
        said = [recording.labels for recording in recordings.list_recordings(project, 1)]
    Path("c.wav").unlink()
    assert "44.5" not in run("export", "p.tagstudio", "library").stdout
    run("export", "p.tagstudio", "library", "--positions", "--out", "library.csv")
    assert [example.labels for example in read_dataset(Path("library.csv")).examples] == said
    run("add", "q.tagstudio", "library.csv", status=1)
    columns = (
        "file",
        "labels",
        "rejected",
        "complete",
        "site",
        "latitude",
        "Habitat",
        "composer",
        "problem",
    )
    one, other = (
        table("library", *columns, project=f"{p}.tagstudio", options=["--positions"]) for p in "pq"
    )
    assert one == other


@pytest.mark.parametrize("titles", ["latitude,longitude", "Lat,Long", "decimalLatitude,GPS_E"])
def test_a_position_in_a_users_own_columns_is_exported_only_if_asked_for(titles):
    audio("a.wav")
    Path("labels.csv").write_text(f"file,labels,{titles},habitat\na.wav,owl,44.5,-3.25,wood\n")
    Path("t.csv").write_text(f"file,start,end,{titles},label\na.wav,0,0.1,44.5,-3.25,wood\n")
    add("labels.csv", "t.csv")
    for name in ("library", "boxes"):
        plain, asked = (
            run("export", "p.tagstudio", name, *x).stdout for x in ([], ["--positions"])
        )
        assert "wood" in plain and ",44.5," not in plain and "-3.25," not in plain
        assert ",44.5," in asked


def test_rows_after_the_end_of_their_recording_are_refused():
    add(audio("a.wav"))
    for starts, kept in (((0, 500, 600), []), ((0, 0.1, 600), [0, 0.1])):
        rows = "".join(f"a.wav,{at},{at + 0.05}\n" for at in starts)
        Path("t.csv").write_text(f"file,start,end\n{rows}")
        assert "after the end of that recording" in add("t.csv", status=1).output
        assert [float(start) for (start,) in table("boxes", "start")] == kept


def test_a_table_is_read_again_with_other_columns():
    add(audio("a.wav"))
    Path("t.csv").write_text("Datei,Von,Bis,Art,Ruf\na.wav,0.1,0.2,owl,hoot\n")
    for title, label in (("Art", "owl"), ("Ruf", "hoot")):
        add("t.csv", "--columns", f"file=Datei,start=Von,end=Bis,label={title}")
        assert table("boxes", "label") == [(label,)]


def test_an_empty_table_says_why_and_what_to_do():
    add(audio("a.wav"))
    assert "Run `tagstudio scan`" in run("export", "p.tagstudio", "survey").stderr
    write("a.BirdNET.results.csv", BIRDNET, "0,3,Strix aluco,Owl,0.4")
    add("a.BirdNET.results.csv")
    assert not run("export", "p.tagstudio", "survey").stderr
    said = run("export", "p.tagstudio", "survey", "--threshold", 0.9).stderr
    assert all(part in said for part in ("has no rows", "the best is 0.40", "lower --threshold"))


def test_a_scan_resumes_and_needs_the_project_to_itself(music_model):
    save_model(music_model, Path("m.tsmodel"))
    add(audio("a.wav"))
    run("scan", "p.tagstudio", "m.tsmodel")
    add(audio("b.wav", 1))
    said = run("scan", "p.tagstudio", "m.tsmodel").stderr
    found = sum(int(count) for (count,) in table("species", "detections"))
    assert f"searched with m: 2. Detections: {found}." in said
    with Project(Path("p.tagstudio"), "a TagStudio window") as project:
        assert len(scans.list_scans(project, 1)) == 1
        assert "open in a TagStudio window" in run("scan", "p.tagstudio", "m", status=1).stderr
        assert "is whole (recordings: 2" in run("check", "p.tagstudio").stdout
        assert len(table("library")) == 2


@pytest.mark.parametrize("command", [["scan", "starter-birds"], ["export", "boxes"], ["check"]])
def test_only_add_makes_a_project(command):
    assert "Not found" in run(command[0], "p.tagstudio", *command[1:], status=1).stderr
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "command",
    [
        ["predict", "m.tsmodel", "a.wav", "--out", "out.txt"],
        ["convert", "a.csv", "out.txt", "--to", "raven"],
        ["export", "p.tagstudio", "library", "--out", "out.txt"],
        ["train", "TABLE", "--recipe", "bow-logistic", "--set", "words=8", "--out", "out.txt"],
        [
            "evaluate",
            "TABLE",
            "--recipe",
            "bow-logistic",
            "--set",
            "words=8",
            "--scores",
            "out.txt",
        ],
    ],
    ids=lambda command: command[0],
)
def test_a_command_replaces_only_its_own_unedited_result(command, music_model, music_table):
    command = [music_table if word == "TABLE" else word for word in command]
    save_model(music_model, Path("m.tsmodel"))
    add(audio("a.wav"), write("a.csv", "start,end,label", "1,2,wren"))
    run("export", "p.tagstudio", "boxes", "--out", "out.txt")
    assert "--overwrite" in run(*command, status=1).stderr
    run(*command, "--overwrite")
    run(*command)
    with Path("out.txt").open("ab") as file:
        file.write(b"mine")
    run(*command, status=1)
    assert Path("out.txt").read_bytes().endswith(b"mine")


def test_a_kept_file_does_not_stop_the_rest_and_a_project_is_never_replaced():
    write("season.csv", "file,start,end,label", "a.wav,1,2,owl", "b.wav,1,2,owl")
    mine = Path(boxed("card/a.Table.1.selections.txt")).read_text()
    run("convert", "season.csv", "card/", "--to", "raven", status=1)
    assert Path("card/a.Table.1.selections.txt").read_text() == mine
    assert "owl" in Path("card/b.Table.1.selections.txt").read_text()
    add(audio("a.wav"))
    run("export", "p.tagstudio", "library", "--out", "p.tagstudio", "--overwrite", status=1)
    run("check", "p.tagstudio")


def test_a_recording_with_a_very_long_name_gets_its_table():
    run("segment", audio("é" * 120 + ".wav", seconds=1), "--out", "out")
    assert len(list(Path("out").iterdir())) == 1


def test_no_result_names_the_users_home_and_each_opens_again(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home := tmp_path / "ann"))
    add(audio("ann/cards/x.wav"), boxed("x.txt"))
    run("segment", home / "cards", "--out", "ann/out")
    for number, out in enumerate(("ann/out/a.csv", "stick/a.csv")):
        run("export", "p.tagstudio", "boxes", "--out", out)
        run("add", f"{number}.tagstudio", out)
        with Project(Path(f"{number}.tagstudio")) as project:
            assert recordings.list_recordings(project, 1)[0].path == home / "cards/x.wav"
    for path in (*Path("ann/out").iterdir(), *Path("stick").iterdir()):
        assert str(home) not in path.read_text()


def test_the_next_cards_tables_leave_the_first_cards_work_alone():
    audio("SD/REC001.WAV"), boxed("SD/REC001.txt")
    add("SD")
    Path("may").mkdir()
    add(Path("SD/REC001.WAV").rename("may/REC001.WAV"))
    audio("SD/REC001.WAV", 1), boxed("SD/REC001.txt", "owl")
    add("SD")
    assert table("boxes", "file", "label") == [("may/REC001.WAV", "wren"), ("SD/REC001.WAV", "owl")]


def test_an_old_label_table_does_not_label_the_next_card_but_a_new_one_does():
    audio("SD/1.WAV"), audio("SD/2.WAV", 1)
    add(write("l.csv", "file,labels", "SD/1.WAV,wren", "SD/2.WAV,owl"))
    audio("SD/1.WAV", 2), audio("SD/2.WAV", 3)
    assert "stays with the earlier recording" in add("l.csv", status=1).stderr
    assert table("library", "labels") == [("wren",), ("owl",), ("",), ("",)]
    add(write("l.csv", "file,labels", "SD/1.WAV,wren", "SD/2.WAV,tit"))
    assert table("library", "labels") == [("wren",), ("owl",), ("wren",), ("tit",)]


def test_an_old_label_table_keeps_its_labels_on_two_files_that_changed_places():
    audio("1.WAV"), audio("2.WAV", 1)
    add(write("l.csv", "file,labels", "1.WAV,wren", "2.WAV,owl"))
    audio("2.WAV"), audio("1.WAV", 1)
    add("l.csv", status=1)
    assert table("library", "file", "labels") == [("2.WAV", "wren"), ("1.WAV", "owl")]


def test_a_table_from_before_a_card_swap_is_not_put_on_the_next_card():
    add(audio("SD/REC001.WAV"))
    os.utime(late := boxed("raven/REC001.txt"), (0, 0))
    add(audio("SD/REC001.WAV", 1))
    assert "or the one that it replaced" in add(late, status=1).stderr
    assert table("boxes") == []


def test_a_label_table_finds_audio_that_the_project_has_elsewhere():
    add(audio("field/north/x.wav"), audio("field/south/x.wav", 1))
    add(write("other/species.csv", "file,labels", "south/x.wav,wren"))
    assert table("library", "file", "labels")[-1] == ("field/south/x.wav", "wren")


def test_two_detectors_stay_apart_through_an_export():
    add(audio("x.wav"))
    for name, score in (("birdnet", 0.92), ("perch", 0.71)):
        add(write(f"{name}.csv", "file,start,end,label,score", f"x.wav,0,3,Wren,{score}"))
    run("export", "p.tagstudio", "detections", "--out", "all.csv")
    run("add", "q.tagstudio", "all.csv")
    expected = [("birdnet.csv", "0.9200"), ("perch.csv", "0.7100")]
    assert table("detections", "source", "score", project="q.tagstudio") == expected
