"""Find and measure the calls in many recordings, and write a Raven table for each."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from tagstudio.audio.decode import open_audio
from tagstudio.calls.find import find_calls
from tagstudio.calls.measure import measure, measurement_columns
from tagstudio.calls.settings import FindSettings
from tagstudio.errors import FileError
from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.annotations.raven import write_raven
from tagstudio.parallel import CORES, thread_map
from tagstudio.progress import SILENT, Progress

TABLE_SUFFIX = ".Table.1.selections.txt"


def table_paths(recordings: Iterable[tuple[Path, Path]], out: Path) -> dict[Path, Path]:
    """Each recording's table, from pairs of a path that was given and a recording found there.

    Subfolders are mirrored. Where a name is taken, it gets the recording's suffix, then a number.
    """
    tables: dict[Path, Path] = {}
    seen, taken = set(), set()
    for given, path in recordings:
        if (absolute := os.path.normpath(path.absolute())) in seen:
            continue
        seen.add(absolute)
        folder = out if path == given else out / path.parent.relative_to(given)
        name, number = path.stem, 0
        while str(folder / name).casefold() in taken:  # some file systems ignore case
            number += 1
            name = path.name if number == 1 else f"{path.name}-{number}"
        taken.add(str(folder / name).casefold())
        tables[path] = folder / (name + TABLE_SUFFIX)
    return tables


def segment_files(
    tables: Mapping[Path, Path], settings: FindSettings, *, progress: Progress = SILENT
) -> Iterator[int | FileError]:
    """Write each recording's table, on all cores. Yields its number of calls, or its error."""

    def write(path: Path, share: Progress) -> int | FileError:
        try:
            annotated = measured_calls(path, settings, share)
            write_raven(tables[path], [annotated])
        except FileError as error:
            return error
        return len(annotated.segments)

    count = len(tables)
    if count >= 2 * CORES:
        yield from progress.track(thread_map(lambda p: write(p, progress.muted()), tables), count)
        return
    # Too few files to keep every core busy, so the cores share each one.
    for index, path in enumerate(tables):
        yield write(path, progress.part(index / count, (index + 1) / count))


def measured_calls(path: Path, settings: FindSettings, progress: Progress = SILENT) -> Annotated:
    # Measuring has its own reader, so that the search never has to seek.
    with open_audio(path) as reader, open_audio(path) as second:
        segments = []
        for call in find_calls(reader, settings, progress=progress):
            columns = measurement_columns(measure(second, call.segment))
            segments.append(replace(call.segment, extra={"Score": f"{call.score:.3f}", **columns}))
        return Annotated(str(path), tuple(segments), reader.info.seconds, reader.info.rate_hz)
