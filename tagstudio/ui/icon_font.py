"""Icons from the Material Design font that QtAwesome ships.

QtAwesome itself is not imported: it sets up every class of Qt, which takes a sixth of the launch.
"""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QIconEngine, QPainter, QPixmap

_GLYPH_SHARE = 0.875
"""Of an icon's height. The rest is left for the glyph's bearings."""


@cache
def glyph_icon(name: str, colour: str, disabled_colour: str) -> QIcon:
    return QIcon(_GlyphEngine(chr(int(code_points()[name], 16)), colour, disabled_colour))


@cache
def code_points() -> dict[str, str]:
    """In hexadecimal, by the icon's name."""
    return dict(json.loads(_font_file("json").read_bytes()))


class _GlyphEngine(QIconEngine):
    def __init__(self, glyph: str, colour: str, disabled_colour: str) -> None:
        super().__init__()
        self._glyph, self._colour, self._disabled_colour = glyph, colour, disabled_colour

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        font = QFont(_family())
        font.setPixelSize(max(round(_GLYPH_SHARE * rect.height()), 1))
        disabled = mode == QIcon.Mode.Disabled
        painter.save()
        painter.setFont(font)
        painter.setPen(QColor(self._disabled_colour if disabled else self._colour))
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, self._glyph)
        painter.restore()

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, QRect(QPoint(), size), mode, state)
        return pixmap

    def clone(self) -> QIconEngine:
        return _GlyphEngine(self._glyph, self._colour, self._disabled_colour)


@cache
def _family() -> str:
    font_id = QFontDatabase.addApplicationFontFromData(_font_file("ttf").read_bytes())
    return QFontDatabase.applicationFontFamilies(font_id)[0]


def _font_file(suffix: str) -> Path:
    package = find_spec("qtawesome")
    assert package and package.origin
    return next(Path(package.origin).with_name("fonts").glob(f"materialdesignicons6*.{suffix}"))
