"""Digital silence is no evidence."""

from pathlib import Path

import numpy as np
import pytest

from tagstudio.errors import DataError
from tagstudio.features.silence import repair_dropouts, without_silence
from tagstudio.models.model_file import load_model
from tagstudio.pipeline.predict import predict, score_samples
from tagstudio.pipeline.train import Plan, train
from tests.pipeline.field import dataset, example, recording, scores
from tests.support import hiss, sine, write_wav

RATE_HZ = 16_000


@pytest.fixture(scope="module")
def birds(tmp_path_factory):
    folder, kinds = tmp_path_factory.mktemp("birds"), [("owl", 600), ("wren", 4000), ("", 0)] * 8
    return [
        example(folder / f"{n}.wav", recording(1, RATE_HZ, n, (n / 40, hz)), RATE_HZ, label)
        for n, (label, hz) in enumerate(kinds)
    ]


@pytest.fixture(scope="module")
def model(birds):
    return train(dataset(birds), Plan()).model


@pytest.mark.parametrize("start_s", [2, 2.003, 2.02, 2.1, 2.5, 2.8, 2.97])
def test_a_dropout_in_background_noise_is_no_species(model, tmp_path, start_s):
    samples = recording(6, RATE_HZ, 99)
    samples[round(start_s * RATE_HZ) :][:RATE_HZ] = 0
    (heard,) = predict(model, [write_wav(tmp_path / "a.wav", samples)])
    assert heard.by_window.max() < 0.1
    assert not heard.unfamiliar


def test_a_call_beside_a_dropout_is_still_heard(model, tmp_path):
    samples = recording(1, RATE_HZ, 99, (0.1, 600))
    samples[RATE_HZ // 2 :] = 0
    assert scores(model, [write_wav(tmp_path / "a.wav", samples)], "owl") > 0.5


def test_a_released_model_hears_nothing_in_it_and_is_not_swayed_by_it(tmp_path):
    model = load_model(Path(__file__).parents[1] / "released/format-1/auto.tsmodel")
    assert not score_samples(model, np.zeros((1, RATE_HZ), np.float32), RATE_HZ)[0].any()
    sound = recording(2, RATE_HZ, 0, (1, 3000))
    plain, padded = predict(
        model, [write_wav(tmp_path / f"{n}.wav", np.pad(sound, (0, n))) for n in (0, 10 * RATE_HZ)]
    )
    np.testing.assert_allclose(padded.pooled, plain.pooled, atol=1e-6)


def test_silent_recordings_teach_nothing(birds, model, tmp_path):
    mute = [example(tmp_path / f"{n}.wav", np.zeros(RATE_HZ), RATE_HZ, "owl") for n in "ab"]
    trained = train(dataset(birds + mute), Plan())
    assert trained.notes == ["Left out, as only digital silence: a.wav, b.wav."]
    np.testing.assert_allclose(scores(trained.model, birds, "owl"), scores(model, birds, "owl"))
    with pytest.raises(DataError, match="only digital silence"):
        train(dataset(birds[2::3] + mute), Plan())


def test_dropouts_are_cut_out_but_the_rests_of_a_rhythm_stay():
    noise = hiss(1)
    broken = np.concatenate([noise[:8000], np.zeros(800, np.float32), noise[8000:]])
    np.testing.assert_array_equal(without_silence(broken, RATE_HZ), noise)
    note = np.pad(sine(440, 0.2) * np.hanning(3200), (0, 1600))
    assert len(without_silence(np.tile(note, 4), RATE_HZ)) == pytest.approx(17_600, abs=5)


def test_interrupted_background_goes_on_at_its_level_but_a_padded_click_stays_a_click():
    whole = repair_dropouts(np.pad(hiss(0.2), (0, 12_800)), RATE_HZ)
    assert (len(whole), whole[3200:].std()) == (RATE_HZ, pytest.approx(0.1, rel=0.1))
    click = hiss(0.02) * np.exp(-np.arange(320, dtype=np.float32) / 60)
    np.testing.assert_array_equal(repair_dropouts(np.pad(click, (0, 8000)), RATE_HZ), click)
