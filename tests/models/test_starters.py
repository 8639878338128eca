from dataclasses import replace

import numpy as np
import pytest

from benchmarks.playback import empty_room, played
from benchmarks.scenes import read
from tagstudio.audio.decode import open_audio, read_mono
from tagstudio.dataset import Dataset, Example, Labels
from tagstudio.errors import DataError
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.cards import CARDS
from tagstudio.models.catalogue import ready_model, size_bytes
from tagstudio.models.model_file import load_model, save_model
from tagstudio.pipeline.adapt import adapt
from tagstudio.pipeline.musicality import suitable_starter
from tagstudio.pipeline.predict import predict
from tagstudio.synthetic.rooms import at_level, mixed
from tests.support import sine, write_wav


def top(model, path):
    (heard,) = predict(model, [path])
    return model.labels[heard.pooled.argmax()]


def named(model, path):
    (heard,) = predict(model, [path])
    return set(np.array(model.labels)[heard.pooled >= model.thresholds])


@pytest.mark.parametrize("name", [name for name in CARDS if name.startswith("starter-")])
def test_each_is_small_scored_and_credited(name):
    model = ready_model(name)
    assert size_bytes(name) <= (12 if name == "starter-music" else 7) * 1_000_000
    assert model.scores["macro_auc"] > 0.8
    assert model.card.credit


def test_silence_and_a_faint_room_are_quiet_sounds_and_a_loud_room_has_no_name(tmp_path):
    model, room = ready_model("starter-sounds"), empty_room(80_000, np.random.default_rng(0))
    heard = [named(model, write_wav(tmp_path / f"{x}.wav", x * room)) for x in (0, 5e-4, 0.1)]
    assert heard == [{"quiet"}, {"quiet"}, set()]


def test_an_empty_room_is_a_quiet_scene_at_any_gain(tmp_path):
    model, room = ready_model("starter-scenes"), empty_room(80_000, np.random.default_rng(0))
    heard = {top(model, write_wav(tmp_path / f"{x}.wav", x * room)) for x in (0, 5e-4, 0.1)}
    assert heard == {"quiet"}


def test_a_faint_place_played_into_a_room_keeps_its_name(real_data, tmp_path):
    model, rng = ready_model("starter-scenes"), np.random.default_rng(0)
    for place in ("cafe", "forest", "rain", "street"):
        samples = played(read(real_data / f"places/audio/{place}-01-1.opus"), rng)
        assert top(model, write_wav(tmp_path / f"{place}.wav", at_level(samples, -60))) == place


def test_two_sounds_at_once_can_both_be_named(real_data, tmp_path):
    model, examples = ready_model("starter-sounds"), read_dataset(real_data / "esc50").examples
    dogs, crickets = (
        [e.path for e in examples if label in e.labels.present][::4]
        for label in ("dog", "crickets")
    )
    heard = [
        named(model, write_wav(tmp_path / dog.with_suffix(".wav").name, at_level(both, -30)))
        for dog, cricket in zip(dogs, crickets, strict=True)
        for both in [mixed(read(dog), read(cricket), 3)]
    ]
    assert heard.count({"dog", "crickets"}) >= 2


def test_a_strange_sound_is_flagged_and_never_sure(tmp_path, music_model, music_table):
    strange = write_wav(tmp_path / "a.wav", np.sign(sine(3, 10)) * sine(5000, 10))
    for model in (music_model, ready_model("starter-music"), ready_model("starter-birds")):
        (heard,) = predict(model, [strange])
        assert heard.unfamiliar
        assert heard.pooled.max() <= 0.5
    own = predict(music_model, read_dataset(music_table).examples)
    assert not any(heard.unfamiliar for heard in own)


def test_real_songs_scenes_and_foreign_birds(real_data):
    songs, scenes = (
        sorted((real_data / "songs").glob("*.ogg")),
        sorted((real_data / "scenes").iterdir()),
    )
    sounds, music, birds = map(ready_model, ("starter-sounds", "starter-music", "starter-birds"))
    assert [top(sounds, path) for path in songs] == ["music", "music"]
    for path in scenes:
        assert not named(sounds, path) & {"wind", "crackling_fire", "insects", "music"}
    assert (suitable_starter(songs), suitable_starter(scenes)) == (
        "starter-music",
        "starter-sounds",
    )
    assert not any(heard.unfamiliar for heard in predict(music, songs))
    assert sum(heard.unfamiliar for heard in predict(music, scenes)) >= 7
    for heard in predict(birds, (real_data / "boxes").glob("*.flac")):
        assert (heard.pooled < birds.thresholds).all()


