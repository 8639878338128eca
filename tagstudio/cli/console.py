"""What the commands share: progress on standard error, results, and the exit status."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from tagstudio.api.reporting import progress_bar, skipped
from tagstudio.cli.remedies import remedy
from tagstudio.errors import FileError
from tagstudio.progress import Note, Progress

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


def _threshold(text: str) -> tuple[str, float]:
    label, _, score = text.rpartition("=")
    try:
        return label.strip(), float(score)
    except ValueError:
        raise click.BadParameter(f"Give a score such as 0.7, or Wren=0.9, not {text}.") from None


thresholds_option = click.option(
    "--threshold",
    "thresholds",
    multiple=True,
    metavar="[LABEL=]SCORE",
    callback=lambda _context, _option, texts: dict(map(_threshold, texts)),
    help="In place of the project's, for all species or for one. It may be repeated.",
)


@contextmanager
def reporting(shown: bool = True) -> Iterator[Progress]:
    """A bar, and notes as they come. It ends by naming what failed, with exit status 1."""
    failures: list[FileError] = []

    def show(event: Note | FileError) -> None:
        if isinstance(event, Note):
            say(event.text)
        else:
            failures.append(event)

    try:
        with progress_bar(show, shown=shown) as progress:
            yield progress
    finally:
        _name(failures)
    if failures:
        sys.exit(1)


def say(message: object) -> None:
    click.echo(message, err=True)


def finish(failures: Sequence[FileError]) -> None:
    """Name each input that failed, and exit with 1 if any did."""
    _name(failures)
    sys.exit(1 if failures else 0)


def _name(failures: Sequence[FileError]) -> None:
    for failure in failures:
        say(skipped(failure) + remedy(failure))
