"""`tagstudio evaluate`"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from tagstudio.cli.console import (
    INPUT,
    OUTPUT,
    finish,
    output,
    overwrite_option,
    progress_bar,
)
from tagstudio.cli.options import plan_options, read_plan
from tagstudio.errors import FileError
from tagstudio.evaluation.literature import published_for
from tagstudio.evaluation.summary import Summary, summarise
from tagstudio.evaluation.tables import PUBLISHED, comparison_table, description, label_table
from tagstudio.formats.report import write_report
from tagstudio.formats.scores import held_out_rows
from tagstudio.formats.tables import write_rows
from tagstudio.models.catalogue import open_model
from tagstudio.outputs import Output, check_outputs, claim_output
from tagstudio.pipeline.evaluate import cross_validate, score_model
from tagstudio.workflows.datasets import load_dataset


@click.command()
@click.argument("dataset", type=INPUT)
@plan_options
@click.option("--model", type=INPUT, help="Score this saved or ready model, instead of a recipe.")
@click.option("--collection", help="Which collection, if DATASET is a project with several.")
@click.option("--scores", type=OUTPUT, metavar="CSV", help="Write every held-out probability.")
@click.option("--report", type=OUTPUT, metavar="HTML", help="Write a self-contained report.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
@overwrite_option
def evaluate(
    dataset: Path,
    recipe: str | None,
    networks: tuple[str, ...],
    changes: tuple[str, ...],
    seed: int,
    model: Path | None,
    collection: str | None,
    scores: Path | None,
    report: Path | None,
    as_json: bool,
    overwrite: bool,
) -> None:
    """Cross-validate a recipe, or score a model on recordings that it has not seen."""
    if model and (recipe or networks or changes):
        raise click.UsageError(
            "A saved model has its settings: leave out --recipe, --with and --set."
        )
    plan, data = read_plan(recipe, networks, changes, seed), load_dataset(dataset, collection)
    inputs = [dataset, model or dataset, *(example.path for example in data.examples)]
    check_outputs([scores, report], inputs)
    with progress_bar() as progress:
        if model:
            result = score_model(data, open_model(model), progress)
        else:
            result = cross_validate(data, plan, progress)
    summary = summarise(result.evaluation)
    click.echo(json.dumps(_plain(summary), indent=2) if as_json else _text(summary))
    kept = []
    for path, kind, write in ((scores, "scores", _write_scores), (report, "report", _write_report)):
        try:
            if path:
                write(claim_output(path, kind, overwrite=overwrite), summary)
        except FileError as error:
            kept.append(error)
    finish([*result.failures, *kept])


def _write_scores(target: Output, summary: Summary) -> None:
    with output(target) as file:
        write_rows(file, held_out_rows(summary.evaluation))


def _write_report(target: Output, summary: Summary) -> None:
    with target.writing() as path:
        write_report(path, [summary])


def _plain(summary: Summary) -> dict[str, Any]:
    evaluation, known = summary.evaluation, published_for(summary.evaluation)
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
        "confusion": (
            evaluation.confusion() if evaluation.single_label else evaluation.outcomes()
        ).tolist(),
    }


def _text(summary: Summary) -> str:
    header, *methods = comparison_table([summary]).text()
    # Our own methods have every measure and are few. Published ones are many, and have few.
    own = [row for row in methods if not row[0].startswith(PUBLISHED)]
    tables = [label_table(summary).text(), list(zip(header, *own, strict=True))]
    if published := methods[len(own) :]:
        columns = (column for column in zip(header, *published, strict=True) if any(column[1:]))
        tables.append(list(zip(*columns, strict=True)))
    lines = [f"{title}: {text}" for title, text in description(summary)]
    for rows in tables:
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines += ["", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)]
    return "\n".join(lines)
