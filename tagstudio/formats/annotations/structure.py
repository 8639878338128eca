"""A piece's sections and beats as JAMS and as Sonic Visualiser layers.

These files say what they hold, so that their letters are never imported as labels.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from tagstudio.errors import FileError
from tagstudio.formats.annotations.annotated import Annotated, only_recording
from tagstudio.formats.annotations.files import Format
from tagstudio.formats.annotations.jams import file_metadata
from tagstudio.formats.annotations.svl import write_instants, write_svl
from tagstudio.formats.text import read_head, text_file
from tagstudio.segments import Segment
from tagstudio.version import __version__

_SECTIONS, _BEATS = "TagStudio sections", "TagStudio beats"


def holds_structure(path: Path) -> bool:
    if path.suffix.lower() in (".jams", ".svl"):
        with suppress(FileError):
            head = "".join(read_head(path))
            return f'"{_SECTIONS}"' in head or f'"{_BEATS}"' in head
    return False


def _write_jams(path: Path, files: Sequence[Annotated]) -> None:
    """Segments of no length are beats. A section's column `Source` says who made it."""
    file = only_recording(path, files)
    segments = list(file.segments)
    sections, beats = ([s for s in segments if bool(s.seconds) is kind] for kind in (True, False))

    def annotation(namespace: str, tool: str, observed: list[Segment]) -> dict[str, object]:
        source = observed[0].extra.get("Source", "") if observed else ""
        about = {"annotation_tools": tool, "version": __version__, "data_source": source}
        data = [
            {
                "time": each.start_s,
                "duration": round(each.seconds, 6),
                "value": each.label or None,
                "confidence": None,
            }
            for each in observed
        ]
        return {"annotation_metadata": about, "namespace": namespace, "data": data}

    jam = {
        "file_metadata": file_metadata(file),
        "annotations": [
            annotation("segment_open", _SECTIONS, sections),
            annotation("beat", _BEATS, beats),
        ],
        "sandbox": {"tagstudio": {"file": file.file, "rate_hz": file.rate_hz}},
    }
    with text_file(path) as output:
        output.write(json.dumps(jam, indent=2) + "\n")


STRUCTURE_JAMS = Format("JAMS", ".sections.jams", False, _write_jams)
SECTIONS_LAYER = Format("Regions", ".sections.svl", False, partial(write_svl, name=_SECTIONS))
BEATS_LAYER = Format("Time instants", ".beats.svl", False, partial(write_instants, name=_BEATS))
