"""Sonic Visualiser layers: boxes, regions or instants, with times in sample frames."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat

from tagstudio.errors import FileError
from tagstudio.files import replacing
from tagstudio.formats.annotations.annotated import (
    Annotated,
    UnknownAudioError,
    one_recording,
    only_recording,
)
from tagstudio.formats.annotations.cells import Cells, RowError, number_text
from tagstudio.segments import Segment

_PROLOGUE = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE sonic-visualiser>\n'
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Boxes follow the spectrogram's frequency axis; regions must show on a white waveform pane too.
_BOX_LOOK = {"verticalScale": "0", "colourName": "White", "colour": "#ffffff"}
_REGION_LOOK = {"verticalScale": "1", "colourName": "Orange", "colour": "#ff9632"}

_Attributes = dict[str, str]


def is_svl(text: str) -> bool:
    return text.lstrip().startswith("<") and bool(re.search(r"<sv[\s>]|sonic-visualiser", text))


def read_svl(path: Path, lines: list[str]) -> list[Annotated]:
    models, points = _parse(path, "".join(lines))
    if not models:
        raise FileError(path, "It has no layer. Use Export Annotation Layer in Sonic Visualiser.")
    cells = Cells(path, ["0.0"])
    segments, problems, rate_hz = [], [], 0.0
    for line, model in models:
        rate_hz = cells.number(line, "sampleRate", model.get("sampleRate", ""))
        if rate_hz < 1:
            raise cells.error(line, f"sampleRate is {rate_hz:g}. Give the recording's rate in Hz.")
        boxes = model.get("subtype") == "box"
        for point_line, point in points.pop(model["dataset"], []):
            try:
                segments.append(_segment(cells, point_line, point, rate_hz, boxes))
            except RowError as error:
                problems.append(error.cause)
    return [replace(one_recording(path, segments, problems), rate_hz=round(rate_hz))]


def write_svl(path: Path, files: Sequence[Annotated]) -> None:
    """A box layer, or a region layer if no segment has a band."""
    file = only_recording(path, files)
    if not file.rate_hz:
        cause = f"Times are in samples, but the sample rate of {file.file} is unknown."
        raise UnknownAudioError(path, cause)
    boxes = any((s.low_hz, s.high_hz) != (None, None) for s in file.segments)
    points = [_point(segment, file.rate_hz, boxes) for segment in file.segments]
    dimensions = "2" if boxes else "3"
    top_hz = max((float(p["value"]) + float(p.get("extent", 0)) for p in points), default=0)
    model = {
        "id": "1",
        "name": "",
        "sampleRate": str(file.rate_hz),
        "start": str(min((int(point["frame"]) for point in points), default=0)),
        "end": str(max((int(p["frame"]) + int(p["duration"]) for p in points), default=0)),
        "type": "sparse",
        "dimensions": dimensions,
        "resolution": "1",
        "notifyOnAdd": "true",
        "dataset": "0",
        "subtype": "box" if boxes else "region",
        "minimum": "0",
        "maximum": number_text(top_hz),
        "units": "Hz" if boxes else "",
    }
    root = ElementTree.Element("sv")
    data = ElementTree.SubElement(root, "data")
    ElementTree.SubElement(data, "model", model)
    dataset = ElementTree.SubElement(data, "dataset", id="0", dimensions=dimensions)
    dataset.extend([ElementTree.Element("point", point) for point in points])
    layer = {"id": "2", "type": "boxes" if boxes else "regions", "name": "TagStudio", "model": "1"}
    look = _BOX_LOOK if boxes else _REGION_LOOK
    ElementTree.SubElement(ElementTree.SubElement(root, "display"), "layer", layer | look)
    ElementTree.indent(root)
    with replacing(path) as scratch:
        scratch.write_text(f"{_PROLOGUE}{ElementTree.tostring(root, 'unicode')}\n", "utf-8")


def _parse(
    path: Path, text: str
) -> tuple[list[tuple[int, _Attributes]], dict[str, list[tuple[int, _Attributes]]]]:
    """The models that have points, and the points of each dataset, all with their lines."""
    models: list[tuple[int, _Attributes]] = []
    datasets: dict[str, list[tuple[int, _Attributes]]] = {}
    points: list[tuple[int, _Attributes]] = []
    parser = expat.ParserCreate()

    def on_element(name: str, attributes: _Attributes) -> None:
        nonlocal points
        if name == "model" and attributes.get("type") == "sparse" and "dataset" in attributes:
            models.append((parser.CurrentLineNumber, attributes))
        elif name == "dataset":
            points = datasets.setdefault(attributes.get("id", ""), [])
        elif name == "point":
            points.append((parser.CurrentLineNumber, attributes))

    def on_entity(name: str, *_definition: object) -> None:
        cause = f"Line {parser.CurrentLineNumber} defines the XML entity “{name}”."
        raise FileError(path, f"{cause} Entities can exhaust memory; export the layer again.")

    parser.StartElementHandler = on_element
    parser.EntityDeclHandler = on_entity
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        cause = f"Line {error.lineno} is not valid XML ({expat.ErrorString(error.code)})."
        raise FileError(path, f"{cause} Export the layer again.") from error
    return models, datasets


def _segment(cells: Cells, line: int, point: _Attributes, rate_hz: float, box: bool) -> Segment:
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


def _point(segment: Segment, rate_hz: int, box: bool) -> _Attributes:
    first, last = round(segment.start_s * rate_hz), round(segment.end_s * rate_hz)
    low_hz = segment.low_hz or 0.0
    high_hz = max(rate_hz / 2, low_hz) if segment.high_hz is None else segment.high_hz
    point = {"frame": str(first), "value": number_text(low_hz), "duration": str(last - first)}
    if box:
        point["extent"] = number_text(high_hz - low_hz)
    elif re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", segment.extra.get("Value", "")):
        point["value"] = segment.extra["Value"]
    return point | {"label": _NOT_IN_XML.sub(" ", segment.label)}
