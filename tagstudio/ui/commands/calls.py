"""The Calls menu. Its plain keys work only while the Calls workspace is on show."""

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.ui import dialogs
from tagstudio.ui.calls.export_dialog import ExportDialog
from tagstudio.ui.calls.scan_dialog import ScanDialog
from tagstudio.ui.commands.command import (
    SEPARATOR,
    Command,
    Menu,
    has_audio,
    has_audio_model,
    has_collection,
    has_model,
)
from tagstudio.ui.commands.find import FIND
from tagstudio.ui.dialogs import ask_files, ask_folder
from tagstudio.ui.library.effort_dialog import EffortDialog
from tagstudio.ui.state.boxes import HOTKEYS
from tagstudio.ui.workspace_window import WorkspaceWindow


def _chosen(w: WorkspaceWindow) -> int:
    return len(w.session.boxes.selection) if w.workspace == "calls" else 0


def _reviewing(w: WorkspaceWindow) -> object:
    return w.panes.reviewing and w.session.review.current


def _hotkey(index: int) -> Command:
    return Command(
        f"hotkey_{index + 1}",
        f"Give Label {index + 1}",
        lambda w: w.session.boxes.label(w.session.boxes.hotkeys[index]),
        (str(index + 1),),
        lambda w: _chosen(w) and w.session.boxes.hotkeys[index],
    )


def _verdict(title: str, verdict: int) -> Command:
    return Command(
        f"review_{title.lower()}",
        f"{title} ({title[0]})",
        lambda w: w.panes.calls.review.give(verdict),
        (title[0],),
        _reviewing,
    )


def _choose_columns(w: WorkspaceWindow) -> None:
    w.panes.calls.setCurrentWidget(table := w.panes.calls.boxes)
    table.choose_columns()


def _export_clips(w: WorkspaceWindow) -> None:
    for folder in ask_folder(w, "Folder for the Clips"):
        w.session.exporter.export_clips(folder)


KEYS_ONLY = (
    *map(_hotkey, range(HOTKEYS)),
    _verdict("Yes", PRESENT),
    _verdict("No", ABSENT),
    _verdict("Unsure", UNKNOWN),
    Command(
        "review_relabel",
        "Relabel",
        lambda w: w.panes.calls.review.ask_other_label(),
        ("R",),
        _reviewing,
    ),
)
"""These have buttons in their panes, and would only crowd the menu."""

CALLS: Menu = (
    *FIND,
    SEPARATOR,
    Command(
        "find_here",
        "&Find Calls",
        lambda w: w.session.finder.run(w.session.library.selected),
        ("Ctrl+D",),
        has_audio,
        tip="Search the selected recordings. Boxes that you drew, changed or labelled stay",
    ),
    Command(
        "find_everywhere",
        "Find in Whole &Collection",
        lambda w: w.session.finder.run(list(w.session.library.recordings.values())),
        ("Ctrl+Shift+D",),
        has_collection,
    ),
    Command(
        "learn_detector",
        "Lea&rn from My Boxes",
        lambda w: w.session.finder.learn(),
        enabled=has_collection,
        tip="Train the detector on the boxes that you drew, changed or labelled",
    ),
    SEPARATOR,
    Command(
        "play_box",
        "&Play Box",
        lambda w: w.session.boxes.reveal(w.session.boxes.selection[0], play=True),
        ("B",),
        _chosen,
    ),
    Command(
        "zoom_to_box", "&Zoom to the Box", lambda w: w.panes.viewer.zoom_to_boxes(), ("Z",), _chosen
    ),
    Command(
        "label_boxes",
        "&Label…",
        lambda w: w.panes.focus_side(w.panes.box_labels, w.panes.box_labels.entry),
        ("L",),
        _chosen,
    ),
    Command("unlabel_boxes", "Clear La&bel", lambda w: w.session.boxes.label(""), ("0",), _chosen),
    Command(
        "accept_guess",
        "Accept the &Guess",
        lambda w: w.session.boxes.accept_guesses(),
        ("G",),
        lambda w: _chosen(w) and has_model(w),
    ),
    Command(
        "split_box",
        "&Split at the Playhead",
        lambda w: w.session.boxes.split(),
        ("S",),
        lambda w: _chosen(w) == 1,
    ),
    Command(
        "merge_boxes", "&Merge", lambda w: w.session.boxes.merge(), ("M",), lambda w: _chosen(w) > 1
    ),
    Command(
        "delete_boxes", "&Delete", lambda w: w.session.boxes.delete(), ("Del", "Backspace"), _chosen
    ),
    Command(
        "draw_box",
        "Draw a Bo&x with the Keys",
        lambda w: w.panes.box_keys.draw(),
        ("D",),
        has_audio,
        only_at_home=True,
    ),
    Command(
        "adjust_box",
        "Mo&ve or Resize with the Keys",
        lambda w: w.panes.box_keys.adjust(),
        ("A",),
        lambda w: _chosen(w) == 1 and has_audio(w),
    ),
    Command(
        "box_range",
        "Box the Mar&ked Range",
        lambda w: w.panes.viewer.box_marked_range(),
        ("Ctrl+B",),
        lambda w: w.session.player.range_s,
        only_at_home=True,
        tip="A box over the marked range and the visible band",
    ),
    Command(
        "choose_columns",
        "Columns…",
        _choose_columns,
        enabled=has_collection,
        only_at_home=True,
        icon="table-cog",
        tip="Choose the box table's measurements, or add a column of your own",
    ),
    SEPARATOR,
    Command(
        "scan",
        "Sca&n for Species…",
        lambda w: ScanDialog(w, w.session).open(),
        enabled=lambda w: has_collection(w) and has_audio_model(w),
        icon="radar",
        tip="Run the chosen model through the collection, window by window",
    ),
    SEPARATOR,
    Command(
        "import_annotations",
        "Import &Annotations…",
        lambda w: w.session.open(
            ask_files(w, "Import Annotations", dialogs.ANNOTATIONS), into_current=True
        ),
        tip="Raven, Audacity, Sonic Visualiser, JAMS, CSV or BirdNET results",
    ),
    Command(
        "effort",
        "What Was Searched…",
        lambda w: EffortDialog(w, w.session.context, w.session.library.collection_id).open(),
        enabled=has_collection,
        tip="Which recordings each combined table of results counts as having searched",
    ),
    Command(
        "export_annotations",
        "&Export Annotations…",
        lambda w: ExportDialog(w, w.session).open(),
        enabled=has_collection,
    ),
    Command("export_clips", "Export as &WAV Clips…", _export_clips, enabled=_chosen),
)
