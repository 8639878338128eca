import csv
import io
from pathlib import Path

import pytest
from click.testing import CliRunner

import tagstudio
from tagstudio.cli.main import cli
from tagstudio.networks.install import install
from tagstudio.pipeline import examples, find
from tagstudio.progress import SILENT
from tests.audio.test_real_time import expanded
from tests.support import hiss, write_wav
from tests.sweeps import write_examples, write_sweeps

UPS = {"a.wav": [0.5, 2, 3.5, 6], "b.wav": [1, 2.95, 5], "c.wav": []}
DOWNS = {"a.wav": [1.2, 4.5], "b.wav": [7], "c.wav": [2, 3]}
EXAMPLES = [
    ("a.wav", 0.5, "up"),
    ("a.wav", 2, "up"),
    ("a.wav", 1.2, "down"),
    ("a.wav", 4.5, "down"),
]


@pytest.fixture(autouse=True)
def _card(tmp_path, monkeypatch, in_process):
    monkeypatch.chdir(tmp_path)
    for seed, (name, rate_hz) in enumerate(zip(UPS, (16000, 22050, 16000), strict=True)):
        write_sweeps(Path("card", name), UPS[name], DOWNS[name], rate_hz=rate_hz, seed=seed)
    write_examples(Path("card/examples.csv"), EXAMPLES)


def run(*arguments, status=0):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.lstrip("\ufeff"))))


def assert_planted(rows):
    for label, planted in (("up", UPS), ("down", DOWNS)):
        for name, starts_s in planted.items():
            own = [row for row in rows if (row["label"], Path(row["file"]).name) == (label, name)]
            assert [float(row["start"]) for row in own] == pytest.approx(starts_s, abs=0.03)
            assert all(0.06 < float(row["end"]) - float(row["start"]) < 0.15 for row in own)


def test_each_label_is_found_in_files_of_any_rate():
    text = run("find", "card/examples.csv", "card").stdout
    assert text.startswith("file,channel,start,end,low_hz,high_hz,label,score")
    assert_planted(rows_of(text))
    table = tagstudio.find("card/examples.csv", "card")
    assert table["score"] == pytest.approx([float(row["score"]) for row in rows_of(text)], abs=1e-5)


def test_top_gives_the_best_of_each_label_over_all_files():
    every = rows_of(run("find", "card/examples.csv", "card").stdout)
    best = rows_of(run("find", "card/examples.csv", "card", "--top", 5).stdout)
    ranked = sorted(every, key=lambda row: (row["label"] != "up", -float(row["score"])))
    assert all(row in every for row in best)
    assert [(r["label"], r["score"]) for r in best] == [
        (r["label"], r["score"]) for r in ranked[:5] + ranked[7:]
    ]
    assert len(tagstudio.find("card/examples.csv", "card", top=9)["file"]) == 18


def test_a_recording_that_the_cores_share_gives_the_same_rows(monkeypatch):
    whole = run("find", "card/examples.csv", "card/a.wav").stdout
    monkeypatch.setattr(find, "_LEAST_STRETCH_BYTES", 1000)
    monkeypatch.setattr(examples, "_MOST_OPEN_FILES", 1)
    assert len(find.stretches([find.Stretch(Path("card/a.wav"), 0)])) > 3
    assert run("find", "card/examples.csv", "card/a.wav").stdout == whole


@pytest.mark.parametrize("options", [(), ("--top", 4)])
def test_an_interrupted_run_is_taken_up(monkeypatch, options):
    command = ("find", "card/examples.csv", "card", *options)
    expected, searched, real = rows_of(run(*command).stdout), [], find._search_stretch

    def search(*arguments):
        searched.append(arguments[3].path.name)
        if len(searched) == 3:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(find, "_search_stretch", search)
    run(*command, "--out", "out.csv", status=1)
    assert not Path("out.csv").exists()
    run(*command, "--out", "out.csv", "--resume")
    assert searched == ["a.wav", "b.wav", "c.wav", "c.wav"]
    assert rows_of(Path("out.csv").read_text()) == expected


