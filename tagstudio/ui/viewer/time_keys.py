"""The keys that do the mouse's work on the spectrogram, and on the pictures that share its time."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from tagstudio.ui.state.player import Player
from tagstudio.ui.viewer.spectrogram import SpectrogramView
from tagstudio.ui.widgets.announce import announce
from tagstudio.ui.wording import clock

_KEY = Qt.Key
_SCROLLS = {
    _KEY.Key_Left: (-0.2, 0.0),
    _KEY.Key_Right: (0.2, 0.0),
    _KEY.Key_Up: (0.0, 0.2),
    _KEY.Key_Down: (0.0, -0.2),
    _KEY.Key_PageUp: (-1.0, 0.0),
    _KEY.Key_PageDown: (1.0, 0.0),
}
"""In widths and heights of the view"""
_STEPS = {_KEY.Key_Left: -0.02, _KEY.Key_Right: 0.02}
"""Of the playhead and the marked range, in widths of the view"""


def follow_time_key(event: QKeyEvent, picture: SpectrogramView, player: Player) -> None:
    """Scroll. With Ctrl move the playhead, and with Shift mark from it. Other keys are ignored."""
    key, keys = Qt.Key(event.key()), event.modifiers()
    view, length_s = picture.view.viewRect(), player.info.seconds if player.info else 0.0
    step_s = _STEPS.get(key, 0) * view.width()
    if step_s and keys & Qt.KeyboardModifier.ShiftModifier:
        _extend_range(picture, player, step_s)
    elif step_s and keys & Qt.KeyboardModifier.ControlModifier:
        in_view = view.left() <= player.position_s <= view.right()
        player.seek(player.position_s + step_s if in_view else view.center().x())
        announce(picture, clock(player.position_s, 2))
    elif key in (_KEY.Key_Home, _KEY.Key_End):
        start_s = 0.0 if key == _KEY.Key_Home else length_s - view.width()
        picture.show_span(start_s, start_s + view.width())
    elif scroll := _SCROLLS.get(key):
        picture.view.translateBy((scroll[0] * view.width(), scroll[1] * view.height()))
    else:
        event.ignore()


def _extend_range(picture: SpectrogramView, player: Player, step_s: float) -> None:
    """Move its end. A new range begins at the playhead."""
    start_s, end_s = player.range_s or (player.position_s, player.position_s)
    player.mark((start_s, max(end_s + step_s, start_s) if player.range_s else end_s + step_s))
    marked = player.range_s and " to ".join(clock(at_s, 2) for at_s in player.range_s)
    announce(picture, f"Marked {marked or 'nothing'}")
