import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr

from tagstudio.audio.sndfile import SndfileReader
from tagstudio.dataset import Dataset, Example, Labels
from tagstudio.errors import Cancelled, DataError, IncompleteLabelsError
from tagstudio.evaluation.measures import measures
from tagstudio.features import words
from tagstudio.formats.datasets import read_dataset
from tagstudio.parts import digest
from tagstudio.pipeline import inputs as sources
from tagstudio.pipeline.evaluate import cross_validate, score_model
from tagstudio.pipeline.predict import predict
from tagstudio.pipeline.train import train
from tagstudio.progress import Loss, Progress, Step
from tests.support import QUICK, write_wav


@pytest.fixture
def music(music_table):
    return read_dataset(music_table)


def changed(dataset, change):
    return replace(dataset, examples=tuple(change(i, e) for i, e in enumerate(dataset.examples)))


def scores(model, *paths):
    return np.array([result.pooled for result in predict(model, paths)])


def test_the_same_seed_gives_the_same_model_from_a_cold_cache(music, music_model):
    assert digest(train(music, QUICK).model) == digest(music_model)
    assert digest(train(music, replace(QUICK, seed=1)).model.encoder) != digest(music_model.encoder)


def test_progress_rises_to_the_end_and_the_loss_falls(music):
    train(music, QUICK, Progress((events := []).append))
    fractions = [event.fraction for event in events if isinstance(event, Step)]
    losses = [event.value for event in events if isinstance(event, Loss)]
    assert (np.diff(fractions) > -1e-9).all()
    assert fractions[-1] > 0.85
    assert losses[-1] < losses[0]


def test_cancel_stops_training(music):
    with pytest.raises(Cancelled):
        train(music, QUICK, Progress((events := []).append, lambda: len(events) > 40))


def test_retraining_after_a_correction_reuses_audio_features_and_dictionary(
    music, monkeypatch, in_process
):
    first = train(music, QUICK).model
    monkeypatch.setattr(sources, "open_shared", None)
    monkeypatch.setattr(words, "nearest", None)
    corrected = changed(
        music, lambda i, e: replace(e, labels=Labels(complete=True)) if i == 0 else e
    )
    second = train(corrected, QUICK).model
    assert digest(second.encoder) == digest(first.encoder)
    assert digest(second.predictor) != digest(first.predictor)


def test_unreadable_files_are_reported_and_the_rest_trained_on(music, tmp_path):
    (tmp_path / "bad.wav").write_text("no audio")
    np.save(tmp_path / "odd.npy", np.ones((3, 3)))
    bad = [
        replace(music.examples[0], path=tmp_path / n) for n in ("bad.wav", "gone.wav", "odd.npy")
    ]
    trained = train(replace(music, examples=(*bad, *music.examples)), QUICK)
    assert [failure.path for failure in trained.failures] == [example.path for example in bad]
    assert trained.model.trained_on.recordings == 30


def test_too_few_examples_says_what_is_needed(music):
    with pytest.raises(DataError, match="at least 2 recordings that have it and 2 that do not"):
        train(replace(music, examples=music.examples[:3]), QUICK)
    with pytest.raises(IncompleteLabelsError, match="marked complete"):
        train(changed(music, lambda _, e: replace(e, labels=Labels(e.labels.present))), QUICK)
    with pytest.raises(DataError, match="No recording has a label"):
        train(changed(music, lambda _, e: replace(e, labels=Labels())), QUICK)


def test_a_clip_scores_the_same_inside_a_long_recording(music, music_model, tmp_path):
    paths = [example.path for example in music.examples[:4]]
    long = write_wav(
        tmp_path / "a.wav", np.concatenate([soundfile.read(p)[0] for p in paths]), 22050
    )
    (result,) = predict(music_model, [long])
    np.testing.assert_allclose(result.by_window, alone := scores(music_model, *paths), atol=1e-5)
    for pooling, expected in (("max", alone.max(axis=0)), ("mean", alone.mean(axis=0))):
        np.testing.assert_allclose(
            scores(replace(music_model, pooling=pooling), long)[0], expected, atol=1e-5
        )


