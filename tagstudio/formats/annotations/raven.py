"""Raven selection tables, for one recording or a sequence of them. BirdNET writes them too."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, zip_longest
from pathlib import Path

from tagstudio.formats.annotations.annotated import (
    Annotated,
    UnknownAudioError,
    base_name,
    confidence_of,
    implied_name,
    recording_stem,
)
from tagstudio.formats.annotations.cells import number_text
from tagstudio.formats.annotations.derived import OFFSET, anchored, current, titles_of
from tagstudio.formats.annotations.rows import cell
from tagstudio.formats.annotations.table_reader import TableReader
from tagstudio.formats.annotations.titles import NAMES, distinct, has_role
from tagstudio.formats.tables import Row, whole_number, write_tabs
from tagstudio.formats.text import text_file
from tagstudio.segments import Segment

ASSUMED_NYQUIST_HZ = 22_050
"""The top of a segment that has no band, in a recording of unknown rate. Raven needs one."""

_NUMBER = "Selection"
_HEADER = (
    *(_NUMBER, "View", "Channel", "Begin Time (s)", "End Time (s)"),
    *("Low Freq (Hz)", "High Freq (Hz)", "Annotation"),
)
_OFFSET_ROUNDING_S = 0.00051


class RavenReader(TableReader):
    PLAIN_TABS = True

    @staticmethod
    def fits(keys: Sequence[str]) -> bool:
        return has_role(keys, "start", ["begintime"]) and (
            has_role(keys, "end", ["endtime"]) or has_role(keys, "duration", ["deltatime"])
        )

    def assign_times(self) -> None:
        self.columns.assign("start", ["begintime"])
        self.columns.assign("end", ["endtime"])
        super().assign_times()

    def assign_others(self) -> None:
        columns = self.columns
        self._number, view = columns.take("selection"), columns.take("view")
        self._offset = columns.take("fileoffsets", "fileoffset")
        self._places = [columns.take("beginpath"), columns.take("beginfile")]
        columns.assign("channel", ["channel"])
        identity = [self._number, *map(columns.roles.get, ("channel", "start", "end"))]
        columns.rows = rows = _merge_views(columns.rows, view, identity)
        if "file" not in columns.roles:
            if filled := [index for index in self._places if columns.filled(index)]:
                columns.roles["file"] = filled[0]
            elif not any(columns.names_audio(index) for index in columns.named(NAMES["file"])):
                columns.ignore("file")
        # Raven's Max Freq is where the power peaks, and no edge of the box.
        columns.assign("low_hz", ["lowfreq"], "Hz")
        columns.assign("high_hz", ["highfreq"], "Hz")
        super().assign_others()
        file = columns.roles.get("file")
        self._in_sequence = file is not None and columns.keys[file] in ("beginpath", "beginfile")
        self._several = self._in_sequence and len(set(map(self.file, rows))) > 1
        self._in_order = all(
            whole_number(cell(row, self._number)) in (str(n), "") for n, row in enumerate(rows, 1)
        )

    def file(self, row: Row) -> str:
        return super().file(row) or (cell(row, self._places[1]) if self._in_sequence else "")

    def segments(self, row: Row) -> list[Segment]:
        segment = self.segment(row)
        begin_s, end_s, offset = segment.start_s, segment.end_s, cell(row, self._offset)
        if self._several and not offset:
            cause = "the table spans several recordings, but this row does not say where it is."
            raise self.cells.error(row.line, f"{cause} In Raven, add Begin File and {OFFSET}.")
        start_s = self.cells.seconds(row.line, OFFSET, offset) if offset else begin_s
        if abs(begin_s - start_s) <= _OFFSET_ROUNDING_S:  # Begin Time has more decimals
            start_s = begin_s
        if lead_s := begin_s - start_s:
            end_s = max(start_s, round(end_s - lead_s, 9))
        extra = anchored(segment.extra, (start_s, end_s), lead_s)
        if not self._in_order:
            extra = {_NUMBER: whole_number(cell(row, self._number))} | extra
        # BirdNET's row for a recording in which it found nothing.
        if segment.label == "nocall" and confidence_of(segment) == 1:
            return []
        return [replace(segment, start_s=start_s, end_s=end_s, extra=extra)]


def write_raven(path: Path, files: Sequence[Annotated]) -> None:
    """`files` is the whole sequence, also the recordings without segments, each with its length."""
    placed = [
        (file, segment, lead_s)
        for file, lead_s in zip(files, _leads_s(path, files), strict=False)
        for segment in file.segments
    ]
    extras = [current(segment, lead_s) for _, segment, lead_s in placed]
    numbers = _selection_numbers([segment for _, segment, _ in placed])
    where = _place_columns(path, files)
    further = [title for title in titles_of(extras) if title not in (_NUMBER, *where)]
    rows = [[*_HEADER, *where, *distinct(further, [*_HEADER, *where])]]
    for number, (file, segment, lead_s), extra in zip(numbers, placed, extras, strict=True):
        edges = (lead_s + segment.start_s, lead_s + segment.end_s, *_band_hz(segment, file.rate_hz))
        place = (base_name(file.file), number_text(segment.start_s), file.file)
        rows.append(
            [
                *(str(number), "Spectrogram 1", str((segment.channel or 0) + 1)),
                *map(number_text, edges),
                segment.label,
                *place[: len(where)],
                *(extra.get(title, "") for title in further),
            ]
        )
    with text_file(path) as output:
        write_tabs(output, rows)


def _merge_views(rows: list[Row], view: int | None, identity: list[int | None]) -> list[Row]:
    """One row per selection. Each view fills in its own measurements; the spectrogram's win."""
    merged: list[Row] = []
    seen: dict[tuple[str, ...], tuple[int, set[str]]] = {}
    for row in rows:
        key, shown = tuple(cell(row, column) for column in identity), cell(row, view).casefold()
        if key not in seen or shown in seen[key][1]:
            seen[key] = (len(merged), {shown})
            merged.append(row)
            continue
        index, views = seen[key]
        views.add(shown)
        first, second = (row, merged[index])[:: 1 if shown == "spectrogram 1" else -1]
        cells = [
            one or other for one, other in zip_longest(first.cells, second.cells, fillvalue="")
        ]
        merged[index] = replace(first, cells=cells)
    return merged


