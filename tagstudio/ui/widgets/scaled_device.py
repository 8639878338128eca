"""A paint device that passes a widget's drawing on to a page, with lines that scale.

Plots draw in the units of their data, with pens whose width is in the screen's pixels. Such lines
would be hairlines at 600 dpi, and programs disagree on what they mean in an SVG file. Here every
shape is first brought to the widget's coordinates, and then drawn with an ordinary pen.
"""

from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QFont,
    QFontInfo,
    QImage,
    QPaintDevice,
    QPaintEngine,
    QPainter,
    QPainterPath,
    QPen,
    QPixmap,
    QPolygonF,
    QTextItem,
    QTransform,
)
from PySide6.QtWidgets import QWidget

_Dirty = QPaintEngine.DirtyFlag
_CLIPPING = _Dirty.DirtyClipPath | _Dirty.DirtyClipRegion | _Dirty.DirtyClipEnabled


class ScaledDevice(QPaintDevice):
    """It has the size and resolution of `widget`. `page` says where its pixels go."""

    def __init__(self, widget: QWidget, page: QPainter) -> None:
        super().__init__()
        self._like = QImage(widget.size(), QImage.Format.Format_Mono)
        self._like.setDotsPerMeterX(round(widget.logicalDpiX() / 0.0254))
        self._like.setDotsPerMeterY(round(widget.logicalDpiY() / 0.0254))
        self._engine = _Engine(page, QRectF(widget.rect()))

    def paintEngine(self) -> QPaintEngine:
        return self._engine

    def metric(self, metric: QPaintDevice.PaintDeviceMetric) -> int:
        return self._like.metric(metric)


class _Engine(QPaintEngine):
    def __init__(self, page: QPainter, area: QRectF) -> None:
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self._page, self._base, self._area = page, page.transform(), area
        self._transform, self._clip, self._page_clip = QTransform(), area, area
        page.setRenderHint(QPainter.RenderHint.Antialiasing)
        page.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        page.setRenderHint(QPainter.RenderHint.NonCosmeticBrushPatterns)

    def begin(self, _device: QPaintDevice) -> bool:
        return True

    def end(self) -> bool:
        return True

    def type(self) -> QPaintEngine.Type:
        return QPaintEngine.Type.User

    def updateState(self, state: Any) -> None:
        """Only this transform has the offset of a child widget."""
        self._transform, source = state.transform(), self.painter()
        if state.state() & _CLIPPING:
            self._clip = self._area
            if source.hasClipping():
                self._clip = self._transform.mapRect(source.clipBoundingRect()) & self._area

    def drawPath(self, path: QPainterPath) -> None:
        self._shape(path, filled=True)

    def drawPolygon(self, points: Any, mode: Any) -> None:
        path = QPainterPath()
        path.addPolygon(QPolygonF([QPointF(point) for point in points]))
        if filled := mode != QPaintEngine.PolygonDrawMode.PolylineMode:
            path.closeSubpath()
        self._shape(path, filled=filled)

    def drawTextItem(self, at: Any, item: QTextItem) -> None:
        page, font = self._ready(placed=True), QFont(item.font())
        pixels = font.pixelSize()
        if pixels < 0:
            pixels = round(font.pointSizeF() * self.paintDevice().logicalDpiY() / 72)
        font.setPixelSize(max(pixels, 1))
        font.setFamilies([QFontInfo(font).family()])
        page.setFont(font)
        page.setPen(self.painter().pen().color())
        page.drawText(at, item.text())

    def drawPixmap(self, area: QRectF, pixmap: QPixmap, part: QRectF) -> None:  # type: ignore[override]
        self.drawImage(area, pixmap.toImage(), part)

    def drawImage(self, area: QRectF, image: QImage, part: QRectF, *_flags: Any) -> None:  # type: ignore[override]
        smooth = QPainter.RenderHint.SmoothPixmapTransform
        page = self._ready(placed=True)
        page.setRenderHint(smooth, self.painter().testRenderHint(smooth))
        page.setBrush(Qt.GlobalColor.black)  # a PDF's image takes the opacity of the last fill
        page.drawImage(area, image.copy(part.toAlignedRect()))

    def _shape(self, path: QPainterPath, *, filled: bool) -> None:
        source = self.painter()
        transform, pen = self._transform, QPen(source.pen())
        path = transform.map(path)
        scale = 1 if pen.isCosmetic() else abs(transform.determinant()) ** 0.5
        pen.setWidthF((pen.widthF() or 1) * scale)
        pen.setCosmetic(False)
        if self._area.intersects(path.controlPointRect().adjusted(-1, -1, 1, 1)):
            page = self._ready(placed=False)
            page.setPen(pen)
            brush = source.brush() if filled else QBrush()
            if gradient := brush.gradient():  # the sheen of a table's header
                brush = QBrush(gradient.stops()[0][1])
            page.setBrush(brush)
            page.drawPath(path)

    def _ready(self, *, placed: bool) -> QPainter:
        """The page's painter, in the widget's coordinates or, if `placed`, in the drawing's own."""
        page, child = self._page, self.systemClip()
        clip = self._clip if child.isEmpty() else self._clip & QRectF(child.boundingRect())
        if clip != self._page_clip:
            self._page_clip = clip
            page.setTransform(self._base)
            page.setClipRect(clip)
        page.setOpacity(self.painter().opacity())
        page.setTransform(self._transform * self._base if placed else self._base)
        return page
