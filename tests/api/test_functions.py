import io
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from click.testing import CliRunner

import tagstudio
from tagstudio.cli.main import cli
from tagstudio.progress import Progress
from tests.support import hiss, write_wav

pytestmark = pytest.mark.filterwarnings("ignore:.*unlike what the model")


@pytest.fixture
def model(music_model, folder):
    (model := tagstudio.Model(music_model)).save("a.tsmodel")
    return model


def command(*arguments):
    result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def test_importing_loads_no_library():
    code = "import sys, tagstudio; print(*sorted({m.split('.')[0] for m in sys.modules}))"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "tagstudio" in loaded
    assert not {"numpy", "PySide6", "click", "av"} & set(loaded)


def test_a_script_without_a_main_guard_runs_once(model, folder):
    script = "import tagstudio\nprint(len(tagstudio.predict('a.tsmodel', 'scenes', top=1)['file']))"
    (folder / "script.py").write_text(script)
    root = str(Path(tagstudio.__file__).parents[1])
    run = f"import runpy, sys; sys.path.insert(0, {root!r}); runpy.run_path('script.py', None, '__main__')"  # noqa: E501
    assert subprocess.check_output([sys.executable, "-W", "ignore", "-c", run], text=True) == "40\n"


@pytest.mark.parametrize(
    ("options", "words"), [({}, []), ({"window": 1, "all": True}, ["--window", "1", "--all"])]
)
def test_predict_gives_the_commands_table(model, options, words):
    ours = pd.DataFrame(tagstudio.predict(model, ["song.wav", Path("birds.wav")], **options))
    text = command("predict", "a.tsmodel", "song.wav", "birds.wav", *words)
    pd.testing.assert_frame_equal(
        ours, pd.read_csv(io.StringIO(text)), check_dtype=False, atol=1e-5
    )


def test_samples_in_any_layout_score_as_their_file_does(model):
    samples, rate_hz = soundfile.read("song.wav", dtype="int16")
    stereo = np.stack([samples, samples]) / 32768
    expected = tagstudio.predict(model, "song.wav")["probability"]
    table = tagstudio.predict(model, [(each, rate_hz) for each in (samples, stereo, stereo.T)])
    np.testing.assert_allclose(table["probability"], np.tile(expected, 3), atol=1e-5)
    assert list(dict.fromkeys(table["file"])) == ["samples 0", "samples 1", "samples 2"]


@pytest.mark.parametrize(
    ("audio", "options", "words"),
    [
        (np.zeros(9), {}, "with their rate"),
        ((np.zeros((2, 2, 2)), 8000), {}, "Samples are numbers"),
        ((np.zeros(9), 8), {}, "sample rate is 8 Hz"),
        ((np.full(9, np.nan), 8000), {}, "NaN"),
        ("", {}, "path is empty"),
        (pd.DataFrame({"file": ["song.wav"]}), {}, "one column"),
        ("song.wav", {"window": "5"}, "a number"),
        ("song.wav", {"scheduler": object()}, "address"),
        ([], {}, "No audio"),
        (None, {}, "not NoneType"),
        ("song.wav", {"top": 0}, "whole number"),
        ("song.wav", {"window": 0}, "from 0.05"),
        ("song.wav", {"date": "1 May"}, "YYYY-MM-DD"),
    ],
)
def test_wrong_arguments_are_named(model, audio, options, words):
    with pytest.raises(tagstudio.SettingError, match=words):
        tagstudio.predict(model, audio, **options)


def test_a_bad_file_is_a_warning_at_the_callers_line_and_the_rest_is_done(model):
    Path("bad.wav").write_text("no sound")
    with pytest.warns(tagstudio.TagStudioWarning, match="bad.wav: Not an audio") as caught:
        table = tagstudio.predict(model, ["bad.wav", "song.wav"], top=1)
    assert list(table["file"]) == ["song.wav"]
    assert caught[-1].filename == __file__


def test_vectors_are_what_the_model_classifies_and_the_command_writes_them(model, music_model):
    write_wav(Path("gap.wav"), np.concatenate([hiss(2), np.zeros(32_000), hiss(2)]))
    table = tagstudio.embed(model, ["gap.wav", "song.wav"], window=2)
    assert table["vectors"][:3].any(axis=1).tolist() == [True, False, True]
    scores = tagstudio.predict(model, "song.wav", window=2, top=1)
    probabilities = music_model.predictor.probabilities(table["vectors"][3:])
    assert [model.labels[n] for n in probabilities.argmax(axis=1)] == list(scores["label"])
    command("embed", "a.tsmodel", "gap.wav", "song.wav", "--window", "2", "--out", "v.npz")
    with np.load("v.npz", allow_pickle=False) as written:
        assert {k: v.tolist() for k, v in written.items()} == {
            k: v.tolist() for k, v in table.items()
        }


def test_segment_gives_the_boxes_of_the_commands_table(folder):
    ours = pd.DataFrame(tagstudio.segment("birds.wav"))
    command("segment", "birds.wav", "--out", "out")
    theirs = pd.read_csv("out/birds.Table.1.selections.txt", sep="\t")
    assert len(ours)
    np.testing.assert_allclose(ours["start"], theirs["Begin Time (s)"], atol=1e-4)
    np.testing.assert_allclose(ours["Peak Freq (Hz)"], theirs["Peak Freq (Hz)"], atol=0.1)


def test_saving_keeps_a_file_that_is_not_a_model(model):
    Path("notes.tsmodel").write_text("mine")
    with pytest.raises(tagstudio.FileError, match="kept"):
        model.save("notes.tsmodel")
    assert Path("notes.tsmodel").read_text() == "mine"


def test_a_project_is_read_while_open_elsewhere_but_changed_by_one_alone(folder):
    with tagstudio.open_project("a.tagstudio") as project:
        project.add("scenes/labels.csv")
        with tagstudio.open_project("a.tagstudio", read_only=True) as copy:
            library = pd.DataFrame(copy.table("library"))
            with pytest.raises(tagstudio.FileError, match="read_only"):
                copy.add("song.wav")
    assert len(library) == 40
    assert library["seconds"].min() > 1
    with pytest.raises(tagstudio.FileError, match="closed"):
        project.table("library")


def test_a_notebook_cannot_lock_itself_out_of_a_project(folder):
    project = tagstudio.open_project("a.tagstudio")
    assert tagstudio.open_project(folder / "a.tagstudio") is project
    del project
    assert "Recordings: 1," in CliRunner().invoke(cli, ["add", "a.tagstudio", "song.wav"]).stderr


def test_one_file_reports_progress_and_stops_when_interrupted(model):
    write_wav(Path("long.wav"), hiss(120))
    fractions = []

    def interrupt(event):
        fractions.append(event.fraction)
        if event.fraction > 0.05 and not sent:
            sent.append(send(signal.SIGINT))

    sent, send = [], signal.raise_signal if os.name == "nt" else partial(os.kill, os.getpid())
    with pytest.raises(KeyboardInterrupt):
        tagstudio.predict(model, "long.wav", window=0.1, progress=Progress(interrupt))
    assert 0.05 < max(fractions) < 0.9
