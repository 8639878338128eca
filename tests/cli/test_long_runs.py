import os
import shutil
import time

import pytest
from click.testing import CliRunner

from tagstudio.cli.main import cli
from tagstudio.models.model_file import save_model
from tagstudio.pipeline import predict, segment
from tests.sweeps import write_examples, write_sweeps


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


def tables(folder):
    return {path.name: path.read_text() for path in folder.glob("*.txt")}


@pytest.fixture
def audio(birds_table, tmp_path):
    (folder := tmp_path / "audio").mkdir()
    for path in sorted(birds_table.parent.glob("*.wav"))[:10]:
        shutil.copy(path, folder)
    return folder


@pytest.fixture
def model(music_model, tmp_path):
    save_model(music_model, path := tmp_path / "a.tsmodel")
    return path


def spy(monkeypatch, module, name, *, interrupt_at=None):
    """The first arguments of the calls that follow. One of them is like Ctrl+C."""
    real, seen = getattr(module, name), []

    def wrapper(first, *rest):
        if first.name == interrupt_at:
            raise KeyboardInterrupt
        seen.append(first.name)
        return real(first, *rest)

    monkeypatch.setattr(module, name, wrapper)
    return seen


def test_predict_resumes_and_redoes_only_what_is_left_or_changed(
    model, audio, tmp_path, monkeypatch, in_process
):
    names, out = sorted(path.name for path in audio.iterdir()), tmp_path / "tags.csv"
    with monkeypatch.context() as patch:
        spy(patch, predict, "identify", interrupt_at=names[6])
        assert run("predict", model, audio, "--out", out).exit_code == 1
    assert not out.exists()
    assert len((tmp_path / "tags.csv.partial").read_text().splitlines()) == 1 + 6 * 5
    shutil.copy(audio / names[0], audio / names[4])
    seen = spy(monkeypatch, predict, "identify")
    assert run("predict", model, audio, "--out", out, "--resume").exit_code == 0
    assert sorted(seen) == names[4:]
    assert out.read_text() == run("predict", model, audio).stdout
    assert not (tmp_path / "tags.csv.partial").exists()


def test_other_settings_are_never_mixed_into_a_resumed_run(
    model, audio, tmp_path, monkeypatch, in_process
):
    out = tmp_path / "tags.csv"
    with monkeypatch.context() as patch:
        spy(patch, predict, "identify", interrupt_at=max(audio.iterdir()).name)
        run("predict", model, audio, "--out", out)
    run("predict", model, audio, "--out", out, "--resume", "--top", 1)
    assert len(out.read_text().splitlines()) == 11


def test_segment_resumes(audio, tmp_path, monkeypatch, in_process):
    names = sorted(path.name for path in audio.iterdir())
    with monkeypatch.context() as patch:
        spy(patch, segment, "write_table", interrupt_at=names[7])
        run("segment", audio, "--out", tmp_path / "a")
    seen = spy(monkeypatch, segment, "write_table")
    assert "7 of them earlier" in run("segment", audio, "--out", tmp_path / "a", "--resume").stderr
    assert sorted(seen) == names[7:]
    run("segment", audio, "--out", tmp_path / "a", "--resume", "--sensitivity", 0.9)
    assert len(seen) == 13


def test_a_cluster_that_loses_a_worker_gives_the_local_results(model, audio, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    (audio / "broken.wav").write_text("not sound")
    monkeypatch.chdir(tmp_path)
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "dashboard_address": None,
        "host": "127.0.0.1",
    }
    with distributed.LocalCluster(**options) as cluster:
        victim, lost = cluster.workers[0].pid, []

        class LoseAWorker(distributed.SchedulerPlugin):
            def transition(self, key, start, finish, *_rest, **_more):
                if finish == "memory" and key.startswith("_run_shared") and not lost:
                    lost.append(time.monotonic())
                    os.kill(victim, 9)

        cluster.scheduler.add_plugin(LoseAWorker())
        on = ("--scheduler", cluster.scheduler_address)
        remote = run("predict", model, "audio", "--all", *on)
        assert lost
        assert run("segment", "audio", "--out", "remote", *on).exit_code == 1
        examples = write_examples(tmp_path / "examples.csv", [("up.wav", 1, "up")])
        find = ("find", examples, write_sweeps(tmp_path / "up.wav", [1, 2]), "audio", "--top", 3)
        assert run(*find, *on).stdout == run(*find).stdout != ""
    local = run("predict", model, "audio", "--all")
    assert (remote.exit_code, remote.stdout) == (1, local.stdout)
    assert "broken.wav: Not an audio file" in remote.stderr
    run("segment", "audio", "--out", "local")
    assert tables(tmp_path / "remote") == tables(tmp_path / "local") != {}
