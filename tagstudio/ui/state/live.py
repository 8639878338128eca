"""The microphone, the models that classify its audio, and their latest predictions."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from tagstudio.audio.capture import Feed, FileFeed, Microphone
from tagstudio.audio.decode import probe
from tagstudio.audio.devices import NO_MICROPHONE, Input, find_input, input_devices
from tagstudio.errors import SettingError
from tagstudio.live.ribbon import Ribbon
from tagstudio.models.catalogue import ready_model
from tagstudio.models.model import Model
from tagstudio.pipeline.listen import ONLY_ZEROS, LivePrediction, Update, listen, warm_up
from tagstudio.pipeline.musicality import SOUNDS as STARTER_SOUNDS
from tagstudio.progress import Progress
from tagstudio.project import keys, results
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.player import Player
from tagstudio.ui.state.tagger import Tagger

SCENE, SOUNDS = "Scene", "Sounds"
SLOTS = (SCENE, SOUNDS)

Choice = int | str
"""A model of the project by its id, a ready one by its name, or 0 for none"""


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
    _file: Path | None

    def __init__(self, context: Context, player: Player, tagger: Tagger) -> None:
        super().__init__(context)
        self._context, self._player, self._tagger = context, player, tagger
        self.devices: list[Input] = []
        self.device_name = ""
        """Empty for the system's default"""
        self._scanned = False
        self._listening: Job | None = None
        self._loading: dict[str, Job] = {}
        self._clear()
        context.project_changed.connect(self._open_project)
        tagger.model_reread.connect(self._follow_models)

    @property
    def listening(self) -> bool:
        """Whether it is listening, or opening the device to listen."""
        return self._listening is not None

    @property
    def microphone_on(self) -> bool:
        return self.listening and self._file is None

    def prepare(self) -> None:
        """Look for devices and load the models, but open no microphone."""
        if not self._scanned:
            self.rescan()
        for slot in SLOTS:
            if slot not in self.models and slot not in self._loading:
                self._load(slot)

    def rescan(self) -> None:
        """Look for devices again. That closes every stream, so listening restarts afterwards."""
        resume, stopped = self.microphone_on, self.feed if self.microphone_on else None
        if resume:
            self.stop()
        self._player.close()
        self._scanned = True

        def scan(_progress: Progress) -> list[Input]:
            if stopped:
                stopped.join()
            return input_devices(rescan=True)

        def found(devices: list[Input]) -> None:
            self.devices = devices
            self.devices_changed.emit()
            self._say("" if devices or self.listening else NO_MICROPHONE)
            if resume and devices:
                self.start()

        self._context.jobs.start(scan, found, lane=Lane.LIVE, on_error=self._explain)

    def choose_device(self, name: str) -> None:
        self.device_name = name
        if self.listening:
            self.start()

    def choose(self, slot: str, choice: Choice) -> None:
        self.choices[slot] = choice
        self._context.project.remember(keys.live_model(slot), choice)
        self._load(slot)
        self.choices_changed.emit()

    def toggle(self) -> None:
        self.stop() if self.listening else self.start()

    def start(self, file: Path | None = None, then: Callable[[], object] | None = None) -> None:
        """Listen to the microphone, or to a file. `then` runs once the feed has started."""
        self.stop()
        self.prepare()
        self._file, before, self.problem = file, self.feed, ""

        def work(progress: Progress) -> None:
            if before:
                before.join()
            feed = FileFeed(file, probe(file)) if file else Microphone(self._device())
            progress.check()
            feed.start()
            try:
                progress.send(feed)
                for update in listen(feed, lambda: self.models, progress):
                    progress.send(update)
            finally:
                feed.stop()
                feed.join()

        def arrived(event: Feed | Update) -> None:
            if isinstance(event, Update):
                self._show(event)
                return
            self.feed = event
            self.predictions = {}
            self.ribbons = {slot: Ribbon() for slot in SLOTS}
            self.state_changed.emit()
            if then:
                then()

        self._listening = self._context.jobs.start(
            work, lambda _: self.stop(), lane=Lane.LIVE, on_event=arrived, on_error=self._failed
        )
        self.state_changed.emit()

    def stop(self) -> None:
        if self._listening:
            self._listening.cancel()
            if self.feed:
                self.feed.stop()
            self._listening, self.predictions = None, {}
            self.problem = "" if self.problem == ONLY_ZEROS else self.problem
            self.state_changed.emit()

    def _device(self) -> Input:
        """The chosen device, or the default if that has been unplugged."""
        input_devices(rescan=True)
        try:
            return find_input(self.device_name)
        except SettingError:
            return find_input()

    def _show(self, update: Update) -> None:
        self.predictions = update.predictions
        for slot, prediction in update.predictions.items():
            self.ribbons[slot].extend(prediction.label, *prediction.span_s)
        if self.microphone_on and update.only_zeros != (self.problem == ONLY_ZEROS):
            self._say(ONLY_ZEROS if update.only_zeros else "")
        self.updated.emit(update)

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
            self.models = others | ({slot: model} if model else {})
            self.choices_changed.emit()

        def failed(error: Exception) -> None:
            self._context.report(error)
            self.choose(slot, 0)

        self._loading[slot] = self._context.jobs.start(
            read, loaded, on_error=failed, replacing=self._loading.get(slot)
        )

    def _follow_models(self) -> None:
        ids = [entry.id for entry in self._tagger.entries]
        for slot, choice in self.choices.items():
            if isinstance(choice, int) and choice and choice not in ids:
                self.choose(slot, 0)
            elif isinstance(choice, int) and slot in self.models:
                self._load(slot)  # it may have new scores or thresholds
        self.choices_changed.emit()

    def _failed(self, error: Exception) -> None:
        self.stop()
        self._explain(error)

    def _explain(self, error: Exception) -> None:
        self._say(self._context.explain(error))

    def _say(self, problem: str) -> None:
        self.problem = problem
        self.state_changed.emit()

    def _clear(self) -> None:
        self.feed, self._file, self.problem = None, None, ""
        self.choices = {SCENE: 0, SOUNDS: STARTER_SOUNDS}
        self.models, self.predictions, self._loading = {}, {}, {}
        self.ribbons = {slot: Ribbon() for slot in SLOTS}

    def _open_project(self) -> None:
        self._clear()
        for slot in SLOTS:
            if (choice := self._context.project.recall(keys.live_model(slot))) is not None:
                self.choices[slot] = choice
        self._follow_models()
        self.state_changed.emit()
