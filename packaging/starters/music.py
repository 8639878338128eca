"""starter-music: genres and moods from people's tags, instruments and voices from teachers.

Two kernel models are averaged: one on the texture features of `auto`, and one on the embedding of
a small network that was distilled from the teachers.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from starters import music_scores
from starters.material import RATE_HZ, read
from starters.music_clips import CLASSICAL, TEXTURE, WINDOW_S, Clip, Heard, clips, hear, windows
from starters.music_student import Lessons
from starters.music_teachers import LABELS, label_logits, sounds_classical
from starters.student import WIDTH, Student
from tagstudio.dataset import ABSENT, UNKNOWN, Example, split_category, target_matrix, vocabulary
from tagstudio.features.distilled import Distilled
from tagstudio.features.joined import Joined
from tagstudio.features.summaries import BlockVector
from tagstudio.formats.datasets import read_dataset
from tagstudio.learners.fusion import KernelFusion
from tagstudio.learners.novelty import fit_novelty_detector
from tagstudio.models.model import Model, default_thresholds
from tagstudio.parts import Array
from tagstudio.pipeline.corpus import build_corpus, read_inputs
from tagstudio.pipeline.train import Plan
from tagstudio.pipeline.training_data import training_data
from tagstudio.predictors.base import sigmoid
from tagstudio.predictors.combined import Ensemble
from tagstudio.predictors.novelty import NoveltyDetector
from tagstudio.progress import SILENT

_PLAN = Plan("auto", {"window_s": WINDOW_S, "pooling": "mean", "components": 40})
_HELD_OUT_FOLD = 1
_CATEGORIES = ("genre", "instrument", "mood", "voice", "tempo", "dynamics")
_BLOCKS = tuple(map(len, TEXTURE.describe(np.random.default_rng(0).random(16_000, np.float32))))
_INSTRUMENTAL = "voice: Instrumental"
_VOICE_GAINS = np.array([1.7, 1.2], np.float32)
"""These give Female and Male their scale back, once each has been weighed against the other."""


@dataclass(frozen=True, eq=False)
class Windows:
    """One row for each window of each clip."""

    clip: Array
    groups: Array
    folds: Array
    truth: Array
    targets: Array
    """`truth`, without what is too doubtful to learn from"""
    texture: Array


def build(data: Path, work: Path) -> Model:
    material = clips(data, work)
    heard = [hear(each, work) for each in material]
    logits = label_logits(np.concatenate([each.teachers for each in heard]))
    names = {*vocabulary(each.labels for each in material), *LABELS, _INSTRUMENTAL}
    labels = tuple(sorted(names, key=lambda n: (_CATEGORIES.index(split_category(n)[0]), n)))
    rows = _windows(material, heard, labels, logits)
    before, network = _students(material, Lessons(heard, logits), work)

    vectors, probabilities = _vectors(rows, heard, before), np.zeros_like(rows.truth)
    for fold in np.unique(rows.folds):
        left_out = rows.folds == fold
        probabilities[left_out] = _fit(rows, vectors, ~left_out).probabilities(vectors[left_out])
    truth, held_out = _by_clip(rows, rows.truth), _by_clip(rows, probabilities)
    scores = music_scores.report(material, labels, truth, held_out, _HELD_OUT_FOLD)

    vectors, front_end = _vectors(rows, heard, network), Joined(RATE_HZ, (TEXTURE, network))
    songs = [number for number, each in enumerate(material) if each.path]
    priors = np.ma.masked_equal(truth[songs], UNKNOWN).mean(axis=0).filled().astype(np.float32)
    examples = [Example(c.path, c.name, c.labels, c.group) for c in material if c.path]
    readable, failures = read_inputs(examples, SILENT)
    assert not failures
    corpus, _notes = build_corpus("4Q, Emotify, game music and synthetic music", readable, 1, 2)
    return Model(
        recipe=_PLAN.recipe,
        settings=_PLAN.settings,
        seed=0,
        labels=labels,
        single_label=False,
        thresholds=_thresholds(labels, priors),
        front_end=front_end,
        frame_values=vectors.shape[1],
        window_s=WINDOW_S,
        pooling="mean",
        encoder=BlockVector((*_BLOCKS, WIDTH, WIDTH)),
        predictor=_fit(rows, vectors, np.ones(len(vectors), bool)),
        trained_on=training_data(corpus, priors),
        scores=scores,
        familiar=_novelty_detector(rows, vectors, front_end, data),
    )


def _windows(
    material: Sequence[Clip], heard: Sequence[Heard], labels: Sequence[str], logits: Array
) -> Windows:
    clip = np.repeat(np.arange(len(heard)), [len(each.texture) for each in heard])
    targets = target_matrix([each.labels for each in material], labels).astype(np.float32)[clip]
    # Each window takes the teachers' scores at its middle.
    patches = np.array([len(each.teachers) for each in heard])
    middles = [(np.arange(len(each.texture)) + 0.5) * WINDOW_S / 3 - 0.5 for each in heard]
    places = np.minimum(np.concatenate(middles), patches[clip] - 1)
    places += (np.cumsum(patches) - patches)[clip]
    for label, column in zip(LABELS, logits.T, strict=True):
        if label == "voice: Singing":  # nearly always plain one way or the other
            column = 1.6 * column + 0.9
        targets[:, labels.index(label)] = np.interp(places, np.arange(len(column)), sigmoid(column))
    targets[:, labels.index(_INSTRUMENTAL)] = 1 - targets[:, labels.index("voice: Singing")]
    # Where the teachers are sure of a voice but not of its kind, they raise both. Few are duets.
    kinds = [labels.index("voice: Female"), labels.index("voice: Male")]
    targets[:, kinds] *= (1 - targets[:, kinds[::-1]]) * _VOICE_GAINS
    np.minimum(targets, 1, out=targets)
    # AllMusic's want of a tag is no denial, and would teach that solo piano is not classical.
    truth, classical = targets.copy(), targets[:, labels.index(CLASSICAL)]
    doubtful = np.array([sounds_classical(each.teachers) for each in heard])[clip]
    classical[doubtful & (classical == ABSENT)] = UNKNOWN
    groups = np.unique([each.group for each in material], return_inverse=True)[1]
    folds = np.array([each.fold for each in material])
    texture = np.concatenate([each.texture for each in heard])
    return Windows(clip, groups[clip], folds[clip], truth, targets, texture)


def _students(material: Sequence[Clip], lessons: Lessons, work: Path) -> list[Distilled]:
    """The network before it has heard the held-out fold, and after. Both are kept in `work`."""
    shares = np.array([0.6 if c.source == "games" else 0.8 if c.altered else 1 for c in material])
    unheard = np.array([each.fold == _HELD_OUT_FOLD for each in material])
    student: Student = lessons.new_student()
    stages = ((shares * ~unheard, 10_000, 4e-3), (shares * (1 + unheard), 4000, 1.5e-3))
    networks = []
    for number, stage in enumerate(stages):
        if not (path := work / f"music-student-{number}.pt").exists():
            lessons.teach(student, *stage)
            torch.save(student.state_dict(), path)
        student.load_state_dict(torch.load(path))
        networks.append(student.front_end())
    return networks


def _vectors(rows: Windows, heard: Sequence[Heard], network: Distilled) -> Array:
    embeddings = [network.frames(window) for each in heard for window in windows(each.samples)]
    return np.hstack([rows.texture, np.concatenate(embeddings)])


def _fit(rows: Windows, vectors: Array, used: Array) -> Ensemble:
    width = sum(_BLOCKS)
    first, rest = (
        learner.fit(
            part, rows.targets[used], single_label=False, groups=rows.groups[used], blocks=blocks
        ).predictor_
        for learner, part, blocks in (
            (KernelFusion(3000, 40), vectors[used, :width], _BLOCKS),
            (KernelFusion(2000, 64), vectors[used, width:], (WIDTH, WIDTH)),
        )
    )
    return Ensemble(first, rest, width, single_label=False)


def _by_clip(rows: Windows, values: Array) -> Array:
    counts = np.bincount(rows.clip)
    return np.add.reduceat(values, np.cumsum(counts) - counts) / counts[:, None]


def _thresholds(labels: Sequence[str], priors: Array) -> Array:
    """The teachers' rare labels need more, as they hear a little of them in much else."""
    taught = np.where(priors < 0.07, 0.5, 0.35)
    taught[[labels.index(_INSTRUMENTAL), labels.index("voice: Singing")]] = 0.5
    is_taught = np.isin(labels, [*LABELS, _INSTRUMENTAL])
    return np.where(is_taught, taught, default_thresholds(priors, "mean")).astype(np.float32)


def _novelty_detector(
    rows: Windows, vectors: Array, front_end: Joined, data: Path
) -> NoveltyDetector:
    """Hiss and calls lie as near to some songs as songs do to each other, so it is shown them."""
    detector = fit_novelty_detector(vectors, (*_BLOCKS, WIDTH, WIDTH), rows.groups, seed=0)
    assert detector
    sounds = (
        read(example.path, WINDOW_S)
        for name, step in (("esc50", 2), ("places", 1), ("nips4b", 3))
        for example in read_dataset(data / name / "labels.csv").examples[::step]
    )
    others = np.vstack([front_end.frames(each) for each in sounds])
    points = np.vstack([detector.sketch.apply(part) for part in (vectors[::3], others)])
    foreign = np.arange(len(points)) >= len(points) - len(others)
    gate = LogisticRegression(max_iter=1000, C=10).fit(points, foreign)
    border = gate.coef_[0].astype(np.float32)
    return replace(detector, border=border, border_offset=float(gate.intercept_[0]))
