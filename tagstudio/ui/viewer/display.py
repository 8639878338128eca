"""How the spectrogram is drawn, and the controls for that."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu, QWidget
from superqt import QRangeSlider

from tagstudio.parts import Array
from tagstudio.spectra.scales import CONSTANT_Q, SCALES
from tagstudio.spectra.tiles import FLOOR_DB, STEP_DB
from tagstudio.ui.settings import user_settings
from tagstudio.ui.theme import colour_ramp
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.fitting import narrow

WINDOW_SIZES = (128, 256, 512, 1024, 2048, 4096, 8192)
COLOUR_MAPS = ("magma", "viridis", "cividis", "inferno", "grey")


@dataclass(frozen=True)
class Display:
    scale: str = "mel"
    size: int = 1024
    colour_map: str = "magma"
    range_db: tuple[float, float] | None = None
    """Darkest and brightest; `None` follows the recording."""
    denoised: bool = False
    waveform: bool = True
    outlines: bool = False
    """Whether the outline of the detector's mask is drawn in each box"""
    contours: bool = False
    beats: bool = False
    """Whether beats are marked even while the sections are not on show"""


_DEFAULTS = {"songs": Display(), "calls": Display("linear", 512)}
_CONTRAST_STEPS_DB = {
    Qt.Key.Key_Left: (-3, 0),
    Qt.Key.Key_Right: (3, 0),
    Qt.Key.Key_Down: (0, -3),
    Qt.Key.Key_Up: (0, 3),
}
_OPTIONS = {
    "waveform": "Waveform",
    "beats": "Beats",
    "contours": "Peak Frequency Contours",
    "outlines": "Mask Outlines",
}


def colour_table(name: str, range_db: tuple[float, float]) -> Array:
    """uint8 (256, 3): the colour of each of a tile's steps."""
    level_db = FLOOR_DB + STEP_DB * np.arange(256)
    return colour_ramp(name)[np.interp(level_db, range_db, (0, 255)).astype(int)]


class _ContrastSlider(QRangeSlider):
    """Left and Right move the darkest level, Up and Down the brightest."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName("Contrast")
        self.setAccessibleDescription(self.__doc__ or "")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setRange(-140, 0)
        self.setMinimumWidth(70)
        self.setMaximumWidth(260)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if steps_db := _CONTRAST_STEPS_DB.get(Qt.Key(event.key())):
            low_db, high_db = np.add(self.value(), steps_db).tolist()
            if self.minimum() <= low_db < high_db <= self.maximum():
                self.setValue((low_db, high_db))
        else:
            event.ignore()


class DisplayControls(QWidget):
    changed = Signal(Display)

    def __init__(self) -> None:
        super().__init__()
        self.scale = basics.combo("Frequency scale")
        self.scale.setSizeAdjustPolicy(self.scale.SizeAdjustPolicy.AdjustToContents)
        self.size_choice = basics.combo(
            "Window size in samples: larger resolves pitch, smaller resolves time",
            ((str(size), size) for size in WINDOW_SIZES),
        )
        self.colour_map = basics.combo("Colour map", ((n.title(), n) for n in COLOUR_MAPS))
        self.contrast = _ContrastSlider()
        self.automatic = basics.check_box(
            "Auto", "Fit the contrast to the recording.", checked=True
        )
        self._boxes = {"scale": self.scale, "size": self.size_choice, "colour_map": self.colour_map}
        for box in self._boxes.values():
            box.activated.connect(self._chosen)
        self.automatic.toggled.connect(self._emit)
        self.denoise = basics.check_box("Denoise", "Show each frequency above its own background.")
        self.denoise.toggled.connect(self._emit)
        self.menu = QMenu("Show", self)
        self.options = {name: self.menu.addAction(title) for name, title in _OPTIONS.items()}
        for action in self.options.values():
            action.setCheckable(True)
            action.triggered.connect(self._chosen)
        self._profile = ""
        self.contrast.valueChanged.connect(self._dragged)
        self.setLayout(
            basics.row(
                *self._boxes.values(),
                (self.contrast, 100),
                self.automatic,
                self.denoise,
                basics.STRETCH,
                narrow(basics.menu_button("Show", self.menu)),
                spacing=6,
            )
        )

    @property
    def display(self) -> Display:
        chosen = {name: box.currentData() for name, box in self._boxes.items()}
        chosen |= {name: action.isChecked() for name, action in self.options.items()}
        display = Display(**chosen)
        span: Any = self.contrast.value()
        return replace(
            display,
            denoised=self.denoise.isChecked(),
            range_db=None if self.automatic.isChecked() else span,
        )

    def use_profile(self, profile: str) -> None:
        """Songs and calls want other pictures, so each has its own remembered choices."""
        if profile != self._profile:
            self._profile = profile
            # Calls may lie above the highest note.
            scales = (name for name in SCALES if profile == "songs" or name != CONSTANT_Q)
            basics.fill(self.scale, ((name.title(), name) for name in scales))
            for name, box in self._boxes.items():
                box.setCurrentIndex(box.findData(getattr(_DEFAULTS[profile], name)))
                box.setCurrentText(str(user_settings().value(f"{profile}/{name}")))
            for name, action in self.options.items():
                usual = getattr(_DEFAULTS[profile], name)
                action.setChecked(bool(user_settings().value(f"{profile}/{name}", usual, bool)))
            self.options["beats"].setVisible(profile == "songs")
            self.options["contours"].setVisible(profile == "calls")
            self.options["outlines"].setVisible(profile == "calls")
            self._emit()

    def show_range(self, low_db: float, high_db: float) -> None:
        with QSignalBlocker(self.contrast):
            self.contrast.setValue((round(low_db), round(high_db)))
        self.contrast.setToolTip(f"Contrast: darkest {low_db:.0f} dB, brightest {high_db:.0f} dB")
        self.contrast.update()

    def _chosen(self) -> None:
        for name, box in self._boxes.items():
            user_settings().setValue(f"{self._profile}/{name}", box.currentText())
        for name, action in self.options.items():
            user_settings().setValue(f"{self._profile}/{name}", action.isChecked())
        self._emit()

    def _dragged(self) -> None:
        self.automatic.setChecked(False)
        self._emit()

    def _emit(self) -> None:
        self.size_choice.setEnabled(self.scale.currentData() != CONSTANT_Q)
        self.changed.emit(self.display)
