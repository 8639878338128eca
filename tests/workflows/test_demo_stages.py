import shutil

import pytest

from tagstudio.errors import Cancelled
from tagstudio.progress import Progress
from tagstudio.project import keys, recordings, results
from tagstudio.project.store import Project
from tagstudio.workflows import demo
from tagstudio.workflows.adding import add_paths
from tagstudio.workflows.demo_audio import write_collection
from tagstudio.workflows.experiments import train_collection
from tagstudio.workflows.model_choice import choose_model, chosen_model
from tests.support import QUICK


@pytest.fixture
def project(tmp_path, in_process):
    with Project(tmp_path / "demo.tagstudio") as project:
        yield project


def test_the_wanted_result_is_made_before_the_others():
    made = {}
    while name := demo.next_stage(made, "scan"):
        made[name] = 1
    assert list(made)[:4] == ["survey", "birds", "birds model", "scan"]
    assert made.keys() == demo.STAGES.keys()


def test_an_earlier_demo_keeps_its_work_and_gains_the_default_recipe(project, tmp_path):
    add_paths(project, [write_collection(tmp_path, "music", 8)])
    (music,) = recordings.list_collections(project)
    choose_model(project, music.id, train_collection(project, music, QUICK).id)
    for _ in range(2):
        project.remember(keys.DEMO_STAGES, {})
        for name in ("music", "music model", "music model"):
            demo.make_stage(project, name)
    assert recordings.list_collections(project) == [music]
    assert len(recordings.list_recordings(project, music.id)) == 8
    assert len(results.list_models(project)) == 2
    assert results.read_model(project, chosen_model(project, music).id).recipe == "auto"


def test_a_stage_that_was_interrupted_or_whose_audio_is_gone_is_done_again(project):
    steps = []
    with pytest.raises(Cancelled):
        demo.make_stage(project, "songs", Progress(steps.append, lambda: len(steps) > 1))
    assert demo.made_stages(project) == {}
    demo.make_stage(project, "songs")
    shutil.rmtree(recordings.list_collections(project)[0].source)
    assert demo.made_stages(project) == {}
    demo.make_stage(project, "songs")
    songs = recordings.list_recordings(project, demo.made_stages(project)["songs"])
    assert [song.path.is_file() and not song.error for song in songs] == [True] * 8