def _leads_s(path: Path, files: Sequence[Annotated]) -> Iterator[float]:
    """How much of the sequence comes before each recording, up to the last with a segment."""
    last = max((index for index, file in enumerate(files) if file.segments), default=0)
    lead_s = 0.0
    yield lead_s
    for file in files[:last]:
        if file.seconds is None:
            cause = (
                f"Times run on through all recordings, but the length of {file.file} is unknown."
            )
            raise UnknownAudioError(path, f"{cause} One table per recording needs no lengths.")
        lead_s += file.seconds
        yield lead_s


def _selection_numbers(segments: Sequence[Segment]) -> Iterator[int]:
    """Notebooks refer to selections by number, so imported ones are kept unless they clash."""
    texts = [segment.extra.get(_NUMBER, "") for segment in segments]
    given = [int(text) if text.isdecimal() and len(text) < 10 else 0 for text in texts]
    unused = count(max(given, default=0) + 1)
    spans: dict[int, tuple[float, float]] = {}
    taken = set()
    for number, segment in zip(given, segments, strict=True):
        span_s, key = (segment.start_s, segment.end_s), (number, segment.channel or 0)
        free = number and spans.setdefault(number, span_s) == span_s and key not in taken
        taken.add(key)
        yield number if free else next(unused)


def _place_columns(path: Path, files: Sequence[Annotated]) -> tuple[str, ...]:
    """None where the table's own name says all that is known about its one recording."""
    if any(base_name(file.file) != file.file for file in files):
        return ("Begin File", OFFSET, "Begin Path")
    named_apart = any(
        recording_stem(file.file) not in (file.file, recording_stem(implied_name(path)))
        for file in files
    )
    return ("Begin File", OFFSET) if len(files) > 1 or named_apart else ()


def _band_hz(segment: Segment, rate_hz: int | None) -> tuple[float, float]:
    low_hz, high_hz = segment.low_hz or 0.0, segment.high_hz
    if high_hz is None:
        high_hz = rate_hz / 2 if rate_hz else max(ASSUMED_NYQUIST_HZ, low_hz)
    if rate_hz:
        high_hz = min(high_hz, rate_hz / 2)
    return min(low_hz, high_hz), high_hz
