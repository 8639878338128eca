"""The names of the 24 keys, and how they are related."""

import re

_TONICS = {
    "major": ("C", "D♭", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B"),
    "minor": ("C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "G♯", "A", "B♭", "B"),
}
KEYS = tuple(f"{tonic} {mode}" for mode, tonics in _TONICS.items() for tonic in tonics)
"""Major from C upwards, then minor, each spelt with the fewest sharps or flats"""
ENHARMONIC_KEYS = ("C♯ major", "G♭ major", "C♭ major", "D♯ minor", "A♭ minor", "A♯ minor")
"""The other spellings that have a key signature"""

_FIFTHS = tuple(letter + sign for sign in ("♭", "", "♯") for letter in "FCGDAEB")
_NATURALS = dict(zip("cdefgab", (0, 2, 4, 5, 7, 9, 11), strict=True))
_TONIC = r"([a-g])[\s_-]*(?:(♯|#|sharp)|(♭|b|flat))?[\s_-]*"
_TYPED = re.compile(rf"{_TONIC}(maj|major|m|min|minor)?", re.IGNORECASE)
_IN_TITLE = re.compile(rf"(?<![^\W_]){_TONIC}(major|minor)(?![^\W_])", re.IGNORECASE)


def parse_key(text: str) -> str | None:
    """One of `KEYS`, from text such as `Gb major`, `f sharp min` or `Am`."""
    return _named(_TYPED.fullmatch(text.strip()))


def key_in_title(title: str) -> str | None:
    """One of `KEYS`, from a title such as `Sonata in B-flat major`."""
    return _named(_IN_TITLE.search(title))


def transposed(key: str, semitones: int) -> str:
    """In its usual spelling. No key stays no key."""
    if not (usual := key if key in KEYS else key and parse_key(key)):
        return ""
    mode, tonic = divmod(KEYS.index(usual), 12)
    return KEYS[12 * mode + (tonic + semitones) % 12]


def are_related(one: str, other: str) -> bool:
    """Whether their key signatures differ by one sharp or flat at most."""
    return (_sharps(one) - _sharps(other)) % 12 in (0, 1, 11)


def pitch_class_names(key: str) -> list[str]:
    """From C upwards, with the sharps or flats that suit a key, or C major if there is none."""
    first = min(max(_sharps(key or "C major") + 5, 2), 7)
    return sorted(_FIFTHS[first : first + 12], key=lambda name: KEYS.index(parse_key(name) or ""))


def _sharps(key: str) -> int:
    """In its key signature, negative for flats."""
    tonic, mode = key.split()
    return _FIFTHS.index(tonic) - _FIFTHS.index("A" if mode == "minor" else "C")


def _named(match: re.Match[str] | None) -> str | None:
    if not match:
        return None
    letter, sharp, flat, mode = match.groups("")
    minor = mode == "m" or mode.lower().startswith("min")
    return KEYS[12 * minor + (_NATURALS[letter.lower()] + bool(sharp) - bool(flat)) % 12]
