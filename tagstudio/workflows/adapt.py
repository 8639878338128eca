"""Teach a trained model a person's corrections, without the audio that it was trained on."""

from dataclasses import replace

import numpy as np

from tagstudio.dataset import (
    ABSENT,
    PRESENT,
    UNKNOWN,
    Dataset,
    Labels,
    Spellings,
    target_matrix,
    vocabulary,
)
from tagstudio.errors import DataError, FileError
from tagstudio.features.windows import spread
from tagstudio.models.model import Model, Stream, TrainingData
from tagstudio.parts import Array
from tagstudio.predictors.combined import Adapted
from tagstudio.progress import SILENT, Progress
from tagstudio.workflows.corpus import read_sources
from tagstudio.workflows.train import Trained, analyse
from tagstudio.workflows.training_windows import encode_windows

_MOST_ANCHORS = 40
_NEW_PRIOR, _NEW_THRESHOLD = 0.05, 0.3
_CORRECTED = ", corrected on "


def adapt(model: Model, dataset: Dataset, progress: Progress = SILENT) -> Trained:
    """Labels that the dataset never mentions keep their scores. Its own labels are added."""
    from tagstudio.learners.adaptation import Adaptation  # imports scikit-learn

    model = _uncorrected(model, dataset.name)
    examples = [example for example in dataset.examples if example.fold != "test"]
    others = spread([example for example in examples if not example.labels], _MOST_ANCHORS)
    wanted = [example for example in examples if example.labels] + others
    readable, failures = read_sources(wanted, progress.part(0, 0.05, "Opening recordings"))
    values = 0 if model.front_end else model.frame_values
    readable = [item for item in readable if item[1].content.values == values]
    front_ends = [stream.front_end for stream in model.streams]
    readable, damaged = analyse(readable, front_ends, model.window_s, progress.part(0.05, 0.7))
    failures += damaged
    taught = [(example, source) for example, source in readable if example.labels]
    labels, targets = _targets(model, [example.labels for example, _ in taught])
    if (targets == UNKNOWN).all():
        raise _nothing_to_learn(failures)

    sources = [source for _, source in readable]
    describing = progress.part(0.7, 0.8, "Describing recordings")
    vectors, rows, blocks = encode_windows(model.streams, sources, model.window_s, describing)
    labelled = rows < len(taught)
    learner = Adaptation(model.predictor).fit(
        vectors[labelled],
        targets[rows[labelled]],
        single_label=model.single_label,
        groups=rows[labelled],
        unlabelled=vectors[~labelled],
        blocks=blocks,
        progress=progress.part(0.8, 1, "Adapting the model"),
    )
    if model.gist:
        gists = [Stream(model.front_end, model.gist)]
        vectors, rows, _ = encode_windows(gists, sources, model.window_s, progress.muted())
    added, known = (0, len(labels) - len(model.labels)), model.trained_on
    fingerprints = np.array([source.content.fingerprint for _, source in taught], np.uint64)
    adapted = replace(
        model,
        labels=labels,
        predictor=learner.predictor_,
        thresholds=np.pad(model.thresholds, added, constant_values=_NEW_THRESHOLD),
        trained_on=TrainingData(
            f"{known.name}{_CORRECTED}{dataset.name}",
            np.union1d(known.fingerprints, fingerprints),
            np.pad(known.priors, added, constant_values=_NEW_PRIOR),
        ),
        familiar=model.familiar and model.familiar.knowing(vectors[rows < len(taught)]),
        scores={},
        site_prior=None if added[1] else model.site_prior,
    )
    return Trained(adapted, failures, [])


def _uncorrected(model: Model, data_name: str) -> Model:
    """Correcting again on the same data starts afresh, so that what was taken back is gone."""
    known, ending = model.trained_on, f"{_CORRECTED}{data_name}"
    if not (isinstance(model.predictor, Adapted) and known.name.endswith(ending)):
        return model
    count = model.predictor.base_labels
    return replace(
        model,
        labels=model.labels[:count],
        thresholds=model.thresholds[:count],
        predictor=model.predictor.base,
        trained_on=replace(
            known, name=known.name.removesuffix(ending), priors=known.priors[:count]
        ),
    )


def _targets(model: Model, given: list[Labels]) -> tuple[tuple[str, ...], Array]:
    spell = Spellings(model.labels)
    said = [item.respelled(spell) for item in given]
    labels = (*model.labels, *(name for name in vocabulary(said) if name not in model.labels))
    targets = target_matrix(said, labels)
    # A complete list in the user's own vocabulary says nothing of the model's.
    mentioned = {name for item in said for name in item.present | item.absent}
    targets[:, [name not in mentioned for name in labels]] = UNKNOWN
    if model.single_label:
        targets[(targets == PRESENT).any(axis=1, keepdims=True) & (targets == UNKNOWN)] = ABSENT
    return labels, targets


def _nothing_to_learn(failures: list[FileError]) -> DataError:
    if failures:
        return DataError(f"No corrected recording could be read, such as {failures[0]}")
    return DataError("There is nothing to learn yet. Confirm or reject some tags, or add labels.")
