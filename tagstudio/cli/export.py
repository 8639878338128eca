"""`tagstudio export`"""

import sys
from contextlib import nullcontext
from pathlib import Path

import click

from tagstudio.cli.console import (
    INPUT,
    OUTPUT,
    collection_option,
    overwrite_option,
    reporting,
)
from tagstudio.outputs import claim_output
from tagstudio.workflows.project_tables import TABLES, write_table
from tagstudio.workflows.projects import choose_collections, read_project


def _threshold(text: str) -> tuple[str, float]:
    label, _, score = text.rpartition("=")
    try:
        return label.strip(), float(score)
    except ValueError:
        raise click.BadParameter(f"Give a score such as 0.7, or Wren=0.9, not {text}.") from None


@click.command()
@click.argument("project_path", type=INPUT, metavar="PROJECT")
@click.argument("table", type=click.Choice(list(TABLES)))
@collection_option
@click.option("--positions", is_flag=True, help="Add each recording's latitude and longitude.")
@click.option(
    "--threshold",
    "thresholds",
    multiple=True,
    metavar="[LABEL=]SCORE",
    callback=lambda _context, _option, texts: dict(map(_threshold, texts)),
    help="In place of the project's, for all species or for one. It may be repeated.",
)
@click.option("--out", type=OUTPUT, metavar="CSV", help="Instead of standard output.")
@overwrite_option
def export(
    project_path: Path,
    table: str,
    collection: str | None,
    positions: bool,
    thresholds: dict[str, float],
    out: Path | None,
    overwrite: bool,
) -> None:
    """Write a project's recordings and labels, boxes, detections or species as CSV.

    The project is not changed, and may be open in the window.
    """
    target = claim_output(out, table, overwrite=overwrite) if out else None
    with read_project(project_path) as project, reporting(bool(out)) as progress:
        collections = choose_collections(project, collection)
        with target.writing() if target else nullcontext(sys.stdout) as file:
            write_table(
                project,
                table,
                collections,
                file,
                progress,
                positions=positions,
                thresholds=thresholds,
            )
