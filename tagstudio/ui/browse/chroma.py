"""The recording's pitch classes over time."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from tagstudio.browse.music import CHROMA_STEP_S, PITCH_CLASSES, chromagram
from tagstudio.parts import Array
from tagstudio.progress import Progress
from tagstudio.ui.browse.strips import Strip, Strips
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP
from tagstudio.ui.viewer.spectrogram import SpectrogramView
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import column, row, shrinkable
from tagstudio.ui.widgets.placeholder import Placeholder

_STEPS_AT_ONCE = 320


class Chromagram(QWidget):
    def __init__(
        self, session: Session, actions: Mapping[str, QAction], picture: SpectrogramView
    ) -> None:
        super().__init__()
        self._session, self._player = session, session.player
        self._pieces: list[Array] = []
        self._shown: tuple[object, ...] = ()
        self._computing: Job | None = None
        self.strips = Strips("Chromagram", picture, session.player)
        self.facts = shrinkable(basics.label(quiet=True))
        self._placeholder = Placeholder(self.strips)
        measure = basics.action_button(actions["tempo_and_key"], "Estimate for the Collection")
        self.setLayout(
            column(
                (self._placeholder, 1), row((self.facts, 1), measure), margin=GAP // 2, spacing=2
            )
        )
        self._player.audio_changed.connect(self._follow)
        session.library.details_changed.connect(self._show_facts)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._computing in self._session.context.jobs.active:
            self._computing.cancel()
            self._shown = ()

    def _follow(self) -> None:
        path, info = self._player.path, self._player.info
        if not self.isVisible() or (path, info) == self._shown:
            return
        self._shown, self._pieces = (path, info), []
        if self._computing:
            self._computing.cancel()
        self._placeholder.say(
            "Analysing. The first time takes longer." if info else "Select a recording."
        )
        self._show_facts()
        if path and info:
            self._computing = self._session.context.jobs.start(
                partial(self._compute, path, info.seconds),
                self._measure,
                lane=Lane.ANALYSIS,
                on_event=self._arrived,
            )

    def _compute(self, path: Path, seconds: float, progress: Progress) -> None:
        for start_s in np.arange(0, seconds, _STEPS_AT_ONCE * CHROMA_STEP_S).tolist():
            progress.check()
            progress.send(
                self._session.analysis.run_to_end(
                    partial(chromagram, path, start_s, _STEPS_AT_ONCE)
                )
            )

    def _arrived(self, piece: Array) -> None:
        self._pieces.append(piece)
        chroma = np.square(np.concatenate(self._pieces))
        edges_s = (np.arange(len(chroma) + 1) - 0.5) * CHROMA_STEP_S
        rows = [
            Strip("", name, edges_s, values)
            for name, values in zip(PITCH_CLASSES, chroma.T, strict=True)
        ]
        self.strips.show_strips(rows[::-1])
        self._placeholder.say("")

    def _measure(self, _result: None) -> None:
        if current := self._session.library.current:
            self._session.analysis.measure_one(current)

    def _show_facts(self) -> None:
        current = self._session.library.current
        tempo = (
            f"about {current.tempo_bpm:.0f} beats a minute" if current and current.tempo_bpm else ""
        )
        found = ", ".join(filter(None, (current.key if current else "", tempo)))
        self.facts.setText(f"Estimate: {found}" if found else "Tempo and key")
