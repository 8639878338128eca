"""Any picture as a figure of a given size, on white, in PDF, SVG or PNG."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import (
    QBuffer,
    QCoreApplication,
    QEvent,
    QIODevice,
    QItemSelectionModel,
    QMarginsF,
    QPoint,
    QRectF,
    QSize,
    QSizeF,
    Qt,
)
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QAbstractItemView, QFrame, QGraphicsView, QWidget

from tagstudio.ui.theme import light_colours
from tagstudio.ui.widgets.scaled_device import ScaledDevice

MM_PER_INCH = 25.4
FIGURE_KINDS = ("PDF", "SVG", "PNG")
_PDF_DPI = 1200
_SHRINKING = [1.1**step for step in range(16)]

Staging = Callable[[], AbstractContextManager[object]]
"""Changes a picture for the page, such as by hiding its handles, and then changes it back."""


@dataclass(frozen=True)
class Page:
    width_mm: float = 85
    height_mm: float = 85
    font_pt: float = 8
    dpi: int = 300
    """Of a PNG"""

    def pixels(self, dpi: float) -> QSize:
        return (QSizeF(self.width_mm, self.height_mm) * dpi / MM_PER_INCH).toSize()


@dataclass(frozen=True)
class Figure:
    content: bytes
    font_pt: float
    """Less than was asked for, if the picture had to shrink to fit"""
    whole: bool


def draw_figure(widget: QWidget, kind: str, page: Page, staging: Staging = nullcontext) -> Figure:
    """The widget is laid out anew, at the size at which its own font is the page's."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    with _on_paper(widget), staging():
        font_pt = _lay_out(widget, page)
        _WRITERS[kind](widget, page, buffer)
        return Figure(bytes(buffer.data().data()), font_pt, not _scrolls(widget))


def _pdf(widget: QWidget, page: Page, buffer: QBuffer) -> None:
    pdf, size = QPdfWriter(buffer), QSizeF(page.width_mm, page.height_mm)
    exact = QPageSize.SizeMatchPolicy.ExactMatch
    pdf.setPageSize(QPageSize(size, QPageSize.Unit.Millimeter, "", exact))
    pdf.setPageMargins(QMarginsF())
    pdf.setResolution(_PDF_DPI)
    pdf.setCreator("TagStudio")
    pdf.setTitle(widget.accessibleName())
    _paint(widget, QPainter(pdf), QSize(pdf.width(), pdf.height()))


def _svg(widget: QWidget, page: Page, buffer: QBuffer) -> None:
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default one cannot clip
    svg.setOutputDevice(buffer)
    svg.setResolution(254)
    svg.setSize(page.pixels(254))
    svg.setViewBox(widget.rect())
    svg.setTitle(widget.accessibleName())
    svg.setDescription("TagStudio")
    _paint(widget, QPainter(svg), widget.size())


def _png(widget: QWidget, page: Page, buffer: QBuffer) -> None:
    image = QImage(page.pixels(page.dpi), QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    _paint(widget, QPainter(image), image.size())
    image.setDotsPerMeterX(dots := round(1000 * page.dpi / MM_PER_INCH))
    image.setDotsPerMeterY(dots)
    image.save(buffer, "PNG")  # type: ignore[call-overload]


_WRITERS = dict(zip(FIGURE_KINDS, (_pdf, _svg, _png), strict=True))


def _paint(widget: QWidget, page: QPainter, size: QSize) -> None:
    with page, _as_shapes(widget):
        page.scale(size.width() / widget.width(), size.height() / widget.height())
        page.fillRect(widget.rect(), Qt.GlobalColor.white)
        device = ScaledDevice(widget, page)
        with QPainter(device) as painter:
            if isinstance(widget, QGraphicsView):
                QGraphicsView.render(widget, painter, QRectF(widget.rect()), widget.rect())
            else:
                widget.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)


@contextmanager
def _as_shapes(widget: QWidget) -> Iterator[None]:
    """pyqtgraph would otherwise draw its dots, and whatever else it caches, as small images."""
    with ExitStack() as undo:
        for item in widget.items() if isinstance(widget, QGraphicsView) else ():
            if (mode := item.cacheMode()) != item.CacheMode.NoCache:
                undo.callback(item.setCacheMode, mode)
                item.setCacheMode(item.CacheMode.NoCache)
            if set_export_mode := getattr(item, "setExportMode", None):
                undo.callback(set_export_mode, False)
                set_export_mode(True, {"antialias": True})
        yield


@contextmanager
def _on_paper(widget: QWidget) -> Iterator[None]:
    """In light colours, with no frame, scroll bar or selection. No event is painted meanwhile."""
    with ExitStack() as undo:

        def change(setter: Callable[..., object], now: object, before: object) -> None:
            undo.callback(setter, before)
            setter(now)

        if isinstance(widget, QAbstractItemView):
            for bar in (widget.horizontalScrollBar(), widget.verticalScrollBar()):
                change(bar.setValue, 0, bar.value())
            off = Qt.ScrollBarPolicy.ScrollBarAlwaysOff
            change(widget.setHorizontalScrollBarPolicy, off, widget.horizontalScrollBarPolicy())
            change(widget.setVerticalScrollBarPolicy, off, widget.verticalScrollBarPolicy())
            change(widget.setFrameShape, QFrame.Shape.NoFrame, widget.frameShape())
            unselected = QItemSelectionModel(widget.model())
            change(widget.setSelectionModel, unselected, widget.selectionModel())
        undo.callback(widget.setGeometry, widget.geometry())
        undo.callback(widget.setMinimumSize, widget.minimumSize())
        undo.callback(widget.setMaximumSize, widget.maximumSize())
        undo.enter_context(light_colours(widget))
        yield


def _lay_out(widget: QWidget, page: Page) -> float:
    """Returns the size of the text, which shrinks until a list or table shows whole."""
    own_pt = widget.window().font().pointSizeF()
    for shrunk in _SHRINKING:
        font_pt = page.font_pt / shrunk
        widget.setFixedSize(page.pixels(widget.logicalDpiX() * own_pt / font_pt))
        if isinstance(widget, QAbstractItemView):
            widget.doItemsLayout()
        if not _scrolls(widget):
            break
    if isinstance(widget, QGraphicsView):
        _settle(widget)
    return font_pt * widget.fontInfo().pixelSize() / widget.window().fontInfo().pixelSize()


def _settle(view: Any) -> None:
    """Do the layouts that wait for the event loop. An axis learns its width by being drawn."""
    for _ in range(2):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        view.scene().prepareForPaint()
        view.viewport().grab()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    view.scene().prepareForPaint()


def _scrolls(widget: QWidget) -> bool:
    return isinstance(widget, QAbstractItemView) and bool(
        widget.horizontalScrollBar().maximum() or widget.verticalScrollBar().maximum()
    )
