"""The chosen model: what it is, what it was trained on and how well it did."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from tagstudio.models.parameters import show
from tagstudio.predictors.kernels import KernelMix
from tagstudio.ui.models.description import card_text, facts, label_list, score_lines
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
    shrinkable,
)
from tagstudio.ui.widgets.export import offer_picture
from tagstudio.ui.widgets.placeholder import Placeholder


class ModelCard(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._tagger = session.tagger
        self.name = shrinkable(label(scale=1, wrap=True))
        self.facts, self.scores = shrinkable(label(wrap=True)), shrinkable(label(wrap=True))
        self.settings = shrinkable(label(quiet=True, wrap=True))
        self.labels = shrinkable(label(quiet=True, wrap=True))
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
            label("Labels", scale=1),
            self.labels,
            STRETCH,
        )
        edits = row(
            action_button(actions["rename_model"], "Rename…"),
            action_button(actions["remove_model"], "Remove"),
        )
        buttons = column(action_button(actions["save_model"], "Save As…"), edits)
        self._placeholder = Placeholder(
            boxed(column((scrolling(text, "About the model"), 1), buttons)),
            action_button(actions["ready_models"]),
            action_button(actions["load_model"]),
        )
        self.setLayout(column(self._placeholder, margin=GAP))
        self._tagger.models_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        entry, model = self._tagger.entry, self._tagger.model
        if not (entry and model):
            hint = "Loading…" if entry else "The model that you train or load is described here."
            self._placeholder.say(hint, buttons=entry is None)
            return
        self._placeholder.say("")
        self.name.setText(entry.name)
        self.facts.setText((f"{card_text(model.card)}\n\n" if model.card else "") + facts(model))
        self.scores.setText("\n".join(score_lines(model)) or "Not measured.")
        self.labels.setText(label_list(model))
        settings = {"recipe": model.method, **model.settings, "seed": model.seed}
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
