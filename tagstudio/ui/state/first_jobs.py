"""The three jobs that the welcome offers, each carried through to a first result."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from tagstudio.errors import FileError
from tagstudio.models.catalogue import is_available
from tagstudio.networks.birdnet import BIRDNET
from tagstudio.project.recordings import Recording
from tagstudio.ui.state.context import Context, Notice
from tagstudio.ui.state.finder import LONGEST_PREVIEW_S, CallFinder
from tagstudio.ui.state.importer import Importer
from tagstudio.ui.state.jobs import Lane
from tagstudio.ui.state.library import Library
from tagstudio.ui.state.live import Live
from tagstudio.ui.state.tagger import Tagger
from tagstudio.ui.wording import count
from tagstudio.workflows import first_jobs, model_choice, ready
from tagstudio.workflows.adding import Added
from tagstudio.workflows.boxes import FindSummary

EXAMPLES = {"tag_music": "tags", "survey": "detected", "listen_live": "live"}
"""For the command of each job, the step of the demo that shows it"""

_TOPIC = "first job"
_Offer = tuple[str, Callable[[], object]]


class FirstJobs(QObject):
    view_wanted = Signal(str, str)
    """A workspace, and the name of one of its tabs or none."""
    command_wanted = Signal(str)
    preview_wanted = Signal()
    """A long recording is being boxed, whose boxes come only at its end."""
    example_wanted = Signal(str)
    """The demo should open, at this step."""

    def __init__(
        self,
        context: Context,
        library: Library,
        importer: Importer,
        tagger: Tagger,
        finder: CallFinder,
        live: Live,
        leave_demo: Callable[[], bool],
    ) -> None:
        super().__init__(context)
        self._context, self._library, self._importer = context, library, importer
        self._tagger, self._finder, self._live, self._leave_demo = tagger, finder, live, leave_demo
        self._opening_microphone = self._file_offered = self._scan_due = False
        self._offered: tuple[object, ...] | None = None
        """The circumstances in which the offer to name species was made, while it stands"""
        library.collections_changed.connect(self._check_offer)
        tagger.models_changed.connect(self._check_offer)
        live.state_changed.connect(self._follow_microphone)
        tagger.models_changed.connect(self._follow_model)

    def tag_music(self, paths: Sequence[Path]) -> None:
        def added(_outcome: Added) -> None:
            self.view_wanted.emit("browse", "")
            self._tagger.refresh()

        self._add("tag_music", first_jobs.add_music, paths, "browse", added)

    def survey(self, paths: Sequence[Path]) -> None:
        """Box the first calls. Species are named only on request, as no model knows them all."""

        def added(outcome: Added) -> None:
            if outcome.imported.tables:  # their boxes or detections are the result
                return
            if outcome.from_recorders and len(outcome.audio) > first_jobs.FIRST_RECORDINGS:
                self.view_wanted.emit("calls", "calendar")
            else:
                self.view_wanted.emit("calls", "boxes" if len(outcome.audio) == 1 else "gallery")
            known = list(self._library.recordings.values())
            work = partial(first_jobs.first_to_box, self._context.project, outcome, known)
            box = partial(self._box, outcome.collection_id)
            self._context.jobs.start(lambda _progress: work(), box, lane=Lane.BATCH)

        self._add("survey", first_jobs.add_survey, paths, "calls", added)

    def listen(self) -> None:
        if self._leave_demo():
            self._say("")
            self.view_wanted.emit("live", "")
            if not self._live.microphone_on:
                self._live.start()
                self._opening_microphone = True

    def withdraw_offer(self) -> None:
        """Take away the offer to name species, if that is the message on show."""
        if self._offered:
            self._say("")

    def _add(
        self,
        command: str,
        add: Callable[..., Added],
        paths: Sequence[Path],
        workspace: str,
        then: Callable[[Added], object],
    ) -> None:
        def refused(error: FileError) -> None:
            again = self._offer("Choose Another…", command)
            self._say(str(error), again, self._example(command))

        if not paths:
            if not self._library.collections:
                self._say("No folder was chosen. You can also drop one.", self._example(command))
        elif self._leave_demo():
            self._say("")
            self.view_wanted.emit(workspace, "")
            self._importer.add_with(partial(add, self._context.project, paths), then, refused)

    def _box(self, collection_id: int | None, chosen: list[Recording]) -> None:
        project, selection = self._context.project, self._library.selection

        def report(found: FindSummary) -> None:
            if self._library.collection_id != collection_id:
                return
            if self._library.selection == selection:
                self._library.select(first_jobs.first_boxed(project, chosen) or selection)
            total = len(self._library.recordings)
            text = f"Boxed {count(found.boxes, 'sound')} in "
            text += f"{found.recordings:,} of " * (found.recordings < total)
            text += f"{count(total, 'recording')}. "
            rest = self._offer("Box the Rest", "find_everywhere")
            self._offer_species(text, rest if found.recordings < total else None)

        if self._library.collection_id != collection_id:
            return
        if chosen:
            self._finder.run(chosen, report)
            if chosen[0].seconds > LONGEST_PREVIEW_S:
                self.preview_wanted.emit()
        else:
            self._offer_species("", None)

    def _offer_species(self, text: str, other: _Offer | None) -> None:
        if model_choice.can_name_calls(self._tagger.model) and (entry := self._tagger.entry):
            text += f"A scan with {entry.name} names the species."
            offer = self._offer("Scan for Species…", "scan")
        elif is_available(BIRDNET.name):
            text += "A scan with BirdNET names the species."
            offer = ("Scan with BirdNET…", self._choose_birdnet)
        else:
            text += "To name species, get BirdNET. starter-birds is for western Europe only."
            offer = ("Get BirdNET…", partial(self._context.models_wanted.emit, BIRDNET.name))
        self._say(text, offer, other)
        self._offered = self._circumstances()

    def _circumstances(self) -> tuple[object, ...]:
        entry = self._tagger.entry
        return self._library.collection_id, entry and entry.id, is_available(BIRDNET.name)

    def _check_offer(self) -> None:
        if self._offered and self._offered != self._circumstances():
            self.withdraw_offer()

    def _choose_birdnet(self) -> None:
        project, collection_id = self._context.project, self._library.collection_id

        def chosen(model_id: int) -> None:
            # As the program's pick it tags no field recordings, which would double the work.
            if model_choice.use_starter(project, collection_id, model_id):
                self._tagger.refresh()
            else:
                self._tagger.choose(model_id, collection_id, as_default=False)
            self._scan_due = self._library.collection_id == collection_id

        self._context.jobs.start(
            lambda _: ready.project_copy(project, BIRDNET.name), chosen, title="Loading BirdNET"
        )

    def _follow_model(self) -> None:
        if self._scan_due and (self._tagger.model or not self._tagger.entry):
            self._scan_due = False
            self.command_wanted.emit("scan")

    def _follow_microphone(self) -> None:
        live = self._live
        if live.listening and live.feed and live.feed.running:
            self._opening_microphone = False
            if self._file_offered:
                self._say("")
        elif self._opening_microphone and not live.listening and live.problem:
            self._opening_microphone = False
            use_file = self._offer("Use a File…", "listen_to_file")
            self._say("Live also works on a recording.", use_file, self._example("listen_live"))
            self._file_offered = True

    def _offer(self, title: str, command: str) -> _Offer:
        return title, partial(self.command_wanted.emit, command)

    def _example(self, command: str) -> _Offer:
        return "Try an Example", partial(self.example_wanted.emit, EXAMPLES[command])

    def _say(self, text: str, offer: _Offer | None = None, other: _Offer | None = None) -> None:
        self._file_offered = False
        self._offered = None
        self._context.noticed.emit(Notice(text, offer=offer, other_offer=other, topic=_TOPIC))
