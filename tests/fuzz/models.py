"""Model files. What loads must also predict, and be saved again.

An input is JSON: the name of a sound model, a manifest in place of its own, and the seeds of the
damage to its arrays and to the zip itself. Checksums are right unless the zip is damaged.
"""

import io
import json
import random
import zipfile

import numpy as np

from tagstudio.models.model_file import load_model, model_to_bytes
from tagstudio.parts import MANIFEST
from tagstudio.pipeline.predict import score_samples
from tests.fuzz.harness import NUMBERS, clear_errors, damaged_json
from tests.fuzz.model_seeds import NAMES, SITE, members_of
from tests.support import hiss, sine

MOST_BYTES = 100_000
WORDS = (
    *("$part", "$array", "$dict", "arrays/0.npy", MANIFEST, "model", "linear", "chain", "joined"),
    *("pretrained", "yamnet", "starter-music", "max", "mean", "tanh", "rbf", "\ud800", "\0", "/"),
)
_TYPES = ("?", "i1", "u1", "i8", "u8", "f2", "f4", ">f4", "f8", "c8", "U2", "M8[s]", "V4", "i4,f4")
_VALUES = (np.nan, np.inf, -1, 0, 1, 2, 1e-38, 1000, 6e4, 1e9, -1e9, 1e19, 3e38)
_SOUNDS = (hiss(0.01), hiss(1.2, level=0.001) + np.pad(sine(2500, 0.2), 8000))


def seeds(_folder):
    for name in NAMES:
        manifest = json.loads(members_of(name)[MANIFEST])
        yield json.dumps({"name": name, "manifest": manifest, "arrays": [], "zip": 0}).encode()


def mutate(data, rng, _blindly):
    try:
        plan = json.loads(data)
    except ValueError:
        return next(seeds(None))
    if (choice := rng.random()) < 0.2:  # or the first damage would hide all later ones
        plan |= {"manifest": json.loads(members_of(plan["name"])[MANIFEST]), "arrays": [], "zip": 0}
        choice = rng.uniform(0.2, 1)
    if choice < 0.6:
        plan["manifest"] = damaged_json(plan["manifest"], rng, WORDS)
    elif choice < 0.96:
        plan["arrays"] = [*plan["arrays"][-2:], rng.getrandbits(32)]
    else:
        plan["zip"] = rng.getrandbits(32)
    return json.dumps(plan).encode()


def _damaged_array(content, rng):
    if rng.random() < 0.1:
        at, word = rng.randrange(70), rng.choice([*NUMBERS[:-1], *"(),'{", "True"]).encode()
        return content[:at] + word + content[at + len(word) : rng.choice([None, None, -1, 128])]
    array = np.load(io.BytesIO(content)).copy()
    with np.errstate(all="ignore"):
        value = np.array(rng.choice(_VALUES)).astype(array.dtype)
        spot = np.arange(array.size).reshape(array.shape) == rng.randrange(array.size or 1)
        changes = (
            *[lambda: np.where(spot, value, array)] * 4,
            *[lambda: np.full_like(array, value), lambda: array * value] * 2,
            *[lambda: array.real.astype(rng.choice(_TYPES))] * 2,
            *(lambda: array[:0], lambda: array[:1], lambda: array[:-1], lambda: array[..., :1]),
            *(lambda: array[None], lambda: array[..., None], lambda: array.T, array.ravel),
            *(lambda: value, lambda: array[..., :0], lambda: np.concatenate([array, array])),
        )
        np.save(file := io.BytesIO(), rng.choice(changes)())
    return file.getvalue()


def file_bytes(plan):
    members = members_of(plan["name"]) | {MANIFEST: json.dumps(plan["manifest"])}
    for rng in map(random.Random, plan["arrays"]):
        name = rng.choice(sorted(members.keys() - {MANIFEST}))
        members[name] = _damaged_array(members_of(plan["name"])[name], rng)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    packed = bytearray(file.getvalue())
    if plan["zip"]:  # mostly its index, at the end
        rng = random.Random(plan["zip"])
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(-rng.choice([22, 200, 60 * len(members)]), 40)
            packed[at] = rng.choice([0, 1, 8, 12, 14, 255, rng.randrange(256)])
    return packed


def check(data, folder):
    try:
        plan = json.loads(data)
    except ValueError:  # libFuzzer begins with an empty input, and cuts long ones short
        return
    (path := folder / "damaged.tsmodel").write_bytes(file_bytes(plan))
    model = None
    with clear_errors(b"", path):
        model = load_model(path)
    if model:
        "".join([*model.labels, *map(model.display_name, model.labels), model.method]).encode()
        assert (model.thresholds >= 0).all()
        model.caveat(8000)
        with clear_errors(b""), np.errstate(all="ignore"):
            _check_predictions(model)
        model_to_bytes(model)


def _check_predictions(model):
    if model.front_end:
        scores, novelty = zip(
            *(score_samples(model, s[None], 16_000) for s in _SOUNDS), strict=True
        )
    else:
        frames = (np.resize(sound, (9, model.frame_values)) for sound in _SOUNDS)
        scores, novelty = model.score([model.describe([each]) for each in frames])
    pooled = model.pool(np.stack(scores), [(0, 1), (1, 2)], np.ones(2, bool))
    adjusted = model.site_prior.adjust(pooled, SITE, (44, 9)) if model.site_prior else pooled
    every = np.stack([*scores, pooled, adjusted])
    assert every.shape[1:] == (len(model.labels),)
    assert ((every >= -1e-5) & (every <= 1 + 1e-5)).all()
    assert not np.isnan(novelty).any()
    model.decide(every)
