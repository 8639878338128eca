"""Make models from the takes and tries that Live records, in a moment and without scikit-learn."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tagstudio.audio.decode import open_audio, read_mono
from tagstudio.dataset import PRESENT, Dataset
from tagstudio.errors import DataError, FileError
from tagstudio.features.background import band_powers, fit_background
from tagstudio.features.foreground import BANDS, ENVELOPE_VALUES, Foreground, rises_db
from tagstudio.features.silence import without_silence
from tagstudio.learners.taught import fit_scenes
from tagstudio.live.smoothing import SILENT_DB
from tagstudio.models.catalogue import ready_model
from tagstudio.models.model import Model, Stream, default_thresholds, label_priors
from tagstudio.models.recipes.scenes import (
    QUICK_SCENES,
    STARTER_SCENES,
    kind_streams,
)
from tagstudio.parts import Array
from tagstudio.pipeline.analysis_setup import choose_setup
from tagstudio.pipeline.corpus import Corpus, read_inputs
from tagstudio.pipeline.inputs import InputFile, frames_of
from tagstudio.pipeline.listen import ONLY_ZEROS
from tagstudio.pipeline.train import Trained, analyse, silence_notes
from tagstudio.pipeline.training_data import training_data
from tagstudio.pipeline.training_windows import encode_windows
from tagstudio.predictors.base import Predictor
from tagstudio.predictors.short_sounds import ShortSounds, split_vectors
from tagstudio.predictors.taught import BesideReady, SceneDoubt, unit_length
from tagstudio.progress import SILENT, Progress
from tagstudio.spectra.stft import decibels

LEAST_TAKE_S = 2
SHORT_SOUNDS = "short-sounds"

_SOUND_RATE_HZ, _SOUND_WINDOW_S = 32_000, 1.5
_PEAKS_AT_S = (0.35, 0.7, 1.05)
"""Where in their windows the views of a try have its peak"""
_KEY_PRESS_S = 0.5
"""The start of a try may hold the sound of the key that began it."""
_LEAST_RISE_DB = 18


def fault_of_take(path: Path) -> str:
    """Why a scene cannot be learnt from this recording; empty if it can."""
    if path.stat().st_size < 1000:  # it may be a header alone, which no reader opens
        return f"It was under {LEAST_TAKE_S} s."
    samples, rate_hz, seconds = _heard(path)
    if seconds < LEAST_TAKE_S:
        return f"It was under {LEAST_TAKE_S} s."
    if not len(samples):
        return ONLY_ZEROS
    if len(samples) < seconds * rate_hz / 2:
        return "Most of it was silence. Turn off the microphone's noise suppression, or unmute it."
    if (level_db := float(decibels(samples.var()))) < SILENT_DB:
        return f"At {level_db:.0f} dB it is too faint to learn from. Raise the input volume."
    return ""


def fault_of_try(path: Path) -> str:
    """Why a short sound cannot be learnt from this recording; empty if it can."""
    if fault := fault_of_take(path):
        return fault
    if _peak(path)[1] < _LEAST_RISE_DB:
        return "No sound stood out from the background. Make it louder, or nearer."
    return ""


def teach_scenes(
    dataset: Dataset, progress: Progress = SILENT, *, beside_ready: bool = False
) -> Trained:
    """The model of `quick-scenes`. Beside the ready scenes, one scene is enough."""
    corpus, failures, notes = _read_takes(dataset, progress.part(0, 0.1))
    if len(corpus.labels) < 2 and not beside_ready:
        raise DataError("Record at least two scenes, so that there is something to tell apart.")
    setup = choose_setup(corpus, QUICK_SCENES.features, QUICK_SCENES.settings({}), progress.muted())
    floor = fit_background((), setup.front_end, seed=0, progress=progress)
    streams = Stream(setup.front_end, floor), *kind_streams(())
    takes, describing = setup.rows, progress.part(0.1, 1)
    vectors, rows, blocks = encode_windows(streams, takes.inputs, setup.window_s, describing)
    targets, groups = takes.targets[rows], takes.groups[rows]
    taught = fit_scenes(vectors, targets, groups, blocks[0], single_label=True)
    model = replace(
        _model(QUICK_SCENES.name, corpus, streams, setup.window_s, taught),
        settings=QUICK_SCENES.settings({}),
        familiar=SceneDoubt.of(taught),
        scores=_held_out_scores(vectors, targets, groups, blocks[0]),
    )
    if beside_ready:
        ready = ready_model(STARTER_SCENES).labels
        names = [name.casefold() if name.casefold() in ready else name for name in corpus.labels]
        labels = tuple(dict.fromkeys([*ready, *names]))
        places = np.equal.outer(names, labels).astype(np.float32)
        priors = np.where(places.any(axis=0), 1, 0.5).astype(np.float32) / len(labels)
        model = replace(
            model,
            labels=labels,
            thresholds=default_thresholds(priors, model.pooling),
            predictor=BesideReady(taught, len(ready), places),
            trained_on=replace(model.trained_on, priors=priors),
            familiar=None,
        )
    return Trained(model, failures, notes)


def teach_sounds(dataset: Dataset, progress: Progress = SILENT) -> Trained:
    """Each recording is a try: some background, and the sound once."""
    corpus, failures, notes = _read_takes(dataset, progress.part(0, 0.1))
    starter = ready_model(STARTER_SCENES)
    assert starter.gist
    own = Stream(band_powers(_SOUND_RATE_HZ), Foreground())
    streams = own, Stream(starter.front_end, starter.gist)
    views = [view for input_file in corpus.inputs for view in _views_of_try(input_file)]
    vectors, rows, _blocks = encode_windows(streams, views, _SOUND_WINDOW_S, progress.part(0.1, 1))
    having = corpus.targets[rows // len(_PEAKS_AT_S)] == PRESENT
    rises, envelopes, spectra, kinds = split_vectors(vectors, ENVELOPE_VALUES, BANDS)
    typical = unit_length(having.T.astype(np.float32) @ unit_length(kinds))
    sounds = ShortSounds(rises, envelopes, spectra, having.argmax(axis=1), typical)
    model = replace(
        _model(SHORT_SOUNDS, corpus, streams, _SOUND_WINDOW_S, sounds),
        single_label=False,
        pooling="max",
        thresholds=np.full(len(corpus.labels), 0.5, np.float32),
    )
    return Trained(model, failures, notes)


def resemblances(model: Model) -> dict[str, str]:
    """For each scene that was taught beside the ready ones, the ready one that is most like it."""
    pairs = model.predictor.resemblances() if isinstance(model.predictor, BesideReady) else {}
    return {model.labels[own]: model.labels[ready] for own, ready in pairs.items()}


def _read_takes(dataset: Dataset, progress: Progress) -> tuple[Corpus, list[FileError], list[str]]:
    """Those that have one name and can be heard, the unreadable files, and notes."""
    named = [each for each in dataset.examples if len(each.labels.present) == 1]
    readable, failures = read_inputs(named, progress)
    front_ends = [band_powers(_SOUND_RATE_HZ)]
    readable, damaged, silent = analyse(readable, front_ends, 3.0, progress.muted())
    if not readable:
        causes = [*map(str, (failures + damaged)[:1]), *silence_notes(silent)]
        raise DataError(" ".join(["No take can be learnt from.", *causes]))
    examples, inputs = [each for each, _ in readable], [each for _, each in readable]
    labels = tuple(sorted({name for each in examples for name in each.labels.present}))
    targets = np.array(
        [[name in each.labels.present for name in labels] for each in examples], "i1"
    )
    _, groups = np.unique([each.group or str(each.path) for each in examples], return_inverse=True)
    corpus = Corpus(dataset.name, examples, inputs, labels, targets, groups, single_label=True)
    return corpus, failures + damaged, silence_notes(silent)


def _model(
    recipe: str, corpus: Corpus, streams: tuple[Stream, ...], window_s: float, predictor: Predictor
) -> Model:
    own, priors = streams[0], label_priors(corpus.targets)
    assert own.front_end
    return Model(
        recipe=recipe,
        settings={},
        seed=0,
        labels=corpus.labels,
        single_label=True,
        thresholds=default_thresholds(priors, "mean"),
        front_end=own.front_end,
        frame_values=own.front_end.sample().shape[1],
        window_s=window_s,
        pooling="mean",
        encoder=own.encoder,
        predictor=predictor,
        trained_on=training_data(corpus, priors),
        networks=streams[1:],
    )


def _held_out_scores(vectors: Array, targets: Array, groups: Array, bands: int) -> dict[str, float]:
    """With each group of takes left out in turn. None unless two scenes each have two groups."""
    scenes, right = targets.argmax(axis=1), []
    takes = np.unique(np.column_stack([groups, scenes]), axis=0)
    if targets.shape[1] < 2 or np.bincount(takes[:, 1]).min() < 2:
        return {}
    for group, scene in takes:
        rest = groups != group
        taught = fit_scenes(vectors[rest], targets[rest], groups[rest], bands, single_label=True)
        heard = taught.probabilities(vectors[~rest & (scenes == scene)])
        right.append(heard.mean(axis=0).argmax() == scene)
    return {"accuracy": float(np.mean(right))}


def _views_of_try(input_file: InputFile) -> list[InputFile]:
    peak_s, _rise_db = _peak(input_file.path)
    last_s = max(input_file.seconds - _SOUND_WINDOW_S, 0)
    starts_s = np.clip(peak_s - np.array(_PEAKS_AT_S), 0, last_s).tolist()
    return [replace(input_file, span_s=(at_s, at_s + _SOUND_WINDOW_S)) for at_s in starts_s]


def _peak(path: Path) -> tuple[float, float]:
    """When a try's sound stands out most, in seconds, and by how many dB."""
    samples, rate_hz, _seconds = _heard(path)
    front_end = band_powers(_SOUND_RATE_HZ)
    rises = rises_db(frames_of(front_end, samples, rate_hz))
    step_s = front_end.hop / front_end.rate_hz
    first = min(round(_KEY_PRESS_S / step_s), len(rises) - 1)
    peak = first + int(rises[first:].argmax())
    return (peak + 2) * step_s, float(rises[peak])  # the front end drops two frames


def _heard(path: Path) -> tuple[Array, int, float]:
    """The samples that are not digital silence, their rate, and the whole length in seconds."""
    with open_audio(path) as reader:
        info = reader.info
        samples = read_mono(reader, 0, info.frames, info.rate_hz)
    return without_silence(samples, info.rate_hz), info.rate_hz, info.seconds
