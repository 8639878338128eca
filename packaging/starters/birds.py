"""starter-birds: NIPS4B, with names, and with thresholds that keep unknown species unnamed."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np

from tagstudio.dataset import Dataset, vocabulary
from tagstudio.errors import FileError
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.model import Model
from tagstudio.pipeline.evaluate import cross_validate, with_scores
from tagstudio.pipeline.predict import predict
from tagstudio.pipeline.train import Plan, train
from tagstudio.survey.detections import species_of

PLAN = Plan("auto", {"components": 96})

_ROUNDS = 5
_UNNAMED_SHARE = 0.95
_SPELLINGS = {"Chifchaff": "Chiffchaff", "lullula": "Lullula", "Mediterranean W": "Sardinian W"}


def build(data: Path, _work: Path) -> Model:
    dataset = _dataset(data)
    trained = train(dataset, PLAN)
    if trained.failures:
        raise trained.failures[0]
    model = with_scores(trained.model, cross_validate(dataset, PLAN).evaluation)
    return _with_high_thresholds(model, dataset)


def _dataset(data: Path) -> Dataset:
    """`Erirub_song` becomes `European Robin (Erithacus rubecula) song`."""
    text = (data / "nips4b/published/nips4b_birdchallenge_espece_list.csv").read_text("utf-8")
    for theirs, usual in _SPELLINGS.items():
        text = text.replace(theirs, usual)
    names = {
        code: f"{english} ({latin}) {code.partition('_')[2]}"
        for _number, code, english, latin, _kind in csv.reader(text.splitlines())
    }
    examples = (
        replace(e, labels=replace(e.labels, present=frozenset(names[n] for n in e.labels.present)))
        for e in read_dataset(data / "nips4b/labels.csv").examples
    )
    return Dataset("NIPS4B", tuple(examples))


def _with_high_thresholds(model: Model, data: Dataset) -> Model:
    """Withholds each fifth of the species in turn, to see how sure the model is of strangers."""
    species = sorted({species_of(label) for label in vocabulary(e.labels for e in data.examples)})
    surest = []
    for turn in range(_ROUNDS):
        withheld = set(species[turn::_ROUNDS])
        heard = [(e, set(map(species_of, e.labels.present))) for e in data.examples]
        known = tuple(example for example, names in heard if not names & withheld)
        strangers = [example for example, names in heard if names and names <= withheld]
        results = predict(train(replace(data, examples=known), PLAN).model, strangers)
        surest += [r.pooled.max() for r in results if not isinstance(r, FileError)]
    threshold = round(float(np.quantile(surest, _UNNAMED_SHARE)), 2)
    print(
        f"Of {len(surest)} clips of withheld species, {_UNNAMED_SHARE:.0%} score under {threshold}."
    )
    return replace(model, thresholds=np.maximum(model.thresholds, np.float32(threshold)))
