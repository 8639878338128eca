"""The Calls menu. Its plain keys work only while the Calls workspace is on show."""

from tagstudio.ui import dialogs
from tagstudio.ui.calls.export_dialog import ExportDialog
from tagstudio.ui.calls.scan_dialog import ScanDialog
from tagstudio.ui.commands.answers import ANSWERS, on_grid
from tagstudio.ui.commands.command import (
    SEPARATOR,
    Command,
    Menu,
    Question,
    has_audio,
    has_audio_model,
    has_collection,
    has_model,
)
from tagstudio.ui.commands.find import FIND
from tagstudio.ui.dialogs import ask_files, ask_folder
from tagstudio.ui.library.effort_dialog import EffortDialog
from tagstudio.ui.state.boxes import HOTKEYS, TOPIC
from tagstudio.ui.state.context import Notice
from tagstudio.ui.widgets.selection import shows_chosen
from tagstudio.ui.workspace_window import WorkspaceWindow


def _chosen(w: WorkspaceWindow) -> int:
    return len(w.session.boxes.selection) if w.workspace == "calls" else 0


def _in_sight(w: WorkspaceWindow) -> bool:
    """Whether the chosen boxes can be seen: all on the spectrogram, or else in their list."""
    boxes, picture = w.session.boxes, w.panes.viewer.spectrogram
    (left_s, right_s), heights = picture.view.viewRange()
    low_hz, high_hz = picture.axis.hz(heights).tolist()

    def on_picture(id_: int) -> bool:
        box = boxes.in_view[id_].segment
        in_band = box.high_hz is None or (low_hz <= box.high_hz and (box.low_hz or 0) <= high_hz)
        return left_s <= box.end_s and box.start_s <= right_s and in_band

    here = boxes.in_view.keys() >= set(boxes.selection)
    if here and picture.isVisible() and all(map(on_picture, boxes.selection)):
        return True
    tabs = w.panes.calls
    return shows_chosen(tabs.gallery.view) or (here and shows_chosen(tabs.boxes.table))


def _if_seen(change: Question) -> Question:
    def run(w: WorkspaceWindow) -> None:
        # A box that has just been drawn is chosen before it is loaded.
        if w.session.boxes.just_made or _in_sight(w):
            change(w)
        else:
            text = "Nothing was changed: a chosen box is out of view. Z zooms to it."
            w.session.context.noticed.emit(Notice(text, topic=TOPIC))

    return run


_delete = _if_seen(lambda w: w.session.boxes.delete())
_take_back = on_grid(lambda grid: grid.judge_chosen(None))


def _hotkey(index: int) -> Command:
    return Command(
        f"hotkey_{index + 1}",
        f"Give Label {index + 1}",
        _if_seen(lambda w: w.session.boxes.label(w.session.boxes.hotkeys[index])),
        (str(index + 1),),
        lambda w: _chosen(w) and w.session.boxes.hotkeys[index],
    )


def _choose_columns(w: WorkspaceWindow) -> None:
    w.panes.calls.setCurrentWidget(table := w.panes.calls.boxes)
    table.choose_columns()


def _export(w: WorkspaceWindow) -> None:
    of_survey = w.workspace == "calls" and w.panes.calls.shows_survey
    ExportDialog(w, w.session, "detections" if of_survey else "boxes").open()


def _export_clips(w: WorkspaceWindow) -> None:
    for folder in ask_folder(w, "Folder for the Clips"):
        w.session.exporter.export_clips(folder)


KEYS_ONLY = (
    *map(_hotkey, range(HOTKEYS)),
    *ANSWERS,
    Command(
        "backspace",
        "Take an Answer Back, or Else Delete Boxes",
        lambda w: (_take_back if w.panes.grid else _delete)(w),
        ("Backspace",),
        lambda w: w.panes.grid or _chosen(w),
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
        _if_seen(lambda w: w.panes.focus_side(w.panes.box_labels, w.panes.box_labels.entry)),
        ("L",),
        _chosen,
    ),
    Command(
        "unlabel_boxes",
        "Clear La&bel",
        _if_seen(lambda w: w.session.boxes.label("")),
        ("0",),
        _chosen,
    ),
    Command(
        "accept_guess",
        "Accept the &Guess",
        _if_seen(lambda w: w.session.boxes.accept_guesses()),
        ("G",),
        lambda w: _chosen(w) and has_model(w),
    ),
    Command(
        "split_box",
        "&Split at the Playhead",
        _if_seen(lambda w: w.session.boxes.split()),
        ("S",),
        lambda w: _chosen(w) == 1,
    ),
    Command(
        "merge_boxes",
        "&Merge",
        _if_seen(lambda w: w.session.boxes.merge()),
        ("M",),
        lambda w: _chosen(w) > 1,
    ),
    Command("delete_boxes", "&Delete", _delete, ("Del",), _chosen),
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
        _export,
        enabled=has_collection,
    ),
    Command("export_clips", "Export as &WAV Clips…", _export_clips, enabled=_chosen),
)
