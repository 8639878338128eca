"""A field for the threshold of one label, or of all."""

from PySide6.QtCore import QSignalBlocker

from tagstudio.ui.state.survey import SurveyState
from tagstudio.ui.widgets.numbers import NumberBox
from tagstudio.ui.wording import tooltip
from tagstudio.workflows.scan_thresholds import ALL_LABELS


class ThresholdBox(NumberBox):
    def __init__(self, state: SurveyState, name: str) -> None:
        super().__init__(maximum=1, singleStep=0.05, prefix="≥ ")
        self.setKeyboardTracking(False)
        self.setAccessibleName(name)
        self._state, self._label = state, ALL_LABELS
        self._shown: object = None
        self.valueChanged.connect(self._store)

    def show_label(self, label: str) -> None:
        """A label's threshold, or that of `ALL_LABELS`."""
        survey, self._label = self._state.survey, label
        if not survey or (label, survey.thresholds) == self._shown:
            return  # the user may be typing
        self._shown = label, (thresholds := survey.thresholds)
        value = thresholds.of(label) if label else thresholds.for_all
        # A model whose labels differ shows as zero, which it cannot have.
        differing = not label and len(set(thresholds.own.values())) > 1
        with QSignalBlocker(self):
            self.setMinimum(0 if differing else thresholds.least)
            self.setSpecialValueText("Model's" if differing else "")
            self.setValue(value or 0)
        self.setToolTip(
            tooltip(
                f"The threshold of {label} alone."
                if label
                else "The threshold of every species that has none of its own."
            )
        )

    def _store(self, value: float) -> None:
        cleared = bool(self.specialValueText()) and not value
        self._state.set_threshold(self._label, None if cleared else round(value, 2))
