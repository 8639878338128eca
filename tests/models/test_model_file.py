import io
import json
import zipfile

import numpy as np
import pytest

from tagstudio.errors import FileError, SettingError
from tagstudio.models.model_file import load_model, save_model
from tagstudio.models.recipes import RECIPES
from tagstudio.parts import digest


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
