"""A survey as one self-contained HTML page."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

import numpy as np

from tagstudio.evaluation.tables import Sheet
from tagstudio.formats.html_page import definitions, element, grid, shaded_cell, table, write_page
from tagstudio.formats.svg import activity_svg, chart_svg
from tagstudio.parts import Array
from tagstudio.species import common_name
from tagstudio.survey.accumulation import accumulate
from tagstudio.survey.count_grid import CountGrid, count_grid
from tagstudio.survey.daylight import Daylight
from tagstudio.survey.tallies import Tallies

_MOST_CELLS = 400_000
"""Of the heat maps of single species together. A browser is slow to lay out more."""
_HEAT_KEY = (
    "Each cell is a count of detections, shaded by their number per searched hour. "
    "✓ marks a cell with a confirmed detection, and a hatched cell was not searched."
)
_PRECISION_KEY = (
    "“Right of those checked” is confirmed over confirmed and rejected. Reviewers tend to check "
    "the surest detections, so it may flatter the rest. “Estimated precision” is for single "
    "windows from the stated score up, with its 95% interval. It is given where every band of "
    "scores down to the threshold was checked in Review's random order, or checked whole."
)


@dataclass(frozen=True, eq=False)
class Figure:
    caption: str
    levels: Array | None = None
    """A spectrogram as uint8 (rows, columns). `None` if the audio could not be read."""
    box: tuple[float, float, float, float] = (0, 0, 1, 1)
    """The detection's left, top, right and bottom, as shares of the picture"""


@dataclass(frozen=True, eq=False)
class ReportedSurvey:
    title: str
    methods: Sequence[tuple[str, str]]
    effort: Sheet
    species: Sheet
    tallies: Tallies
    daylight: Daylight
    examples: Mapping[str, Figure]
    """By species"""


def write_report_page(path: Path, surveys: Sequence[ReportedSurvey]) -> None:
    title = ", ".join(survey.title for survey in surveys)
    write_page(path, title, (part for survey in surveys for part in _parts(survey)))


def _parts(survey: ReportedSurvey) -> Iterator[str]:
    tallies, sun = survey.tallies, survey.daylight
    yield element("h1", survey.title)
    yield element("h2", "Methods") + definitions(survey.methods)
    yield element("h2", "Effort") + table(survey.effort)
    yield element("h2", "Species, thresholds and precision")
    if not tallies.labels:
        yield element("p", "Nothing was detected.")
    if survey.species.rows:
        yield table(survey.species) + element("p", _PRECISION_KEY)
    if not tallies.labels:
        return
    yield element("h2", "Species by site") + element("p", _HEAT_KEY)
    yield _heat_map(count_grid(tallies, "Site"))
    curve = accumulate(tallies)
    if curve.dates:
        by_day = count_grid(tallies, "Date")
        yield element("h2", "Species by day") + _heat_map(by_day)
        yield element("h2", "Activity and accumulation") + element("p", sun.note)
        yield activity_svg("All species", count_grid(tallies, "Hour"), sun)
        yield chart_svg(curve.chart())
    with_maps = curve.dates and by_day.totals.size * len(tallies.sites) <= _MOST_CELLS
    yield element("h2", "Each species") + element("p", "The example's detection is outlined.")
    for label in tallies.labels:
        own = tallies.only(label)
        yield f"<section>{element('h3', label)}"
        if example := survey.examples.get(label):
            yield _figure(label, example)
        if curve.dates:
            yield activity_svg(common_name(label), count_grid(own, "Hour"), sun)
        if with_maps:
            yield _heat_map(count_grid(own, "Date", by_site=True))
        yield "</section>"


def _heat_map(counted: CountGrid) -> str:
    """Rows are titled by their site if they have one, and otherwise by their species."""

    def cells(row: int) -> Iterator[str]:
        values = (counted.searched, counted.totals, counted.counts[..., 0], counted.shades)
        for searched, total, yes, shade in zip(*(v[row].tolist() for v in values), strict=True):
            if not searched:
                yield '<td class="gap" title="not searched"></td>'
            else:
                yield shaded_cell(f"{'✓' * bool(yes)}{total}", shade) if total else "<td>0</td>"

    rows = ((counted.row_names(row)[-1], cells(row)) for row in range(len(counted.rows)))
    return grid("matrix", ("", *counted.columns), rows)


def _figure(label: str, example: Figure) -> str:
    picture = ""
    if example.levels is not None:
        source = f"data:image/png;base64,{b64encode(_png(255 - example.levels)).decode()}"
        picture = f'<img src="{source}" alt="{escape(f"Spectrogram of {label}")}">'
        left, top, right, bottom = example.box
        inset = " ".join(f"{share:.1%}" for share in (top, 1 - right, 1 - bottom, left))
        picture = f'<div>{picture}<span style="inset:{inset}"></span></div>'
    return f"<figure>{picture}{element('figcaption', example.caption)}</figure>"


def _png(greys: Array) -> bytes:
    import av  # slow to import

    encoder = av.CodecContext.create("png", "w")
    assert isinstance(encoder, av.VideoCodecContext)
    (encoder.height, encoder.width), encoder.pix_fmt = greys.shape, "gray"
    frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(greys), "gray")
    return b"".join(map(bytes, [*encoder.encode(frame), *encoder.encode(None)]))
