"""The Live workspace: the controls, the scene and its map, the sounds, and their history."""

from collections.abc import Mapping
from functools import cached_property, partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QHideEvent, QPalette, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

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
from tagstudio.ui.state.live_slots import SCENE, SOUNDS
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.announce import announce
from tagstudio.ui.widgets.basics import action_button, column, label, row, shrinkable
from tagstudio.ui.widgets.elided import ElidedLabel
from tagstudio.ui.widgets.fitting import narrow
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.wording import clock

_NO_SCENES = "Choose a model of scenes, or make one:"
_STOP_RECORDING = "Stop Recording"
_LOOK_FOR_DEVICES_MS = 3000


class LivePane(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._live, self._actions = session, session.live, actions
        self.presentation: Presentation | None = None
        self.listen_button = action_button(actions["listen"], "Listen", primary=True)
        self.listen_button.setFixedSize(100, 32)
        self.device = shrinkable(basics.combo("Microphone"))
        self._clock = FrameClock(self, live := session.live)
        self.meter = LevelMeter(live, self._clock)
        self.record_button = narrow(action_button(actions["record"], _STOP_RECORDING))
        self.record_button.setFixedWidth(self.record_button.minimumWidth())
        self.problem = label(scale=1, wrap=True)
        self.problem.setForegroundRole(QPalette.ColorRole.BrightText)
        self.spectrogram = RollingSpectrogram(live, self._clock)
        self.problem.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._sound_or_problem = QStackedWidget()
        self._sound_or_problem.addWidget(self.spectrogram)
        self._sound_or_problem.addWidget(self.problem)
        self.problem.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.ribbon = RibbonView(live)
        self.status = ElidedLabel(quiet=True)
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
            narrow(action_button(actions["listen_to_file"], "Use a File…")),
            (self.meter, 2),
            narrow(action_button(actions["sound_check"], "Sound Check")),
            narrow(action_button(actions["present"], "Present")),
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
        heard = column((self._map_or_ways, 5), (self._sound_or_problem, 2))
        exports = (
            action_button(actions[f"ribbon_{kind}"], text)
            for kind, text in (("csv", "Export CSV…"), ("audacity", "Export for Audacity…"))
        )
        clear = narrow(action_button(actions["clear_ribbon"], "Clear"))
        self.setLayout(
            column(
                controls,
                (row((named, 1), (heard, 2), spacing=2 * GAP), 1),
                self.ribbon,
                row(self.record_button, (self.status, 1), clear, *exports),
                margin=GAP,
                spacing=6,
            )
        )

        self.device.activated.connect(self._choose_device)
        for slot, box in self.models.items():
            box.activated.connect(
                lambda _index, s=slot: self._live.slots.choose(s, self.models[s].currentData())
            )
        for signal in (self._live.state_changed, self._live.updated, session.recorder.changed):
            signal.connect(self._show_state)
        for signal in (self._live.slots.changed, session.downloads.changed):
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
        self._live.slots.prepare()
        self._look_for_devices()
        self._looking.start()
        self._show_models()

    def hideEvent(self, event: QHideEvent) -> None:
        self._looking.stop()

    def _cover(self, covered: bool) -> None:
        """Nothing is drawn behind the presentation."""
        self._clock.blockSignals(covered)
        for child in (self.card, self.sounds, self.map, self.ribbon, *self.bars.values()):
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
            basics.fill(box, [("None", 0), *ready, *own], self._live.slots.choices[slot])
        self._map_or_ways.say("" if self._live.slots.choices[SCENE] else _NO_SCENES)

    def _show_state(self) -> None:
        live, recording = self._live, self._session.recorder.recording
        self.listen_button.setText("Stop" if live.listening or live.waiting else "Listen")
        self.record_button.setText(_STOP_RECORDING if recording else "Record")
        if live.problem != self.problem.text():
            self.problem.setText(live.problem)
            self._sound_or_problem.setCurrentIndex(bool(live.problem))
            if live.problem:
                announce(self, live.problem, urgent=True)
        status = ""
        if live.listening and (feed := live.feed):
            lost = f" Input was lost {feed.overflows} times." if feed.overflows else ""
            span = recording or self._session.teacher.take
            kept = f"Recording, {clock(span.seconds)}." if span else "Not recording."
            status = f"{kept}{lost} Listening to {feed.name} at {feed.rate_hz / 1000:g} kHz."
        self.status.setText(status)
