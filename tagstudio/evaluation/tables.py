"""Evaluations as tables, the same in the window, the terminal, CSV and the report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from tagstudio.dataset import PRESENT
from tagstudio.evaluation.literature import published_for
from tagstudio.evaluation.measures import MEASURES, TOO_FEW
from tagstudio.evaluation.result import SITE_CHECKS, Evaluation
from tagstudio.evaluation.summary import Summary

PUBLISHED = "Published: "
MACRO_AVERAGE = "Macro average"

_Values = Mapping[str, float | None]


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float]
    signed: bool = False
    """Such a figure can be negative, so a dash in its interval would read as a minus."""


class PValue(float):
    """A p-value, which is written as papers write it."""


Cell = str | int | float | Estimate


@dataclass(frozen=True)
class Sheet:
    """A table with a header, for display or export."""

    header: tuple[str, ...]
    rows: list[tuple[Cell, ...]]

    def text(self) -> list[tuple[str, ...]]:
        return [self.header, *(tuple(map(cell_text, row)) for row in self.rows)]

    def for_export(self) -> list[Sequence[object]]:
        """The rows, with each interval in two columns of its own, so that numbers stay numbers."""
        wide = {i for row in self.rows for i, cell in enumerate(row) if isinstance(cell, Estimate)}
        header: list[str] = []
        for index, title in enumerate(self.header):
            header += [title, f"{title} low", f"{title} high"] if index in wide else [title]
        rows: list[Sequence[object]] = [header]
        for row in self.rows:
            cells: list[object] = []
            for index, cell in enumerate(row):
                if isinstance(cell, Estimate):
                    cells += [cell.value, *cell.interval]
                else:
                    cells += [cell, "", ""] if index in wide else [cell]
            rows.append([_rounded(cell) for cell in cells])
        return rows


def cell_text(cell: Cell) -> str:
    if isinstance(cell, Estimate):
        return f"{cell_text(cell.value)} ({interval_text(cell.interval, signed=cell.signed)})"
    if isinstance(cell, PValue) and cell < 0.001:
        return "< 0.001"
    return f"{cell:z.3f}".replace("-", "−") if isinstance(cell, float) else str(cell)


def interval_text(interval: tuple[float, float], *, signed: bool = False) -> str:
    return (" to " if signed else "–").join(map(cell_text, interval))


def plain_text(rows: Sequence[Sequence[str]]) -> str:
    """Aligned columns, for a terminal."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def recipe_text(recipe: str, settings: Mapping[str, object]) -> str:
    """A recipe with all of its settings."""
    listed = ", ".join(f"{key}={_setting(value)}" for key, value in settings.items())
    return f"{recipe} ({listed})" if listed else recipe


def titles(summaries: Sequence[Summary]) -> list[str]:
    """A name for each evaluation: the project's, or else one made from what sets it apart."""
    evaluations = [summary.evaluation for summary in summaries]
    if all(names := [summary.name for summary in summaries]):
        names = [name.removeprefix(f"{evaluations[0].data}: ") for name in names]
    else:
        names = _made_names(evaluations)
    return [
        f"{name} #{names[: index + 1].count(name)}" if names.count(name) > 1 else name
        for index, name in enumerate(names)
    ]


def with_titles(summaries: Sequence[Summary]) -> list[Summary]:
    """Named so that any two keep the titles that they have among all."""
    return [replace(s, name=name) for s, name in zip(summaries, titles(summaries), strict=True)]


def _made_names(evaluations: Sequence[Evaluation]) -> list[str]:
    names = []
    for one in evaluations:
        same = [other for other in evaluations if other.recipe == one.recipe]
        details = [
            f"{key}={_setting(value)}"
            for key, value in one.settings.items()
            if any(other.settings.get(key) != value for other in same)
        ]
        if any(other.seed != one.seed for other in same):
            details.append(f"seed {one.seed}")
        name = f"{one.recipe} ({', '.join(details)})" if details else one.recipe
        on_other_data = any(other.data != one.data for other in evaluations)
        names.append(f"{name} on {one.data}" if on_other_data else name)
    return names


def headline(summary: Summary) -> str:
    """Such as `Macro AUC 0.847`"""
    value = _number(summary.measures[summary.headline])
    return f"{MEASURES[summary.headline][0]} {cell_text(value)}"


def headline_context(summary: Summary) -> str:
    """The headline's interval, what guessing would reach, and the size of the test."""
    evaluation, measure = summary.evaluation, summary.headline
    interval, baseline = summary.intervals.get(measure), summary.baseline[measure]
    kind = "classes" if evaluation.single_label else "labels"
    parts = [
        f"95% interval {interval_text(interval)}" if interval else "No interval",
        *([] if baseline is None else [f"frequency only {cell_text(baseline)}"]),
        f"{len(evaluation.names):,} recordings, {len(evaluation.labels):,} {kind}",
    ]
    return " · ".join(parts)


def description(summary: Summary) -> list[tuple[str, str]]:
    """The data, split and settings, which are what is needed to repeat the evaluation."""
    evaluation, known = summary.evaluation, published_for(summary.evaluation)
    kind = "classes" if evaluation.single_label else "labels"
    notes = [*evaluation.notes, *([known.caveat] if known else [])]
    if evaluation.chosen_thresholds:
        notes.append(
            f"{len(evaluation.chosen_thresholds)} thresholds were chosen on these scores, which "
            "flatters their precision, recall and F. The other measures use no threshold."
        )
    new_sites = evaluation.site_checks.get("new_sites")
    size = f"{len(evaluation.names)} recordings tested, {len(evaluation.labels)} {kind}"
    return [
        ("Data", f"{evaluation.data}: {size}"),
        ("Split", evaluation.split),
        *([("New sites", new_sites.split)] if new_sites else []),
        ("Recipe", recipe_text(evaluation.recipe, evaluation.settings)),
        ("Seed", str(evaluation.seed)),
        *(("Note", note) for note in notes),
    ]


