"""What is mixed to make each scene, and which sounds each kind of source holds."""

from dataclasses import dataclass, replace

PLACES = ("beach", "cafe", "forest", "night", "office", "rain", "river", "street", "vehicle")
SCENES = (*PLACES, "quiet", "speech", "applause", "music")

EVERYDAY = (
    *("airplane", "breathing", "brushing_teeth", "can_opening", "car_horn", "cat", "chainsaw"),
    *("chirping_birds", "church_bells", "clapping", "clock_alarm", "clock_tick", "coughing", "cow"),
    *("crackling_fire", "crickets", "crow", "crying_baby", "dog", "door_wood_creaks"),
    *("door_wood_knock", "drinking_sipping", "engine", "fireworks", "footsteps", "frog"),
    *("glass_breaking", "hand_saw", "helicopter", "hen", "insects", "keyboard_typing", "laughing"),
    *("mouse_click", "pig", "pouring_water", "rain", "rooster", "sea_waves", "sheep", "siren"),
    *("sneezing", "snoring", "thunderstorm", "toilet_flush", "train", "vacuum_cleaner"),
    *("washing_machine", "water_drops", "wind"),
)
"""The classes of ESC-50"""
SOUNDS = tuple(sorted((*EVERYDAY, "crowd", "music", "quiet", "speech", "traffic")))

HOLDS: dict[str, tuple[str | None, tuple[str, ...]]] = {
    "place: beach": ("sea_waves", ()),
    "place: cafe": ("crowd", ("speech", "music", "laughing")),
    "place: forest": ("chirping_birds", ("crickets", "crow", "insects")),
    "place: night": ("crickets", ("frog",)),
    "place: office": (None, ("speech", "crowd", "keyboard_typing", "mouse_click")),
    "place: rain": ("rain", ("thunderstorm",)),
    "place: street": ("traffic", ("car_horn",)),
    "road": ("traffic", ()),
    "birds": ("chirping_birds", ("crickets", "crow")),
    "babble": ("crowd", ()),
    "passers-by": (None, ("speech", "crowd", "footsteps")),
    "cheering": ("clapping", ("speech", "crowd")),
    **{sound: (sound, ()) for sound in (*EVERYDAY, "speech", "music")},
}
"""For a kind of source, the sound that it surely holds, and those that it may. Others hold none."""


@dataclass(frozen=True)
class Layer:
    kinds: tuple[str, ...]
    """One of these is drawn."""
    level_db: tuple[float, float] = (0, 0)
    chance: float = 1
    heard: str = "near"
    """`near`, `far`, in a `room` or a `hall`, or through a vehicle's `wall`"""


@dataclass(frozen=True)
class Soundscape:
    scenes: tuple[str, ...]
    """Any of these is a right answer."""
    weight: float
    layers: tuple[Layer, ...]


def _scape(scene: str, weight: float, *layers: Layer) -> Soundscape:
    return Soundscape((scene,), weight, layers)


_ROOM, _SPEECH, _MUSIC, _BABBLE = ("room",), ("speech",), ("music",), ("babble",)
_STREET, _CAFE = ("place: street",), ("place: cafe",)
_ROADS = (*_STREET, "road")
_BIRDS = ("birds", "birds", "chirping_birds", "place: forest")
_PEOPLE = ("babble", "speech", "passers-by")
_DESK = ("keyboard_typing", "keyboard_typing", "mouse_click")
_KNOCKS = ("can_opening", "door_wood_creaks", "door_wood_knock", "footsteps", "mouse_click")
_SMALL = (*_KNOCKS, "breathing", "clock_tick", "coughing", "drinking_sipping", "sneezing")
_MACHINES = ("train", "train", "engine", "airplane", "washing_machine")
_BACKGROUNDS = (*(f"place: {place}" for place in PLACES), "cabin", "road", "babble")

_OUTDOORS = (
    Layer(_BIRDS, (-25, -10), 0.15),
    Layer(("wind",), (-22, -10), 0.1),
    Layer(_PEOPLE, (-25, -12), 0.08, "far"),
)
_IN_A_HALL = (
    Layer(_ROOM, (-16, 1), 0.7),
    Layer(_SPEECH, (-14, 0), 0.3, "hall"),
    Layer(_MUSIC, (-18, -5), 0.2, "hall"),
    Layer((*_KNOCKS, "footsteps", "glass_breaking"), (-20, -5), 0.5, "hall"),
    Layer(("laughing", "coughing", "crying_baby", "clock_alarm"), (-20, -8), 0.15, "hall"),
)
_IN_TOWN = (
    Layer(_BIRDS, (-25, -10), 0.2),
    Layer(_PEOPLE, (-18, -3), 0.35),
    Layer(("footsteps", *_KNOCKS), (-22, -7), 0.25),
    Layer(("car_horn", "siren", "church_bells", "engine", "engine", "dog"), (-18, -3), 0.25, "far"),
)
_ON_BOARD = (
    Layer(_SPEECH, (-18, 1), 0.4, "room"),
    Layer(_BABBLE, (-20, -6), 0.15),
    Layer((*_KNOCKS, "coughing", "clock_alarm"), (-24, -9), 0.35, "room"),
)
_IN_A_ROOM = (Layer(_ROOM, (-40, -8), 0.7), Layer(_BACKGROUNDS, (-35, -14), 0.2))
_EVENT = Layer((*EVERYDAY, "speech"))

