"""A model of each kind, as the members of its file. Each is made when it is first needed."""

import io
import tempfile
import zipfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from tagstudio.dataset import Dataset, Example, Labels
from tagstudio.models.catalogue import ready_model
from tagstudio.models.model_file import load_model, model_to_bytes
from tagstudio.models.saved_search import search_model
from tagstudio.pipeline.examples import ExampleBox, make_searches
from tagstudio.pipeline.teach import teach_scenes, teach_sounds
from tagstudio.pipeline.train import Plan, train
from tagstudio.predictors.site_prior import SitePrior
from tagstudio.progress import SILENT
from tagstudio.segments import Segment
from tests.support import hiss, sine, write_wav

RELEASED = Path(__file__).parents[1] / "released" / "format-1"
SITE = "Fen"


def _takes(folder, names, sound):
    paths = (write_wav(folder / f"{n}.wav", sound(n)) for n in range(len(names)))
    return _dataset(paths, names)


def _dataset(paths, names):
    labels = (Labels(frozenset({name}), complete=True) for name in names)
    return Dataset("synthetic", tuple(map(Example, paths, names, labels)))


def _tone(n):
    return hiss(4, seed=n, level=0.01) + sine(300 + 900 * (n % 2), 4)


def _beep(n):
    return hiss(2, seed=n, level=0.001) + np.pad(sine(900 + 900 * (n % 2), 0.2), 14_400)


def _of_ready_features(folder):
    paths = [folder / f"{n}.npy" for n in range(12)]
    for n, path in enumerate(paths):
        np.save(path, np.random.default_rng(n).normal(n % 2, 1, (9, 4)))
    return train(_dataset(paths, "ab" * 6), Plan("auto")).model


def _search(folder):
    example = ExampleBox(write_wav(folder / "a.wav", _beep(0)), Segment(0.9, 1.1, label="beep"))
    return search_model(make_searches([example], "", SILENT))


def _with_sites(_folder):
    model = load_model(RELEASED / "cba.tsmodel")
    halves = np.full(len(model.labels), 0.5)
    counts, positions = np.array([[halves, 4 * halves]] * 2), np.array([[44.0, 9], [np.nan] * 2])
    prior = SitePrior((SITE, "Moor"), positions, counts, halves, 2.0, 5.0, 0.5, False)
    return replace(model, site_prior=prior)


_MADE = {
    "sites": _with_sites,
    "search": _search,
    "ready features": _of_ready_features,
    "today's auto": lambda folder: train(_takes(folder, "ab" * 4, _tone), Plan("auto")).model,
    "scenes": lambda folder: teach_scenes(_takes(folder, "ab", _tone), beside_ready=True).model,
    "sounds": lambda folder: teach_sounds(_takes(folder, "ab" * 3, _beep)).model,
    "starter": lambda _folder: ready_model("starter-birds"),
}
NAMES = (*sorted(path.stem for path in RELEASED.glob("*.tsmodel")), *_MADE)


@cache
def members_of(name):
    if name in _MADE:
        with tempfile.TemporaryDirectory() as folder:
            file = io.BytesIO(model_to_bytes(_MADE[name](Path(folder))))
    else:
        file = RELEASED / f"{name}.tsmodel"
    with zipfile.ZipFile(file) as archive:
        return {member: archive.read(member) for member in archive.namelist()}
