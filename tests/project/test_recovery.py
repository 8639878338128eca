import json
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from tagstudio.cli.main import cli
from tagstudio.errors import DamagedError
from tagstudio.project import boxes, recordings
from tagstudio.project.backups import backup_folder
from tagstudio.project.recovery import recover
from tagstudio.project.salvage import salvage
from tagstudio.project.schema import TABLES
from tagstudio.project.store import Project
from tagstudio.segments import Segment

DAMAGED = Path(__file__).parent.parent / "released" / "format-1-damaged"
PAGE = 4096


def draw(path, names):
    with Project(path) as project:
        recordings.ensure_collection(project, "field", "")
        recordings.add_files(project, 1, [("/a.wav", "a.wav")])
        notes = ({"Notes": "é" * (37 * n % 3000)} for n in range(len(names)))
        boxes.change_boxes(
            project, [], [(1, Segment(0, 1, label=n, extra=next(notes))) for n in names]
        )


def box_labels(path):
    with Project(path) as project:
        found = (boxes.boxes_in(project, c.id) for c in recordings.list_collections(project))
        return {box.segment.label for each in found for box in each}


def wipe(path, page):
    with path.open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(bytes(PAGE))


def root_of(path, table):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", (table,)).fetchone()[
            0
        ]


@pytest.fixture
def path(tmp_path):
    """Its backup has the early boxes, but not the late ones."""
    draw(path := tmp_path / "a.tagstudio", EARLY)
    kept = shutil.copytree(backup_folder(path), tmp_path / "kept")
    draw(path, LATE)
    shutil.rmtree(backup_folder(path))
    kept.rename(backup_folder(path))
    return path


EARLY, LATE = ([f"{word} {n}" for n in range(60)] for word in ("early", "late"))


def test_salvage_reads_what_sqlite_reads(path):
    with closing(sqlite3.connect(path)) as db:
        for name, table in salvage(path.read_bytes(), TABLES).items():
            columns = '", "'.join(table.columns)
            assert table.whole
            assert set(map(tuple, table.rows)) == set(db.execute(f'SELECT "{columns}" FROM {name}'))


@pytest.mark.parametrize("lost", ["header", "boxes", "recordings"])
def test_everything_is_salvaged_when_only_the_way_to_it_is_lost(path, tmp_path, lost):
    wipe(path, 1 if lost == "header" else root_of(path, lost))
    shutil.rmtree(backup_folder(path))
    before = path.read_bytes()
    with pytest.raises(DamagedError):
        Project(path)
    recover(path, tmp_path / "new.tagstudio")
    assert box_labels(tmp_path / "new.tagstudio") == {*EARLY, *LATE}
    assert path.read_bytes() == before


@pytest.mark.parametrize("kept", [0, 0.3, 0.8])
def test_the_backup_fills_in_for_a_file_that_was_cut_short(path, tmp_path, kept):
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    checked = CliRunner().invoke(cli, ["check", str(path)])
    assert (checked.exit_code, "last good backup" in checked.stderr) == (1, True)
    done = CliRunner().invoke(
        cli, ["check", str(path), "--recover", str(tmp_path / "new.tagstudio")]
    )
    assert (done.exit_code, "filled in" in done.stdout) == (0, True)
    found = box_labels(tmp_path / "new.tagstudio")
    assert found >= set(EARLY)
    assert bool(found & set(LATE)) == (kept > 0.5)


@pytest.mark.parametrize("seed", range(12))
def test_any_damage_gives_a_whole_project_with_all_that_was_backed_up(path, tmp_path, seed):
    rng, data = random.Random(seed), bytearray(path.read_bytes())
    for _ in range(4):
        one, other = (rng.randrange(1, len(data) // PAGE) * PAGE for _ in "ab")
        data[one : one + PAGE] = rng.choice([rng.randbytes(PAGE), data[other : other + PAGE]])
    path.write_bytes(data)
    recover(path, tmp_path / "new.tagstudio")
    assert box_labels(tmp_path / "new.tagstudio") >= set(EARLY)


@pytest.mark.parametrize("name", json.loads((DAMAGED / "expected.json").read_text()))
def test_projects_that_the_first_release_damaged_are_recovered(tmp_path, name):
    with pytest.raises(DamagedError):
        Project(path := Path(shutil.copy(DAMAGED / name, tmp_path)))
    recover(path, tmp_path / "new.tagstudio")
    assert box_labels(tmp_path / "new.tagstudio") == set(
        json.loads((DAMAGED / "expected.json").read_text())[name]
    )
    assert path.read_bytes() == (DAMAGED / name).read_bytes()
