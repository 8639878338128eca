"""Title, artist and the like, from a file's own tags."""

import re
from pathlib import Path

from tinytag import TinyTag, TinyTagException

DETAILS = ("title", "artist", "composer", "album", "year")


def read_tags(path: Path) -> dict[str, str]:
    """Those of `DETAILS` that the file has. Broken tags are no reason to refuse the sound."""
    try:
        tags = TinyTag.get(path, duration=False)
    except (TinyTagException, OSError):
        return {}
    details = {name: " ".join(str(getattr(tags, name) or "").split()) for name in DETAILS}
    if year := re.search(r"\d{4}", details["year"]):  # often a whole date
        details["year"] = year.group()
    return {name: value for name, value in details.items() if value}
