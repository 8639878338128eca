"""Every recipe on every dataset, on the tables' own folds.

python -m benchmarks.accuracy [RECIPE...]
"""

import sys

from benchmarks.harness import data_folder, fresh_home, print_table
from tagstudio.evaluation.measures import measures
from tagstudio.evaluation.result import Evaluation
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.recipes import RECIPES
from tagstudio.pipeline.evaluate import cross_validate
from tagstudio.pipeline.train import Plan

COLUMNS = {
    "cal500": ("CAL-500 frames: F / AROC / MAP", ("annotation_f", "macro_auc", "map")),
    "esc50": ("ESC-50: accuracy", ("accuracy",)),
    "music-4q": ("music-4q: macro AUC", ("macro_auc",)),
    "places": ("places: accuracy", ("accuracy",)),
}


def cell(evaluation: Evaluation, names: tuple[str, ...]) -> str:
    found = measures(evaluation)
    return " / ".join(f"{found[name]:.3f}" for name in names)


def main(recipes: list[str]) -> None:
    rows = {name: [name] for name in (*(f"`{recipe}`" for recipe in recipes), "Frequency only")}
    for folder, (_title, names) in COLUMNS.items():
        dataset = read_dataset(data_folder() / folder / "labels.csv")
        with fresh_home():
            for recipe in recipes:
                evaluation = cross_validate(dataset, Plan(recipe)).evaluation
                rows[f"`{recipe}`"].append(figures := cell(evaluation, names))
                print(folder, recipe, figures, file=sys.stderr)
        rows["Frequency only"].append(cell(evaluation.baseline(), names))
    print_table(["Recipe", *(title for title, _ in COLUMNS.values())], list(rows.values()))


if __name__ == "__main__":
    main(
        sys.argv[1:]
        or [
            name
            for name in RECIPES
            if not name.startswith(("segments-", "miml-", "quick-", "embeddings"))
        ]
    )
