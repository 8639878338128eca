"""The project's evaluations, and those chosen to be looked at."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from tagstudio.errors import DataError
from tagstudio.evaluation.differences import sentences
from tagstudio.evaluation.paired import PairedTest, paired_test
from tagstudio.evaluation.summary import Summary, summarise
from tagstudio.evaluation.tables import with_titles
from tagstudio.outputs import Output
from tagstudio.progress import Progress
from tagstudio.project import keys, names, results
from tagstudio.project.results import EvaluationEntry
from tagstudio.ui.state.context import Change, Context
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.library import Library, Subset
from tagstudio.ui.state.player import Player
from tagstudio.ui.state.tagger import Tagger


class Evaluations(QObject):
    entries_changed = Signal()
    summaries_changed = Signal()
    thresholds_changed = Signal()
    tests_changed = Signal()

    def __init__(self, context: Context, library: Library, tagger: Tagger, player: Player) -> None:
        super().__init__(context)
        self._context, self._library, self._tagger, self._player = context, library, tagger, player
        self.entries: list[EvaluationEntry] = []
        self.chosen_ids: list[int] = []
        self.chosen: list[EvaluationEntry] = []
        self.summaries: list[Summary] = []
        """One for each of `chosen`. Views of a single evaluation show the first."""
        self.tests: dict[int, PairedTest | DataError] = {}
        """The first summary against each other one, by its index, once they have been made"""
        self._testing: Job | None = None
        self._known: dict[int, Summary] = {}
        self._loading: Job | None = None
        context.project_changed.connect(self._open_project)
        context.edited.connect(self._follow_edit)
        library.collections_changed.connect(self._follow_collection)
        self._collection_id: int | None = None

    @property
    def first_entry(self) -> EvaluationEntry | None:
        """Unlike `chosen`, it does not wait for the summary."""
        return next((entry for entry in self.entries if entry.id in self.chosen_ids[:1]), None)

    def choose(self, ids: Sequence[int]) -> None:
        self.chosen_ids = list(ids)
        self._context.project.remember(keys.EVALUATIONS, tuple(ids))
        self._refresh()

    def details(self, entry: EvaluationEntry) -> str:
        settings = names.full_settings(self._context.project, "evaluations", entry.id)
        return f"{entry.name}\n{settings}\n{entry.created}"

    def verdict(self, other: int) -> str:
        """In words, the first summary's test against another, or why there is none."""
        test = self.tests.get(other)
        return sentences(test) if isinstance(test, PairedTest) else str(test or "Testing…")

    def remove_chosen(self) -> None:
        ids = [entry.id for entry in self.chosen]
        self._context.edit("Remove Evaluations", lambda p: p.remove("evaluations", ids))

    def set_thresholds(self, title: str, thresholds: Mapping[str, float | None]) -> None:
        """Set thresholds of the first chosen evaluation and its model. `None` is the default."""
        owners = {"evaluations": self.chosen[0].id, "models": self.chosen[0].model_id}
        self._context.edit(title, lambda p: results.set_thresholds(p, thresholds, **owners))

    def play_rows(self, title: str, rows: Sequence[int], playing: int = 0) -> None:
        """List these rows of the first chosen evaluation in the library, and play one of them."""
        entry, evaluation = self.chosen[0], self.summaries[0].evaluation
        paths = evaluation.paths

        def show() -> None:
            id_of = {str(r.path): r.id for r in self._library.recordings.values()}
            ids = list(dict.fromkeys(id_of[paths[row]] for row in rows if paths[row] in id_of))
            if not ids:
                self._context.say("These recordings are no longer in the library.")
                return
            selected = id_of.get(paths[rows[playing]], ids[0])
            self._library.subset_shown.emit(Subset(title, ids, selected))
            self._player.play(float(evaluation.spans_s[rows[playing], 0]))

        if len(rows) == 0:
            return
        if self._library.collection and self._library.collection.id == entry.collection_id:
            show()
        else:
            self._library.show_collection(entry.collection_id, show)

    def export_report(self, output: Output) -> None:
        from tagstudio.formats.report import write_report  # the launch does without

        summaries = self.summaries
        self._context.export(output, lambda _: write_report(output.path, summaries), "the report")

    def _follow_edit(self, change: Change) -> None:
        if change.touches("evaluations"):
            self._refresh()
        if change.touches("thresholds") and self._known:
            for id_, summary in self._known.items():
                labels = summary.evaluation.labels
                chosen = results.evaluation_thresholds(self._context.project, id_, labels)
                if chosen != summary.evaluation.chosen_thresholds:
                    self._known[id_] = summary.with_thresholds(chosen)
            self.summaries = [self._known[item.id] for item in self.chosen]
            self.thresholds_changed.emit()

    def _open_project(self) -> None:
        self._known, self._collection_id = {}, None
        self.chosen_ids = list(self._context.project.recall(keys.EVALUATIONS))
        self._show([], {})
        self._refresh()

    def _follow_collection(self) -> None:
        """On moving to another collection, show its latest evaluation."""
        collection = self._library.collection
        if collection is None or collection.id == self._collection_id:
            return
        self._collection_id = collection.id
        own = [entry.id for entry in self.entries if entry.collection_id == collection.id]
        if own and not set(own) & set(self.chosen_ids):
            self.choose(own[:1])

    def _refresh(self) -> None:
        project, known = self._context.project, dict(self._known)
        self.entries = results.list_evaluations(project)
        by_id = {entry.id: entry for entry in self.entries}
        chosen = [by_id[id_] for id_ in self.chosen_ids if id_ in by_id] or self.entries[:1]
        self.chosen_ids = [entry.id for entry in chosen]
        self.entries_changed.emit()

        def read(progress: Progress) -> dict[int, Summary]:
            return {
                entry.id: summarise(results.read_evaluation(project, entry.id), progress)
                for entry in chosen
                if entry.id not in known
            }

        show = partial(self._show, chosen)
        self._loading = self._context.jobs.start(read, show, replacing=self._loading)

    def _show(self, chosen: list[EvaluationEntry], loaded: dict[int, Summary]) -> None:
        self._known.update(loaded)
        self._known |= {e.id: replace(self._known[e.id], name=e.name) for e in chosen}
        self.chosen, self.summaries = chosen, [self._known[entry.id] for entry in chosen]
        self.tests = {}
        self.summaries_changed.emit()
        if self._testing:
            self._testing.cancel()
        if len(chosen) > 1:
            work = partial(_test_against_first, self.summaries)
            self._testing = self._context.jobs.start(work, self._show_tests)

    def _show_tests(self, tests: dict[int, PairedTest | DataError]) -> None:
        self.tests = tests
        self.tests_changed.emit()


def _test_against_first(
    summaries: Sequence[Summary], progress: Progress
) -> dict[int, PairedTest | DataError]:
    first, *others = with_titles(summaries)
    tests: dict[int, PairedTest | DataError] = {}
    for number, other in enumerate(others, 1):
        try:
            tests[number] = paired_test(first, other, progress)
        except DataError as error:
            tests[number] = error
    return tests
