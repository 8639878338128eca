"""The bag-of-words recipe on CAL-500's timbre frames with deltas, cross-validated.

python -m benchmarks.logistic
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.harness import data_folder, fresh_home, print_table
from tagstudio.dataset import Dataset
from tagstudio.evaluation.measures import measures
from tagstudio.features.mfcc import with_deltas
from tagstudio.formats.datasets import read_dataset
from tagstudio.formats.matrices import read_matrix
from tagstudio.pipeline.evaluate import cross_validate
from tagstudio.pipeline.train import Plan

TIMBRE_COLUMNS = 12


def timbre_dataset(folder: Path) -> Dataset:
    dataset = read_dataset(data_folder() / "cal500" / "labels.csv")
    for example in dataset.examples:
        timbre = read_matrix(example.path)[:, :TIMBRE_COLUMNS]
        np.save(folder / example.path.name, with_deltas(timbre))
    examples = (replace(example, path=folder / example.path.name) for example in dataset.examples)
    return replace(dataset, examples=tuple(examples))


def scores(dataset: Dataset) -> None:
    rows = []
    for changes in ({}, {"tune": True}, {"penalty": "l1"}, {"penalty": "none"}):
        found = measures(cross_validate(dataset, Plan("bow-logistic", {**changes})).evaluation)
        name = ", ".join(f"`{key}={value}`".lower() for key, value in changes.items())
        figures = (f"{found[key]:.3f}" for key in ("annotation_f", "macro_auc", "map"))
        rows.append([name or "defaults", *figures])
    print_table(["Settings", "F", "AROC", "MAP"], rows)


def main() -> None:
    with fresh_home() as folder:
        scores(timbre_dataset(folder))


if __name__ == "__main__":
    main()
