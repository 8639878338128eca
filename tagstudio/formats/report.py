"""Evaluations as one self-contained HTML page: no script, and nothing to fetch."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tagstudio.errors import DataError
from tagstudio.evaluation import charts, differences, tables
from tagstudio.evaluation.measures import AVERAGING, MEASURES
from tagstudio.evaluation.paired import paired_test
from tagstudio.evaluation.summary import Summary
from tagstudio.formats.html_page import definitions, element, grid, shaded_cell, table, write_page
from tagstudio.formats.svg import chart_svg


def write_report(path: Path, summaries: Sequence[Summary]) -> None:
    data = ", ".join(dict.fromkeys(summary.evaluation.data for summary in summaries))
    title = f"Evaluation on {data}"
    shown = [name for name in MEASURES if any(name in summary.measures for summary in summaries)]
    plots = (
        charts.roc_chart(summaries),
        charts.precision_recall_chart(summaries),
        charts.calibration_chart(summaries),
        charts.sweep_chart(summaries),
    )
    body = [
        element("h1", title),
        definitions(
            [
                (name, f"{tables.headline(summary)} · {tables.headline_context(summary)}")
                for name, summary in zip(tables.titles(summaries), summaries, strict=True)
            ]
        ),
        table(tables.measures_table(summaries)),
        f"<p>Brackets hold 95% bootstrap intervals. {AVERAGING}</p>",
        definitions([MEASURES[name] for name in shown]),
        *(chart_svg(chart) for chart in plots if chart),
    ]
    first, *others = tables.with_titles(summaries)
    for other in others:
        body += _paired(first, other)
    for summary in (first, *others):
        evaluation = summary.evaluation
        body += [
            element("h2", summary.name),
            definitions(tables.description(summary)),
            "<h3>Labels</h3>",
            table(tables.label_table(summary)),
            "<h3>Confusion</h3>",
            (_confusion if evaluation.single_label else table)(tables.confusion_table(evaluation)),
            "<h3>Surest mistakes</h3>",
            table(tables.mistakes_table(evaluation, 25)),
        ]
    write_page(path, title, body)


def _paired(first: Summary, second: Summary) -> Iterator[str]:
    yield element("h2", f"Paired test: {first.name} against {second.name}")
    try:
        test = paired_test(first, second)
    except DataError as error:
        yield element("p", str(error))
        return
    yield element("p", differences.sentences(test))
    yield table(differences.difference_table(test))
    yield element("p", differences.CAVEAT)
    yield chart_svg(differences.difference_chart(test))
    yield table(differences.label_difference_table(test))


def _confusion(sheet: tables.Sheet) -> str:
    """Each count is shaded by its share of the row."""

    def shaded(cells: Sequence[tables.Cell]) -> Iterator[str]:
        total = sum(cell for cell in cells if isinstance(cell, int)) or 1
        for cell in cells:
            if isinstance(cell, int):
                yield shaded_cell(str(cell), cell / total) if cell else "<td></td>"
            else:
                yield element("td", tables.cell_text(cell))

    rows = ((tables.cell_text(first), shaded(cells)) for first, *cells in sheet.rows)
    return grid("matrix", sheet.header, rows)
