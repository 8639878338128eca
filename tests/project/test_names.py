import shutil
from pathlib import Path

import pytest

from tagstudio.errors import SettingError
from tagstudio.project import names, results, scans
from tagstudio.workflows.projects import open_project
from tagstudio.workflows.ready import project_model

RELEASED = Path(__file__).parents[1] / "released" / "format-1" / "project.tagstudio"


@pytest.fixture
def project(tmp_path):
    with open_project(Path(shutil.copy(RELEASED, tmp_path)), "the test") as opened:
        yield opened


def test_a_released_projects_models_answer_to_their_names(project):
    entries = results.list_models(project)
    assert entries
    for entry in entries:
        assert project_model(project, Path(entry.name)) == entry.id
        model = results.read_model(project, entry.id)
        text = names.full_settings(project, "models", entry.id)
        assert text.startswith(model.method)
        assert all(f"{key}=" in text for key in model.settings)


def test_a_models_scan_follows_its_name_and_undo_takes_both_back(project):
    entry = results.list_models(project)[0]
    scan = scans.ensure_scan(project, 1, entry.name, entry.id, 3)
    names.set_name(project, "models", entry.id, "Ours")
    assert project_model(project, Path("Ours")) == entry.id
    assert {s.id: s.name for s in scans.list_scans(project, 1)}[scan.id] == "Ours"
    project.undo()
    assert entry in results.list_models(project)
    assert scan in scans.list_scans(project, 1)


@pytest.mark.parametrize("name", [" ", "x" * 101, "Taken", "birdnet"])
def test_a_name_that_would_not_tell_models_apart_is_refused(project, music_model, name):
    results.add_model(project, "Taken", music_model)
    before = results.list_models(project)
    with pytest.raises(SettingError):
        names.set_name(project, "models", before[0].id, name)
    assert results.list_models(project) == before
