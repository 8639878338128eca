"""The bar above the panes: the workspaces and the choice of model."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QToolBar, QToolButton

from tagstudio.project.names import full_settings
from tagstudio.ui.demo_guide import DemoGuide
from tagstudio.ui.models.choice import model_choices
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP, colours, icon
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.banners import Banners
from tagstudio.ui.wording import count, tooltip

WORKSPACES = ("browse", "calls", "live", "train", "evaluate")

_MORE = "More…"


class TopBar(QToolBar):
    def __init__(self, session: Session, actions: Mapping[str, QAction], banners: Banners) -> None:
        super().__init__("Workspaces", movable=False)
        self.setObjectName("top")
        self.toggleViewAction().setVisible(False)
        self._tagger, self._context = session.tagger, session.context
        self.buttons = {name: basics.tool_button(actions[f"show_{name}"]) for name in WORKSPACES}
        for button in self.buttons.values():
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        self._switch = basics.boxed(basics.row(*self.buttons.values(), spacing=2))
        self.models = basics.combo("Model")
        self.models.activated.connect(self._choose)
        self._more_models = actions["ready_models"]
        self.model_choice = basics.boxed(basics.row(basics.label("Model"), self.models))
        self._live, self._recorder, self._teacher = session.live, session.recorder, session.teacher
        self.microphone = basics.button("", session.live.stop, tip="Click to close the microphone.")
        self.microphone.hide()
        self._banners = banners
        self.messages = QToolButton(autoRaise=True)
        self.messages.setCheckable(True)
        self.messages.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.messages.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.messages.setToolTip("Hide or show the messages")
        self.messages.clicked.connect(banners.set_open)
        banners.changed.connect(self._show_messages)
        content = basics.row(
            self._switch, self.messages, basics.STRETCH, self.microphone, self.model_choice
        )
        content.setContentsMargins(GAP // 2, 0, GAP // 2, 0)
        content.addStrut(self.fontMetrics().height() + 16)  # whichever of them show
        self.guide = DemoGuide(session)
        whole = basics.boxed(basics.column(content, self.guide, spacing=4))
        self.addWidget(basics.shrinkable(whole))
        self._tagger.models_changed.connect(self._show_models)
        for signal in (
            session.live.state_changed,
            session.recorder.changed,
            session.teacher.changed,
        ):
            signal.connect(self._show_microphone)
        session.downloads.changed.connect(self._show_models)
        self._restyle()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "microphone"):
            self._restyle()
        super().changeEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.models.setFixedWidth(min(max(self.width() - 780, 120), 300))
        super().resizeEvent(event)

    def _show_messages(self) -> None:
        shown = self._banners.shown
        self.messages.setVisible(bool(shown))
        self.messages.setAccessibleName(count(len(shown), "message"))
        if shown:
            is_error = any(banner.notice.is_error for banner in shown)
            self.messages.setIcon(icon("message-text-outline", colours().bad if is_error else ""))
            self.messages.setText(str(len(shown)))
            self.messages.setChecked(not self._banners.isHidden())

    def _restyle(self) -> None:
        now = colours()
        self._show_messages()
        self.microphone.setStyleSheet(
            f"background: {now.bad}; color: {now.base}; font-weight: bold; border: none;"
            " border-radius: 4px; padding: 5px 12px"
        )
        self._switch.setStyleSheet(
            f"QToolButton {{ padding: 5px 16px; border: 1px solid transparent;"
            f" border-radius: 4px; color: {now.text} }}"
            f"QToolButton:hover, QToolButton:focus {{ border-color: {now.accent} }}"
            f"QToolButton:checked {{ background: {now.accent}; color: {now.on_accent} }}"
        )

    def _show_microphone(self) -> None:
        recording = self._recorder.recording or self._teacher.take
        self.microphone.setText("● Microphone on" + (", recording" if recording else ""))
        self.microphone.setVisible(self._live.microphone_on)

    def _choose(self) -> None:
        choice = self.models.currentData()
        if choice == _MORE:
            self._show_models()
            self._more_models.trigger()
        elif isinstance(choice, str):
            self._tagger.choose_ready(choice)
        else:
            self._tagger.choose(choice)

    def _show_models(self) -> None:
        chosen = self._tagger.entry
        choices = [("None", None), *model_choices(self._tagger.entries), (_MORE, _MORE)]
        basics.fill(self.models, choices, chosen.id if chosen else None)
        for entry in (entry for entry in self._tagger.entries if not entry.origin):
            tip = tooltip(
                f"{entry.name}\n{full_settings(self._context.project, 'models', entry.id)}"
            )
            self.models.setItemData(
                self.models.findData(entry.id), tip, Qt.ItemDataRole.ToolTipRole
            )
        self.models.setToolTip(self.models.currentData(Qt.ItemDataRole.ToolTipRole) or "Model")
