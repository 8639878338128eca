"""A form generated from a recipe's parameters."""

from functools import cache

from PySide6.QtGui import QFont, QFontMetrics
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from tagstudio.models.parameters import Parameter, Settings, Value, show
from tagstudio.models.recipe import Recipe
from tagstudio.models.recipes import RECIPES
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.numbers import WholeNumberBox
from tagstudio.ui.wording import tooltip

_FIELD_PX = 180


def settings_layout() -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    return layout


def add_setting(layout: QFormLayout, title: str, field: QWidget) -> None:
    """Fields line up across all the forms, and stay put when the recipe changes."""
    name = basics.label(title)
    name.setMinimumWidth(_widest_title_px(name.font()))
    field.setFixedWidth(_FIELD_PX)
    layout.addRow(name, field)


@cache
def _widest_title_px(font: QFont) -> int:
    titles = {parameter.title for recipe in RECIPES.values() for parameter in recipe.parameters}
    return max(map(QFontMetrics(font).horizontalAdvance, titles))


class SettingsForm(QWidget):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self._recipe = recipe
        self.fields: dict[str, QWidget] = {}
        self.setLayout(layout := settings_layout())
        for parameter in recipe.parameters:
            self.fields[parameter.name] = field = _field(parameter)
            field.setAccessibleName(parameter.title)
            field.setToolTip(tooltip(f"{parameter.help}\nOn the command line: {parameter.name}"))
            add_setting(layout, parameter.title, field)

    def changes(self) -> Settings:
        """The settings that are not at their defaults. Raises `SettingError` for a bad one."""
        values = {p: p.parse(_value(self.fields[p.name])) for p in self._recipe.parameters}
        return {p.name: value for p, value in values.items() if value != p.default}


def _field(parameter: Parameter) -> QWidget:
    if parameter.choices:
        box = basics.combo(parameter.title, ((choice, choice) for choice in parameter.choices))
        box.setCurrentText(str(parameter.default))
        return box
    if isinstance(parameter.default, bool):
        return basics.check_box("", "", checked=parameter.default)
    if isinstance(parameter.default, int):
        spin = WholeNumberBox(
            minimum=int(parameter.low), maximum=int(min(parameter.high, 2**31 - 1))
        )
        spin.setValue(parameter.default)
        return spin
    # Strengths span many powers of ten, which a spin box handles badly.
    return QLineEdit(show(parameter.default))


def _value(field: QWidget) -> Value:
    if isinstance(field, QComboBox):
        return field.currentText()
    if isinstance(field, QCheckBox):
        return field.isChecked()
    if isinstance(field, WholeNumberBox):
        return field.value()
    assert isinstance(field, QLineEdit)
    return field.text()
