import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QImage

from tagstudio.evaluation.charts import Chart, Line
from tagstudio.ui.evaluate.tag_matrices import TagMatrices
from tagstudio.ui.theme import apply_appearance, colours
from tagstudio.ui.widgets.basics import boxed, column
from tagstudio.ui.widgets.figure import Page, draw_figure
from tagstudio.ui.widgets.figure_dialog import FigureDialog
from tagstudio.ui.widgets.plot import ChartView
from tests.ui.driving import choose


@pytest.fixture
def dark_chart(qtbot):
    apply_appearance("dark")
    qtbot.addWidget(pane := boxed(column(view := ChartView("Test"))))
    line = Line("<b>level</b>", np.array([0, 1]), np.array([0.5, 0.5]), 0)
    view.show_chart(Chart("Title", "Across", "Up", [line]))
    pane.resize(700, 400)
    pane.show()
    yield view
    apply_appearance("light")


def test_a_png_has_its_size_a_white_ground_and_lines_that_scale(dark_chart):
    thickness = []
    for dpi in (150, 600):
        image = QImage.fromData(draw_figure(dark_chart, "PNG", Page(50.8, 76.2, 6, dpi)).content)
        assert (image.width(), image.height()) == (2 * dpi, 3 * dpi)
        assert image.dotsPerMeterX() == round(dpi / 0.0254)
        assert image.pixelColor(5, 5).name() == "#ffffff"
        down = [image.pixelColor(round(1.3 * dpi), y) for y in range(image.height())]
        thickness.append(sum(each.blueF() - each.redF() for each in down))
    assert thickness[1] / thickness[0] == pytest.approx(4, rel=0.15)
    assert dark_chart.size().toTuple() == (700, 400)
    assert dark_chart.backgroundBrush().color().name() == colours().base != "#ffffff"


def test_an_svg_has_its_size_and_text_of_the_chosen_size(dark_chart):
    root = ElementTree.fromstring(draw_figure(dark_chart, "SVG", Page(85, 60, 7)).content)
    assert (root.get("width"), root.get("height")) == ("85mm", "60mm")
    texts = {node.text.strip(): node for node in root.findall(".//{*}text")}
    assert {"Title", "Across", "Up", "<b>level</b>", "1.0"} <= set(texts)
    pt_per_unit = 85 / 25.4 * 72 / float(root.get("viewBox").split()[2])
    for text in ("Across", "<b>level</b>", "1.0"):
        assert float(texts[text].get("font-size")) * pt_per_unit == pytest.approx(7, rel=0.05)


def test_a_pdf_has_its_size_and_fonts_but_no_image(dark_chart):
    content = draw_figure(dark_chart, "PDF", Page(127, 50.8)).content
    box = re.search(rb"/MediaBox \[(.*?)\]", content)[1]
    assert list(map(float, box.split())) == [0, 0, 360, 144]
    assert b"/FontFile" in content
    assert b"/Subtype /Image" not in content


def test_a_long_list_shrinks_to_fit_and_says_so(qtbot):
    qtbot.addWidget(view := TagMatrices())
    view.show_counts(tuple(f"tag {n}" for n in range(20)), np.ones((20, 2, 2), int))
    view.show()
    assert b"tag 19" in draw_figure(view, "SVG", Page()).content
    qtbot.addWidget(dialog := FigureDialog(view, "Tags", lambda p: draw_figure(view, "PNG", p)))
    assert "the text shrinks" in dialog.message.text()


def test_the_dialog_converts_units_and_remembers(qtbot, dark_chart):
    def opened():
        return FigureDialog(dark_chart, "Test", lambda p: draw_figure(dark_chart, "PNG", p))

    choose((dialog := opened()).unit, "inches")
    assert dialog.wide.value() == 3.346
    dialog.wide.setValue(7)
    choose(dialog.kind, "PNG")
    assert dialog.message.text().startswith("2,100 ×")
    dialog.accept()
    assert (opened().page, opened().kind.currentText()) == (dialog.page, "PNG")
