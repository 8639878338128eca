"""Find Like These: the open search, its ranked candidates, and the page of them in view."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from tagstudio.errors import FileError
from tagstudio.models.model_file import save_model
from tagstudio.outputs import Output
from tagstudio.progress import Note, Progress
from tagstudio.project import finds, results
from tagstudio.project.finds import Find, FindEntry, candidate_keys
from tagstudio.project.matches import Outcome
from tagstudio.search.candidates import Candidates, join
from tagstudio.search.learn import NO, UNANSWERED, YES
from tagstudio.segments import Segment
from tagstudio.ui.settings import user_settings
from tagstudio.ui.state.context import Change, Context
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.library import Library
from tagstudio.ui.state.player import Player
from tagstudio.ui.state.tagger import Tagger
from tagstudio.ui.wording import count
from tagstudio.workflows.find import (
    SearchUpdate,
    find_from_file,
    find_like,
    find_with,
    search_collection,
)
from tagstudio.workflows.matches import (
    Ranking,
    accept_matches,
    first_order,
    match_segments,
    rank,
    taught_model,
)

_MOST_OUTLINED = 2000
_PAGES_AHEAD = 3
_ANSWER_TITLES = {YES: "Yes", NO: "No", UNANSWERED: "Take Back Answer"}


class Matches(QObject):
    """Pages that the person has touched or passed stay as they are. The rest follow the ranking."""

    changed = Signal()
    opened = Signal()
    """Another search, or none, or its label has changed."""

    def __init__(self, context: Context, library: Library, player: Player, tagger: Tagger) -> None:
        super().__init__(context)
        self._context, self._library, self._player, self._tagger = context, library, player, tagger
        self.entries: list[FindEntry] = []
        self.order = "ask"
        self.page_size = 12
        self.on_show = False
        """Whether a pane shows the matches"""
        self._collection_id = 0
        self._beginning: Job | None = None
        self._searching: Job | None = None
        self._ranking_job: Job | None = None
        self._clear()
        context.project_changed.connect(self._close)
        context.edited.connect(self._follow_edit)
        context.jobs.changed.connect(self.changed)
        library.collections_changed.connect(self._follow_collection)  # the first to be emitted

    def _clear(self) -> None:
        for job in filter(None, (self._searching, self._ranking_job)):
            job.cancel()
        self._ranking_job = None
        self.find: Find | None = None
        self.label = ""
        self.ranking: Ranking | None = None
        self.first = 0
        """The place of the page's first candidate among all that are listed"""
        self._listed, self._pinned = join([]), 0
        self._update = SearchUpdate(join([]), frozenset())
        self._answers: dict[tuple[int, float, float], int] = {}
        self._threshold: float | None = None
        self._outlined: tuple[object, list[Segment]] = None, []
        self._shown: tuple[int, float, float] | None = None
        """The candidate that was last brought into view"""
        self._stale = self._turn_due = False
        self._then: Callable[[], object] | None = None

    @property
    def use_network(self) -> bool:
        return bool(user_settings().value("search with network", True, bool))

    @property
    def busy(self) -> bool:
        return any(job in self._context.jobs.shown() for job in (self._beginning, self._searching))

    @property
    def threshold(self) -> float:
        """The slider's, until the next answer moves it."""
        own = self.ranking.search.threshold if self.ranking else 0.5
        return own if self._threshold is None else self._threshold

    @property
    def total(self) -> int:
        return int(self.ranking.matches(self.threshold).sum()) if self.ranking else 0

    @property
    def page(self) -> Candidates:
        return self._listed[self.first : self.first + self.page_size]

    @property
    def next_page(self) -> Candidates:
        return self._listed[self.first + self.page_size : self.first + 2 * self.page_size]

    def answers_on(self, found: Candidates) -> list[int]:
        return [self._answers.get(key, UNANSWERED) for key in candidate_keys(found)]

    def in_view(self) -> list[Segment]:
        """The best matches in the recording in view, while a pane shows the search."""
        if not (self.on_show and self.find and self.ranking and (now := self._library.current)):
            return []
        if (key := (self.ranking, self.threshold, now.id)) != self._outlined[0]:
            found = self.ranking.found
            rows = np.flatnonzero(self.ranking.matches(self.threshold) & (found.sources == now.id))
            best = found[rows[np.argsort(-found.scores[rows])[:_MOST_OUTLINED]]]
            self._outlined = key, match_segments(self.find, best)
        return self._outlined[1]

    def begin(self, examples: Sequence[tuple[int, Segment]]) -> None:
        """Search for boxes or passages, each given with its recording's id."""
        project, id_ = self._context.project, self._collection_id
        channel, use_network = self._player.channel, self.use_network
        self._begin(
            partial(find_like, project, id_, examples, channel=channel, use_network=use_network)
        )

    def begin_from_range(self) -> None:
        if (current := self._library.current) and (range_s := self._player.range_s):
            self.begin([(current.id, Segment(*range_s, channel=self._player.channel))])

    def begin_from_file(self, path: Path) -> None:
        project, id_ = self._context.project, self._collection_id
        self._begin(partial(find_from_file, project, id_, path, use_network=self.use_network))

    def begin_from_model(self) -> None:
        project, id_ = self._context.project, self._collection_id
        if (model := self._tagger.model) and model.searches:
            self._begin(lambda _progress: find_with(project, id_, model.searches))

    def reopen(self, find_id: int) -> None:
        """Run an earlier search again, with its answers."""
        project = self._context.project
        self._begin(lambda _progress: finds.read_find(project, find_id))

    def set_use_network(self, use: bool) -> None:
        user_settings().setValue("search with network", use)

    def set_on_show(self, on_show: bool) -> None:
        self.on_show = on_show
        self.changed.emit()

    def set_threshold(self, threshold: float) -> None:
        self._threshold = threshold
        self.changed.emit()

    def set_order(self, order: str) -> None:
        self.order, self.first, self._pinned = order, 0, 0
        self._rank()

    def set_page_size(self, size: int) -> None:
        if size != self.page_size:
            self.page_size = size
            self._rank()
            self.changed.emit()

    def turn(self, step: int) -> None:
        if step > 0 and self._stale:
            self._turn_due = True
        elif self.first if step < 0 else len(self.next_page):
            self._pin()
            self.first = max(self.first + step * self.page_size, 0)
            self._pin()
            self._rank()
            self.changed.emit()

    def reveal(self, row: int, play: bool) -> None:
        """Show one of the page's candidates in the main spectrogram."""
        self._pin()
        self._bring_into_view(self.page[row : row + 1], play=play)

    def follow(self, row: int, again: bool) -> None:
        """Show the candidate that an answer would fall on. Unless `again`, not if it is shown."""
        one = self.page[row : row + 1]
        giving_way = self._beginning in self._context.jobs.active
        if (again or [self._shown] != list(candidate_keys(one))) and not giving_way:
            self._bring_into_view(one, play=False)

    def answer(self, rows: Sequence[int], answer: int) -> None:
        """On rows of the page. Once all of it is answered, the next page comes."""
        if not (find := self.find):
            return
        chosen, was_open = self.page[np.array(rows)], UNANSWERED in self.answers_on(self.page)
        self._pin()
        store = partial(finds.set_answers, find_id=find.id, found=chosen, answer=answer)
        if self._context.edit(_ANSWER_TITLES[answer], store):
            self._answers.update(dict.fromkeys(candidate_keys(chosen), answer))
            self._turn_due = was_open and UNANSWERED not in self.answers_on(self.page)
            self.changed.emit()

    def accept(self, label: str) -> None:
        if not (self.find and self.ranking):
            return
        if self._stale:  # the last answer must count
            self._then = partial(self.accept, label)
            return
        work = partial(
            accept_matches, self._context.project, self.find, self.ranking, self.threshold, label
        )
        self._context.jobs.start(work, self._accepted, title="Accepting matches", lane=Lane.BATCH)

    def keep(self, label: str, output: Output | None = None) -> None:
        """Write the search to a file, or without one make it the collection's model."""
        if not self.ranking:
            return
        if self._stale:
            self._then = partial(self.keep, label, output)
            return
        project, collection_id = self._context.project, self._collection_id
        model = taught_model(self.ranking, self.threshold, label)
        if output:
            self._context.export(output, lambda _: save_model(model, output.path), "the search")
            return

        def done(model_id: int) -> None:
            self._tagger.choose(model_id, collection_id, as_default=False)
            self._context.say("The search is now this collection's model, for Scan and for Live.")

        name = f"Search for {model.labels[0]}"
        self._context.jobs.start(lambda _: results.ensure_model(project, name, model), done)

    def _bring_into_view(self, one: Candidates, *, play: bool) -> None:
        if self.find and len(one):
            (self._shown,) = candidate_keys(one)
            self._library.select(one.sources.tolist())
            self._player.show_segment(match_segments(self.find, one)[0], play=play)

    def _begin(self, make: Callable[[Progress], Find]) -> None:
        def tell(event: object) -> None:
            if isinstance(event, FileError):
                self._context.report(event)
            elif isinstance(event, Note):
                self._context.say(event.text)

        self._beginning = self._context.jobs.start(
            make, self._open, title="Reading the examples", on_event=tell, replacing=self._beginning
        )
        self.changed.emit()

    def _open(self, find: Find) -> None:
        self._clear()
        self.find, self.label, current = find, find.label, self._library.current
        self.order = first_order(find)
        self._searching = self._context.jobs.start(
            partial(search_collection, self._context.project, find, current.id if current else 0),
            self._context.report_failures,
            title="Finding matches",
            lane=Lane.BATCH,
            on_event=self._take,
        )
        self._list_entries()
        self.opened.emit()
        self._rank()

    def _take(self, update: SearchUpdate) -> None:
        self._update = update
        if self._ranking_job is None:  # or a quick search would never let a ranking finish
            self._rank()

    def _rank(self) -> None:
        if not self.find:
            return
        update, wanted = self._update, max(self._pinned, self.first) + _PAGES_AHEAD * self.page_size
        known_ids = self._library.recordings
        work = partial(
            rank, self._context.project, self.find, update, known_ids, self.order, wanted
        )
        self._ranking_job = self._context.jobs.start(
            lambda _progress: work(),
            partial(self._show, update),
            on_error=self._fail,
            replacing=self._ranking_job,
        )

    def _show(self, update: SearchUpdate, ranking: Ranking) -> None:
        self.ranking, self._ranking_job, self._stale = ranking, None, False
        said = np.flatnonzero(ranking.answers)
        keys = candidate_keys(ranking.found[said])
        self._answers = dict(zip(keys, ranking.answers[said].tolist(), strict=True))
        pinned = ranking.search.rescore(self._listed[: self._pinned])
        shown = set(candidate_keys(pinned))
        fresh = np.array([key not in shown for key in candidate_keys(ranking.queue)], bool)
        self._listed = join([pinned, ranking.queue[fresh]])
        turn, then, self._turn_due, self._then = self._turn_due, self._then, False, None
        if turn:
            self.turn(1)
        if update is not self._update and self._ranking_job is None:
            self._rank()
        self.changed.emit()
        if then:
            then()

    def _fail(self, error: Exception) -> None:
        self._context.report(error)
        self._close()

    def _pin(self) -> None:
        self._pinned = min(max(self._pinned, self.first + self.page_size), len(self._listed))

    def _accepted(self, outcomes: Counter[Outcome]) -> None:
        boxes = partial(count, noun="box", plural="boxes")
        verified, there, withdrawn = outcomes["verified"], outcomes["there"], outcomes["withdrawn"]
        text = (
            f"Labelled {boxes(verified + outcomes['unverified'])}, {verified:,} of them verified."
        )
        text += f" Left {boxes(there)} that had been dealt with already." if there else ""
        text += f" Took back {boxes(withdrawn)} of this search." if withdrawn else ""
        self._context.say(text)

    def _follow_edit(self, change: Change) -> None:
        if change.touches("answers", "finds"):
            self._list_entries()
        if self.find and self.find.id in change.ids("finds"):
            self.label = next((e.label for e in self.entries if e.id == self.find.id), "")
            self.opened.emit()
        if self.find and self.find.id in change.ids("answers"):
            self._stale, self._threshold, self._turn_due = True, None, False
            if change.replayed:
                self._turn_back_to({key[1:] for key in change.step.keys["answers"]})
            self._rank()

    def _turn_back_to(self, keys: set[tuple[int, float, float]]) -> None:
        """Show the page on which an answer was undone."""
        rows = (
            n for n, key in enumerate(candidate_keys(self._listed[: self._pinned])) if key in keys
        )
        if (row := next(rows, None)) is not None:
            self.first = max(self.first + (row - self.first) // self.page_size * self.page_size, 0)

    def _follow_collection(self) -> None:
        if self._library.collection_id != self._collection_id:
            self._close()
        elif not set(self._listed.sources.tolist()) <= self._library.recordings.keys():
            self._listed, self.first, self._pinned = join([]), 0, 0
            self.changed.emit()
        self._rank()

    def _list_entries(self) -> None:
        self.entries = finds.list_finds(self._context.project, self._collection_id)

    def _close(self) -> None:
        if self._beginning:
            self._beginning.cancel()
        self._clear()
        self._collection_id = self._library.collection_id
        self._list_entries()
        self.opened.emit()
        self.changed.emit()
