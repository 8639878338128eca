"""One palette, in light and dark, one spacing scale and one icon set."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from tagstudio.parts import Array
from tagstudio.ui.icon_font import code_points, glyph_icon

APPEARANCES = {"system": "As the system", "light": "Light", "dark": "Dark"}
GAP = 8
"""Pixels. Margins and spacings are halves and multiples of this."""
PLAYHEAD = "#33bbee"


@dataclass(frozen=True)
class Colours:
    window: str
    base: str
    stripe: str
    button: str
    line: str
    text: str
    quiet: str
    accent: str
    on_accent: str
    good: str
    bad: str


_LIGHT = Colours(
    window="#f1f3f5",
    base="#ffffff",
    stripe="#f7f8fa",
    button="#fafbfc",
    line="#d0d5db",
    text="#1c2024",
    quiet="#5c6570",
    accent="#0b6bbf",
    on_accent="#ffffff",
    good="#00796b",
    bad="#c2380f",
)
_DARK = Colours(
    window="#23272c",
    base="#17191d",
    stripe="#1c1f24",
    button="#31363d",
    line="#3f464f",
    text="#e6e9ed",
    quiet="#9aa4b0",
    accent="#2f7fd0",
    on_accent="#ffffff",
    good="#3fc1ad",
    bad="#ff8a65",
)


_on_paper = ContextVar("on_paper", default=False)


def colours() -> Colours:
    dark = QApplication.palette().window().color().lightness() < 128
    return _DARK if dark and not _on_paper.get() else _LIGHT


@contextmanager
def light_colours(widget: QWidget) -> Iterator[None]:
    """Meanwhile the widget is dark on white, whatever the appearance."""
    own = widget.palette() if widget.testAttribute(Qt.WidgetAttribute.WA_SetPalette) else QPalette()
    token = _on_paper.set(True)
    try:
        widget.setPalette(_palette(replace(_LIGHT, window=_LIGHT.base)))
        yield
    finally:
        _on_paper.reset(token)
        widget.setPalette(own)


def tint(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


@cache
def colour_ramp(name: str) -> Array:
    """uint8 (256, 3) for a spectrogram, from the faintest to the loudest."""
    import pyqtgraph as pg  # the window opens without it

    if name == "grey":  # dark on white, as on paper
        return np.repeat(np.arange(255, -1, -1, dtype=np.uint8)[:, None], 3, axis=1)
    return np.asarray(pg.colormap.get(name).getLookupTable(nPts=256, alpha=False))


def icon(name: str, colour: str = "") -> QIcon:
    """From Material Design Icons, in the present palette."""
    now = colours()
    return glyph_icon(name, colour or now.text, now.line)


def has_icon(name: str) -> bool:
    return name in code_points()


def apply_appearance(appearance: str) -> None:
    system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = appearance == "dark" or (appearance == "system" and system_is_dark)
    # Or a widget that a style sheet touches, such as a styled tab bar's parent, keeps its first
    # palette, and so does everything in it.
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_UseStyleSheetPropagationInWidgetStyles)
    QApplication.setPalette(_palette(_DARK if dark else _LIGHT))


def _palette(chosen: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.button), QColor(chosen.window))
    for colour, roles in (
        (chosen.base, (role.Base, role.ToolTipBase)),
        (chosen.stripe, (role.AlternateBase,)),
        (chosen.line, (role.Mid,)),
        (chosen.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (chosen.quiet, (role.PlaceholderText,)),
        (chosen.accent, (role.Highlight, role.Accent, role.Link)),
        (chosen.bad, (role.BrightText,)),
        (chosen.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, tint(chosen.quiet, 0.6))
    return palette
