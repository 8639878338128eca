"""The Structure tab: the sections, their tags, and the self-similarity picture."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from tagstudio.evaluation.tables import Sheet
from tagstudio.music.sections import Section
from tagstudio.music.similarity import ASPECTS, self_similarity
from tagstudio.ui.browse.section_band import SectionBand
from tagstudio.ui.browse.similarity_picture import SimilarityPicture
from tagstudio.ui.browse.timeline_feed import TimelineFeed
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP
from tagstudio.ui.viewer.spectrogram import SpectrogramView
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import boxed, column, row
from tagstudio.ui.widgets.elided import ElidedLabel
from tagstudio.ui.widgets.fitting import narrow
from tagstudio.ui.widgets.label_entry import LabelEntry
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.widgets.table import Index, SheetView
from tagstudio.ui.wording import clock
from tagstudio.workflows.sections import section_tags

_USUAL_NAMES = ("Intro", "Verse", "Chorus", "Bridge", "Solo", "Outro", "Theme", "Trio", "Coda")
_EDITS = (
    "split_section",
    "merge_sections",
    "rename_section",
    "section_to_playhead",
    "discard_sections",
)
_TAGS = 3


class _WholeTags(QStyledItemDelegate):
    """Leaves out the tags that do not fit. The cell's tooltip has them all."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        tags, room_px = option.text.split(", "), option.rect.width() - GAP
        while tags[1:] and option.fontMetrics.horizontalAdvance(option.text) > room_px:
            tags.pop()
            option.text = ", ".join([*tags, "…"])


class StructurePane(QWidget):
    def __init__(
        self,
        session: Session,
        actions: Mapping[str, QAction],
        picture: SpectrogramView,
        feed: TimelineFeed,
    ) -> None:
        super().__init__()
        self._session, self._editor, self._feed = session, session.sections, feed
        self._comparing: Job | None = None
        self.band = SectionBand(session, picture)
        self.table = SheetView("Sections")
        self.table.setSortingEnabled(False)
        self.table.setItemDelegateForColumn(_TAGS, _WholeTags(self.table))
        self.similarity = SimilarityPicture(session)
        self.aspect = basics.combo(
            "What the picture compares", ((a.capitalize(), a) for a in ASPECTS)
        )
        self.name = LabelEntry(
            "Rename", lambda: (*_USUAL_NAMES, *(each.name for each in self._editor.sections))
        )
        self.name.setMinimumWidth(80)
        self.repeats = basics.check_box(
            "Repeats too", "Rename every section that has this name.", checked=True
        )
        self.status = ElidedLabel(quiet=True)
        exports = QMenu("Export", self)
        exports.addActions([actions[id_] for id_ in actions if "_sections_" in id_])
        self.band.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for widget in (self.band, self.table):
            widget.addActions([actions[id_] for id_ in _EDITS])
        tools = row(
            narrow(basics.action_button(actions["split_section"], "Split")),
            narrow(basics.action_button(actions["merge_sections"], "Merge")),
            (self.name, 1),
            self.repeats,
            narrow(basics.menu_button("Export", exports)),
            self.aspect,
            spacing=4,
        )
        middle = row(
            (column((self.table, 1), self.status, spacing=2), 1), self.similarity, spacing=4
        )
        self._placeholder = Placeholder(boxed(column(self.band, (middle, 1), tools, spacing=4)))
        self.setLayout(column(self._placeholder, margin=GAP // 2))

        self.band.name_wanted.connect(self.ask_name)
        self.name.entered.connect(self._rename)
        self.table.activated.connect(lambda index: self._editor.play(index.row()))
        self.table.selectionModel().currentRowChanged.connect(self._row_changed)
        self.aspect.activated.connect(self._compare)
        self.similarity.pointed.connect(self._show_status)
        session.analysis.frames_changed.connect(self._compare)
        for signal in (self._editor.changed, feed.changed, session.analysis.frames_changed):
            signal.connect(self._refresh)

    def ask_name(self) -> None:
        if self._editor.sections:
            self.name.setText(self._editor.sections[self._editor.chosen].name)
            self.name.selectAll()
            self.name.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        self._editor.set_shown(True)
        self._feed.set_watching(self, True)
        self._compare()

    def hideEvent(self, event: QHideEvent) -> None:
        self._editor.set_shown(False)
        self._feed.set_watching(self, False)

    def _rename(self, name: str) -> None:
        self._editor.rename(name, repeats=self.repeats.isChecked())
        self.table.setFocus()

    def _row_changed(self, index: QModelIndex) -> None:
        self._editor.choose(index.row())

    def _compare(self) -> None:
        if self._comparing:
            self._comparing.cancel()
        self.similarity.show_matrix(np.zeros((0, 0)), 0)
        if self.isVisible() and (frames := self._session.analysis.frames):
            aspect = self.aspect.currentData()
            self._comparing = self._session.context.jobs.start(
                lambda _progress: self_similarity(frames, aspect),
                lambda result: self.similarity.show_matrix(*result),
            )

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        sections, player = self._editor.sections, self._session.player
        waiting = "Finding the sections…" if player.info else "Select a recording."
        self._placeholder.say("" if sections else self._session.analysis.problem or waiting)
        sheet = Sheet(("Section", "Start", "Length", "Tags"), [*map(self._cells, sections)])
        if sheet != self.table.sheet_model.sheet:
            self.table.show_sheet(sheet)
            header = self.table.horizontalHeader()
            header.setSectionResizeMode(_TAGS, header.ResizeMode.Stretch)
        if self.table.currentIndex().row() != self._editor.chosen:
            self.table.selectRow(self._editor.chosen)
        self.band.setAccessibleDescription(" ".join(each.name for each in sections))
        self._show_status("")

    def _cells(self, section: Section) -> tuple[str, ...]:
        tagger, current, tags = self._session.tagger, self._session.library.current, []
        timeline = self._feed.timeline
        if tagger.model and timeline and current and current.id not in tagger.scores.unfamiliar:
            tags = section_tags(
                tagger.model,
                timeline,
                section,
                current.labels.absent,
                distinctive=tagger.distinctive,
            )
        times = clock(section.start_s, 1), clock(section.end_s - section.start_s, 1)
        return section.name, *times, ", ".join(tags)

    def _show_status(self, reading: str) -> None:
        source = "Edited by you" if self._editor.is_edited else "Found automatically"
        tags = "" if self._session.tagger.entry else " · Choose a model to see their tags"
        self.status.setText(reading or self._feed.note or source + tags)
