"""Offer the newer edition of a starter to a project that holds an earlier one."""

from functools import partial

from PySide6.QtCore import QObject

from tagstudio.progress import Progress
from tagstudio.project.results import ModelEntry
from tagstudio.ui.state.context import Context, Notice
from tagstudio.ui.state.experiments import Experiments
from tagstudio.ui.state.jobs import Lane
from tagstudio.ui.state.tagger import Tagger
from tagstudio.workflows import ready, starter_editions


class StarterOffer(QObject):
    def __init__(self, context: Context, tagger: Tagger, experiments: Experiments) -> None:
        super().__init__(context)
        self._context, self._tagger, self._experiments = context, tagger, experiments
        self._offered: list[str] = []
        context.project_changed.connect(self._check)
        tagger.model_reread.connect(self._withdraw)

    def accept(self, starter: str, *, choose: bool = False) -> None:
        """Use it in place of the earlier one. If that was corrected, so is the new one.

        With `choose`, it also takes the place of any other model in the collection in view.
        """
        project, tagger, entry = self._context.project, self._tagger, self._tagger.entry

        def add(_progress: Progress) -> tuple[int, bool]:
            corrected = entry and starter_editions.corrects_earlier(project, entry, starter)
            return ready.newest_copy(project, starter), bool(corrected)

        def added(result: tuple[int, bool]) -> None:
            model_id, corrected = result
            starter_editions.switch_to(project, starter, model_id)
            tagger.refresh()
            if corrected and tagger.entry == entry:
                self._experiments.retrain(ModelEntry(model_id, starter, starter))
            elif choose:
                tagger.choose_ready(starter)
            else:
                earlier = starter_editions.earlier_name(starter)
                self._context.say(f"The list of models now has both {starter} and {earlier}.")

        self._context.jobs.start(add, added, title=f"Loading {starter}")

    def _check(self) -> None:
        project, self._offered = self._context.project, []

        def check(_progress: Progress) -> tuple[bool, list[str]]:
            renamed = starter_editions.mark_earlier_editions(project)
            return renamed, starter_editions.to_offer(project)

        if self._tagger.entries:
            self._context.jobs.start(check, self._offer, lane=Lane.AFTER_VIEW)

    def _offer(self, found: tuple[bool, list[str]]) -> None:
        if found[0]:
            self._tagger.refresh()
        self._offered = found[1]
        for starter in self._offered:
            text = (
                f"There is a new {starter}. This project keeps the one that it has, as "
                f"“{starter_editions.earlier_name(starter)}”, with its tags. Your labels and "
                "corrections stay either way."
            )
            keep = partial(starter_editions.decline, self._context.project, starter)
            offer = ("Use the New One", partial(self.accept, starter))
            self._context.noticed.emit(
                Notice(text, offer=offer, topic=starter, refusal=("Keep the Earlier One", keep))
            )

    def _withdraw(self) -> None:
        """The new one may have been chosen from the list meanwhile."""
        for starter in {entry.origin for entry in self._tagger.entries}.intersection(self._offered):
            self._offered.remove(starter)
            self._context.noticed.emit(Notice("", topic=starter))
