"""File and folder names made from labels and other text that users typed."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import count

_ILLEGAL = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f\ud800-\udfff]')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)", re.IGNORECASE)
_LONGEST_BYTES = 120


def safe_name(text: str) -> str:
    """One visible path component that Windows, macOS and Linux all accept."""
    name = _ILLEGAL.sub("_", unicodedata.normalize("NFC", text))
    name = name.encode()[:_LONGEST_BYTES].decode(errors="ignore").strip(". ")
    return f"_{name}" if not name or _DEVICE.match(name) else name


def numbered(name: str) -> Iterator[str]:
    """`name`, `name (2)`, `name (3)` and so on."""
    yield name
    yield from (f"{name} ({number})" for number in count(2))


def distinct_names(texts: Iterable[str]) -> list[str]:
    """Safe names that stay apart also on a disk that ignores case."""
    taken: set[str] = set()
    names = []
    for text in texts:
        names.append(next(n for n in numbered(safe_name(text)) if n.casefold() not in taken))
        taken.add(names[-1].casefold())
    return names
