import numpy as np
import pytest
from scipy.signal import butter, sosfilt

from tagstudio.dataset import Dataset, Example, Labels
from tagstudio.errors import DataError
from tagstudio.learners.taught import fit_scenes
from tagstudio.models.catalogue import ready_model
from tagstudio.models.model_file import model_from_bytes, model_to_bytes
from tagstudio.networks.install import install
from tagstudio.networks.yamnet import YAMNET
from tagstudio.pipeline.predict import predict, score_samples
from tagstudio.pipeline.teach import fault_of_take, fault_of_try, teach_scenes, teach_sounds
from tagstudio.pipeline.train import train
from tagstudio.predictors.taught import BesideReady
from tagstudio.project.names import full_settings
from tagstudio.project.results import add_model
from tagstudio.project.store import Project
from tagstudio.synthetic.rooms import at_level, coloured
from tagstudio.workflows.takes import TEACHING_PLAN
from tests.support import hiss, sine, write_wav


def room(number, seconds=4, seed=0):
    """One building's ventilation, which each room colours in its own way."""
    air = sosfilt(butter(1, 300, fs=16_000, output="sos"), hiss(seconds, seed=seed))
    return at_level(coloured(air, 16_000, np.random.default_rng(number)), -45)


def takes(folder, *named):
    examples = (
        Example(
            write_wav(folder / f"{n}.wav", samples), name, Labels(frozenset({name}), complete=True)
        )
        for n, (name, samples) in enumerate(named)
    )
    return Dataset("takes", tuple(examples))


def name_of(model, samples):
    scores, novelty = score_samples(model, np.float32(samples)[None], 16_000)
    return model.labels[scores.argmax()] if novelty <= 1 and scores.max() > 0.5 else None


def test_two_rooms_are_told_apart_when_faint_or_without_bass(tmp_path):
    model = teach_scenes(takes(tmp_path, ("a", room(1)), ("b", room(2)))).model
    for name, number in (("a", 1), ("b", 2)):
        later = room(number, 3, seed=1)
        thin = sosfilt(butter(4, 200, "high", fs=16_000, output="sos"), later)
        faint = np.rint(later / 4 * 32768) / 32768
        assert [name_of(model, each) for each in (later, thin, faint)] == [name] * 3


def test_the_window_and_the_recipe_teach_the_same_model(tmp_path):
    dataset = takes(tmp_path, ("a", room(1)), ("b", room(2)))
    heard = [
        score_samples(trained.model, room(3, 3)[None], 16_000)
        for trained in (teach_scenes(dataset), train(dataset, TEACHING_PLAN))
    ]
    np.testing.assert_allclose(np.hstack(heard[0]), np.hstack(heard[1]), atol=1e-4)


def test_one_room_stands_beside_the_ready_scenes_and_needs_no_starter_later(tmp_path, monkeypatch):
    dataset, starter = takes(tmp_path, ("lab", room(1))), ready_model("starter-scenes")
    with pytest.raises(DataError, match="two scenes"):
        teach_scenes(dataset)
    stored = model_to_bytes(teach_scenes(dataset, beside_ready=True).model)
    monkeypatch.setattr("tagstudio.models.catalogue.load_model", None)
    model = model_from_bytes(stored, tmp_path)
    assert model.labels == (*starter.labels, "lab")
    assert name_of(model, room(1, 3, seed=1)) == "lab"
    tune = np.concatenate([sine(hz, 0.5) + sine(1.5 * hz, 0.5) for hz in (262, 330, 392) * 2])
    own, ready = (score_samples(each, tune[None], 16_000)[0] for each in (model, starter))
    assert own[-1] < 0.05
    assert own.argmax() == ready.argmax()


def test_likeness_to_one_taught_scene_does_not_let_another_displace_the_ready_one():
    rng, bands = np.random.default_rng(0), 48
    floors, kinds = 3 * rng.standard_normal((2, bands)), np.array([[1, 0, 1, 0], [0, 1, 1, 0]])
    scenes = np.repeat([0, 1], 200)
    views = floors[scenes] + rng.standard_normal((400, bands))
    vectors = np.column_stack([views, np.zeros(400), kinds[scenes] * (1, 1, 1.5, 0)])
    taught = fit_scenes(vectors, np.eye(2, dtype="i1")[scenes], scenes, bands, single_label=True)
    floor_of_first_kind_of_second = np.hstack([floors[0] + rng.standard_normal(bands), 0, kinds[1]])
    beside = BesideReady(taught, 2, np.eye(4)[2:])
    assert beside.probabilities(floor_of_first_kind_of_second[None]).argmax() == 1


