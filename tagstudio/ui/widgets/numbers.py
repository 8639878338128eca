"""Fields for numbers. Qt's own drop a key that does not fit, so that 2,5 becomes 25."""

import re
from typing import Any

from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QDoubleSpinBox, QToolTip

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")


class NumberBox(QDoubleSpinBox):
    """Takes a decimal point or comma. Other text is refused whole, with what is allowed."""

    def __init__(self, **properties: Any) -> None:
        self._before_typing: float | None = None
        super().__init__(**properties)
        self.lineEdit().textEdited.connect(self._begin_typing)
        self.editingFinished.connect(self._end_typing)

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        states = QValidator.State
        state = states.Intermediate if self._read(text) is None else states.Acceptable
        return state, text, position

    def valueFromText(self, text: str) -> float:
        number = self._read(text)
        return self.value() if number is None else round(number, self.decimals())

    def fixup(self, text: str) -> str:
        if self._before_typing is None or self._read(text) is not None:
            return text
        kind = "a number" if self.decimals() else "a whole number"
        allowed = f"Not changed. Type {kind} from {self.minimum():.10g} to {self.maximum():.10g}."
        QToolTip.showText(self.mapToGlobal(self.rect().bottomLeft()), allowed, self)
        before = self._before_typing if self.keyboardTracking() else self.value()
        return self.prefix() + self.textFromValue(before) + self.suffix()

    def _read(self, text: str) -> float | None:
        if text and text == self.specialValueText():
            return self.minimum()
        for affix in (self.prefix(), self.suffix()):
            text = text.replace(affix.strip(), "")
        text = text.strip().replace(self.locale().negativeSign(), "-")
        text = text.replace(self.locale().decimalPoint(), ".").replace(",", ".")
        if not _NUMBER.fullmatch(text) or ("." in text and not self.decimals()):
            return None
        if _THOUSANDS.fullmatch(text) and 1000 * float(text) <= self.maximum():
            return None  # 1,500 could be either
        return float(text) if self.minimum() <= float(text) <= self.maximum() else None

    def _begin_typing(self) -> None:
        if self._before_typing is None:
            self._before_typing = self.value()

    def _end_typing(self) -> None:
        self._before_typing = None


class WholeNumberBox(NumberBox):
    def __init__(self, **properties: Any) -> None:
        super().__init__(decimals=0, **properties)

    def value(self) -> int:
        return round(super().value())
