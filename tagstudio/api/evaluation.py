"""`tagstudio.evaluate`, and its result."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from tagstudio.api import reporting as reports
from tagstudio.api.inputs import PathLike, as_path
from tagstudio.api.models import Model, fitted_model, model_paths
from tagstudio.api.training import dataset_paths, make_plan
from tagstudio.errors import FileError, SettingError
from tagstudio.evaluation.literature import published_for
from tagstudio.evaluation.measures import LabelScore
from tagstudio.evaluation.summary import Summary, summarise
from tagstudio.evaluation.tables import (
    PUBLISHED,
    Sheet,
    description,
    label_table,
    measures_table,
    plain_text,
)
from tagstudio.formats.report import write_report
from tagstudio.formats.scores import held_out_rows, held_out_tables
from tagstudio.formats.sheets import sheet_kind, write_sheet
from tagstudio.formats.tables import write_rows
from tagstudio.formats.text import spreadsheet_file
from tagstudio.models.parameters import Value
from tagstudio.outputs import check_outputs, claim_output
from tagstudio.parts import Array
from tagstudio.pipeline.evaluate import cross_validate, score_model
from tagstudio.progress import Progress
from tagstudio.result_tables import ResultTable, joined, text_column
from tagstudio.workflows.datasets import load_dataset


class Evaluation:
    """How well a recipe or a model did on held-out recordings. `print` shows it all."""

    def __init__(self, summary: Summary) -> None:
        self._summary = summary

    @property
    def labels(self) -> list[str]:
        return list(self._summary.evaluation.labels)

    @property
    def measures(self) -> dict[str, float | None]:
        """Such as `macro_auc` and `accuracy`. `None` where the data do not allow one."""
        return dict(self._summary.measures)

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """The 95% interval of each measure."""
        return dict(self._summary.intervals)

    @property
    def per_label(self) -> ResultTable:
        """One row for each label, with its examples, AUC, precision, recall and so on."""
        label, *numbers = (field.name for field in fields(LabelScore))
        scores = self._summary.labels
        columns = {n: np.array([getattr(score, n) for score in scores], float) for n in numbers}
        return {label: text_column(score.label for score in scores), **columns}

    @property
    def scores(self) -> ResultTable:
        """Every label of every held-out recording, in the columns of `predict`."""
        return joined(list(held_out_tables(self._summary.evaluation)))

    @property
    def confusion(self) -> Array:
        """Counts, (true labels, predicted labels). For multi-label data, a 2 x 2 for each label."""
        evaluation = self._summary.evaluation
        return evaluation.confusion() if evaluation.single_label else evaluation.outcomes()

    def save_scores(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write `scores` as CSV."""
        target = claim_output(as_path(path), "scores", overwrite=overwrite)
        with target.writing(), spreadsheet_file(target.path) as file:
            write_rows(file, held_out_rows(self._summary.evaluation))

    def save_table(
        self, path: PathLike, *, by_label: bool = False, overwrite: bool = False
    ) -> None:
        """Write the measures or the labels as CSV or LaTeX, as the path ends in .csv or .tex."""
        sheet = label_table(self._summary) if by_label else measures_table([self._summary])
        save_sheet(path, sheet, "Labels" if by_label else "Measures", overwrite)

    def save_report(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write one self-contained HTML page."""
        with claim_output(as_path(path), "report", overwrite=overwrite).writing() as target:
            write_report(target, [self._summary])

    def to_dict(self) -> dict[str, Any]:
        """What `tagstudio evaluate --json` prints."""
        summary, evaluation = self._summary, self._summary.evaluation
        known = published_for(evaluation)
        stated = ("data", "recipe", "settings", "seed", "split", "notes", "single_label", "labels")
        return {
            **{name: getattr(evaluation, name) for name in stated},
            "recordings": len(evaluation.names),
            "folds": len(evaluation.priors),
            "measures": summary.measures,
            "intervals": summary.intervals,
            "baseline": summary.baseline,
            "site_checks": {
                name: {"split": evaluation.site_checks[name].split, "measures": measures}
                for name, measures in summary.site_checks.items()
            },
            "published": {item.method: item.measures for item in known.figures} if known else {},
            "per_label": [asdict(score) for score in summary.labels],
            "confusion": self.confusion.tolist(),
        }

    def __str__(self) -> str:
        header, *methods = measures_table([self._summary]).text()
        # Our own methods have every measure and are few. Published ones are many, and have few.
        own = [row for row in methods if not row[0].startswith(PUBLISHED)]
        tables = [label_table(self._summary).text(), list(zip(header, *own, strict=True))]
        if published := methods[len(own) :]:
            columns = (each for each in zip(header, *published, strict=True) if any(each[1:]))
            tables.append(list(zip(*columns, strict=True)))
        lines = [f"{title}: {text}" for title, text in description(self._summary)]
        return "\n\n".join(["\n".join(lines), *map(plain_text, tables)])

    def __repr__(self) -> str:
        known = (f"{k} {v:.3f}" for k, v in self._summary.measures.items() if v is not None)
        return f"<tagstudio.Evaluation {', '.join(known)}>"


def save_sheet(path: PathLike, sheet: Sheet, result: str, overwrite: bool) -> None:
    kind = sheet_kind(as_path(path))
    with claim_output(as_path(path), result, overwrite=overwrite).writing() as target:
        write_sheet(target, sheet, kind)


def evaluate(
    dataset: PathLike,
    recipe: str | None = None,
    *,
    model: PathLike | Model | None = None,
    with_: str | Sequence[str] = (),
    set: Mapping[str, Value] | None = None,
    seed: int = 0,
    collection: str | None = None,
    scores: PathLike | None = None,
    report: PathLike | None = None,
    overwrite: bool = False,
    progress: bool | Progress = True,
) -> Evaluation:
    """Cross-validate a recipe, or score a model on the recordings that it has not seen.

    Args:
        model: Score this saved or ready model, instead of a recipe.
        scores: Also write every held-out probability to this CSV file.
        report: Also write an HTML report here.

    The other arguments are those of `train`.

    >>> result = tagstudio.evaluate("scenes/labels.csv", "bow-logistic", set={"words": 32})
    >>> result.measures["macro_auc"] > 0.9
    True
    """
    if model and (recipe or with_ or set):
        raise SettingError("A saved model has its settings: leave out --recipe, --with and --set.")
    plan, data = make_plan(recipe, with_, set, seed), load_dataset(as_path(dataset), collection)
    outputs = [as_path(path) for path in (scores, report) if path]
    check_outputs(outputs, [*model_paths(model), *dataset_paths(dataset, data)])
    with reports.reporting(progress) as reporter:
        if model:
            evaluated = score_model(data, fitted_model(model), reporter)
        else:
            evaluated = cross_validate(data, plan, reporter)
        reports.report(reporter, evaluated.failures)
        result = Evaluation(summarise(evaluated.evaluation))
        for path, save in ((scores, result.save_scores), (report, result.save_report)):
            try:
                if path:
                    save(path, overwrite=overwrite)
            except FileError as error:  # the result itself must not be lost
                reporter.send(error)
    return result
