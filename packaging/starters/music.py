"""starter-music: the 4Q songs, further music for Classical, and model-labelled voice labels."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from starters import sounds
from starters.material import clip, pieces, read
from starters.scores import performances, play
from tagstudio.audio.tags import read_genres, read_tags
from tagstudio.dataset import ABSENT, PRESENT, Dataset, Example, Labels, vocabulary
from tagstudio.errors import FileError
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.catalogue import ready_model
from tagstudio.models.model import Model
from tagstudio.parts import Array
from tagstudio.pipeline.corpus import read_inputs
from tagstudio.pipeline.predict import predict
from tagstudio.pipeline.train import Plan
from tagstudio.pipeline.training_windows import encode_windows
from tagstudio.progress import SILENT

PLAN = Plan("auto", {"window_s": 10.0, "pooling": "mean", "components": 40})
ORCHESTRAL = "wesnoth-1.16-music"
"""Its files state the genre Romantic Classical."""
OTHERS = (
    "amoebax-data",
    "fretsonfire-songs-sectoid",
    "frozen-bubble-data",
    "neverball-common",
    "singularity-music",
    "xmoto-data",
)
"""Model-labelled as having no classical music. Their other labels are unknown."""

_CLASSICAL, _SINGING, _INSTRUMENTAL = "genre: Classical", "voice: Singing", "voice: Instrumental"
_NEAR_CLASSICAL = {"genre: Stage & Screen", "genre: New Age", "genre: Easy Listening"}
_VOICES = ("Speech", "Singing", "Choir", "Rapping", "Chant", "A capella", "Vocal music", "Opera")
_CLIP_S = 20


def dataset(data: Path, work: Path) -> Dataset:
    with (data / "music-4q/all-tags.csv").open(encoding="utf-8") as file:
        classical = {row["Song"] for row in csv.DictReader(file) if "Classical" in row["GenresStr"]}
    songs = read_dataset(data / "music-4q/labels.csv").examples
    names = frozenset({_CLASSICAL, *vocabulary(song.labels for song in songs)})
    examples = []
    for song in songs:
        present = song.labels.present | ({_CLASSICAL} if song.path.stem in classical else set())
        examples.append(replace(song, labels=Labels(present, names - present)))
    examples += _further_music(work, names, sorted({song.fold for song in songs}))
    return Dataset(
        "4Q songs, game music and synthetic classical music", tuple(_with_voices(examples))
    )


def _further_music(work: Path, names: frozenset[str], folds: Sequence[str]) -> Iterator[Example]:
    """Half of the excerpts are encoded like the 4Q songs, or the codec would give them away."""
    genres = frozenset(name for name in names if name.startswith("genre: "))
    classical = Labels(frozenset({_CLASSICAL}), genres - _NEAR_CLASSICAL - {_CLASSICAL})
    excerpts: list[tuple[str, Labels, partial[Array]]] = []
    for name in (ORCHESTRAL, *OTHERS):
        for path, at in product(pieces(work, name), (0.3, 0.7)):
            make = partial(read, path, _CLIP_S, at)
            if name != ORCHESTRAL:
                excerpts.append((name, Labels(absent=frozenset({_CLASSICAL})), make))
            elif "Romantic Classical" in read_genres(path):
                excerpts.append((read_tags(path)["artist"], classical, make))
    for seed, (composer, score, program) in enumerate(performances()):
        excerpts.append((composer, classical, partial(play, work, score, program, _CLIP_S, seed)))
    groups = list(dict.fromkeys(group for group, _labels, _make in excerpts))
    for number, (group, labels, make) in enumerate(excerpts):
        path = clip(work / "music" / f"{number}.{'opus' if number % 2 else 'flac'}", make)
        yield Example(path, path.name, labels, group, folds[groups.index(group) % len(folds)])


def _with_voices(examples: Sequence[Example]) -> Iterator[Example]:
    """Only where two pretrained networks agree. Elsewhere the voice labels stay unknown."""
    voices = _scores("yamnet", _VOICES, examples)
    instruments = _scores("musicnn", ["instrumental"], examples)
    for example, voice, instrument in zip(examples, voices, instruments, strict=True):
        sung, played = voice >= 0.008 and instrument <= 0.04, voice <= 0.003 and instrument >= 0.025
        labels = example.labels
        if sung or played:
            labels = labels.with_verdict(_SINGING, PRESENT if sung else ABSENT)
            labels = labels.with_verdict(_INSTRUMENTAL, ABSENT if sung else PRESENT)
        yield replace(example, labels=labels)


def _scores(network: str, labels: Sequence[str], examples: Sequence[Example]) -> Array:
    model, highest = ready_model(network), []
    columns = [model.labels.index(label) for label in labels]
    for result in predict(model, examples, window_s=_CLIP_S):
        if isinstance(result, FileError):
            raise result
        highest.append(result.pooled[columns].max())
    return np.array(highest)


def finish(model: Model, data: Dataset, data_folder: Path, work: Path) -> Model:
    """Hiss and speech lie as near to some songs as songs do to each other, so it is shown them."""
    assert model.familiar
    others = sounds.dataset(data_folder, work).examples[::3]
    others += read_dataset(data_folder / "nips4b/labels.csv").examples[::3]
    examples = [*data.examples, *others]
    readable, failures = read_inputs(examples, SILENT)
    assert not failures
    sources = [source for _example, source in readable]
    vectors, rows, _blocks = encode_windows(model.streams, sources, model.window_s, SILENT)
    foreign = np.array(
        [
            n >= len(data.examples) and "music" not in e.labels.present
            for n, e in enumerate(examples)
        ]
    )
    gate = LogisticRegression(max_iter=1000, C=10).fit(
        model.familiar.sketch.apply(vectors), foreign[rows]
    )
    return replace(
        model,
        familiar=replace(
            model.familiar,
            border=gate.coef_[0].astype(np.float32),
            border_offset=float(gate.intercept_[0]),
        ),
    )
