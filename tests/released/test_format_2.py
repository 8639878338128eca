import importlib
import io
import json
import re
import sqlite3
import zipfile
from contextlib import closing

import pytest

from tagstudio import parts
from tagstudio.models.recipes import RECIPES
from tagstudio.project import schema
from tagstudio.project.store import Project
from tests.released.observe import HERE, PROJECT, every_key, observe_model, observe_project, unpack
from tests.released.stand_ins import use_small_networks

FORMAT_2 = HERE / "format-2"
EXPECTED = json.loads((FORMAT_2 / "expected.json").read_text("utf-8"))
REMAKE = "Add it to make_models.py or make_project.py, in a format that is not released yet."
NOT_IN_USERS_FILES = {
    *("content", "traits", "outline", "sounds", "search-candidates"),  # the cache
    "search-detector",  # hashed, for --resume
    "candidate-scorer",  # ships in resources/
}

pytestmark = pytest.mark.xdist_group("format 2")


@pytest.fixture(scope="module")
def frozen(tmp_path_factory):
    """Tests must not change the folder."""
    return unpack(FORMAT_2, tmp_path_factory.mktemp("format-2"))


@pytest.fixture(scope="module")
def stored(frozen):
    """Each table's values, by column."""
    with closing(sqlite3.connect(frozen / PROJECT)) as db:
        return {
            (table, column): [value for (value,) in db.execute(f'SELECT "{column}" FROM {table}')]
            for table, column, _default in columns_of(db)
        }


@pytest.fixture(autouse=True)
def _small_networks(home, monkeypatch):
    use_small_networks(monkeypatch)


def columns_of(db):
    return db.execute(
        "SELECT t.name, c.name, c.dflt_value FROM sqlite_master t, pragma_table_info(t.name) c"
        " WHERE t.type = 'table' AND t.name != 'sqlite_sequence'"
    ).fetchall()


def manifests(archives):
    return [zipfile.ZipFile(io.BytesIO(each)).read(parts.MANIFEST).decode() for each in archives]


def assert_gives(seen, recorded, where=""):
    """A later release may add columns and fields, and differ a little in its arithmetic."""
    if isinstance(recorded, dict):
        for key, value in recorded.items():
            assert key in seen, f"{where}/{key}"
            assert_gives(seen[key], value, f"{where}/{key}")
    elif isinstance(recorded, list):
        assert len(seen) == len(recorded), where
        for index, pair in enumerate(zip(seen, recorded, strict=True)):
            assert_gives(*pair, f"{where}/{index}")
    elif isinstance(recorded, float):
        assert seen == pytest.approx(recorded, abs=2e-3, rel=1e-5, nan_ok=True), where
    else:
        assert seen == recorded, where


@pytest.mark.parametrize("name", EXPECTED["models"])
def test_a_model_gives_the_recorded_predictions(frozen, name):
    assert observe_model(frozen, name) == pytest.approx(EXPECTED["models"][name], abs=2e-3)


def test_the_project_opens_whole_and_gives_the_recorded_exports(tmp_path):
    assert_gives(observe_project(unpack(FORMAT_2, tmp_path)), EXPECTED["project"])
    with Project(tmp_path / PROJECT) as project:
        project.check()
        assert not project.query("PRAGMA foreign_key_check")


def test_every_recipe_has_a_frozen_model():
    assert set(RECIPES) <= EXPECTED["models"].keys(), REMAKE


def test_every_kind_of_part_is_in_a_frozen_file(frozen, stored):
    package = HERE.parent.parent / "tagstudio"
    for path in package.rglob("*.py"):
        if re.search(rb"^class \w+\([^)]*kind=", path.read_bytes(), re.MULTILINE):
            name = path.relative_to(package.parent).with_suffix("")
            importlib.import_module(".".join(name.parts))
    registered = {k for k, part in parts._KINDS.items() if part.__module__.startswith("tagstudio.")}

    def kinds(archives):
        return set(re.findall(r'"\$part": "(.+?)"', "".join(manifests(archives))))

    blobs = [
        blob for (_, column), values in stored.items() if column == "content" for blob in values
    ]
    found = kinds(path.read_bytes() for path in frozen.glob("*.tsmodel"))
    found |= kinds(blob for blob in blobs if isinstance(blob, bytes))
    found |= kinds([(HERE / "format-1/cba.tsmodel").read_bytes()]) & {"site-prior"}  # now sealed
    assert registered - NOT_IN_USERS_FILES == found, REMAKE


def test_every_column_of_every_table_has_a_value_of_its_own(stored):
    with closing(sqlite3.connect(":memory:")) as db:
        schema.create_tables(db)
        unused = []
        for table, column, default in columns_of(db):
            (plain,) = db.execute(f"SELECT {default or 'NULL'}").fetchone()
            if not set(stored.get((table, column), ())) - {None, "", plain}:
                unused.append(f"{table}.{column}")
    assert not unused, REMAKE


def test_every_kind_of_row_is_there(stored):
    choices = re.findall(
        r"(\w+) (?:TEXT|INTEGER) NOT NULL CHECK \(\1 IN \((.+?)\)\)", schema.TABLES
    )
    tables = re.findall(r"CREATE TABLE (\w+)[^;]*? IN \(", schema.TABLES)
    assert len(choices) > 5
    for table, (column, allowed) in zip(tables, choices, strict=True):
        found = {repr(value) for value in stored[table, column]}
        assert found == set(allowed.split(", ")), f"{table}.{column}"
    removed = {0, schema.REMOVED, schema.DISMISSED, schema.DUPLICATE}
    assert set(stored["boxes", "removed"]) == removed


def test_every_key_is_stored(stored):
    assert {key.name for key in every_key()} <= set(stored["state", "key"]), REMAKE


def test_the_project_names_no_real_folder(stored):
    paths = stored["recordings", "path"] + stored["combined_tables", "file"]
    assert all(path.startswith("/example/") for path in paths)
