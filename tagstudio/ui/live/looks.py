"""The colour and icon of each label, and the drawing that Live's pictures share."""

import re
import zlib
from functools import lru_cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from tagstudio.live.smoothing import NOT_SURE, QUIET
from tagstudio.ui.state.live import Live
from tagstudio.ui.state.live_slots import SCENE
from tagstudio.ui.theme import has_icon, icon

CENTRE = Qt.AlignmentFlag.AlignCenter
NEUTRAL = "#6b7480"

_READY_COLOURS = {
    "applause": "#e8710a",
    "beach": "#e3b023",
    "cafe": "#99582a",
    "forest": "#2b8a3e",
    "music": "#94b81e",
    "night": "#4740a6",
    "office": "#4f7a96",
    "rain": "#2678d8",
    "river": "#10a5b8",
    "speech": "#d6407e",
    "street": "#cc3a24",
    "vehicle": "#8e44ad",
    QUIET: "#7f9c96",
    NOT_SURE: NEUTRAL,
    "": NEUTRAL,
}
_OTHER_COLOURS = (
    "#00897b",
    "#c026d3",
    "#f4a261",
    "#1e40af",
    "#9f1239",
    "#56b4e9",
    "#6b7a12",
    "#a78bfa",
    "#f28ab2",
    "#4ade9b",
)
_GUESSED_COLOURS = ("#0f4c5c", "#e6d74a", "#5b2a4e", "#9ad9d0", "#4a4420", "#d9b8f0")
_WORDS_OF_ICONS = {
    "account-group": "crowd people hall lobby foyer party",
    "account-voice": "speech talk talking voice",
    "airplane": "airport plane",
    "baby-face-outline": "baby",
    "bed": "bedroom snoring",
    "bell": "bells doorbell",
    "bird": "birds crow hen rooster",
    "bookshelf": "library",
    "bug": "crickets insects",
    "bus": "vehicle",
    "car": "traffic",
    "cart": "mall shop supermarket market",
    "city-variant": "street road city square outside",
    "coffee": "cafe café canteen",
    "desk": "office study",
    "door": "corridor hallway room knock",
    "emoticon-lol-outline": "laughing laughter",
    "flask": "lab laboratory",
    "hand-clap": "applause clap claps clapping",
    "key-chain": "keys",
    "pine-tree": "forest wood woods",
    "presentation": "lecture classroom stage meeting",
    "shoe-print": "footsteps steps",
    "shower": "bathroom",
    "silverware-fork-knife": "restaurant",
    "sofa": "living lounge",
    "stove": "kitchen",
    "subway-variant": "metro subway tube underground",
    "train": "station",
    "tree": "park garden",
    "volume-low": "quiet silence",
    "waves": "river stream sea",
    "weather-lightning": "thunder thunderstorm",
    "weather-night": "night",
    "weather-pouring": "rain",
    "weather-windy": "wind",
}
_ICONS = {word: name for name, words in _WORDS_OF_ICONS.items() for word in words.split()}
_VAGUE_WORDS = ("room", "outside", "hall")


def label_colour(live: Live, slot: str, label: str) -> str:
    """Scenes and taught sounds go by the order in which the project met them, and never change.

    Other sounds take turns with colours of their own, and have none until they have been named.
    """
    if label.casefold() in _READY_COLOURS:
        return _READY_COLOURS[label.casefold()]
    own = [name for name in live.slots.met if name.casefold() not in _READY_COLOURS]
    if slot == SCENE or label in own:
        number = own.index(label) if label in own else zlib.crc32(label.encode())
        return _OTHER_COLOURS[number % len(_OTHER_COLOURS)]
    if label in live.sounds.colours:
        return _GUESSED_COLOURS[live.sounds.colours[label]]
    return NEUTRAL


def ink_on(colour: str) -> str:
    """Black or white, whichever reads better."""
    shade = QColor(colour)
    brightness = 0.3 * shade.redF() + 0.59 * shade.greenF() + 0.11 * shade.blueF()
    return "#15181c" if brightness > 0.57 else "#ffffff"


@lru_cache(1024)
def icon_name(label: str) -> str:
    """By a word of the label, or else its initial."""
    if label == NOT_SURE:
        return "help"
    words = sorted(re.findall(r"[^\W_]+", label.casefold()), key=_VAGUE_WORDS.__contains__)
    names = [_ICONS.get(word, word if len(word) > 2 else "") for word in words]
    initial = f"alpha-{words[0][0]}-circle" if words else ""
    return next(filter(has_icon, [*names, initial]), "map-marker")


def spoken(label: str) -> str:
    return label.replace("_", " ")


def draw_icon(painter: QPainter, name: str, colour: str, square: QRectF) -> None:
    pixels = max(round(square.width() * painter.device().devicePixelRatioF()), 1)
    painter.drawPixmap(square.toRect(), _icon_pixmap(name, colour, pixels))


@lru_cache(256)
def _icon_pixmap(name: str, colour: str, pixels: int) -> QPixmap:
    return icon(name, colour).pixmap(pixels)


def draw_text(painter: QPainter, area: QRectF, flags: Qt.AlignmentFlag, text: str) -> None:
    """Cut short with an ellipsis if it does not fit."""
    metrics = QFontMetricsF(painter.font())
    painter.drawText(
        area, flags, metrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    )


def sized(font: QFont, pixels: float, *, bold: bool = False) -> QFont:
    result = QFont(font)
    result.setPixelSize(max(round(pixels), 10))
    result.setBold(bold)
    return result


def fitted(font: QFont, text: str, width: float, least_px: float, most_px: float) -> QFont:
    """The largest bold font within these sizes in which the text is no wider than `width`."""
    advance = QFontMetricsF(sized(font, 100, bold=True)).horizontalAdvance(text)
    return sized(font, min(max(95 * width / max(advance, 1), least_px), most_px), bold=True)


def margin_px(widget: QWidget) -> int:
    """At the left of the spectrogram and the ribbon, for their labels."""
    return widget.fontMetrics().horizontalAdvance("Sounds") + 12
