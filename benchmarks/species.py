"""The bird recipes on NIPS4B and MLSP 2013, with what each result owes to the site.

python -m benchmarks.species [RECIPE...]
"""

import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import repeat

from benchmarks.harness import data_folder, fresh_home, print_table
from tagstudio.dataset import Dataset
from tagstudio.evaluation.measures import measures
from tagstudio.evaluation.result import SITE_CHECKS, Evaluation
from tagstudio.formats.datasets import read_dataset
from tagstudio.parallel import CORES, single_threaded_blas
from tagstudio.pipeline.evaluate import cross_validate
from tagstudio.pipeline.train import Plan

RECIPES = ["auto", "segments-multikernel", "segments-sae", "segments-rbm", "miml-mlp"]
TABLES = {
    "NIPS4B": "nips4b/labels.csv",
    "MLSP clips": "mlsp2013/labels.csv",
    "MLSP bags": "mlsp2013/labels-bags.csv",
}


def splits() -> Iterator[tuple[str, Dataset]]:
    """Each table's own split and, if any group crosses that, five folds of whole groups."""
    for title, table in TABLES.items():
        dataset = read_dataset(data_folder() / table)
        yield title, dataset
        sides = {(example.group, example.fold) for example in dataset.examples if example.group}
        if len(sides) > len({group for group, _fold in sides}):
            examples = tuple(replace(example, fold="") for example in dataset.examples)
            yield f"{title}, grouped", replace(dataset, examples=examples)


def column(dataset: Dataset, recipes: list[str]) -> dict[str, str]:
    """The cell of each row that applies to this dataset."""
    results: dict[str, Evaluation] = {}
    with fresh_home(), single_threaded_blas():
        for recipe in recipes:
            evaluation = cross_validate(dataset, Plan(recipe)).evaluation
            results |= {f"`{recipe}`": evaluation, "Frequency only": evaluation.baseline()}
            for name, check in evaluation.site_checks.items():
                results[SITE_CHECKS[name].format(f"`{recipe}`")] = check
    pattern = "{micro_auc:.3f} / {macro_auc:.3f}"
    return {name: pattern.format_map(measures(result)) for name, result in results.items()}


def main(recipes: list[str]) -> None:
    datasets = dict(splits())
    # The fits are too small to use more than one core each.
    with ProcessPoolExecutor(min(CORES, len(datasets))) as pool:
        columns = list(pool.map(column, datasets.values(), repeat(recipes)))
    names = sorted(set().union(*columns), key=lambda name: (not name.startswith("`"), name))
    rows = [[name, *(cells.get(name, "") for cells in columns)] for name in names]
    print_table(["Micro / macro AUC", *datasets], rows)


if __name__ == "__main__":
    main(sys.argv[1:] or RECIPES)
