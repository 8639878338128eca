"""How a call from Python shows its progress, its notes and the files that it skipped."""

import sys
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from tagstudio.errors import FileError, LeftOutError, TagStudioWarning
from tagstudio.progress import Note, Progress, Step

T = TypeVar("T")

_BAR_AFTER_S = 1.0
_MOST_ALIKE = 3


@contextmanager
def reporting(progress: bool | Progress) -> Iterator[Progress]:
    """A caller's own `Progress` gets every `Note` and `FileError`. Otherwise they are warnings."""
    if isinstance(progress, Progress):
        yield progress
        return
    messages: list[str] = []

    def keep(event: Note | FileError) -> None:
        messages.append(event.text if isinstance(event, Note) else skipped(event))

    with progress_bar(keep, shown=progress) as reporter:
        yield reporter
    for message in _summarised(messages):
        warnings.warn(message, TagStudioWarning, stacklevel=4)


def _summarised(messages: list[str]) -> Iterator[str]:
    """What is said of many files is said once, with the first of them."""
    alike = defaultdict(list)
    for message in messages:
        alike[message.partition(": ")[2] or message].append(message)
    for first, *others in alike.values():
        if len(others) < _MOST_ALIKE or first.startswith("Skipped"):
            yield from (first, *others)
        else:
            yield f"{first} The same goes for {len(others):,} more files."


@contextmanager
def progress_bar(
    on_message: Callable[[Note | FileError], object], *, shown: bool = True
) -> Iterator[Progress]:
    """A bar with the time left, once work has taken a second, in a terminal or a notebook."""
    bar = None
    if shown and sys.stderr and (sys.stderr.isatty() or "ipykernel" in sys.modules):
        from tqdm import tqdm

        layout = "{desc} {percentage:3.0f}%|{bar}| {remaining} left"
        bar = tqdm(total=1, delay=_BAR_AFTER_S, leave=False, miniters=0, bar_format=layout)

    def clear() -> None:
        if bar is not None and bar.format_dict["elapsed"] >= _BAR_AFTER_S:
            bar.clear()

    def show(event: object) -> None:
        if isinstance(event, Note | FileError):
            clear()
            on_message(event)
        elif bar is not None and isinstance(event, Step):
            bar.set_description_str(event.stage, refresh=False)
            bar.update(event.fraction - bar.n)
            if event.fraction >= 1:
                clear()  # results may follow

    try:
        yield Progress(show)
    finally:
        if bar is not None:
            bar.close()


def successes(results: Iterable[T | FileError], progress: Progress) -> Iterator[T]:
    """The results of one file or more. Failures are reported, or raised if there is no other."""
    failures, succeeded = [], False
    for result in results:
        if isinstance(result, FileError):
            failures.append(result)
        else:
            succeeded = True
            yield result
    report(progress, failures[not succeeded :])
    if not succeeded:
        raise failures[0]


def skipped(failure: FileError) -> str:
    return (
        f"Left out: {failure.cause}" if isinstance(failure, LeftOutError) else f"Skipped {failure}"
    )


def report(progress: Progress, failures: Iterable[FileError], notes: Iterable[str] = ()) -> None:
    for event in (*map(Note, notes), *failures):
        progress.send(event)
