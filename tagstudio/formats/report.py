"""Evaluations as one self-contained HTML page: no script, and nothing to fetch."""

from collections.abc import Sequence
from html import escape
from importlib.resources import files
from pathlib import Path

from tagstudio.evaluation import charts, tables
from tagstudio.evaluation.measures import AVERAGING, MEASURES
from tagstudio.evaluation.summary import Summary
from tagstudio.files import replacing
from tagstudio.formats.svg import chart_svg
from tagstudio.version import __version__


def write_report(path: Path, summaries: Sequence[Summary]) -> None:
    title = escape(", ".join(dict.fromkeys(summary.evaluation.data for summary in summaries)))
    shown = [name for name in MEASURES if any(name in summary.measures for summary in summaries)]
    plots = (
        charts.roc_chart(summaries),
        charts.precision_recall_chart(summaries),
        charts.calibration_chart(summaries),
        charts.sweep_chart(summaries),
    )
    body = [
        f"<h1>Evaluation on {title}</h1>",
        _table(tables.comparison_table(summaries)),
        f"<p>Brackets hold 95% bootstrap intervals. {AVERAGING}</p>",
        _definitions([MEASURES[name] for name in shown]),
        *(chart_svg(chart) for chart in plots if chart),
    ]
    for name, summary in zip(tables.titles(summaries), summaries, strict=True):
        evaluation = summary.evaluation
        body += [
            f"<h2>{escape(name)}</h2>",
            _definitions(tables.description(summary)),
            "<h3>Labels</h3>",
            _table(tables.label_table(summary)),
            "<h3>Confusion</h3>",
            _table(tables.confusion_table(evaluation), matrix=evaluation.single_label),
            "<h3>Surest mistakes</h3>",
            _table(tables.mistakes_table(evaluation, 25)),
        ]
    style = files("tagstudio.resources").joinpath("report.css").read_text("utf-8")
    page = "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            f"<title>Evaluation on {title}</title>\n<style>\n{style}</style>",
            *body,
            f"<footer>TagStudio {__version__}</footer>\n</html>\n",
        ]
    )
    with replacing(path) as scratch:
        scratch.write_text(page, "utf-8", "replace")


def _definitions(items: Sequence[tuple[str, str]]) -> str:
    rows = (f"<dt>{escape(term)}</dt><dd>{escape(text)}</dd>" for term, text in items)
    return f"<dl>{''.join(rows)}</dl>"


def _table(sheet: tables.Sheet, *, matrix: bool = False) -> str:
    """A `matrix` has each count shaded by its share of the row."""
    lines = ["".join(f"<th><span>{escape(title)}</span></th>" for title in sheet.header)]
    for first, *cells in sheet.rows:
        total = sum(cell for cell in cells if isinstance(cell, int)) or 1
        line = f"<th>{escape(tables.cell_text(first))}</th>"
        for cell in cells:
            if matrix and isinstance(cell, int):
                shade = f' style="background:rgba(0,119,187,{0.1 + 0.6 * cell / total:.2f})"'
                line += f"<td{shade}>{cell}</td>" if cell else "<td></td>"
            else:
                line += f"<td>{escape(tables.cell_text(cell))}</td>"
        lines.append(line)
    rows = "\n".join(f"<tr>{line}</tr>" for line in lines)
    return f'<div class="{"matrix" if matrix else "sheet"}"><table>\n{rows}\n</table></div>'
