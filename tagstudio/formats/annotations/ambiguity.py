"""Find ambiguous columns, so that no recording, band or label is silently dropped."""

import os
import re

from tagstudio.formats.annotations.cells import is_number
from tagstudio.formats.annotations.columns import Columns
from tagstudio.formats.annotations.titles import (
    OUR_COLUMNS,
    ROLES,
    is_score_title,
    title_words,
)

_HIGHEST_KHZ = 768
"""Half the highest sample rate"""
_HIGHEST_LIKELY_KHZ = 250
"""Up to here, a bare number is as likely a bat's kHz as a whale's Hz."""
_FILE_WORDS = frozenset({"file", "files", "filename", "path", "recording", "wav", "audio"})
_NOT_THE_FILE = frozenset({"annotationfile", "endfile", "endpath"})
_RECORDER_STAMP = re.compile(r"[^\s]*\d{8}[_$]\d{6}[^\s]*")
_FREQUENCY = re.compile(r"\bk?hz\b|fr[eé][qc]|^f ?(lo|hi|\d)$|^(lo|hi) ?f$")
_NO_EDGE = re.compile(
    r"peak|cent(er|re)|mean|median|dom|delta|rate|contour|slope|\b(bw|bandwidth|iqr|q\d+)\b"
)
_NOT_A_LABEL = re.compile(
    r"^(begin|end) |\b(notes?|comments?|remarks?|date|time|timestamp)$|^(view|window type|folder)$"
)


def check_time(columns: Columns) -> dict[str, str]:
    if "start" not in columns.roles:
        ambiguities = {"start": "No column is known as the start."}
        if "end" not in columns.roles and not columns.has("duration"):
            ambiguities = dict.fromkeys(("start", "end"), "No columns are known as start and end.")
        return ambiguities
    if columns.has("start") and "end" not in columns.roles and not columns.has("duration"):
        return {"end": "No column is known as the end or the duration."}
    if not columns.has("start") and columns.has("end"):
        return {"start": "An end needs a start."}
    return {}


def check_file(columns: Columns) -> dict[str, str]:
    if "file" in columns.roles and not columns.has("file"):
        return {}
    if columns.filled(columns.roles.get("file")):
        return {}
    return _maybe(columns, ["file"], [n for n in columns.unassigned if _may_name_files(columns, n)])


def check_band(columns: Columns) -> dict[str, str]:
    undecided = [role for role in ("low_hz", "high_hz") if role not in columns.roles]
    found = [n for n in columns.unassigned if undecided and _may_be_an_edge(columns, n)]
    return _maybe(columns, undecided, found)


def check_unit(columns: Columns) -> dict[str, str]:
    edges = {
        role: n for role in ("low_hz", "high_hz") if (n := columns.roles.get(role)) is not None
    }
    unitless = [role for role in edges if not columns.units.get(role)]
    top = max((x for n in edges.values() if unitless for x in columns.numbers(n)), default=0)
    ambiguities = {}
    for role, index in edges.items():
        unit, title = columns.units.get(role), columns.titles[index]
        if not unit and 0 < top <= _HIGHEST_LIKELY_KHZ:
            ambiguities[role] = f"“{title}” could be in Hz or in kHz."
        elif unit == "kHz" and min(columns.numbers(index), default=0) > _HIGHEST_KHZ:
            ambiguities[role] = f"“{title}” is too high to be in kHz."
    return ambiguities


def check_label(columns: Columns) -> dict[str, str]:
    if not columns.is_open("label"):
        return {}
    return _maybe(columns, ["label"], [n for n in columns.unassigned if _may_be_labels(columns, n)])


def _maybe(columns: Columns, roles: list[str], found: list[int]) -> dict[str, str]:
    titles = " or ".join(f"“{columns.titles[index][:60]}”" for index in found[:3])
    what = " or the ".join(ROLES[role] for role in roles)
    return dict.fromkeys(roles, f"{titles} could be the {what}.") if found else {}


def _may_name_files(columns: Columns, index: int) -> bool:
    key, first = columns.keys[index], next(columns.values(index), "")
    if key in OUR_COLUMNS or not first:
        return False
    if key in _NOT_THE_FILE:
        return key != "annotationfile" and any(text != first for text in columns.values(index))
    if columns.names_audio(index) or _RECORDER_STAMP.fullmatch(first):
        return True
    words = title_words(columns.titles[index])
    if is_number(first):
        return bool(_FILE_WORDS.intersection(words[:1]) and words[1:] in ([], ["id"]))
    stem = columns.path.parent / re.sub(r"[\\/:]", "_", first)
    beside = (os.path.isfile(f"{stem}{s}") for s in (".wav", ".WAV", ".flac", ".mp3"))  # noqa: PTH113 (never raises)
    return bool(_FILE_WORDS.intersection(words)) or any(beside)


def _may_be_an_edge(columns: Columns, index: int) -> bool:
    words = " ".join(title_words(columns.titles[index]))
    named = _FREQUENCY.search(words) and ("%" not in columns.titles[index])
    return bool(named and not _NO_EDGE.search(words) and any(map(is_number, columns.values(index))))


def _may_be_labels(columns: Columns, index: int) -> bool:
    title = columns.titles[index]
    if columns.keys[index] in OUR_COLUMNS | _NOT_THE_FILE or is_score_title(title):
        return False
    if _NOT_A_LABEL.search(" ".join(title_words(title))) or columns.names_audio(index):
        return False
    return any(
        any(map(str.isalpha, text)) and not is_number(text) for text in columns.values(index)
    )
