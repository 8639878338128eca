"""A model file gives away no place."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tagstudio.learners.site_prior import fit_site_prior
from tagstudio.models.model_file import load_model, model_to_bytes, save_model
from tagstudio.models.places import name_without_places
from tagstudio.pipeline.predict import predict
from tagstudio.pipeline.train import Plan, train
from tests.pipeline.field import dataset, example, scores
from tests.support import QUICK, hiss

RELEASED = Path(__file__).parents[1] / "released/format-1"
PLACES = {"Quarry nest": (51.123456, -1.654321), "Low meadow": (51.129876, -1.659876)}


@pytest.fixture
def examples(tmp_path):
    sites = [("falcon", "Quarry nest"), ("", "Low meadow")] * 4
    return [
        example(tmp_path / f"{n}.wav", hiss(0.3, seed=n), 16_000, label, site=s, position=PLACES[s])
        for n, (label, s) in enumerate(sites)
    ]


def assert_no_place(path):
    data = path.read_bytes().lower()
    assert b"quarry" not in data and b"meadow" not in data and b"51.12" not in data
    assert b'"positions"' not in data and b'"counts"' not in data


def test_a_site_is_known_by_its_name_but_cannot_be_read(examples, tmp_path):
    model = train(dataset(examples, "quarry_nest 2024"), Plan()).model
    save_model(model, path := tmp_path / "a.tsmodel")
    assert_no_place(path)
    new = example(tmp_path / "new.wav", hiss(0.3, seed=9), 16_000, "")
    at = [replace(new, site=site) for site in ("Low meadow", "Elsewhere", "Quarry nest")]
    meadow, unknown, quarry = scores(load_model(path), at, "falcon")
    assert meadow < unknown < quarry
    assert model.site_prior.frequencies("Quarry nest").tobytes() not in path.read_bytes()


def test_saving_a_released_model_strips_its_places_and_keeps_its_scores(examples, tmp_path):
    model = load_model(RELEASED / "auto.tsmodel")
    targets = np.arange(8 * len(model.labels)).reshape(8, -1) % 4 == 0
    targets[1::2] = 0
    prior = fit_site_prior(examples, targets, np.arange(8), weight=0.7, single_label=False)
    placed = replace(
        model, site_prior=prior, trained_on=replace(model.trained_on, name="Quarry nest")
    )
    for old, sites in ((model, "ab"), (placed, PLACES)):
        save_model(old, path := tmp_path / "a.tsmodel")
        assert_no_place(path)
        at = [replace(examples[0], site=site, position=None) for site in (*sites, "")]
        before, after = ([h.pooled for h in predict(m, at)] for m in (old, load_model(path)))
        np.testing.assert_array_equal(after, before)
        assert not np.array_equal(before[0], before[-1])
    assert model_to_bytes(load_model(path)) == path.read_bytes()


def test_a_folder_named_after_a_recorders_site_is_not_named(tmp_path):
    examples = [
        example(tmp_path / f"QUARRY_2024050{n}_040000.wav", hiss(0.3, seed=n), 16_000, "ab"[n % 2])
        for n in range(1, 5)
    ]
    assert train(dataset(examples, "Quarry, May"), QUICK).model.trained_on.name == "…, May"


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("/home/ann/field work, corrected on Songs", "…, corrected on Songs"),
        (r"C:\Users\Ann\owls", "…"),
        ("Owls 51.12345 -1.65432", "Owls … …"),
        ("Pop/Rock 2.0", "Pop/Rock 2.0"),
    ],
)
def test_the_datas_name_holds_no_path_or_position(name, shown):
    assert name_without_places(name, ["a"]) == shown
