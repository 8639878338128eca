"""Every control has a name and a way by keyboard, and no text is cut off."""

import re
from collections import Counter
from functools import partial
from pathlib import Path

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

from tagstudio import ui
from tagstudio.ui.toolbar import WORKSPACES
from tagstudio.ui.widgets.basics import boxed, column, combo, named
from tests.ui import tour
from tests.ui.audit import audit
from tests.ui.driving import settle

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


def _shared_keys(window):
    enabled = (action for action in window.commands.values() if action.isEnabled())
    keys = Counter(keys for action in enabled for keys in action.data())
    return [f"two commands: {key}" for key, uses in keys.items() if uses > 1]


def test_every_workspace_tab_and_dialog_passes(qtbot, trained, music_table, tmp_path, monkeypatch):
    window, session, faults, wait = trained, trained.session, {}, partial(settle, qtbot, trained)
    monkeypatch.setattr(session.experiments, "warm_up", lambda: None)
    for workspace in ("browse", "live", "train", "evaluate", "calls"):
        if workspace == "calls":
            tour.open_survey(window, tmp_path, wait)
        for title in tour.tabs(window, workspace, wait):
            faults[title] = audit(window) + _shared_keys(window)
    for dialog in tour.dialogs(window, music_table, wait):
        faults[type(dialog).__name__] = audit(dialog)
    assert not {f"{where}: {fault}" for where, found in faults.items() for fault in found}

    sources = "".join(path.read_text("utf-8") for path in Path(ui.__path__[0]).rglob("*.py"))
    dialogs = re.findall(r"class (\w+)\((?:QDialog\)|ListingDialog)", sources)
    assert {*WORKSPACES, "calls/Place", "evaluate/Sweep", *dialogs} <= set(faults)
    window.top_bar.models.setAccessibleName("")
    assert [fault.split(":")[0] for fault in audit(window)] == ["no name"]
