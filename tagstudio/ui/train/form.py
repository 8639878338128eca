"""A form generated from a recipe's parameters."""

from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from tagstudio.models.parameters import Parameter, Settings, Value, show
from tagstudio.models.recipe import Recipe
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.numbers import WholeNumberBox
from tagstudio.ui.wording import tooltip


class SettingsForm(QWidget):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self._recipe = recipe
        self.fields: dict[str, QWidget] = {}
        layout = QFormLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for parameter in recipe.parameters:
            self.fields[parameter.name] = field = _field(parameter)
            field.setAccessibleName(parameter.title)
            field.setToolTip(tooltip(f"{parameter.help}\nOn the command line: {parameter.name}"))
            layout.addRow(basics.label(parameter.title), field)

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
