"""`tagstudio evaluate`"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from tagstudio.api import evaluation
from tagstudio.api.comparison import Comparison
from tagstudio.cli.console import (
    INPUT,
    OUTPUT,
    overwrite_option,
    reporting,
)
from tagstudio.cli.options import plan_options
from tagstudio.formats.sheets import sheet_kind
from tagstudio.outputs import check_outputs


def table_options(command: Callable[..., Any]) -> Callable[..., Any]:
    def checked(_context: click.Context, _option: click.Parameter, path: Path | None) -> object:
        if path:
            sheet_kind(path)
        return path

    for name, rows in (("--label-table", "a row for each label"), ("--table", "the measures")):
        text = f"Write {rows} as .csv or .tex."
        command = click.option(name, type=OUTPUT, callback=checked, help=text)(command)
    return command


def save_tables(
    result: evaluation.Evaluation | Comparison,
    table: Path | None,
    label_table: Path | None,
    overwrite: bool,
) -> None:
    for path, by_label in ((table, False), (label_table, True)):
        if path:
            result.save_table(path, by_label=by_label, overwrite=overwrite)


@click.command()
@click.argument("dataset", type=INPUT)
@plan_options
@click.option("--model", type=INPUT, help="Score this saved or ready model, instead of a recipe.")
@click.option("--collection", help="Which collection, if DATASET is a project with several.")
@click.option("--scores", type=OUTPUT, metavar="CSV", help="Write every held-out probability.")
@table_options
@click.option("--report", type=OUTPUT, metavar="HTML", help="Write a self-contained report.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
@overwrite_option
def evaluate(
    dataset: Path, table: Path | None, label_table: Path | None, as_json: bool, **options: Any
) -> None:
    """Cross-validate a recipe, or score a model on recordings that it has not seen."""
    check_outputs([table, label_table], [dataset])
    with reporting() as progress:
        result = evaluation.evaluate(dataset, progress=progress, **options)
        progress.advance(1)
        click.echo(json.dumps(result.to_dict(), indent=2) if as_json else result)
        save_tables(result, table, label_table, options["overwrite"])
