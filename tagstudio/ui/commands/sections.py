"""The Sections menu. Its plain keys work only while the Structure tab is on show."""

from tagstudio.ui.commands.command import SEPARATOR, Command, Menu, has_audio, has_collection
from tagstudio.ui.dialogs import ask_folder
from tagstudio.ui.workspace_window import WorkspaceWindow
from tagstudio.workflows.sections import FORMATS


def _has_sections(w: WorkspaceWindow) -> object:
    return w.session.sections.sections


def _has_boundary(w: WorkspaceWindow) -> object:
    return w.session.sections.chosen


def _show(w: WorkspaceWindow) -> None:
    w.show_workspace("browse")
    w.panes.browse.setCurrentWidget(structure := w.panes.browse.structure)
    structure.table.setFocus()


def _export(format_name: str, *, listed: bool) -> Command:
    def run(w: WorkspaceWindow) -> None:
        ids = list(w.library.model.ids if listed else w.session.library.selection)
        for folder in ask_folder(w, "Folder for the Files"):
            w.session.sections.export(ids, format_name, folder)

    return Command(
        f"export_{'listed' if listed else 'selected'}_sections_{format_name}",
        f"Export {'Listed' if listed else 'Selected'} as {FORMATS[format_name][0]}…",
        run,
        enabled=has_collection if listed else has_audio,
        tip="The sections and beats of each recording",
    )


SECTIONS: Menu = (
    Command("show_sections", "&Find Sections", _show, enabled=has_audio),
    SEPARATOR,
    Command(
        "split_section",
        "&Split at the Playhead",
        lambda w: w.session.sections.split(w.session.player.position_s),
        ("S",),
        _has_sections,
    ),
    Command(
        "merge_sections",
        "&Merge with the Section Before",
        lambda w: w.session.sections.merge(),
        ("M",),
        _has_boundary,
    ),
    Command(
        "rename_section",
        "&Rename",
        lambda w: w.panes.browse.structure.ask_name(),
        ("F2",),
        _has_sections,
    ),
    Command(
        "section_earlier",
        "Start a Beat &Earlier",
        lambda w: w.session.sections.nudge_start(-1),
        (",",),
        _has_boundary,
    ),
    Command(
        "section_later",
        "Start a Beat &Later",
        lambda w: w.session.sections.nudge_start(1),
        (".",),
        _has_boundary,
    ),
    Command(
        "section_to_playhead",
        "Start at the &Playhead",
        lambda w: w.session.sections.move_start(w.session.player.position_s),
        ("P",),
        _has_boundary,
    ),
    Command(
        "discard_sections",
        "&Discard My Edits",
        lambda w: w.session.sections.discard_edits(),
        enabled=lambda w: w.session.sections.is_edited,
        tip="Go back to the sections that were found",
    ),
    SEPARATOR,
    *(_export(name, listed=listed) for listed in (False, True) for name in FORMATS),
)
