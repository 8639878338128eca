"""`tagstudio train`"""

from pathlib import Path
from typing import Any

import click

from tagstudio.api import training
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
@click.option("--collection", help="Which collection, if DATASET is a project with several.")
@click.option("--evaluate", is_flag=True, help="Also cross-validate, and store the scores.")
@click.option("--adapt", type=INPUT, metavar="MODEL", help="Correct this model instead.")
@click.option("--out", required=True, type=OUTPUT, metavar="MODEL", help="The .tsmodel to write.")
@overwrite_option
def train(dataset: Path, out: Path, **options: Any) -> None:
    """Train a model on a label table, class folders, a project or a published set."""
    with reporting() as progress:
        model = training.train(dataset, out=out, progress=progress, **options)
        counts = f"{len(model.labels)} labels, {model.recordings} recordings"
        progress.note(f"Wrote {out}: {model.recipe}, {counts}.")