def test_rate_gain_and_channels_leave_tags_alone(music, music_model, tmp_path):
    path = music.examples[0].path
    samples = soxr.resample(soundfile.read(path)[0], 22050, 48000) / 4
    other = write_wav(tmp_path / "a.wav", np.column_stack([samples, samples]), 48000)
    np.testing.assert_allclose(*scores(music_model, path, other), atol=0.06)
    assert "nothing above 4 kHz" in music_model.caveat(8000)
    assert not music_model.caveat(48000)


def test_changed_audio_is_analysed_anew(music, music_model, tmp_path):
    for example in music.examples[:2]:
        shutil.copy(example.path, tmp_path / "a.wav")
        np.testing.assert_array_equal(*scores(music_model, tmp_path / "a.wav", example.path))


def test_a_fold_is_scored_by_a_model_of_the_other_folds_alone(music):
    folded = changed(music, lambda i, e: replace(e, fold=str(i % 3), group=str(i // 2)))
    evaluation = cross_validate(folded, QUICK).evaluation
    split = changed(music, lambda i, e: replace(e, fold="test" if i % 3 == 0 else "train"))
    model = train(split, QUICK).model
    assert model.trained_on.recordings == 20
    expected = scores(model, *(example.path for example in music.examples[::3]))
    np.testing.assert_array_equal(evaluation.scores[::3], expected)
    np.testing.assert_array_equal(cross_validate(split, QUICK).evaluation.scores, expected)
    np.testing.assert_array_equal(score_model(split, model).evaluation.scores, expected)
    assert "15 groups cross" in evaluation.split


def test_artists_and_identical_audio_stay_in_one_fold(music, tmp_path):
    by_artist = changed(music, lambda i, e: replace(e, details={"artist": f"Artist {i // 3}"}))
    copy = replace(music.examples[0], path=shutil.copy(music.examples[0].path, tmp_path / "a.wav"))
    done = cross_validate(replace(music, examples=(*by_artist.examples, copy)), QUICK).evaluation
    assert (np.ptp(done.folds[:30].reshape(10, 3), axis=1) == 0).all()
    assert done.folds[30] == done.folds[0]
    assert measures(done)["macro_auc"] > 0.65


def test_a_saved_model_is_never_tested_on_its_training_recordings(music):
    model = train(replace(music, examples=music.examples[:20]), QUICK).model
    evaluation = score_model(music, model).evaluation
    assert evaluation.names == tuple(example.name for example in music.examples[20:])
    with pytest.raises(DataError, match="trained on all"):
        score_model(replace(music, examples=music.examples[:20]), model)


def test_ready_features_train_and_refuse_audio(music, tmp_path):
    rng, examples = np.random.default_rng(0), []
    for index in range(20):
        np.save(path := tmp_path / f"{index}.npy", rng.normal(index % 2, 1, (60, 5)))
        examples.append(
            Example(path, path.name, Labels(frozenset({"ab"[index % 2]}), complete=True))
        )
    dataset = Dataset("matrices", tuple(examples))
    assert measures(cross_validate(dataset, QUICK).evaluation)["accuracy"] == 1
    (error,) = predict(train(dataset, QUICK).model, [music.examples[0].path])
    assert "takes ready features with 5 columns, but this is audio" in error.cause


def test_training_decodes_each_recording_once(music, monkeypatch, in_process):
    decoded, real = Counter(), SndfileReader._decode

    def counting(reader, start, count):
        decoded[reader.path] += count / reader.info.frames
        return real(reader, start, count)

    monkeypatch.setattr(SndfileReader, "_decode", counting)
    train(music, QUICK)
    assert decoded == pytest.approx({example.path: 1 for example in music.examples})
