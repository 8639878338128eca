"""`tagstudio predict`"""

import sys
from pathlib import Path
from typing import Any

import click

from tagstudio.api import inference
from tagstudio.cli.console import (
    INPUT,
    OUTPUT,
    overwrite_option,
    reporting,
    resume_option,
    scheduler_option,
)


@click.command()
@click.argument("model", type=INPUT)
@click.argument("paths", nargs=-1, required=True, type=INPUT, metavar="PATH...")
@click.option("--top", type=int, help="Labels for each file or window.  [default: 5]")
@click.option("--all", is_flag=True, help="Every label.")
@click.option(
    "--window",
    type=float,
    metavar="SECONDS",
    help="Score each window of this length, instead of each whole file.",
)
@click.option(
    "--merge",
    is_flag=True,
    help="Write detections: runs of neighbouring windows that reach the label's threshold.",
)
@click.option("--site", default="", help="Where the files were recorded, as in the training data.")
@click.option("--species", type=INPUT, metavar="FILE", help="For birdnet: only those listed.")
@click.option(
    "--place",
    type=(float, float),
    metavar="LATITUDE LONGITUDE",
    help="For birdnet: only species that occur there.",
)
@click.option("--date", metavar="YYYY-MM-DD", help="With --place: only those of that season.")
@click.option("--out", type=OUTPUT, metavar="CSV", help="Instead of standard output.")
@overwrite_option
@resume_option
@scheduler_option
def predict(model: Path, paths: tuple[Path, ...], out: Path | None, **options: Any) -> None:
    """Tag files and folders: file,start,end,label,probability.

    MODEL is a .tsmodel file, or one of the names that `tagstudio models` lists.
    """
    with reporting(bool(out) or not sys.stdout.isatty()) as progress:
        inference.predict(model, paths, out=out or sys.stdout, progress=progress, **options)
