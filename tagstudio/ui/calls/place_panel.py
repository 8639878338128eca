"""Show and edit the site, position and start time of the selected recordings."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from tagstudio.errors import SettingError
from tagstudio.formats.positions import parse_position
from tagstudio.project.recordings import Place
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import STRETCH, column, label, named, shrinkable
from tagstudio.ui.widgets.elided import ElidedLabel
from tagstudio.ui.wording import count


class PlacePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._library, self._context = session.library, session.context
        self.scope = ElidedLabel()
        self.site = named(QLineEdit(), "Site")
        self.position = named(
            QLineEdit(placeholderText="Such as 44.21, -122.26"), "Latitude and longitude"
        )
        self.started = named(QLineEdit(placeholderText="Such as 2026-05-01 04:30"), "Start time")
        self.zone = shrinkable(label(quiet=True, wrap=True))
        self.boxed = basics.check_box(
            "Every call is boxed", "Only then does training take unboxed audio for background."
        )
        self.boxed.clicked.connect(lambda on: self._library.mark_boxed(self._library.selected, on))
        self._edits: dict[QLineEdit, Callable[[Place, str], Place]] = {
            self.site: lambda place, text: replace(place, site=text),
            self.position: lambda place, text: replace(place, position=_position(text)),
            self.started: lambda place, text: replace(place, started=_moment(text)),
        }
        fields = []
        for field in self._edits:
            field.editingFinished.connect(partial(self._edited, field))
            fields += [label(field.accessibleName(), quiet=True), field]
        self.setLayout(
            column(self.scope, *fields, self.zone, self.boxed, STRETCH, margin=GAP // 2, spacing=4)
        )
        self._library.selection_changed.connect(self._refresh)
        self._library.details_changed.connect(self._refresh)
        self._refresh()

    def _edited(self, field: QLineEdit) -> None:
        if not field.isModified():
            return
        field.setModified(False)
        text = field.text().strip()
        try:
            self._library.edit_places(
                field.accessibleName(), lambda place: self._edits[field](place, text)
            )
        except SettingError as error:
            self._context.report(error)

    def _refresh(self) -> None:
        selected = self._library.selected
        self.setEnabled(bool(selected))
        self.scope.setText(
            selected[0].display_name if len(selected) == 1 else count(len(selected), "recording")
        )
        places = [recording.place for recording in selected]
        for field, texts in (
            (self.site, {place.site for place in places}),
            (self.position, {", ".join(map(str, place.position or ())) for place in places}),
            (self.started, {str(place.started or "") for place in places}),
        ):
            field.setText(texts.pop() if len(texts) == 1 else "")
            field.setCursorPosition(0)
        self.started.setEnabled(len(selected) == 1)
        started = places[0].started if len(places) == 1 else None
        self.zone.setText("Zone unknown." if started and started.tzinfo is None else "")
        self.boxed.setChecked(bool(selected) and all(recording.boxed for recording in selected))


def _moment(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text) if text else None
    except ValueError as error:
        raise SettingError(
            f"“{text}” is not a time. Write it as 2026-05-01 04:30:00, and add +02:00 or the like "
            "if you know the zone."
        ) from error


def _position(text: str) -> tuple[float, float] | None:
    try:
        return parse_position(text) if text else None
    except ValueError as error:
        raise SettingError(str(error)) from error
