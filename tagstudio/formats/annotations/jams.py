"""JAMS. Tags hold times, label and confidence; the sandbox holds the rest of each segment."""

import json
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from tagstudio.errors import FileError
from tagstudio.formats.annotations.annotated import (
    CONFIDENCE,
    LARGEST_NUMBER,
    LARGEST_RATE_HZ,
    Annotated,
    confidence_of,
    implied_name,
    one_recording,
    only_recording,
    recording_stem,
)
from tagstudio.formats.annotations.derived import updated_columns
from tagstudio.formats.annotations.json_fields import (
    FieldError,
    Fields,
    amount,
    as_fields,
    as_text,
    checked,
    items,
    optional_amount,
    optional_fields,
    parse_json,
    reading,
)
from tagstudio.formats.text import text_file
from tagstudio.segments import Segment
from tagstudio.spool import Spool
from tagstudio.version import __version__

_TAGS, _NAMESPACE, _OURS = "tag_open", "Namespace", "tagstudio"
_FIELDS = ("time", "duration", "value", "confidence")


def is_jams(text: str) -> bool:
    keys = ('"file_metadata"', '"annotation_metadata"', '"namespace"')
    begins = "".join(text[:200].split()).startswith('{"annotations":[')
    return text.lstrip().startswith("{") and (begins or any(key in text for key in keys))


def read_jams(path: Path, lines: Iterable[str]) -> list[Annotated]:
    rows: list[Segment | FileError] = []
    with reading(path, "The file", "JAMS"):
        jam = as_fields(parse_json(path, lines))
        sandbox = optional_fields(jam, "sandbox")
        ours = optional_fields(sandbox, _OURS)
        named = as_text(ours.get("file") or sandbox.get("content_path") or None)
        seconds = optional_amount(optional_fields(jam, "file_metadata"), "duration")
        rate_hz = (
            round(amount(ours, "rate_hz", 1, LARGEST_RATE_HZ)) if ours.get("rate_hz") else None
        )
        annotations = items(jam, "annotations")
    for number, annotation in enumerate(annotations, 1):
        with reading(path, f"Annotation {number}", "JAMS"):
            boxes, namespace = _boxes(as_fields(annotation)), as_text(annotation["namespace"])
            observations = _observations(annotation)
        for index, observation in enumerate(observations, 1):
            try:
                with reading(path, f"Observation {index} of annotation {number}", "JAMS"):
                    segment = _segment(as_fields(observation), namespace)
                    if waiting := boxes.get((segment.start_s, segment.label)):
                        segment = _with_box(segment, waiting.popleft())
                    rows.append(checked(segment))
            except FileError as error:
                rows.append(error)
    found = one_recording(path, rows)
    return [
        replace(found, file=named or implied_name(path), seconds=seconds or None, rate_hz=rate_hz)
    ]


def file_metadata(file: Annotated, end_s: float = 0.0) -> dict[str, object]:
    title = file.title or recording_stem(file.file)
    artist = {"artist": file.artist} if file.artist else {}
    return {"title": title, **artist, "duration": file.seconds or end_s}


def write_jams(path: Path, files: Sequence[Annotated]) -> None:
    """The length is required. Where it is unknown, the end of the last segment stands in."""
    file, spool, end_s = only_recording(path, files), Spool(), 0.0
    groups: dict[tuple[str, str], None] = {}
    for segment in file.segments:
        group = (segment.extra.get(_NAMESPACE) or _TAGS, segment.extra.get("Source", ""))
        groups[group], end_s = None, max(end_s, segment.end_s)
        spool.append((group, "data"), _observation_text(segment))
        spool.append((group, "boxes"), _box_text(segment))
    annotations = [
        {
            "namespace": _TAGS,
            "annotation_metadata": {
                "annotation_tools": f"TagStudio {__version__}",
                "data_source": source,
            },
            "data": [],
            "sandbox": {_OURS: []},
        }
        for _, source in groups or [("", "")]
    ]
    jam = {
        "file_metadata": file_metadata(file, end_s),
        "annotations": annotations,
        "sandbox": {_OURS: {"file": file.file, "rate_hz": file.rate_hz}},
    }
    # The json module cannot stream, so each spooled list goes where it left an empty one.
    lists = (spool.read((group, name)) for group in groups for name in ("data", "boxes"))
    with text_file(path) as output:
        for line in json.dumps(jam, indent=2).split(
            "\n"
        ):  # ASCII, as jams reads in the locale's code
            head, empty, tail = line.partition("[]")
            if empty and tail in ("", ",") and (items := next(lists, None)):
                output.write(f"{head}[\n{next(items)}")
                output.writelines(map(",\n".__add__, items))
                output.write("\n" + head.partition('"')[0] + f"]{tail}\n")
            else:
                output.write(f"{line}\n")


