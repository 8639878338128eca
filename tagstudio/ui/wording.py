"""Format numbers and users' text for display."""

import re
import sys
from html import escape, unescape

NO_SITE = "No site"
CONTROL_KEY = "⌘" if sys.platform == "darwin" else "Ctrl"
"""The key that Qt calls Control."""


def clock(seconds: float, decimals: int = 0) -> str:
    """`3:07`, or `1:03:07.250` with hours and three decimals."""
    minutes, rest = divmod(round(max(seconds, 0.0), decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    tail = f"{rest:0{decimals + 3 if decimals else 2}.{decimals}f}"
    return f"{hours}:{minutes:02}:{tail}" if hours else f"{minutes}:{tail}"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def tooltip(text: str) -> str:
    """Escape text for a tooltip, which Qt might otherwise read as markup, and let it wrap."""
    return f"<qt>{escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def menu_text(text: str) -> str:
    """Escape `&`, which menus and buttons take for a keyboard hint."""
    return text.replace("&", "&&")


def duration(seconds: float) -> str:
    """`2.5 min`, or `1,204.0 h` from an hour on."""
    return f"{seconds / 3600:,.1f} h" if seconds >= 3600 else f"{seconds / 60:.1f} min"


def plain_text(text: str) -> str:
    """The text of a menu entry, a button or a `tooltip`, as it reads."""
    if text.startswith("<qt>") and text.endswith("</qt>"):
        return unescape(text[4:-5].replace("<br>", "\n"))
    return re.sub("&(.)", r"\1", text.partition("\t")[0])
