"""JAMS. Tags hold times, label and confidence; the sandbox holds the rest of each segment."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from tagstudio.errors import FileError
from tagstudio.formats.annotations.annotated import (
    CONFIDENCE,
    Annotated,
    confidence_of,
    implied_name,
    one_recording,
    only_recording,
    recording_stem,
)
from tagstudio.formats.annotations.derived import updated_columns
from tagstudio.formats.annotations.json_fields import amount, optional_amount, parse_json, reading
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
        jam = parse_json(path, lines)
        sandbox = jam.get("sandbox") or {}
        ours = sandbox.get(_OURS, {})
        file = str(ours.get("file") or sandbox.get("content_path") or implied_name(path))
        seconds = optional_amount(jam.get("file_metadata", {}), "duration")
        rate_hz = round(optional_amount(ours, "rate_hz") or 0) or None
        annotations = list(jam["annotations"])
    for number, annotation in enumerate(annotations, 1):
        with reading(path, f"Annotation {number}", "JAMS"):
            boxes, namespace = _boxes(annotation), annotation["namespace"]
            observations = list(_observations(annotation))
        for index, observation in enumerate(observations, 1):
            try:
                with reading(path, f"Observation {index} of annotation {number}", "JAMS"):
                    segment = _segment(observation, namespace)
                    if waiting := boxes.get((observation["time"], segment.label)):
                        segment = _with_box(segment, waiting.pop(0))
                rows.append(segment)
            except FileError as error:
                rows.append(error)
    found = one_recording(path, rows)
    return [replace(found, file=file, seconds=seconds or None, rate_hz=rate_hz)]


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


def _observations(annotation: dict[str, Any]) -> Iterator[dict[str, Any]]:
    data = annotation["data"]
    if isinstance(data, dict):  # dense namespaces have one list per field
        rows = zip(*(data[field] for field in _FIELDS), strict=True)
        data = (dict(zip(_FIELDS, row, strict=True)) for row in rows)
    return iter(data)


def _boxes(annotation: dict[str, Any]) -> dict[tuple[float, str], list[dict[str, Any]]]:
    """Keyed by time and label, because other programs sort and filter the observations."""
    boxes: dict[tuple[float, str], list[dict[str, Any]]] = {}
    for box in (annotation.get("sandbox") or {}).get(_OURS, []):
        boxes.setdefault((box["time"], box["value"]), []).append(box)
    return boxes


def _segment(observation: dict[str, Any], namespace: str) -> Segment:
    start_s, value = amount(observation, "time"), observation.get("value")
    end_s = max(start_s, round(start_s + amount(observation, "duration"), 9))
    label = value if isinstance(value, str) else "" if value is None else json.dumps(value)
    extra = {} if namespace == _TAGS else {_NAMESPACE: str(namespace)}
    confidence = observation.get("confidence")
    if isinstance(confidence, int | float) and math.isfinite(confidence):
        extra[CONFIDENCE] = str(confidence)
    return Segment(start_s, end_s, label=label, extra=extra)


def _with_box(segment: Segment, box: dict[str, Any]) -> Segment:
    channel = round(optional_amount(box, "channel") or 0)
    boxed = replace(
        segment,
        low_hz=optional_amount(box, "low_hz"),
        high_hz=optional_amount(box, "high_hz"),
        channel=channel - 1 if channel else None,
        extra={title: str(text) for title, text in box.get("columns", {}).items()},
    )
    unchanged = confidence_of(boxed) == confidence_of(segment)
    return boxed if unchanged else replace(boxed, extra={**boxed.extra, **segment.extra})
