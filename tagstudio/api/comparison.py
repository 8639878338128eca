"""`tagstudio.compare`, and its result."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tagstudio.api.evaluation import Evaluation, save_sheet
from tagstudio.api.inputs import PathLike, as_path
from tagstudio.errors import SettingError
from tagstudio.evaluation import differences
from tagstudio.evaluation.paired import Difference, paired_test
from tagstudio.evaluation.summary import Summary
from tagstudio.evaluation.tables import plain_text
from tagstudio.formats.report import write_report
from tagstudio.outputs import claim_output
from tagstudio.result_tables import ResultTable, text_column

_FIGURES = ("first", "second", "difference", "low", "high", "p")


class Comparison:
    """A paired test of two evaluations. Differences are first minus second. `print` shows it."""

    def __init__(self, first: Summary, second: Summary) -> None:
        self._summaries = [first, second]
        self._test = paired_test(first, second)

    @property
    def text(self) -> str:
        """The result in a paper's words."""
        return differences.sentences(self._test)

    @property
    def measures(self) -> dict[str, dict[str, float | None]]:
        """For each measure: `first`, `second`, `difference`, its 95% `low` and `high`, and `p`."""
        return {name: _figures(found) for name, found in self._test.measures.items()}

    @property
    def per_label(self) -> ResultTable:
        """The same figures for each label's AUC, and `p_holm`. NaN where there are too few."""
        rows = self._label_rows()
        numbers = ("examples", *_FIGURES, "p_holm")
        columns = {name: np.array([row[name] for row in rows], float) for name in numbers}
        return {"label": text_column(row["label"] for row in rows), **columns}

    def save_table(
        self, path: PathLike, *, by_label: bool = False, overwrite: bool = False
    ) -> None:
        """Write the measures or the labels as CSV or LaTeX, as the path ends in .csv or .tex."""
        table = differences.label_difference_table if by_label else differences.difference_table
        save_sheet(path, table(self._test), "Differences" + " by label" * by_label, overwrite)

    def save_report(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write one self-contained HTML page on both evaluations."""
        with claim_output(as_path(path), "report", overwrite=overwrite).writing() as target:
            write_report(target, self._summaries)

    def to_dict(self) -> dict[str, Any]:
        """What `tagstudio compare --json` prints."""
        test = self._test
        return {
            "names": list(test.names),
            "recordings": test.recordings,
            "groups": test.groups,
            "text": self.text,
            "measures": self.measures,
            "per_label": self._label_rows(),
        }

    def __str__(self) -> str:
        tables = (differences.label_difference_table, differences.difference_table)
        texts = (plain_text(table(self._test).text()) for table in tables)
        return "\n\n".join([*texts, self.text, differences.CAVEAT])

    def __repr__(self) -> str:
        return f"<tagstudio.Comparison {' with '.join(self._test.names)}>"

    def _label_rows(self) -> list[dict[str, Any]]:
        return [
            {"label": e.label, "examples": e.examples, **_figures(e.auc), "p_holm": e.p_holm}
            for e in self._test.labels
        ]


def compare(
    first: Evaluation, second: Evaluation, *, names: Sequence[str] | None = None
) -> Comparison:
    """Test whether two evaluations of the same recordings differ. Raises `DataError` for others.

    Args:
        names: What to call the two in the text and the tables.

    >>> few, many = (
    ...     tagstudio.evaluate("scenes/labels.csv", "bow-logistic", set={"words": words})
    ...     for words in (2, 32)
    ... )
    >>> tagstudio.compare(many, few).measures["accuracy"]["difference"] > 0
    True
    """
    if not (isinstance(first, Evaluation) and isinstance(second, Evaluation)):
        raise SettingError("Compare two results of tagstudio.evaluate.")
    if names is not None and (isinstance(names, str) or len(names) != 2 or not all(names)):
        raise SettingError('Give two names, such as ("Ours", "Baseline").')
    pairs = zip((first, second), names or ("", ""), strict=True)
    return Comparison(*(replace(each._summary, name=str(name)) for each, name in pairs))


def _figures(found: Difference | None) -> dict[str, float | None]:
    if found is None:
        return dict.fromkeys(_FIGURES)
    values = (found.first, found.second, found.value, *(found.interval or (None, None)), found.p)
    return dict(zip(_FIGURES, values, strict=True))
