"""The Live menu."""

from tagstudio.formats.annotations.files import FORMATS
from tagstudio.ui import dialogs
from tagstudio.ui.commands.command import SEPARATOR, Command, Menu
from tagstudio.ui.widgets.export import ask_output
from tagstudio.ui.workspace_window import WorkspaceWindow


def _listen(w: WorkspaceWindow) -> None:
    if not w.session.live.listening:
        w.show_workspace("live")
    w.session.live.toggle()


def _listen_to_file(w: WorkspaceWindow) -> None:
    for path in dialogs.ask_files(w, "Listen to a File", dialogs.RECORDINGS)[:1]:
        w.show_workspace("live")
        w.session.live.start(path)


def _teach(w: WorkspaceWindow, *, sound: bool = False) -> None:
    w.show_workspace("live")
    panel = w.panes.teach
    panel.setCurrentWidget(page := panel.sounds if sound else panel.scenes)
    w.panes.focus_side(panel, page.name)


def _check_sound(w: WorkspaceWindow) -> None:
    w.show_workspace("live")
    w.panes.live.sound_check.check()


def _present(w: WorkspaceWindow) -> None:
    w.show_workspace("live")
    w.panes.live.present()


def _export(kind: str, *, whole: bool = False) -> Command:
    title, suffix = FORMATS[kind].title, FORMATS[kind].suffix

    def run(w: WorkspaceWindow) -> None:
        if output := ask_output(
            w, "Export What Was Heard", "Heard", title, suffix, f"heard {kind}"
        ):
            w.session.recorder.export_ribbon(kind, output, whole=whole)

    return Command(
        f"{'whole_' if whole else ''}ribbon_{kind}",
        f"Export {'the Whole Ribbon' if whole else 'What Was Heard'} as {title}…",
        run,
        enabled=lambda w: w.session.live.feed,
    )


LIVE: Menu = (
    Command("listen", "&Listen or Stop", _listen, ("F5",)),
    Command(
        "listen_to_file",
        "Listen to a &File…",
        _listen_to_file,
        tip="A recording stands in for the microphone",
    ),
    Command(
        "rescan",
        "Look for &Devices",
        lambda w: w.session.live.rescan(),
        enabled=lambda w: not (w.session.recorder.recording or w.session.teacher.take),
        icon="refresh",
    ),
    Command(
        "sound_check",
        "&Sound Check…",
        _check_sound,
        tip="Test the microphone's level, clipping and bandwidth before a talk",
    ),
    SEPARATOR,
    Command("teach", "&Teach a Scene", _teach),
    Command("teach_sound", "Teach a S&hort Sound", lambda w: _teach(w, sound=True)),
    Command(
        "record",
        "&Record or Stop Recording",
        lambda w: w.session.recorder.toggle_recording(),
        ("F7",),
        lambda w: w.workspace == "live" or w.session.recorder.recording,
        tip="Keep what is heard, as a WAV file beside the project",
    ),
    Command("present", "&Present", _present, ("F11",), tip="Full screen, for an audience"),
    SEPARATOR,
    *map(_export, ("csv", "audacity")),
    _export("csv", whole=True),
    Command(
        "clear_ribbon",
        "&Clear the Ribbon",
        lambda w: w.session.live.clear_ribbons(),
        enabled=lambda w: w.session.live.feed and not w.session.recorder.recording,
        tip="Forget what was heard, and begin the ribbon again at 0:00",
    ),
)
