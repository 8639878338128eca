"""Review detections in a grid, a page at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QApplication, QTabBar, QWidget

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.species import common_name
from tagstudio.survey.detections import NO_DETECTIONS, Detection, Detections
from tagstudio.survey.queues import ORDERS, PRESENCE, Scope
from tagstudio.survey.thresholds import LEAST_PER_BAND
from tagstudio.ui.review.captions import day_text, moment_of, site_and_time
from tagstudio.ui.review.detected_pane import NO_SOURCE, READING, source_buttons
from tagstudio.ui.review.threshold_box import ThresholdBox
from tagstudio.ui.state.review import segment_of
from tagstudio.ui.state.session import Session
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import action_button, boxed, column, label, named, row, shrinkable
from tagstudio.ui.widgets.elided import ElidedLabel
from tagstudio.ui.widgets.fitting import snug
from tagstudio.ui.widgets.grid_model import GridItem
from tagstudio.ui.widgets.label_chooser import LabelChooser
from tagstudio.ui.widgets.numbers import NumberBox
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.widgets.spectrogram_grid import SpectrogramGrid
from tagstudio.ui.wording import clock, menu_text, tooltip
from tagstudio.workflows.review import labels_instead

_NOTHING = {
    "sample": "A sample needs detections in audio that the model was not trained on.",
    "empty": "It was detected everywhere.",
    **dict.fromkeys(PRESENCE, "Nothing is left: each is confirmed, or has no more detections."),
}


class QueuePane(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._state, self._review = state, review = session.survey, session.review
        self._library = session.library
        self._first, self._page = 0, NO_DETECTIONS
        """The page on show, and its first position in the queue"""
        self._entries: object = None
        self.grid = grid = SpectrogramGrid("Detections", session.context.jobs, unsure=True)
        self.source = shrinkable(basics.combo("Whose detections"))
        self.species = shrinkable(basics.combo("Species to review"))
        self.order = shrinkable(
            basics.combo("Order", ((title, key) for key, title in ORDERS.items()))
        )
        self.threshold = ThresholdBox(state, "Threshold")
        self.scope = basics.button("", review.choose)
        self.other = LabelChooser(
            "It is… (R)",
            lambda: dict.fromkeys((*review.known_labels(), *session.boxes.known_labels())),
        )
        self.tally = ElidedLabel(quiet=True)
        self.all_yes, self.all_no, self.back, self.on = grid.page_buttons()

        self.precision = named(
            NumberBox(minimum=0.5, maximum=0.99, singleStep=0.05), "Wanted precision"
        )
        self.precision.setValue(review.wanted_precision)
        self.advice = shrinkable(label(wrap=True))
        self.advice.setMinimumHeight(2 * self.fontMetrics().lineSpacing())  # so the grid stays put
        self.use = basics.button("Use It", self._use_suggestion)
        self._sampling = boxed(
            row(label("Precision"), self.precision, (self.advice, 1), snug(self.use), spacing=4)
        )

        self._nothing = Placeholder(grid)
        choices = ((self.source, 2), (self.species, 3), self.threshold, (self.order, 3), self.scope)
        unsure = snug(action_button(actions["review_unsure"]))
        paging = (self.all_yes, self.all_no, self.back, self.on)
        content = column(
            row(*choices, spacing=4),
            (self._nothing, 1),
            self._sampling,
            row((self.other, 1), unsure, (self.tally, 2), *paging, spacing=4),
            margin=3,
            spacing=3,
        )
        self._placeholder = Placeholder(boxed(content), *source_buttons(actions))
        self.setLayout(column(self._placeholder))

        self.source.activated.connect(lambda: self._choose(scan_id=self.source.currentData()))
        self.species.activated.connect(lambda: self._choose(label=self.species.currentData()))
        self.order.activated.connect(lambda: self._choose(order=self.order.currentData()))
        self.other.entered.connect(self._relabel)
        self.precision.valueChanged.connect(review.suggest)
        grid.capacity_changed.connect(self._refresh)
        grid.chosen.connect(lambda place, play: review.go_to(self._first + place, play))
        grid.settled.connect(lambda place, again: review.follow(self._first + place, again))
        grid.judged.connect(self._judge)
        grid.turned.connect(self._turn)
        review.queue_changed.connect(self._refresh)
        review.suggestion_changed.connect(self._show_suggestion)
        state.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        if not isinstance(QApplication.focusWidget(), QTabBar):  # the arrows are changing tabs
            self.grid.setFocus()

    def ask_other_label(self) -> None:
        self.other.setFocus()

    def _relabel(self, text: str) -> None:
        self.grid.setFocus()
        if rows := self.grid.chosen_rows():
            self._judge(rows, ABSENT, text, onwards=True)

    def _judge(
        self,
        rows: Sequence[int],
        verdict: int | None,
        true_label: str = "",
        *,
        onwards: bool = False,
    ) -> None:
        """A key moves on to the next item and plays it. A finished page gives way to the next."""
        review, first, moved_to = self._review, self._first, self.grid.currentIndex().row()
        onwards |= moved_to not in rows
        review.position = first + rows[-1]
        if not review.give(self._page[np.array(rows)], verdict, true_label) or verdict is None:
            return
        left = [self._first + place for place in self.grid.open_rows()]
        if left and onwards:
            following: int | None = next((p for p in left if p > review.position), left[0])
        else:
            following = None if left else review.queue.next_open(self._first + len(self._page))
        if following is not None:
            review.go_to(following, play=len(rows) == 1)

    def _turn(self, step: int) -> None:
        if 0 <= (first := self._first + step * self.grid.capacity) < len(self._review.queue.items):
            following = self._review.queue.next_open(first)
            on_page = following is not None and first <= following < first + self.grid.capacity
            self._review.go_to(following or 0 if on_page else first)

    def _choose(self, **change: object) -> None:
        self._review.choose(self._review.queue.scope if "order" in change else None, **change)
        self.grid.setFocus()

    def _use_suggestion(self) -> None:
        if (suggestion := self._review.suggestion) and (item := self._review.current):
            self._state.set_threshold(item.label, suggestion.threshold)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        state, queue = self._state, self._review.queue
        self._placeholder.say(
            "" if state.survey else READING if state.loading else NO_SOURCE,
            buttons=not state.loading,
        )
        nothing = _NOTHING.get(queue.choice.order, "No detection reaches the threshold.")
        focused = self.grid.hasFocus()
        self._nothing.say("" if len(queue.items) else nothing if queue.choice.scan_id else READING)
        if focused and not len(queue.items):
            self._nothing.setFocus()  # or the next key would be typed into a field
        self._sampling.setVisible(queue.choice.order == "sample")
        self._show_choice()
        self._show_page()
        self._show_suggestion()

    def _show_choice(self) -> None:
        survey, queue = self._state.survey, self._review.queue
        if not (survey and survey.scan):
            return
        choice, detected = queue.choice, self._state.detected
        self.order.setCurrentIndex(self.order.findData(choice.order))
        self.threshold.show_label(choice.label)
        self.scope.setVisible(queue.scope is not None)
        scope = queue.scope or Scope()
        self.scope.setToolTip(tooltip(f"Only {scope}. Click to review everywhere again."))
        self.scope.setAccessibleName(f"Review everywhere, not only {scope}")
        metrics = self.fontMetrics()
        text = str(replace(scope, labels=tuple(map(common_name, scope.labels))))
        self.scope.setText(
            menu_text(metrics.elidedText(text, Qt.TextElideMode.ElideRight, 150)) + " ✕"
        )
        counts = {each.label: each.count for each in detected}
        # Only a search for what was missed has any use for a label that has no windows.
        others = survey.labels if choice.order == "empty" else [*survey.by_label, choice.label]
        entries = [
            ("All species", ""),
            *((f"{common_name(name)} ({number:,})", name) for name, number in counts.items()),
            *(
                (f"{common_name(name)} (0)", name)
                for name in dict.fromkeys(others)
                if name and name not in counts
            ),
        ]
        sources = [(scan.name, scan.id) for scan in self._state.scans]
        if (shown := (entries, choice.label, sources, survey.scan.id)) != self._entries:
            self._entries = shown
            basics.fill(self.species, entries, choice.label)
            basics.fill(self.source, sources, survey.scan.id)
            self.source.setVisible(len(sources) > 1)

    def _show_page(self) -> None:
        queue, size = self._review.queue, self.grid.capacity
        position = min(self._review.position, max(len(queue.items) - 1, 0))
        self._first = first = position // size * size
        self._page = queue.items[first : first + size]
        self._review.page_end = first + size
        cells = self._cells(queue.items[first : first + 2 * size])
        for place in (p - first for p in queue.spare if first <= p < first + len(cells)):
            details = f"{cells[place].details}\nIt is confirmed there already."
            cells[place] = replace(
                cells[place], spare=True, faint=True, note="Not needed now", details=details
            )
        self.grid.show_items(cells[:size], cells[size:], current=position - first)
        yes, no, unsure = (
            int((queue.items.verdict == v).sum()) for v in (PRESENT, ABSENT, UNKNOWN)
        )
        left = len(queue.open_positions())
        parts = (f"{yes:,} yes", f"{no:,} no", f"{unsure:,} unsure" * bool(unsure))
        self.tally.setText(" · ".join(filter(None, (*parts, f"{left + queue.more:,} left"))))
        self.back.setEnabled(first > 0)
        self.on.setEnabled(first + size < len(queue.items))

    def _cells(self, items: Detections) -> list[GridItem]:
        instead = labels_instead(items, self._state.verdicts)
        return [self._cell(*pair) for pair in zip(items, instead, strict=True)]

    def _cell(self, item: Detection, instead: Sequence[str]) -> GridItem:
        badge = "" if item.probability is None else f"{item.probability:.2f}"
        name = " → ".join(filter(None, (item.label, ", ".join(instead))))
        short = "→ " * bool(instead) + ", ".join(map(common_name, instead or [item.label]))
        cell = GridItem(Path(), segment_of(item), short, item.verdict, badge)
        if not (recording := self._library.recordings.get(item.recording_id)):
            return cell
        moment = moment_of(recording, item.start_s)
        where = recording.place.site or recording.display_name
        day = day_text(moment) if moment else clock(item.start_s)
        details = (
            f"{name}, score {badge}" if badge else name,
            site_and_time(recording, item.start_s),
            f"{recording.name_with_folder}, {clock(item.start_s, 1)} to {clock(item.end_s, 1)}",
        )
        cell = replace(cell, path=recording.path, details="\n".join(filter(None, details)))
        if instead or not self._review.queue.choice.label:
            return replace(cell, note=f"{where} · {day}")
        return replace(cell, caption=where, note=f"{day} {moment:%H:%M}" if moment else day)

    def _show_suggestion(self) -> None:
        found, item = self._review.suggestion, self._review.current
        self.use.setEnabled(bool(found and found.reached))
        of_all = not self._review.queue.choice.label
        name = f"{common_name(item.label)}: " if item and of_all else ""
        if found is None:
            self.advice.setText(
                f"{name}Review from the start. Each band of scores needs {LEAST_PER_BAND} verdicts."
            )
            return
        lead = "Suggested threshold" if found.reached else "Not reached. The best is"
        self.advice.setText(
            f"{name}{lead} {found.threshold:.2f}: precision {found.precision:.2f} "
            f"(95% interval {found.interval[0]:.2f}–{found.interval[1]:.2f}), "
            f"from {found.reviewed} reviewed."
        )
