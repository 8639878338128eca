from dataclasses import replace

import pytest

from tagstudio.dataset import Labels
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.model_file import model_from_bytes, model_to_bytes
from tagstudio.pipeline import adapt as adapting
from tagstudio.pipeline.adapt import adapt
from tests.pipeline.field import dataset


@pytest.fixture
def saying(music_table):
    examples = read_dataset(music_table).examples

    def make(name, said):
        labels = {n: Labels(frozenset(label.split())) for n, label in said.items()}
        return dataset((replace(examples[n], labels=each) for n, each in labels.items()), name)

    return make


def test_a_colleagues_corrections_stay_though_their_data_has_the_same_name(
    music_model, saying, tmp_path
):
    theirs = adapt(music_model, saying("My recordings", {0: "theirs", 1: "theirs"})).model
    theirs = model_from_bytes(model_to_bytes(theirs), tmp_path)
    mine = adapt(theirs, saying("My recordings", {1: "", 2: "mine"})).model
    assert mine.labels == (*music_model.labels, "theirs", "mine")
    again = adapt(mine, saying("My recordings", {2: "other"})).model
    assert again.labels == (*music_model.labels, "theirs", "other")


def test_what_was_taken_back_is_gone_though_the_data_was_renamed(music_model, saying, monkeypatch):
    monkeypatch.setattr(adapting, "_MOST_ANCHORS", 0)
    first = adapt(music_model, saying("Before", {0: "kept", 1: "mistake"})).model
    second = adapt(first, saying("After", {0: "kept", 1: ""})).model
    assert second.labels == (*music_model.labels, "kept")
    assert second.trained_on.name == f"{music_model.trained_on.name}, corrected on After"