SOUNDSCAPES = (
    _scape("beach", 3.5, Layer(("place: beach", "place: beach", "sea_waves")), *_OUTDOORS),
    _scape(
        "rain",
        3.5,
        Layer(("place: rain", "place: rain", "rain")),
        Layer(("thunderstorm", *_ROADS), (-18, -5), 0.2, "far"),
        *_OUTDOORS,
    ),
    _scape("river", 3, Layer(("place: river",)), *_OUTDOORS),
    _scape(
        "night",
        3,
        Layer(("place: night", "place: night", "crickets")),
        Layer(("frog", "dog", "wind", *_ROADS), (-20, -4), 0.35, "far"),
    ),
    _scape(
        "forest",
        3.5,
        Layer(("place: forest", "place: forest", *_BIRDS)),
        Layer(("wind", "insects", "crow", "place: river", *_BIRDS), (-20, -6), 0.4),
    ),
    _scape(  # a park
        "forest",
        2,
        Layer((*_ROADS, "room", "wind"), heard="far"),
        Layer((*_BIRDS, *_BIRDS, "crow"), (-14, 6)),
        Layer((*_PEOPLE, "footsteps", "dog"), (-20, -8), 0.3, "far"),
    ),
    _scape("cafe", 2, Layer(_CAFE)),
    _scape("cafe", 1.5, Layer(_CAFE, heard="hall"), *_IN_A_HALL),
    _scape("cafe", 2, Layer(_BABBLE, heard="hall"), *_IN_A_HALL),
    _scape("street", 2.5, Layer(_STREET), *_IN_TOWN),
    _scape("street", 1.2, Layer(("road",)), *_IN_TOWN),
    _scape("street", 0.8, Layer(_ROADS, heard="far"), *_IN_TOWN[1:]),
    _scape(  # a square, or a street for people on foot
        "street",
        1.5,
        Layer(_ROADS, heard="far"),
        Layer(_PEOPLE, (-12, 0)),
        Layer(("footsteps",), (-18, -4), 0.6),
        *_IN_TOWN,
    ),
    _scape("vehicle", 2, Layer(("place: vehicle",)), *_ON_BOARD),
    _scape("vehicle", 2, Layer(("cabin",)), Layer(("place: vehicle",), (-15, 0), 0.3), *_ON_BOARD),
    _scape(
        "vehicle",
        1.5,
        Layer((*_MACHINES, "place: vehicle"), heard="wall"),
        Layer(("cabin",), (-12, 3), 0.6),
        *_ON_BOARD,
    ),
    _scape("office", 2, Layer(("place: office",)), Layer(_DESK, (-15, 0), 0.2, "room")),
    _scape(
        "office",
        1.5,
        Layer(_DESK, heard="room"),
        Layer((*_ROOM, *_ROOM, "place: office"), (-12, 8)),
        Layer((*_SPEECH, *_BABBLE), (-16, -3), 0.4, "hall"),
        Layer(_SMALL, (-12, 0), 0.5, "room"),
    ),
    _scape("quiet", 3.5, Layer(_ROOM), Layer(_SMALL, (-25, -8), 0.2, "room")),
    _scape("speech", 4, Layer(_SPEECH), Layer(_SMALL, (-25, -10), 0.15), *_IN_A_ROOM),
    _scape("speech", 0.7, Layer(_SPEECH, heard="room"), Layer(_ROOM, (-12, 0))),
    _scape(
        "applause",
        2,
        Layer((*["clapping"] * 9, "cheering")),
        Layer(("clapping",), (-8, 0), 0.3, "hall"),
        Layer((*_PEOPLE, "laughing"), (-22, -8), 0.25, "hall"),
        *_IN_A_ROOM,
    ),
    _scape("music", 5, Layer(_MUSIC), *_IN_A_ROOM),
    Soundscape(("quiet", "office"), 2, (Layer(_SMALL, heard="room"), Layer(_ROOM, (-25, 0)))),
    Soundscape(SCENES, 18, (_EVENT, Layer(_ROOM, (-40, -5), 0.4))),
    Soundscape(SCENES, 9, (_EVENT, Layer(_BACKGROUNDS, (-22, 0)))),
    Soundscape(SCENES, 9, (_EVENT, replace(_EVENT, level_db=(-6, 0)), *_IN_A_ROOM)),
    Soundscape(SCENES, 2, (_EVENT, Layer((*_SPEECH, *_MUSIC), (-6, 6)), *_IN_A_ROOM)),
    Soundscape(SCENES, 0.5, (Layer(_SPEECH), Layer((*_MUSIC, *_BACKGROUNDS), (-10, 0)))),
)
