"""Ask for a file, and save any plot or table to it."""

import re
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from tagstudio.errors import FileError, KeptError
from tagstudio.evaluation.tables import Sheet
from tagstudio.files import replacing
from tagstudio.formats.sheets import SHEET_KINDS, write_sheet
from tagstudio.outputs import Output, claim_output
from tagstudio.ui.settings import user_settings
from tagstudio.ui.widgets.figure import Staging, draw_figure
from tagstudio.ui.widgets.figure_dialog import FigureDialog


def last_folder() -> str:
    return str(user_settings().value("folder", str(Path.home())))


def remember_folder(path: Path) -> None:
    user_settings().setValue("folder", str(path.parent))


def ask_where(parent: QWidget, title: str, name: str, kind: str, suffix: str) -> Path | None:
    """A path to write to, with the suffix. It may exist."""
    dialog = QFileDialog(parent, title, last_folder(), f"{kind} (*{suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(re.sub(r"[^\w=()-]+", " ", name).strip() + suffix)
    accepted, names = dialog.exec(), dialog.selectedFiles()
    dialog.deleteLater()
    if not accepted:
        return None
    remember_folder(path := Path(names[0]))
    return path


def ask_output(
    parent: QWidget, title: str, name: str, kind: str, suffix: str, result: str
) -> Output | None:
    """Ask where to write this kind of `result`, and ask again before replacing a file."""
    if (path := ask_where(parent, title, name, kind, suffix)) is None:
        return None
    box = QMessageBox(QMessageBox.Icon.Warning, title, "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    output, replace = None, None
    try:
        output, (question, verb) = _claim(path, result)
        box.setText(question)
        replace = box.addButton(verb, QMessageBox.ButtonRole.DestructiveRole)
    except FileError as error:
        box.setText(str(error))
    box.setDefaultButton(box.addButton("Keep It", QMessageBox.ButtonRole.RejectRole))
    if asking := bool(output is None or output.stamp):
        box.exec()
    box.deleteLater()
    return output if not asking or box.clickedButton() is replace else None


def _claim(path: Path, result: str) -> tuple[Output, tuple[str, str]]:
    """The output, with the question to ask about an existing file and the button to replace it."""
    try:
        question = f"{path.name} is an earlier export of this kind. Replace it?"
        return claim_output(path, result), (question, "Replace")
    except KeptError:
        question = (
            f"{path.name} was not written by this export, or has been edited since. "
            "If you replace it, what it holds is lost."
        )
        return claim_output(path, result, overwrite=True), (question, "Replace Anyway")


def offer_picture(owner: QWidget, name: str, staging: Staging = nullcontext) -> None:
    """Add export as PDF, SVG or PNG to a widget's menu."""

    def run() -> None:
        dialog = FigureDialog(owner, name, lambda page: draw_figure(owner, "PNG", page, staging))
        accepted, kind, page = dialog.exec(), dialog.kind.currentData(), dialog.page
        dialog.deleteLater()
        suffix = f".{kind.lower()}"
        if accepted and (output := ask_output(owner, f"Export {name}", name, kind, suffix, name)):
            with output.writing() as path, replacing(path) as scratch:
                scratch.write_bytes(draw_figure(owner, kind, page, staging).content)

    _offer(owner, f"Export {name} as Figure…", run)


def offer_table(owner: QWidget, name: str, sheet: Callable[[], Sheet]) -> None:
    """Add export as CSV and as LaTeX to a widget's menu."""

    def run(kind: str) -> None:
        if output := ask_output(owner, f"Export {name}", name, kind, SHEET_KINDS[kind], name):
            with output.writing() as path:
                write_sheet(path, sheet(), kind)

    for kind in SHEET_KINDS:
        _offer(owner, f"Export {name} as {kind}…", partial(run, kind))


def _offer(owner: QWidget, text: str, run: Callable[[], None]) -> None:
    action = QAction(text, owner)
    action.triggered.connect(lambda: run())
    owner.addAction(action)
    owner.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
