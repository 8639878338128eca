"""Teach Live scenes from a take each, and short sounds from three tries."""

from PySide6.QtGui import QPalette, QShowEvent
from PySide6.QtWidgets import QHeaderView, QProgressBar, QTabWidget, QWidget

from tagstudio.evaluation.tables import Sheet
from tagstudio.ui.state.live_slots import SCENE
from tagstudio.ui.state.session import Session
from tagstudio.ui.state.teacher import CORRECTION_S, CUE_S, TAKE_S, TRIES, TRY_S
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets.announce import announce
from tagstudio.ui.widgets.basics import button, check_box, column, label, named, row, shrinkable
from tagstudio.ui.widgets.label_entry import LabelEntry
from tagstudio.ui.widgets.table import SheetView
from tagstudio.ui.widgets.tabs import FlatTabs
from tagstudio.workflows.takes import Subject

_UNTICKED = "Unticked, as three scenes do best alone: only yours are named after Train."


class TeachPanel(QTabWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName("What to teach")
        FlatTabs(self)
        self.scenes, self.sounds = ScenesPage(session), SoundsPage(session)
        self.addTab(self.scenes, "Scenes")
        self.addTab(self.sounds, "Sounds")


class _Page(QWidget):
    """A name to type, a button that records, the list of recordings, and the correction."""

    def __init__(
        self, session: Session, subject: Subject, prompt: str, titles: tuple[str, str]
    ) -> None:
        super().__init__()
        self._teacher, self._live = teacher, live = session.teacher, session.live
        self._subject, self._titles = subject, titles
        self.name = LabelEntry(prompt, lambda: teacher.takes[subject])
        self.record = shrinkable(button("", self._press))
        self.progress = named(QProgressBar(maximum=100, textVisible=False), "Recorded so far")
        self.progress.setFixedHeight(8)
        self.refusal = shrinkable(label(wrap=True))
        self.refusal.setForegroundRole(QPalette.ColorRole.BrightText)
        self.table = SheetView(subject.value)
        self.table.horizontalHeader().setStretchLastSection(False)
        self.forget = shrinkable(button("", self._forget))
        self.correction = LabelEntry("That was wrong, it is…", self._known_scenes)
        hint = f"Enter keeps the last {CORRECTION_S} s as that scene, and retrains."
        self._correction_hint = shrinkable(label(hint, quiet=True, wrap=True))
        self.correction.entered.connect(teacher.correct)
        self.name.entered.connect(self._record)
        self.name.textChanged.connect(self._show_take)
        self.table.row_chosen.connect(
            lambda number: self.name.setText(list(teacher.takes[subject])[number])
        )
        live.updated.connect(self._show_take)
        for signal in (teacher.changed, live.state_changed, live.slots.changed):
            signal.connect(self._refresh_if_shown)

    def showEvent(self, event: QShowEvent) -> None:
        self._teacher.refresh()

    def _record(self, name: str) -> None:
        raise NotImplementedError

    def _known_scenes(self) -> list[str]:
        model = self._live.slots.models.get(SCENE)
        return [*self._teacher.scenes, *(model.labels if model else ())]

    def _press(self) -> None:
        if self._teacher.take:
            self._teacher.end_take()
        else:
            self._record(self.name.text())
            self.name.clear()

    def _forget(self) -> None:
        self._teacher.forget(self._subject, self.name.text())
        self.name.clear()

    def _refresh_if_shown(self) -> None:
        if self.isVisible():
            self._refresh()

    def _refresh(self) -> None:
        takes = self._teacher.takes[self._subject]
        self.table.show_sheet(Sheet(self._titles, [(name, len(takes[name])) for name in takes]))
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        if self._teacher.refusal not in ("", self.refusal.text()):
            announce(self, self._teacher.refusal, urgent=True)
        self.refusal.setText(self._teacher.refusal)
        self.refusal.setVisible(bool(self._teacher.refusal))
        self._show_take()

    def _show_take(self) -> None:
        take = self._teacher.take
        self.record.setEnabled(bool(take or self.name.text().strip()))
        self.forget.setEnabled(self.name.text() in self._teacher.takes[self._subject])


class ScenesPage(_Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session, Subject.SCENES, "Name a scene, like hall", ("Scene", "Takes"))
        teacher = self._teacher
        self.forget.setText("Remove Take")
        self.forget.setToolTip("The chosen scene's last take")
        self.beside = check_box(
            "Keep the ready scenes too", "Without this, only your own scenes are named."
        )
        self.train = shrinkable(button("Train", teacher.train, primary=True))
        self.untrained = shrinkable(label("The takes have changed. Press Train.", wrap=True))
        self.untrained.setForegroundRole(QPalette.ColorRole.BrightText)
        self.score = shrinkable(label(quiet=True, wrap=True))
        self.unticked = shrinkable(label(_UNTICKED, wrap=True))
        self.setLayout(
            column(
                self.name,
                self.record,
                self.progress,
                (self.table, 1),
                self.refusal,
                self.untrained,
                self.score,
                self.beside,
                self.unticked,
                row(self.forget, self.train, spacing=4),
                self.correction,
                self._correction_hint,
                margin=GAP // 2,
                spacing=6,
            )
        )
        self.beside.clicked.connect(teacher.set_beside_ready)

    def _record(self, name: str) -> None:
        self._teacher.record_take(name)

    def _refresh(self) -> None:
        super()._refresh()
        teacher = self._teacher
        self.beside.setChecked(teacher.beside_ready)
        self.train.setEnabled(teacher.can_train)
        self.untrained.setVisible(teacher.needs_training)
        needed = "a scene" if teacher.beside_ready else "two scenes or more"
        self.score.setText(
            teacher.score() if teacher.can_train else f"Record {needed}, then train."
        )
        if teacher.tick_went and teacher.needs_training and self.unticked.isHidden():
            announce(self, _UNTICKED)
        self.unticked.setVisible(teacher.tick_went)

    def _show_take(self) -> None:
        super()._show_take()
        take = None if self._teacher.tries else self._teacher.take
        self.record.setText(
            f"Recording, {TAKE_S - take.seconds:.0f} s Left" if take else f"Record {TAKE_S} Seconds"
        )
        self.progress.setValue(round(100 * take.seconds / TAKE_S) if take else 0)


class SoundsPage(_Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session, Subject.SOUNDS, "Name a sound, like clap", ("Sound", "Tries"))
        self.forget.setText("Remove Sound")
        self.correction.setPlaceholderText(prompt := "Wrong scene, it is…")
        self.correction.setAccessibleName(prompt)
        self.cue = shrinkable(label(scale=1.6, wrap=True))
        hint = (
            "For a clap, keys or a whistle. Make it once each time that it says Now. After the "
            "third try it shows under Sounds. If it is missed, record three more."
        )
        self.setLayout(
            column(
                self.name,
                self.record,
                self.progress,
                self.cue,
                (self.table, 1),
                self.refusal,
                self.forget,
                shrinkable(label(hint, quiet=True, wrap=True)),
                self.correction,
                self._correction_hint,
                margin=GAP // 2,
                spacing=6,
            )
        )

    def _record(self, name: str) -> None:
        self._teacher.record_tries(name)

    def _show_take(self) -> None:
        super()._show_take()
        take, tries = self._teacher.take, self._teacher.tries
        self.record.setText("Stop" if tries else "Record Three Tries")
        self.cue.setVisible(bool(take and tries))
        done = 0.0
        if take and tries:
            done = (tries.kept + take.seconds / TRY_S) / TRIES
            cue = "Wait…" if take.seconds < CUE_S else "Now!"
            self.cue.setText(f"{tries.sound}\n{tries.kept + 1} of {TRIES}: {cue}")
        self.progress.setValue(round(100 * done))
