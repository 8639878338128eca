"""A label on a whole recording may speak of one moment in it."""

import tracemalloc

import numpy as np
import pytest
import soundfile

from tagstudio.dataset import Example, Labels
from tagstudio.models.model_file import model_from_bytes, model_to_bytes
from tagstudio.pipeline import window_summaries as scanned
from tagstudio.pipeline.adapt import adapt
from tagstudio.pipeline.cache import Cache
from tagstudio.pipeline.inputs import identify
from tagstudio.pipeline.predict import predict
from tagstudio.pipeline.train import Plan, train
from tagstudio.pipeline.window_summaries import WindowSummariser
from tagstudio.progress import SILENT
from tests.pipeline.field import accuracy, dataset, example, labelled, recording, scores
from tests.support import hiss, sine

RATE_HZ, SECONDS = 8000, 60
PITCH_HZ = {"owl": 600, "wren": 2500, "rail": 1700, "other": 1200}


def night(folder, seed, *species):
    """One bout of each, and of a bird that nobody asked about. Also, when the first begins."""
    starts_s = 3 * np.random.default_rng(seed).permutation(SECONDS // 3)
    bouts = zip(starts_s, (*species, "other"), strict=False)
    notes = [(at_s + gap_s, PITCH_HZ[name]) for at_s, name in bouts for gap_s in (0.5, 1, 1.5)]
    samples = recording(SECONDS, RATE_HZ, seed, *notes)
    return example(folder / f"{seed}.wav", samples, RATE_HZ, " ".join(species)), starts_s[0]


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nights")
    kinds = {"owl": ["owl"], "wren": ["wren"], "rail": ["rail"], "none": []}
    return {
        kind: [night(folder, 10 * index + n, *species) for n in range(5)]
        for index, (kind, species) in enumerate(kinds.items())
    }


def some(nights, part, *kinds):
    return [each for kind in kinds for each, _start_s in nights[kind][part]]


@pytest.fixture(scope="module")
def owl_model(nights):
    return train(dataset(some(nights, slice(4), "owl", "none")), Plan()).model


def test_the_one_bout_that_explains_a_tag_is_learnt_and_found(nights, owl_model, tmp_path):
    model = model_from_bytes(model_to_bytes(owl_model), tmp_path)
    (owl, start_s), (none, _) = nights["owl"][4], nights["none"][4]
    heard, unheard = predict(model, [owl, none])
    found = np.flatnonzero(heard.by_window[:, 0] >= model.thresholds[0])
    assert [heard.spans[window][0] / RATE_HZ for window in found] == [start_s]
    assert unheard.pooled[0] < model.thresholds[0] < heard.pooled[0]


@pytest.mark.parametrize("kinds", [("owl", "none"), ("owl", "wren")])
def test_classes_may_be_bouts_or_the_lack_of_them(nights, kinds):
    taught, new = (
        [labelled(e.path, kind) for kind in kinds for e in some(nights, part, kind)]
        for part in (slice(3), slice(3, 5))
    )
    model = train(dataset(taught), Plan()).model
    assert model.single_label and accuracy(model, new) == 1
    assert next(predict(model, new)).pooled.sum() == pytest.approx(1)


def test_clips_show_what_to_look_for_in_the_few_long_recordings_among_them(nights, tmp_path):
    def clip(seed, kind):
        notes = [(at_s, PITCH_HZ[kind]) for at_s in (0.5, 1, 1.5) if kind != "none"]
        return example(tmp_path / f"{seed}.wav", recording(3, RATE_HZ, seed, *notes), RATE_HZ, kind)

    kinds = ("owl", "wren", "none")
    long, new = (
        [labelled(e.path, kind) for kind in kinds for e in some(nights, part, kind)]
        for part in (slice(1), slice(1, 5))
    )
    model = train(dataset([*long, *(clip(100 + n, kinds[n % 3]) for n in range(24))]), Plan()).model
    assert accuracy(model, new) == 1


def test_a_label_that_holds_throughout_keeps_its_long_windows_and_their_mean(tmp_path):
    def hum(seed, hz):
        samples = recording(30, RATE_HZ, seed, (seed + 1, 1200)) + sine(hz, 30, RATE_HZ, 0.02)
        return example(tmp_path / f"{seed}.wav", samples, RATE_HZ, str(hz))

    model = train(dataset(hum(n, (300, 900)[n % 2]) for n in range(6)), Plan()).model
    assert (model.window_s, model.pooling, model.sparse) == (30, "mean", None)


def test_corrections_on_long_recordings_reach_the_bout(nights, owl_model):
    said = [Example(e.path, e.name, Labels(frozenset({"rail"}))) for e, _ in nights["rail"][:3]]
    said += [labelled(e.path, "") for e in some(nights, slice(2), "none")]
    said.append(Example(nights["owl"][4][0].path, "", Labels(absent=frozenset({"owl"}))))
    model = adapt(owl_model, dataset(said)).model
    rail, none = scores(model, some(nights, slice(4, 5), "rail", "none"), "rail")
    assert none < model.thresholds[1] < rail
    assert scores(model, said[-1:], "owl") < model.thresholds[0]


def test_the_search_takes_no_more_memory_for_a_longer_recording(tmp_path, monkeypatch):
    monkeypatch.setattr(scanned, "_WINDOWS_AT_ONCE", 8)
    peaks = []
    for seconds in (20, 50):
        soundfile.write(path := tmp_path / f"{seconds}.wav", hiss(seconds, 2000), 2000)
        source, scanner = identify(path, Cache()), WindowSummariser(2000, 0.5, SILENT.check)
        tracemalloc.start()
        assert scanner.summarise(source)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_songs_are_tagged_as_wholes_whatever_passage_stands_out(real_data, tmp_path):
    clips = [soundfile.read(path) for path in sorted((real_data / "magnatune").rglob("*.opus"))[:8]]
    examples = []
    for number, (samples, rate_hz) in enumerate(clips):
        song = np.tile(samples, 2)
        if number % 2:
            song[:rate_hz] += sine(3000, 1, rate_hz)
        examples.append(example(tmp_path / f"{number}.wav", song, rate_hz, "ab"[number % 2]))
    model = train(dataset(examples), Plan("bow-logistic", {"words": 16})).model
    assert (model.pooling, model.sparse, model.window_s > 30) == ("mean", None, True)
