"""Step through one species' detections by keyboard."""

from collections import Counter
from collections.abc import Mapping, Sequence, Sized
from datetime import timedelta
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractItemView, QDoubleSpinBox, QWidget

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.survey.queues import ORDERS
from tagstudio.survey.thresholds import LEAST_PER_BAND
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import colours, tint
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import action_button, boxed, column, label, named, row, shrinkable
from tagstudio.ui.widgets.label_chooser import LabelChooser
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.widgets.selection import SelectionLink
from tagstudio.ui.widgets.table import Index, Role, RowModel, RowTable
from tagstudio.ui.wording import clock, tooltip

_TITLES = ("Verdict", "Probability", "From", "To", "Site", "Clock", "Recording")


class _QueueModel(RowModel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._review, self._library = session.review, session.library
        self.items = self._review.queue.items

    def titles(self) -> Sequence[str]:
        return _TITLES

    def rows(self) -> Sized:
        return self.items

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        item = self.items[index.row()]
        if role == Role.ForegroundRole and index.column() == 0:
            return tint(
                colours().good if self._review.verdicts.on(item) == PRESENT else colours().bad, 1
            )
        if role != Role.DisplayRole or not (
            recording := self._library.recordings.get(item.recording_id)
        ):
            return None
        started = recording.place.started
        return (
            self._review.verdict_text(item),
            "" if item.probability is None else f"{item.probability:.2f}",
            clock(item.start_s, 1),
            clock(item.end_s, 1),
            recording.place.site,
            f"{started + timedelta(seconds=item.start_s):%Y-%m-%d %H:%M:%S}" if started else "",
            recording.name_with_folder,
        )[index.column()]


class QueuePane(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._review = review = session.review
        self.source = shrinkable(basics.combo("Whose detections"))
        self.species = shrinkable(basics.combo("Label to review"))
        self.order = shrinkable(
            basics.combo("Order", ((title, key) for key, title in ORDERS.items()))
        )
        for name, box in (("scan_id", self.source), ("label", self.species), ("order", self.order)):
            box.activated.connect(
                lambda _index, name=name, box=box: self._choose(name, box.currentData())
            )
        self.threshold = named(QDoubleSpinBox(maximum=1, singleStep=0.05, prefix="≥ "), "Threshold")
        self.threshold.setToolTip(tooltip("This label's threshold, which is stored in the model."))
        self.threshold.setKeyboardTracking(False)
        self.threshold.valueChanged.connect(review.set_threshold)
        self.model = _QueueModel(session)
        self.table = RowTable("Detections", self.model)
        self.table.setSortingEnabled(False)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.activated.connect(lambda index: review.go_to(index.row()))
        self._link = SelectionLink(
            self.table,
            lambda: range(len(self.model.items)),
            lambda rows: review.go_to(rows[0]) if rows else None,
        )
        self.other = LabelChooser(
            "It is… (R)",
            lambda: dict.fromkeys((*review.known_labels(), *session.boxes.known_labels())),
        )
        self.other.entered.connect(self._relabel)
        self.tally = label(quiet=True)

        self.precision = named(
            QDoubleSpinBox(minimum=0.5, maximum=0.99, singleStep=0.05), "Wanted precision"
        )
        self.precision.setValue(review.wanted_precision)
        self.precision.valueChanged.connect(review.suggest)
        self.advice = shrinkable(label(wrap=True))
        self.use = basics.button("Use It", self._use_suggestion)
        self._sampling = boxed(
            row(label("Precision"), self.precision, (self.advice, 1), self.use, spacing=4)
        )

        verdicts = (action_button(actions[f"review_{name}"]) for name in ("yes", "no", "unsure"))
        scan = basics.tool_button(actions["scan"])
        content = column(
            row(
                (self.source, 2),
                scan,
                (self.species, 3),
                self.threshold,
                (self.order, 3),
                spacing=4,
            ),
            (self.table, 1),
            self._sampling,
            row(*verdicts, (self.other, 1), self.tally, spacing=4),
            margin=4,
            spacing=4,
        )
        self._placeholder = Placeholder(
            boxed(content), action_button(actions["scan"], primary=True)
        )
        self.setLayout(column(self._placeholder))
        review.queue_changed.connect(self._show_queue)
        review.verdicts_changed.connect(self._show_verdicts)
        review.position_changed.connect(lambda: self._link.show([review.position]))
        review.suggestion_changed.connect(self._show_suggestion)
        self._show_queue()

    def give(self, verdict: int, other_label: str = "") -> None:
        self.table.setFocus()
        self._review.give(verdict, other_label)

    def ask_other_label(self) -> None:
        if not self._review.current_in_view:
            self._review.go_to(self._review.position)
        self.other.setFocus()

    def _relabel(self, text: str) -> None:
        self.give(ABSENT, text)

    def _choose(self, name: str, value: object) -> None:
        self._review.choose(**{name: value})
        self.table.setFocus()

    def _use_suggestion(self) -> None:
        if suggestion := self._review.suggestion:
            self._review.set_threshold(suggestion.threshold)

    def _show_queue(self) -> None:
        queue, choice = self._review.queue, self._review.queue.choice
        if not self.other.hasFocus():
            self.other.clear()
        self.model.beginResetModel()
        self.model.items = queue.items
        self.model.endResetModel()
        self.table.resizeColumnsToContents()
        hint = "Scan with the chosen model, or open BirdNET's results, to review them here."
        self._placeholder.say("" if queue.survey else hint)
        if queue.survey:
            basics.fill(self.source, ((scan.name, scan.id) for scan in queue.scans), choice.scan_id)
            basics.fill(
                self.species, ((name, name) for name in queue.survey.thresholds), choice.label
            )
            self.order.setCurrentIndex(self.order.findData(choice.order))
            with QSignalBlocker(self.threshold):
                self.threshold.setValue(queue.survey.thresholds.get(choice.label, 0))
        self._sampling.setVisible(choice.order == "sample")
        self.table.scrollTo(self.model.index(self._review.position, 0))
        self._link.show([self._review.position] if self._review.current_in_view else [])
        self._show_verdicts()
        self._show_suggestion()

    def _show_verdicts(self) -> None:
        said = Counter(map(self._review.verdicts.on, self.model.items))
        self.tally.setText(
            f"{said[PRESENT]} yes · {said[ABSENT]} no · {said[UNKNOWN]} unsure · "
            f"{said[None]:,} left"
        )
        self.table.resizeColumnToContents(0)
        self.table.viewport().update()

    def _show_suggestion(self) -> None:
        found = self._review.suggestion
        self.use.setEnabled(bool(found and found.reached))
        if not self._review.queue.items:
            self.advice.setText(
                "A sample needs detections in audio that the model was not trained on."
            )
            return
        if found is None:
            self.advice.setText(
                f"Review from the top. Each band of probability needs {LEAST_PER_BAND} verdicts."
            )
            return
        lead = "Suggested threshold" if found.reached else "Not reached. The best is"
        self.advice.setText(
            f"{lead} {found.threshold:.2f}: precision {found.precision:.2f} "
            f"(95% interval {found.interval[0]:.2f}–{found.interval[1]:.2f}), "
            f"from {found.reviewed} reviewed."
        )
