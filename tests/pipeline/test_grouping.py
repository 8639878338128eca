"""Without a group column, what belongs together stays on one side of a split."""

import hashlib
import os
import shutil
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from tagstudio.errors import DataError
from tagstudio.evaluation.measures import measures
from tagstudio.formats.clips import Clip, export_clips
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.model_file import load_model
from tagstudio.pipeline import inputs as sources
from tagstudio.pipeline.corpus import read_inputs
from tagstudio.pipeline.evaluate import cross_validate, score_model
from tagstudio.pipeline.grouping import group_rows
from tagstudio.pipeline.predict import was_trained_on
from tagstudio.pipeline.train import train
from tagstudio.progress import SILENT
from tagstudio.segments import Segment
from tests.pipeline.field import dataset, example, labelled, recording
from tests.support import QUICK, encode, hiss, sine, write_wav

RATE_HZ = 16_000


def grouped(examples):
    groups, words = group_rows(read_inputs(examples, SILENT)[0], SILENT)
    first = {}
    return [first.setdefault(group, len(first)) for group in groups], words


def named(folder, names):
    return [
        example(folder / f"{name}.wav", hiss(0.1, seed=n), RATE_HZ, "ab"[n % 2])
        for n, name in enumerate(names)
    ]


def test_our_clips_under_arbitrary_labels_score_chance_even_if_renamed(tmp_path):
    started = datetime(2024, 5, 1)
    rng, clips = np.random.default_rng(0), []
    for n, label in enumerate(rng.permutation(["a", "b"] * 12)):
        hum = sum(sine(hz, 1, level=0.03) for hz in rng.uniform(200, 6000, 4))
        path = write_wav(tmp_path / f"{n}.wav", hum + hiss(1, level=0.01, seed=n))
        clips += [Clip(path, Segment(k / 4, (k + 1) / 4, label=label), started) for k in range(4)]
    for n, path in enumerate(export_clips(tmp_path / "clips", clips)[0]):
        path.rename(path.with_stem(str(n)))
    evaluation = cross_validate(read_dataset(tmp_path / "clips"), QUICK).evaluation
    assert "each of 24 groups whole. Grouped: clips of one recording." in evaluation.split
    assert measures(evaluation)["accuracy"] < 0.7  # its standard error is 0.1


@pytest.mark.parametrize(
    "pattern",
    [
        "0.9{k}1_{k}_{source}_{k}.0s_9.0s",
        "0.9{k}1_{k}_{source}",
        "{source}_{k}.0s_9.0s",
        "{source}_0000{k}.500s (2)",
        "{source}_seg{k}",
    ],
)
def test_clips_that_are_named_after_their_source(tmp_path, pattern):
    names = [pattern.format(source=f"XC_{n}", k=k) for n in range(5) for k in range(2)]
    assert grouped(named(tmp_path, names))[0] == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]


def test_names_that_only_look_alike_join_nothing(tmp_path):
    names = [f"{label}_clip{k}" for label in "abcdef" for k in range(2)] + ["a/REC1", "b/REC1"]
    examples = [labelled(e.path, e.name[0]) for e in named(tmp_path, names)]
    examples += [
        example(tmp_path / f"{hz}.wav", sine(hz, 1), RATE_HZ, "a") for hz in (500, 1000, 2000)
    ]
    assert grouped(examples) == (list(range(17)), "")


@pytest.mark.parametrize("prefix", ["", "0.900_1_"])
def test_recorder_files_go_by_site_and_day_where_there_are_enough(tmp_path, prefix):
    names = [
        f"{prefix}{site}_2024050{day}_0{hour}{minute}000"
        for site in ("POND", "WOOD")
        for day in (1, 2, 3)
        for hour in (4, 5)
        for minute in (0, 3)
    ]
    examples = named(tmp_path, names)
    assert grouped(examples) == ([n // 4 for n in range(24)], "recordings of one site and day")
    assert grouped(examples[:12])[1] == "recordings of one site and hour"
    assert grouped(examples[:4]) == ([0, 1, 2, 3], "")
    given = [replace(e, group=str(n % 2)) for n, e in enumerate(examples)]
    assert grouped(given) == ([0, 1] * 12, "the dataset's own groups")
    typed = zip(examples, ["Old Pond", "Wood", "old pond", "WOOD"] * 6, strict=True)
    assert grouped([replace(e, group=group) for e, group in typed])[0] == [0, 1] * 12


@pytest.fixture
def originals(tmp_path):
    return [
        example(tmp_path / f"{n}.wav", recording(2, RATE_HZ, n, (1, 900)), RATE_HZ, "ab"[n % 2])
        for n in range(4)
    ]


def encoded_anew(path):
    samples = soundfile.read(path, dtype="float32")[0]
    faster = soxr.resample(samples, RATE_HZ, 48_000)
    return [
        encode(path.with_name("one.mp3"), faster, 48_000),
        encode(path.with_name("two.aac"), faster, 48_000, "aac"),
        encode(path.with_name("three.opus"), faster, 48_000, "libopus"),
        write_wav(path.with_name("four.wav"), soxr.resample(samples, RATE_HZ, 8000) / 4, 8000),
    ]


def test_copies_in_other_formats_stay_together(originals):
    copies = [labelled(path, "a") for path in encoded_anew(originals[0].path)]
    assert grouped(originals + copies) == ([0, 1, 2, 3, 0, 0, 0, 0], "re-encoded copies")


def test_a_model_knows_its_training_audio_in_any_form(originals, tmp_path):
    model = train(dataset(originals), QUICK).model
    clips, _ = export_clips(tmp_path, [Clip(originals[1].path, Segment(0, 0.5))])
    assert all(was_trained_on(model, path) for path in (*encoded_anew(originals[0].path), *clips))
    other = write_wav(tmp_path / "other.wav", recording(2, RATE_HZ, 9, (1, 900)))
    assert not was_trained_on(model, other)


def test_a_model_of_clips_knows_their_source(originals, tmp_path):
    clips = [Clip(e.path, Segment(0, 0.5, label="ab"[n % 2])) for n, e in enumerate(originals)]
    export_clips(tmp_path / "clips", clips)
    assert was_trained_on(train(read_dataset(tmp_path / "clips"), QUICK).model, originals[0].path)


def test_copies_of_large_files_are_known_whatever_their_date_and_tags(originals, monkeypatch):
    monkeypatch.setattr(sources, "_HASHED_BYTES", 1000)
    model, copies = train(dataset(originals), QUICK).model, []
    for each in originals:
        with soundfile.SoundFile(path := each.path.with_suffix(".flac"), "w", RATE_HZ, 1) as file:
            file.title = "A new title"
            file.write(soundfile.read(each.path, dtype="int16")[0])
        os.utime(path, (0, 0))
        copies.append(replace(each, path=path))
    assert set(train(dataset(copies), QUICK).model.trained_on.fingerprints) == set(
        model.trained_on.fingerprints
    )
    with pytest.raises(DataError, match="trained on all"):
        score_model(dataset(copies), model)


def test_a_released_model_knows_its_training_audio_by_the_hash_of_the_file(tmp_path):
    released = Path(__file__).parents[1] / "released/format-1"
    path = Path(shutil.copy(released / "synthetic.flac", tmp_path))
    model = load_model(released / "auto.tsmodel")
    assert not was_trained_on(model, write_wav(tmp_path / "other.wav", hiss(1)))
    held = np.array([int(hashlib.sha256(path.read_bytes()).hexdigest()[:16], 16)], np.uint64)
    assert was_trained_on(
        replace(model, trained_on=replace(model.trained_on, fingerprints=held)), path
    )