def test_yamnet_joins_in_once_it_is_installed_and_hears_every_level_alike(real_data, tmp_path):
    install(YAMNET, real_data / "pretrained/yamnet.tflite")
    model = teach_scenes(takes(tmp_path, ("a", room(1)), ("b", room(2)))).model
    assert model.network_names == ("yamnet",)
    loud, faint = (score_samples(model, gain * room(3, 3)[None], 16_000) for gain in (10, 0.1))
    np.testing.assert_allclose(np.hstack(loud), np.hstack(faint), atol=0.01)


def test_a_take_of_each_of_three_real_places_names_other_recordings(real_data):
    def clip(kind, number):
        return real_data / f"places/audio/{kind}-{number:02}-1.opus"

    kinds = ("cafe", "forest", "rain")
    examples = (Example(clip(k, 1), k, Labels(frozenset({k}), complete=True)) for k in kinds)
    model = teach_scenes(Dataset("takes", tuple(examples))).model
    right = [
        model.labels[heard.pooled.argmax()] == kind and not heard.unfamiliar
        for kind in kinds
        for heard in predict(model, [clip(kind, number) for number in (2, 3, 4)])
    ]
    assert sum(right) >= 7


def test_a_score_is_given_only_once_each_scene_has_a_take_to_hold_out(tmp_path):
    named = [(name, room(n, 3, seed)) for seed in (0, 1) for n, name in enumerate("ab")]
    assert teach_scenes(takes(tmp_path, *named[:3])).model.scores == {}
    assert teach_scenes(takes(tmp_path, *named)).model.scores == {"accuracy": 1}


def test_short_sounds_are_told_from_each_other_and_from_the_room(tmp_path):
    def made(name, seed, seconds=3):
        decay = np.exp(-np.arange(4800) / (300 + 30 * seed))
        sound = {
            "clap": hiss(0.3, level=0.3, seed=seed + 9) * decay,
            "whistle": sine(2000 + 30 * seed, 0.3, level=0.1) * np.hanning(4800),
            "hum": sine(300, 0.3, level=0.3) * np.hanning(4800),
        }[name]
        return room(1, seconds, seed) + np.pad(sound, (round(16_000 * seconds) - 12_800, 8000))

    tries = [(name, made(name, seed)) for name in ("clap", "whistle") for seed in (0, 1, 3)]
    model = model_from_bytes(model_to_bytes(teach_sounds(takes(tmp_path, *tries)).model), tmp_path)
    heard = [name_of(model, made(name, 2, 1.5)) for name in ("clap", "whistle", "hum")]
    assert (*heard, name_of(model, room(1, 1.5, 7))) == ("clap", "whistle", None, None)


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (np.zeros(0), "under 2 s"),
        (hiss(1), "under 2 s"),
        (np.zeros(48_000), "muted"),
        (np.pad(hiss(1), (0, 48_000)), "Most of it"),
        (hiss(3, level=6e-5), "too faint"),
    ],
    ids=["empty", "short", "zeros", "muted later", "faint"],
)
def test_a_take_without_enough_sound_is_refused_with_the_cause(tmp_path, samples, cause):
    assert cause in fault_of_take(write_wav(tmp_path / "a.wav", samples))


def test_a_steady_room_is_a_take_but_no_try(tmp_path):
    path = write_wav(tmp_path / "a.wav", room(1))
    assert not fault_of_take(path)
    assert "stood out" in fault_of_try(path)


def test_a_taught_models_settings_can_be_read(tmp_path):
    model = teach_scenes(takes(tmp_path, ("a", room(1)), ("b", room(2)))).model
    with Project(tmp_path / "a.tagstudio") as project:
        text = full_settings(project, "models", add_model(project, "taught", model))
    assert text.startswith("quick-scenes") and text.endswith("seed 0")
