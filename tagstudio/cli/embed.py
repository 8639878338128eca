"""`tagstudio embed`"""

from pathlib import Path
from typing import Any

import click

from tagstudio.api import inference
from tagstudio.cli.console import INPUT, OUTPUT, overwrite_option, reporting, scheduler_option


@click.command()
@click.argument("model", type=INPUT)
@click.argument("paths", nargs=-1, required=True, type=INPUT, metavar="PATH...")
@click.option("--window", type=float, metavar="SECONDS", help="Instead of the model's own length.")
@click.option("--out", required=True, type=OUTPUT, metavar="NPZ", help="The NumPy file to write.")
@overwrite_option
@scheduler_option
def embed(model: Path, paths: tuple[Path, ...], out: Path, **options: Any) -> None:
    """Write each window's vector, as the arrays file, start, end and vectors.

    MODEL is a .tsmodel file, or one of the names that `tagstudio models` lists.
    """
    with reporting() as progress:
        inference.embed(model, paths, out=out, progress=progress, **options)
