"""Ask which species BirdNET should consider."""

from datetime import date
from pathlib import Path

from PySide6.QtCore import QDate
from PySide6.QtWidgets import (
    QDateEdit,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QWidget,
)

from tagstudio.models.species_range import SpeciesRange
from tagstudio.project.recordings import Place
from tagstudio.ui import dialogs
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.numbers import NumberBox


class RangeDialog(QDialog):
    """It starts from where and when the recording in view was made."""

    def __init__(self, parent: QWidget, place: Place) -> None:
        super().__init__(parent)
        self.setWindowTitle("Species for BirdNET")
        self.species_list: Path | None = None
        self.latitude, self.longitude = (
            NumberBox(minimum=-most, maximum=most, suffix="°") for most in (90, 180)
        )
        for field, degrees in zip(
            (self.latitude, self.longitude), place.position or (0, 0), strict=True
        ):
            field.setValue(degrees)
        self.seasonal = basics.check_box(
            "Only around", "Leaves out migrants that are away.", checked=bool(place.started)
        )
        self.day = basics.named(QDateEdit(), "Date")
        self.day.setCalendarPopup(True)
        self.day.setDisplayFormat("d MMMM")
        started = place.started
        self.day.setDate(
            QDate(started.year, started.month, started.day) if started else QDate.currentDate()
        )
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.use = buttons.addButton("Use This Place", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.addButton(
            basics.button("Use a List Instead…", self._ask_list),
            QDialogButtonBox.ButtonRole.ActionRole,
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow("Latitude (north is positive)", self.latitude)
        form.addRow("Longitude (east is positive)", self.longitude)
        form.addRow(self.seasonal, self.day)
        form.addRow(buttons)
        for field in (self.latitude, self.longitude):
            field.valueChanged.connect(self._refresh)
        self._refresh()

    @property
    def range(self) -> SpeciesRange:
        if self.species_list:
            return SpeciesRange(self.species_list)
        day = self.day.date()
        return SpeciesRange(
            position=(self.latitude.value(), self.longitude.value()),
            day=date(day.year(), day.month(), day.day()) if self.seasonal.isChecked() else None,
        )

    def _refresh(self) -> None:
        self.use.setEnabled(bool(self.latitude.value() or self.longitude.value()))

    def _ask_list(self) -> None:
        if chosen := dialogs.ask_files(self, "Species List", dialogs.TABLES):
            self.species_list = chosen[0]
            self.accept()
