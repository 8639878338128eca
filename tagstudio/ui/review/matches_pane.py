"""The matches of Find Like These: a grid to answer in, the threshold, and Accept."""

from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QSlider, QWidget

from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.search.candidates import Candidates
from tagstudio.search.learn import NO, UNANSWERED, YES
from tagstudio.ui.review.captions import day_text, moment_of, site_and_time
from tagstudio.ui.state.session import Session
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import action_button, boxed, column, named, row, shrinkable
from tagstudio.ui.widgets.elided import ElidedLabel
from tagstudio.ui.widgets.focus_order import offer_focus
from tagstudio.ui.widgets.grid_model import GridItem
from tagstudio.ui.widgets.label_entry import LabelEntry
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.widgets.spectrogram_grid import SpectrogramGrid
from tagstudio.ui.wording import clock, count
from tagstudio.workflows.find import POOL_SIZE
from tagstudio.workflows.matches import ORDERS, match_segments

_STEPS = 1000
_VERDICTS = {YES: PRESENT, NO: ABSENT, UNANSWERED: None}
_ANSWERS = {verdict: answer for answer, verdict in _VERDICTS.items()}
_MORE = ("keep_search", "save_search", "find_from_file", "find_from_model", "search_with_network")


class MatchesPane(QWidget):
    def __init__(
        self, session: Session, actions: Mapping[str, QAction], begin: QAction, hint: str
    ) -> None:
        """`begin` starts a search in this workspace, and `hint` says how."""
        super().__init__()
        self._matches = matches = session.matches
        self._library, self._context, self._hint = session.library, session.context, hint
        self.grid = grid = SpectrogramGrid("Matches", session.context.jobs)
        self.searches = shrinkable(basics.combo("This search, or an earlier one"))
        self.order = basics.combo("What to show", [(text, key) for key, text in ORDERS.items()])
        self.all_yes, self.all_no, self.back, self.on = grid.page_buttons()
        self.status = ElidedLabel(quiet=True)
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "How many matches to let through")
        self.slider.setRange(0, _STEPS)
        self.slider.setSingleStep(_STEPS // 100)
        self.slider.setPageStep(_STEPS // 10)
        self.total = basics.label()
        self.total.setMinimumWidth(
            self.total.fontMetrics().horizontalAdvance("88,888 matches from 0.88")
        )
        self.label = LabelEntry("Label", session.boxes.known_labels, keep=True)
        self.accept_button = basics.button(
            "Accept",
            self._accept,
            primary=True,
            tip="Box the matches with this label. Only those with your yes count as verified.",
        )
        more = basics.button(
            "More", lambda: None, tip="Save this search, or begin one from a file."
        )
        more.setMenu(menu := QMenu(more))
        menu.addActions([actions[name] for name in _MORE])
        self._resume = basics.button("Continue the Last Search", self._reopen_last)
        above = row(
            (self.searches, 1),
            self.order,
            (self.status, 1),
            self.all_yes,
            self.all_no,
            self.back,
            self.on,
            spacing=4,
        )
        below = row(
            (self.slider, 3), self.total, (self.label, 2), self.accept_button, more, spacing=6
        )
        self._placeholder = Placeholder(
            boxed(column(above, (grid, 1), below, margin=3, spacing=3)),
            action_button(begin, primary=True),
            self._resume,
            action_button(actions["find_from_file"]),
        )
        self.setLayout(column(self._placeholder))

        grid.capacity_changed.connect(self._fit)
        grid.chosen.connect(matches.reveal)
        grid.settled.connect(matches.follow)
        grid.turned.connect(matches.turn)
        grid.judged.connect(lambda rows, verdict: matches.answer(rows, _ANSWERS[verdict]))
        self.searches.activated.connect(lambda: matches.reopen(self.searches.currentData()))
        self.order.activated.connect(lambda: matches.set_order(self.order.currentData()))
        self.slider.valueChanged.connect(lambda value: matches.set_threshold(1 - value / _STEPS))
        self.label.textChanged.connect(self._name)
        self.label.entered.connect(self._accept)
        matches.opened.connect(self._show_search)
        matches.changed.connect(self._refresh)
        session.library.details_changed.connect(self._refresh)
        self._entries: object = None

    def showEvent(self, event: QShowEvent) -> None:
        self._show_search()
        self._fit()
        self._matches.set_on_show(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._matches.set_on_show(False)

    def _fit(self) -> None:
        if self.grid.isVisible():
            self._matches.set_page_size(self.grid.capacity)

    def _name(self, text: str) -> None:
        self._matches.label = text

    def _accept(self) -> None:
        if self.label.text().strip():
            self._matches.accept(self.label.text())
            self.grid.setFocus()
        else:
            self._context.say("Type a label for the matches, and press Enter.")
            self.label.setFocus()

    def _reopen_last(self) -> None:
        self._matches.reopen(self._matches.entries[0].id)

    def _show_search(self) -> None:
        self.label.setText(self._matches.label)
        self._entries = None
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        matches, find = self._matches, self._matches.find
        self._resume.setVisible(bool(matches.entries))
        if not find:
            text = "Reading the examples…" if matches.busy else self._hint
            self._placeholder.say(text, buttons=not matches.busy)
            self.grid.show_items([])
            return
        if not self.grid.isVisible():
            self._placeholder.say("")
            self._fit()
            offer_focus(self.grid)
        if self._entries is not matches.entries:
            self._entries = matches.entries
            names = (
                (
                    (e.label or f"Search {e.id}")
                    + f" ({count(e.answers, 'answer')})" * bool(e.answers),
                    e.id,
                )
                for e in matches.entries
            )
            basics.fill(self.searches, names, find.id)
        self.order.setCurrentIndex(self.order.findData(matches.order))
        self.grid.show_items(page := self._items(matches.page), self._items(matches.next_page))
        self.back.setEnabled(matches.first > 0)
        self.on.setEnabled(len(matches.next_page) > 0)
        with QSignalBlocker(self.slider):
            self.slider.setValue(round((1 - matches.threshold) * _STEPS))
        self.slider.setToolTip(f"Scores from {matches.threshold:.2f} are matches.")
        total = matches.total
        found = "over " * (total >= POOL_SIZE) + count(total, "match", "matches")
        self.total.setText(f"{found} from {matches.threshold:.2f}")
        self.status.setText(self._status(len(page)))

    def _status(self, shown: int) -> str:
        matches, total = self._matches, len(self._library.recordings)
        searched = len(matches.ranking.searched) if matches.ranking else 0
        if matches.busy:
            text = f"Searching: {searched:,} of {total:,}"
        elif searched < total:
            text = f"Searched {searched:,} of {total:,}"
        else:
            examples = len(matches.find.search.example_names) if matches.find else 0
            text = f"{count(examples, 'example')} · Y or N" if shown else "Nothing to show"
        network = matches.find.search.network if matches.find else ""
        return text + (f" · with {network}" if network else "")

    def _items(self, found: Candidates) -> list[GridItem]:
        matches, known, items = self._matches, self._library.recordings, []
        segments = match_segments(matches.find, found) if matches.find else []
        answers, scores = matches.answers_on(found), found.scores.tolist()
        for id_, box, answer, score in zip(found.sources, segments, answers, scores, strict=True):
            recording, faint = known[id_], score < matches.threshold
            decimals = (box.seconds < 2) + (box.seconds < 0.05)
            times = f"{clock(box.start_s, 3)} to {clock(box.end_s, 3)}"
            details = f"{recording.name_with_folder}, {times}, score {score:.2f}"
            details += ", under the threshold" * faint
            moment = moment_of(recording, box.start_s)
            where = recording.place.site or recording.title or recording.path.stem
            items.append(
                GridItem(
                    recording.path,
                    box,
                    where if moment else f"{clock(box.start_s, decimals)} {where}",
                    _VERDICTS[answer],
                    f"{score:.2f}",
                    faint,
                    f"{details}\n{site_and_time(recording, box.start_s)}".strip(),
                    f"{day_text(moment)} {moment:%H:%M:%S}" if moment else "",
                )
            )
        return items
