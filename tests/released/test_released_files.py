import json
import shutil
from pathlib import Path

import pytest

from tagstudio.dataset import ABSENT, Labels
from tagstudio.evaluation.measures import measures
from tagstudio.models.model_file import load_model
from tagstudio.models.recipes import RECIPES
from tagstudio.project import boxes, recordings, results, scans
from tagstudio.project.moving import follow_move
from tagstudio.project.store import Project
from tagstudio.segments import Segment
from tagstudio.workflows.predict import predict

FORMAT_1 = Path(__file__).with_name("format-1")
EXPECTED = json.loads((FORMAT_1 / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_released_model_gives_the_same_predictions(name):
    model = load_model(FORMAT_1 / f"{name}.tsmodel")
    (heard,) = predict(model, [FORMAT_1 / "synthetic.flac"])
    assert dict(zip(model.labels, heard.pooled, strict=True)) == pytest.approx(
        EXPECTED[name], abs=2e-3
    )


def test_every_recipe_has_a_released_model():
    assert set(RECIPES) <= {path.stem for path in FORMAT_1.parent.glob("*/*.tsmodel")}


def test_a_released_project_opens_whole_and_finds_the_audio_beside_it(tmp_path):
    for name in ("project.tagstudio", "synthetic.flac"):
        shutil.copy(FORMAT_1 / name, tmp_path)
    with Project(tmp_path / "project.tagstudio") as project:
        follow_move(project)
        *others, last = recordings.list_recordings(project, 1)
        assert (len(others), last.path) == (10, tmp_path / "synthetic.flac")
        assert last.labels == Labels(frozenset({"Grünfink"}), frozenset({"鳥"}))
        assert (last.composer, last.catalogue) == ("Nobody", {"Habitat": "Wood"})
        assert [box.segment for box in boxes.boxes_of(project, last.id)] == [
            Segment(0.5, 1, 2000, 4000, "R&B")
        ]
        assert [verdict.verdict for verdict in scans.read_verdicts(project, 1)] == [ABSENT]
        assert len(scans.scanned_ids(project, 1)) == 11
        model = results.read_model(project, 1)
        assert model.thresholds[0] == 0.25
        stored = results.read_predictions(project, 1, len(model.labels), 1)[last.id]
        assert next(predict(model, [last.path])).pooled == pytest.approx(stored, abs=2e-3)
        assert measures(results.read_evaluation(project, 1))["micro_auc"] == pytest.approx(
            model.scores["micro_auc"]
        )
