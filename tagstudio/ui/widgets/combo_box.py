"""A combo box whose text is never lost, however narrow it is."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHelpEvent, QPaintEvent
from PySide6.QtWidgets import QComboBox, QStyle, QStyleOptionComboBox, QStylePainter, QToolTip

from tagstudio.ui.wording import plain_text, tooltip

_BESIDE_ITEMS_PX = 40


class ElidedComboBox(QComboBox):
    """Long text gets an ellipsis, and is whole in the tooltip and in the list."""

    def paintEvent(self, _event: QPaintEvent) -> None:
        option, painter = self._fitted(), QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        wanted_px = self.view().sizeHintForColumn(0) + _BESIDE_ITEMS_PX
        self.view().setMinimumWidth(min(wanted_px, self.screen().availableSize().width() * 3 // 4))
        super().showPopup()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self._fitted().currentText != self.currentText():
            text, tip = self.currentText(), plain_text(self.toolTip())
            QToolTip.showText(event.globalPos(), tooltip(tip if text in tip else f"{text}\n{tip}"))
            return True
        return super().event(event)

    def _fitted(self) -> QStyleOptionComboBox:
        self.initStyleOption(option := QStyleOptionComboBox())
        field = QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField
        room_px = self.style().subControlRect(*field, self).width()
        if self.fontMetrics().horizontalAdvance(text := self.currentText()) > room_px:
            elide = self.fontMetrics().elidedText
            option.currentText = elide(text, Qt.TextElideMode.ElideRight, room_px - 2)
        return option
