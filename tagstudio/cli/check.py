"""`tagstudio check`"""

from pathlib import Path

import click

from tagstudio.cli.console import INPUT, OUTPUT, reporting, say
from tagstudio.errors import DamagedError
from tagstudio.project.recordings import list_collections
from tagstudio.project.recovery import last_good_backup
from tagstudio.project.schema import PROJECT_SUFFIX
from tagstudio.workflows.audio_files import current_recordings
from tagstudio.workflows.projects import contents, read_project, recover_project


@click.command()
@click.argument("project_path", type=INPUT, metavar="PROJECT")
@click.option("--recover", "new", type=OUTPUT, metavar="NEW", help="Write what can be saved here.")
def check(project_path: Path, new: Path | None) -> None:
    """Check that a project is whole, and list its missing audio. It is not changed."""
    if new:
        if new.suffix.lower() != PROJECT_SUFFIX:
            raise click.UsageError(f"End NEW in {PROJECT_SUFFIX}.")
        click.echo(recover_project(project_path, new))
        return
    try:
        with read_project(project_path) as project, reporting() as progress:
            ids = [collection.id for collection in list_collections(project)]
            known = [r for id_ in ids for r in current_recordings(project, id_, progress)]
            counts = ", ".join(f"{kind}: {count:,}" for kind, count in contents(project).items())
    except DamagedError:
        backup = last_good_backup(project_path)
        say(
            f"Its last good backup is of {backup}: {backup.path}" if backup else "It has no backup."
        )
        raise
    click.echo(f"{project_path} is whole ({counts}).")
    for recording in known:
        if recording.error:
            click.echo(f"{recording.file}: {recording.error}")
