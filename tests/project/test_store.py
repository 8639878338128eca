import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from tagstudio.dataset import PRESENT
from tagstudio.errors import DamagedError, FileError
from tagstudio.pipeline.cache import Cache
from tagstudio.project import backups, keys, labels, lock, recordings, store
from tagstudio.project.store import Project

OPEN = (
    "import sys, pathlib; from tagstudio.project.store import Project\n"
    "p = pathlib.Path(sys.argv[1])"
)


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "a.tagstudio", "the test") as opened:
        recordings.ensure_collection(opened, "songs", "table")
        recordings.add_files(opened, 1, [("/a.wav", "a.wav")])
        yield opened


def label(project, name):
    labels.give_labels(project, [1], [name], PRESENT)


def labels_in(path):
    with Project(path, scratch=True) as copy:
        copy.check()
        return recordings.list_recordings(copy, 1)[0].labels.present


def python(code, path, **options):
    return subprocess.Popen([sys.executable, "-c", f"{OPEN}\n{code}", path], text=True, **options)


def test_a_failed_edit_changes_nothing_and_is_no_step(project):
    steps = len(project.history.done)
    with pytest.raises(sqlite3.IntegrityError):
        labels.give_labels(project, [1, 999], ["jazz"], PRESENT)
    assert (labels_in(project.path), len(project.history.done)) == (set(), steps)


def test_a_second_writer_is_refused_by_name_even_after_the_files_were_opened_and_closed(project):
    for path in project.path.parent.iterdir():
        path.open("rb").close()
    _, errors = python("Project(p)", project.path, stderr=subprocess.PIPE).communicate()
    assert "open in the test (" in errors
    assert f"process {os.getpid()}" in errors


def test_nothing_is_lost_while_its_files_are_opened_here_and_read_elsewhere(project):
    reader = python(
        "while not p.with_name('stop').exists():\n"
        "    with Project(p, scratch=True) as c:\n"
        "        c.check(); print(c.query('SELECT count(*) FROM labels')[0][0], flush=True)",
        project.path,
        stdout=subprocess.PIPE,
    )
    reader.stdout.readline()
    stop = threading.Event()

    def drop_the_locks():
        while not stop.wait(0.0002):
            project.path.open("rb").close()

    (dropping := threading.Thread(target=drop_the_locks)).start()
    for number in range(150):
        labels.give_labels(project, [1], [f"{number} {n}" for n in range(3)], PRESENT)
    stop.set()
    dropping.join()
    project.path.with_name("stop").touch()
    counts = list(map(int, reader.communicate()[0].split()))
    assert reader.returncode == 0
    assert counts == sorted(counts)
    assert {count % 3 for count in counts} == {0}
    assert len(labels_in(project.path)) == 450


def test_a_crash_in_the_middle_of_a_commit_leaves_neither_a_lock_nor_half_an_edit(project):
    label(project, "kept")
    project.close()
    crash = python(
        "import os\nwith Project(p).writing() as db:\n"
        "    db.execute('PRAGMA cache_spill = 1'); db.execute('DELETE FROM labels')\n"
        "    db.execute('PRAGMA cache_size = 1')\n"
        "    db.execute(\"INSERT INTO state VALUES ('x', zeroblob(9000000))\")\n"
        "    os.kill(os.getpid(), 9)",
        project.path,
    )
    assert abs(crash.wait()) == 9
    assert project.path.with_name("a.tagstudio.lock").exists()
    assert labels_in(project.path) == {"kept"}
    with Project(project.path) as again:
        assert recordings.list_recordings(again, 1)[0].labels.present == {"kept"}


def claim_from_elsewhere(path, age_s):
    """As a synced folder delivers it, with no lock of the system's on it."""
    holder = {"program": "a window", "user": "ann", "machine": "far", "process": 1, "since": "May"}
    file = path.with_name(f"{path.name}.lock")
    if os.name != "nt":  # where an open file can only be written over
        file.unlink(missing_ok=True)
    file.write_text(json.dumps(holder))
    os.utime(file, (0, time.time() - age_s))


def test_another_machine_is_refused_until_its_claim_lapses(project):
    project.close()
    claim_from_elsewhere(project.path, 60)
    with pytest.raises(FileError, match=r"a window \(ann on far"):
        Project(project.path)
    claim_from_elsewhere(project.path, lock.LAPSES_AFTER_S + 1)
    Project(project.path).close()


