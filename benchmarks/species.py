"""The bird recipes on NIPS4B and MLSP 2013, with what each result owes to the site.

python -m benchmarks.species [RECIPE...]
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from benchmarks.harness import data_folder, fresh_home, print_table
from tagstudio.dataset import Dataset
from tagstudio.evaluation.measures import measures
from tagstudio.evaluation.result import SITE_CHECKS
from tagstudio.formats.datasets import read_dataset
from tagstudio.workflows.evaluate import cross_validate
from tagstudio.workflows.train import Plan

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


def main(recipes: list[str]) -> None:
    titles = []
    cells: dict[str, dict[str, str]] = defaultdict(dict)
    for title, dataset in splits():
        titles.append(title)
        with fresh_home():
            for recipe in recipes:
                evaluation = cross_validate(dataset, Plan(recipe)).evaluation
                rows = {f"`{recipe}`": evaluation, "Frequency only": evaluation.baseline()}
                for name, check in evaluation.site_checks.items():
                    rows[SITE_CHECKS[name].format(f"`{recipe}`")] = check
                for name, result in rows.items():
                    found = measures(result)
                    cells[name][title] = f"{found['micro_auc']:.3f} / {found['macro_auc']:.3f}"
                print(title, recipe, cells[f"`{recipe}`"][title], file=sys.stderr)
    print_table(
        ["Micro / macro AUC", *titles],
        [
            [name, *(cells[name].get(title, "") for title in titles)]
            for name in sorted(cells, key=lambda name: (not name.startswith("`"), name))
        ],
    )


if __name__ == "__main__":
    main(sys.argv[1:] or RECIPES)
