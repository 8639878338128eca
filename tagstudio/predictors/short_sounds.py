"""A predictor of short sounds that were taught from three tries each."""

from dataclasses import dataclass

import numpy as np

from tagstudio.parts import Array
from tagstudio.predictors.base import Predictor, sigmoid
from tagstudio.predictors.taught import kind_distances

# A logistic regression on pairs of moments from ESC-50's folds 2 and 3, rounded.
_SPECTRUM_WEIGHT, _ENVELOPE_WEIGHT, _KIND_WEIGHT, _OFFSET = 2.4, 1.2, 2.3, 9.6
_SLACK_DB2 = 2.0
_RISE_WEIGHT = 0.6
_CLEAR_RISE_DB = 25.0
_RIVAL_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class ShortSounds(Predictor, kind="short-sounds"):
    """Compares a sound's spectrum, envelope and kind with those of the tries.

    A vector is that of `Foreground`, and then the gist of a starter.
    Only the best match keeps its whole score.
    """

    rises_db: Array
    """(views,): there are several views of each try"""
    envelopes: Array
    spectra: Array
    """(views, 2, bands): the sound's and the background's"""
    sounds: Array
    """(views,): the label of each"""
    kinds: Array
    """(labels, values), of length one"""

    def probabilities(self, vectors: Array) -> Array:
        rises_db, envelopes, spectra, kinds = split_vectors(
            vectors, self.envelopes.shape[1], self.spectra.shape[2]
        )
        # A band that either background hides says nothing.
        hidden = np.maximum(spectra[:, None, 1], self.spectra[:, 1])
        heard, tried = (
            np.maximum(spectra[:, None, 0], hidden),
            np.maximum(self.spectra[:, 0], hidden),
        )
        clear = np.count_nonzero(np.maximum(heard, tried) > hidden + 1, axis=2)
        spectral = np.square(heard - tried).sum(axis=2) / (clear + 3)
        temporal = np.square(envelopes[:, None] - self.envelopes).mean(axis=2)
        logits = _OFFSET - _KIND_WEIGHT * np.log(kind_distances(kinds, self.kinds))
        for label, column in enumerate(logits.T):
            own = self.sounds == label
            column -= _SPECTRUM_WEIGHT * np.log(spectral[:, own].min(axis=1) + _SLACK_DB2)
            column -= _ENVELOPE_WEIGHT * np.log(temporal[:, own].mean(axis=1) + _SLACK_DB2)
            clear_db = min(_CLEAR_RISE_DB, self.rises_db[own].min() - 3)
            column -= _RISE_WEIGHT * np.maximum(clear_db - rises_db, 0)
        is_best = logits == logits.max(axis=1, keepdims=True)
        return (sigmoid(logits) * np.where(is_best, 1, _RIVAL_SHARE)).astype(np.float32)


def split_vectors(vectors: Array, envelope: int, bands: int) -> tuple[Array, Array, Array, Array]:
    """The rises, envelopes, pairs of spectra and kinds, given the widths of two of them."""
    starts = np.cumsum([1, envelope, 2 * bands])
    rises_db, envelopes, spectra, kinds = np.split(vectors, starts, axis=1)
    return rises_db[:, 0], envelopes, spectra.reshape(-1, 2, bands), kinds
