"""Every command, declared once: its title, menu, keys, icon, effect and when it is enabled."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.ui import dialogs
from tagstudio.ui.dialogs import ask_files, ask_folder
from tagstudio.ui.theme import APPEARANCES

if TYPE_CHECKING:
    from tagstudio.ui.main_window import MainWindow

Question = Callable[["MainWindow"], object]


@dataclass(frozen=True)
class Command:
    id: str
    title: str
    run: Question
    keys: tuple[str, ...] = ()
    enabled: Question = lambda _window: True
    checked: Question | None = None
    icon: str | Callable[["MainWindow"], str] = ""
    tip: str = ""


def _has_audio(w: "MainWindow") -> object:
    return w.session.player.info


def _has_collection(w: "MainWindow") -> object:
    return w.session.library.collection


def _has_selection(w: "MainWindow") -> object:
    return w.session.library.selection


def _has_model(w: "MainWindow") -> object:
    return w.session.tagger.entry


def _has_evaluation(w: "MainWindow") -> object:
    return w.session.evaluations.summaries


def _has_tag(w: "MainWindow") -> object:
    return w.workspace == "browse" and w.tags.bars.selected_labels()


def _workspace(number: int, name: str) -> Command:
    return Command(
        f"show_{name}",
        name.title(),
        lambda w: w.show_workspace(name),
        (f"Ctrl+{number}",),
        checked=lambda w: w.workspace == name,
    )


def _appearance(name: str) -> Command:
    return Command(
        f"appearance_{name}",
        "Follow the System" if name == "system" else name.title(),
        lambda w: w.set_appearance(name),
        checked=lambda w: w.appearance == name,
    )


def _verdict(id_: str, title: str, verdict: int, key: str, tip: str) -> Command:
    return Command(id_, title, lambda w: w.tags.give_verdict(verdict), (key,), _has_tag, tip=tip)


def _skip(id_: str, title: str, key: str, seconds: float) -> Command:
    def run(w: "MainWindow") -> None:
        w.session.player.seek(w.session.player.position_s + seconds)

    return Command(id_, title, run, (key,), _has_audio)


def _zoom(
    id_: str, title: str, keys: tuple[str, ...], time: float, pitch: float, icon: str = ""
) -> Command:
    return Command(id_, title, lambda w: w.viewer.zoom(time, pitch), keys, _has_audio, icon=icon)


WORKSPACES = ("browse", "train", "evaluate")
SEPARATOR, RECENT_PROJECTS, UNDO_AND_REDO, PANES = "separator", "recent", "undo", "panes"
"""Places in a menu for what is not a command of this table."""

MENUS: dict[str, tuple[Command | str, ...]] = {
    "&File": (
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
            lambda w: w.session.open(
                ask_files(w, "Add Files", dialogs.RECORDINGS), into_current=True
            ),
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
            lambda w: w.session.open(ask_files(w, "Import Label Table", dialogs.TABLES)),
            tip="A table with the columns file and labels",
        ),
        Command(
            "import_folders",
            "Import &Class Folders…",
            lambda w: w.session.library.import_class_folders(*ask_folder(w, "Class Folders")),
            tip="A folder with one subfolder per class",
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
    ),
    "&Edit": (
        UNDO_AND_REDO,
        SEPARATOR,
        Command(
            "filter", "&Filter Recordings", lambda w: w.focus_filter(), ("Ctrl+F",), _has_collection
        ),
        Command(
            "add_label",
            "Add a &Label",
            lambda w: w.focus_label_entry(),
            ("Ctrl+L",),
            _has_selection,
        ),
        _verdict("confirm", "&Confirm", PRESENT, "Y", "The chosen tag applies"),
        _verdict("reject", "&Reject", ABSENT, "N", "The chosen tag does not apply"),
        _verdict("clear_label", "Cl&ear", UNKNOWN, "U", "Take back your word on the chosen tag"),
        Command(
            "show_like_label",
            "&Show Recordings with This Tag",
            lambda w: w.tags.show_recordings(),
            enabled=_has_tag,
        ),
        SEPARATOR,
        Command(
            "remove_recordings",
            "Re&move from Library",
            lambda w: w.session.library.remove_selected(),
            enabled=_has_selection,
            tip="The audio files stay where they are",
        ),
        Command(
            "remove_collection",
            "Remove C&ollection",
            lambda w: w.session.library.remove_collection(),
            enabled=_has_collection,
        ),
    ),
    "&View": (
        *(_workspace(number, name) for number, name in enumerate(WORKSPACES, 1)),
        SEPARATOR,
        _zoom("zoom_in", "Zoom &In", ("Ctrl++", "Ctrl+="), 0.5, 1, "magnify-plus-outline"),
        _zoom("zoom_out", "Zoom &Out", ("Ctrl+-",), 2, 1, "magnify-minus-outline"),
        _zoom("zoom_in_frequency", "Zoom In on Frequency", ("Ctrl+]",), 1, 0.5),
        _zoom("zoom_out_frequency", "Zoom Out on Frequency", ("Ctrl+[",), 1, 2),
        Command(
            "zoom_all",
            "Show the &Whole Recording",
            lambda w: w.viewer.spectrogram.show_all(),
            ("Ctrl+0",),
            _has_audio,
            icon="arrow-expand-horizontal",
        ),
        SEPARATOR,
        *map(_appearance, APPEARANCES),
        SEPARATOR,
        PANES,
        Command("reset_layout", "&Reset Layout", lambda w: w.reset_layout()),
    ),
    "&Play": (
        Command(
            "play",
            "&Play or Pause",
            lambda w: w.session.player.toggle(),
            ("Space",),
            _has_audio,
            icon=lambda w: "pause" if w.session.player.playing else "play",
        ),
        Command(
            "rewind",
            "To the &Start",
            lambda w: w.session.player.rewind(),
            ("Ctrl+Home",),
            _has_audio,
            icon="skip-previous",
        ),
        _skip("back", "&Back 5 Seconds", "Alt+Left", -5),
        _skip("forward", "&Forward 5 Seconds", "Alt+Right", 5),
        SEPARATOR,
        Command(
            "loop",
            "&Loop",
            lambda w: w.session.player.set_loop(not w.session.player.loop),
            ("Ctrl+R",),
            checked=lambda w: w.session.player.loop,
            icon="repeat",
            tip="Repeat the marked range, or the whole recording",
        ),
        Command(
            "mark_view",
            "&Mark the Visible Range",
            lambda w: w.session.player.mark(w.viewer.spectrogram.span_s),
            ("Ctrl+M",),
            _has_audio,
        ),
        Command(
            "unmark",
            "&Unmark the Range",
            lambda w: w.session.player.mark(None),
            ("Esc",),
            lambda w: w.session.player.range_s,
        ),
    ),
    "&Model": (
        Command(
            "train",
            "&Train",
            lambda w: w.train.train(),
            ("Ctrl+T",),
            _has_collection,
            tip="Train in the background",
        ),
        Command(
            "cross_validate",
            "&Cross-validate",
            lambda w: w.session.experiments.cross_validate(w.train.plans()),
            ("Ctrl+E",),
            _has_collection,
            tip="Test the recipes chosen in Train on this collection",
        ),
        Command(
            "score_model",
            "Test Model on T&his Data",
            lambda w: w.session.experiments.score_model(),
            enabled=lambda w: _has_model(w) and _has_collection(w),
            tip="Score the chosen model on the recordings of this collection that it has not seen",
        ),
        Command("sweep", "S&weep a Setting…", lambda w: w.sweep(), enabled=_has_collection),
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
            _has_model,
        ),
        Command(
            "remove_model", "Re&move Model", lambda w: w.session.tagger.remove(), enabled=_has_model
        ),
        SEPARATOR,
        Command(
            "export_report",
            "Export &Report as HTML…",
            lambda w: dialogs.export_report(w, w.session),
            enabled=_has_evaluation,
        ),
        Command(
            "remove_evaluations",
            "Remove Chosen E&valuations",
            lambda w: w.session.evaluations.remove_chosen(),
            enabled=_has_evaluation,
        ),
    ),
    "&Help": (Command("about", "&About TagStudio", dialogs.about),),
}
