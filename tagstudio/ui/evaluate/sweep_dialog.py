"""Ask which setting to sweep, and over which values."""

import re
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from tagstudio.errors import SettingError
from tagstudio.models.parameters import Parameter, show
from tagstudio.models.recipes import RECIPES
from tagstudio.pipeline.train import Plan
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import named

_MOST_VALUES = 30


class SweepDialog(QDialog):
    """`base` gives, for a recipe, the plan whose other settings are kept."""

    def __init__(self, parent: QWidget, base: Callable[[str], Plan], recipe: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Sweep a Setting")
        self.setMinimumWidth(480)
        self._base = base
        self.plans: list[Plan] = []
        sweepable = {n: r for n, r in RECIPES.items() if any(p.sweep for p in r.parameters)}
        self.recipe = basics.combo("Recipe")
        basics.fill(self.recipe, ((r.title, name) for name, r in sweepable.items()), recipe)
        self.setting = basics.combo("Setting")
        self.values = named(QLineEdit(), "Values")
        self.message = basics.label(quiet=True, wrap=True)
        buttons = basics.dialog_buttons(self, "Cross-validate Each")
        form = QFormLayout(self)
        form.addRow("Recipe", self.recipe)
        form.addRow("Setting", self.setting)
        form.addRow("Values", self.values)
        form.addRow(self.message)
        form.addRow(buttons)
        self.recipe.activated.connect(self._show_settings)
        self.setting.activated.connect(self._show_values)
        self._show_settings()

    def accept(self) -> None:
        parameter = self._parameter()
        # "0,01" could be one number or two, so a comma separates only when a space follows.
        texts = filter(None, re.split(r"[,;]?\s+|;", self.values.text().strip(" ,;")))
        try:
            base = self._base(self.recipe.currentData())
            values = list(dict.fromkeys(map(parameter.parse, texts)))
        except SettingError as error:
            self.message.setText(f"{error} Put a space between values.")
            return
        if None in values or not 2 <= len(values) <= _MOST_VALUES:
            self.message.setText(f"Give from 2 to {_MOST_VALUES} numbers.")
            return
        self.plans = [replace(base, changes=base.changes | {parameter.name: v}) for v in values]
        super().accept()

    def _parameter(self) -> Parameter:
        return RECIPES[self.recipe.currentData()].parameter(self.setting.currentData())

    def _show_settings(self) -> None:
        parameters = RECIPES[self.recipe.currentData()].parameters
        basics.fill(self.setting, ((p.title, p.name) for p in parameters if p.sweep))
        self._show_values()

    def _show_values(self) -> None:
        parameter = self._parameter()
        self.values.setText(", ".join(map(show, parameter.sweep)))
        self.message.setText(f"{parameter.help} The other settings are those of the Train form.")
