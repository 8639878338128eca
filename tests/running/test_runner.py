import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tagstudio.errors import Cancelled, DataError, FileError
from tagstudio.parallel import CORES
from tagstudio.progress import SILENT, Progress, Step
from tagstudio.running.pool import close_idle_workers
from tagstudio.running.runner import run_on_files
from tagstudio.running.stages import Stages
from tests.running.jobs import CountedWork, name_and_size, obey, variable, with_group_size


@pytest.fixture
def files(tmp_path):
    def make(*names):
        for name in names:
            (tmp_path / name).write_text(f"in {name}")
        return [tmp_path / name for name in names]

    return make


def test_results_keep_their_order_and_progress_reaches_one(files):
    paths, events = files(*map(str, range(300))), []
    results = list(run_on_files(obey, paths, Progress(events.append)))
    assert [text for _name, text, _pid in results] == [f"in {n}" for n in range(300)]
    assert os.getpid() not in {pid for *_, pid in results}
    assert events[-1] == Step(1, "")


def test_one_file_stays_in_this_process(files):
    assert [pid for *_, pid in run_on_files(obey, files("a"), SILENT)] == [os.getpid()]


def test_only_a_file_that_kills_every_worker_is_lost(files):
    names = [*map(str, range(60)), "crash", "bad", "once", *"abcdefgh"]
    results = dict(zip(names, run_on_files(obey, files(*names), SILENT), strict=True))
    failures = {name: r.cause for name, r in results.items() if isinstance(r, FileError)}
    assert list(failures) == ["crash", "bad"]
    assert "crashed" in failures["crash"]
    assert all(results[name][0] == name for name in names if name not in failures)


def test_small_files_share_a_stage_in_the_same_groups_each_time_and_fail_alone(files):
    names = [*map(str, range(40)), "bad", "large", "crash", *map(str, range(40, 40 + 20 * CORES))]
    paths, work = files(*names), Stages(obey, with_group_size, name_and_size)
    paths[41].write_text("x" * 2_000_000)
    results = dict(zip(names, run_on_files(work, paths, SILENT), strict=True))
    done = {name: each for name, each in results.items() if not isinstance(each, FileError)}
    assert set(names) - set(done) == {"bad", "crash"}
    assert [name for name, _size in done.values()] == list(done)
    assert done["0"][1] == done["large"][1] == 1 < done["20"][1]
    assert list(run_on_files(work, paths[:40], SILENT)) == list(
        run_on_files(work, paths[:40], SILENT)
    )


def test_other_errors_end_the_job_as_themselves(files):
    with pytest.raises(DataError, match="Fatal"):
        list(run_on_files(obey, files(*"abcde", "fatal"), SILENT))


@pytest.mark.parametrize("cancelled", [True, False])
def test_stopping_ends_the_busy_workers_without_waiting_for_them(files, cancelled):
    close_idle_workers()
    before, events = set(psutil.Process().children()), []
    paths = files("first", *(f"slow{n}" for n in range(4 * CORES)))
    results = run_on_files(obey, paths, Progress(events.append, lambda: cancelled and stop))
    stop = False
    next(results)
    stop = True
    if cancelled:
        with pytest.raises(Cancelled):
            next(results)
    results.close()
    close_idle_workers()
    assert set(psutil.Process().children()) <= before


def test_the_work_travels_once_to_each_worker(files, tmp_path):
    list(run_on_files(CountedWork(tmp_path / "log"), files(*map(str, range(40))), SILENT))
    assert 1 <= len((tmp_path / "log").read_text()) <= CORES


def test_kept_workers_follow_the_working_folder_and_the_environment(tmp_path, monkeypatch):
    for place in ("here", "there"):
        (tmp_path / place).mkdir()
        monkeypatch.chdir(tmp_path / place)
        monkeypatch.setenv("TAGSTUDIO_HOME", place)
        paths = [Path(name) for name in "abcdef"]
        for path in paths:
            path.write_text(place)
        assert {text for _, text, _ in run_on_files(obey, paths, SILENT)} == {place}
        assert set(run_on_files(variable, paths, SILENT)) == {place}


def test_workers_end_when_their_program_is_killed(files):
    script = (
        "import sys, pathlib; from tests.running.jobs import obey\n"
        "from tagstudio.progress import SILENT; from tagstudio.running.runner import run_on_files\n"
        "for _ in run_on_files(obey, [*map(pathlib.Path, sys.argv[1:])], SILENT): print(flush=True)"
    )
    paths, root = files("a", *(f"slow{n}" for n in range(5))), Path(__file__).parents[2]
    with subprocess.Popen([sys.executable, "-c", script, *paths], stdout=-1, cwd=root) as program:
        program.stdout.readline()
        workers = psutil.Process(program.pid).children()
        program.kill()
    assert workers
    for _ in range(200):  # far less than the minute that their work takes
        if not any(map(is_alive, workers)):
            break
        time.sleep(0.05)
    assert not any(map(is_alive, workers))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
