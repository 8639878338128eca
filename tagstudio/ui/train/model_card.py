"""The chosen model: what it is, what it was trained on and how well it did."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from tagstudio.evaluation.measures import MEASURES
from tagstudio.models.model import Model
from tagstudio.models.parameters import show
from tagstudio.predictors.kernels import KernelMix
from tagstudio.ui.state.session import Session
from tagstudio.ui.tags.bars import Bar, BarList
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets.basics import (
    STRETCH,
    action_button,
    boxed,
    column,
    label,
    row,
    scrolling,
    yielding,
)
from tagstudio.ui.widgets.export import offer_picture
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.wording import count


class ModelCard(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._tagger = session.tagger
        self.name = yielding(label(scale=1, wrap=True))
        self.facts, self.scores = yielding(label(wrap=True)), yielding(label(wrap=True))
        self.settings = yielding(label(quiet=True, wrap=True))
        self.kernel_weights = BarList("Kernel weights")
        offer_picture(self.kernel_weights, "Kernel weights")
        self._kernels = boxed(
            column(label("Kernel weights", scale=1), self.kernel_weights, spacing=4)
        )
        text = column(
            self.name,
            self.facts,
            label("Cross-validated", scale=1),
            self.scores,
            self._kernels,
            label("Settings", scale=1),
            self.settings,
            STRETCH,
        )
        buttons = row(
            action_button(actions["save_model"], "Save As…"),
            action_button(actions["remove_model"], "Remove"),
        )
        self._placeholder = Placeholder(
            boxed(column((scrolling(text), 1), buttons)), action_button(actions["load_model"])
        )
        self.setLayout(column(self._placeholder, margin=GAP))
        self._tagger.models_changed.connect(self._refresh)

    def _refresh(self) -> None:
        entry, model = self._tagger.entry, self._tagger.model
        if not (entry and model):
            hint = "Loading…" if entry else "The model that you train or load is described here."
            self._placeholder.say(hint, buttons=entry is None)
            return
        self._placeholder.say("")
        self.name.setText(entry.name)
        self.facts.setText(_facts(model))
        scores = [
            f"{title}: {model.scores[key]:.3f}"
            for key, (title, _) in MEASURES.items()
            if key in model.scores
        ]
        self.scores.setText("\n".join(scores) or "Not yet.")
        settings = {"recipe": model.recipe, **model.settings, "seed": model.seed}
        self.settings.setText(
            "\n".join(f"{key} = {show(value)}" for key, value in settings.items())
        )
        mix = next((part for part in model.walk() if isinstance(part, KernelMix)), None)
        self._kernels.setVisible(mix is not None)
        if mix:
            shares = zip(mix.names, (mix.weights / mix.weights.sum()).tolist(), strict=True)
            bars = [Bar(name, share, predicted=True) for name, share in shares]
            self.kernel_weights.bar_model.show_bars(bars)
            self.kernel_weights.setFixedHeight(
                self.kernel_weights.sizeHintForRow(0) * len(bars) + 6
            )


def _facts(model: Model) -> str:
    labels = count(len(model.labels), *(("class", "classes") if model.single_label else ("label",)))
    data = f"{labels}, from {count(model.trained_on.recordings, 'recording')} of {model.trained_on.name}."
    if model.front_end is None:
        return f"{data} It takes ready features with {model.frame_values} columns."
    pooled = "highest" if model.pooling == "max" else "mean"
    return (
        f"{data} It listens up to {model.front_end.rate_hz / 2000:g} kHz, {model.window_s:g} s at "
        f"a time, and gives a longer recording its windows' {pooled} score."
    )
