"""Find and measure the calls in many recordings, and write a Raven table for each."""

import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from tagstudio.audio.decode import open_audio
from tagstudio.audio.file_time import clock_of
from tagstudio.audio.reader import Reader
from tagstudio.calls.detector import Call, Detector
from tagstudio.calls.measure import measure, measurement_columns
from tagstudio.calls.settings import FindSettings
from tagstudio.errors import FileError
from tagstudio.files import replacing, without_home
from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.annotations.raven import write_raven
from tagstudio.outputs import Output, claim_output
from tagstudio.progress import SILENT, Progress
from tagstudio.running.batches import each_file
from tagstudio.running.cluster import on_cluster

TABLE_SUFFIX = ".Table.1.selections.txt"

_BATCH = 200
_LONGEST_NAME_BYTES = 255 - len(TABLE_SUFFIX)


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
        name, number = _shortened(path.stem), 0
        while str(folder / name).casefold() in taken:  # some file systems ignore case
            number += 1
            name = _shortened(path.name if number == 1 else f"{path.name}-{number}")
        taken.add(str(folder / name).casefold())
        tables[path] = folder / (name + TABLE_SUFFIX)
    return tables


def _shortened(name: str) -> str:
    """File systems allow 255 bytes. The table still names its recording in full, in a column."""
    if len(encoded := os.fsencode(name)) <= _LONGEST_NAME_BYTES:
        return name
    return f"{encoded[: _LONGEST_NAME_BYTES - 9].decode(errors='ignore')}-{zlib.crc32(encoded):08x}"


def segment_files(
    tables: Mapping[Path, Path],
    settings: FindSettings,
    detector: Detector,
    *,
    scheduler: str = "",
    overwrite: bool = False,
    progress: Progress = SILENT,
) -> Iterator[int | FileError]:
    """Write each recording's table, on all cores or a cluster. Yields its calls, or its error."""
    claims: list[Output | FileError] = []
    for table in tables.values():
        try:
            claims.append(claim_output(table.absolute(), "calls", overwrite=overwrite))
        except FileError as error:
            claims.append(error)
    pairs = [
        (p, claim) for p, claim in zip(tables, claims, strict=True) if isinstance(claim, Output)
    ]
    if scheduler:
        pairs = [(path.absolute(), claim) for path, claim in pairs]
        results = on_cluster(scheduler, partial(_segment, settings, detector), pairs, progress)
    else:
        results = each_file(partial(_segment, settings, detector), pairs, progress)
    for claim in claims:
        result = next(results) if isinstance(claim, Output) else claim
        if scheduler and isinstance(claim, Output) and not isinstance(result, FileError):
            claim.note()  # on this machine too
        yield result
    yield from results  # none are left, but the run must end


def _segment(
    settings: FindSettings,
    detector: Detector,
    pair: tuple[Path, Output],
    progress: Progress = SILENT,
) -> int:
    return write_table(*pair, settings, detector, progress)


def write_table(
    path: Path, table: Output, settings: FindSettings, detector: Detector, progress: Progress
) -> int:
    """Returns the number of calls. They are written in batches, so that memory stays level."""
    # Measuring has its own thread and reader, so that the search neither waits nor seeks.
    with (
        open_audio(path) as reader,
        open_audio(path) as second,
        replacing(table.path) as scratch,
        ThreadPoolExecutor(1) as measurer,
    ):
        boxes = enumerate(detector.find_calls(reader, settings, progress=progress), 1)
        count, appending = 0, None
        while (batch := list(islice(boxes, _BATCH))) or appending is None:
            if appending:
                appending.result()
            appending = measurer.submit(_append, scratch, second, batch, settings.window_size)
            count += len(batch)
        appending.result()
        table.check()
        table.note(scratch)
    return count


def _append(
    table: Path, reader: Reader, batch: list[tuple[int, Call]], window_size: int | None = None
) -> None:
    clock, segments = clock_of(reader), []
    for number, box in batch:
        columns = {"Selection": str(number), "Score": f"{box.score:.3f}"}
        columns |= measurement_columns(measure(reader, box.segment, window_size))
        segments.append(clock.to_file(replace(box.segment, extra=columns)))
    file = without_home(os.path.normpath(reader.path.absolute()), table.parent)
    part = table.with_suffix(".part")
    write_raven(part, [Annotated(file, tuple(segments), clock.seconds, clock.rate_hz)])
    header, _, rows = part.read_bytes().partition(b"\n")
    part.unlink()
    with table.open("ab") as output:
        output.write(rows if output.tell() else header + b"\n" + rows)
