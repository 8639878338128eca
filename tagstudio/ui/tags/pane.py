"""The selection's tags: what the model says, what the person said, and the means to correct it."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractItemView, QWidget

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.project.recordings import Recording
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.session import Session
from tagstudio.ui.tags.bars import MIXED, Bar, BarList
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import boxed, column, row
from tagstudio.ui.widgets.label_entry import LabelEntry
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.wording import count, tooltip
from tagstudio.workflows.predict import was_trained_on

_EDIT_TITLES = {PRESENT: "Confirm", ABSENT: "Reject", UNKNOWN: "Clear"}


class TagsPane(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._library, self._tagger = session.library, session.tagger
        self._jobs = session.context.jobs
        self._checking: Job | None = None
        self._seen_in_training = False

        self.note = basics.label(quiet=True, wrap=True)
        self._train_button = basics.action_button(actions["show_train"], "Train a Model…")
        self.bars = BarList("Tags")
        self.bars.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.bars.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        verdicts = [actions[name] for name in ("confirm", "reject", "clear_label")]
        self.bars.addActions([*verdicts, actions["show_like_label"]])
        self.bars.activated.connect(self.show_recordings)
        self.entry = LabelEntry("Add a label", session.boxes.known_labels)
        self.entry.setToolTip(tooltip("For every selected recording. Separate labels with ;"))
        self.entry.entered.connect(
            lambda text: self._library.add_labels(text, session.boxes.known_labels())
        )
        self.complete = basics.check_box(
            "No other label applies",
            "Labels that you have not given then count as absent, rather than unknown.",
        )
        self.complete.clicked.connect(self._toggle_complete)

        buttons = [basics.yielding(basics.action_button(a, a.iconText())) for a in verdicts]
        content = column(
            self.note,
            self._train_button,
            (self.bars, 1),
            row(*buttons, spacing=4),
            self.entry,
            self.complete,
            spacing=6,
        )
        self._placeholder = Placeholder(boxed(content))
        self.setLayout(column(self._placeholder, margin=GAP // 2))
        self._library.labels_changed.connect(self._refresh)
        self._tagger.scores_changed.connect(self._refresh)
        self._library.selection_changed.connect(self._look_again)
        self._tagger.models_changed.connect(self._look_again)

    def give_verdict(self, verdict: int) -> None:
        labels = self.bars.selected_labels()
        self._library.give_verdict(labels, verdict, f"{_EDIT_TITLES[verdict]} {', '.join(labels)}")

    def show_recordings(self) -> None:
        for label in self.bars.selected_labels()[:1]:
            self._tagger.show_recordings(label)

    def _toggle_complete(self) -> None:
        selected = self._library.selected
        self._library.mark_complete(selected, not all(r.labels.complete for r in selected))

    def _look_again(self) -> None:
        self._seen_in_training = False
        if self._checking:
            self._checking.cancel()
        if (current := self._library.current) and (model := self._tagger.model):
            self._checking = self._jobs.start(
                lambda _progress: was_trained_on(model, current.path), self._checked
            )
        self._refresh()

    def _checked(self, seen: bool) -> None:
        self._seen_in_training = seen
        self._refresh()

    def _refresh(self) -> None:
        selected = self._library.selected
        self._placeholder.say("" if selected else "Select a recording to see and edit its tags.")
        if not selected:
            self.bars.bar_model.show_bars([])
            return
        chosen = self.bars.selected_labels()
        self.bars.bar_model.show_bars(bars := self._bars(selected))
        for number, bar in enumerate(bars):
            if bar.label in chosen:
                flag = QItemSelectionModel.SelectionFlag.Select
                self.bars.selectionModel().setCurrentIndex(self.bars.bar_model.index(number), flag)
        self.note.setText(note := self._note(selected))
        self.note.setVisible(bool(note))
        self._train_button.setVisible(not self._tagger.entries)
        complete = sum(recording.labels.complete for recording in selected)
        self.complete.setCheckState(Qt.CheckState(bool(complete) + (complete == len(selected))))

    def _bars(self, selected: list[Recording]) -> list[Bar]:
        """The person's labels that the model lacks, then the model's, most probable first."""
        present = Counter(name for r in selected for name in r.labels.present)
        absent = Counter(name for r in selected for name in r.labels.absent)

        def verdict(name: str) -> int:
            if present[name]:
                return PRESENT if present[name] == len(selected) else MIXED
            return ABSENT if absent[name] == len(selected) else UNKNOWN

        bars, model = [], self._tagger.model
        scored = [self._tagger.scores[r.id] for r in selected if r.id in self._tagger.scores]
        if model and scored:
            mean = np.mean(scored, axis=0)
            for rank, index in enumerate(np.argsort(-mean, kind="stable")):
                name, probability = model.labels[index], float(mean[index])
                threshold = None if model.single_label else float(model.thresholds[index])
                predicted = rank == 0 if threshold is None else probability >= threshold
                bars.append(Bar(name, probability, threshold, verdict(name), predicted))
        others = sorted({*present, *absent} - {bar.label for bar in bars})
        return [*(Bar(name, None, None, verdict(name)) for name in others), *bars]

    def _note(self, selected: list[Recording]) -> str:
        recording, model = selected[0], self._tagger.model
        if len(selected) > 1:
            bars = " Bars show their mean." if model else ""
            return f"Edits apply to {count(len(selected), 'recording')}.{bars}"
        if self._tagger.entry is None:
            return "Choose or train a model to see how probable each tag is."
        if problem := recording.error or self._tagger.failures.get(recording.id):
            return problem
        if model is None or recording.id not in self._tagger.scores:
            return "Listening…"
        seen = "The model was trained on this recording, so it is surer than it would be."
        return model.caveat(recording.rate_hz) or (seen if self._seen_in_training else "")
