import re
from pathlib import Path

import pytest
from PySide6.QtCore import QLocale, Qt
from PySide6.QtWidgets import QToolTip

from tagstudio import ui
from tagstudio.ui.widgets.numbers import NumberBox, WholeNumberBox


def typed(qtbot, box, text):
    qtbot.addWidget(box)
    box.setValue(9)
    box.selectAll()
    qtbot.keyClicks(box, text)
    qtbot.keyClick(box, Qt.Key.Key_Return)
    return box.value()


@pytest.mark.parametrize("locale", ["C", "en_US", "de_DE", "sv_SE"])
@pytest.mark.parametrize(
    ("text", "value"),
    [("128,5", 128.5), ("128.5", 128.5), ("-2,5", -2.5), ("128,46", 128.5), ("60 bpm", 60)],
)
def test_a_point_or_a_comma_marks_the_decimals_in_any_locale(qtbot, locale, text, value):
    box = NumberBox(decimals=1, minimum=-600, maximum=600, suffix=" bpm", locale=QLocale(locale))
    assert typed(qtbot, box, text) == value


@pytest.mark.parametrize("tracking", [True, False])
@pytest.mark.parametrize(
    ("kind", "text"),
    [(WholeNumberBox, "2,5"), *((NumberBox, text) for text in ("7000", "3:20", "1,500", "1.2.3"))],
)
def test_text_that_does_not_fit_is_refused_whole_and_with_a_reason(qtbot, tracking, kind, text):
    QToolTip.showText(kind().pos(), "something else")
    assert typed(qtbot, kind(maximum=2000, keyboardTracking=tracking), text) == 9
    assert QToolTip.text().endswith("number from 0 to 2000.")


def test_no_field_is_one_of_qts_own():
    sources = Path(ui.__file__).parent.rglob("*.py")
    made = re.compile(r"SpinBox\(|class \w+\(.*SpinBox")
    assert [path.name for path in sources if made.search(path.read_text("utf-8"))] == ["numbers.py"]
