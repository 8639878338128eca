"""Searches that hear with a starter, which a later release may replace."""

from dataclasses import replace

import numpy as np
import pytest

from tagstudio.errors import DataError
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.model import Stream
from tagstudio.models.model_file import model_from_bytes, model_to_bytes
from tagstudio.models.saved_search import search_model
from tagstudio.pipeline import scanner
from tagstudio.pipeline.examples import ExampleBox, make_searches
from tagstudio.pipeline.predict import predict
from tagstudio.predictors.combined import Ensemble
from tagstudio.progress import SILENT
from tagstudio.segments import Segment


@pytest.fixture
def ship(monkeypatch, in_process):
    def replace_starter(model):
        monkeypatch.setattr(scanner, "ready_model", lambda _name: model)
        scanner._starter_embedding.cache_clear()

    yield replace_starter
    scanner._starter_embedding.cache_clear()


def test_a_saved_search_refuses_another_edition_of_its_starter(music_table, music_model, ship):
    path, own = read_dataset(music_table).examples[0].path, music_model
    width = len(own.vector([own.front_end.sample()]))
    two_streams = replace(
        own,
        networks=(Stream(own.front_end, own.encoder),),
        predictor=Ensemble(own.predictor, own.predictor, width, False),
    )
    ship(two_streams)
    examples = [ExampleBox(path, Segment(1, 3, label="theme"))]
    saved = model_to_bytes(search_model(make_searches(examples, "starter-music", SILENT)))
    (found,) = predict(model := model_from_bytes(saved, path), [path])
    assert np.all(found.pooled > 0.5)
    ship(own)
    with pytest.raises(DataError, match="“theme” was made with another edition of starter-music"):
        list(predict(model, [path]))
