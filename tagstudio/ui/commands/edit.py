"""The Edit menu."""

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.project.history import UndoStep
from tagstudio.ui.commands.command import (
    SEPARATOR,
    Command,
    Menu,
    has_collection,
    has_selection,
)
from tagstudio.ui.help.preferences import PreferencesDialog
from tagstudio.ui.project.labels_dialog import LabelsDialog
from tagstudio.ui.project.sources_dialog import SourcesDialog
from tagstudio.ui.wording import menu_text
from tagstudio.ui.workspace_window import WorkspaceWindow


def _preferences(w: WorkspaceWindow) -> None:
    dialog = PreferencesDialog(w, w.session.context)
    dialog.changed.connect(w.follow_preferences)
    dialog.open()


def _predicted_tags(w: WorkspaceWindow) -> list[str]:
    return [name for name in w.panes.tags.bars.selected_labels() if name in w.session.tagger.labels]


def _show_as_column(w: WorkspaceWindow) -> None:
    if entry := w.session.tagger.entry:
        w.library.arrangement.add_tags(entry.id, _predicted_tags(w))


def _can_judge(w: WorkspaceWindow) -> object:
    return w.panes.tags.isVisible() and not w.panes.grid and has_selection(w)


def _has_tag(w: WorkspaceWindow) -> object:
    return _can_judge(w) and w.panes.tags.bars.selected_labels()


def _verdict(id_: str, title: str, verdict: int, key: str, tip: str) -> Command:
    return Command(
        id_, title, lambda w: w.panes.tags.give_verdict(verdict), (key,), _can_judge, tip=tip
    )


def _replay(title: str, keys: tuple[str, ...], *, forwards: bool) -> Command:
    def steps(w: WorkspaceWindow) -> list[UndoStep]:
        history = w.session.context.project.history
        return history.undone if forwards else history.done

    return Command(
        title[1:].lower(),
        title,
        lambda w: w.session.context.replay(forwards=forwards),
        keys,
        steps,
        retitled=lambda w: " ".join([title, *(menu_text(s.title[:60]) for s in steps(w)[-1:])]),
    )


EDIT: Menu = (
    _replay("&Undo", ("Ctrl+Z",), forwards=False),
    _replay("&Redo", ("Ctrl+Shift+Z", "Ctrl+Y"), forwards=True),
    SEPARATOR,
    Command("filter", "&Find Recordings", lambda w: w.focus_filter(), ("Ctrl+F",), has_collection),
    Command(
        "add_label",
        "Add a &Label",
        lambda w: w.focus_label_entry(),
        ("Ctrl+L",),
        has_selection,
    ),
    _verdict("confirm", "Conf&irm", PRESENT, "Y", "The chosen tag applies"),
    _verdict("reject", "Re&ject", ABSENT, "N", "The chosen tag does not apply"),
    _verdict("clear_label", "Cl&ear", UNKNOWN, "U", "Clear your verdict on the chosen tag"),
    Command(
        "show_like_label",
        "&Show Recordings with This Tag",
        lambda w: w.panes.tags.show_recordings(),
        enabled=_has_tag,
    ),
    Command(
        "tag_as_column",
        "Show This &Tag as a Column",
        _show_as_column,
        enabled=lambda w: _has_tag(w) and _predicted_tags(w),
    ),
    SEPARATOR,
    Command(
        "rename_labels",
        "Re&name or Merge Labels…",
        lambda w: LabelsDialog(w, w.session.context).open(),
        enabled=has_collection,
        tip="Across the whole project",
    ),
    Command(
        "sources",
        "Sour&ces…",
        lambda w: SourcesDialog(w, w.session.context, w.session.library).open(),
        enabled=has_collection,
        tip="See whose labels, boxes and detections this collection has, and remove one source",
    ),
    SEPARATOR,
    Command(
        "remove_recordings",
        "Re&move from Library",
        lambda w: w.session.library.remove_selected(),
        enabled=has_selection,
        tip="The audio files stay where they are",
    ),
    Command(
        "remove_collection",
        "Remove C&ollection",
        lambda w: w.session.library.remove_collection(),
        enabled=has_collection,
    ),
    SEPARATOR,
    Command(
        "preferences",
        "&Preferences…",
        _preferences,
        ("Ctrl+,",),
        tip="Light or dark appearance, the loudspeaker, and the feature cache",
    ),
)
