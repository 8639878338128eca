"""The tempo, key and beats of the recording in view, and the job that analyses a collection."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from tagstudio.music.analysis import analyse_frames, frames_of
from tagstudio.music.beats import track_beats
from tagstudio.music.frames import Frames
from tagstudio.music.pitch import chroma
from tagstudio.parts import Array
from tagstudio.progress import Progress
from tagstudio.project.tempo_and_key import correct
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.library import Library
from tagstudio.ui.state.player import Player
from tagstudio.ui.wording import count
from tagstudio.workflows.music_analysis import analyse_recordings, lacks_estimate, store_analysis


class MusicAnalysis(QObject):
    frames_changed = Signal()
    """The frames have arrived, or failed to, or another recording has come into view."""
    beats_changed = Signal()
    measuring_changed = Signal()

    def __init__(self, context: Context, library: Library, player: Player) -> None:
        super().__init__(context)
        self._context, self._library, self._player = context, library, player
        self.frames: Frames | None = None
        """Of the recording in view, once a pane has wanted them"""
        self.chroma: Array = np.zeros((0, 12))
        self.problem = ""
        self.beats_s: Array = np.zeros(0)
        """At the tempo that holds, once there are frames"""
        self._audio: tuple[object, ...] = ()
        self._beats_bpm = 0.0
        self._reading: Job | None = None
        self._tracking: Job | None = None
        self._measuring: Job | None = None
        player.audio_changed.connect(self._follow_audio)
        library.selection_changed.connect(self._follow_audio)
        library.details_changed.connect(self._follow_tempo)
        library.recordings_changed.connect(self._follow_tempo)
        context.jobs.changed.connect(self._notice_cancel)

    @property
    def measuring(self) -> bool:
        return self._measuring is not None

    def measure_collection(self) -> None:
        chosen = list(self._library.recordings.values())
        if not any(map(lacks_estimate, chosen)):
            unread = sum(not recording.music.analysed for recording in chosen)
            rest = f" {count(unread, 'recording')} could not be read so far." * bool(unread)
            done = count(len(chosen) - unread, "recording")
            self._context.say(f"Tempo and key are already estimated for {done}.{rest}")
            return
        self._measuring = self._context.jobs.start(
            partial(analyse_recordings, self._context.project, chosen),
            self._context.report_failures,
            title="Estimating tempo and key",
            lane=Lane.BATCH,
            on_event=self._library.show_analysed,
            replacing=self._measuring,
        )
        self.measuring_changed.emit()

    def want_frames(self) -> None:
        """Read the recording in view, unless that has begun, and analyse it if it never was."""
        recording, path, project = self._library.current, self._player.path, self._context.project
        if self._reading or not (recording and self._player.info) or path != recording.path:
            return

        def work(progress: Progress) -> tuple[Frames, Array]:
            frames = frames_of(recording.path, progress)
            if not recording.music.analysed:
                store_analysis(
                    project, recording.id, analyse_frames(frames, recording.display_name)
                )
            return frames, chroma(frames)

        def done(result: tuple[Frames, Array]) -> None:
            self.frames, self.chroma = result
            if not recording.music.analysed:
                self._library.show_analysed([recording.id])
            self._follow_tempo()
            self.frames_changed.emit()

        self._reading = self._context.jobs.start(
            work, done, lane=Lane.AFTER_VIEW, on_error=self._failed
        )

    def correct(self, title: str, ids: list[int], **values: float | str | None) -> None:
        self._context.edit(title, lambda project: correct(project, ids, **values))

    def _failed(self, error: Exception) -> None:
        self.problem = self._context.explain(error)
        self.frames_changed.emit()

    def _notice_cancel(self) -> None:
        """A cancelled batch has stored more than it has reported."""
        job = self._measuring
        if job and job not in self._context.jobs.active:
            self._measuring = None
            if self._context.project.closed:
                return
            self.measuring_changed.emit()
            if job.cancelled:
                self._library.reload()

    def _follow_audio(self) -> None:
        audio = (self._library.selection[:1], self._player.path, self._player.info)
        if audio != self._audio:
            if self._reading:
                self._reading.cancel()
            self._audio, self._reading, self.frames, self.problem = audio, None, None, ""
            self.chroma = np.zeros((0, 12))
            self._follow_tempo()
            self.frames_changed.emit()

    def _follow_tempo(self) -> None:
        frames, current = self.frames, self._library.current
        tempo_bpm = (current.tempo_bpm or 0.0) if frames and current else 0.0
        if tempo_bpm == self._beats_bpm:
            return
        self._beats_bpm = tempo_bpm
        if self._tracking:
            self._tracking.cancel()
        self._show_beats(np.zeros(0))
        if frames and tempo_bpm:
            self._tracking = self._context.jobs.start(
                lambda _progress: track_beats(frames.onsets, tempo_bpm), self._show_beats
            )

    def _show_beats(self, beats_s: Array) -> None:
        self.beats_s = beats_s
        self.beats_changed.emit()
