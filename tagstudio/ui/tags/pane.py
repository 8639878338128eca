"""The tags pane: the model's probabilities and the person's labels, with controls to edit them."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractItemView, QWidget

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.parts import Array
from tagstudio.pipeline.predict import was_trained_on
from tagstudio.project.recordings import Recording
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.session import Session
from tagstudio.ui.tags.arrangement import arranged, own_bars
from tagstudio.ui.tags.bars import Bar, BarList
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import boxed, column, row
from tagstudio.ui.widgets.label_entry import LabelEntry
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.wording import count, tooltip
from tagstudio.workflows.sites import is_field_recording

_ORDERS = (("Distinctive first", True), ("Probable first", False))
_EDIT_TITLES = {PRESENT: "Confirm", ABSENT: "Reject", UNKNOWN: "Clear"}


class TagsPane(QWidget):
    choice_changed = Signal(list)
    """The labels of the chosen bars"""

    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._library, self._tagger = session.library, session.tagger
        self._jobs, self._say = session.context.jobs, session.context.say
        self._survey = session.survey
        self._checking: Job | None = None
        self._seen_in_training = False
        self._chosen: list[str] = []
        self._collection_id = self._library.collection_id

        self.note = basics.shrinkable(basics.label(quiet=True, wrap=True))
        self._models_button = basics.action_button(actions["ready_models"], "Choose a Model…")
        self.order = basics.shrinkable(basics.combo("Order of tags", _ORDERS))
        self.order.activated.connect(lambda: self._tagger.set_distinctive(self.order.currentData()))
        self.whole = basics.check_box("All", "Show every tag of the model, not only the first few.")
        self.whole.toggled.connect(self._refresh)
        self._choices = boxed(row((self.order, 1), self.whole))
        self.bars = BarList("Tags")
        self.bars.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.bars.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        verdicts = [actions[name] for name in ("confirm", "reject", "clear_label")]
        self.bars.addActions([*verdicts, actions["show_like_label"], actions["tag_as_column"]])
        self.bars.selectionModel().selectionChanged.connect(self._note_choice)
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

        buttons = [basics.shrinkable(basics.action_button(a, a.iconText())) for a in verdicts]
        teaching = [
            (basics.shrinkable(basics.action_button(actions[name], text)), len(text))
            for name, text in (("queue", "What to Label"), ("retrain", "Retrain"))
        ]
        content = column(
            self._choices,
            (self.bars, 1),
            self.note,  # below the bars, which then stay put from one recording to the next
            self._models_button,
            row(*buttons, spacing=4),
            self.entry,
            self.complete,
            row(*teaching, spacing=4),
            spacing=6,
        )
        self._placeholder = Placeholder(boxed(content))
        self.setLayout(column(self._placeholder, margin=GAP // 2))
        self._library.collections_changed.connect(self._follow_collection)
        self._tagger.models_changed.connect(self._follow_model)
        self._library.labels_changed.connect(self._refresh)
        self._tagger.scores_changed.connect(self._refresh)
        self._survey.detections_changed.connect(self._refresh)
        self._library.selection_changed.connect(self._check_training_data)
        self._tagger.models_changed.connect(self._check_training_data)

    def give_verdict(self, verdict: int) -> None:
        if not (labels := self.bars.selected_labels()):
            self._say("No tag is chosen, so nothing was recorded. Click a bar in Tags first.")
            return
        self._library.give_verdict(labels, verdict, f"{_EDIT_TITLES[verdict]} {', '.join(labels)}")

    def show_recordings(self) -> None:
        for label in self.bars.selected_labels()[:1]:
            self._tagger.show_recordings(label)

    def _note_choice(self) -> None:
        """Qt does not call this when the bars are replaced, so the choice outlasts them."""
        self._choose(self.bars.selected_labels())

    def _choose(self, labels: list[str]) -> None:
        self._chosen = labels
        self.choice_changed.emit(labels)

    def _follow_collection(self) -> None:
        """Another project begins with no collection, so this sees that change too."""
        if self._collection_id != self._library.collection_id:
            self._collection_id = self._library.collection_id
            self.bars.bar_model.show_bars([])
            self._choose([])
            self.entry.setText("")

    def _follow_model(self) -> None:
        """A tag of an earlier model stays chosen only if this one, or a recording, has it."""
        tagger = self._tagger
        loading = tagger.entry and not tagger.model
        if not loading and (gone := set(self._chosen).difference(tagger.labels)):
            gone -= self._library.vocabulary()
            self._choose([name for name in self._chosen if name not in gone])

    def _toggle_complete(self) -> None:
        selected = self._library.selected
        self._library.mark_complete(selected, not all(r.labels.complete for r in selected))

    def _check_training_data(self) -> None:
        self._seen_in_training = False
        if self._checking:
            self._checking.cancel()
        if (current := self._library.current) and (model := self._tagger.model):
            self._checking = self._jobs.start(
                lambda _progress: was_trained_on(model, current.path),
                self._checked,
                lane=Lane.AFTER_VIEW,
            )
        self._refresh()

    def _checked(self, seen: bool) -> None:
        self._seen_in_training = seen
        self._refresh()

    def _refresh(self) -> None:
        selected, model = self._library.selected, self._tagger.model
        self._placeholder.say("" if selected else "Select a recording to see and edit its tags.")
        if not selected:
            self.bars.bar_model.show_bars([])
            return
        chosen = self._chosen
        own, scores = own_bars([each.labels for each in selected], chosen), self._scores(selected)
        unfamiliar = len(selected) == 1 and self._is_unfamiliar(selected[0])
        bars = list(own.values())
        if model and scores is not None and (self.whole.isChecked() or not unfamiliar):
            order = self._tagger.prominence(scores)
            if entry := self._tagger.entry:
                model = self._survey.with_thresholds(entry.id, model)
            bars = arranged(own, model, scores, order, whole=self.whole.isChecked())
        self._show_bars(bars, chosen)
        self.note.setText(note := self._note(selected, unfamiliar))
        self.note.setVisible(bool(note))
        self._choices.setVisible(model is not None)
        self.order.setVisible(bool(model and model.has_style_tags))
        self.order.setCurrentIndex(self.order.findData(self._tagger.distinctive))
        self._models_button.setVisible(
            self._tagger.entry is None or unfamiliar or self._tagger.leaves_out(selected[0])
        )
        complete = sum(recording.labels.complete for recording in selected)
        self.complete.setCheckState(Qt.CheckState(bool(complete) + (complete == len(selected))))

    def _show_bars(self, bars: list[Bar], chosen: list[str]) -> None:
        """The chosen tags stay chosen, so that one key judges the same tag song after song."""
        self.bars.bar_model.show_bars(bars)
        for number, bar in enumerate(bars):
            if bar.label in chosen and not bar.heading:
                flag = QItemSelectionModel.SelectionFlag.Select
                self.bars.selectionModel().setCurrentIndex(self.bars.bar_model.index(number), flag)

    def _scores(self, selected: list[Recording]) -> Array | None:
        table = self._tagger.scores
        rows = table.scored & np.isin(table.ids, [recording.id for recording in selected])
        if rows.any():
            return table.matrix[rows].mean(axis=0)
        guess = self._tagger.provisional.get(selected[0].id)
        return guess.pooled if guess else None

    def _is_unfamiliar(self, recording: Recording) -> bool:
        if recording.id in self._tagger.scores:
            return recording.id in self._tagger.scores.unfamiliar
        guess = self._tagger.provisional.get(recording.id)
        return bool(guess and guess.unfamiliar)

    def _note(self, selected: list[Recording], unfamiliar: bool) -> str:
        recording, entry, model = selected[0], self._tagger.entry, self._tagger.model
        if len(selected) > 1:
            bars = " Bars show their mean." if model else ""
            return f"Edits apply to {count(len(selected), 'recording')}.{bars}"
        if is_field_recording(recording) and (entry is None or self._tagger.picked):
            return "Choose a model of species, such as birdnet, or train one."
        if entry is None:
            return "Choose or train a model to see how probable each tag is."
        if problem := recording.error or self._tagger.failures.get(recording.id):
            return problem
        if model is None or recording.id not in self._tagger.scores:
            return "Listening…"
        if caveat := model.caveat(recording.rate_hz, unfamiliar):
            return caveat
        if self._seen_in_training:
            return "The model was trained on this recording, so it is surer than it would be."
        return f"Tagged by {entry.name}, picked to suit your audio." if self._tagger.picked else ""
