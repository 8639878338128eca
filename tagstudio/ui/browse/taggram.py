"""The recording's tags over time, and the passages that a person has tagged in it."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from tagstudio.pipeline.timeline import Timeline, follow
from tagstudio.project.boxes import Box
from tagstudio.ui.browse.strips import Strip, Strips
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP
from tagstudio.ui.viewer.spectrogram import SpectrogramView
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import boxed, column, row, shrinkable
from tagstudio.ui.widgets.label_entry import LabelEntry
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.wording import clock

_HINT = "Yellow is probable · Click a name to hear it at its strongest · Drag to tag a passage"


class Taggram(QWidget):
    def __init__(
        self, session: Session, actions: Mapping[str, QAction], picture: SpectrogramView
    ) -> None:
        super().__init__()
        self._session, self._picture = session, picture
        self._tagger, self._player, self._boxes = session.tagger, session.player, session.boxes
        self.timeline: Timeline | None = None
        self._problem = ""
        self._heard: tuple[object, ...] = ()
        self._hearing: Job | None = None
        self._passages: list[list[Box]] = []
        self._columns: list[int] = []
        self.chosen_labels: list[str] = []
        """Shown first, whatever their scores"""

        self.strips = Strips("Taggram", picture, session.player)
        # Queued, since refreshing may itself show the strips and so give them their size.
        self.strips.resized.connect(self._refresh, Qt.ConnectionType.QueuedConnection)
        self.hint = shrinkable(basics.label(_HINT, quiet=True))
        self.range_label = basics.label()
        self.entry = LabelEntry("Tag this passage", self._boxes.known_labels)
        self.remove = basics.button("Remove Tag", self._boxes.delete)
        like = basics.action_button(actions["like_passage"], "Find Like This")
        export = basics.action_button(actions["export_annotations"], "Export…")
        self._passage_bar = boxed(
            row(self.range_label, (self.entry, 1), self.remove, like, export, spacing=4)
        )
        self._placeholder = Placeholder(
            self.strips, basics.action_button(actions["ready_models"], "Choose a Model…")
        )
        self.setLayout(
            column((self._placeholder, 1), self.hint, self._passage_bar, margin=GAP // 2, spacing=2)
        )

        self.entry.entered.connect(self._boxes.tag_passage)
        self.strips.row_chosen.connect(self._play_row)
        self.strips.pointed.connect(lambda text: self.hint.setText(text or _HINT))
        for signal in (
            self._player.audio_changed,
            self._tagger.models_changed,
            self._tagger.scores_changed,
        ):
            signal.connect(self._follow)
        for signal in (
            self._boxes.changed,
            self._boxes.selection_changed,
            self._player.state_changed,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def show_labels(self, labels: list[str]) -> None:
        self.chosen_labels = labels
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._hearing in self._session.context.jobs.active:
            self._hearing.cancel()
            self._heard = ()

    def _follow(self) -> None:
        """Start the timeline after the recording's tags, which compute half of its windows."""
        model, path, current = self._tagger.model, self._player.path, self._session.library.current
        tagged = bool(current and current.id in self._tagger.scores and self._player.info)
        wanted = (self._tagger.entry, model is None, path, self._player.modified_ns, tagged)
        if wanted != self._heard and self.isVisible():
            self._heard, self.timeline, self._problem = wanted, None, ""
            if self._hearing:
                self._hearing.cancel()
            if model and path and tagged:
                work, jobs = partial(follow, model, path), self._session.context.jobs
                self._hearing = jobs.start(
                    work, lane=Lane.AFTER_VIEW, on_event=self._arrived, on_error=self._failed
                )
        self._refresh()

    def _arrived(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self._refresh()

    def _failed(self, error: Exception) -> None:
        self._problem = self._session.context.explain(error)
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        by_label: dict[str, list[Box]] = {}
        for box in self._boxes.in_view.values():
            if box.segment.label and box.segment.high_hz is None:
                by_label.setdefault(box.segment.label, []).append(box)
        self._passages = list(by_label.values())[: max(self.strips.room // 2, 1)]
        strips = [*map(_passage_strip, self._passages), *self._tag_strips()]
        self.strips.show_strips(strips)
        self._placeholder.say(
            "" if strips else self._why_empty(), buttons=self._tagger.entry is None
        )
        range_s = self._player.range_s
        self._passage_bar.setVisible(range_s is not None)
        self.hint.setVisible(range_s is None and bool(strips))
        if range_s:
            self.range_label.setText(f"{clock(range_s[0], 1)}–{clock(range_s[1], 1)}")
            chosen = (self._boxes.in_view.get(id_) for id_ in self._boxes.selection)
            self.remove.setVisible(
                any(b and (b.segment.start_s, b.segment.end_s) == range_s for b in chosen)
            )

    def _why_empty(self) -> str:
        current = self._session.library.current
        if self._tagger.entry is None:
            return "With a model, the recording's tags appear here over time."
        if not current or self._player.file_problem or current.id in self._tagger.failures:
            return "Select a recording to see its tags over time."
        if current.id in self._tagger.scores.unfamiliar:
            return "This is unlike what the model was trained on."
        return self._problem or "Listening…"

    def _tag_strips(self) -> list[Strip]:
        model, timeline, current = self._tagger.model, self.timeline, self._session.library.current
        scores, self._columns = self._tagger.scores, []
        if not (
            model
            and timeline
            and current
            and current.id in scores
            and self._heard[0] == self._tagger.entry
        ):
            return []
        if current.id in scores.unfamiliar and not self.chosen_labels:
            return []
        # A tag that holds in one passage only is worth a row too.
        overall, peaks = scores[current.id], timeline.probabilities.max(axis=0)
        order = np.argsort(-self._tagger.prominence((overall + peaks) / 2))
        room = self.strips.room - len(self._passages)
        chosen = [model.labels.index(name) for name in self.chosen_labels if name in model.labels]
        first = order[:room].tolist()
        self._columns = [*(index for index in chosen if index not in first), *first][:room]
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
        elif self.timeline:
            strongest = self.timeline.probabilities[
                :, self._columns[number - len(self._passages)]
            ].argmax()
            start_s, end_s = self.timeline.spans_s[strongest].tolist()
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
