"""Find and measure the calls in many recordings, and write a Raven table for each."""

import os
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from tagstudio.audio.decode import open_audio
from tagstudio.audio.file_time import clock_of
from tagstudio.audio.reader import Reader
from tagstudio.calls.find import Found, find_boxes
from tagstudio.calls.measure import measure, measurement_columns
from tagstudio.calls.settings import FindSettings
from tagstudio.errors import FileError
from tagstudio.files import replacing
from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.annotations.files import read_annotations
from tagstudio.formats.annotations.raven import write_raven
from tagstudio.progress import SILENT, Progress
from tagstudio.workflows.batches import each_file
from tagstudio.workflows.cluster import on_cluster

TABLE_SUFFIX = ".Table.1.selections.txt"

_BATCH = 200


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
    tables: Mapping[Path, Path],
    settings: FindSettings,
    *,
    scheduler: str = "",
    progress: Progress = SILENT,
) -> Iterator[int | FileError]:
    """Write each recording's table, on all cores or a cluster. Yields its calls, or its error."""
    if scheduler:
        pairs = [(path.absolute(), table.absolute()) for path, table in tables.items()]
        return on_cluster(scheduler, partial(_segment, settings), pairs, progress)
    return each_file(partial(_segment, settings), list(tables.items()), progress)


def _segment(settings: FindSettings, pair: tuple[Path, Path], progress: Progress = SILENT) -> int:
    _protect(pair[1])
    return write_table(*pair, settings, progress)


def _protect(table: Path) -> None:
    """An earlier run's table is replaced, but never one that a person has worked on."""
    if table.exists():
        segments = (segment for file in read_annotations(table) for segment in file.segments)
        if any(segment.label or not segment.extra.get("Score") for segment in segments):
            raise FileError(
                table,
                "This table has labels or drawn boxes, so it was left as it is. "
                "Move it, or choose another folder.",
            )


def write_table(path: Path, table: Path, settings: FindSettings, progress: Progress) -> int:
    """Returns the number of calls. They are written in batches, so that memory stays level."""
    # Measuring has its own thread and reader, so that the search neither waits nor seeks.
    with (
        open_audio(path) as reader,
        open_audio(path) as second,
        replacing(table) as scratch,
        ThreadPoolExecutor(1) as measurer,
    ):
        boxes = enumerate(find_boxes(reader, settings, progress=progress), 1)
        count, appending = 0, None
        while (batch := list(islice(boxes, _BATCH))) or appending is None:
            if appending:
                appending.result()
            appending = measurer.submit(_append, scratch, second, batch)
            count += len(batch)
        appending.result()
    return count


def _append(
    table: Path, reader: Reader, batch: list[tuple[int, Found]], window_size: int | None = None
) -> None:
    clock, segments = clock_of(reader), []
    for number, box in batch:
        columns = {"Selection": str(number), "Score": f"{box.score:.3f}"}
        columns |= measurement_columns(measure(reader, box.segment, window_size))
        segments.append(clock.to_file(replace(box.segment, extra=columns)))
    file, part = str(reader.path.absolute()), table.with_suffix(".part")
    write_raven(part, [Annotated(file, tuple(segments), clock.seconds, clock.rate_hz)])
    header, _, rows = part.read_bytes().partition(b"\n")
    part.unlink()
    with table.open("ab") as output:
        output.write(rows if output.tell() else header + b"\n" + rows)
