"""The Model menu."""

from tagstudio.ui import dialogs
from tagstudio.ui.commands.command import (
    SEPARATOR,
    Command,
    Menu,
    has_collection,
    has_model,
)
from tagstudio.ui.dialogs import ask_files
from tagstudio.ui.evaluate.sweep_dialog import SweepDialog
from tagstudio.ui.workspace_window import WorkspaceWindow


def _sweep(w: WorkspaceWindow) -> None:
    dialog = SweepDialog(w, w.panes.train.plan, w.panes.train.recipe.currentData())
    if dialog.exec():
        w.session.experiments.cross_validate(dialog.plans, dialog.setting.currentData())
        w.show_workspace("evaluate")
        w.panes.evaluate.show_sweep_tab()


def _has_evaluation(w: WorkspaceWindow) -> object:
    return w.session.evaluations.summaries


MODEL: Menu = (
    Command(
        "ready_models",
        "R&eady Models…",
        lambda w: w.session.context.models_wanted.emit(""),
        ("Ctrl+Shift+M",),
        tip="Starter models, pretrained networks and sample data",
    ),
    SEPARATOR,
    Command(
        "retrain",
        "Retrain on &My Corrections",
        lambda w: w.session.experiments.retrain(),
        ("Ctrl+Shift+T",),
        lambda w: has_model(w) and has_collection(w),
        tip="Make a model that knows your labels. This one stays in the list",
    ),
    Command(
        "retrain_changes",
        "What Retrain Chan&ged…",
        lambda w: w.session.retrain_report.open(),
        enabled=lambda w: w.session.retrain_report.retraining,
        tip="The tags that recordings gained or lost, and a held-out score",
    ),
    Command(
        "train",
        "&Train",
        lambda w: w.panes.train.train(),
        ("Ctrl+T",),
        has_collection,
        tip="Train in the background",
        home=("train",),
    ),
    Command(
        "cross_validate",
        "&Cross-validate",
        lambda w: w.session.experiments.cross_validate(w.panes.train.plans()),
        ("Ctrl+E",),
        has_collection,
        tip="Test the recipes chosen in Train on this collection",
        home=("evaluate",),
    ),
    Command(
        "score_model",
        "Test Model on T&his Data",
        lambda w: w.session.experiments.score_model(),
        enabled=lambda w: has_model(w) and has_collection(w),
        tip="Score the chosen model on the recordings of this collection that it has not seen",
        home=("evaluate",),
    ),
    Command("sweep", "S&weep a Setting…", _sweep, enabled=has_collection),
    SEPARATOR,
    Command(
        "load_model",
        "&Load Model…",
        lambda w: w.session.open(ask_files(w, "Load Model", dialogs.MODELS)),
    ),
    Command(
        "save_model",
        "&Save Model As…",
        lambda w: dialogs.save_model(w, w.session),
        ("Ctrl+S",),
        has_model,
    ),
    Command(
        "rename_model",
        "Re&name Model…",
        lambda w: dialogs.rename(w, w.session, "models", w.session.tagger.entry),
        enabled=has_model,
    ),
    Command(
        "remove_model", "Rem&ove Model", lambda w: w.session.tagger.remove(), enabled=has_model
    ),
    SEPARATOR,
    Command(
        "export_report",
        "Export &Report as HTML…",
        lambda w: dialogs.export_report(w, w.session),
        enabled=_has_evaluation,
    ),
    Command(
        "rename_evaluation",
        "Rename Ev&aluation…",
        lambda w: dialogs.rename(w, w.session, "evaluations", w.session.evaluations.first_entry),
        enabled=_has_evaluation,
    ),
    Command(
        "remove_evaluations",
        "Remove Chosen E&valuations",
        lambda w: w.session.evaluations.remove_chosen(),
        enabled=_has_evaluation,
    ),
)
