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


@click.command()
@click.argument("project_path", type=INPUT, metavar="PROJECT")
@click.argument("table", type=click.Choice(list(TABLES)))
@collection_option
@click.option("--positions", is_flag=True, help="Add each recording's latitude and longitude.")
@click.option("--out", type=OUTPUT, metavar="CSV", help="Instead of standard output.")
@overwrite_option
def export(
    project_path: Path,
    table: str,
    collection: str | None,
    positions: bool,
    out: Path | None,
    overwrite: bool,
) -> None:
    """Write a project's recordings and labels, boxes, or detections and verdicts as CSV.

    The project is not changed, and may be open in the window.
    """
    target = claim_output(out, table, overwrite=overwrite) if out else None
    with read_project(project_path) as project, reporting(bool(out)) as progress:
        collections = choose_collections(project, collection)
        with target.writing() if target else nullcontext(sys.stdout) as file:
            write_table(project, table, collections, file, progress, positions=positions)
