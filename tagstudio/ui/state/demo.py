"""The demo: it is built in the background, beginning with the step that the user wants to see."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from tagstudio.project import finds
from tagstudio.running.worker import Worker
from tagstudio.ui.settings import is_demo
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.evaluations import Evaluations
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.library import Library
from tagstudio.ui.state.live import Live
from tagstudio.ui.state.live_slots import SCENE
from tagstudio.ui.state.matches import Matches
from tagstudio.ui.state.survey import SurveyState
from tagstudio.ui.state.tagger import Tagger


@dataclass(frozen=True)
class GuideStep:
    title: str
    hint: str
    collection: str
    result: str
    """This and `collection` name stages of the demo."""
    workspace: str
    tab: str = ""


STEPS = {
    "tags": GuideStep(
        "Tags",
        "The default recipe learnt from short pieces, and tagged these. Space plays.",
        *("songs", "tags", "browse"),
    ),
    "evaluation": GuideStep(
        "Evaluation",
        "How well it tags pieces that it has not heard. Click a chart to hear them.",
        *("music", "music evaluation", "evaluate"),
    ),
    "matches": GuideStep(
        "Find Like These",
        "Three boxed warbler calls found these. Press Y or N, and the search learns.",
        *("survey", "search", "calls", "matches"),
    ),
    "detected": GuideStep(
        "Survey",
        "A model of five invented birds scanned four sites. Click a species to hear it.",
        *("survey", "scan", "calls", "detected"),
    ),
    "review": GuideStep(
        "Review",
        "Press Y or N for each detection. Only a yes counts as confirmed.",
        *("survey", "scan", "calls", "review"),
    ),
    "summary": GuideStep(
        "Summary",
        "Detections by site and day. Choose the triller to see when it arrives.",
        *("survey", "scan", "calls", "summary"),
    ),
    "calendar": GuideStep(
        "Calendar",
        "One battery ran flat, and one microphone died. Click a day to list its files.",
        *("survey", "survey", "calls", "calendar"),
    ),
    "live": GuideStep(
        "Live",
        "A file of five synthetic places, 12 s each, stands in for the microphone.",
        *("scenes", "walk", "live"),
    ),
}
FIRST_STEP = "tags"


def refuses_audio(context: Context) -> bool:
    """Whether the project is the demo, in which case the user is told."""
    if refused := is_demo(context.project.path):
        context.say("The demo keeps none of your audio. Press Leave the Demo to record or teach.")
    return refused


class Demo(QObject):
    changed = Signal()
    left = Signal()
    view_wanted = Signal(str, str)
    """A workspace, and the name of one of its tabs or none."""

    def __init__(
        self,
        context: Context,
        library: Library,
        tagger: Tagger,
        evaluations: Evaluations,
        matches: Matches,
        survey: SurveyState,
        live: Live,
        worker: Worker,
    ) -> None:
        super().__init__(context)
        self._context, self._library, self._tagger = context, library, tagger
        self._evaluations, self._matches, self._survey = evaluations, matches, survey
        self._live, self._worker = live, worker
        self.is_open = False
        self.step = ""
        """The key in `STEPS` of the one that the user chose last"""
        self._made: dict[str, int] = {}
        self._job: Job | None = None
        self._view_due = self._result_due = False
        context.project_changed.connect(self._open_project)
        context.jobs.changed.connect(self.changed)

    @property
    def building(self) -> bool:
        return self._job in self._context.jobs.shown()

    @property
    def step_is_ready(self) -> bool:
        return bool(self.step) and STEPS[self.step].result in self._made

    def show(self, step: str) -> None:
        """Go to a step, as soon as it has something to show. A cancelled build goes on."""
        if self.is_open:
            if self._live.file:
                self._live.stop()
            self.step, self._view_due, self._result_due = step, True, True
            self._go_on()

    def _open_project(self) -> None:
        self.is_open = is_demo(self._context.project.path)
        self.step, self._made, self._job = "", {}, None
        self.changed.emit()
        if self.is_open:
            QTimer.singleShot(0, self, self._begin)

    def _begin(self) -> None:
        """Nobody asks for a step if the demo is opened as a recent project."""
        if not self.step:
            self.show(FIRST_STEP)

    def _go_on(self) -> None:
        from tagstudio.workflows import demo  # the window opens without it

        project, jobs, step = self._context.project, self._context.jobs, STEPS[self.step]
        if project.closed:
            return
        self._made = demo.made_stages(project)
        name = demo.next_stage(self._made, step.collection, step.result)
        if name and not self.building:
            stage = demo.STAGES[name]
            if self._job is None:
                jobs.start(lambda _progress: self._worker.warm_up())
            self._job = jobs.start(
                partial(demo.make_stage, project, name, run=self._worker.run),
                lambda _: self._show_stage(stage.needs),
                title=stage.title,
                lane=Lane.TRAINING,
            )
        if self._view_due and step.collection in self._made:
            self._view_due, self._result_due = False, False
            self._enter(self._made[step.collection], partial(self._arrive, self.step))
        self._show_result()
        self.changed.emit()

    def _enter(self, collection_id: int, then: Callable[[], object]) -> None:
        if self._library.collection_id == collection_id:
            then()
        else:
            self._library.show_collection(collection_id, then)

    def _arrive(self, key: str) -> None:
        if key == self.step:
            self.view_wanted.emit(STEPS[key].workspace, STEPS[key].tab)
            self._result_due = True
            self._show_result()

    def _show_stage(self, needs: Sequence[str]) -> None:
        """Have the panes read what a stage has stored. Its first need is its collection, if any."""
        if not needs or self._made.get(needs[0]) == self._library.collection_id:
            self._library.reload()
        if needs and self._made.get(needs[0]) == self._library.collection_id:
            self._tagger.refresh(reread=True)
            self._survey.reload()
        else:
            self._tagger.refresh()
        self._evaluations.choose(self._evaluations.chosen_ids)
        self._go_on()

    def _show_result(self) -> None:
        step = STEPS[self.step]
        if self._view_due or not (self._result_due and self.step_is_ready):
            return
        self._result_due, id_ = False, self._made[step.result]
        if self._library.collection_id != self._made[step.collection]:
            return
        if self.step == "evaluation":
            self._evaluations.choose([id_])
        elif self.step == "matches":
            examples = finds.read_find(self._context.project, id_).examples
            self._library.select([recording_id for recording_id, _box in examples[:1]])
            if not (self._matches.find and self._matches.find.id == id_):
                self._matches.reopen(id_)
        elif self.step == "live":
            from tagstudio.workflows.demo_audio import walk_path

            self._live.slots.choose(SCENE, id_)
            self._live.start(walk_path(self._context.project.path.parent))
