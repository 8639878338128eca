"""The Live workspace: the controls, the scene and its map, the sounds, and their history."""

from collections.abc import Mapping
from functools import cached_property, partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction, QHideEvent, QPalette, QShowEvent
from PySide6.QtWidgets import QWidget

from tagstudio.models.cards import CARDS
from tagstudio.models.recipes.scenes import STARTER_SCENES
from tagstudio.ui.live.bars import Bars
from tagstudio.ui.live.frame_clock import FrameClock
from tagstudio.ui.live.level_meter import LevelMeter
from tagstudio.ui.live.map_view import SceneMap
from tagstudio.ui.live.presentation import Presentation
from tagstudio.ui.live.ribbon_view import RibbonView
from tagstudio.ui.live.scene_card import SceneCard
from tagstudio.ui.live.sound_check_dialog import SoundCheckDialog
from tagstudio.ui.live.sound_chips import SoundChips
from tagstudio.ui.live.spectrogram import RollingSpectrogram
from tagstudio.ui.models.choice import model_choices
from tagstudio.ui.state.live import SCENE, SOUNDS
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import action_button, column, label, row, shrinkable
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.wording import clock

_NO_SCENES = "Choose a model of scenes, or make one:"
_LOOK_FOR_DEVICES_MS = 3000


class LivePane(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._live, self._actions = session, session.live, actions
        self.presentation: Presentation | None = None
        self.listen_button = action_button(actions["listen"], "Listen", primary=True)
        self.listen_button.setMinimumSize(110, 32)
        self.device = shrinkable(basics.combo("Microphone"))
        self._clock = FrameClock(self, live := session.live)
        self.meter = LevelMeter(live, self._clock)
        self.record_button = action_button(actions["record"], "Record")
        self.problem = shrinkable(label(scale=1, wrap=True))
        self.problem.setForegroundRole(QPalette.ColorRole.BrightText)
        self.spectrogram = RollingSpectrogram(live, self._clock)
        self._ribbon = RibbonView(live)
        self.status = shrinkable(label(quiet=True))
        self.card, self.sounds = SceneCard(live), SoundChips(live)
        self.map = SceneMap(live, self._clock)
        self.bars = {slot: Bars(live, slot) for slot in (SCENE, SOUNDS)}
        self.models = {
            slot: shrinkable(basics.combo(f"Model for {slot.lower()}")) for slot in self.bars
        }
        ways = (
            action_button(actions["teach"], "Teach It This Place"),
            basics.button(
                "Download DCASE 2013…", lambda: session.context.models_wanted.emit("dcase2013")
            ),
        )
        self._map_or_ways = Placeholder(self.map, *ways)
        self._looking = QTimer(self, interval=_LOOK_FOR_DEVICES_MS)
        self._looking.timeout.connect(self._look_for_devices)

        controls = row(
            self.listen_button,
            (self.device, 3),
            basics.tool_button(actions["rescan"]),
            action_button(actions["listen_to_file"], "Use a File…"),
            (self.meter, 2),
            action_button(actions["sound_check"], "Sound Check"),
            self.record_button,
            action_button(actions["present"], "Present"),
        )
        titles = {slot: row(label(slot, scale=1.15), (box, 1)) for slot, box in self.models.items()}
        named = column(
            titles[SCENE],
            (self.card, 1),
            self.bars[SCENE],
            titles[SOUNDS],
            self.sounds,
            self.bars[SOUNDS],
            spacing=4,
        )
        heard = column((self._map_or_ways, 5), (self.spectrogram, 2))
        exports = (
            action_button(actions[f"ribbon_{kind}"], text)
            for kind, text in (("csv", "Export CSV…"), ("audacity", "Export for Audacity…"))
        )
        self.setLayout(
            column(
                controls,
                self.problem,
                (row((named, 1), (heard, 2), spacing=2 * GAP), 1),
                self._ribbon,
                row((self.status, 1), action_button(actions["clear_ribbon"], "Clear"), *exports),
                margin=GAP,
            )
        )

        self.device.activated.connect(self._choose_device)
        for slot, box in self.models.items():
            box.activated.connect(
                lambda _index, s=slot: self._live.choose(s, self.models[s].currentData())
            )
        for signal in (self._live.state_changed, self._live.updated, session.recorder.changed):
            signal.connect(self._show_state)
        for signal in (self._live.choices_changed, session.downloads.changed):
            signal.connect(self._show_models)
        for signal in (self._live.devices_changed, self._live.state_changed):
            signal.connect(self._show_devices)
        self._show_devices()
        self._show_state()

    @cached_property
    def sound_check(self) -> SoundCheckDialog:
        return SoundCheckDialog(self, self._session)

    def present(self) -> None:
        if not self.presentation:
            self.presentation = Presentation(self, self._live, self._actions)
            self.presentation.left.connect(partial(self._cover, False))
        self._cover(True)
        self.presentation.setScreen(self.screen())
        self.presentation.showFullScreen()
        self.presentation.activateWindow()

    def showEvent(self, event: QShowEvent) -> None:
        self._live.prepare()
        self._look_for_devices()
        self._looking.start()
        self._show_models()

    def hideEvent(self, event: QHideEvent) -> None:
        self._looking.stop()

    def _cover(self, covered: bool) -> None:
        """Nothing is drawn behind the presentation."""
        self._clock.blockSignals(covered)
        for child in (self.card, self.sounds, self.map, self._ribbon, *self.bars.values()):
            child.setUpdatesEnabled(not covered)

    def _look_for_devices(self) -> None:
        if not self._live.listening:
            self._live.look_for_devices()

    def _show_devices(self) -> None:
        live = self._live
        names = dict.fromkeys(["", *(device.name for device in live.devices)])
        choices: list[tuple[str, object]] = [(n or "The system's microphone", n) for n in names]
        if live.listening and live.file:
            basics.fill(self.device, [(f"File: {live.file.name}", None), *choices])
        else:
            basics.fill(self.device, choices, live.device_name)

    def _choose_device(self) -> None:
        if (name := self.device.currentData()) is not None:
            self._live.choose_device(name)

    def _show_models(self) -> None:
        if not self.isVisible():
            return
        entries = self._session.tagger.entries
        for slot, box in self.models.items():
            own = [(entry.name, entry.id) for entry in entries if entry.origin not in CARDS]
            ready = [c for c in model_choices([]) if (c[1] == STARTER_SCENES) == (slot == SCENE)]
            basics.fill(box, [("None", 0), *ready, *own], self._live.choices[slot])
        self._map_or_ways.say("" if self._live.choices[SCENE] else _NO_SCENES)

    def _show_state(self) -> None:
        live, recording = self._live, self._session.recorder.recording
        self.listen_button.setText("Stop" if live.listening or live.waiting else "Listen")
        self.record_button.setText(
            f"Stop Recording {clock(recording.seconds)}" if recording else "Record"
        )
        self.problem.setText(live.problem)
        self.problem.setVisible(bool(live.problem))
        status = ""
        if live.listening and (feed := live.feed):
            lost = f" Input was lost {feed.overflows} times." if feed.overflows else ""
            kept = "Recording." if recording or self._session.teacher.take else "Not recording."
            status = f"Listening to {feed.name} at {feed.rate_hz / 1000:g} kHz. {kept}{lost}"
        self.status.setText(status)
