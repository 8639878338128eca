"""The models that Live listens with: one for the scene, and two for sounds."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from tagstudio.live.scene_map import MOST_SCENES
from tagstudio.models.catalogue import ready_model
from tagstudio.models.model import Model
from tagstudio.models.recipes.scenes import STARTER_SCENES
from tagstudio.pipeline.listen import warm_up
from tagstudio.pipeline.musicality import SOUNDS as STARTER_SOUNDS
from tagstudio.progress import Progress
from tagstudio.project import keys, results
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.tagger import Tagger

SCENE, SOUNDS, TAUGHT_SOUNDS = "Scene", "Sounds", "Taught sounds"
SLOTS = (SCENE, SOUNDS, TAUGHT_SOUNDS)

Choice = int | str
"""A model of the project by its id, a ready one by its name, or 0 for none"""

_DEFAULTS: dict[str, Choice] = {
    SCENE: STARTER_SCENES,
    SOUNDS: STARTER_SOUNDS,
    TAUGHT_SOUNDS: 0,
}


class LiveSlots(QObject):
    changed = Signal()

    choices: dict[str, Choice]
    models: dict[str, Model]
    """Those of the choices that have been loaded"""
    met: tuple[str, ...]
    """The scenes and taught sounds, in the order that gives each its colour"""

    def __init__(self, context: Context, tagger: Tagger) -> None:
        super().__init__(context)
        self._context, self._tagger = context, tagger
        self._loading: dict[str, Job] = {}
        self.choices, self.models, self.met = dict(_DEFAULTS), {}, ()
        tagger.model_reread.connect(self._follow_models)

    @property
    def main_slot(self) -> str:
        """Without a model of scenes, the sounds lead."""
        return SCENE if self.choices[SCENE] else SOUNDS

    def prepare(self) -> None:
        """Load the models, but open no microphone."""
        for slot in SLOTS:
            if slot not in self.models and slot not in self._loading:
                self._load(slot)

    def meet(self, names: Iterable[str]) -> None:
        """Give colours to those of these that have none yet."""
        self.met = tuple(dict.fromkeys([*self.met, *names]))
        self._context.project.remember(keys.SCENES_MET, self.met)

    def choose(self, slot: str, choice: Choice) -> None:
        self.choices[slot] = choice
        self._context.project.remember(keys.live_model(slot), choice)
        self._load(slot)
        self.changed.emit()

    def open_project(self) -> None:
        project = self._context.project
        self.models, self._loading = {}, {}
        self.met = project.recall(keys.SCENES_MET)
        stored = {slot: project.recall(keys.live_model(slot)) for slot in SLOTS}
        self.choices = _DEFAULTS | {slot: c for slot, c in stored.items() if c is not None}
        self._follow_models()

    def _load(self, slot: str) -> None:
        project, choice = self._context.project, self.choices[slot]

        def read(_progress: Progress) -> Model | None:
            if not choice:
                return None
            model = (
                ready_model(choice)
                if isinstance(choice, str)
                else results.read_model(project, choice)
            )
            warm_up(model)
            return model

        def loaded(model: Model | None) -> None:
            # A new dict, as the listening thread may be reading the old one.
            others = {name: each for name, each in self.models.items() if name != slot}
            if model and slot != SOUNDS and len(model.labels) <= MOST_SCENES:
                self.meet(model.labels)
            self.models = others | ({slot: model} if model else {})
            self.changed.emit()

        def failed(error: Exception) -> None:
            self._context.report(error)
            self.choose(slot, 0 if choice == _DEFAULTS[slot] else _DEFAULTS[slot])

        self._loading[slot] = self._context.jobs.start(
            read, loaded, on_error=failed, replacing=self._loading.get(slot)
        )

    def _follow_models(self) -> None:
        ids = [entry.id for entry in self._tagger.entries]
        for slot, choice in self.choices.items():
            if isinstance(choice, int) and choice and choice not in ids:
                self.choose(slot, _DEFAULTS[slot])
            elif isinstance(choice, int) and slot in self.models:
                self._load(slot)  # it may have new scores or thresholds
        self.changed.emit()
