"""How far five corrections reach, on the Magnatune songs.

python -m benchmarks.corrections [MODEL]

MODEL, by default starter-music, shows most if it was not trained on those songs.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.harness import data_folder, fresh_home, print_table
from benchmarks.starters import pooled
from tagstudio.dataset import ABSENT, PRESENT, Dataset, Labels
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.catalogue import open_model
from tagstudio.models.model import Model
from tagstudio.parts import Array
from tagstudio.pipeline.adapt import adapt

CLASSICAL, ELECTRONIC, PIANIST = "genre: Classical", "genre: Electronic", "Ivan Ilic"


def effect(
    base: Model, before: Array, data: Dataset, label: str, truth: Array, rows: Array, verdict: int
) -> Sequence[str]:
    """After a verdict on five `rows`: how many others are tagged, and the AUC on other artists."""
    chosen = np.random.default_rng(0).permutation(np.flatnonzero(rows))[:5]
    said = Labels().with_verdict(label, verdict)
    examples = (
        replace(e, labels=said if n in chosen else Labels()) for n, e in enumerate(data.examples)
    )
    model = adapt(base, replace(data, examples=tuple(examples))).model
    column = model.labels.index(label)
    new = pooled(model, data.examples)[:, column]
    old = before[:, column] if label in base.labels else 0 * new
    groups = np.array([example.group for example in data.examples])
    unjudged, others = ~np.isin(np.arange(len(new)), chosen), ~np.isin(groups, groups[chosen])
    counts = (
        " to ".join(str((scores[among] >= model.thresholds[column]).sum()) for scores in (old, new))
        + f" of {among.sum()}"
        for among in (~truth & unjudged, truth & others)
    )
    aucs = (f"{roc_auc_score(truth[others], scores[others]):.3f}" for scores in (old, new))
    return [*counts, " to ".join(aucs)]


def main(name: str) -> None:
    with fresh_home():
        base, data = open_model(Path(name)), read_dataset(data_folder() / "magnatune")
        before = pooled(base, data.examples)
        classical, electronic = (
            np.array([label in e.labels.present for e in data.examples])
            for label in (CLASSICAL, ELECTRONIC)
        )
        piano = np.array([example.group == PIANIST for example in data.examples])
        heard = base.decide(before)[:, base.labels.index(ELECTRONIC)]
        cases = {
            "Classical confirmed on solo piano": (CLASSICAL, classical, piano, PRESENT),
            "Electronic confirmed where missed": (
                ELECTRONIC,
                electronic,
                electronic & ~heard,
                PRESENT,
            ),
            "Electronic rejected where wrong": (
                ELECTRONIC,
                electronic,
                ~electronic & heard,
                ABSENT,
            ),
            "A new label on classical pieces": ("mine", classical, classical, PRESENT),
        }
        rows = [
            [title, *effect(base, before, data, *case)]
            for title, case in cases.items()
            if case[2].any()
        ]
    print_table(["Five corrections", "Other music tagged", "Such music by others", "AUC"], rows)


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else "starter-music")
