"""Excerpts that were cut elsewhere and renamed stay with the audio that they share."""

import numpy as np
import pytest
import soxr
from scipy.ndimage import maximum_filter1d

from tagstudio.evaluation.measures import measures
from tagstudio.features.landmarks import _running_maximum
from tagstudio.pipeline.cache import Cache
from tagstudio.pipeline.evaluate import cross_validate, score_model
from tagstudio.pipeline.inputs import identify
from tagstudio.pipeline.overlaps import overlapping_pairs
from tagstudio.pipeline.train import train
from tagstudio.progress import SILENT
from tests.pipeline.field import dataset, example, recording
from tests.support import QUICK, encode, hiss, sine, write_wav

RATE_HZ = 16_000
pytestmark = pytest.mark.usefixtures("in_process")


def shared(paths):
    return sorted(
        overlapping_pairs([identify(p, Cache()) for p in paths], np.arange(len(paths)), SILENT)
    )


def cut(samples, start_s, length_s):
    return samples[round(start_s * RATE_HZ) :][: round(length_s * RATE_HZ)]


def humming(seconds, seed):
    pitches = np.random.default_rng(seed).uniform(200, 6000, 4)
    return sum(sine(hz, seconds, level=0.03) for hz in pitches) + hiss(
        seconds, level=0.01, seed=seed
    )


@pytest.mark.parametrize("reach", [1, 4, 16])
def test_the_running_maximum_is_scipys(reach):
    values = np.random.default_rng(reach).random((50, 3))
    expected = maximum_filter1d(values, 2 * reach + 1, axis=0, mode="constant")
    np.testing.assert_array_equal(_running_maximum(values, reach), expected)


def test_an_excerpt_is_found_at_any_offset_and_in_any_format(tmp_path):
    source = recording(70, RATE_HZ, 0, *((at, 1500 + 20 * at) for at in range(69)))
    slower = soxr.resample(cut(source, 21.2345, 3) / 5, RATE_HZ, 11_025)
    paths = [
        write_wav(tmp_path / "source.wav", source),
        write_wav(tmp_path / "late.wav", cut(source, 64.0071, 2)),
        write_wav(tmp_path / "resampled.wav", slower, 11_025),
        encode(tmp_path / "lossy.mp3", cut(source, 40.777, 3), RATE_HZ),
        write_wav(tmp_path / "padded.wav", np.pad(cut(source, 0, 2), (RATE_HZ, 0))),
        write_wav(tmp_path / "unrelated.wav", recording(5, RATE_HZ, 1, (1, 1520), (2, 1540))),
    ]
    assert shared(paths) == [(0, 1), (0, 2), (0, 3), (0, 4)]


def test_a_common_tone_background_or_jingle_is_not_shared_audio(tmp_path):
    sounds = [
        *(sine(440, 3) + hiss(3, level=0.01, seed=n) for n in (1, 2)),
        *(sine(hz, 3) + hiss(3, level=0.01, seed=3) for hz in (900, 1300)),
        *(np.concatenate([hiss(3, seed=4), hiss(3, seed=n)]) for n in (5, 6)),
        np.zeros(RATE_HZ),
        hiss(0.01),
    ]
    assert shared([write_wav(tmp_path / f"{n}.wav", s) for n, s in enumerate(sounds)]) == []


def test_sliding_windows_under_arbitrary_labels_and_names_score_chance(tmp_path):
    rng, examples = np.random.default_rng(0), []
    names = iter(rng.permutation(60))
    for n, label in enumerate(rng.permutation(["a", "b"] * 10)):
        for start_s in (0, 0.61, 1.23):
            window = cut(humming(3.3, n), start_s, 2)
            examples.append(example(tmp_path / f"{next(names)}.wav", window, RATE_HZ, label))
    evaluation = cross_validate(dataset(examples), QUICK).evaluation
    assert "each of 20 groups whole. Grouped: recordings that share audio." in evaluation.split
    assert measures(evaluation)["accuracy"] < 0.75


def test_a_saved_model_is_not_tested_on_an_excerpt_of_a_training_recording_beside_it(tmp_path):
    def named(name, samples, n):
        return example(tmp_path / f"{name}.wav", samples, RATE_HZ, "ab"[n % 2])

    training = [named(f"old{n}", humming(4, n), n) for n in range(4)]
    new = [named(f"new{n}", humming(2, n), n) for n in range(4, 8)]
    excerpt = named("unknown", cut(humming(4, 0), 0.321, 2), 0)
    model = train(dataset(training), QUICK).model
    evaluation = score_model(dataset([*training, excerpt, *new]), model).evaluation
    assert list(evaluation.names) == [each.name for each in new]