def measures_table(summaries: Sequence[Summary]) -> Sheet:
    """A row for each evaluation, then site checks, baselines and published figures."""
    names = [name for name in MEASURES if any(name in summary.measures for summary in summaries)]

    def row(title: str, values: dict[str, Cell | None]) -> tuple[Cell, ...]:
        return (title, *(_number(values.get(name, "")) for name in names))

    own = []
    checks: dict[tuple[Cell, ...], None] = {}
    shared: dict[str, list[tuple[str, str, _Values]]] = {}
    published: dict[tuple[Cell, ...], None] = {}
    several = len({summary.evaluation.data for summary in summaries}) > 1
    for title, summary in zip(titles(summaries), summaries, strict=True):
        estimates = {
            name: Estimate(value, summary.intervals[name])
            for name, value in summary.measures.items()
            if value is not None and name in summary.intervals
        }
        own.append(row(title, {**summary.measures, **estimates}))
        where = f" on {summary.evaluation.data}" if several else ""
        split = summary.evaluation.split
        for check, pattern in SITE_CHECKS.items():
            if (values := summary.site_checks.get(check)) is None:
                continue
            if "{}" in pattern:
                checks[row(pattern.format(title), {**values})] = None
            else:
                shared.setdefault(pattern + where, []).append((title, split, values))
        shared.setdefault(f"Frequency only{where}", []).append((title, split, summary.baseline))
        if known := published_for(summary.evaluation):
            for item in known.figures:
                published[row(f"{PUBLISHED}{item.method}{where}", {**item.measures})] = None
    baselines = [
        row(title, {**values})
        for name, runs in shared.items()
        for title, values in _baseline_rows(name, runs)
    ]
    header = ("Method", *(MEASURES[name][0] for name in names))
    return Sheet(header, [*own, *checks, *baselines, *published])


def _baseline_rows(name: str, runs: list[tuple[str, str, _Values]]) -> list[tuple[str, _Values]]:
    """One for each kind of split. Runs are (title, split, values), and seeds are averaged."""
    if all(values == runs[0][2] for _, _, values in runs):
        return [(name, runs[0][2])]
    by_split: dict[str, tuple[str, list[_Values]]] = {}
    for title, split, values in runs:
        if values not in (distinct := by_split.setdefault(split, (title, []))[1]):
            distinct.append(values)
    rows: list[tuple[str, _Values]] = []
    for title, distinct in by_split.values():
        means = {}
        for measure in distinct[0]:
            known = [value for each in distinct if (value := each.get(measure)) is not None]
            means[measure] = sum(known) / len(known) if known else None
        whose = f", split as {title}" if len(by_split) > 1 else ""
        averaged = f", mean of {len(distinct)}" if len(distinct) > 1 else ""
        rows.append((name + whose + averaged, means))
    return rows


def label_table(summary: Summary) -> Sheet:
    """A row for each label and one for their average, with the weights if those differ."""
    header = ["Label", "Examples", "AUC", "Average precision", "P@10", "Precision", "Recall", "F"]
    header += [] if summary.evaluation.single_label else ["Threshold"]
    weighted = any(score.weight not in (None, 1) for score in summary.labels)
    header += ["Weight"] if weighted else []
    rows: list[tuple[Cell, ...]] = []
    for score in summary.labels:
        unused = "never predicted" if score.recall is not None else None
        precision = unused if score.precision is None else score.precision
        values = (
            score.auc,
            score.average_precision,
            score.p_at_10,
            precision,
            score.recall,
            score.f,
        )
        threshold = () if score.threshold is None else (score.threshold,)
        weight = (score.weight or 0.0,) if weighted else ()
        rows.append((score.label, score.examples, *map(_number, values), *threshold, *weight))
    means = [_number(summary.measures[name]) for name in ("macro_auc", "map", "p_at_10")]
    rows.append((MACRO_AVERAGE, "", *means, *[""] * (len(header) - 2 - len(means))))
    return Sheet(tuple(header), rows)


def confusion_table(evaluation: Evaluation) -> Sheet:
    if evaluation.single_label:
        header, counts = ("True \\ predicted", *evaluation.labels), evaluation.confusion()
    else:
        header = ("Label", "Found", "Missed", "False alarms", "Rightly rejected")
        counts = evaluation.outcomes().reshape(-1, 4)
    rows = zip(evaluation.labels, counts.tolist(), strict=True)
    return Sheet(header, [(label, *row) for label, row in rows])


def mistakes_table(evaluation: Evaluation, most: int = 500) -> Sheet:
    rows: list[tuple[Cell, ...]] = []
    for mistake in evaluation.mistakes(most):
        label = evaluation.labels[mistake.label]
        given, said = (label, f"not {label}") if mistake.missed else (f"not {label}", label)
        if evaluation.single_label:
            given = evaluation.labels[(evaluation.truth[mistake.row] == PRESENT).argmax()]
        sure = 1 - mistake.probability if mistake.missed else mistake.probability
        rows.append((evaluation.names[mistake.row], given, said, sure))
    return Sheet(("Recording", "Labelled", "Model says", "Probability"), rows)


def _rounded(cell: object) -> object:
    if isinstance(cell, PValue):
        return float(f"{cell:.6g}")
    return round(cell, 6) if isinstance(cell, float) else cell


def _number(value: Cell | None) -> Cell:
    return TOO_FEW if value is None else value


def _setting(value: object) -> str:
    return "auto" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
