"""Sonic Visualiser layers: boxes, regions or instants, with times in sample frames."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat

from tagstudio.errors import FileError
from tagstudio.files import replacing
from tagstudio.formats.annotations.annotated import (
    LARGEST_RATE_HZ,
    Annotated,
    UnknownAudioError,
    one_recording,
    only_recording,
)
from tagstudio.formats.annotations.cells import CellParser, RowError, number_text
from tagstudio.segments import Segment
from tagstudio.spool import Spool, chunked

_PROLOGUE = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE sonic-visualiser>\n'
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Boxes follow the spectrogram's frequency axis; regions must show on a white waveform pane too.
_KINDS = {
    "boxes": ("2", {"verticalScale": "0", "colourName": "White", "colour": "#ffffff"}),
    "regions": ("3", {"verticalScale": "1", "colourName": "Orange", "colour": "#ff9632"}),
    "timeinstants": ("1", {"colourName": "Purple", "colour": "#c832ff"}),
}
"""For each type of layer, the dimensions of its model and its look"""

_Attributes = dict[str, str]


def is_svl(lines: Iterable[str]) -> bool:
    return any(re.search(r"<sv[\s>]|sonic-visualiser", line) for line in lines)


def read_svl(path: Path, lines: Iterable[str]) -> list[Annotated]:
    models, points = _parse(path, lines)
    if not models:
        raise FileError(path, "It has no layer. Use Export Annotation Layer in Sonic Visualiser.")
    cells, layers = CellParser(path, ["0.0"]), dict[str, tuple[float, bool]]()
    for line, model in models:
        rate_hz = cells.number(line, "sampleRate", model.get("sampleRate", ""))
        if not 1 <= rate_hz <= LARGEST_RATE_HZ:
            raise cells.error(line, f"sampleRate is {rate_hz:g}. Give the recording's rate in Hz.")
        layers.setdefault(model["dataset"], (rate_hz, model.get("subtype") == "box"))

    def segments() -> Iterator[Segment | RowError]:
        for dataset, layer in layers.items():
            for line, point in points.read(dataset):
                try:
                    yield cells.checked(line, _segment(cells, line, point, *layer))
                except RowError as error:
                    yield error

    return [replace(one_recording(path, segments()), rate_hz=round(rate_hz))]


def write_svl(path: Path, files: Sequence[Annotated], name: str = "") -> None:
    """A box layer, or a region layer if no segment has a band."""
    segments, rate_hz = _with_rate(path, files)
    points, boxes, start, end = Spool(), False, math.inf, 0
    top_hz, top_value = -math.inf, -math.inf
    for segment in segments:
        points.append(0, point := _point(segment, rate_hz))
        first, frames, low, extent, value, _ = point
        boxes = boxes or (segment.low_hz, segment.high_hz) != (None, None)
        start, end = min(start, first), max(end, first + frames)
        top_hz, top_value = max(top_hz, float(low) + float(extent)), max(top_value, float(value))
    empty = start == math.inf
    model = {
        "subtype": "box" if boxes else "region",
        "minimum": "0",
        "maximum": number_text(0 if empty else top_hz if boxes else top_value),
        "units": "Hz" if boxes else "",
    }

    def attributes() -> Iterator[str]:
        for first, frames, low, extent, value, label in points.read(0):
            middle = (
                f'{low}" duration="{frames}" extent="{extent}'
                if boxes
                else f'{value}" duration="{frames}'
            )
            yield f'frame="{first}" value="{middle}" label="{label}"'

    span = None if empty else (int(start), end)
    _write_layer(path, "boxes" if boxes else "regions", name, rate_hz, span, model, attributes())


def write_instants(path: Path, files: Sequence[Annotated], name: str = "") -> None:
    """A layer of time instants, at the starts of the segments."""
    segments, rate_hz = _with_rate(path, files)
    points = [(round(each.start_s * rate_hz), _escaped(each.label)) for each in segments]
    span = (min(points)[0], max(points)[0] + 1) if points else None
    attributes = (f'frame="{frame}" label="{label}"' for frame, label in points)
    _write_layer(path, "timeinstants", name, rate_hz, span, {}, attributes)


def _with_rate(path: Path, files: Sequence[Annotated]) -> tuple[Iterable[Segment], int]:
    file = only_recording(path, files)
    if not file.rate_hz:
        cause = f"Times are in samples, but the sample rate of {file.file} is unknown."
        raise UnknownAudioError(path, cause)
    return file.segments, file.rate_hz


def _write_layer(
    path: Path,
    kind: str,
    name: str,
    rate_hz: int,
    span: tuple[int, int] | None,
    more: _Attributes,
    points: Iterable[str],
) -> None:
    """`span` is in frames, or `None` without points. `more` are attributes of the model."""
    (dimensions, look), (start, end) = _KINDS[kind], span or (0, 0)
    model = {
        "id": "1",
        "name": name,
        "sampleRate": str(rate_hz),
        "start": str(start),
        "end": str(end),
        "type": "sparse",
        "dimensions": dimensions,
        "resolution": "1",
        "notifyOnAdd": "true",
        "dataset": "0",
    }
    layer = {"id": "2", "type": kind, "name": name or "TagStudio", "model": "1"} | look
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as output:
        output.write(f"{_PROLOGUE}<sv>\n  <data>\n    {_element('model', model | more)}\n")
        output.write(f'    <dataset id="0" dimensions="{dimensions}"{"" if span else " /"}>\n')
        output.writelines(f"      <point {attributes} />\n" for attributes in points)
        output.write("    </dataset>\n" if span else "")
        output.write(
            f"  </data>\n  <display>\n    {_element('layer', layer)}\n  </display>\n</sv>\n"
        )


def _element(name: str, attributes: _Attributes) -> str:
    return ElementTree.tostring(ElementTree.Element(name, attributes), "unicode")


def _parse(path: Path, lines: Iterable[str]) -> tuple[list[tuple[int, _Attributes]], Spool]:
    """The models that have points, and the points by dataset, all with their line numbers."""
    models: list[tuple[int, _Attributes]] = []
    points, dataset = Spool(), None
    parser = expat.ParserCreate()

    def on_element(name: str, attributes: _Attributes) -> None:
        nonlocal dataset
        if name == "model" and attributes.get("type") == "sparse" and "dataset" in attributes:
            models.append((parser.CurrentLineNumber, attributes))
        elif name == "dataset":
            dataset = attributes.get("id", "")
        elif name == "point":
            points.append(dataset, (parser.CurrentLineNumber, attributes))

    def on_entity(name: str, *_definition: object) -> None:
        cause = f"Line {parser.CurrentLineNumber} defines the XML entity “{name}”."
        raise FileError(path, f"{cause} Entities can exhaust memory; export the layer again.")

    parser.StartElementHandler = on_element
    parser.EntityDeclHandler = on_entity
    try:
        for chunk in chunked(lines):
            parser.Parse("".join(chunk))
        parser.Parse("", True)
    except expat.ExpatError as error:
        cause = f"Line {error.lineno} is not valid XML ({expat.ErrorString(error.code)})."
        raise FileError(path, f"{cause} Export the layer again.") from error
    return models, points


def _segment(
    cells: CellParser, line: int, point: _Attributes, rate_hz: float, box: bool
) -> Segment:
    def value(name: str, default: str = "0") -> float:
        return cells.seconds(line, name, point.get(name, default))

    frame = value("frame", "")
    low_hz = high_hz = None
    if box:  # one that was dragged off the bottom of the pane begins below 0 Hz
        bottom_hz = cells.number(line, "value", point.get("value", "0"))
        low_hz, high_hz = max(bottom_hz, 0.0), max(round(bottom_hz + value("extent"), 9), 0.0)
    extra = {} if box or not point.get("value", "").strip("0.") else {"Value": point["value"]}
    span_s = (frame / rate_hz, (frame + value("duration")) / rate_hz)
    return Segment(*span_s, low_hz, high_hz, point.get("label", ""), extra=extra)


def _point(segment: Segment, rate_hz: int) -> tuple[int, int, str, str, str, str]:
    """First frame, frames, a box's low edge and extent, a region's value, and the label as XML."""
    first, last = round(segment.start_s * rate_hz), round(segment.end_s * rate_hz)
    low_hz = segment.low_hz or 0.0
    high_hz = max(rate_hz / 2, low_hz) if segment.high_hz is None else segment.high_hz
    low, value = number_text(low_hz), segment.extra.get("Value", "")
    value = value if value and re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", value) else low
    return first, last - first, low, number_text(high_hz - low_hz), value, _escaped(segment.label)


@lru_cache(maxsize=1024)
def _escaped(label: str) -> str:
    return _element("a", {"b": _NOT_IN_XML.sub(" ", label)}).split('"')[1]
