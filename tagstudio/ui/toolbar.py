"""The bar above the panes: the workspaces and the choice of model."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolBar

from tagstudio.ui.commands.view import WORKSPACES
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP, colours
from tagstudio.ui.widgets import basics


class TopBar(QToolBar):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__("Workspaces", movable=False)
        self.setObjectName("top")
        self.toggleViewAction().setVisible(False)
        self._tagger = session.tagger
        self.buttons = {name: basics.tool_button(actions[f"show_{name}"]) for name in WORKSPACES}
        for button in self.buttons.values():
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        self._switch = basics.boxed(basics.row(*self.buttons.values(), spacing=2))
        self.models = basics.combo("Model")
        self.models.setFixedWidth(300)
        self.models.activated.connect(lambda: self._tagger.choose(self.models.currentData()))
        content = basics.row(self._switch, basics.STRETCH, basics.label("Model"), self.models)
        content.setContentsMargins(GAP // 2, 0, GAP // 2, 0)
        self.addWidget(basics.boxed(content))
        self._tagger.models_changed.connect(self._show_models)
        self._restyle()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "models"):
            self._restyle()
        super().changeEvent(event)

    def _restyle(self) -> None:
        now = colours()
        self._switch.setStyleSheet(
            f"QToolButton {{ padding: 5px 16px; border: 1px solid transparent;"
            f" border-radius: 4px; color: {now.text} }}"
            f"QToolButton:hover, QToolButton:focus {{ border-color: {now.accent} }}"
            f"QToolButton:checked {{ background: {now.accent}; color: {now.on_accent} }}"
        )

    def _show_models(self) -> None:
        entries, chosen = self._tagger.entries, self._tagger.entry
        choices = [("None" if entries else "None yet", None), *((e.name, e.id) for e in entries)]
        basics.fill(self.models, choices, chosen.id if chosen else None)
