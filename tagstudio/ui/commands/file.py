"""The File menu."""

from tagstudio.ui import dialogs
from tagstudio.ui.commands.command import (
    RECENT_PROJECTS,
    SEPARATOR,
    Command,
    Menu,
    has_collection,
)
from tagstudio.ui.dialogs import ask_files, ask_folder
from tagstudio.ui.project.export_dialog import TableExportDialog
from tagstudio.ui.workspace_window import WorkspaceWindow


def _import_table(w: WorkspaceWindow) -> None:
    for path in ask_files(w, "Import Label Table", dialogs.TABLES):
        w.preview_table(path)


def _import_deployments(w: WorkspaceWindow) -> None:
    for path in ask_files(w, "Import Deployment Table", ("Tables", dialogs.TABLES[1])):
        w.session.importer.import_deployments(path)


def _relink(w: WorkspaceWindow) -> None:
    for folder in ask_folder(w, "Where the Audio Is"):
        w.session.importer.relink(folder)


def _choose_audio(w: WorkspaceWindow) -> None:
    for path in ask_files(w, "Choose This Recording's Audio", dialogs.RECORDINGS)[:1]:
        w.session.importer.choose_file(path)


FILE: Menu = (
    Command(
        "tag_music",
        "Ta&g Music…",
        lambda w: w.session.first_jobs.tag_music(ask_folder(w, "Choose a Folder of Music")),
        tip="Add a folder of music, and tag every song",
    ),
    Command(
        "survey",
        "Sur&vey Recordings…",
        lambda w: w.session.first_jobs.survey(ask_folder(w, "Choose a Card or Folder")),
        tip="Add a recorder's card or a folder of cards, and box the first calls",
    ),
    Command(
        "listen_live",
        "L&isten Live",
        lambda w: w.session.first_jobs.listen(),
        tip="Name the place and the sounds that the microphone hears",
    ),
    SEPARATOR,
    Command(
        "open",
        "&Open…",
        lambda w: w.session.open(ask_files(w, "Open", dialogs.ANYTHING)),
        ("Ctrl+O",),
    ),
    Command(
        "open_folder",
        "Open &Folder…",
        lambda w: w.session.open(ask_folder(w, "Open Folder")),
        ("Ctrl+Shift+O",),
    ),
    SEPARATOR,
    Command(
        "add_files",
        "&Add Files…",
        lambda w: w.session.open(ask_files(w, "Add Files", dialogs.RECORDINGS), into_current=True),
        icon="file-plus-outline",
        tip="Add files to this collection",
    ),
    Command(
        "add_folder",
        "Add Fo&lder…",
        lambda w: w.session.open(ask_folder(w, "Add Folder"), into_current=True),
        icon="folder-plus-outline",
        tip="Add a folder to this collection",
    ),
    Command(
        "import_table",
        "Import Label &Table…",
        _import_table,
        tip="Preview a CSV, TSV or xlsx table, and choose its columns",
    ),
    Command(
        "import_folders",
        "Import &Class Folders…",
        lambda w: w.session.importer.import_class_folders(*ask_folder(w, "Class Folders")),
        tip="A folder with one subfolder per class",
    ),
    Command(
        "import_deployments",
        "Import Deplo&yment Table…",
        _import_deployments,
        tip="A table of sites with their positions, dates and clock offsets",
    ),
    Command(
        "folders_as_sites",
        "Use Subfolders as &Sites",
        lambda w: w.session.importer.name_sites("folders"),
        enabled=has_collection,
        tip="Name the site of each of this collection's recordings after its folder",
    ),
    Command(
        "relink",
        "Find &Missing Audio…",
        _relink,
        enabled=has_collection,
        tip="Look in a folder for recordings that have moved",
    ),
    Command(
        "choose_audio",
        "C&hoose This Recording's Audio…",
        _choose_audio,
        enabled=lambda w: w.session.library.current and w.session.library.current.error,
        tip="Put a missing recording's work on a file of your choice, such as an edited version",
    ),
    SEPARATOR,
    Command(
        "export_table",
        "&Export Table…",
        lambda w: TableExportDialog(w, w.session).open(),
        enabled=has_collection,
        tip="Recordings with their labels, boxes, or detections with their verdicts, as CSV",
    ),
    SEPARATOR,
    Command(
        "new_project", "&New Project…", lambda w: dialogs.new_project(w, w.session), ("Ctrl+N",)
    ),
    Command(
        "open_project",
        "Open &Project…",
        lambda w: w.session.open(ask_files(w, "Open Project", dialogs.PROJECTS)[:1]),
    ),
    RECENT_PROJECTS,
    Command("demo", "Open the &Demo", lambda w: w.session.open_demo()),
    SEPARATOR,
    Command("quit", "&Quit", lambda w: w.close(), ("Ctrl+Q",)),
)
