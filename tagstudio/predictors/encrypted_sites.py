"""An encrypted site prior, which stores neither the names nor the positions of its sites."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tagstudio.parts import Array, Part, digest
from tagstudio.predictors.site_prior import Position, SitePrior, apply_prior_shift

_ROUNDS = 50_000
"""Slows the guessing of names. It is part of the model format."""
_TAG_BYTES = 16


@dataclass(frozen=True, eq=False)
class EncryptedSitePrior(Part, kind="sealed-sites"):
    """Each site's label frequencies, encrypted with a key that is derived from its name."""

    salt: str
    rows: Array
    """uint8 (sites, bytes): zeros and then the site's frequencies, under a key from its name"""
    overall: Array
    """(labels,)"""
    weight: float
    single_label: bool

    def knows(self, site: str) -> bool:
        return self._decrypt(site) is not None

    def frequencies(self, site: str, _position: Position | None = None) -> Array:
        """(labels,): the labels' prior probabilities at a site."""
        local = self._decrypt(site)
        return self.overall if local is None else local

    def adjust(self, probabilities: Array, site: str, _position: Position | None = None) -> Array:
        """float32 (labels,): acoustic `probabilities`, given where the recording was made."""
        if (local := self._decrypt(site)) is None:
            return probabilities
        return apply_prior_shift(probabilities, local, self.overall, self.weight, self.single_label)

    def is_valid(self, labels: int) -> bool:
        shapes = self.rows.shape[1:], self.overall.shape
        return self.rows.dtype == np.uint8 and shapes == ((_TAG_BYTES + 8 * labels,), (labels,))

    def _decrypt(self, site: str) -> Array | None:
        if not site:
            return None
        key = _key_stream(site, self.salt, self.rows.shape[1])
        own = self.rows[(self.rows[:, :_TAG_BYTES] == key[:_TAG_BYTES]).all(axis=1)]
        return np.nan_to_num((own[0] ^ key)[_TAG_BYTES:].view("<f8")) if len(own) else None


def encrypt_site_prior(
    prior: SitePrior, check: Callable[[], None] = lambda: None
) -> EncryptedSitePrior:
    """Encrypt a site prior. Neighbours are blended in now, so that no position is needed later."""
    salt, rows = digest(prior.counts), []
    for site in prior.sites:
        check()
        plain = bytes(_TAG_BYTES) + prior.frequencies(site).astype("<f8").tobytes()
        rows.append(np.frombuffer(plain, np.uint8) ^ _key_stream(site, salt, len(plain)))
    shuffled = np.unique(rows, axis=0)  # alphabetical order would be a hint
    return EncryptedSitePrior(salt, shuffled, prior.overall, prior.weight, prior.single_label)


def _key_stream(site: str, salt: str, count: int) -> Array:
    return np.frombuffer(hashlib.shake_256(_key(site, salt)).digest(count), np.uint8)


@lru_cache(4096)
def _key(site: str, salt: str) -> bytes:
    name, salted = (text.encode(errors="surrogatepass") for text in (site, salt))
    return hashlib.pbkdf2_hmac("sha256", name, salted, _ROUNDS)
