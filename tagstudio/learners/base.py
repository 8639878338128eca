"""The interface that all learners share."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from tagstudio.dataset import UNKNOWN, hard_targets, is_single_label
from tagstudio.parts import Array
from tagstudio.predictors.base import Predictor
from tagstudio.progress import SILENT, Progress


@dataclass(frozen=True, eq=False)
class Task:
    """One training set. A label may have no present, or no absent, example in it."""

    vectors: Array
    """float32 (rows, features)"""
    targets: Array
    """int8 (rows, labels): 1 present, 0 absent, -1 unknown"""
    single_label: bool
    groups: Array
    """Integer (rows,). Rows that share a value stay on one side of any inner split."""
    unlabelled: Array
    """float32 (other rows, features), for learners that pre-train. Often empty."""
    blocks: tuple[int, ...]
    """Widths of the runs of features that belong together. They sum to `features`."""
    votes: Array | None = None
    """float32 (rows, labels): the shares of the votes that `targets` were rounded from, if any"""
    variations: Array | None = None
    """(rows,) of text: how each row's audio was varied, or empty for a row as it was recorded"""

    @property
    def originals(self) -> Array:
        """Boolean (rows,): those that are not varied copies."""
        return np.ones(len(self.groups), bool) if self.variations is None else self.variations == ""

    @property
    def soft_targets(self) -> Array:
        """(rows, labels): the probability to aim for, or -1 if unknown. Losses take these."""
        if self.votes is None:
            return self.targets
        return np.where(self.targets == UNKNOWN, np.float32(UNKNOWN), self.votes)

    def sides(self) -> tuple[Array, Array]:
        """float32 (rows, labels) twice: how far each row counts for a label, and against it."""
        having = np.maximum(self.soft_targets, 0, dtype=np.float32)
        return having, (self.targets != UNKNOWN) - having

    def rows(self, chosen: Array) -> "Task":
        return replace(
            self,
            vectors=self.vectors[chosen],
            targets=self.targets[chosen],
            groups=self.groups[chosen],
            votes=None if self.votes is None else self.votes[chosen],
            variations=None if self.variations is None else self.variations[chosen],
        )


class Learner(BaseEstimator):
    """Base of all learners: `fit` stores a frozen `predictor_` for `predict_proba` to use.

    A subclass takes its parameters and a `seed` in `__init__`, and implements `learn`. If it
    settles a parameter for itself, it leaves the value in the dict `chosen_`. If it has its own
    novelty detector, it leaves that in `novelty_detector_`.
    """

    def learn(self, task: Task, progress: Progress) -> Predictor:
        raise NotImplementedError

    def fit(
        self,
        X: Array,
        y: Array,
        *,
        single_label: bool | None = None,
        groups: Array | None = None,
        unlabelled: Array | None = None,
        blocks: tuple[int, ...] = (),
        variations: Array | None = None,
        progress: Progress = SILENT,
    ) -> Self:
        """`y` is one class per row, or a target matrix (see `Task`), which may hold fractions."""
        vectors, y = np.asarray(X, np.float32), np.asarray(y)
        if vectors.ndim != 2 or len(vectors) != len(y):
            raise ValueError(f"X must have one row per row of y, but has shape {vectors.shape}.")
        self.classes_ = np.unique(y) if y.ndim == 1 else np.arange(y.shape[1])
        soft = (y[:, None] == self.classes_ if y.ndim == 1 else y).astype(np.float32)
        self.single_label_ = is_single_label(soft) if single_label is None else single_label
        targets = hard_targets(soft)
        task = Task(
            vectors,
            targets,
            self.single_label_,
            np.arange(len(y)) if groups is None else np.asarray(groups),
            vectors[:0] if unlabelled is None else np.asarray(unlabelled, np.float32),
            blocks or (vectors.shape[1],),
            None if np.array_equal(soft, targets) else soft,
            variations,
        )
        self.predictor_ = self.learn(task, progress)
        return self

    def predict_proba(self, X: Array) -> Array:
        check_is_fitted(self)
        return self.predictor_.probabilities(np.asarray(X, np.float32))

    def predict(self, X: Array) -> Array:
        probabilities = self.predict_proba(X)
        if self.single_label_:
            return self.classes_[probabilities.argmax(axis=1)]
        return (probabilities >= 0.5).astype(np.int8)


def log_loss(logits: Array, targets: Array, *, single_label: bool) -> tuple[float, Array]:
    """Log-loss summed over known labels and averaged over rows, and its gradient in `logits`.

    `targets` may be soft.
    """
    present = np.maximum(targets, 0)
    if single_label:
        shifted = logits - logits.max(axis=1, keepdims=True)
        weights = np.exp(shifted)
        totals = weights.sum(axis=1, keepdims=True)
        loss = (present * (np.log(totals) - shifted)).sum(dtype=np.float64)
        residual = weights / totals * present.sum(axis=1, keepdims=True, dtype=np.float32) - present
    else:
        known = targets != UNKNOWN
        small = np.exp(-np.abs(logits))
        terms = np.log1p(small) + np.maximum(logits, 0) - logits * present
        loss = (terms * known).sum(dtype=np.float64)
        residual = (np.where(logits > 0, 1, small) / (1 + small) - present) * known
    return float(loss) / len(logits), residual / len(logits)


def prior_logits(targets: Array, *, single_label: bool) -> Array:
    """float32 (labels,): the logits of each label's smoothed frequency."""
    prior = (np.maximum(targets, 0).sum(axis=0) + 0.5) / ((targets != UNKNOWN).sum(axis=0) + 1)
    return np.log(prior if single_label else prior / (1 - prior)).astype(np.float32)
