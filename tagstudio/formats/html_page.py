"""The parts of a self-contained HTML page: no script, and nothing to fetch. All text is escaped."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path

from tagstudio.evaluation.tables import Sheet, cell_text
from tagstudio.files import replacing
from tagstudio.version import __version__


def write_page(path: Path, title: str, body: Iterable[str]) -> None:
    """`title` is text, and `body` is markup."""
    style = files("tagstudio.resources").joinpath("report.css").read_text("utf-8")
    page = "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            f"<title>{escape(title)}</title>\n<style>\n{style}</style>",
            *body,
            f"<footer>TagStudio {__version__}</footer>\n</html>\n",
        ]
    )
    with replacing(path) as scratch:
        scratch.write_text(page, "utf-8", "replace")


def element(tag: str, text: str) -> str:
    return f"<{tag}>{escape(text)}</{tag}>"


def definitions(items: Sequence[tuple[str, str]]) -> str:
    return f"<dl>{''.join(element('dt', term) + element('dd', text) for term, text in items)}</dl>"


def table(sheet: Sheet) -> str:
    rows = (
        (cell_text(first), [element("td", cell_text(cell)) for cell in cells])
        for first, *cells in sheet.rows
    )
    return grid("sheet", sheet.header, rows)


def grid(style: str, header: Sequence[str], rows: Iterable[tuple[str, Iterable[str]]]) -> str:
    """Each row is its title as text, and its cells as markup. `style` is `sheet` or `matrix`."""
    lines = ["".join(f"<th>{element('span', title)}</th>" for title in header)]
    lines += [element("th", title) + "".join(cells) for title, cells in rows]
    body = "\n".join(f"<tr>{line}</tr>" for line in lines)
    return f'<div class="{style}"><table>\n{body}\n</table></div>'


def shaded_cell(text: str, shade: float) -> str:
    """`shade` is from 0 to 1."""
    return f'<td style="background:rgba(0,119,187,{0.1 + 0.6 * shade:.2f})">{escape(text)}</td>'
