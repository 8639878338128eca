import pytest

from tagstudio.errors import DataError
from tagstudio.project import recordings, results
from tagstudio.project.store import Project
from tagstudio.workflows.adding import add_paths
from tagstudio.workflows.scanning import scan_collection
from tests.support import hiss, write_wav


def test_a_job_whose_model_or_collection_has_gone_says_so(tmp_path, music_model):
    with Project(tmp_path / "a.tagstudio") as project:
        add_paths(project, [write_wav(tmp_path / "a.wav", hiss(1))])
        project.remove("models", [model_id := results.ensure_model(project, "a", music_model)])
        with pytest.raises(DataError, match="model has been removed"):
            scan_collection(project, 1, model_id)
        project.remove("collections", [1])
        with pytest.raises(DataError, match="collection has been removed"):
            recordings.collection_by_id(project, 1)
