"""Dialogs that commands open before they act."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QInputDialog, QWidget

from tagstudio.formats.annotations.files import ANNOTATION_SUFFIXES
from tagstudio.formats.folders import RECORDING_SUFFIXES
from tagstudio.formats.tables import TABLE_SUFFIXES
from tagstudio.models.model_file import MODEL_SUFFIX
from tagstudio.project.names import Named, set_name
from tagstudio.project.results import EvaluationEntry, ModelEntry
from tagstudio.project.schema import PROJECT_SUFFIX
from tagstudio.ui.state.session import Session
from tagstudio.ui.widgets.export import ask_output, ask_where, last_folder, remember_folder

RECORDINGS = ("Recordings", RECORDING_SUFFIXES)
TABLES = ("Label tables", TABLE_SUFFIXES)
ANNOTATIONS = ("Annotations", ANNOTATION_SUFFIXES)
MODELS = ("Models", frozenset({MODEL_SUFFIX}))
PROJECTS = ("Projects", frozenset({PROJECT_SUFFIX}))
ANYTHING = ("Anything TagStudio opens", RECORDINGS[1] | ANNOTATIONS[1] | MODELS[1] | PROJECTS[1])


def ask_files(parent: QWidget, title: str, kind: tuple[str, frozenset[str]]) -> list[Path]:
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in sorted(kind[1]))
    names, _ = QFileDialog.getOpenFileNames(
        parent,
        title,
        last_folder(),
        f"{kind[0]} ({patterns});;All files (*)",
        options=QFileDialog.Option.HideNameFilterDetails,
    )
    return _remembered(names)


def ask_folder(parent: QWidget, title: str) -> list[Path]:
    """One folder, or none."""
    return _remembered([QFileDialog.getExistingDirectory(parent, title, last_folder())])


def new_project(parent: QWidget, session: Session) -> None:
    path = ask_where(parent, "New Project", "Untitled", PROJECTS[0], PROJECT_SUFFIX)
    if path and path.exists():
        session.context.say(
            f"{path.name} exists already, so it was left as it is. Choose a new name."
        )
    elif path:
        session.switch_project(path)


def save_model(parent: QWidget, session: Session) -> None:
    name = session.tagger.entry.name if session.tagger.entry else ""
    if output := ask_output(parent, "Save Model", name, MODELS[0], MODEL_SUFFIX, "model"):
        session.tagger.save_file(output)


def export_report(parent: QWidget, session: Session) -> None:
    name = session.evaluations.chosen[0].name
    if output := ask_output(parent, "Export Report", name, "Web page", ".html", "report"):
        session.evaluations.export_report(output)


def rename(
    parent: QWidget, session: Session, table: Named, entry: ModelEntry | EvaluationEntry | None
) -> None:
    if entry is None:
        return
    title = f"Rename {table.removesuffix('s').title()}"
    text, accepted = QInputDialog.getText(parent, title, "Name:", text=entry.name)
    if accepted:
        session.context.edit(title, lambda project: set_name(project, table, entry.id, text))


def _remembered(names: list[str]) -> list[Path]:
    paths = [Path(name) for name in names if name]
    if paths:
        remember_folder(paths[0])
    return paths
