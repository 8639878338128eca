"""The roles that a column can have, and the titles and units by which each is known."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from tagstudio.formats.tables import FILE_COLUMNS, column_name

ROLES = {
    "file": "recording",
    "folder": "folder",
    "start": "start",
    "end": "end",
    "duration": "duration",
    "low_hz": "low frequency",
    "high_hz": "high frequency",
    "label": "label",
    "channel": "channel",
    "score": "score",
}
"""Each with the words for it in a sentence"""
NO_COLUMN = "none"

TIME_UNITS = {"s": 1.0, "ms": 0.001, "min": 60.0}
FREQUENCY_UNITS = {"Hz": 1.0, "kHz": 1000.0}
UNITS = {
    **dict.fromkeys(("start", "end", "duration"), TIME_UNITS),
    **dict.fromkeys(("low_hz", "high_hz"), FREQUENCY_UNITS),
    "score": {"%": 0.01},
}
"""For each role, what one of each unit is in seconds, in Hz or as a probability"""
_UNIT_WORDS = {
    **dict.fromkeys(("s", "sec", "secs", "seconds"), "s"),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), "ms"),
    **dict.fromkeys(("min", "mins", "minutes"), "min"),
    "hz": "Hz",
    "khz": "kHz",
}


@lru_cache(maxsize=1024)
def title_key(title: str) -> str:
    """Letters and digits alone, so that `Low Freq (Hz)`, R's `Low.Freq..Hz.` and the like agree."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", title).casefold()))


def title_words(title: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?<!k)(?=[A-Z])", " ", unicodedata.normalize("NFKC", title))
    return re.findall(r"[^\W_]+", spaced.casefold())


def _times(*words: str) -> tuple[str, ...]:
    return tuple(form.format(word) for word in words for form in ("{}", "{}time", "time{}", "t{}"))


def _edges(*words: str) -> tuple[str, ...]:
    forms = ("{}f", "{}freq", "{}frequency", "f{}", "freq{}", "frequency{}")
    return tuple(form.format(word) for word in words for form in forms)


NAMES = {
    "file": (
        *map(title_key, FILE_COLUMNS),
        *("input", "inputfile", "audiofile", "audiofilename", "audiopath", "soundfile"),
        *("soundfiles", "wavfile", "recordingfile", "recordingname"),
    ),
    "folder": ("folder", "directory", "dir", "subfolder", "foldername", "folderpath"),
    "start": (*_times("start", "onset", "begin"), "tmin"),
    "end": (*_times("end", "stop"), "tmax"),
    "duration": ("duration", "dur", "length", "deltatime"),
    "low_hz": ("low", *_edges("low", "lower", "bottom", "min", "minimum")),
    "high_hz": ("high", *_edges("high", "upper", "top", "max", "maximum")),
    "label": ("annotation", "label", "labels", "species", "commonname", "speciesname", "class"),
    "channel": ("channel",),
}
"""As `title_key` spells them, the likeliest first. A unit may follow."""
OFFSET_NAMES = (*_times("offset"), "fileoffset")
"""The end after an onset, but the start before a duration"""
SCIENTIFIC_NAMES = ("scientificname", "latinname", "sciname")
LESSER_LABELS = (
    *("eventlabel", "classname", *SCIENTIFIC_NAMES, "speciescode"),
    *("tag", "tags", "soundtype", "calltype"),
)
OUR_COLUMNS = frozenset(
    {"source", "score", "verdict", "collection", "site", "clock", "audioid", "wholefile"}
)
"""Further columns of our own exports, which are never a label or a file"""
_SCORE_WORDS = frozenset({"confidence", "conf", "score", "scores", "probability", "prob"})


def spellings(role: str, names: Iterable[str]) -> list[str]:
    """Each name, bare and followed by each unit of its role."""
    units = [word for word, unit in _UNIT_WORDS.items() if unit in UNITS.get(role, ())]
    return [name + unit for name in names for unit in ("", *units)]


def has_role(keys: Collection[str], role: str, names: Sequence[str] = ()) -> bool:
    return not set(keys).isdisjoint(spellings(role, names or NAMES[role]))


def unit_in(title: str, role: str) -> str:
    """The unit that a title states, if it is one of this role's."""
    if role == "score":
        return "%" if "%" in title else ""
    key, words = title_key(title), title_words(title)
    after_name = [key.removeprefix(name) for name in NAMES.get(role, ()) if key.startswith(name)]
    last = [] if words == ["t", "min"] else words[1:][-1:]
    units = (_UNIT_WORDS.get(word, "") for word in (*after_name, *last))
    return next((unit for unit in units if unit in UNITS.get(role, ())), "")


def unit_named(text: str) -> str:
    """`kHz` for `khz` or `(kHz)`, and nothing for text that is no unit."""
    return _UNIT_WORDS.get(title_key(text), "")


def is_score_title(title: str) -> bool:
    return not _SCORE_WORDS.isdisjoint(title_words(title))


def distinct(titles: Iterable[str], reserved: Collection[str] = ()) -> list[str]:
    """Titles that differ from each other and from `reserved`: a second `Notes` is `Notes 2`."""
    seen, result = {column_name(title) for title in reserved}, []
    counts = Counter[str]()
    for title in titles:
        name = column_name(candidate := title or "Column")
        while column_name(candidate) in seen:
            counts[name] += 1
            candidate = f"{title or 'Column'} {counts[name] + 1}"
        seen.add(column_name(candidate))
        result.append(candidate)
    return result
