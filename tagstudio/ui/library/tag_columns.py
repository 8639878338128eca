"""A model's tag as a column of the library."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tagstudio.browse.scores import Tagging
from tagstudio.parts import Array
from tagstudio.project.recordings import Recording

_PREFIX = "tag "


@dataclass(frozen=True)
class TagColumn:
    tagging: Tagging
    index: int
    """Of its label among the model's"""
    title: str

    @property
    def label(self) -> str:
        return self.tagging.labels[self.index]

    @property
    def key(self) -> str:
        return tag_key(self.tagging.model_id, self.label)

    def text(self, recording: Recording) -> str:
        scores = self.tagging.scores.get(recording.id)
        return "" if scores is None else f"{scores[self.index]:.2f}"

    def ranks(self, ids: Array) -> Array:
        """(ids,), NaN where the model has not tagged the recording."""
        scores = self.tagging.scores
        return scores.pick(ids, scores.matrix[:, self.index], np.nan)


def tag_key(model_id: int, label: str) -> str:
    """How a stored layout names the column."""
    return f"{_PREFIX}{model_id} {label}"


def is_tag_key(key: str) -> bool:
    return key.startswith(_PREFIX)


def tag_columns(
    keys: Iterable[str], taggings: Sequence[Tagging], chosen_id: int
) -> list[TagColumn]:
    """Those of `keys` that the models have. Any but the chosen model is named in the title."""
    by_id, found = {str(tagging.model_id): tagging for tagging in taggings}, []
    for key in filter(is_tag_key, keys):
        model_id, _, label = key.removeprefix(_PREFIX).partition(" ")
        if (tagging := by_id.get(model_id)) and label in tagging.labels:
            title = label if tagging.model_id == chosen_id else f"{label} ({tagging.name})"
            found.append(TagColumn(tagging, tagging.labels.index(label), title))
    return found
