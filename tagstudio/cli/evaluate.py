"""`tagstudio evaluate`"""

import json
from pathlib import Path
from typing import Any

import click

from tagstudio.api import evaluation
from tagstudio.cli.console import (
    INPUT,
    OUTPUT,
    overwrite_option,
    reporting,
)
from tagstudio.cli.options import plan_options


@click.command()
@click.argument("dataset", type=INPUT)
@plan_options
@click.option("--model", type=INPUT, help="Score this saved or ready model, instead of a recipe.")
@click.option("--collection", help="Which collection, if DATASET is a project with several.")
@click.option("--scores", type=OUTPUT, metavar="CSV", help="Write every held-out probability.")
@click.option("--report", type=OUTPUT, metavar="HTML", help="Write a self-contained report.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
@overwrite_option
def evaluate(dataset: Path, as_json: bool, **options: Any) -> None:
    """Cross-validate a recipe, or score a model on recordings that it has not seen."""
    with reporting() as progress:
        result = evaluation.evaluate(dataset, progress=progress, **options)
        progress.advance(1)
        click.echo(json.dumps(result.to_dict(), indent=2) if as_json else result)