def test_a_writer_that_was_taken_over_writes_no_more(project):
    claim_from_elsewhere(project.path, 0)
    with pytest.raises(FileError, match="ann on far"):
        label(project, "lost")
    project.close()
    assert "far" in project.path.with_name("a.tagstudio.lock").read_text()
    assert labels_in(project.path) == set()


@pytest.mark.skipif(os.name == "nt", reason="an open file cannot be replaced there")
def test_an_edit_is_refused_once_a_sync_has_replaced_the_file(project, tmp_path):
    shutil.copy(project.path, tmp_path / "incoming").replace(project.path)
    with pytest.raises(FileError, match="moved or replaced"):
        label(project, "lost")


def test_a_closed_project_is_one_file_and_its_backups(project):
    label(project, "jazz")
    project.close()
    assert {path.name for path in project.path.parent.iterdir()} == {
        "a.tagstudio",
        "a.tagstudio.backups",
    }
    (backup,) = backups.list_backups(project.path)
    assert labels_in(backup.path) == {"jazz"}
    with Project(project.path) as again:
        again.remember(keys.RECORDING, 1)
    assert backups.list_backups(project.path) == [backup]


def test_backups_roll_but_keep_earlier_days(project):
    project.close()
    (first,) = backups.list_backups(project.path)
    for days in (1, 2, 3):
        moment = datetime.now(UTC) - timedelta(days)
        shutil.copy(first.path, first.path.with_name(f"{moment:%Y-%m-%dT%H%M%S.%fZ}.backup"))
    for number in range(4):
        with Project(project.path) as again:
            label(again, str(number))
    kept = [len(labels_in(backup.path)) for backup in backups.list_backups(project.path)]
    assert kept == [4, 3, 2, 0, 0]


def test_an_open_project_is_backed_up_as_it_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "RENEWED_EVERY_S", 0.01)
    monkeypatch.setattr(store, "BACKUP_EVERY_S", 0)
    with Project(tmp_path / "a.tagstudio") as project:
        recordings.ensure_collection(project, "songs", "")
        recordings.add_files(project, 1, [("/a.wav", "a.wav")])
        label(project, "jazz")
        since, deadline = datetime.now(UTC), time.monotonic() + 20
        label(project, "rock")
        while not (made := [b for b in backups.list_backups(project.path) if b.made > since]):
            assert time.monotonic() < deadline
            time.sleep(0.01)
    assert "jazz" in labels_in(made[0].path)


def test_damage_in_a_large_project_is_found_by_its_backup_and_pushes_out_no_good_one(
    project, monkeypatch
):
    ((page,),) = project.query("SELECT rootpage FROM sqlite_schema WHERE name = 'verdicts'")
    project.close()
    with project.path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))
    before, troubles = backups.list_backups(project.path), []
    monkeypatch.setattr(store, "_CHECKED_AT_ONCE_BYTES", 0)
    with Project(project.path) as again:
        again.on_trouble = troubles.append
    assert [type(error) for error in troubles] == [DamagedError]
    assert backups.list_backups(project.path) == before


@pytest.mark.parametrize(
    ("pragma", "cause"),
    [("user_version = 9", "format 9"), ("application_id = 5", "Not a TagStudio")],
)
def test_other_files_are_refused_and_left_untouched(project, pragma, cause):
    project.query(f"PRAGMA {pragma}")
    project.close()
    before = project.path.read_bytes()
    with pytest.raises(FileError, match=cause):
        Project(project.path)
    assert project.path.read_bytes() == before


def test_a_file_that_is_no_database_is_refused(tmp_path):
    (tmp_path / "a.tagstudio").write_text("hello " * 100)
    with pytest.raises(FileError, match="not a database"):
        Project(tmp_path / "a.tagstudio")


def test_the_cache_is_bounded_and_survives_damage(tmp_path):
    cache = Cache(tmp_path, limit_bytes=400_000)
    for index in range(100):
        cache.fetch((index,), lambda: np.zeros(4000))
    files = list(cache.folder.glob("*/*"))
    assert sum(path.stat().st_size for path in files) <= 400_000
    assert not cache.fetch((99,), lambda: np.ones(1)).any()
    for path in files:
        path.write_bytes(path.read_bytes()[:200])
    assert cache.fetch((99,), lambda: np.ones(1)).all()
