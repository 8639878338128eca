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
    say,
    thresholds_option,
)
from tagstudio.cli.findings import why_empty
from tagstudio.outputs import claim_output
from tagstudio.survey.occupancy import HistoryRule
from tagstudio.workflows.project_tables import TABLES, write_table
from tagstudio.workflows.projects import choose_collections, read_project


@click.command()
@click.argument("project_path", type=INPUT, metavar="PROJECT")
@click.argument("table", type=click.Choice(list(TABLES)))
@collection_option
@click.option("--positions", is_flag=True, help="Add each recording's latitude and longitude.")
@thresholds_option
@click.option("--days", default=1, help="For history: the days in one occasion.")
@click.option(
    "--confirmed-only", is_flag=True, help="For history: a 1 needs a confirmed detection."
)
@click.option("--out", type=OUTPUT, metavar="CSV", help="Instead of standard output.")
@overwrite_option
def export(
    project_path: Path,
    table: str,
    collection: str | None,
    positions: bool,
    thresholds: dict[str, float],
    days: int,
    confirmed_only: bool,
    out: Path | None,
    overwrite: bool,
) -> None:
    """Write a project's recordings and labels, boxes, detections or survey results as CSV.

    survey counts each label at each site on each searched date. history is a detection history
    of 1, 0 and NA, as R's unmarked reads it.

    The project is not changed, and may be open in the window.
    """
    rule = HistoryRule(days, confirmed_only)
    target = claim_output(out, table, overwrite=overwrite) if out else None
    with read_project(project_path) as project, reporting(bool(out)) as progress:
        collections = choose_collections(project, collection)
        with target.writing() if target else nullcontext(sys.stdout) as file:
            has_rows = write_table(
                project,
                table,
                collections,
                file,
                progress,
                positions=positions,
                thresholds=thresholds,
                rule=rule,
            )
        if not has_rows:
            say("\n".join(why_empty(project, table, collections, thresholds)))
