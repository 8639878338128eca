"""The tempo, key and reference pitch of the recording in view, with the means to correct them."""

import re
import time
from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QMenu, QWidget

from tagstudio.music.keys import ENHARMONIC_KEYS, KEYS
from tagstudio.music.tempo_and_key import (
    BAROQUE_A4_HZ,
    TEMPO_RANGE_BPM,
    Corrections,
    TempoAndKey,
)
from tagstudio.spectra.notes import STANDARD_A4_HZ
from tagstudio.ui.state.session import Session
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import STRETCH, column, named, row
from tagstudio.ui.widgets.fitting import narrow
from tagstudio.ui.widgets.numbers import NumberBox
from tagstudio.ui.wording import count, tooltip

_PITCHES_HZ = (392, 415, 430, 440, 466)
_AUTOMATIC = "Auto"
_TAP_PAUSE_MS = 2500
_LEAST_TAPS = 4


class TempoAndKeyBar(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._library = session, session.library
        self._taps_s: list[float] = []
        self._tapped: list[int] = []
        self._pause = QTimer(self, singleShot=True, interval=_TAP_PAUSE_MS)
        self._pause.timeout.connect(self._finish_tapping)

        self.tempo = named(NumberBox(decimals=1), "Tempo")
        self.tempo.setKeyboardTracking(False)
        self.tempo.setRange(0, TEMPO_RANGE_BPM[1])
        self.tempo.setSuffix(" bpm")
        self.tempo.setSpecialValueText("No tempo")
        self.tempo.setButtonSymbols(NumberBox.ButtonSymbols.NoButtons)
        self.tempo.setToolTip("Type the tempo, or 0 if there is none")
        self.tempo.valueChanged.connect(self._set_tempo)
        self.halve = basics.button("÷2", lambda: self._scale_tempo(0.5), tip="Halve the tempo")
        self.double = basics.button("×2", lambda: self._scale_tempo(2), tip="Double the tempo")
        self.tap = basics.button("Tap", self._tap, tip="Click, or press Alt+T, on each beat")
        # A button's own shortcut clicks after a delay, and swallows a quick second press.
        QShortcut(QKeySequence("Alt+T"), self, self._tap).setAutoRepeat(False)
        for button, name in ((self.halve, "Halve"), (self.double, "Double"), (self.tap, "Tap")):
            named(button, f"{name} the tempo").setMaximumWidth(4 * self.fontMetrics().height() - 20)

        self.key = basics.combo("Key", [("No key", ""), *((k, k) for k in KEYS + ENHARMONIC_KEYS)])
        self.key.activated.connect(lambda: self._correct("Correct Key", key=self.key.currentData()))
        self.pitch = basics.combo("Reference pitch", [(_AUTOMATIC, None)])
        self.pitch.addItems([f"{hz} Hz" for hz in _PITCHES_HZ])
        self.pitch.setEditable(True)
        self.pitch.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.pitch.setToolTip(
            tooltip("The A to which the players tuned, for every selected recording. It names keys")
        )
        self.pitch.textActivated.connect(self._set_pitch)
        if typed := self.pitch.lineEdit():
            typed.editingFinished.connect(lambda: self._set_pitch(self.pitch.currentText()))

        menu = QMenu(self)
        self.other_tempo = menu.addAction("", self._take_other_tempo)
        self.other_key = menu.addAction("", self._take_other_key)
        self.discard = menu.addAction("Discard Corrections", self._discard)
        menu.addSeparator()
        menu.addAction(actions["tempo_and_key"])
        self.facts = basics.label(quiet=True, wrap=True)
        tempo = row(self.tempo, self.halve, self.double, self.tap, spacing=2)
        pitch = row(basics.label("A ="), self.pitch, spacing=4)
        controls = row(tempo, self.key, pitch, STRETCH, narrow(basics.menu_button("More", menu)))
        # The controls come last, so that they stay under the pointer when the sentence wraps.
        self.setLayout(column(self.facts, controls, spacing=2))
        self._library.selection_changed.connect(self._finish_tapping)
        self._library.details_changed.connect(self._show)
        session.context.project_changed.connect(self._taps_s.clear)
        self._shown: tuple[list[int], TempoAndKey] | None = None
        self._show()

    @property
    def _music(self) -> TempoAndKey:
        return self._library.current.music if self._library.current else TempoAndKey()

    def _show(self) -> None:
        """Unless nothing has changed, since a batch reports while the user types."""
        music = self._music
        if self._shown == (shown := (self._library.selection[:1], music)):
            return
        self._shown = shown
        self.setEnabled(bool(self._library.current))
        self.tempo.blockSignals(True)
        self.tempo.setValue(music.tempo_bpm or 0)
        self.tempo.blockSignals(False)
        self.halve.setEnabled(bool(music.tempo_bpm))
        self.double.setEnabled(bool(music.tempo_bpm))
        self.key.setCurrentIndex(self.key.findData(music.key))
        pitch = f"{music.own.pitch_hz:g} Hz" if music.own.pitch_hz else _AUTOMATIC
        self.pitch.setCurrentIndex(self.pitch.findText(pitch))
        self.pitch.setCurrentText(pitch)
        self.other_tempo.setText(f"Use {music.estimate.other_tempo_bpm:.0f} bpm")
        self.other_tempo.setVisible(bool(music.estimate.other_tempo_bpm))
        self.other_key.setText(f"Use {music.other_key}")
        self.other_key.setVisible(bool(music.other_key))
        self.discard.setEnabled(music.own != Corrections())
        self.facts.setText(describe(music))

    def _correct(
        self, title: str, ids: list[int] | None = None, **values: float | str | None
    ) -> None:
        self._session.analysis.correct(title, ids or self._library.selection[:1], **values)
        self._show_anew()

    def _show_anew(self) -> None:
        self._shown = None
        self._show()

    def _set_tempo(self, tempo_bpm: float) -> None:
        self._correct("Correct Tempo", tempo_bpm=tempo_bpm)

    def _scale_tempo(self, factor: float) -> None:
        self._set_tempo(factor * (self._music.tempo_bpm or 0))

    def _take_other_tempo(self) -> None:
        self._set_tempo(self._music.estimate.other_tempo_bpm)

    def _take_other_key(self) -> None:
        self._correct("Correct Key", key=self._music.other_key)

    def _discard(self) -> None:
        self._correct("Discard Corrections", **Corrections()._asdict())

    def _set_pitch(self, text: str) -> None:
        number = re.search(r"\d+([.,]\d+)?", text)
        pitch_hz = float(number.group().replace(",", ".")) if number else None
        if pitch_hz is None and text.strip() not in ("", _AUTOMATIC):
            self._show_anew()
            return
        ids = self._library.selection
        self._correct(f"Set the Pitch of {count(len(ids), 'Recording')}", ids, pitch_hz=pitch_hz)

    def _tap(self) -> None:
        # In the recording's own time, as it may be playing slowly.
        player = self._session.player
        self._taps_s.append(time.monotonic() * (player.speed if player.playing else 1))
        self._tapped = self._library.selection[:1]
        self._pause.start()
        enough = len(self._taps_s) >= _LEAST_TAPS
        self.facts.setText(
            f"{self._tapped_bpm():.0f} bpm. Stop tapping to keep it." if enough else "Keep tapping."
        )

    def _tapped_bpm(self) -> float:
        """From the line through all taps, so that one early or late hardly counts."""
        beat_s = np.polyfit(np.arange(len(self._taps_s)), self._taps_s, 1)[0]
        return round(60 / max(float(beat_s), 1e-3), 1)

    def _finish_tapping(self) -> None:
        self._pause.stop()
        tempo_bpm = self._tapped_bpm() if len(self._taps_s) >= _LEAST_TAPS else None
        self._taps_s.clear()
        if tempo_bpm:
            self._correct("Tap Tempo", self._tapped, tempo_bpm=tempo_bpm)
        self._show_anew()


def describe(music: TempoAndKey) -> str:
    """The estimate with its doubts, and what the person has set."""
    estimate, own, sentences = music.estimate, music.own, []
    if mine := [name for name, v in (("tempo", own.tempo_bpm), ("key", own.key)) if v is not None]:
        sentences.append(f"You set the {' and '.join(mine)}.")
    if not music.analysed:
        return " ".join(sentences)
    tempo = f"{estimate.tempo_bpm:.0f} bpm" if estimate.tempo_bpm else "no beat"
    if estimate.tempo_in_doubt and estimate.other_tempo_bpm:
        tempo = f"{estimate.tempo_bpm:.0f} or perhaps {estimate.other_tempo_bpm:.0f} bpm"
    if not estimate.key:
        return " ".join([*sentences, f"Estimate: {tempo}, no key."])
    key = music.estimated_key + f" or perhaps {music.other_key}" * estimate.key_in_doubt
    why = ", as the title implies" * (estimate.baroque_by_title and own.pitch_hz is None)
    other_hz = STANDARD_A4_HZ if music.semitones_flat else BAROQUE_A4_HZ
    sentences.append(f"Estimate: {tempo}; {key} at A = {music.a4_hz:.0f} Hz{why}.")
    return " ".join([*sentences, f"At {other_hz:.0f} Hz it is {music.key_at(other_hz)}."])
