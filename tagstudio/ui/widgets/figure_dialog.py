"""Choose a figure's format, size and print, beside a preview. The choices are remembered."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from tagstudio.ui.settings import user_settings
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.figure import FIGURE_KINDS, MM_PER_INCH, Figure, Page
from tagstudio.ui.widgets.numbers import NumberBox, WholeNumberBox

_UNITS = {"mm": 1.0, "inches": MM_PER_INCH}
_WIDTHS_MM = {"One Column": 85, "Two Columns": 178}
_SIDE_MM = (30, 500)
_MOST_PIXELS = 60_000_000
_PREVIEW_PX = 420
_LEGIBLE_PT = 5


class FigureDialog(QDialog):
    """`draw` gives the figure as a PNG."""

    def __init__(self, parent: QWidget, name: str, draw: Callable[[Page], Figure]) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Export {name}")
        self._name, self._draw, stored = name, draw, user_settings()

        def recalled(key: str, default: float) -> float:
            try:
                return float(str(stored.value(f"figure/{key}", default)))
            except ValueError:
                return default

        self.kind, self.unit = basics.combo("Format"), basics.combo("Unit")
        basics.fill(self.kind, ((k, k) for k in FIGURE_KINDS), stored.value("figure/kind"))
        basics.fill(self.unit, _UNITS.items(), recalled("unit", 1))
        self.wide, self.high = (basics.named(NumberBox(), n) for n in ("Width", "Height"))
        self.font_pt = NumberBox(minimum=4, maximum=36, decimals=1, suffix=" pt")
        self.font_pt.setValue(recalled("font_pt", Page.font_pt))
        self.dpi = WholeNumberBox(minimum=72, maximum=1200, singleStep=50, suffix=" dpi")
        self.dpi.setValue(round(recalled("dpi", Page.dpi)))
        shape = min(max(parent.height() / max(parent.width(), 1), 0.6), 1)
        width_mm = recalled(f"{name}/width_mm", Page.width_mm)
        self._show_size(width_mm, recalled(f"{name}/height_mm", round(width_mm * shape)))

        self.preview = basics.named(basics.label(), "Preview")
        self.preview.setFixedSize(_PREVIEW_PX, _PREVIEW_PX)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message = basics.label(wrap=True)
        self._buttons = basics.dialog_buttons(self, "Export…")
        widths = (
            basics.button(text, lambda mm=mm: self._scale_to(mm), tip=f"{mm} mm wide")  # type: ignore[misc]
            for text, mm in _WIDTHS_MM.items()
        )
        form = QFormLayout()
        form.addRow("&Format", self.kind)
        form.addRow("&Unit", self.unit)
        form.addRow("&Width", self.wide)
        form.addRow("&Height", self.high)
        form.addRow(basics.row(*widths))
        form.addRow("&Text", basics.named(self.font_pt, "Text size"))
        form.addRow("&Resolution", basics.named(self.dpi, "Resolution"))
        choices = basics.column(form, self.message, basics.STRETCH, self._buttons)
        self.setLayout(basics.row(self.preview, choices, margin=2 * GAP, spacing=2 * GAP))

        self._redrawing = QTimer(self, singleShot=True, interval=150)
        self._redrawing.timeout.connect(self._show_preview)
        for box in (self.wide, self.high, self.font_pt, self.dpi):
            box.valueChanged.connect(lambda _value: self._redrawing.start())
        self.kind.currentIndexChanged.connect(self._show_preview)
        self.unit.currentIndexChanged.connect(
            lambda: self._show_size(self.page.width_mm, self.page.height_mm)
        )
        self._show_preview()

    @property
    def page(self) -> Page:
        width_mm, height_mm = (box.value() * self._unit_mm for box in (self.wide, self.high))
        return Page(width_mm, height_mm, self.font_pt.value(), self.dpi.value())

    def done(self, result: int) -> None:
        self._redrawing.stop()
        page, stored = self.page, user_settings()
        if result and self._too_large():
            self._show_preview()
            return
        for key, value in (
            {
                "kind": self.kind.currentData(),
                "unit": self._unit_mm,
                "font_pt": page.font_pt,
                "dpi": page.dpi,
                f"{self._name}/width_mm": page.width_mm,
                f"{self._name}/height_mm": page.height_mm,
            }.items()
            if result
            else ()
        ):
            stored.setValue(f"figure/{key}", value)
        super().done(result)

    def _show_size(self, *sides_mm: float) -> None:
        self._unit_mm = unit = float(self.unit.currentData())
        for box, side_mm in zip((self.wide, self.high), sides_mm, strict=True):
            with QSignalBlocker(box):
                box.setDecimals(1 if unit == 1 else 3)
                box.setSingleStep(5 if unit == 1 else 0.25)
                box.setRange(*(limit / unit for limit in _SIDE_MM))
                box.setValue(side_mm / unit)

    def _scale_to(self, width_mm: float) -> None:
        self._show_size(width_mm, round(self.page.height_mm * width_mm / self.page.width_mm))
        self._show_preview()

    def _too_large(self) -> bool:
        size = self.page.pixels(self.page.dpi)
        return self.kind.currentData() == "PNG" and size.width() * size.height() > _MOST_PIXELS

    def _show_preview(self) -> None:
        page, ratio = self.page, self.devicePixelRatioF()
        dpi = int(ratio * _PREVIEW_PX * MM_PER_INCH / max(page.width_mm, page.height_mm))
        figure, picture = self._draw(replace(page, dpi=dpi)), QPixmap()
        picture.loadFromData(figure.content)
        picture.setDevicePixelRatio(ratio)
        self.preview.setPixmap(picture)
        self.dpi.setEnabled(is_png := self.kind.currentData() == "PNG")
        size = page.pixels(page.dpi)
        notes = [f"{size.width():,} × {size.height():,} pixels."] * is_png
        if self._too_large():
            notes.append("That is too large. Lower the resolution, or choose PDF.")
        if not figure.whole:
            notes.append("Not all of it fits. Make the figure larger, or export the table.")
        elif figure.font_pt < page.font_pt - 0.2:
            remedy = " A larger figure would be legible." * (figure.font_pt < _LEGIBLE_PT)
            notes.append(f"To fit, the text shrinks to {figure.font_pt:.1f} pt.{remedy}")
        self.message.setText(" ".join(notes))
