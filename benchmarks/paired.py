"""How often the paired test finds a difference, on synthetic scores.

python -m benchmarks.paired [TRIALS]

A group's recordings share their labels' leaning and half of their noise. Both recipes are equally
good, except in the last line.
"""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from tagstudio.evaluation.paired import ALPHA, paired_test
from tagstudio.evaluation.result import Evaluation
from tagstudio.evaluation.splits import grouped_folds
from tagstudio.evaluation.summary import summarise


@dataclass(frozen=True)
class Design:
    title: str
    sizes: tuple[int, ...]
    """Of the groups"""
    shares: tuple[float, ...]
    """How common each label is"""
    single_label: bool = False
    lead: float = 0
    """Of the first recipe, in standard deviations of the noise"""


DESIGNS = (
    Design("200 single recordings, 4 tags", (1,) * 200, (0.3,) * 4),
    Design("40 groups of 5, 4 classes", (5,) * 40, (0.25,) * 4, True),
    Design("8 groups of 5 to 80, 4 tags", (5, 5, 10, 10, 20, 30, 40, 80), (0.3,) * 4),
    Design("100 groups of 3, 12 rare tags", (3,) * 100, (0.01, 0.02, 0.04) * 4),
    Design("40 groups of 5, 4 tags, a true lead", (5,) * 40, (0.3,) * 4, lead=0.5),
)


def simulate(design: Design, rng: np.random.Generator) -> list[Evaluation]:
    groups = np.repeat(np.arange(len(design.sizes)), design.sizes)
    count, labels = len(groups), len(design.shares)

    def noise() -> np.ndarray:
        shared = rng.normal(size=(len(design.sizes), labels))[groups]
        return (shared + rng.normal(size=(count, labels))) / np.sqrt(2)

    leaning, difficulty = noise(), noise()
    if design.single_label:
        truth = leaning == leaning.max(axis=1, keepdims=True)
    else:
        truth = leaning > np.diag(np.quantile(leaning, 1 - np.array(design.shares), axis=0))
    folds = grouped_folds(truth, groups)
    names, half = tuple(map(str, range(count))), np.full((5, labels), 0.5)
    fields: dict[str, Any] = {
        **{"data": "synthetic", "settings": {}, "seed": 0, "split": "", "notes": ()},
        **{"labels": tuple(map(str, range(labels))), "single_label": design.single_label},
        **{"names": names, "paths": names, "spans_s": np.zeros((count, 2)), "groups": groups},
        **{"folds": folds, "truth": truth.astype(np.int8), "priors": half, "fold_thresholds": half},
    }
    return [
        Evaluation(recipe=name, scores=(1.5 + lead) * truth + 0.7 * difficulty + noise(), **fields)
        for name, lead in (("first", design.lead), ("second", 0))
    ]


def main() -> None:
    trials = int(sys.argv[1]) if sys.argv[1:] else 1000
    for design in DESIGNS:
        rng, found = np.random.default_rng(1), []
        for _ in range(trials):
            first, second = map(summarise, simulate(design, rng))
            test = paired_test(first, second)
            row = {name: (each.p or 1) < ALPHA for name, each in test.measures.items()}
            found.append(row | {"any label": any(each.differs for each in test.labels)})
        rates = (f"{name} {np.mean([row[name] for row in found]):.3f}" for name in found[0])
        print(f"{design.title}: {', '.join(rates)}", flush=True)


if __name__ == "__main__":
    main()
