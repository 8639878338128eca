"""Teach a trained model a person's corrections, without the audio that it was trained on."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from tagstudio.dataset import (
    ABSENT,
    PRESENT,
    UNKNOWN,
    Dataset,
    Example,
    Spellings,
    target_matrix,
    vocabulary,
)
from tagstudio.errors import DataError, FileError
from tagstudio.features.windows import evenly_spaced
from tagstudio.models.model import Model, Stream, TrainingData
from tagstudio.parts import Array
from tagstudio.pipeline.corpus import Corpus, read_inputs
from tagstudio.pipeline.correction_check import check_corrections
from tagstudio.pipeline.correction_fit import Lessons, pressed
from tagstudio.pipeline.inputs import InputFile, fingerprint_of
from tagstudio.pipeline.predict import Scorer
from tagstudio.pipeline.train import Trained, analyse, silence_notes
from tagstudio.pipeline.training_data import training_data
from tagstudio.pipeline.training_windows import encode_windows
from tagstudio.pipeline.weak_labels import EventSearch, is_long
from tagstudio.predictors.base import Predictor
from tagstudio.predictors.combined import Adapted
from tagstudio.predictors.novelty import CorrectedDetector, NoveltyDetector
from tagstudio.progress import SILENT, Progress

_MOST_ANCHORS, _ANCHOR_WINDOWS = 150, 240
"""Of the recordings without a label, which show what a correction must leave alone"""
_MOST_REJECTED = 16
_NEW_PRIOR, _NEW_THRESHOLD = 0.05, 0.3
_CORRECTED = ", corrected on "


@dataclass(frozen=True, eq=False)
class Corrected(Trained):
    held_out: str
    """In words, how corrections that were held out fared without the others and with them"""


def adapt(model: Model, dataset: Dataset, progress: Progress = SILENT) -> Corrected:
    """Correct a model. Labels that the dataset lacks keep their scores, and new ones are added."""
    from tagstudio.learners.adaptation import Adaptation  # imports scikit-learn

    if model.searches:
        raise DataError("A saved search learns from yes and no. Open it with Find Like These.")
    examples = [example for example in dataset.examples if example.fold != "test"]
    others = evenly_spaced([example for example in examples if not example.labels], _MOST_ANCHORS)
    wanted = [example for example in examples if example.labels] + others
    readable, failures = read_inputs(wanted, progress.part(0, 0.05, "Opening recordings"))
    model = _uncorrected(model, dataset, [input_file for _, input_file in readable], progress)
    values = 0 if model.front_end else model.frame_values
    readable = [item for item in readable if item[1].content.values == values]
    count = _ANCHOR_WINDOWS // max(len(others), 1)
    readable = [(e, f if e.labels else _middle(f, count, model.window_s)) for e, f in readable]
    front_ends = [stream.front_end for stream in model.streams]
    analysing = progress.part(0.05, 0.5)
    readable, damaged, silent = analyse(readable, front_ends, model.window_s, analysing)
    failures += damaged
    taught = [(example, input_file) for example, input_file in readable if example.labels]
    labels, targets = _targets(model, [example for example, _ in taught])
    if (targets == UNKNOWN).all():
        raise _nothing_to_learn(failures, silent)

    added = (0, len(labels) - len(model.labels))
    sparse = None if model.sparse is None else np.pad(model.sparse, added, constant_values=True)
    examples, inputs = [example for example, _ in taught], [input_file for _, input_file in taught]
    rows = np.arange(len(taught))
    corpus = Corpus(dataset.name, examples, inputs, labels, targets, rows, model.single_label)
    parts = _passages(model, corpus, sparse, progress.part(0.5, 0.6, "Searching long recordings"))
    inputs = parts.inputs + [input_file for example, input_file in readable if not example.labels]
    describing = progress.part(0.6, 0.7, "Describing recordings")
    vectors, rows, blocks = encode_windows(model.streams, inputs, model.window_s, describing)
    labelled = rows < len(parts.inputs)
    # Votes on a whole recording say nothing of the windows between its events.
    wanted_of = parts.soft_targets if parts is corpus else parts.targets
    lessons = Lessons(
        vectors[labelled], rows[labelled], wanted_of, parts.groups, np.ones(len(wanted_of))
    )

    def learn(lessons: Lessons, progress: Progress) -> Predictor:
        return (
            Adaptation(model.predictor, lessons.emphasis)
            .fit(
                lessons.vectors,
                lessons.targets[lessons.passages],
                single_label=model.exclusive,
                groups=lessons.passages,
                unlabelled=vectors[~labelled],
                blocks=blocks,
                progress=progress,
            )
            .predictor_
        )

    predictor = learn(lessons, progress.part(0.7, 0.75, "Adapting the model"))
    known = model.trained_on
    new = training_data(corpus, np.pad(known.priors, added, constant_values=_NEW_PRIOR))
    adapted = replace(
        model,
        labels=labels,
        predictor=predictor,
        thresholds=np.pad(model.thresholds, added, constant_values=_NEW_THRESHOLD),
        trained_on=TrainingData(
            f"{known.name}{_CORRECTED}{new.name}",
            np.union1d(known.fingerprints, new.fingerprints),
            new.priors,
            np.union1d(known.origins, new.origins),
            np.unique(np.vstack([known.signatures, new.signatures]), axis=0),
            (*known.corrections, np.unique(new.fingerprints)),
            replace(known, name=""),
        ),
        familiar=_familiar(model, parts, lessons, progress.muted()),
        scores={},
        site_prior=None if added[1] else model.site_prior,
        sparse=sparse,
    )
    pressing = progress.part(0.75, 0.85, "Checking the corrected recordings")
    adapted, lessons = pressed(adapted, corpus, lessons, learn, pressing)
    checking = progress.part(0.85, 1, "Testing on held-out corrections")
    held_out = check_corrections(model, adapted, corpus, lessons, learn, checking)
    return Corrected(adapted, failures, silence_notes(silent), held_out)


def _familiar(
    model: Model, parts: Corpus, lessons: Lessons, progress: Progress
) -> NoveltyDetector | None:
    """The novelty detector, once it has learnt the judged passages that were mostly unlike."""
    if model.familiar is None:
        return None
    gists, rows = lessons.vectors, lessons.passages
    if model.gist:
        streams = [Stream(model.front_end, model.gist)]
        gists, rows, _ = encode_windows(streams, parts.inputs, model.window_s, progress)
    unlike = np.bincount(rows, model.familiar.novelty(gists) > 1) >= np.bincount(rows) / 2
    judged = np.flatnonzero((parts.targets != UNKNOWN).any(axis=0))
    return model.familiar.with_examples(gists[unlike[rows]], judged)


def _middle(input_file: InputFile, count: int, window_s: float) -> InputFile:
    """`count` of its windows, which tagging may have left in the cache."""
    if (spare := input_file.seconds / window_s - count) <= 0:
        return input_file
    start_s = input_file.extent_s[0] + spare // 2 * window_s
    return replace(input_file, span_s=(start_s, start_s + count * window_s))


def _passages(model: Model, corpus: Corpus, sparse: Array | None, progress: Progress) -> Corpus:
    """For a model of events, the windows of long recordings that the corrections speak of."""
    least_s = 2 * model.window_s
    long = [row for row, input_file in enumerate(corpus.inputs) if is_long(input_file, least_s)]
    if not (long and model.front_end and model.pooling == "max"):
        return corpus
    search = EventSearch(
        corpus, model.front_end.rate_hz, model.window_s, least_s, progress.part(0, 0.3)
    )
    events = np.ones(len(corpus.labels), bool) if sparse is None else sparse
    lessons = search.passages(events, progress.part(0.3, 0.5))
    # A rejection speaks above all of the windows in which the model heard the label.
    scorer, scoring = Scorer(model, progress), progress.part(0.5, 1)
    rows, inputs = lessons.groups.tolist(), list(lessons.inputs)
    for row in scoring.track(long, len(long)):
        input_file, rejected = (
            corpus.inputs[row],
            corpus.targets[row, : len(model.labels)] == ABSENT,
        )
        if rejected.any():
            with suppress(FileError):
                heard = scorer.score(input_file, input_file.spans(model.window_s))
                excess = (heard.by_window - model.thresholds)[:, rejected].max(axis=1)
                for window in np.argsort(-excess)[: min((excess >= 0).sum(), _MOST_REJECTED)]:
                    start_s, end_s = np.divide(
                        heard.spans[window], input_file.content.rate_hz
                    ).tolist()
                    rows.append(row)
                    inputs.append(replace(input_file, span_s=(start_s, end_s)))
    denied = np.where(corpus.targets == ABSENT, ABSENT, UNKNOWN)[rows[len(lessons.inputs) :]]
    targets = np.vstack([lessons.targets, denied])
    return replace(corpus.at(rows), inputs=inputs, targets=targets)


def _uncorrected(
    model: Model, dataset: Dataset, read: list[InputFile], progress: Progress
) -> Model:
    """Correcting the same recordings again starts afresh, so that what was taken back is gone.

    Corrections stay if any recording of theirs is not in the dataset, as a colleague's are.
    """
    known = model.trained_on
    if not isinstance(model.predictor, Adapted):
        return model
    # Format 1 does not say which of its recordings were the corrected ones.
    missing = set((known.corrections or [known.fingerprints])[-1].tolist())
    missing -= {key for s in read for key in (s.content.fingerprint, s.content.checksum)}
    for path in {example.path for example in dataset.examples} - {s.path for s in read}:
        if missing:
            progress.check()
            with suppress(FileError):
                missing.discard(fingerprint_of(path))
    if missing:
        return model
    count, familiar = model.predictor.base_labels, model.familiar
    earlier = replace(
        model,
        labels=model.labels[:count],
        thresholds=model.thresholds[:count],
        predictor=model.predictor.base,
        familiar=familiar.earlier if isinstance(familiar, CorrectedDetector) else familiar,
        sparse=None if model.sparse is None else model.sparse[:count],
        trained_on=replace(
            known.uncorrected or known,
            name=known.name.rpartition(_CORRECTED)[0],
            priors=known.priors[:count],
            corrections=known.corrections[:-1],
        ),
    )
    return _uncorrected(earlier, dataset, read, progress)


def _targets(model: Model, examples: list[Example]) -> tuple[tuple[str, ...], Array]:
    spell = Spellings(model.labels)
    said = [example.labels.respelled(spell) for example in examples]
    labels = (*model.labels, *(name for name in vocabulary(said) if name not in model.labels))
    targets = target_matrix([replace(item, complete=False) for item in said], labels)
    # A list is complete in its own vocabulary only. A mere rejection puts no label into that.
    given = (targets == PRESENT).any(axis=0)
    covered = {
        own: given if own is None else np.isin(labels, [spell(name) for name in own])
        for own in {example.vocabulary for example in examples}
    }
    for row, example in zip(targets, examples, strict=True):
        if example.labels.complete:
            row[covered[example.vocabulary] & (row == UNKNOWN)] = ABSENT
    if model.single_label:
        targets[(targets == PRESENT).any(axis=1, keepdims=True) & (targets == UNKNOWN)] = ABSENT
    return labels, targets


def _nothing_to_learn(failures: list[FileError], silent: list[str]) -> DataError:
    if silent:
        return DataError(f"There is nothing to learn. {silence_notes(silent)[0]}")
    if failures:
        return DataError(f"No corrected recording could be read, such as {failures[0]}")
    return DataError("There is nothing to learn yet. Confirm or reject some tags, or add labels.")
