"""The keys of Review and Matches, which work wherever the focus is."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.ui.commands.command import Command, Question
from tagstudio.ui.workspace_window import WorkspaceWindow

if TYPE_CHECKING:
    from tagstudio.ui.widgets.spectrogram_grid import SpectrogramGrid


def on_grid(use: Callable[["SpectrogramGrid"], object]) -> Question:
    def run(w: WorkspaceWindow) -> None:
        if (grid := w.panes.grid) and grid.isVisible():
            grid.setFocus()
            use(grid)

    return run


def _reviewing(w: WorkspaceWindow) -> object:
    return w.panes.reviewing and w.session.review.current


def _answering(w: WorkspaceWindow) -> object:
    return _reviewing(w) if w.panes.reviewing else w.panes.grid


def _verdict(title: str, verdict: int, enabled: Question) -> tuple[Command, Command]:
    id_, key = f"review_{title.lower()}", title[0]
    chosen, rest = (
        on_grid(lambda g: g.judge_chosen(verdict)),
        on_grid(lambda g: g.judge_rest(verdict)),
    )
    return (
        Command(id_, f"{title} ({key})", chosen, (key,), enabled),
        Command(
            f"{id_}_rest", f"{title} to the Rest of the Page", rest, (f"Shift+{key}",), enabled
        ),
    )


def _turn(id_: str, title: str, step: int, key: str) -> Command:
    return Command(id_, title, on_grid(lambda grid: grid.turned.emit(step)), (key,), _answering)


ANSWERS = (
    *_verdict("Yes", PRESENT, _answering),
    *_verdict("No", ABSENT, _answering),
    *_verdict("Unsure", UNKNOWN, _reviewing),
    Command(
        "review_relabel",
        "Relabel",
        lambda w: w.panes.calls.review.ask_other_label(),
        ("R",),
        _reviewing,
    ),
    _turn("next_page", "Next Page of Pictures", 1, "PgDown"),
    _turn("previous_page", "Previous Page of Pictures", -1, "PgUp"),
)
