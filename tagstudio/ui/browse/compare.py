"""Tag profiles of the selected recordings, of groups, or of two models on one recording."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from PySide6.QtGui import QAction, QPainter, QShowEvent
from PySide6.QtWidgets import QStyledItemDelegate, QWidget

from tagstudio.browse.profiles import MOST_ROWS, largest_groups, model_comparison, profile_table
from tagstudio.evaluation.tables import Sheet
from tagstudio.progress import Progress
from tagstudio.project import results
from tagstudio.ui.library.columns import Column
from tagstudio.ui.library.model import LibraryModel
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.library import Subset
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP, colours, tint
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import column, row, shrinkable
from tagstudio.ui.widgets.elided import ElidedLabel
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.widgets.table import Index, SheetModel, SheetView
from tagstudio.workflows.tagging import predict_one

_Compared = tuple[Sheet, list[list[int]]] | str
"""The table and each row's recordings, or why there is none"""
_DECADE = Column("Decade", 0, lambda r: f"{r.year[:3]}0s" if len(r.year) == 4 else "", groups=True)


class ComparePane(QWidget):
    def __init__(
        self, session: Session, actions: Mapping[str, QAction], rows: LibraryModel
    ) -> None:
        super().__init__()
        self._session, self._rows = session, rows
        self._library, self._tagger = session.library, session.tagger
        self._members: list[list[int]] = []
        self._comparing: Job | None = None
        self.what = basics.combo("What to compare")
        self.table = SheetView("Tag profiles")
        self.table.setItemDelegate(_ShadedCells(self.table))
        self._placeholder = Placeholder(
            self.table, basics.action_button(actions["ready_models"], "Choose a Model…")
        )
        hint = ElidedLabel("Mean probabilities; tags that differ most come first", quiet=True)
        self.setLayout(
            column(
                row((shrinkable(self.what), 2), (hint, 3)),
                (self._placeholder, 1),
                margin=GAP // 2,
                spacing=4,
            )
        )

        self.what.activated.connect(self._compare)
        self.table.clicked.connect(self._show_recordings)
        self.table.activated.connect(self._show_recordings)
        for signal in (
            rows.columns_changed,
            self._tagger.models_changed,
            self._tagger.scores_settled,
        ):
            signal.connect(self._offer)
        self._library.selection_changed.connect(self._follow_selection)

    def showEvent(self, event: QShowEvent) -> None:
        self._offer()

    def _columns(self) -> dict[str, Column]:
        return {c.title: c for c in (*self._rows.indexes.columns, _DECADE) if c.groups}

    def _headings(self) -> Sequence[str]:
        """The labels without their categories, unless that would make two the same."""
        model = self._tagger.model
        short = list(map(model.display_name, model.labels)) if model else []
        return short if len(set(short)) == len(short) else self._tagger.labels

    def _offer(self) -> None:
        if self.isVisible():
            others = (entry for entry in self._tagger.entries if entry != self._tagger.entry)
            choices: list[tuple[str, object]] = [("Selected recordings", "")]
            choices += [(f"By {title}", title) for title in self._columns()]
            choices += [
                (f"This recording, also by {entry.name}"[:60], entry.id) for entry in others
            ]
            basics.fill(self.what, choices, self.what.currentData())
            self._compare()

    def _follow_selection(self) -> None:
        if self.isVisible() and self.what.currentData() not in self._columns():
            self._compare()

    def _compare(self) -> None:
        choice = self.what.currentData()
        if self._comparing:
            self._comparing.cancel()
        if not self._tagger.scores.scored.any():
            self._placeholder.say(
                "Recordings can be compared once they have tags.", buttons=not self._tagger.entry
            )
            return
        work = self._two_models(choice) if isinstance(choice, int) else self._groups(choice)
        self._comparing = self._session.context.jobs.start(work, self._show, on_error=self._failed)

    def _groups(self, title: str) -> Callable[[Progress], _Compared]:
        (ids, matrix), labels = self._tagger.scores.known(), self._headings()
        known = dict(self._library.recordings)
        selection = self._library.selection
        by = self._columns().get(title)

        def work(_progress: Progress) -> _Compared:
            if by:
                groups = largest_groups(
                    [by.text(known[id_]) if id_ in known else "" for id_ in ids.tolist()]
                )
                names, rows = list(groups), list(groups.values())
            else:
                rows = [[number] for number in np.flatnonzero(np.isin(ids, selection))[:MOST_ROWS]]
                names = [known[ids[number]].display_name for (number,) in rows]
                names, rows = [*names, "The whole collection"], [*rows, list(range(len(ids)))]
            if not rows:
                return (
                    f"No recording has a value for {title}. Browse > Import Catalogue adds columns."
                )
            sheet = profile_table(title or "Title", names, [matrix[each] for each in rows], labels)
            return sheet, [ids[each].tolist() for each in rows]

        return work

    def _two_models(self, other_id: int) -> Callable[[Progress], _Compared]:
        tagger = self._tagger
        project = self._session.context.project
        current = self._library.current
        if not (current and tagger.entry and current.id in tagger.scores):
            return lambda _progress: "Select a recording that has tags."
        names = [tagger.entry.name, next(e.name for e in tagger.entries if e.id == other_id)]
        first = (tagger.labels, tagger.scores[current.id].tolist())

        def work(progress: Progress) -> _Compared:
            other = results.read_model(project, other_id)
            prediction = predict_one(other, current.example(), progress)
            if prediction.unfamiliar:
                names[1] += " (unlike its training data)"
            second = (other.labels, prediction.pooled.tolist())
            return model_comparison(names, [first, second]), [[current.id]] * len(names)

        return work

    def _show(self, compared: _Compared) -> None:
        self._placeholder.say(compared if isinstance(compared, str) else "", buttons=False)
        if not isinstance(compared, str):
            sheet, self._members = compared
            self.table.show_sheet(sheet)
            self.table.setColumnWidth(0, min(self.table.columnWidth(0), 200))

    def _failed(self, error: Exception) -> None:
        self._show(self._session.context.explain(error))

    def _show_recordings(self, index: Index) -> None:
        """List a group's recordings, ordered by the probability of the cell's tag."""
        sheet, scores = self.table.sheet_model.sheet, self._tagger.scores
        number = self.table.sheet_model.order[index.row()]
        ids = self._members[number]
        title = str(sheet.rows[number][0])
        label = sheet.header[index.column()]
        if self.what.currentData() not in self._columns():
            return
        if index.column() > 1 and label in self._headings():
            values = scores.pick(np.array(ids), scores.matrix[:, self._headings().index(label)], 0)
            ids = [ids[n] for n in np.argsort(-values)]
            title = f"{title}: most probably {label} first"
        self._library.subset_shown.emit(Subset(title, ids))


class _ShadedCells(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        model = index.model()
        assert isinstance(model, SheetModel)
        if isinstance(cell := model.sheet.rows[model.order[index.row()]][index.column()], float):
            bar = option.rect.adjusted(0, 2, round((cell - 1) * option.rect.width()), -2)
            painter.fillRect(bar, tint(colours().accent, 0.35))
        super().paint(painter, option, index)
