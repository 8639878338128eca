"""Find the annotation files that lie beside recordings."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tagstudio.formats.annotations.annotated import (
    implied_name,
)
from tagstudio.formats.annotations.files import (
    ANNOTATION_SUFFIXES,
    is_annotation_file,
)
from tagstudio.formats.annotations.structure import holds_structure
from tagstudio.formats.folders import files_in
from tagstudio.formats.matching import stem_key


def tables_beside(audio: Sequence[Path]) -> dict[Path, Path]:
    """The annotation files in the folder of a recording that bear its name, with that recording."""
    named: dict[Path, dict[str, Path]] = {}
    for path in audio:
        named.setdefault(path.parent, {})[stem_key(path.name)] = path
    return {
        table: recording
        for folder, by_stem in named.items()
        for table in files_in(folder, ANNOTATION_SUFFIXES)
        if (recording := _recording_named_by(table, by_stem))
        and is_annotation_file(table)
        and not (_has_json_twin(table) or holds_structure(table))
    }


def _recording_named_by(table: Path, by_stem: Mapping[str, Path]) -> Path | None:
    """Match a table's name to a recording, allowing for added endings as in `dawn.perch.csv`."""
    name = table.name
    starts = (
        implied_name(table),
        *(name[:n] for n in range(len(name), 0, -1) if name[n:][:1] == "."),
    )
    return next(filter(None, (by_stem.get(stem_key(start)) for start in starts)), None)


def _has_json_twin(table: Path) -> bool:
    """Whether it is batdetect2's `a.wav.csv`, which repeats the calls of `a.wav.json`."""
    return table.suffix == ".csv" and is_annotation_file(table.with_suffix(".json"))