def test_corrections_are_learnt_and_other_labels_keep_their_scores(music_table, tmp_path):
    base, paths = (
        ready_model("starter-music"),
        [e.path for e in read_dataset(music_table).examples[:12]],
    )
    before = np.array([heard.pooled for heard in predict(base, paths)])
    wrong = base.labels[before[0].argmax()]
    said = {
        0: Labels(absent=frozenset({wrong})),
        1: Labels(frozenset({"GENRE: reggae", "mine"}), complete=True),
    }
    dataset = Dataset(
        "songs", tuple(Example(p, p.name, said.get(n, Labels())) for n, p in enumerate(paths))
    )
    save_model(adapt(base, dataset).model, tmp_path / "a.tsmodel")
    model = load_model(tmp_path / "a.tsmodel")
    assert model.labels == (*base.labels, "mine")
    after = np.array([heard.pooled for heard in predict(model, paths)])
    above = dict(zip(model.labels, (after >= model.thresholds).T, strict=True))
    assert not above[wrong][0]
    assert above["mine"][1]
    assert above["genre: Reggae"][1]
    assert above["mine"].sum() <= 4
    others = [n for n, name in enumerate(base.labels) if name not in (wrong, "genre: Reggae")]
    one, other = (
        np.array([heard.pooled for heard in predict(each, paths)])[:, others]
        for each in (base, model)
    )
    np.testing.assert_array_equal(one, other)

    taken_back = (dataset.examples[0], replace(dataset.examples[1], labels=Labels()))
    again = adapt(model, replace(dataset, examples=taken_back)).model
    assert again.labels == base.labels
    with pytest.raises(DataError, match="Confirm or reject"):
        adapt(base, replace(dataset, examples=dataset.examples[2:]))


def test_a_corrected_class_wins_and_classes_still_sum_to_one(scenes_table):
    examples = read_dataset(scenes_table).examples
    taught = (
        replace(examples[0], labels=Labels(frozenset({"my fridge"}))),
        replace(examples[1], labels=Labels()),
    )
    model = adapt(ready_model("starter-scenes"), Dataset("home", taught)).model
    first, second = predict(model, taught)
    assert (
        model.labels[first.pooled.argmax()] == "my fridge" != model.labels[second.pooled.argmax()]
    )
    assert first.pooled.sum() == pytest.approx(1, abs=1e-4)


def test_the_music_starter_keeps_its_labels_and_names_instruments_and_voices():
    model = ready_model("starter-music")
    instruments = ("Piano", "Guitar", "Strings", "Drums", "Synthesizer", "Harpsichord", "Flute")
    voices = ("Singing", "Instrumental", "Female", "Male", "Choir", "Opera")
    wanted = {*(f"instrument: {n}" for n in instruments), *(f"voice: {n}" for n in voices)}
    wanted |= {"tempo: Slow", "tempo: Fast", "dynamics: Quiet", "dynamics: Loud"}
    assert wanted <= set(model.labels)
    assert model.categories[:4] == ("", "genre", "instrument", "mood")
    assert sum(label.startswith(("genre: ", "mood: ")) for label in model.labels) == 41


def test_strings_show_from_where_they_enter(real_data, tmp_path):
    model, parts = ready_model("starter-music"), []
    for pattern in ("*[Vv]ibe*.ogg", "*[Hh]ungarian*.ogg"):
        with open_audio(next((real_data / "songs").glob(pattern))) as reader:
            parts.append(read_mono(reader, 0, 20 * reader.info.rate_hz, 16_000))
    (heard,) = predict(model, [write_wav(tmp_path / "a.wav", np.concatenate(parts))])
    strings = model.labels.index("instrument: Strings")
    assert (heard.by_window[:, strings] >= model.thresholds[strings]).tolist() == [
        *[False] * 4,
        *[True] * 4,
    ]
