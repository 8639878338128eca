"""`tagstudio report`"""

from pathlib import Path
from typing import Any

import click

from tagstudio.api.projects import open_project
from tagstudio.cli.console import (
    INPUT,
    OUTPUT,
    collection_option,
    overwrite_option,
    reporting,
    thresholds_option,
)


@click.command()
@click.argument("project_path", type=INPUT, metavar="PROJECT")
@click.option("--out", type=OUTPUT, metavar="HTML", required=True, help="The page to write.")
@collection_option
@click.option("--source", metavar="NAME", help="Only this scan or imported result.")
@click.option("--positions", is_flag=True, help="Add each site's latitude and longitude.")
@thresholds_option
@overwrite_option
def report(project_path: Path, out: Path, **options: Any) -> None:
    """Write a survey's methods, effort, species and examples as one self-contained page.

    The project is not changed, and may be open in the window.
    """
    with open_project(project_path, read_only=True) as project, reporting() as progress:
        project.report(out, progress=progress, **options)
