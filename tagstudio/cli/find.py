"""`tagstudio find`"""

import sys
from pathlib import Path
from typing import Any

import click

from tagstudio.api import searches
from tagstudio.cli.columns import columns_option
from tagstudio.cli.console import (
    INPUT,
    OUTPUT,
    overwrite_option,
    reporting,
    resume_option,
    scheduler_option,
)
from tagstudio.features.searches import EMBEDDINGS


@click.command()
@click.argument("examples", type=INPUT)
@click.argument("paths", nargs=-1, type=INPUT, metavar="PATH...")
@click.option(
    "--top", type=int, metavar="N", help="The best N of each label, whatever their scores."
)
@click.option(
    "--with",
    "with_",
    type=click.Choice(EMBEDDINGS),
    help="Let this ready model's embedding join in.",
)
@click.option(
    "--audio",
    "example_audio",
    type=click.Path(exists=True, path_type=Path),
    help="The examples' recording, or a folder of them, if not beside EXAMPLES or in PATH.",
)
@columns_option
@click.option("--channel", type=int, metavar="N", help="Search this channel, not the mix of all.")
@click.option("--save", type=OUTPUT, metavar="MODEL", help="Save the search as a .tsmodel file.")
@click.option("--out", type=OUTPUT, metavar="CSV", help="Instead of standard output.")
@overwrite_option
@resume_option
@scheduler_option
def find(examples: Path, paths: tuple[Path, ...], out: Path | None, **options: Any) -> None:
    """Find sounds like the examples: file,channel,start,end,low_hz,high_hz,label,score.

    EXAMPLES is any annotation file, each of whose labels is searched for, or a saved search.
    With --save, PATH may be left out.
    """
    with reporting(bool(out) or not sys.stdout.isatty()) as progress:
        searches.find(examples, paths or None, out=out or sys.stdout, progress=progress, **options)
