"""BirdNET with only the species of a list, or of a place and a season."""

from dataclasses import dataclass
from datetime import date
from itertools import compress
from pathlib import Path

import numpy as np

from tagstudio.errors import SettingError
from tagstudio.formats.species_list import read_species_list
from tagstudio.models.catalogue import narrowed
from tagstudio.models.model import Model
from tagstudio.networks.birdnet import BIRDNET, knows_ranges, species_near, week_of
from tagstudio.predictors.combined import ColumnSelector


@dataclass(frozen=True)
class SpeciesRange:
    """Which species to expect: those of a list, or those of a place, on a day or all year."""

    species_list: Path | None = None
    position: tuple[float, float] | None = None
    day: date | None = None

    def __post_init__(self) -> None:
        if self.day and not self.position:
            raise SettingError("--date needs --place.")
        if self.position and not (abs(self.position[0]) <= 90 and abs(self.position[1]) <= 180):
            raise SettingError("A latitude is from -90 to 90, and a longitude from -180 to 180.")

    def __str__(self) -> str:
        if self.position is None:
            return f"of {self.species_list.stem if self.species_list else 'the world'}"
        when = f" on {self.day:%d %b}" if self.day else ""
        return f"of one place{when}"  # it becomes a model's name, which goes into exports


def has_ranges(model: Model) -> bool:
    """Whether `unexpected_labels` can be asked of it."""
    is_birdnet = model.recipe == BIRDNET.name and isinstance(model.predictor, ColumnSelector)
    return is_birdnet and knows_ranges()


def unexpected_labels(model: Model, position: tuple[float, float], week: int) -> frozenset[str]:
    """BirdNET's labels that are not to be expected at a latitude and longitude in a week."""
    assert isinstance(model.predictor, ColumnSelector)
    return frozenset(compress(model.labels, ~species_near(position, week)[model.predictor.columns]))


def within_range(model: Model, where: SpeciesRange) -> tuple[Model, list[str]]:
    """BirdNET with fewer species, and the lines of the list that it does not know."""
    if model.recipe != BIRDNET.name or not isinstance(model.predictor, ColumnSelector):
        raise SettingError("Only birdnet takes a species list or a place.")
    kept, unknown = np.ones(len(model.labels), bool), list[str]()
    if where.species_list:
        kept, unknown = read_species_list(where.species_list, model.labels)
    if where.position:
        kept &= species_near(where.position, week_of(where.day))[model.predictor.columns]
    if not kept.any():
        raise SettingError(f"BirdNET expects none of these species {where}.")
    return narrowed(model, kept), unknown
