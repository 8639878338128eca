"""batdetect2's results as CSV and JSON, and the JSON that it is trained on.

It gives real seconds and Hz. For a time-expanded recording they are turned into the file's own.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tagstudio.errors import FileError
from tagstudio.formats.annotations.annotated import CONFIDENCE, Annotated, implied_name
from tagstudio.formats.annotations.cells import score_text
from tagstudio.formats.annotations.json_fields import (
    Fields,
    amount,
    as_fields,
    as_text,
    checked,
    items,
    optional_amount,
    parse_json,
    reading,
)
from tagstudio.formats.annotations.table_reader import TableReader
from tagstudio.formats.tables import Row
from tagstudio.formats.text import open_lines
from tagstudio.segments import Segment

_FORMAT = "batdetect2 output"
_TAKEN = ("start_time", "end_time", "low_freq", "high_freq", "class", "class_prob")
_CALLS = re.compile(r'"annotation"\s*:\s*\[')
_OWN_KEYS = re.compile(r'"(annotated|time_exp|class_prob|low_freq)"\s*:')


class Batdetect2Reader(TableReader):
    @staticmethod
    def fits(keys: Sequence[str]) -> bool:
        return {"starttime", "endtime", "detprob", "classprob"} <= set(keys)

    def assign_others(self) -> None:
        self.columns.assign("low_hz", ["lowfreq"], "Hz")
        self.columns.assign("high_hz", ["highfreq"], "Hz")
        self.columns.assign("label", ["class"])
        self.columns.assign("score", ["classprob"])
        super().assign_others()

    def read(self) -> list[Annotated]:
        """Only the JSON that is written beside the table has the time expansion."""
        self._factor, twin = 1.0, self.path.with_suffix(".json")
        with suppress(FileError), reading(twin, "The file", _FORMAT):
            self._factor = _expansion(as_fields(parse_json(twin, open_lines(twin))))
        return super().read()

    def segments(self, row: Row) -> list[Segment]:
        return [_in_the_file(call, self._factor) for call in super().segments(row)]


def is_batdetect2(text: str) -> bool:
    begins = text.lstrip().startswith(("{", "["))
    return begins and bool(_CALLS.search(text) and _OWN_KEYS.search(text))


def read_batdetect2(path: Path, lines: Iterable[str]) -> list[Annotated]:
    """The file holds one recording, or a list of them."""
    with reading(path, "The file", _FORMAT):
        data = parse_json(path, lines)
        entries = data if isinstance(data, list) else [data]
        files = [_recording(path, as_fields(entry, "a recording")) for entry in entries]
    kept = [file for file in files if file.segments or not file.problems]
    lost = tuple(p for file in files if not file.segments for p in file.problems)
    if not kept:
        raise FileError(path, lost[0] if lost else "It lists no recordings.")
    return [replace(kept[0], problems=kept[0].problems + lost), *kept[1:]]


def _recording(path: Path, entry: Fields) -> Annotated:
    file, factor = as_text(entry.get("id") or None) or implied_name(path), _expansion(entry)
    segments, problems = [], []
    for number, call in enumerate(items(entry, "annotation"), 1):
        try:
            with reading(path, f"Call {number} of {file}", _FORMAT):
                real = _call(as_fields(call), entry.get("annotated") is True)
                segments.append(checked(_in_the_file(real, factor)))
        except FileError as error:
            problems.append(error.cause)
    seconds = (optional_amount(entry, "duration") or 0) * factor
    return Annotated(file, tuple(segments), seconds or None, problems=tuple(problems))


def _call(call: Fields, by_a_person: bool) -> Segment:
    start_s, end_s = amount(call, "start_time"), amount(call, "end_time")
    low_hz, high_hz = optional_amount(call, "low_freq"), optional_amount(call, "high_freq")
    extra = {as_text(key): as_text(call[key]) for key in call if key not in _TAKEN}
    if by_a_person:
        extra.pop("det_prob", None)
    elif scored := [key for key in ("class_prob", "det_prob") if call.get(key) is not None]:
        score = amount(call, scored[0])
        extra = {CONFIDENCE: score_text(min(score, 1))} | extra
    return Segment(start_s, end_s, low_hz, high_hz, as_text(call["class"] or None), extra=extra)


def _expansion(entry: Fields) -> float:
    return amount(entry, "time_exp", 0.001, 1000) if entry.get("time_exp") else 1.0


def _in_the_file(call: Segment, factor: float) -> Segment:
    if factor == 1:
        return call
    low_hz, high_hz = (None if hz is None else hz / factor for hz in (call.low_hz, call.high_hz))
    start_s, end_s = round(call.start_s * factor, 9), round(call.end_s * factor, 9)
    return replace(call, start_s=start_s, end_s=end_s, low_hz=low_hz, high_hz=high_hz)
