"""Choose recipes, start training, and show the loss curves."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import QRect, Qt, QTimer
from PySide6.QtGui import QAction, QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QGridLayout,
    QMenu,
    QPushButton,
    QSplitter,
    QToolButton,
    QWidget,
)

from tagstudio.errors import SettingError
from tagstudio.evaluation.charts import Chart, Line
from tagstudio.models.cards import CARDS
from tagstudio.models.recipe import Recipe
from tagstudio.models.recipes import RECIPES
from tagstudio.networks.install import NETWORKS
from tagstudio.pipeline.train import Plan
from tagstudio.ui.state.jobs import Lane
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP
from tagstudio.ui.train.form import SettingsForm, add_setting, settings_layout
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import STRETCH, boxed, column, label, named, row, shrinkable
from tagstudio.ui.widgets.job_progress import JobProgress
from tagstudio.ui.widgets.numbers import WholeNumberBox
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.widgets.plot import ChartView
from tagstudio.ui.wording import count, menu_text, tooltip

_LOWER_SHARES = (600, 400)
"""Of the settings, and of the loss curves"""


def recipe_title(recipe: Recipe) -> str:
    return f"Baseline: {recipe.title}" if recipe.baseline else recipe.title


def _about(recipe: str) -> str:
    return f"{recipe}: {RECIPES[recipe].summary}"


class TrainPane(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.data = shrinkable(label(wrap=True))
        self.recipe = shrinkable(
            basics.combo("Recipe", ((recipe_title(r), name) for name, r in RECIPES.items()))
        )
        self.about = shrinkable(label(quiet=True, wrap=True))
        self.network = shrinkable(basics.combo("Pretrained network"))
        self.network.setToolTip(
            tooltip("Its output joins the recipe's features. This helps most with few examples.")
        )
        self.network.activated.connect(self._want_network)
        self.also = self._more_recipes()
        self.forms = {name: SettingsForm(recipe) for name, recipe in RECIPES.items()}
        self.seed = named(WholeNumberBox(maximum=2**31 - 1), "Seed")
        self.seed.setToolTip(tooltip("The same seed, data and settings give the same model."))
        self.evaluate = basics.check_box(
            "Cross-validate afterwards",
            "Tests the recipe on held-out recordings. The model is ready before that.",
            checked=True,
        )
        self.train_button = basics.action_button(actions["train"], "Train", primary=True)
        self.train_button.setMinimumWidth(110)

        self.progress = JobProgress(session.context.jobs, Lane.TRAINING)
        self.losses = ChartView("Loss curves")
        self._losses_or_hint = Placeholder(self.losses)
        self._losses_or_hint.say("Loss curves appear here while a model learns.")
        self._draw_soon = QTimer(self, singleShot=True, interval=120)
        self._draw_soon.timeout.connect(self._draw_losses)

        self.about.setAlignment(Qt.AlignmentFlag.AlignTop)
        form = QGridLayout()
        form.addWidget(label("Recipe"), 0, 0)
        form.addLayout(row((self.recipe, 1), self._also_button), 0, 1)
        form.addWidget(self.about, 1, 1)
        form.addWidget(label("Also use"), 2, 0)
        form.addWidget(self.network, 2, 1)
        form.setColumnStretch(1, 1)
        choices = column(
            self.data,
            form,
            row(self._advanced_toggle(), STRETCH, self.evaluate, self.train_button),
        )
        lower = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        lower.addWidget(self._advanced)
        lower.addWidget(self._losses_or_hint)
        lower.setSizes(_LOWER_SHARES)
        self._content = Placeholder(
            boxed(column(choices, self.progress, (lower, 1))),
            basics.action_button(actions["import_table"]),
            basics.action_button(actions["import_folders"]),
        )
        self.setLayout(column(label("Train a model", scale=1.15), self._content, margin=GAP))

        self.recipe.currentIndexChanged.connect(self._show_recipe)
        session.library.recordings_changed.connect(self._describe_data)
        session.library.labels_changed.connect(self._describe_data)
        session.boxes.changed.connect(self._describe_data)
        session.experiments.losses_changed.connect(self._losses_changed)
        session.downloads.changed.connect(self._show_networks)
        self._show_recipe()
        self._show_networks()

    def plan(self, recipe: str) -> Plan:
        networks = tuple(filter(None, [self.network.currentData()]))
        return Plan(recipe, self.forms[recipe].changes(), self.seed.value(), networks)

    def plans(self) -> list[Plan]:
        """The chosen recipe and those queued with it. Empty, with a banner, if a setting is bad."""
        queued = (name for name, action in self.also.items() if action.isChecked())
        names = dict.fromkeys([self.recipe.currentData(), *queued])
        try:
            return list(map(self.plan, names))
        except SettingError as error:
            self._session.context.report(error)
            return []

    def train(self) -> None:
        self._session.experiments.train(self.plans(), evaluate=self.evaluate.isChecked())

    def showEvent(self, event: QShowEvent) -> None:
        self._session.experiments.warm_up()
        self._describe_data()
        self._draw_losses()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Leave room for the longest summary, so that choosing a recipe moves nothing."""
        width_px = self.width() - 3 * GAP - self.fontMetrics().horizontalAdvance("Also use")
        room, wrap = QRect(0, 0, width_px, 0), Qt.TextFlag.TextWordWrap
        texts = (self.about.fontMetrics().boundingRect(room, wrap, _about(n)) for n in RECIPES)
        self.about.setFixedHeight(max(text.height() for text in texts))

    def _more_recipes(self) -> dict[str, QAction]:
        self._also_button = QPushButton("Also Train")
        self._also_button.setToolTip(tooltip("Queue more recipes, to compare them side by side."))
        self._also_button.setMenu(menu := QMenu(self))
        choices = {name: menu.addAction(menu_text(recipe_title(r))) for name, r in RECIPES.items()}
        for action in choices.values():
            action.setCheckable(True)
            action.toggled.connect(self._show_recipe)

        def check_all(checked: bool) -> None:
            for action in choices.values():
                action.setChecked(checked)

        menu.addSeparator()
        menu.addAction("All", partial(check_all, True))
        menu.addAction("None", partial(check_all, False))
        return choices

    def _advanced_toggle(self) -> QToolButton:
        form = column(*self.forms.values(), seed := settings_layout(), STRETCH)
        add_setting(seed, "Seed", self.seed)
        self._advanced = basics.scrolling(form)
        self._advanced.hide()
        self.advanced = toggle = QToolButton(autoRaise=True)
        toggle.setText("Advanced")
        toggle.setToolTip("The recipe's settings, and the seed")
        toggle.setCheckable(True)
        toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        toggle.setArrowType(Qt.ArrowType.RightArrow)

        def unfold(shown: bool) -> None:
            toggle.setArrowType(Qt.ArrowType.DownArrow if shown else Qt.ArrowType.RightArrow)
            self._advanced.setVisible(shown)
            self._losses_or_hint.setVisible(not shown or self.losses.chart is not None)

        toggle.toggled.connect(unfold)
        return toggle

    def _show_networks(self) -> None:
        choices: list[tuple[str, object]] = [("No pretrained network", "")]
        for name, network in NETWORKS.items():
            state = "" if network.installed else " (not installed)"
            choices.append((f"{name}, for {CARDS[name].subject}{state}", name))
        basics.fill(self.network, choices, self.network.currentData())

    def _want_network(self) -> None:
        if (name := self.network.currentData()) and not NETWORKS[name].installed:
            self._session.context.models_wanted.emit(name)

    def _show_recipe(self) -> None:
        chosen = self.recipe.currentData()
        self.about.setText(_about(chosen))
        for name, form in self.forms.items():
            form.setVisible(name == chosen)
        queued = {chosen, *(name for name, action in self.also.items() if action.isChecked())}
        self.train_button.setText("Train" if len(queued) == 1 else f"Train {len(queued)} Recipes")

    def _describe_data(self) -> None:
        if not self.isVisible():
            return
        library = self._session.library
        labelled = [r for r in library.recordings.values() if r.labels]
        box_labels, verdicts = self._session.boxes.label_counts, self._session.survey.verdict_count
        if not ((labelled or box_labels or verdicts) and library.collection):
            self._content.say(
                "Training needs labels. Label songs in Browse or boxes in Calls, or import them."
            )
            return
        self._content.say("")
        parts = [
            count(len(labelled), "labelled recording"),
            count(len({*library.vocabulary(), *box_labels}), "label"),
        ]
        if box_labels:
            parts.insert(1, count(sum(box_labels.values()), "labelled box", "labelled boxes"))
        if verdicts:
            parts.insert(1, count(verdicts, "verdict"))
        if unlabelled := len(library.recordings) - len(labelled):
            parts.append(f"{unlabelled:,} recordings without labels of their own")
        if held := sum(recording.fold == "test" for recording in labelled):
            parts.append(f"{held:,} kept for testing")
        self.data.setText(f"{library.collection.name}: {', '.join(parts)}.")

    def _losses_changed(self) -> None:
        if self.isVisible() and not self._draw_soon.isActive():
            self._draw_soon.start()

    def _draw_losses(self) -> None:
        curves = self._session.experiments.losses
        if not curves:
            return
        # Layers' losses differ in scale, so several curves are each shown against their start.
        relative = len(curves) > 1
        lines = []
        for colour, (name, values) in enumerate(curves.items()):
            y = np.array(values) / ((abs(values[0]) or 1) if relative else 1)
            lines.append(Line(f"{name}: {values[-1]:.4g}", np.arange(1, len(y) + 1), y, colour))
        y_title = "Loss, relative to the first step" if relative else "Loss"
        self.losses.show_chart(Chart("Training loss", "Step", y_title, lines, unit_square=False))
        self._losses_or_hint.say("")
        self._losses_or_hint.show()
