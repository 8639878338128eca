import shutil
import subprocess

import pytest

from tagstudio.evaluation.tables import Estimate, PValue, Sheet
from tagstudio.formats.sheets import latex_table, write_sheet

AWKWARD = [r"R&B_1 50% #$ {\input}", "[live]", "*", "(x)", "a--b\n~^<>|", "F♯ Zaunkönig"]
SHEET = Sheet(
    ("(Label)", "Difference", "p"),
    [(text, Estimate(-0.1, (-0.25, 0.5), signed=True), PValue(2e-9)) for text in AWKWARD],
)


def test_latex_keeps_text_as_text():
    lines = latex_table(SHEET).splitlines()
    assert lines[1:3] == [r"\begin{tabular}{lrr}", r"\toprule"]
    assert lines[5] == (
        r"R\&B\_1 50\% \#\$ \{\textbackslash{}input\}"
        r" & $-$0.100 ($-$0.250 to 0.500) & \textless{} 0.001 \\"
    )
    assert lines[9].startswith(r"a-{}-b \textasciitilde{}")


def test_csv_keeps_a_small_p(tmp_path):
    write_sheet(tmp_path / "t.csv", SHEET, "CSV")
    assert "(x),-0.1,-0.25,0.5,2e-09" in (tmp_path / "t.csv").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_short_and_long_tables_compile(tmp_path):
    write_sheet(tmp_path / "short.tex", SHEET, "LaTeX")
    write_sheet(tmp_path / "long.tex", Sheet(SHEET.header, SHEET.rows * 10), "LaTeX")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,longtable}"
        r"\begin{document}\input{short}\input{long}\end{document}"
    )
    done = subprocess.run(
        ["pdflatex", "-interaction=batchmode", "paper"], cwd=tmp_path, check=False
    )
    assert done.returncode == 0, (tmp_path / "paper.log").read_text()
