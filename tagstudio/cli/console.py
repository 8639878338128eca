"""What the commands share: progress on standard error, results, and the exit status."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import click

from tagstudio.cli.remedies import explain
from tagstudio.errors import FileError
from tagstudio.formats.text import spreadsheet_file
from tagstudio.outputs import Output
from tagstudio.progress import SILENT, Progress, Step

INPUT = click.Path(path_type=Path)
OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)

resume_option = click.option(
    "--resume", is_flag=True, help="Skip what an interrupted run with these settings finished."
)
overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Also replace a file that is not this command's own result."
)
collection_option = click.option("--collection", metavar="NAME", help="Only this collection.")
scheduler_option = click.option(
    "--scheduler", default="", metavar="ADDRESS", help="Run on this Dask cluster."
)


@contextmanager
def progress_bar(shown: bool = True) -> Iterator[Progress]:
    """A bar with the time left, if a person is watching."""
    if not (shown and sys.stderr.isatty()):
        yield SILENT
        return
    import rich.console
    import rich.progress

    console = rich.console.Console(stderr=True)
    with rich.progress.Progress(console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=1)

        def show(event: object) -> None:
            if isinstance(event, Step):
                bar.update(task, completed=event.fraction, description=event.stage)

        yield Progress(show)


@contextmanager
def output(target: Output | None) -> Iterator[IO[str]]:
    """Standard output, or a file that appears only once it is whole."""
    if target is None:
        yield sys.stdout
        return
    with target.writing() as path, spreadsheet_file(path) as file:
        yield file


def say(message: object) -> None:
    click.echo(message, err=True)


def finish(failures: Iterable[FileError]) -> None:
    """Name each input that failed, and exit with 1 if any did."""
    failures = list(failures)
    for failure in failures:
        say(f"Skipped {explain(failure)}")
    sys.exit(1 if failures else 0)
