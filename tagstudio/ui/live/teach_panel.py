"""Record a take of each scene, train, and correct the model as it listens."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from tagstudio.evaluation.tables import Sheet
from tagstudio.ui.state.live import SCENE
from tagstudio.ui.state.recorder import CORRECTION_S, TAKE_S
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets.basics import button, column, label, named, row, shrinkable
from tagstudio.ui.widgets.label_entry import LabelEntry
from tagstudio.ui.widgets.table import SheetView


class TeachPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._recorder, self._live = recorder, live = session.recorder, session.live
        self.name = LabelEntry("Name a scene, such as kitchen", lambda: recorder.scenes)
        self.record = button("", self._record)
        self.progress = named(QProgressBar(maximum=10 * TAKE_S, textVisible=False), "Take")
        self.progress.setFixedHeight(8)
        self.scenes = SheetView("Scenes")
        self.forget = shrinkable(
            button("Remove Take", self._forget, tip="The chosen scene's last take")
        )
        self.train = shrinkable(button("Train", recorder.train, primary=True))
        self.score = shrinkable(label(quiet=True, wrap=True))
        self.correction = LabelEntry("That was wrong, it is…", lambda: recorder.scenes)
        hint = f"Enter keeps the last {CORRECTION_S} s as that scene, and retrains."
        self.setLayout(
            column(
                self.name,
                self.record,
                self.progress,
                (self.scenes, 1),
                row(self.forget, self.train, spacing=4),
                self.score,
                self.correction,
                shrinkable(label(hint, quiet=True, wrap=True)),
                margin=GAP // 2,
                spacing=6,
            )
        )
        self.name.entered.connect(recorder.record_take)
        self.name.textChanged.connect(self._show_take)
        self.correction.entered.connect(recorder.correct)
        self.scenes.row_chosen.connect(
            lambda number: self.name.setText(list(recorder.scenes)[number])
        )
        live.updated.connect(self._show_take)
        for signal in (recorder.changed, live.state_changed, live.choices_changed):
            signal.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._recorder.refresh()

    def _record(self) -> None:
        if self._recorder.take:
            self._recorder.end_take()
        else:
            self._recorder.record_take(self.name.text())
            self.name.clear()

    def _forget(self) -> None:
        self._recorder.forget_last(self.name.text())

    def _refresh(self) -> None:
        if self.isVisible():
            scenes = self._recorder.scenes
            self.scenes.show_sheet(
                Sheet(("Scene", "Takes"), [(name, len(takes)) for name, takes in scenes.items()])
            )
            self.train.setEnabled(len(scenes) > 1)
            self.score.setText(
                self._recorder.score()
                if len(scenes) > 1
                else "Record two scenes or more, then train."
            )
            self.correction.setEnabled(
                self._live.listening and bool(scenes) and SCENE in self._live.models
            )
            self._show_take()

    def _show_take(self) -> None:
        take = self._recorder.take
        self.record.setText(
            f"Recording, {TAKE_S - take.seconds:.0f} s Left" if take else f"Record {TAKE_S} Seconds"
        )
        self.record.setEnabled(bool(take or self.name.text().strip()))
        self.name.setReadOnly(take is not None)
        self.progress.setValue(round(10 * take.seconds) if take else 0)
        self.forget.setEnabled(self.name.text() in self._recorder.scenes)
