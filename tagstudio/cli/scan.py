"""`tagstudio scan`"""

from pathlib import Path
from typing import Any

import click

from tagstudio.api.projects import Project
from tagstudio.cli.console import (
    INPUT,
    collection_option,
    reporting,
    scheduler_option,
)
from tagstudio.workflows.projects import open_project


@click.command()
@click.argument("project_path", type=INPUT, metavar="PROJECT")
@click.argument("model", type=INPUT)
@collection_option
@click.option("--overlap", type=float, metavar="SECONDS", help="By how much windows overlap.")
@click.option(
    "--local-species/--all-species",
    default=None,
    help="With birdnet, keep only the species expected at each recording's position and date.",
)
@scheduler_option
def scan(project_path: Path, model: Path, **options: Any) -> None:
    """Scan a project's recordings for species. An interrupted scan goes on where it stopped.

    MODEL is a .tsmodel file, a ready model, or the name of one of the project's. Options that
    are not given are those of its last scan.
    """
    opened = open_project(project_path, "`tagstudio scan`", create=False)
    with Project(opened) as project, reporting() as progress:
        for name, count in project.scan(model, progress=progress, **options).items():
            progress.note(f"{name}: recordings searched with {model.stem}: {count:,}.")
