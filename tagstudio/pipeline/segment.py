"""Find and measure the calls in many recordings, and write a Raven table for each."""

import os
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass, replace
from functools import partial
from itertools import islice
from operator import itemgetter
from pathlib import Path

import numpy as np

from tagstudio.audio.decode import open_audio
from tagstudio.audio.file_time import clock_of
from tagstudio.audio.reader import Reader
from tagstudio.calls.detector import Call, Detector
from tagstudio.calls.measure import (
    COLUMNS,
    CONTOUR,
    DELTA_FREQUENCY,
    DELTA_TIME,
    measure,
    measurement_columns,
)
from tagstudio.calls.settings import FindSettings
from tagstudio.errors import FileError
from tagstudio.files import replacing, stamp_of, without_home
from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.annotations.csv_table import HEADER
from tagstudio.formats.annotations.own import site_and_clock
from tagstudio.formats.annotations.raven import write_raven
from tagstudio.formats.recorders import read_recorder
from tagstudio.outputs import Output, claim_output
from tagstudio.parts import Part
from tagstudio.progress import Progress
from tagstudio.result_tables import ResultTable, text_column
from tagstudio.running.journal import Journal
from tagstudio.running.runner import run_named, run_on_files
from tagstudio.segments import Segment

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


@dataclass(frozen=True)
class Written:
    calls: int
    resumed: bool
    """An earlier run wrote it."""


def write_raven_tables(
    tables: Mapping[Path, Path],
    folder: Path,
    settings: FindSettings,
    detector: Detector,
    scheduler: str,
    progress: Progress,
    *,
    overwrite: bool = False,
    resume: bool = False,
) -> dict[Path, Written | FileError]:
    """Write each recording's table, which lies somewhere below `folder`."""
    journal = Journal(folder, (astuple(settings), detector if isinstance(detector, Part) else None))
    before = {(entry.file, entry.stamp): entry for entry in journal.read()} if resume else {}
    results: dict[Path, Written | FileError] = {}
    kept, claims = [], {}
    for path, table in tables.items():
        if table.exists() and (entry := before.get((str(path), stamp_of(path)))):
            kept.append(entry)
            results[path] = Written(entry.value, resumed=True)
            continue
        try:
            claims[path] = claim_output(table.absolute(), "calls", overwrite=overwrite)
        except FileError as error:
            results[path] = error
    journal.begin(kept)
    pairs = [(path.absolute() if scheduler else path, claim) for path, claim in claims.items()]
    work = partial(_segment, settings, detector)
    counts = run_on_files(work, pairs, progress, path_of=itemgetter(0), scheduler=scheduler)
    for count, (path, claim) in zip(counts, claims.items(), strict=True):
        if isinstance(count, FileError):
            results[path] = count
            continue
        if scheduler:
            claim.note()  # on this machine too
        journal.add(path, count)
        results[path] = Written(count, resumed=False)
    return {path: results[path] for path in tables}


def call_tables(
    files: Mapping[Path, str],
    settings: FindSettings,
    detector: Detector,
    scheduler: str,
    progress: Progress,
) -> Iterator[ResultTable | FileError]:
    """The same boxes for each file, in real seconds and hertz, under the name that it is given."""
    return run_named(partial(_call_table, settings, detector), files, scheduler, progress)


def _call_table(
    settings: FindSettings, detector: Detector, path: Path, name: str, progress: Progress
) -> ResultTable:
    with open_audio(path) as reader, open_audio(path) as second:
        calls = [
            (call.segment, call.score, measure(second, call.segment, settings.window_size))
            for call in detector.find_calls(reader, settings, progress=progress)
        ]
    table = box_table(name, [each[0] for each in calls], [each[1] for each in calls])
    for field, title in COLUMNS.items():
        table[title] = np.array([getattr(each[2], field) for each in calls], float)
    table[DELTA_TIME] = table["end"] - table["start"]
    table[DELTA_FREQUENCY] = table["high_hz"] - table["low_hz"]
    table[CONTOUR] = text_column(each[2].contour for each in calls)
    return table


def box_table(name: str, segments: Sequence[Segment], scores: Sequence[float]) -> ResultTable:
    """The columns of `convert --to csv`, and `score`. The mix of all channels is channel NaN."""
    numbers = [(s.channel, s.start_s, s.end_s, s.low_hz, s.high_hz) for s in segments]
    channel, *edges = np.array(numbers, float).reshape(-1, 5).T
    labels = text_column(segment.label for segment in segments)
    columns = (text_column([name] * len(segments)), channel + 1, *edges, labels)
    return dict(zip(HEADER, columns, strict=True)) | {"score": np.array(scores, float)}


def _segment(
    settings: FindSettings, detector: Detector, pair: tuple[Path, Output], progress: Progress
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
    clock, facts, segments = clock_of(reader), read_recorder(reader.path), []
    for number, box in batch:
        columns = {"Selection": str(number), "Score": f"{box.score:.3f}"}
        if box.segment.label:  # or an import would take the label for a person's
            columns["Verified"] = "no"
        columns |= measurement_columns(box.segment, measure(reader, box.segment, window_size))
        columns |= site_and_clock(facts.site, facts.started, box.segment.start_s)
        segments.append(clock.to_file(replace(box.segment, extra=columns)))
    file = without_home(os.path.normpath(reader.path.absolute()), table.parent)
    part = table.with_suffix(".part")
    found = Annotated(file, segments, clock.seconds, clock.rate_hz, (), clock.count_channels)
    write_raven(part, [found])
    header, _, rows = part.read_bytes().partition(b"\n")
    part.unlink()
    with table.open("ab") as output:
        output.write(rows if output.tell() else header + b"\n" + rows)
