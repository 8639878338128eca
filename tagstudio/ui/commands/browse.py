"""The Browse menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMessageBox

from tagstudio.ui import dialogs
from tagstudio.ui.commands.command import (
    SEPARATOR,
    Command,
    Menu,
    has_collection,
    has_scores,
    has_selection,
)
from tagstudio.ui.commands.find import LIKE_PASSAGE
from tagstudio.ui.dialogs import ask_files, ask_folder
from tagstudio.ui.widgets.export import ask_output
from tagstudio.ui.wording import count
from tagstudio.ui.workspace_window import WorkspaceWindow

_LAYOUTS = {
    "long": ("in Rows (CSV)", "One row for each recording and tag"),
    "wide": ("in Columns (CSV)", "One row for each recording, and one column for each tag"),
    "jams": ("as JAMS", "One file for each recording"),
}


def _import_catalogue(w: WorkspaceWindow) -> None:
    for table in ask_files(w, "Import Catalogue", dialogs.TABLES):
        w.session.importer.import_catalogue(table)


def _estimate(w: WorkspaceWindow) -> None:
    w.session.analysis.measure_collection()
    w.library.arrangement.bring_forward(["Tempo", "Key"])
    w.docks.library.show()


def _ask_which(w: WorkspaceWindow, export: Callable[[list[int]], None]) -> None:
    """All recordings, unless the list is narrowed and the user wants only those listed."""
    listed, every = w.library.model.ids, list(w.session.library.recordings)
    if len(listed) == len(every):
        export(listed)
        return
    text = f"The list shows {len(listed):,} of {count(len(every), 'recording')}."
    box = QMessageBox(QMessageBox.Icon.Question, "Export Tags", text, parent=w)
    role = QMessageBox.ButtonRole.AcceptRole
    choices = {box.addButton(f"Export All {len(every):,}", role): every}
    box.setDefaultButton(next(iter(choices)))
    if listed:
        choices[box.addButton(f"Export the {len(listed):,} Listed", role)] = listed
    box.addButton(QMessageBox.StandardButton.Cancel)

    def answered() -> None:
        for button, ids in choices.items():
            if button is box.clickedButton():
                export(ids)
        box.deleteLater()

    box.finished.connect(answered)
    box.open()


def _export_tags(w: WorkspaceWindow, layout: str, ids: list[int]) -> None:
    exporter = w.session.exporter
    if not exporter.has_tags(ids):
        w.session.context.say("These recordings have no tags or labels yet. Nothing was written.")
    elif layout == "jams":
        for folder in ask_folder(w, "Folder for the Files"):
            exporter.export_tag_files(ids, folder)
    elif output := ask_output(w, "Export Tags", "Tags", "CSV", ".csv", "tags"):
        exporter.export_tags(ids, layout, output)


def _export(layout: str) -> Command:
    title, tip = _LAYOUTS[layout]
    return Command(
        f"export_{layout}",
        f"Export Tags {title}…",
        lambda w: _ask_which(w, partial(_export_tags, w, layout)),
        enabled=has_collection,
        tip=tip,
    )


def _any_listed(w: WorkspaceWindow) -> bool:
    if not w.library.model.ids:
        w.session.context.say("The list is empty, so nothing was written.")
    return bool(w.library.model.ids)


def _export_list(w: WorkspaceWindow) -> None:
    name = w.library.filter.text() or "List"
    if _any_listed(w) and (output := ask_output(w, "Export List", name, "CSV", ".csv", "list")):
        w.session.exporter.export_list(w.library.model.ids, w.library.listed_columns(), output)


def _export_playlist(w: WorkspaceWindow) -> None:
    listed, selection = w.library.model.ids, set(w.session.library.selection)
    ids = [id_ for id_ in listed if id_ in selection] if len(selection) > 1 else listed
    name = w.library.filter.text() or "Playlist"
    if _any_listed(w) and (
        output := ask_output(w, "Export Playlist", name, "M3U", ".m3u", "playlist")
    ):
        w.session.exporter.export_playlist(ids, output)


BROWSE: Menu = (
    Command(
        "like_selection",
        "&More Like This",
        lambda w: w.session.ranker.show_similar_to_selection(),
        ("Ctrl+K",),
        lambda w: has_selection(w) and has_scores(w),
        tip="Rank the collection by similarity to the selected recordings",
        home=("browse", "calls"),
    ),
    LIKE_PASSAGE,
    Command(
        "queue",
        "&What to Label Next",
        lambda w: w.session.ranker.show_queue(),
        enabled=has_scores,
        tip="List the recordings whose labels would teach the model the most",
        home=("browse", "calls"),
    ),
    SEPARATOR,
    Command(
        "tempo_and_key",
        "Estimate &Tempo and Key",
        _estimate,
        enabled=has_collection,
        tip="Fill the library's Tempo and Key columns",
        home=("browse",),
    ),
    Command(
        "import_genres",
        "Import &Genres from the Files",
        lambda w: w.session.importer.import_genres(),
        enabled=has_collection,
        tip="Label each recording with the genres in its own tags",
    ),
    Command(
        "import_catalogue",
        "Import &Catalogue…",
        _import_catalogue,
        enabled=has_collection,
        tip="Add the columns of a table that has a column named file",
    ),
    SEPARATOR,
    Command(
        "library_columns",
        "C&olumns…",
        lambda w: w.library.choose_columns(),
        enabled=has_collection,
        icon="view-column-outline",
        tip="Choose the library's columns and their order, and add tags as columns",
    ),
    Command(
        "export_list",
        "E&xport List as CSV…",
        _export_list,
        enabled=has_collection,
        tip="The library's rows and columns, just as they are listed",
    ),
    *map(_export, _LAYOUTS),
    Command(
        "export_playlist",
        "Export Play&list…",
        _export_playlist,
        enabled=has_selection,
        tip="The listed recordings in their order, or the selected ones if there are several",
    ),
)
