"""Every control has a name and a way by keyboard, and no text is cut off."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import (
    QComboBox,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QTableView,
    QTabWidget,
    QWidget,
)

from tagstudio.ui.widgets.basics import boxed, column, combo, named
from tests.ui.audit import audit

LONG = "A text that needs far more room than it has"


class _Picture(QWidget):
    def paintEvent(self, event):
        pass


def _sized(widget, width, height=30):
    widget.setFixedSize(width, height)
    return widget


def _table(*, tab_moves_in_cells=False, title="A"):
    table = named(QTableView(tabKeyNavigation=tab_moves_in_cells), "Table")
    table.setModel(model := QStandardItemModel(2, 1, table))
    model.setHorizontalHeaderLabels([title])
    return table


def _tabs():
    tabs = QTabWidget()
    for title in ("One", LONG):
        tabs.addTab(QWidget(), title)
    return _sized(tabs, 150, 80)


def _nameless_combo():
    box = QComboBox()
    box.addItem("Value")
    return box


def _stray():
    QLabel("Stray", parent := _sized(QWidget(), 100)).move(90, 0)
    return parent


def _crowd():
    return _sized(boxed(column(*(_sized(QPushButton(text), 80) for text in "AB"))), 80, 45)


@pytest.mark.parametrize(
    ("plant", "fault"),
    [
        (_table, None),
        (QLineEdit, "no name"),
        (_nameless_combo, "no name"),
        (_Picture, "no name"),
        (lambda: QPushButton("First"), "same name"),
        (lambda: QPushButton("B", focusPolicy=Qt.FocusPolicy.ClickFocus), "Tab never reaches"),
        (lambda: named(QPlainTextEdit(), "Notes"), "Tab trap"),
        (lambda: _table(tab_moves_in_cells=True), "Tab trap"),
        (lambda: _sized(QLabel(LONG), 60), "cut off"),
        (lambda: _sized(QLabel(LONG, wordWrap=True), 60), "cut off"),
        (lambda: _sized(QPushButton(LONG), 60), "cut off"),
        (lambda: _sized(combo("Choice", [(LONG, 0)]), 60), "cut off"),
        (lambda: _table(title=LONG), "cut off"),
        (_tabs, "cut off"),
        (_stray, "outside its parent"),
        (_crowd, "overlap"),
    ],
)
def test_the_audit_finds_a_planted_fault(qtbot, plant, fault):
    qtbot.addWidget(form := boxed(column(QPushButton("First"), plant(), QPushButton("Last"))))
    form.show()
    found = {line.split(":")[0] for line in audit(form)}
    assert fault in found if fault else not found
