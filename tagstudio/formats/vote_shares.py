"""Listeners' shares of the votes in a table, and how to tell them from other numbers."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from tagstudio.dataset import label_key

VOTES_TITLE = "vote shares"
"""Of the column of `label=share` lists in an exported table"""
HOW_TO_WRITE = "Write 1 or 0, or a share of the votes such as 0.4 or 40%."

_DECLARED = re.compile(r"votes?\s*:\s*(?=\S)", re.IGNORECASE)
_IN_PERCENT = re.compile(
    r"(?<![\s_,])[\s_,]*(\(%\)|\[%\]|%|\(percent\)|(?<=[\s_])(percent|pct))$", re.I
)
_NUMBER = re.compile(r"(\d+(\.\d*)?|\.\d+)(e[-+]?\d{1,3})?")
_RATIO = re.compile(r"(\d{1,9})/([1-9]\d{0,8})")
_MEASURES = re.compile(
    r"(?<![a-z])(scores?|prob|proba|probability|conf|confidence|pred|prediction|likelihood|logit"
    r"|threshold|weight|agreement|quality|duration|length|seconds|start|end|onset|offset|gain|rms"
    r"|snr|level|peak|amplitude|clipped|lat|lon|latitude|longitude|humidity|battery|meter|metre"
    r"|signature|track|disc|date)(?![a-z])"
)
_MOST_LISTENERS = 200
_JUDGED_ROWS = 200


@lru_cache(maxsize=4096)
def parse_share(text: str, *, in_percent: bool = False) -> float | None:
    """From 0 to 1, for `0.4`, `0,4`, `40%` or `2/5`. `None` for anything else."""
    plain = "".join(unicodedata.normalize("NFKC", text).lower().split()).replace(",", ".")
    if ratio := _RATIO.fullmatch(plain):
        share = int(ratio[1]) / int(ratio[2])
    elif _NUMBER.fullmatch(number := plain.removesuffix("%")):
        share = float(number) / (100 if in_percent or number != plain else 1)
    else:
        return None
    return round(share, 9) if share <= 1 else None


def is_declared(title: str) -> bool:
    """Whether a title such as `votes: calm` says outright that its column holds votes."""
    return bool(_DECLARED.match(title))


def is_in_percent(title: str) -> bool:
    return bool(_IN_PERCENT.search(title))


def label_of(title: str) -> str:
    """`calm` for `votes: calm` or `calm (%)`."""
    name = _DECLARED.sub("", title, 1) if is_declared(title) else title
    return _IN_PERCENT.sub("", name) or title


def is_measure(title: str) -> bool:
    """Whether the title names a quantity, such as a confidence or a duration, and not a label."""
    return ": " not in title and bool(_MEASURES.search(title.casefold()))


def could_be_counted(rows: Iterable[Sequence[float]]) -> bool:
    """Whether in most rows all shares are so many out of one number of listeners, as rounded.

    A model's scores are not, unless they are few and were rounded to two or three decimals.
    """
    split = ([share for share in row if 0 < share < 1] for row in rows)
    judged = [np.array(row) for row in split if row][:_JUDGED_ROWS]
    every = np.concatenate([[], *judged])
    decimals = next((n for n in range(2, 6) if np.allclose(every, every.round(n), 0, 1e-9)), 6)
    listeners = np.arange(2, _MOST_LISTENERS + 1)[:, None]
    misses = (abs((row * listeners).round() / listeners - row).max(axis=1).min() for row in judged)
    return 2 * sum(miss <= 0.501 * 10**-decimals for miss in misses) >= len(judged)


def voted_labels(lists: Iterable[str]) -> set[str]:
    """The keys of the labels that `;`-separated lists give as `label=share`.

    `tempo=120` is a label like any other, and so is `take=1` where no vote is split.
    """
    shares = defaultdict[str, list[float | None]](list)
    for entry in (entry for text in lists if "=" in text for entry in text.split(";")):
        name, _, value = entry.rpartition("=")
        if name.strip() and not is_measure(name):
            shares[label_key(name)].append(parse_share(value))
    voted = {key for key, each in shares.items() if 2 * each.count(None) <= len(each)}
    split = {key for key in voted if any(share and share < 1 for share in shares[key])}
    return split and split | {key for key in voted if None not in shares[key]}


def split_votes(text: str, voted: set[str] | None = None) -> tuple[str, dict[str, float]]:
    """A list's plain labels, and its shares. Without `voted`, every entry must have a share.

    Raises `ValueError` with the entry whose share cannot be read.
    """
    plain, shares = [], {}
    for entry in filter(str.strip, text.split(";")):
        name, _, value = entry.rpartition("=")
        if voted is not None and label_key(name) not in voted:
            plain.append(entry)
        elif (share := parse_share(value)) is None or not name.strip():
            raise ValueError(entry.strip())
        else:
            shares[name] = share
    return ";".join(plain), shares


def votes_text(votes: Mapping[str, float]) -> str:
    """What `split_votes` reads."""
    return ";".join(f"{label}={share:.9g}" for label, share in sorted(votes.items()))
