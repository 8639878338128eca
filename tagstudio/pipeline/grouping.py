"""Which recordings belong together, so that none is tested on a model that learnt from another."""

import re
from collections.abc import Hashable, Sequence
from datetime import datetime

import numpy as np

from tagstudio.dataset import Example, label_key
from tagstudio.evaluation.splits import linked_groups
from tagstudio.features.signature import matching_pairs
from tagstudio.formats.recorders import read_recorder
from tagstudio.parts import Array
from tagstudio.pipeline.inputs import InputFile
from tagstudio.pipeline.provenance import signatures, traits_of
from tagstudio.progress import Progress

Readable = Sequence[tuple[Example, InputFile]]
_Keys = Sequence[Hashable]

_LEAST_GROUPS = 5
_NO_ARTIST = {"unknown", "unknownartist", "various", "variousartists"}
_TIME = r"\d+(?:\.\d+)?"
_COPY = r"(?: \(\d+\))?"
_CLIP_NAMES = (
    re.compile(rf"\d\.\d{{3}}_\d+_(.+?)(?:_{_TIME}s_{_TIME}s)?{_COPY}"),  # BirdNET-Analyzer
    re.compile(rf"(.+)_{_TIME}s_{_TIME}s{_COPY}"),  # OpenSoundscape
    re.compile(rf"(.+)_\d{{5,}}\.\d{{3}}s{_COPY}"),  # ours
)
_PIECE_NAME = re.compile(r"(.+?)(?:[-_. ]+(?:clip|seg|segment|chunk|part|sel|slice)[-_. ]?\d+.*)")


def group_rows(readable: Readable, progress: Progress) -> tuple[Array, str]:
    """Integer (rows,), and in words what joins the rows of a group.

    Identical audio always belongs together. The rest is for rows that were given no group.
    """
    groups, reasons = np.arange(len(readable)), []

    def join(reason: str, keys: _Keys, *, if_enough: bool = False) -> bool:
        nonlocal groups
        joined = linked_groups(groups.tolist(), keys)
        # A recorder that signs every file as its artist would leave nothing to split.
        sizes = np.bincount(joined)
        if if_enough and (len(sizes) < _LEAST_GROUPS or sizes.max() > len(joined) / 2):
            return False
        reasons.extend([reason] * int(joined.max() < groups.max()))
        groups = joined
        return True

    given = [label_key(example.group) for example, _ in readable]
    identical = [input_file.content.fingerprint for _, input_file in readable]
    join("passages of one recording", [example.path for example, _ in readable])
    join("copies", identical)
    join("the dataset's own groups", given)
    if not all(given):

        def free(keys: _Keys) -> _Keys:
            return ["" if group else key for group, key in zip(given, keys, strict=True)]

        stems = [_source_stem(example.path.stem) for example, _ in readable]
        join("re-encoded copies", _same_sound(readable, progress))
        join("clips of one recording", [input_file.content.origin for _, input_file in readable])
        join("clips of one recording", free(_named_sources(readable, stems)))
        if _spread_over(readable, pieces := _numbered_pieces(readable)):
            join("numbered pieces of one recording", free(pieces), if_enough=True)
        visits = [_visit(example, stem) for (example, _), stem in zip(readable, stems, strict=True)]
        for span, pattern in (("day", "%Y%m%d"), ("hour", "%Y%m%d%H")):
            keys = [(site, start.strftime(pattern)) if start else "" for site, start in visits]
            if join(f"recordings of one site and {span}", free(keys), if_enough=True):
                break
        artists = [label_key(e.details.get("artist", s.content.artist)) for e, s in readable]
        artists = ["" if artist in _NO_ARTIST else artist for artist in artists]
        join("recordings of one artist", free(artists), if_enough=True)
    return groups, "; ".join(dict.fromkeys(reasons))


def _same_sound(readable: Readable, progress: Progress) -> _Keys:
    files = {input_file.content.fingerprint: input_file for _, input_file in readable}
    found = signatures(traits_of(list(files.values()), progress))
    lowest = np.arange(len(files))
    for one, other in matching_pairs(found, found):
        if lowest[one] != lowest[other]:
            progress.check()
            lowest[lowest == max(lowest[[one, other]])] = min(lowest[[one, other]])
    sound_of = dict(zip(files, lowest.tolist(), strict=True))
    return [sound_of[input_file.content.fingerprint] for _, input_file in readable]


def _source_stem(stem: str) -> str:
    """The name of the recording that a clip is named after; empty for any other name."""
    return next((found[1] for name in _CLIP_NAMES if (found := name.fullmatch(stem))), "")


def _named_sources(readable: Readable, stems: list[str]) -> _Keys:
    """Two cards may each hold a `REC001`, so whole recordings count only where clips name them."""
    named = {label_key(stem) for stem in stems}
    keys = [
        "" if input_file.content.cut_from else label_key(stem or example.path.stem)
        for (example, input_file), stem in zip(readable, stems, strict=True)
    ]
    return [key if key in named else "" for key in keys]


def _numbered_pieces(readable: Readable) -> _Keys:
    found = (_PIECE_NAME.fullmatch(example.path.stem.casefold()) for example, _ in readable)
    return [name[1] if name else "" for name in found]


def _spread_over(readable: Readable, keys: _Keys) -> bool:
    """Whether most labels occur under several keys. `dog_clip7` is named after its label."""
    under: dict[str, set[Hashable]] = {}
    for (example, _), key in zip(readable, keys, strict=True):
        for label in example.labels.present:
            under.setdefault(label, set()).add(key or example.path)
    return 2 * sum(len(each) > 1 for each in under.values()) > len(under)


def _visit(example: Example, stem: str) -> tuple[str, datetime | None]:
    """The site and the start. Another tool's clip has them in its source's name."""
    facts = read_recorder(example.path.with_name(f"{stem}.wav") if stem else example.path)
    return label_key(example.site or facts.site), facts.started
