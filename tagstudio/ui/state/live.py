"""The microphone, the models that classify its audio, and their latest predictions."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from tagstudio.audio.capture import Feed, FileFeed, Microphone
from tagstudio.audio.decode import probe
from tagstudio.audio.devices import NO_MICROPHONE, Input, find_input, input_devices
from tagstudio.errors import SettingError
from tagstudio.live.ribbon import Ribbon
from tagstudio.live.scene_map import MOST_SCENES
from tagstudio.live.sounds import HeardSounds
from tagstudio.models.catalogue import ready_model
from tagstudio.models.model import Model
from tagstudio.models.recipes.scenes import STARTER_SCENES
from tagstudio.pipeline.listen import ONLY_ZEROS, LivePrediction, Update, listen, warm_up
from tagstudio.pipeline.musicality import SOUNDS as STARTER_SOUNDS
from tagstudio.progress import Progress
from tagstudio.project import keys, results
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.player import Player
from tagstudio.ui.state.tagger import Tagger

SCENE, SOUNDS, TAUGHT_SOUNDS = "Scene", "Sounds", "Taught sounds"
SLOTS = (SCENE, SOUNDS, TAUGHT_SOUNDS)

_RETRY_MS = 1500
_WAITING = " Listening goes on as soon as there is a microphone again."

Choice = int | str
"""A model of the project by its id, a ready one by its name, or 0 for none"""

_DEFAULTS: dict[str, Choice] = {
    SCENE: STARTER_SCENES,
    SOUNDS: STARTER_SOUNDS,
    TAUGHT_SOUNDS: 0,
}


class Live(QObject):
    state_changed = Signal()
    choices_changed = Signal()
    devices_changed = Signal()
    updated = Signal(Update)

    feed: Feed | None
    """It is kept after listening has ended, for the spectrogram."""
    choices: dict[str, Choice]
    models: dict[str, Model]
    predictions: dict[str, LivePrediction]
    problem: str
    file: Path | None
    """What stands in for the microphone"""
    waiting: bool
    """Whether the microphone was lost, and is being looked for"""
    ribbons: dict[str, Ribbon]
    """Of the scene, and of the main sound"""
    feed_start_s: float
    """Where the feed begins on the ribbons, which go on by the clock until they are cleared"""
    sounds: HeardSounds
    scenes_met: tuple[str, ...]

    def __init__(self, context: Context, player: Player, tagger: Tagger) -> None:
        super().__init__(context)
        self._context, self._player, self._tagger = context, player, tagger
        self.devices: list[Input] = []
        self.device_name = ""
        """Empty for the system's default"""
        self._scanning: Job | None = None
        self._listening: Job | None = None
        self._newest: Update | None = None
        self._loading: dict[str, Job] = {}
        self._retry = QTimer(self, singleShot=True, interval=_RETRY_MS)
        self._retry.timeout.connect(self.look_for_devices)
        self._clear()
        context.project_changed.connect(self._open_project)
        tagger.model_reread.connect(self._follow_models)

    @property
    def listening(self) -> bool:
        """Whether it is listening, or opening the device to listen."""
        return self._listening is not None

    @property
    def microphone_on(self) -> bool:
        return self.listening and self.file is None

    @property
    def heard_s(self) -> float:
        """The time since the ribbons began."""
        return self.feed_start_s + (self.feed.frames / self.feed.rate_hz if self.feed else 0.0)

    @property
    def main_slot(self) -> str:
        """Without a model of scenes, the sounds lead."""
        return SCENE if self.choices[SCENE] else SOUNDS

    @property
    def has_history(self) -> bool:
        return any(ribbon.end_s for ribbon in self.ribbons.values())

    def clear_ribbons(self) -> None:
        """They begin again at zero: now, or when listening next begins."""
        self.ribbons = {SCENE: Ribbon(), SOUNDS: Ribbon()}
        self.feed_start_s -= self.heard_s
        self.state_changed.emit()

    def prepare(self) -> None:
        """Load the models, but open no microphone."""
        for slot in SLOTS:
            if slot not in self.models and slot not in self._loading:
                self._load(slot)

    def look_for_devices(self) -> None:
        """Without closing any stream. While one is open, no new device can be found."""
        if self._scanning not in self._context.jobs.active:
            self._scan(None, resume=False)

    def rescan(self) -> None:
        """Look for devices again. That closes every stream, so listening restarts afterwards."""
        if resume := self.microphone_on:
            self.stop()
        self._player.close()
        self._scan(self.feed if resume else None, resume=resume)

    def choose_device(self, name: str) -> None:
        self.device_name = name
        if self.listening:
            self.start(resume=self.microphone_on)

    def meet(self, scenes: Iterable[str]) -> None:
        """Give colours to those of these scenes that have none yet."""
        self.scenes_met = tuple(dict.fromkeys([*self.scenes_met, *scenes]))
        self._context.project.remember(keys.SCENES_MET, self.scenes_met)

    def choose(self, slot: str, choice: Choice) -> None:
        self.choices[slot] = choice
        self._context.project.remember(keys.live_model(slot), choice)
        self._load(slot)
        self.choices_changed.emit()

    def toggle(self) -> None:
        self.stop() if self.listening or self.waiting else self.start()

    def with_feed(self, use: Callable[[Feed], None]) -> None:
        """Call `use` with the running feed, and start listening first if need be."""

        def now() -> None:
            if self.feed:
                use(self.feed)

        if self.listening and self.feed and self.feed.running:
            now()
        else:
            self.start(then=now, resume=self.waiting)

    def start(
        self,
        file: Path | None = None,
        then: Callable[[], object] | None = None,
        *,
        resume: bool = False,
    ) -> None:
        """Listen to the microphone, or to a file. `then` runs once the feed has started.

        With `resume` a lost microphone is still waited for, should this fail.
        """
        waiting, problem = self.waiting and resume, self.problem
        self.stop()
        self.prepare()
        self.file, before = file, self.feed
        self.waiting, self.problem = waiting, problem if waiting else ""

        def work(progress: Progress) -> None:
            if before:
                before.join()
            feed = FileFeed(file, probe(file)) if file else Microphone(self._device())
            progress.check()
            feed.start()
            try:
                progress.send(feed)
                for update in listen(feed, lambda: self.models, progress):
                    self._newest = update
                    progress.send(update)
            finally:
                feed.stop()
                feed.join()

        def arrived(event: Feed | Update) -> None:
            if isinstance(event, Update):
                self._show(event)
                return
            if before and self.has_history:
                self.feed_start_s = self.heard_s + max(time.monotonic() - before.arrived_at, 0)
                for ribbon in self.ribbons.values():
                    ribbon.extend("", self.feed_start_s, self.feed_start_s)
            else:
                self._start_ribbons()
            self.feed, self.predictions = event, {}
            self.state_changed.emit()
            if then:
                then()

        self._listening = self._context.jobs.start(
            work, lambda _: self.stop(), lane=Lane.LIVE, on_event=arrived, on_error=self._failed
        )
        self.state_changed.emit()

    def stop(self) -> None:
        self._retry.stop()
        if self.waiting:
            self.waiting = False
            self._say("")
        if self._listening:
            self._listening.cancel()
            if self.feed:
                self.feed.stop()
            self._listening, self.predictions = None, {}
            self.sounds.fall_silent()
            self.problem = "" if self.problem == ONLY_ZEROS else self.problem
            self.state_changed.emit()

    def _scan(self, stopped: Feed | None, *, resume: bool) -> None:
        def scan(_progress: Progress) -> list[Input]:
            if stopped:
                stopped.join()
            return input_devices(rescan=True)

        def found(devices: list[Input]) -> None:
            if devices != self.devices:
                self.devices = devices
                self.devices_changed.emit()
            if self.listening:
                return
            if devices and (resume or self.waiting):
                self.start(resume=True)
            elif self.waiting:
                self._retry.start()
            elif bool(devices) == (self.problem == NO_MICROPHONE):
                self._say("" if devices else self.problem or NO_MICROPHONE)

        self._scanning = self._context.jobs.start(
            scan, found, lane=Lane.LIVE, on_error=self._explain, replacing=self._scanning
        )

    def _device(self) -> Input:
        """The chosen device, or the default if that has been unplugged."""
        input_devices(rescan=True)
        try:
            return find_input(self.device_name)
        except SettingError:
            return find_input()

    def _show(self, update: Update) -> None:
        self.predictions = update.predictions
        if scene := self.predictions.get(SCENE):
            self._extend(SCENE, scene.label, scene.span_s)
        taught, guessed = self.predictions.get(TAUGHT_SOUNDS), self.predictions.get(SOUNDS)
        self.sounds.update(*_named(taught), *_named(guessed))
        if heard := taught or guessed:
            self._extend(SOUNDS, next(iter(self.sounds.shown), ""), heard.span_s)
        if self.waiting:
            self.waiting = False
            self._say("")
        if self.microphone_on and update.only_zeros != (self.problem == ONLY_ZEROS):
            self._say(ONLY_ZEROS if update.only_zeros else "")
        if update is self._newest:  # a window that has fallen behind draws only the last
            self.updated.emit(update)

    def _extend(self, slot: str, label: str, span_s: tuple[float, float]) -> None:
        self.ribbons[slot].extend(label, *(self.feed_start_s + at_s for at_s in span_s))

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
            if model and slot == SCENE and len(model.labels) <= MOST_SCENES:
                self.meet(model.labels)
            self.models = others | ({slot: model} if model else {})
            self.choices_changed.emit()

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
        self.choices_changed.emit()

    def _failed(self, error: Exception) -> None:
        """A microphone that has worked is waited for."""
        feed, problem = self.feed, self.problem if self.waiting else ""
        lost = self.file is None and feed and feed.frames and str(error) == feed.error
        self.stop()
        if problem or lost:
            self.waiting = True
            self._retry.start()
            self._say(problem or f"{error}{_WAITING}")
        else:
            self._explain(error)

    def _explain(self, error: Exception) -> None:
        self._say(self._context.explain(error))

    def _say(self, problem: str) -> None:
        self.problem = problem
        self.state_changed.emit()

    def _clear(self) -> None:
        self.feed, self.file, self.problem, self.waiting = None, None, "", False
        self.choices, self.scenes_met = dict(_DEFAULTS), ()
        self.models, self.predictions, self._loading = {}, {}, {}
        self.sounds = HeardSounds()
        self._start_ribbons()

    def _start_ribbons(self) -> None:
        self.ribbons, self.feed_start_s = {SCENE: Ribbon(), SOUNDS: Ribbon()}, 0.0

    def _open_project(self) -> None:
        self._clear()
        self.scenes_met = self._context.project.recall(keys.SCENES_MET)
        for slot in SLOTS:
            if (choice := self._context.project.recall(keys.live_model(slot))) is not None:
                self.choices[slot] = choice
        self._follow_models()
        self.state_changed.emit()


def _named(heard: LivePrediction | None) -> tuple[tuple[str, ...], tuple[float, float]]:
    return (heard.named, heard.span_s) if heard else ((), (0, 0))
