"""The recording's tags over time, and the passages that a person has tagged in it."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from tagstudio.dataset import split_category
from tagstudio.models.top_tags import telling_order
from tagstudio.project.boxes import Box
from tagstudio.ui.browse.strips import Strip, Strips
from tagstudio.ui.browse.timeline_feed import TimelineFeed
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP
from tagstudio.ui.viewer.spectrogram import SpectrogramView
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import boxed, column, row
from tagstudio.ui.widgets.elided import ElidedLabel
from tagstudio.ui.widgets.label_entry import LabelEntry
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.wording import clock

_HINT = "Yellow is probable · Click a name to hear it · Drag to tag a passage"
_MOST_TAGS = 100


class Taggram(QWidget):
    def __init__(
        self,
        session: Session,
        actions: Mapping[str, QAction],
        picture: SpectrogramView,
        feed: TimelineFeed,
    ) -> None:
        super().__init__()
        self._session, self._picture, self._feed = session, picture, feed
        self._tagger, self._player, self._boxes = session.tagger, session.player, session.boxes
        self._passages: list[list[Box]] = []
        self._columns: list[int] = []
        self.chosen_labels: list[str] = []
        """Shown first, whatever their scores"""

        self.strips = Strips("Taggram", picture, session.player)
        self._scroller = basics.scrolling(column(self.strips))
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.category = basics.combo("Which tags to show")
        self.category.setSizeAdjustPolicy(self.category.SizeAdjustPolicy.AdjustToContents)
        self.hint = ElidedLabel(_HINT, quiet=True)
        self.range_label = basics.label()
        self.entry = LabelEntry("Tag this passage", self._boxes.known_labels)
        self.remove = basics.button("Remove Tag", self._boxes.delete)
        like = basics.action_button(actions["like_passage"], "Find Like This")
        export = basics.action_button(actions["export_annotations"], "Export…")
        self._passage_bar = boxed(
            row(self.range_label, (self.entry, 1), self.remove, like, export, spacing=4)
        )
        self._hint_bar = boxed(row((self.hint, 1), self.category))
        for bar in (self._hint_bar, self._passage_bar):  # they take turns, and the rows stay
            bar.setFixedHeight(self._passage_bar.sizeHint().height())
        self._placeholder = Placeholder(
            self._scroller, basics.action_button(actions["ready_models"], "Choose a Model…")
        )
        self.setLayout(
            column(
                (self._placeholder, 1),
                self._hint_bar,
                self._passage_bar,
                margin=GAP // 2,
                spacing=2,
            )
        )

        self.entry.entered.connect(self._boxes.tag_passage)
        self.strips.row_chosen.connect(self._play_row)
        self.strips.pointed.connect(self._show_hint)
        self.strips.current_moved.connect(self._scroll_to)
        self._tagger.models_changed.connect(self._list_categories)
        self._list_categories()
        for signal in (
            feed.changed,
            self.category.activated,
            self._boxes.changed,
            self._boxes.selection_changed,
            self._player.state_changed,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def show_labels(self, labels: list[str]) -> None:
        self.chosen_labels = labels
        self._scroller.ensureVisible(0, 0)
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._feed.set_watching(self, True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._feed.set_watching(self, False)

    def _scroll_to(self, area: QRectF) -> None:
        self._scroller.ensureVisible(0, round(area.center().y()), 0, round(area.height() / 2))

    def _list_categories(self) -> None:
        found = sorted({split_category(label)[0] for label in self._tagger.labels} - {""})
        choices = [("All tags", ""), *((name.capitalize(), name) for name in found)]
        basics.fill(self.category, choices, self.category.currentData())
        self.category.setVisible(len(found) > 1)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        by_label: dict[str, list[Box]] = {}
        for box in self._boxes.in_view.values():
            if box.segment.label and box.segment.high_hz is None:
                by_label.setdefault(box.segment.label, []).append(box)
        self._passages = list(by_label.values())
        strips = [*map(_passage_strip, self._passages), *self._tag_strips()]
        self.strips.show_strips(strips)
        self._show_hint("")
        self._placeholder.say(
            "" if strips else self._why_empty(), buttons=self._tagger.entry is None
        )
        range_s = self._player.range_s
        self._passage_bar.setVisible(range_s is not None)
        self._hint_bar.setVisible(range_s is None and bool(strips))
        if range_s:
            self.range_label.setText(f"{clock(range_s[0], 1)}–{clock(range_s[1], 1)}")
            chosen = (self._boxes.in_view.get(id_) for id_ in self._boxes.selection)
            self.remove.setVisible(
                any(b and (b.segment.start_s, b.segment.end_s) == range_s for b in chosen)
            )

    def _show_hint(self, reading: str) -> None:
        self.hint.setText(reading or self._feed.note or _HINT)

    def _why_empty(self) -> str:
        current = self._session.library.current
        if self._tagger.entry is None:
            return "With a model, the recording's tags appear here over time."
        if not current or self._player.file_problem or current.id in self._tagger.failures:
            return "Select a recording to see its tags over time."
        if current.id in self._tagger.scores.unfamiliar:
            return "This is unlike what the model was trained on."
        return self._feed.problem or "Listening…"

    def _tag_strips(self) -> list[Strip]:
        model, timeline = self._tagger.model, self._feed.timeline
        current, scores, self._columns = self._session.library.current, self._tagger.scores, []
        if not (model and timeline and current):
            return []
        if current.id in scores.unfamiliar and not self.chosen_labels:
            return []
        overall, category = scores[current.id], self.category.currentData()
        order = telling_order(model, timeline.probabilities, distinctive=self._tagger.distinctive)
        listed = (i for i in order if category in ("", split_category(model.labels[i])[0]))
        chosen = (model.labels.index(name) for name in self.chosen_labels if name in model.labels)
        self._columns = list(dict.fromkeys([*chosen, *listed]))[:_MOST_TAGS]
        edges_s = timeline.edges_s
        return [
            Strip(
                model.display_name(model.labels[i]),
                f"{overall[i]:.2f}",
                edges_s,
                timeline.probabilities[:, i],
            )
            for i in self._columns
        ]

    def _play_row(self, number: int) -> None:
        """Play a tag's strongest window, or the next of a person's passages."""
        if number < len(self._passages):
            boxes = self._passages[number]
            after_s = self._player.range_s[0] if self._player.range_s else -1.0
            box = next((box for box in boxes if box.segment.start_s > after_s), boxes[0])
            self._boxes.select([box.id])
            start_s, end_s = box.segment.start_s, box.segment.end_s
        elif timeline := self._feed.timeline:
            strongest = timeline.probabilities[
                :, self._columns[number - len(self._passages)]
            ].argmax()
            start_s, end_s = timeline.spans_s[strongest].tolist()
        else:
            return
        self._player.mark((start_s, end_s))
        left_s, right_s = self._picture.span_s
        if not left_s <= start_s <= right_s:
            self._picture.bring_into_view(start_s, end_s)
        self._player.play(start_s)


def _passage_strip(boxes: list[Box]) -> Strip:
    spans_s = np.array([(box.segment.start_s, box.segment.end_s) for box in boxes])
    edges_s = np.unique(spans_s)
    begun = np.searchsorted(np.sort(spans_s[:, 0]), edges_s[:-1], "right")
    ended = np.searchsorted(np.sort(spans_s[:, 1]), edges_s[:-1], "right")
    return Strip(boxes[0].segment.label, "yours", edges_s, (begun > ended).astype(float))
