import io
import json
import tracemalloc
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tagstudio.errors import DataError, FileError, SettingError
from tagstudio.models.model_file import load_model, save_model
from tagstudio.models.recipes import RECIPES
from tagstudio.parts import digest, write_archive
from tagstudio.predictors.site_prior import SitePrior


@pytest.fixture
def saved(music_model, tmp_path):
    save_model(music_model, path := tmp_path / "a.tsmodel")
    return path


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for member, data in members.items():
            archive.writestr(member, change(data) if member == name else data)


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def test_a_model_comes_back_whole(saved, music_model):
    assert digest(load_model(saved)) == digest(music_model)


def test_the_manifest_states_settings_by_value(saved):
    with zipfile.ZipFile(saved) as archive:
        manifest = json.loads(archive.read("manifest.json"))
        assert all(name.endswith((".json", ".npy")) for name in archive.namelist())
    model = manifest["content"]
    assert manifest["version"] == 2
    assert (model["window_s"], model["front_end"]["rate_hz"]) == (5, 22050)
    assert model["settings"]["$dict"]["strength"] == 0.01


def test_a_newer_format_is_refused_by_name(saved):
    rewrite(saved, "manifest.json", lambda data: data.replace(b'"version": 2', b'"version": 9'))
    with pytest.raises(FileError, match="format 9, from a newer TagStudio"):
        load_model(saved)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("manifest.json", lambda data: data[:50]),
        ("manifest.json", lambda data: data.replace(b'"linear"', b'"os.system"')),
        ("arrays/0.npy", lambda _: npy(np.zeros(99))),
        ("arrays/4.npy", lambda _: npy(np.zeros((3, 3)))),
        ("arrays/0.npy", lambda _: npy(np.array([print]))),
        ("arrays/0.npy", lambda data: data.replace(b"(7,), }           ", b"(700000000000,), }")),
    ],
)
def test_a_damaged_model_is_refused(saved, name, change):
    rewrite(saved, name, change)
    with pytest.raises(FileError, match="damaged"):
        load_model(saved)


def test_a_failed_save_leaves_the_old_file(saved, music_model, monkeypatch):
    def full_disk(*_arguments, **_options):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(np.lib.format, "write_array", full_disk)
    with pytest.raises(FileError, match="No space left"):
        save_model(music_model, saved)
    assert [path.read_bytes() for path in saved.parent.iterdir()] == [before]


@pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)
def test_every_default_and_sweep_value_is_valid(recipe):
    for parameter in recipe.parameters:
        for value in (parameter.default, *parameter.sweep):
            assert parameter.parse(value) == value
        with pytest.raises(SettingError, match=f"{parameter.name} must be"):
            parameter.parse("-1")


def released(name):
    return load_model(Path(__file__).parents[1] / "released" / "format-1" / f"{name}.tsmodel")


def changed(part, place, value):
    """`place` is a field, such as `front_end.hop`. `value` may be a function of the old one."""
    name, _, rest = place.partition(".")
    old = getattr(part, name)
    new = changed(old, rest, value) if rest else value(old) if callable(value) else value
    return replace(part, **{name: new})


def sites(**changes):
    halves = np.full(len(released("cba").labels), 0.5)
    counts = np.array([[halves, 4 * halves]] * 2)
    sound = SitePrior(("a", "b"), np.zeros((2, 2)), counts, halves, 2.0, 5.0, 0.5, False)
    return replace(sound, **changes)


@pytest.mark.parametrize(
    ("name", "place", "value", "cause"),
    [
        ("cba", "thresholds", lambda old: old * np.nan, "impossible threshold"),
        ("cba", "labels", lambda old: ("\ud800", *old[1:]), "not valid text"),
        ("cba", "encoder.mean", lambda old: old + 1j, "mean of its bag-of-words has complex"),
        ("cba", "encoder.mean", lambda old: old[:-1], "its parts do not fit together"),
        ("auto", "predictor.context_shares", lambda old: np.stack([old] * 2), "damaged"),
        ("auto", "predictor.scores.kernel.gain", lambda old: old[:, None], "impossible sizes"),
        ("adapted", "predictor.columns", lambda old: old + 10**9, "impossible sizes"),
        ("adapted", "predictor.columns", lambda old: old.astype("f2"), "impossible sizes"),
        ("cba", "front_end.filters", lambda old: old * 1e30, "delta-mfcc has impossible values"),
        ("cba", "front_end.coefficients", 1 << 20, "delta-mfcc has impossible sizes"),
        ("quick-scenes", "front_end.filters", lambda old: old[:0], "impossible sizes"),
        ("miml-mlp", "encoder.slots", 1 << 20, "padded-bag has impossible sizes"),
        ("miml-mlp", "front_end.sensitivity", 7.0, "its parts do not fit together"),
        ("cba", "site_prior", lambda _: sites(positions=np.zeros((1, 2))), "do not match"),
        ("cba", "site_prior", lambda _: sites(smoothing=0.0), "sites have impossible values"),
        ("cba", "site_prior", lambda _: sites(weight=np.nan), "sites have impossible values"),
    ],
)
def test_an_impossible_part_is_named_in_plain_words(tmp_path, name, place, value, cause):
    with (path := tmp_path / "a.tsmodel").open("wb") as file:
        model = changed(released(name), place, value)
        write_archive(file, model, format="tagstudio-model", version=2)
    with pytest.raises(FileError, match=cause):
        load_model(path)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'"linear"', b'"cubic"', 'unknown kind "cubic"'),
        (b'"linear"', b"{}", "one of its parts or arrays cannot be read. Copy"),
        (b'"version": 2', b'"version": Infinity', "of another format"),
    ],
)
def test_a_damaged_manifest_is_explained_in_plain_words(saved, old, new, cause):
    rewrite(saved, "manifest.json", lambda data: data.replace(old, new))
    with pytest.raises(FileError, match=cause):
        load_model(saved)


def test_no_member_unpacks_beyond_its_stated_size(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.tsmodel", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("manifest.json", bytes(20_000_000))
        archive.getinfo("manifest.json").file_size = 10
    tracemalloc.start()
    with pytest.raises(FileError, match="damaged"):
        load_model(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10_000_000


def test_sums_that_overflow_give_an_error_and_no_scores(music_model):
    vector, gist = music_model.describe([music_model.front_end.sample()])
    with pytest.raises(DataError, match="gives no probabilities"):
        music_model.score([(vector * np.nan, gist)])
