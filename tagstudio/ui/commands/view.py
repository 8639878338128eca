"""The View and Play menus."""

from tagstudio.ui.commands.command import (
    PANES,
    SEPARATOR,
    Command,
    Menu,
    has_audio,
)
from tagstudio.ui.commands.pane_keys import PANE_KEYS
from tagstudio.ui.toolbar import WORKSPACES
from tagstudio.ui.workspace_window import WorkspaceWindow

_VIEWER = ("browse", "calls")


def _workspace(number: int, name: str) -> Command:
    return Command(
        f"show_{name}",
        name.title(),
        lambda w: w.show_workspace(name),
        (f"Ctrl+{number}",),
        checked=lambda w: w.workspace == name,
    )


def _skip(id_: str, title: str, key: str, seconds: float) -> Command:
    def run(w: WorkspaceWindow) -> None:
        w.session.player.seek(w.session.player.position_s + seconds)

    return Command(id_, title, run, (key,), has_audio)


def _zoom(
    id_: str, title: str, keys: tuple[str, ...], time: float, pitch: float, icon: str = ""
) -> Command:
    return Command(
        id_,
        title,
        lambda w: w.panes.viewer.zoom(time, pitch),
        keys,
        has_audio,
        icon=icon,
        home=_VIEWER,
    )


VIEW: Menu = (
    *(_workspace(number, name) for number, name in enumerate(WORKSPACES, 1)),
    SEPARATOR,
    _zoom("zoom_in", "Zoom &In", ("Ctrl++", "Ctrl+="), 0.5, 1, "magnify-plus-outline"),
    _zoom("zoom_out", "Zoom &Out", ("Ctrl+-",), 2, 1, "magnify-minus-outline"),
    _zoom("zoom_in_frequency", "Zoom In on Frequency", ("Ctrl+]",), 1, 0.5),
    _zoom("zoom_out_frequency", "Zoom Out on Frequency", ("Ctrl+[",), 1, 2),
    Command(
        "zoom_all",
        "Show the &Whole Recording",
        lambda w: w.panes.viewer.spectrogram.show_all(),
        ("Ctrl+0",),
        has_audio,
        icon="arrow-expand-horizontal",
        home=_VIEWER,
    ),
    SEPARATOR,
    Command(
        "messages",
        "Go to the &Messages",
        lambda w: w.banners.take_focus(),
        ("F8",),
        lambda w: w.banners.shown,
        tip="Enter then takes the first offer, Tab goes to the others, and Esc dismisses it",
    ),
    *PANE_KEYS,
    SEPARATOR,
    PANES,
    Command("reset_layout", "&Reset Layout", lambda w: w.reset_layout()),
)

PLAY: Menu = (
    Command(
        "play",
        "&Play or Pause",
        lambda w: (w.session.live if w.workspace == "live" else w.session.player).toggle(),
        ("Space",),
        lambda w: has_audio(w) or w.workspace == "live",
        icon=lambda w: "pause" if w.session.player.playing else "play",
    ),
    Command(
        "rewind",
        "To the &Start",
        lambda w: w.session.player.rewind(),
        ("Ctrl+Home",),
        has_audio,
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
        "band_only",
        "Play Boxes &Without Other Frequencies",
        lambda w: w.session.player.set_band_only(not w.session.player.band_only),
        checked=lambda w: w.session.player.band_only,
    ),
    Command(
        "mark_view",
        "&Mark the Visible Range",
        lambda w: w.session.player.mark(w.panes.viewer.spectrogram.span_s),
        ("Ctrl+M",),
        has_audio,
        home=_VIEWER,
    ),
    Command(
        "unmark",
        "&Unmark the Range",
        lambda w: w.session.player.mark(None),
        ("Esc",),
        lambda w: w.session.player.range_s,
    ),
)
