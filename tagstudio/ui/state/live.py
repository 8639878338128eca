"""The microphone, the latest predictions on its audio, and their history."""

import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from tagstudio.audio.capture import Feed, FileFeed, Microphone
from tagstudio.audio.decode import probe
from tagstudio.audio.devices import NO_MICROPHONE, Input, find_input, input_devices
from tagstudio.errors import SettingError
from tagstudio.live.ribbon import Ribbon
from tagstudio.live.sounds import HeardSounds
from tagstudio.pipeline.listen import ONLY_ZEROS, LivePrediction, Update, listen
from tagstudio.progress import Progress
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.live_slots import SCENE, SOUNDS, TAUGHT_SOUNDS, LiveSlots
from tagstudio.ui.state.player import Player
from tagstudio.ui.state.tagger import Tagger

_RETRY_MS = 1500
_WAITING = " Listening goes on as soon as there is a microphone again."


class Live(QObject):
    state_changed = Signal()
    devices_changed = Signal()
    updated = Signal(Update)

    feed: Feed | None
    """It is kept after listening has ended, for the spectrogram."""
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

    def __init__(self, context: Context, player: Player, tagger: Tagger) -> None:
        super().__init__(context)
        self._context, self._player = context, player
        self.slots = LiveSlots(context, tagger)
        self.devices: list[Input] = []
        self.device_name = ""
        """Empty for the system's default"""
        self._scanning: Job | None = None
        self._listening: Job | None = None
        self._newest: Update | None = None
        self._retry = QTimer(self, singleShot=True, interval=_RETRY_MS)
        self._retry.timeout.connect(self.look_for_devices)
        self._clear()
        context.project_changed.connect(self._open_project)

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
    def has_history(self) -> bool:
        return any(ribbon.end_s for ribbon in self.ribbons.values())

    def clear_ribbons(self) -> None:
        """They begin again at zero: now, or when listening next begins."""
        self.ribbons = {SCENE: Ribbon(), SOUNDS: Ribbon()}
        self.feed_start_s -= self.heard_s
        self.state_changed.emit()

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
        if not (file or resume):
            self._player.pause()  # the microphone would hear it, and Live has no button to stop it
        self.slots.prepare()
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
                for update in listen(feed, lambda: self.slots.models, progress):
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
            elif not self.file and bool(devices) == (self.problem == NO_MICROPHONE):
                self._say("" if devices else self.problem or NO_MICROPHONE)

        def failed(error: Exception) -> None:
            if not self.file:  # whoever chose a file is not missing a microphone
                self._explain(error)

        self._scanning = self._context.jobs.start(
            scan, found, lane=Lane.LIVE, on_error=failed, replacing=self._scanning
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
        self.predictions = {}
        self.sounds = HeardSounds()
        self._start_ribbons()

    def _start_ribbons(self) -> None:
        self.ribbons, self.feed_start_s = {SCENE: Ribbon(), SOUNDS: Ribbon()}, 0.0

    def _open_project(self) -> None:
        self._clear()
        self.slots.open_project()
        self.state_changed.emit()


def _named(heard: LivePrediction | None) -> tuple[tuple[str, ...], tuple[float, float]]:
    return (heard.named, heard.span_s) if heard else ((), (0, 0))
