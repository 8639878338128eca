"""Title, artist and the like, from a file's own tags."""

import re
from pathlib import Path

from tinytag import TinyTag, TinyTagException

DETAILS = ("title", "artist", "composer", "album", "year")

_NO_GENRE = ("", "other", "unknown", "genre")


def read_tags(path: Path) -> dict[str, str]:
    """Those of `DETAILS` that the file has. Broken tags are no reason to refuse the sound."""
    tags = _tags(path)
    details = {name: " ".join(str(getattr(tags, name) or "").split()) for name in DETAILS}
    if year := re.search(r"\d{4}", details["year"]):  # often a whole date
        details["year"] = year.group()
    return {name: value for name, value in details.items() if value}


def read_genres(path: Path) -> list[str]:
    """A slash is part of a name, as in Pop/Rock."""
    tags = _tags(path)
    texts = [tags.genre or "", *tags.other.get("genre", [])]
    names = (" ".join(name.split()) for text in texts for name in re.split("[;,\0]", text))
    return [name for name in dict.fromkeys(names) if name.casefold() not in _NO_GENRE]


def _tags(path: Path) -> TinyTag:
    try:
        return TinyTag.get(path, duration=False)
    except (TinyTagException, OSError):
        return TinyTag()
