"""A chart as SVG, without Qt, so that the command line can draw too."""

from html import escape

import numpy as np

from tagstudio.evaluation.charts import COLOURS, Chart
from tagstudio.parts import Array
from tagstudio.survey.count_grid import CountGrid
from tagstudio.survey.daylight import Daylight

_LEFT, _TOP, _WIDTH, _HEIGHT, _ROW = 58, 34, 380, 330, 18
_BARS_HEIGHT = 140
_NIGHT, _TWILIGHT = "#e6e8ec", "#f3e3a0"


def chart_svg(chart: Chart) -> str:
    def x_value(x: Array) -> Array:
        return np.log10(x) if chart.log_x else x

    x_ticks = y_ticks = np.linspace(chart.square_from, 1, 6)
    if not chart.unit_square and chart.lines:
        x_ticks = np.unique(np.concatenate([line.x for line in chart.lines]))
        y = np.concatenate([line.y for line in chart.lines])
        y_ticks = np.arange(np.floor(y.min() * 10), np.floor(y.max() * 10) + 2) / 10
        if y.dtype.kind == "i":  # counts
            x_ticks, y_ticks = _round_ticks(max(x_ticks[-1], 5)), _round_ticks(max(y.max(), 5))

    def across(x: Array) -> Array:
        return np.interp(x_value(x), x_value(x_ticks[[0, -1]]), (_LEFT, _LEFT + _WIDTH))

    def down(y: Array) -> Array:
        return np.interp(y, y_ticks[[0, -1]], (_TOP + _HEIGHT, _TOP))

    bottom, centre = _TOP + _HEIGHT, _LEFT + _WIDTH / 2
    items = [
        _text(centre, 20, chart.title, 'font-weight="bold"'),
        _text(centre, bottom + 36, chart.x_title),
        _text(-_TOP - _HEIGHT / 2, 18, chart.y_title, 'transform="rotate(-90)"'),
    ]
    for tick, x in zip(x_ticks, across(x_ticks), strict=True):
        items += [_path([x, x], [_TOP, bottom], "#e3e3e3"), _text(x, bottom + 16, f"{tick:g}")]
    for tick, y in zip(y_ticks, down(y_ticks), strict=True):
        items += [_path([_LEFT, _LEFT + _WIDTH], [y, y], "#e3e3e3")]
        items += [_text(_LEFT - 6, y + 4, f"{tick:g}", anchor="end")]
    if chart.diagonal:
        items.append(_path([_LEFT, _LEFT + _WIDTH], [bottom, _TOP], "#999", dashed=True))
    legend_y = bottom + 44
    for line in chart.lines:
        xs, ys = across(line.x).tolist(), down(line.y).tolist()
        if line.colour is None:
            items.append(_path(xs, ys, "#c4c8cc"))
            continue
        colour, legend_y = COLOURS[line.colour % len(COLOURS)], legend_y + _ROW
        if line.joined:
            items.append(_path(xs, ys, colour, 2, line.dashed))
            items.append(_path([_LEFT, _LEFT + 22], [legend_y - 4] * 2, colour, 2, line.dashed))
        items.append(_text(_LEFT + 28, legend_y, line.name, anchor="start"))
        dots = [*zip(xs, ys, strict=True), (_LEFT + 11, legend_y - 4)] if line.marked else []
        for cx, cy in dots:
            items.append(f'<circle cx="{cx:.1f}" cy="{cy:.1f}" r="3.5" fill="{colour}"/>')
    return _picture(chart.title, legend_y + 12, items)


def activity_svg(title: str, grid: CountGrid, sun: Daylight) -> str:
    """Detections per searched hour through the day, with the night shaded."""
    confirmed, others, searched = grid.hourly_rates()
    ticks, bottom = _round_ticks(float((confirmed + others).max()) or 1), _TOP + _BARS_HEIGHT

    def across(hour: float) -> float:
        return _LEFT + _WIDTH * hour / 24

    def down(rate: float) -> float:
        return float(bottom - _BARS_HEIGHT * rate / ticks[-1])

    def bar(from_h: float, to_h: float, low: float, high: float, colour: str) -> str:
        x, y = across(from_h), down(high)
        size = f'width="{max(across(to_h) - x, 1):.1f}" height="{down(low) - y:.1f}"'
        return f'<rect x="{x:.1f}" y="{y:.1f}" {size} fill="{colour}"/>'

    items = [bar(*span, 0, ticks[-1], _NIGHT) for span in sun.nights_h()]
    items += [bar(*span, 0, ticks[-1], _TWILIGHT) for span in sun.twilights_h()]
    for tick in ticks:
        items += [_path([_LEFT, _LEFT + _WIDTH], [down(tick)] * 2, "#d5d9de")]
        items += [_text(_LEFT - 6, down(tick) + 4, f"{tick:g}", anchor="end")]
    for hour, (yes, rest) in enumerate(zip(confirmed.tolist(), others.tolist(), strict=True)):
        parts = ((0, yes, COLOURS[0]), (yes, yes + rest, COLOURS[1]))
        items += [bar(hour + 0.1, hour + 0.9, *part) for part in parts if part[0] < part[1]]
        items += [] if searched[hour] else [_text(across(hour + 0.5), bottom - 2, "×")]
    items += [_text(across(hour), bottom + 16, f"{hour:02}:00") for hour in range(0, 24, 3)]
    key = "Blue: confirmed. Orange: others. Grey: night. Yellow: sunrise, sunset. ×: no audio"
    items += [
        _text(across(12), 20, title, 'font-weight="bold"'),
        _text(-_TOP - _BARS_HEIGHT / 2, 18, "Per searched hour", 'transform="rotate(-90)"'),
        _text(across(11), bottom + 36, key, 'font-size="10"'),
    ]
    return _picture(f"Activity by hour: {title}", bottom + 44, items)


def _round_ticks(top: float) -> Array:
    """About five, from zero to at least `top`."""
    power = 10 ** np.floor(np.log10(top / 5))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= top / 5)
    ticks: Array = step * np.arange(np.ceil(top / step) + 1)
    return ticks


def _picture(title: str, height: int, items: list[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_LEFT + _WIDTH + 22}" '
        f'height="{height}" font-family="sans-serif" font-size="12" role="img">'
        f"<title>{escape(title)}</title>{''.join(items)}</svg>"
    )


def _text(x: float, y: float, text: str, extra: str = "", anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {extra}>{escape(text)}</text>'


def _path(
    xs: list[float], ys: list[float], colour: str, width: int = 1, dashed: bool = False
) -> str:
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
    dashes = ' stroke-dasharray="5 4"' if dashed else ""
    stroke = f'stroke="{colour}" stroke-width="{width}"{dashes}'
    return f'<polyline points="{points}" fill="none" {stroke}/>'
