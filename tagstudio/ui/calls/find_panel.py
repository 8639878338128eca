"""The detector's controls. Moving one shows its effect on the visible range."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import QFormLayout, QSlider, QWidget

from tagstudio.calls.settings import GAP_PRESETS, PRESETS, FindSettings
from tagstudio.errors import SettingError
from tagstudio.ui.state.finder import LONGEST_PREVIEW_S
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP
from tagstudio.ui.viewer.spectrogram import SpectrogramView
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import STRETCH, action_button, column, named, shrinkable
from tagstudio.ui.widgets.elided import ElidedLabel
from tagstudio.ui.widgets.numbers import NumberBox
from tagstudio.ui.wording import count, tooltip

_SHORTEST_MS = 0.1
_JOINING = {"Automatic": None, **GAP_PRESETS}


class FindPanel(QWidget):
    def __init__(
        self, session: Session, actions: Mapping[str, QAction], picture: SpectrogramView
    ) -> None:
        super().__init__()
        self._finder, self._boxes, self._picture = session.finder, session.boxes, picture
        self.detector = shrinkable(basics.combo("Detector"))
        self.preset = shrinkable(
            basics.combo("Sounds", [(title, name) for name, title in PRESETS.items()])
        )
        self.sensitivity = QSlider(Qt.Orientation.Horizontal)
        self.sensitivity.setRange(0, 100)
        self.low, self.high = (NumberBox(maximum=768, singleStep=0.5, suffix=" kHz") for _ in "lh")
        self.high.setSpecialValueText("No limit")
        self.least, self.gap = (
            NumberBox(maximum=60_000, singleStep=10, decimals=1, suffix=" ms") for _ in "lg"
        )
        for length in (self.least, self.gap):
            length.setSpecialValueText("Automatic")
        self.joining = shrinkable(
            basics.combo("What one box holds", [*_JOINING.items(), ("Other", None)])
        )
        sizes = ((f"{1 << n:,} samples", 1 << n) for n in range(5, 17))
        self.window_size = shrinkable(basics.combo("Window", [("Automatic", None), *sizes]))
        form = QFormLayout()
        for title, field, tip in (
            (
                "Detector",
                self.detector,
                "The built-in one, or one that has learned from your boxes.",
            ),
            ("Sounds", self.preset, "The kind of sound sets the resolution in time and frequency."),
            ("Sensitivity", self.sensitivity, "Further right finds fainter calls, and more noise."),
            ("From", self.low, "The lowest frequency to search."),
            ("To", self.high, "The highest frequency to search. Zero is no limit."),
            ("At least", self.least, "Shorter sounds get no box. Zero is automatic."),
            ("One box for", self.joining, "Sets the joining gap."),
            ("Joining gap", self.gap, "Sounds in one band no further apart than this share a box."),
            ("Measure with", self.window_size, "The window, which Automatic fits to each box."),
        ):
            field.setToolTip(tooltip(tip))
            field.setMinimumWidth(70)
            form.addRow(title, named(shrinkable(field), title))
        self.previewing = basics.check_box("Preview", "Dashed boxes show what a run would find.")
        self.status = ElidedLabel(quiet=True)
        buttons = [
            action_button(actions[name])
            for name in ("find_here", "find_everywhere", "learn_detector")
        ]
        preview = basics.row(self.previewing, (self.status, 1))
        self.setLayout(
            column(
                basics.scrolling(
                    column(form, preview, *buttons, STRETCH, margin=GAP // 2, spacing=6)
                )
            )
        )

        self._soon = QTimer(self, singleShot=True, interval=60)
        self._soon.timeout.connect(self._preview)
        self._fields: tuple[Any, ...] = (
            self.sensitivity,
            self.low,
            self.high,
            self.least,
            self.gap,
        )
        for field in self._fields:
            field.valueChanged.connect(self._configure)
        self.detector.activated.connect(self._configure)
        self.preset.activated.connect(self._configure)
        self.window_size.activated.connect(self._choose_window)
        self.joining.activated.connect(self._choose_joining)
        self.previewing.toggled.connect(self._schedule)
        picture.view.sigXRangeChanged.connect(self._schedule)
        session.player.audio_changed.connect(lambda: self._finder.show_preview(None))
        session.player.audio_changed.connect(self._schedule)
        self._finder.settings_changed.connect(self._show_settings)
        self._finder.preview_changed.connect(self._count)
        self._finder.finished.connect(lambda: self.previewing.setChecked(False))
        self._show_settings()

    def showEvent(self, event: QShowEvent) -> None:
        self._schedule()

    def hideEvent(self, event: QHideEvent) -> None:
        self._finder.show_preview(None)

    def _choose_joining(self) -> None:
        if self.joining.currentIndex() < len(_JOINING):
            self.gap.setValue(_shown_ms(self.joining.currentData()))

    def _choose_window(self) -> None:
        settings = replace(self._finder.settings, window_size=self.window_size.currentData())
        self._finder.configure(settings, use_learned=self._finder.use_learned)

    def _configure(self) -> None:
        try:
            settings = FindSettings(
                sensitivity=self.sensitivity.value() / 100,
                low_hz=1000 * self.low.value(),
                high_hz=1000 * self.high.value() or None,
                least_s=self.least.value() / 1000 or None,
                gap_s=self.gap.value() / 1000 or None,
                preset=self.preset.currentData(),
                window_size=self.window_size.currentData(),
            )
        except SettingError:  # half typed
            self.status.setText("“To” must be above “From”.")
            return
        self.previewing.setChecked(True)
        self._finder.configure(settings, use_learned=bool(self.detector.currentData()))

    def _show_settings(self) -> None:
        now = self._finder.settings
        values = (
            now.sensitivity * 100,
            now.low_hz / 1000,
            (now.high_hz or 0) / 1000,
            _shown_ms(now.least_s),
            _shown_ms(now.gap_s),
        )
        for field, value in zip(self._fields, values, strict=True):
            if abs(field.value() - value) > 1e-6:  # rewriting an equal value would upset typing
                with QSignalBlocker(field):
                    field.setValue(type(field.value())(round(value, 3)))
        self.window_size.setCurrentIndex(max(self.window_size.findData(now.window_size), 0))
        gaps_s = list(_JOINING.values())
        self.joining.setCurrentIndex([*gaps_s, now.gap_s].index(now.gap_s))
        self.preset.setCurrentIndex(self.preset.findData(now.preset))
        self.preset.setEnabled(not self._finder.use_learned)
        learned = [("Learned from my boxes", True)] if self._finder.learned else []
        basics.fill(self.detector, [("Built-in", False), *learned], self._finder.use_learned)
        self._schedule()

    def _schedule(self) -> None:
        if self.isVisible() and not self._soon.isActive():
            self._soon.start()

    def _preview(self) -> None:
        wanted = self.previewing.isChecked() and self.isVisible() and self._picture.info
        self._finder.show_preview(self._picture.span_s if wanted else None)

    def _count(self) -> None:
        start_s, end_s = self._picture.span_s
        text = count(len(self._finder.preview), "call") + " in view"
        if end_s - start_s > LONGEST_PREVIEW_S:
            text = "Zoom in to 2 min"
        self.status.setText(text if self.previewing.isChecked() else "")


def _shown_ms(seconds: float | None) -> float:
    """Zero stands for automatic."""
    return 0 if seconds is None else max(1000 * seconds, _SHORTEST_MS)
