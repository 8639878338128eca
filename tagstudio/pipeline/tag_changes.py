"""Which recordings gain or lose each tag from one model to the next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagstudio.browse.scores import ScoreTable
from tagstudio.dataset import Example
from tagstudio.errors import FileError
from tagstudio.features.windows import evenly_spaced
from tagstudio.models.model import Model
from tagstudio.pipeline.predict import predict
from tagstudio.progress import Progress

_MOST_COMPARED = 1000
_MOST_NAMED = 2


@dataclass(frozen=True)
class TagChange:
    label: str
    before: int
    """How many recordings had it"""
    gained: list[int]
    """The ids of recordings, as in `lost`. Those whose probability moved most come first."""
    lost: list[int]
    is_new: bool
    """Whether the earlier model lacks it"""

    @property
    def after(self) -> int:
        return self.before + len(self.gained) - len(self.lost)

    def __str__(self) -> str:
        return (
            f"“{self.label}” gained {len(self.gained):,} and lost {len(self.lost):,}, "
            f"from {self.before:,} to {self.after:,}"
        )


@dataclass(frozen=True)
class TagChanges:
    compared: int
    """How many recordings both models have scored"""
    moved: int
    """How many of those gained or lost any tag"""
    tags: list[TagChange]
    """Those that changed, the most changed first, and the new ones after all others"""
    only_new: int = 0
    """How many recordings the new model has scored, but not the earlier one"""

    def __str__(self) -> str:
        if not self.compared:
            return "No recording has been tagged by both models, so there is nothing to compare."
        left = f" The earlier model had not tagged the other {self.only_new:,}." * bool(
            self.only_new
        )
        return f"Tags changed on {self.moved:,} of {self.compared:,} recordings.{left}"

    @property
    def summary(self) -> str:
        """With the largest changes, and then the commonest new tags."""
        changed = [f"{tag}." for tag in self.tags if not tag.is_new][:_MOST_NAMED]
        new = [f"“{tag.label}” on {tag.after:,}" for tag in self.tags if tag.is_new]
        more = f" and {len(new) - _MOST_NAMED:,} more" * (len(new) > _MOST_NAMED)
        added = [f"New: {', '.join(new[:_MOST_NAMED])}{more}."] * bool(new)
        return " ".join([str(self), *changed, *added])


def compare_tags(
    old: Model, old_scores: ScoreTable, new: Model, new_scores: ScoreTable
) -> TagChanges:
    """A tag that only one of the models knows is on no recording for the other."""
    (old_ids, old_matrix), (new_ids, new_matrix) = old_scores.known(), new_scores.known()
    ids, old_rows, new_rows = np.intersect1d(old_ids, new_ids, return_indices=True)
    column = {label: n for n, label in enumerate(dict.fromkeys((*new.labels, *old.labels)))}
    had, has = np.zeros((2, len(ids), len(column)), bool)
    moves = np.zeros(had.shape, np.float32)
    for model, matrix, tags, sign in (
        (old, old_matrix[old_rows], had, -1),
        (new, new_matrix[new_rows], has, 1),
    ):
        columns = [column[label] for label in model.labels]
        tags[:, columns] = model.decide(matrix)
        moves[:, columns] += sign * matrix
    changed, changes = had != has, []
    for label, n in column.items():
        if len(rows := np.flatnonzero(changed[:, n])):
            rows = rows[np.argsort(-abs(moves[rows, n]), kind="stable")]
            gained, lost = (ids[rows[tags[rows, n]]].tolist() for tags in (has, had))
            changes.append(
                TagChange(label, int(had[:, n].sum()), gained, lost, label not in old.labels)
            )
    changes.sort(key=lambda change: (change.is_new, -len(change.gained) - len(change.lost)))
    return TagChanges(len(ids), int(changed.any(axis=1).sum()), changes, len(new_ids) - len(ids))


def measure_changes(
    old: Model, new: Model, examples: Sequence[Example], progress: Progress
) -> list[str]:
    """Tag the recordings, or a sample of many, with both models. Returns lines on what differs."""
    sample, tables = evenly_spaced(list(examples), _MOST_COMPARED), []
    for model, share in ((old, progress.part(0, 0.7)), (new, progress.part(0.7, 1))):
        results = enumerate(predict(model, sample, progress=share))
        tables.append(table := ScoreTable(range(len(sample)), len(model.labels)))
        table.update({n: r.pooled for n, r in results if not isinstance(r, FileError)}, ())
    changes = compare_tags(old, tables[0], new, tables[1])
    of_many = f" They are a sample of {len(examples):,}." * (len(sample) < len(examples))
    return [f"{changes}{of_many}", *(f"  {change}" for change in changes.tags)]
