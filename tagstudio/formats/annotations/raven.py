"""Raven selection tables, for one recording or a sequence of them. BirdNET writes them too."""

from array import array
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, count, zip_longest
from pathlib import Path

import numpy as np

from tagstudio.formats.annotations.annotated import (
    Annotated,
    UnknownAudioError,
    base_name,
    confidence_of,
    implied_name,
    recording_stem,
)
from tagstudio.formats.annotations.cells import number_text
from tagstudio.formats.annotations.derived import OFFSET, imported_columns, updated_columns
from tagstudio.formats.annotations.rows import cell
from tagstudio.formats.annotations.table_reader import TableReader
from tagstudio.formats.annotations.titles import NAMES, distinct, has_role
from tagstudio.formats.tables import Row, Rows, whole_number, with_further_columns, write_tabs
from tagstudio.formats.text import text_file
from tagstudio.segments import Segment

ASSUMED_NYQUIST_HZ = 22_050
"""The top of a segment that has no band, in a recording of unknown rate. Raven needs one."""

CHANNEL_MIX = "Channel Mix"
"""Raven needs a channel. This column is `yes` where Channel 1 stands for the mix of several."""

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
        """Raven's own titles come first, as a further column may be a plain `End Time`."""
        self.columns.assign("start", ["begintimes", "begintime"])
        self.columns.assign("end", ["endtimes", "endtime"])
        super().assign_times()

    def assign_others(self) -> None:
        columns = self.columns
        self._number, view = columns.take("selection"), columns.take("view")
        self._offset = columns.take("fileoffsets", "fileoffset")
        self._mixed = columns.take("channelmix")
        self._places = [columns.take("beginpath"), columns.take("beginfile")]
        columns.assign("channel", ["channel"])
        identity = [self._number, *map(columns.roles.get, ("channel", "start", "end"))]
        if len(set(map(str.casefold, columns.rows.column(view)))) > 1:
            columns.rows = Rows(_merge_views(columns.rows, view, identity), columns.rows.width)
        if "file" not in columns.roles:
            if filled := [index for index in self._places if columns.filled(index)]:
                columns.roles["file"] = filled[0]
            elif not any(columns.names_audio(index) for index in columns.named(NAMES["file"])):
                columns.ignore("file")
        # Raven's Max Freq is where the power peaks, and no edge of the box.
        columns.assign("low_hz", ["lowfreqhz", "lowfreq"], "Hz")
        columns.assign("high_hz", ["highfreqhz", "highfreq"], "Hz")
        super().assign_others()
        file = columns.roles.get("file")
        self._in_sequence = file is not None and columns.keys[file] in ("beginpath", "beginfile")
        files = map(self.file, columns.rows if self._in_sequence else ())
        first = next(files, "")
        self._several = any(file != first for file in files)
        numbers = zip(columns.rows.column(self._number), map(str, count(1)), strict=False)
        self._in_order = all(text == n or whole_number(text) in (n, "") for text, n in numbers)

    def file(self, row: Row) -> str:
        return super().file(row) or (cell(row, self._places[1]) if self._in_sequence else "")

    def segments(self, row: Row) -> list[Segment]:
        begin_s, end_s, low_hz, high_hz, label, channel, further = self.fields(row)
        offset = cell(row, self._offset)
        if self._several and not offset:
            cause = "the table spans several recordings, but this row does not say where it is."
            raise self.cells.error(row.line, f"{cause} In Raven, add Begin File and {OFFSET}.")
        start_s = self.cells.seconds(row.line, OFFSET, offset) if offset else begin_s
        if abs(begin_s - start_s) <= _OFFSET_ROUNDING_S:  # Begin Time has more decimals
            start_s = begin_s
        if lead_s := begin_s - start_s:
            end_s = max(start_s, round(end_s - lead_s, 9))
        extra = imported_columns(further, (start_s, end_s), lead_s) if further else further
        if not self._in_order:
            extra = {_NUMBER: whole_number(cell(row, self._number)), **extra}
        if channel == 0 and cell(row, self._mixed) == "yes":
            channel = None
        segment = Segment(start_s, end_s, low_hz, high_hz, label, channel, extra)
        # BirdNET's row for a recording in which it found nothing.
        return [] if label == "nocall" and confidence_of(segment) == 1 else [segment]


