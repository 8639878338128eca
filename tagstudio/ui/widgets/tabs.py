"""Flat tabs. Qt's own are wider, and in the dark hardly show which one is chosen."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QTabWidget

from tagstudio.ui.theme import colours


class FlatTabs(QObject):
    """Keeps this look on a tab widget, in light and dark."""

    def __init__(self, tabs: QTabWidget, padding_px: int = 6) -> None:
        super().__init__(tabs)
        self._bar, self._padding_px = tabs.tabBar(), padding_px
        self._bar.setDrawBase(False)
        tabs.installEventFilter(self)
        self._restyle()

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.PaletteChange:
            self._restyle()
        return False

    def _restyle(self) -> None:
        now = colours()
        self._bar.setStyleSheet(
            f"QTabBar::tab {{ padding: 3px {self._padding_px}px; color: {now.quiet};"
            f" background: {now.window};"
            f" border: 1px solid {now.window}; border-bottom: 2px solid {now.line} }}"
            f"QTabBar::tab:hover {{ color: {now.text} }}"
            f"QTabBar::tab:selected {{ color: {now.text}; background: {now.base};"
            f" border-bottom-color: {now.accent} }}"
            f"QTabBar::tab:selected:focus {{ border-color: {now.accent} }}"
        )
