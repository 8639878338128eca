from dataclasses import replace

import pytest
from click.testing import CliRunner

from tagstudio.cli.main import cli
from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.annotations.files import read_annotations
from tagstudio.formats.annotations.raven import write_raven
from tagstudio.pipeline import segment as workflow
from tests.calls.sounds import RATE_HZ, boxes_in, scene, sweep
from tests.support import write_wav

SUFFIX = ".Table.1.selections.txt"


def track(calls):
    return scene(calls + 1, [(0.5 + at, sweep(3000, 4000, 0.2)) for at in range(calls)])


def run(*arguments):
    return CliRunner().invoke(cli, ["segment", *map(str, arguments)])


def segments(table):
    return [segment for file in read_annotations(table) for segment in file.segments]


def counts(out):
    tables = (path for path in out.rglob("*") if path.is_file())
    return {t.relative_to(out).as_posix().removesuffix(SUFFIX): len(segments(t)) for t in tables}


def test_the_table_has_the_windows_boxes_and_their_measurements(tmp_path, monkeypatch):
    monkeypatch.setattr(workflow, "_BATCH", 2)
    path = write_wav(tmp_path / "dawn.wav", track(5), RATE_HZ)
    assert run(path, "--out", tmp_path / "out").exit_code == 0
    table = tmp_path / "out" / f"dawn{SUFFIX}"
    numbers = [line.split("\t")[0] for line in table.read_text().splitlines()]
    assert numbers == ["Selection", *"12345"]
    for written, box in zip(segments(table), boxes_in(track(5)), strict=True):
        assert (written.start_s, written.high_hz) == pytest.approx((box.start_s, box.high_hz))
        assert float(written.extra["Center Freq (Hz)"]) == pytest.approx(3500, abs=90)


def test_subfolders_are_mirrored_and_no_table_overwrites_another(tmp_path):
    for calls, name in enumerate(["a/site/x.wav", "a/x.aiff", "a/x.wav", "b/x.wav"]):
        write_wav(tmp_path / name, track(calls), RATE_HZ)
    paths = [tmp_path / name for name in ("a", "b", "b/x.wav")]
    assert run(*paths, "--out", tmp_path / "out").exit_code == 0
    assert counts(tmp_path / "out") == {"site/x": 0, "x": 1, "x.wav": 2, "x.wav-2": 3}


def test_a_bad_input_is_named_and_the_rest_is_written(tmp_path):
    good = write_wav(tmp_path / "good.wav", track(1), RATE_HZ)
    (tmp_path / "bad.wav").write_text("no audio")
    (tmp_path / "empty").mkdir()
    bad = [tmp_path / name for name in ("bad.wav", "gone.wav", "empty")]
    result = run(*bad, good, "--out", tmp_path / "out")
    assert result.exit_code == 1
    assert all(str(path) in result.stderr for path in bad)
    assert counts(tmp_path / "out") == {"good": 1}


@pytest.mark.parametrize(
    ("options", "count"),
    [(["--gap", 1], 1), (["--least", 0.5], 0), (["--low", 6000], 0), (["--preset", "bats"], 0)],
)
def test_options_reach_the_search(tmp_path, options, count):
    run(write_wav(tmp_path / "x.wav", track(3), RATE_HZ), "--out", tmp_path / "out", *options)
    assert counts(tmp_path / "out") == {"x": count}


@pytest.mark.parametrize("options", [["--sensitivity", 3], ["--low", 900, "--high", 800]])
def test_wrong_usage(tmp_path, options):
    assert run(tmp_path, "--out", tmp_path / "out", *options).exit_code == 2


def test_a_run_replaces_its_own_table_but_never_a_persons(tmp_path):
    path = write_wav(tmp_path / "dawn.wav", track(2), RATE_HZ)
    assert [run(path, "--out", tmp_path).exit_code for _ in range(2)] == [0, 0]
    table = tmp_path / f"dawn{SUFFIX}"
    first, second = segments(table)
    write_raven(table, [Annotated("dawn.wav", (replace(first, label="wren"), second))])
    result = run(path, "--out", tmp_path)
    assert (result.exit_code, segments(table)[0].label) == (1, "wren")
    assert "It was kept" in result.stderr
