"""Remove site names and paths from a model, since model files are passed on to others."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tagstudio.models.model import Model
from tagstudio.predictors.encrypted_sites import encrypt_site_prior
from tagstudio.predictors.site_prior import SitePrior

_HIDDEN = "…"
_PATH = re.compile(r"(?<!\S)(?:~|[A-Za-z]:)?[/\\]\S(?:(?!, corrected on ).)*")
_DEGREES = re.compile(r"-?\d{1,3}[.,]\d{3,}")


def without_places(model: Model) -> Model:
    """The model without readable places. Its scores do not change, at any site."""
    prior, sites = model.site_prior, tuple[str, ...]()
    if isinstance(prior, SitePrior):
        sites = prior.sites
        prior = encrypt_site_prior(prior)
    name = name_without_places(model.trained_on.name, sites)
    return replace(model, site_prior=prior, trained_on=replace(model.trained_on, name=name))


def name_without_places(name: str, sites: Iterable[str]) -> str:
    """A dataset's name without sites or paths, which its folder's name may contain."""
    hidden = set(sites)
    with suppress(RuntimeError):
        hidden |= {Path.home().name} & {name}
    name = _DEGREES.sub(_HIDDEN, _PATH.sub(_HIDDEN, name))
    for site in sorted(hidden, key=lambda site: (-len(site), site)):
        if words := re.findall(r"[^\W_]+", site):
            spelt = r"[\W_]*".join(words)
            name = re.sub(rf"(?<![^\W_]){spelt}(?![^\W\d_])", _HIDDEN, name, flags=re.IGNORECASE)
    return name
