"""Ask for a file, and save any plot or table to it."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QAction, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QFileDialog, QGraphicsView, QMessageBox, QWidget

from tagstudio.errors import FileError, KeptError
from tagstudio.evaluation.tables import Sheet
from tagstudio.files import replacing
from tagstudio.formats.tables import write_rows
from tagstudio.formats.text import spreadsheet_file
from tagstudio.outputs import Output, claim_output
from tagstudio.ui.settings import user_settings

_PNG_SCALE = 2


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


def offer_picture(owner: QWidget, name: str, whole: Callable[[], QWidget] | None = None) -> None:
    """Add PNG and SVG export to a widget's menu. `whole` gives a copy that needs no scrolling."""
    for kind in ("PNG", "SVG"):
        _offer(owner, name, kind, lambda path: save_picture(whole() if whole else owner, path))


def offer_table(owner: QWidget, name: str, sheet: Callable[[], Sheet]) -> None:
    _offer(owner, name, "CSV", lambda path: save_table(sheet(), path))


def save_table(sheet: Sheet, path: Path) -> None:
    with spreadsheet_file(path) as file:
        write_rows(file, sheet.for_export())


def save_picture(widget: QWidget, path: Path) -> None:
    """As SVG if the path says so, otherwise as PNG."""
    buffer, size = QBuffer(), widget.size()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    if path.suffix.lower() == ".svg":
        svg = QSvgGenerator()
        svg.setOutputDevice(buffer)
        svg.setResolution(widget.logicalDpiX())
        svg.setSize(size)
        svg.setViewBox(QRect(QPoint(), size))
        _draw(widget, QPainter(svg), size)
    else:
        image = QImage(size * _PNG_SCALE, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(_PNG_SCALE)
        _draw(widget, QPainter(image), size)
        image.save(buffer, "PNG")  # type: ignore[call-overload]
    with replacing(path) as scratch:
        scratch.write_bytes(buffer.data().data())


def _draw(widget: QWidget, painter: QPainter, size: QSize) -> None:
    with painter:
        area = QRect(QPoint(), size)
        painter.fillRect(area, widget.palette().base())
        if isinstance(widget, QGraphicsView):
            QGraphicsView.render(widget, painter, area, area)
        else:
            widget.render(painter, QPoint())


def _offer(owner: QWidget, name: str, kind: str, save: Callable[[Path], None]) -> None:
    def run() -> None:
        if output := ask_output(owner, f"Export {name}", name, kind, f".{kind.lower()}", name):
            with output.writing() as path:
                save(path)

    action = QAction(f"Export {name} as {kind}…", owner)
    action.triggered.connect(run)
    owner.addAction(action)
    owner.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