def write_raven(path: Path, files: Sequence[Annotated]) -> None:
    """`files` is the whole sequence, also the recordings without segments, each with its length."""
    where, numbers = _place_columns(path, files), _SelectionNumbers()
    fixed = {_NUMBER, *where}

    def cells() -> Iterator[tuple[list[str], Mapping[str, str]]]:
        lead_s, unknown = 0.0, None
        for file in files:
            name, count_channels = base_name(file.file), cache(file.count_channels or (lambda: 1))
            for segment in file.segments:
                if unknown is not None:
                    cause = f"Times run on through all recordings, but the length of {unknown} is"
                    fix = "One table per recording needs no lengths."
                    raise UnknownAudioError(path, f"{cause} unknown. {fix}")
                low_hz, high_hz = _band_hz(segment, file.rate_hz)
                number, further = "", segment.extra and updated_columns(segment, lead_s)
                if not fixed.isdisjoint(further):
                    number = numbers.request(segment)
                    further = {title: text for title, text in further.items() if title not in fixed}
                if segment.channel is None and (count_channels() or 1) > 1:
                    further = {**further, CHANNEL_MIX: "yes"}
                row = [
                    number,
                    "Spectrogram 1",
                    str((segment.channel or 0) + 1),
                    number_text(lead_s + segment.start_s),
                    number_text(lead_s + segment.end_s),
                    number_text(low_hz),
                    number_text(high_hz),
                    segment.label,
                ]
                if where:
                    row += (name, number_text(segment.start_s), file.file)[: len(where)]
                yield row, further
            if file.seconds is None and unknown is None:
                unknown = file.file
            lead_s += file.seconds or 0

    further, rows = with_further_columns(cells())
    header = [*_HEADER, *where]
    header += distinct(further, [*header, "File Offset"])  # which would read as the start
    with text_file(path) as output:
        write_tabs(output, chain([header], numbers.assign(rows)))


class _SelectionNumbers:
    """Notebooks refer to selections by number, so imported ones are kept unless they clash."""

    def __init__(self) -> None:
        self._requests = array("d")

    def request(self, segment: Segment) -> str:
        """The number that the segment was imported with, or else empty."""
        text = segment.extra.get(_NUMBER, "")
        if not (number := int(text) if text.isdecimal() and len(text) < 10 else 0):
            return ""
        self._requests.extend((number, segment.channel or 0, segment.start_s, segment.end_s))
        return str(number)

    def assign(self, rows: Iterator[Sequence[str]]) -> Iterator[Sequence[str]]:
        """Number the rows that have no number. One selection may show once on each channel."""
        key, span = np.frombuffer(self._requests, complex).reshape(-1, 2).T
        _, first, same = np.unique(key.real, return_index=True, return_inverse=True)
        granted = np.zeros(len(key), bool)
        granted[np.unique(key, return_index=True)[1]] = True
        kept = iter((granted & (span == span[first[same]])).tolist())
        unused = count(int(key.real.max(initial=0)) + 1)
        for row in rows:
            yield row if row[0] and next(kept) else (str(next(unused)), *row[1:])


def _merge_views(rows: Rows, view: int | None, identity: list[int | None]) -> Iterator[Row]:
    """One row per selection. Each view fills in its own measurements; the spectrogram's win.

    A selection is held in memory only until its last row.
    """

    def keys() -> Iterator[tuple[str, ...]]:
        return zip(*map(rows.column, identity), strict=True)

    is_last = np.zeros(len(rows), bool)
    hashes = np.fromiter(map(hash, keys()), np.int64)
    is_last[::-1][np.unique(hashes[::-1], return_index=True)[1]] = True
    waiting: deque[tuple[tuple[str, ...], Row]] = deque()
    unfinished: dict[tuple[str, ...], tuple[Row, set[str]]] = {}
    for row, key, last in zip(rows, keys(), is_last.tolist(), strict=True):
        shown = cell(row, view).casefold()
        if key not in unfinished or shown in unfinished[key][1]:
            unfinished[key] = (row, {shown})
            waiting.append((key, row))
        else:
            merged, views = unfinished[key]
            views.add(shown)
            first, second = (row, merged) if shown == "spectrogram 1" else (merged, row)
            pairs = zip_longest(first.cells, second.cells, fillvalue="")
            merged.line, merged.cells = first.line, [one or other for one, other in pairs]
        if last:
            del unfinished[key]
        while waiting and waiting[0][0] not in unfinished:
            yield waiting.popleft()[1]
    yield from (row for _, row in waiting)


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
    if rate_hz and high_hz > rate_hz / 2:
        high_hz = rate_hz / 2
    return high_hz if high_hz < low_hz else low_hz, high_hz
