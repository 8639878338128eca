"""A `Sheet` as a file: CSV, or a LaTeX table with booktabs rules."""

import re
from collections.abc import Iterable
from pathlib import Path

from tagstudio.errors import SettingError
from tagstudio.evaluation.tables import Cell, Sheet, cell_text
from tagstudio.formats.tables import write_rows
from tagstudio.formats.text import spreadsheet_file, text_file

SHEET_KINDS = {"CSV": ".csv", "LaTeX": ".tex"}
_ROWS_ON_A_PAGE = 45
_ESCAPES = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        # After a line's end these would be read as its options.
        **{sign: f"{{{sign}}}" for sign in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': "''",
        "–": "--",
        "−": "$-$",
        "♯": r"$\sharp$",
        "♭": r"$\flat$",
        "λ": r"$\lambda$",
    }
)


def sheet_kind(path: Path) -> str:
    for kind, suffix in SHEET_KINDS.items():
        if path.suffix.lower() == suffix:
            return kind
    raise SettingError(f"A table's name must end in .csv or .tex, unlike {path.name}.")


def write_sheet(path: Path, sheet: Sheet, kind: str) -> None:
    if kind == "LaTeX":
        with text_file(path) as file:
            file.write(latex_table(sheet))
    else:
        with spreadsheet_file(path) as file:
            write_rows(file, sheet.for_export())


def latex_table(sheet: Sheet) -> str:
    """A `tabular` to be `\\input`, or a `longtable` if it is too long for a page."""
    long = len(sheet.rows) > _ROWS_ON_A_PAGE
    kind = "longtable" if long else "tabular"
    columns = "".join(
        "l" if all(isinstance(row[column], str) for row in sheet.rows) else "r"
        for column in range(len(sheet.header))
    )
    lines = [
        rf"% Needs \usepackage{{booktabs{',longtable' * long}}}" + ", and two runs" * long,
        rf"\begin{{{kind}}}{{{columns or 'l'}}}",
        r"\toprule",
        _row(sheet.header),
        r"\midrule" + r"\endhead" * long,
        *map(_row, sheet.rows),
        r"\bottomrule",
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines) + "\n"


def _row(cells: Iterable[Cell]) -> str:
    texts = (re.sub(r"[\s\x00-\x1f\x7f]+", " ", cell_text(cell)) for cell in cells)
    escaped = (text.replace("-", "-\0").translate(_ESCAPES) for text in texts)
    # Two hyphens would join into a dash, and booktabs reads "(" after a rule as its trimming.
    line = " & ".join(text.replace("\0-", "{}-").replace("\0", "") for text in escaped)
    return "{}" * line.startswith("(") + line + r" \\"