def test_a_result_replaces_only_an_unedited_result():
    command = ("find", "card/examples.csv", "card/b.wav", "--out")
    run(*command, "out.csv")
    run(*command, "out.csv")
    Path("out.csv").write_text(edited := Path("out.csv").read_text() + "my note\n")
    run(*command, "out.csv", status=1)
    assert Path("out.csv").read_text() == edited
    for source in ("card/examples.csv", "card/a.wav"):
        assert "is an input" in run(*command, source, "--overwrite", status=2).stderr


def test_the_examples_audio_may_be_elsewhere():
    Path("notes").mkdir()
    table = write_examples(Path("notes/examples.csv"), EXAMPLES)
    assert "--audio" in run("find", table, "card/b.wav", status=1).stderr
    assert len(rows_of(run("find", table, "card/b.wav", "--audio", "card").stdout)) == 4


def test_a_bad_example_is_named_and_the_others_are_used():
    write_wav(Path("silent.wav"), hiss(2, level=0))
    bad = [("a.wav", 99, "up"), ("../silent.wav", 1, "up")]
    result = run("find", write_examples(Path("card/bad.csv"), EXAMPLES + bad), "card", status=1)
    assert '"up" at 99 to 99.1 s of a.wav is outside its file' in result.stderr
    assert '"up" at 1 to 1.1 s of silent.wav' in result.stderr
    assert_planted(rows_of(result.stdout))
    with pytest.raises(tagstudio.FileError, match="outside its file"):
        tagstudio.find(write_examples(Path("card/bad.csv"), bad[:1]), "card")


def test_audio_that_cannot_hold_an_example_is_named_with_it():
    write_wav(Path("card/slow.wav"), hiss(2, 3000), 3000)
    result = run("find", "card/examples.csv", "card", status=1)
    assert "of a.wav is above 1500 Hz, the Nyquist frequency of slow.wav" in result.stderr
    assert_planted(rows_of(result.stdout))


def test_a_network_joins_in_and_is_saved_with_the_search(tiny, tmp_path):
    command = ("find", "card/examples.csv", "card", "--top", 3)
    assert "not installed" in run(*command, "--with", "yamnet", status=1).stderr
    install(tiny, tmp_path / "tiny.npy", SILENT)
    joined = run(*command, "--with", "yamnet", "--save", "net.tsmodel").stdout
    assert joined != run(*command).stdout
    assert run("find", "net.tsmodel", *command[2:]).stdout == joined
    assert tagstudio.load_model("net.tsmodel").recipe == "search+yamnet"


def test_a_saved_search_serves_predict_and_segment():
    assert run("find", "card/examples.csv", "--save", "sweeps.tsmodel").stdout == ""
    assert_planted(merged := rows_of(run("predict", "sweeps.tsmodel", "card", "--merge").stdout))
    best = tagstudio.predict("sweeps.tsmodel", "card/b.wav", top=2)
    in_b = [row for row in merged if row["file"].endswith("b.wav") and row["label"] == "up"]
    assert dict(zip(best["label"], best["probability"], strict=True))["up"] == pytest.approx(
        max(float(row["probability"]) for row in in_b), abs=1e-5
    )
    table = tagstudio.segment("card", detector="sweeps.tsmodel")
    assert_planted(
        [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
    )
    run("segment", "card/b.wav", "--detector", "sweeps.tsmodel", "--out", "tables")
    assert Path("tables/b.Table.1.selections.txt").read_text().count("\tup") == 3
    with tagstudio.open_project("a.tagstudio") as project:
        project.add(["card/b.wav", "tables/b.Table.1.selections.txt"])
        assert project.table("boxes")["verified"].tolist() == ["no"] * 4
    refusal = run("segment", "card", "--detector", "starter-music", "--out", "x", status=2)
    assert "Only a saved search" in refusal.stderr


def test_a_time_expanded_file_is_read_and_written_in_its_own_time(tmp_path):
    Path("bat.csv").write_text("file,start,end,low_hz,high_hz,label\nbat.wav,4,5,3500,4500,bat\n")
    best = tagstudio.find("bat.csv", expanded(tmp_path), top=1)
    edges = [best[name][0] for name in ("start", "end", "low_hz", "high_hz")]
    assert edges == pytest.approx([4, 5, 3500, 4500], rel=0.1)
