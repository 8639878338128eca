"""The list of evaluations, of which any number can be laid side by side."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QAbstractListModel, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractItemView, QListView, QWidget

from tagstudio.project.results import EvaluationEntry
from tagstudio.ui.state.evaluations import Evaluations
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets.basics import action_button, column, label, named
from tagstudio.ui.widgets.selection import SelectionLink
from tagstudio.ui.widgets.table import ROOT, Index, Role
from tagstudio.ui.wording import CONTROL_KEY, tooltip


class _EntryModel(QAbstractListModel):
    def __init__(self, evaluations: Evaluations) -> None:
        super().__init__()
        self._evaluations = evaluations
        self.entries: list[EvaluationEntry] = []

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.entries)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        entry = self.entries[index.row()]
        if role == Role.ToolTipRole:
            return tooltip(self._evaluations.details(entry))
        return entry.name if role == Role.DisplayRole else None


class EvaluationChooser(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._evaluations = session.evaluations
        self._model = _EntryModel(session.evaluations)
        self.list = named(QListView(wordWrap=True, spacing=2), "Evaluations")
        self.list.setAlternatingRowColors(True)
        self.list.setModel(self._model)
        self.list.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setResizeMode(QListView.ResizeMode.Adjust)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.addActions(
            [actions[name] for name in ("rename_evaluation", "export_report", "remove_evaluations")]
        )
        buttons = (action_button(actions[n]) for n in ("cross_validate", "score_model", "sweep"))
        hint = label(
            f"{CONTROL_KEY}+click or Shift+arrows to compare several.", quiet=True, wrap=True
        )
        self.setLayout(column((self.list, 1), hint, *buttons, margin=GAP // 2, spacing=6))
        self.list.doubleClicked.connect(actions["rename_evaluation"].trigger)
        self._link = SelectionLink(
            self.list, lambda: [e.id for e in self._model.entries], self._chosen
        )
        self._evaluations.entries_changed.connect(self._follow)
        self._follow()

    def _chosen(self, ids: list[int]) -> None:
        """Those chosen earlier stay first, as views of one evaluation show the first."""
        kept = [id_ for id_ in self._evaluations.chosen_ids if id_ in ids]
        if ids:
            self._evaluations.choose([*kept, *(id_ for id_ in ids if id_ not in kept)])

    def _follow(self) -> None:
        if self._evaluations.entries != self._model.entries:
            self._model.beginResetModel()
            self._model.entries = self._evaluations.entries
            self._model.endResetModel()
        self._link.show(self._evaluations.chosen_ids)
