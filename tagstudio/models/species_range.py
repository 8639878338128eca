"""BirdNET with only the species of a list, or of a place and a season."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np

from tagstudio.errors import SettingError
from tagstudio.formats.species_list import read_species_list
from tagstudio.models.catalogue import narrowed
from tagstudio.models.model import Model
from tagstudio.networks.birdnet import BIRDNET, species_near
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


def within_range(model: Model, where: SpeciesRange) -> tuple[Model, list[str]]:
    """BirdNET with fewer species, and the lines of the list that it does not know."""
    if model.recipe != BIRDNET.name or not isinstance(model.predictor, ColumnSelector):
        raise SettingError("Only birdnet takes a species list or a place.")
    kept, unknown = np.ones(len(model.labels), bool), list[str]()
    if where.species_list:
        kept, unknown = read_species_list(where.species_list, model.labels)
    if where.position:
        kept &= species_near(where.position, where.day)[model.predictor.columns]
    if not kept.any():
        raise SettingError(f"BirdNET expects none of these species {where}.")
    return narrowed(model, kept), unknown
