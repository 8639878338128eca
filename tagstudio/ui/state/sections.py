"""The sections of the recording in view, the chosen one, and the edits to them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from tagstudio.music import sections as edits
from tagstudio.music.analysis import analyse_frames
from tagstudio.music.sections import Sections
from tagstudio.project import sections as stored
from tagstudio.ui.state.context import Change, Context
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.library import Library
from tagstudio.ui.state.music_analysis import MusicAnalysis
from tagstudio.ui.state.player import Player
from tagstudio.workflows.sections import export_sections

_STEP_WITHOUT_BEATS_S = 0.5
_NEAR_S = 0.02


class SectionEditor(QObject):
    changed = Signal()
    """The sections, the choice among them, or whether they are on show."""

    def __init__(
        self, context: Context, library: Library, player: Player, analysis: MusicAnalysis
    ) -> None:
        super().__init__(context)
        self._context, self._library, self._player = context, library, player
        self._analysis = analysis
        self.sections: Sections = ()
        self.is_edited = self.shown = False
        self.chosen = 0
        self._id = 0
        self._finding: Job | None = None
        player.audio_changed.connect(self._follow_recording)
        library.selection_changed.connect(self._follow_recording)
        analysis.frames_changed.connect(self._follow_recording)
        context.edited.connect(self._follow_edit)

    def set_shown(self, shown: bool) -> None:
        """Sections are only read and found while they are on show."""
        self.shown = shown
        self._follow_recording()
        self.changed.emit()

    def choose(self, index: int) -> None:
        if index != self.chosen and 0 <= index < len(self.sections):
            self.chosen = index
            self.changed.emit()

    def play(self, index: int) -> None:
        self.choose(index)
        self._player.play_from(self.sections[index].start_s)

    def split(self, at_s: float) -> None:
        if self._edit("Split Section", edits.split(self.sections, at_s)):
            self.choose(edits.index_at(self.sections, at_s + _NEAR_S))
        else:
            self._context.say("Move the playhead to where the new section should begin.")

    def merge(self) -> None:
        index = self.chosen
        if self._edit("Merge Sections", edits.merge(self.sections, index)):
            self.choose(index - 1)

    def move_start(self, to_s: float) -> None:
        self._edit("Move Boundary", edits.move_start(self.sections, self.chosen, to_s))

    def nudge_start(self, direction: int) -> None:
        """To the next beat before (-1) or after (1)."""
        start_s = self.sections[self.chosen].start_s
        away_s = direction * (self._analysis.beats_s - start_s)
        step_s = away_s[away_s > _NEAR_S].min(initial=np.inf)
        self.move_start(
            start_s + direction * float(step_s if step_s < 3 else _STEP_WITHOUT_BEATS_S)
        )

    def rename(self, name: str, *, repeats: bool) -> None:
        if self.sections:
            renamed = edits.rename(self.sections, self.chosen, name, repeats=repeats)
            self._edit("Rename Section", renamed)

    def discard_edits(self) -> None:
        discard = partial(stored.discard_own_sections, recording_id=self._id)
        self._context.edit("Discard Edits to Sections", discard)

    def export(self, ids: Sequence[int], format_name: str, folder: Path) -> None:
        known = [*filter(None, map(self._library.recordings.get, ids))]
        write = partial(export_sections, self._context.project, known, format_name, folder)
        self._context.export_files(write, folder)

    def _edit(self, title: str, sections: Sections) -> bool:
        change = partial(stored.set_own_sections, recording_id=self._id, sections=sections)
        return sections != self.sections and self._context.edit(title, change)

    def _follow_recording(self) -> None:
        current, player = self._library.current, self._player
        if not (self.shown or self._id):
            return
        ready = self.shown and player.info and current and current.path == player.path
        if (id_ := current.id if current and ready else 0) != self._id:
            self._id, self.chosen = id_, 0
        if id_:
            self._analysis.want_frames()
        self._read()

    def _follow_edit(self, change: Change) -> None:
        if change.touches("sections"):
            self._read()

    def _read(self) -> None:
        project, id_ = self._context.project, self._id
        self.sections, source = stored.read_sections(project, id_) if id_ else ((), "")
        self.is_edited = source == stored.BY_PERSON
        self.chosen = max(min(self.chosen, len(self.sections) - 1), 0)
        if self._finding:
            self._finding.cancel()
        # The analysis stores them with the tempo, but a recovered project may have lost them.
        if id_ and not self.sections and (frames := self._analysis.frames):
            self._finding = self._context.jobs.start(
                lambda _: stored.set_found_sections(project, id_, analyse_frames(frames).sections),
                lambda _: self._read(),
            )
        self.changed.emit()
