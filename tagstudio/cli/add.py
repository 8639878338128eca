"""`tagstudio add`"""

from pathlib import Path
from typing import Any

import click

from tagstudio.api.projects import Project
from tagstudio.cli.columns import columns_option
from tagstudio.cli.console import INPUT, reporting
from tagstudio.workflows.projects import open_project


@click.command()
@click.argument("project_path", type=INPUT, metavar="PROJECT")
@click.argument("paths", nargs=-1, required=True, type=INPUT, metavar="PATH...")
@click.option("--collection", metavar="NAME", help="Add audio and annotations to this collection.")
@click.option(
    "--by-name",
    is_flag=True,
    help="Put annotations on the one recording of their name, even if they give another folder.",
)
@columns_option
def add(project_path: Path, paths: tuple[Path, ...], **options: Any) -> None:
    """Add audio, folders, label tables and annotation files. Makes PROJECT if there is none."""
    with Project(open_project(project_path, "`tagstudio add`")) as project, reporting() as progress:
        progress.note(
            "Recordings: {recordings:,}, of which missing: {missing:,}. Found at a new path: "
            "{recognised:,}. New boxes: {boxes:,}. Detections: {detections:,}.".format(
                **project.add(paths, progress=progress, **options)
            )
        )
