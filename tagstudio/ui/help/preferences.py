"""The preferences. Each takes effect as it is changed."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from tagstudio.audio.devices import output_names
from tagstudio.files import data_folder
from tagstudio.pipeline.cache import Cache
from tagstudio.progress import Progress
from tagstudio.ui.settings import Preferences
from tagstudio.ui.state.context import Context
from tagstudio.ui.theme import APPEARANCES, GAP
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import STRETCH, button, column, label, row


class PreferencesDialog(QDialog):
    changed = Signal()

    def __init__(self, parent: QWidget, context: Context) -> None:
        super().__init__(parent)
        self.setWindowTitle("Preferences")
        self.setMinimumWidth(520)
        self._jobs, now = context.jobs, Preferences.load()
        self.appearance, self.loudspeaker = basics.combo("Appearance"), basics.combo("Loudspeaker")
        basics.fill(self.appearance, ((t, name) for name, t in APPEARANCES.items()), now.appearance)
        self.tag_new_audio = basics.check_box(
            "Tag it with a starter model",
            "Unless you have chosen a model yourself.",
            checked=now.tag_new_audio,
        )
        self.cache = label("…")
        clear = button(
            "Clear",
            partial(self._measure_cache, clear=True),
            tip="Nothing is lost, but the next training analyses its recordings again.",
        )
        folder = label(str(data_folder()), quiet=True, wrap=True)
        folder.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        form = QFormLayout(verticalSpacing=GAP + 2)
        form.addRow("Appearance", self.appearance)
        form.addRow("Loudspeaker", self.loudspeaker)
        form.addRow("New audio", self.tag_new_audio)
        form.addRow("Feature cache", row((self.cache, 1), clear))
        form.addRow("Own files", folder)
        self.setLayout(column(form, STRETCH, row(STRETCH, button("Close", self.close)), margin=16))

        self.appearance.activated.connect(self._save)
        self.loudspeaker.activated.connect(self._save)
        self.tag_new_audio.toggled.connect(self._save)
        self._show_loudspeakers([])
        self._jobs.start(
            lambda _progress: output_names(), self._show_loudspeakers, on_error=context.explain
        )
        self._measure_cache(clear=False)

    def _save(self) -> None:
        Preferences(
            self.appearance.currentData(),
            self.loudspeaker.currentData(),
            self.tag_new_audio.isChecked(),
        ).save()
        self.changed.emit()

    def _show_loudspeakers(self, names: list[str]) -> None:
        """The chosen one stays in the list while it is unplugged."""
        chosen = Preferences.load().loudspeaker
        offered = ((name or "The system's", name) for name in dict.fromkeys(["", *names, chosen]))
        basics.fill(self.loudspeaker, offered, chosen)

    def _measure_cache(self, *, clear: bool) -> None:
        cache = Cache()

        def measure(_progress: Progress) -> str:
            used_bytes = cache.trim(0 if clear else cache.limit_bytes)
            return f"{used_bytes / 2**20:,.0f} MB of at most {cache.limit_bytes / 2**30:g} GB"

        self._jobs.start(measure, self.cache.setText)
