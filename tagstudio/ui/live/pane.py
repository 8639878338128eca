"""The Live workspace: the controls, the live spectrogram, and the scene and sound labels."""

from collections.abc import Mapping

from PySide6.QtGui import QAction, QPalette, QShowEvent
from PySide6.QtWidgets import QWidget

from tagstudio.ui.live.label_display import LabelDisplay
from tagstudio.ui.live.pictures import LevelMeter, RibbonView, RollingSpectrogram
from tagstudio.ui.live.presentation import Presentation
from tagstudio.ui.models.choice import model_choices
from tagstudio.ui.state.live import SCENE, SLOTS
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import action_button, column, label, row, shrinkable
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.wording import clock

_NO_SCENES = "Ready models name sounds, not places. There are two quick ways to a scene model:"


class LivePane(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._live, self._actions = session, session.live, actions
        self.presentation: Presentation | None = None
        self.listen_button = action_button(actions["listen"], "Listen", primary=True)
        self.listen_button.setMinimumSize(110, 32)
        self.device = shrinkable(basics.combo("Microphone"))
        self.meter = LevelMeter(session.live)
        self.record_button = action_button(actions["record"], "Record")
        self.problem = shrinkable(label(scale=1, wrap=True))
        self.problem.setForegroundRole(QPalette.ColorRole.BrightText)
        self.spectrogram = RollingSpectrogram(session.live)
        self.status = shrinkable(label(quiet=True))
        self.displays = {slot: LabelDisplay(session.live, slot) for slot in SLOTS}
        self.models = {
            slot: shrinkable(basics.combo(f"Model for {slot.lower()}")) for slot in SLOTS
        }
        ways = (
            action_button(actions["teach"], "Teach It This Place"),
            basics.button(
                "Download DCASE 2013…", lambda: session.context.models_wanted.emit("dcase2013")
            ),
        )
        self._panels = {
            slot: Placeholder(self.displays[slot], *(ways if slot == SCENE else ()))
            for slot in SLOTS
        }

        controls = row(
            self.listen_button,
            (self.device, 2),
            basics.tool_button(actions["rescan"]),
            action_button(actions["listen_to_file"], "Use a File…"),
            (self.meter, 2),
            self.record_button,
            action_button(actions["present"], "Present"),
        )
        sides = [
            column(
                row(label(slot, scale=1.15), (self.models[slot], 1)),
                (self._panels[slot], 1),
                spacing=4,
            )
            for slot in SLOTS
        ]
        exports = (
            action_button(actions[f"ribbon_{kind}"], text)
            for kind, text in (("csv", "Export CSV…"), ("audacity", "Export for Audacity…"))
        )
        self.setLayout(
            column(
                controls,
                self.problem,
                (row(*((side, 1) for side in sides), spacing=2 * GAP), 5),
                (self.spectrogram, 3),
                RibbonView(session.live),
                row((self.status, 1), *exports),
                margin=GAP,
            )
        )

        self.device.activated.connect(lambda: self._live.choose_device(self.device.currentData()))
        for slot, box in self.models.items():
            box.activated.connect(
                lambda _index, s=slot: self._live.choose(s, self.models[s].currentData())
            )
        for signal in (self._live.state_changed, self._live.updated, session.recorder.changed):
            signal.connect(self._show_state)
        for signal in (self._live.choices_changed, session.downloads.changed):
            signal.connect(self._show_models)
        self._live.devices_changed.connect(self._show_devices)
        self._show_devices()
        self._show_state()

    def present(self) -> None:
        self.presentation = self.presentation or Presentation(self, self._live, self._actions)
        self.presentation.setScreen(self.screen())
        self.presentation.showFullScreen()
        self.presentation.activateWindow()

    def showEvent(self, event: QShowEvent) -> None:
        self._live.prepare()
        self._session.experiments.warm_up()
        self._show_models()

    def _show_devices(self) -> None:
        choices = [("The system's microphone", ""), *((d.name, d.name) for d in self._live.devices)]
        basics.fill(self.device, choices, self._live.device_name)

    def _show_models(self) -> None:
        if not self.isVisible():
            return
        entries = self._session.tagger.entries
        for slot, box in self.models.items():
            own = [(entry.name, entry.id) for entry in entries if not entry.origin]
            ready = [] if slot == SCENE else model_choices([])
            basics.fill(box, [("None", 0), *ready, *own], choice := self._live.choices[slot])
            self._panels[slot].say(
                "" if choice else _NO_SCENES if slot == SCENE else "Choose a model."
            )

    def _show_state(self) -> None:
        live, recording = self._live, self._session.recorder.recording
        self.listen_button.setText("Stop" if live.listening else "Listen")
        self.record_button.setText(
            f"Stop Recording {clock(recording.seconds)}" if recording else "Record"
        )
        self.problem.setText(live.problem)
        self.problem.setVisible(bool(live.problem))
        status = ""
        if live.listening and (feed := live.feed):
            lost = f" Input was lost {feed.overflows} times." if feed.overflows else ""
            kept = (
                "Recording." if recording or self._session.recorder.take else "Nothing is stored."
            )
            status = f"Listening to {feed.name} at {feed.rate_hz / 1000:g} kHz. {kept}{lost}"
        self.status.setText(status)