def _observation_text(segment: Segment) -> str:
    values = (segment.start_s, round(segment.seconds, 9), segment.label, confidence_of(segment))
    return " " * 8 + _object_text(dict(zip(_FIELDS, values, strict=True)), 8)


def _box_text(segment: Segment) -> str:
    box = {
        "time": segment.start_s,
        "value": segment.label,
        "low_hz": segment.low_hz,
        "high_hz": segment.high_hz,
        "channel": None if segment.channel is None else segment.channel + 1,
        "columns": {},
    }
    before, _, after = _object_text(box, 10).rpartition("{}")
    return " " * 10 + before + _object_text(updated_columns(segment), 12) + after


def _object_text(fields: Mapping[str, object], indent: int) -> str:
    """A flat object as `json.dumps(indent=2)` lays it out, but by the much faster C encoder."""
    if not fields:
        return "{}"
    margin = "\n" + " " * indent
    return f"{{{margin}  {_encoder(margin).encode(dict(fields))[1:-1]}{margin}}}"


@cache
def _encoder(margin: str) -> json.JSONEncoder:
    return json.JSONEncoder(separators=(f",{margin}  ", ": "), check_circular=False)


def _observations(annotation: Fields) -> list[Any]:
    if not isinstance(data := annotation["data"], dict):
        return items(annotation, "data")
    lists = [items(data, field) for field in _FIELDS]  # of a dense namespace
    if len(set(map(len, lists))) > 1:
        raise FieldError(f"its lists of {', '.join(_FIELDS)} differ in length")
    return [dict(zip(_FIELDS, row, strict=True)) for row in zip(*lists, strict=True)]


def _boxes(annotation: Fields) -> dict[tuple[float, str], deque[Fields]]:
    """Keyed by time and label, because other programs sort and filter the observations."""
    boxes = defaultdict[tuple[float, str], deque[Fields]](deque)
    sandbox = optional_fields(annotation, "sandbox")
    for each in items(sandbox, _OURS) if _OURS in sandbox else ():
        box = as_fields(each, "a box in its sandbox")
        boxes[amount(box, "time"), as_text(box["value"])].append(box)
    return boxes


def _segment(observation: Fields, namespace: str) -> Segment:
    start_s, value = amount(observation, "time"), observation.get("value")
    end_s = max(start_s, round(start_s + amount(observation, "duration"), 9))
    label = as_text(value) if value is None or isinstance(value, str) else json.dumps(value)
    extra = {} if namespace == _TAGS else {_NAMESPACE: namespace}
    confidence = observation.get("confidence")
    if isinstance(confidence, int | float) and abs(confidence) <= LARGEST_NUMBER:
        extra[CONFIDENCE] = str(confidence)
    return Segment(start_s, end_s, label=label, extra=extra)


def _with_box(segment: Segment, box: Fields) -> Segment:
    channel = round(optional_amount(box, "channel") or 0)
    boxed = replace(
        segment,
        low_hz=optional_amount(box, "low_hz"),
        high_hz=optional_amount(box, "high_hz"),
        channel=channel - 1 if channel else None,
        extra={as_text(k): as_text(text) for k, text in optional_fields(box, "columns").items()},
    )
    unchanged = confidence_of(boxed) == confidence_of(segment)
    return boxed if unchanged else replace(boxed, extra={**boxed.extra, **segment.extra})
