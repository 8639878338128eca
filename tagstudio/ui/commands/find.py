"""The commands of Find Like These, which the Calls and Browse menus share."""

from collections.abc import Callable

from tagstudio.models.model_file import MODEL_SUFFIX
from tagstudio.ui import dialogs
from tagstudio.ui.commands.command import Command, Menu, has_audio, has_collection
from tagstudio.ui.widgets.export import ask_output
from tagstudio.ui.workspace_window import WorkspaceWindow


def _show(w: WorkspaceWindow, begin: Callable[[], object]) -> None:
    begin()
    w.show_workspace("browse" if w.workspace == "browse" else "calls")
    w.panes.show_matches()


def _find_like_these(w: WorkspaceWindow) -> None:
    examples = [(box.recording_id, box.segment) for box in w.session.boxes.selected]
    _show(w, lambda: w.session.matches.begin(examples))


def _find_from_file(w: WorkspaceWindow) -> None:
    kind = ("Saved searches and annotations", dialogs.MODELS[1] | dialogs.ANNOTATIONS[1])
    if paths := dialogs.ask_files(w, "Examples from a File", kind):
        _show(w, lambda: w.session.matches.begin_from_file(paths[0]))


def _save(w: WorkspaceWindow) -> None:
    matches, kind = w.session.matches, dialogs.MODELS[0]
    if output := ask_output(
        w, "Save Search", matches.label or "Search", kind, MODEL_SUFFIX, "model"
    ):
        matches.keep(matches.label, output)


def _has_search(w: WorkspaceWindow) -> object:
    return w.session.matches.find


LIKE_PASSAGE = Command(
    "like_passage",
    "Find Like This &Passage",
    lambda w: _show(w, w.session.matches.begin_from_range),
    ("Ctrl+Shift+K",),
    lambda w: has_audio(w) and w.session.player.range_s and has_collection(w),
    tip="Search the collection for passages like the marked range",
)

FIND: Menu = (
    Command(
        "find_like_these",
        "Find Like &These",
        _find_like_these,
        ("F",),
        lambda w: w.workspace == "calls" and w.session.boxes.selection and has_collection(w),
        tip="Search the collection's audio for sounds like the chosen boxes",
    ),
    Command(
        "find_from_file",
        "Examples fr&om a File…",
        _find_from_file,
        enabled=has_collection,
        tip="Search with a saved search, or for the labels of an annotation file",
    ),
    Command(
        "find_from_model",
        "Open the Model as a Searc&h",
        lambda w: _show(w, w.session.matches.begin_from_model),
        enabled=lambda w: has_collection(w) and (m := w.session.tagger.model) and m.searches,
        tip="Teach the chosen saved search further",
    ),
    Command(
        "keep_search",
        "&Use the Search as Model",
        lambda w: w.session.matches.keep(w.session.matches.label),
        enabled=_has_search,
        tip="Keep it in the project, for Scan, Review, Summary and Live",
    ),
    Command("save_search", "Save the Search As…", _save, enabled=_has_search),
    Command(
        "search_with_network",
        "Let a Network &Join New Searches",
        lambda w: w.session.matches.set_use_network(not w.session.matches.use_network),
        checked=lambda w: w.session.matches.use_network,
        tip="Use the embedding of a ready model that suits the examples. This is slower",
    ),
)
