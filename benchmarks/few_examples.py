"""`auto` with five or ten examples of each label, with and without the network that suits the set.

python -m benchmarks.few_examples [--examples N] [--draws N] [--unlabelled] [SET...]

Each draw tests one fold, the last first, and takes its examples at random from the other folds.
With `--unlabelled`, the rest of those folds are given without their labels.
The networks must be installed. A set's name with `+` after it runs only with its network, and
with `-` only without.
"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.harness import data_folder, print_table
from tagstudio.dataset import Dataset, Example, Labels, vocabulary
from tagstudio.evaluation.measures import measures
from tagstudio.formats.datasets import read_dataset
from tagstudio.pipeline.evaluate import score_model
from tagstudio.pipeline.train import Plan, train

SETS = {
    "esc50": ("accuracy", "yamnet"),
    "places": ("accuracy", "yamnet"),
    "nips4b": ("micro_auc", "birdnet"),
    "music-4q": ("macro_auc", "musicnn"),
    "magnatune": ("macro_auc", "musicnn"),
    "cal500": ("macro_auc", ""),
    "mlsp2013/labels.csv": ("micro_auc", ""),
    "mlsp2013/labels-bags.csv": ("micro_auc", ""),
}


def few(pool: list[Example], count: int, seed: int) -> list[Example]:
    """Recordings that have each label `count` times, if it is that common. Rare labels go first."""
    shuffled = [pool[row] for row in np.random.default_rng(seed).permutation(len(pool))]
    labels = sorted(vocabulary([example.labels for example in pool]))
    having = [
        {row for row, e in enumerate(shuffled) if name in e.labels.present} for name in labels
    ]
    chosen: set[int] = set()
    for rows in sorted(having, key=len):
        chosen.update(sorted(rows - chosen)[: max(count - len(rows & chosen), 0)])
    return [shuffled[row] for row in sorted(chosen)]


def score(
    dataset: Dataset, plan: Plan, measure: str, given: argparse.Namespace, draw: int
) -> float:
    folds = sorted({example.fold for example in dataset.examples} - {"train"}, reverse=True)
    fold = folds[draw % len(folds)]
    pool = [example for example in dataset.examples if example.fold != fold]
    taught = few(pool, given.examples, draw)
    if given.unlabelled:
        paths = {example.path for example in taught}
        taught += [replace(e, labels=Labels()) for e in pool if e.path not in paths]
    model = train(replace(dataset, examples=tuple(taught)), plan).model
    tested = tuple(replace(e, fold="test") for e in dataset.examples if e.fold == fold)
    return measures(score_model(replace(dataset, examples=tested), model).evaluation)[measure] or 0


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("sets", nargs="*", default=list(SETS))
    parser.add_argument("--examples", type=int, default=5)
    parser.add_argument("--draws", type=int, default=2)
    parser.add_argument("--unlabelled", action="store_true")
    given, rows = parser.parse_args(), []
    for asked in given.sets:
        measure, network = SETS[name := asked.rstrip("+-")]
        dataset, cells = read_dataset(data_folder() / name), ["", ""]
        for column, plan in enumerate([Plan(), Plan(networks=(network,))][: 1 + bool(network)]):
            if asked[-1] != "+-"[column]:
                draws = range(given.draws)
                mean = np.mean([score(dataset, plan, measure, given, n) for n in draws])
                cells[column] = f"{mean:.3f}"
        rows.append([name, measure, *cells])
    print_table([f"{given.examples} examples", "Measure", "`auto`", "With its network"], rows)


if __name__ == "__main__":
    main()
