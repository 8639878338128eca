"""The typed keys of `Project.remember` and `Project.recall`: a user's choices and last position.

Their names, and the form in which their values are stored, are file format.
"""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Generic, TypeVar

from tagstudio.calls.settings import FindSettings
from tagstudio.project.database import storable
from tagstudio.survey.queues import ReviewChoice

T = TypeVar("T")


@dataclass(frozen=True)
class Key(Generic[T]):
    name: str
    default: T
    """The value until one is stored"""
    encode: Callable[[T], Any] = lambda value: value
    """To an integer, text or bytes"""
    decode: Callable[[Any], T] = lambda stored: stored


@dataclass(frozen=True)
class ScanOptions:
    overlap_s: float = 0.0
    """Of each window with the one before"""
    local_species: bool = False
    """Keep only the species that BirdNET expects at each recording's position and date."""


@dataclass(frozen=True)
class ColumnLayout:
    """What the user has changed of the library's columns, each of which is named by its key.

    A key is a built-in column's title, `column TITLE` for a catalogue's, or `tag MODEL_ID LABEL`.
    """

    order: Sequence[str] = ()
    shown: Mapping[str, bool] = field(default_factory=dict)
    widths: Mapping[str, int] = field(default_factory=dict)


FOLDER = Key[str]("folder", "", storable, os.fsdecode)
"""The folder that the project was last opened in"""
COLLECTION = Key[int | None]("collection", None)
"""The id of the collection that was last shown"""
RECORDING = Key[int]("recording", 0)
"""The id of the recording that was last shown"""
EVALUATIONS = Key[tuple[int, ...]]("evaluations", (), json.dumps, lambda s: tuple(json.loads(s)))
"""The ids of the evaluations that were last shown"""
DEFAULT_MODEL = Key[int | None]("model", None)
"""The id of the model for plain audio that has no choice of its own"""
MOST_PROBABLE_FIRST = Key[bool]("most probable first", False, decode=bool)
"""Whether tags are ordered by probability, and not by how distinctive they are"""
SHOWN_COLUMNS = Key[Mapping[str, bool]]("shown columns", {}, json.dumps, json.loads)
"""For each column of the box table that the user has ticked or unticked, whether it shows"""
DEMO_STAGES = Key[Mapping[str, int]]("demo stages", {}, json.dumps, json.loads)
"""In the demo, the id of what each finished stage has made"""


def model(collection_id: int) -> Key[int | None]:
    """The id of a collection's model. Zero is the choice of no model, and `None` no choice."""
    return Key(f"model {collection_id}", None)


def model_is_automatic(collection_id: int) -> Key[bool]:
    """Whether the program chose that model, and not the user."""
    return Key(f"picked {collection_id}", False, decode=bool)


def declined_edition(starter: str) -> Key[str]:
    """The edition of a starter that the user was offered, and did not want."""
    return Key(f"declined {starter}", "")


def live_model(slot: str) -> Key[int | str | None]:
    """A model of the project by its id, a ready model by its name, or zero for none."""
    return Key(f"live {slot}", None)


SCENES_LEARNT: Key[tuple[str, ...]] = Key(
    "live scenes learnt", (), json.dumps, lambda text: tuple(json.loads(text))
)
"""The id of the model that Teach made last, and then the name and file of each of its takes"""
SCENES_MET: Key[tuple[str, ...]] = Key(
    "live scenes", (), json.dumps, lambda text: tuple(json.loads(text))
)
"""The scenes and taught sounds in the order in which Live met them, which gives each its colour"""
BESIDE_READY_SCENES: Key[bool | None] = Key("ready scenes too", None, decode=bool)


def hotkeys(collection_id: int) -> Key[tuple[str, ...]]:
    """The label of each number key, empty for a free key."""
    return Key(f"hotkeys {collection_id}", (), "\n".join, lambda text: tuple(text.split("\n")))


def own_columns(collection_id: int) -> Key[tuple[str, ...]]:
    """The titles of the columns that the person added to the box table."""
    return Key(f"own columns {collection_id}", (), json.dumps, lambda s: tuple(json.loads(s)))


def column_layout(collection_id: int) -> Key[ColumnLayout]:
    return Key(
        f"library columns {collection_id}",
        ColumnLayout(),
        lambda layout: json.dumps(asdict(layout)),
        lambda text: ColumnLayout(**json.loads(text)),
    )


def review(collection_id: int) -> Key[ReviewChoice]:
    return Key(
        f"review {collection_id}",
        ReviewChoice(),
        lambda choice: json.dumps(asdict(choice)),
        lambda text: ReviewChoice(**json.loads(text)),
    )


def scan_options(collection_id: int, model_id: int) -> Key[ScanOptions]:
    """How a model last scanned a collection."""
    return Key(
        f"scan {collection_id} {model_id}",
        ScanOptions(),
        lambda options: json.dumps(asdict(options)),
        lambda text: ScanOptions(**json.loads(text)),
    )


def find_settings(collection_id: int) -> Key[tuple[FindSettings, bool]]:
    """The call detector's settings, and whether the learned detector is used."""

    def decode(text: str) -> tuple[FindSettings, bool]:
        settings, use_learned = json.loads(text)
        if "preset" not in settings:  # from before the defaults followed the scale
            settings = dict(settings.items() - {("least_s", 0.02), ("gap_s", 0.06)})
        return FindSettings(**settings), use_learned

    return Key(
        f"find {collection_id}",
        (FindSettings(), False),
        lambda value: json.dumps([asdict(value[0]), value[1]]),
        decode,
    )
