import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagstudio.errors import FileError
from tagstudio.models.model_file import load_model
from tagstudio.pipeline.predict import score_samples
from tests.support import hiss

MODELS = sorted((Path(__file__).parent.parent / "released/format-1").glob("*.tsmodel"))


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pack(path, files, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def places(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict | list):
            yield from places(value)


def refused_or_working(path):
    try:
        model = load_model(path)
    except FileError as error:
        return bool(error.cause)
    if model.front_end is None:  # which makes it a model of ready features
        described = model.describe([np.ones((1, model.frame_values), np.float32)])
        return model.score([described])[0].shape == (1, len(model.labels))
    return score_samples(model, hiss(0.3)[None], 16000)[0].shape == (len(model.labels),)


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@given(
    st.randoms(use_true_random=False),
    st.sampled_from([0, -1, 3, 10**10, 1e30, "x", None, [], {"$part": "linear"}, "array"]),
)
def test_a_changed_value_or_shape_is_refused_or_harmless(tmp_path, path, random, value):
    files = members(path)
    if value == "array":
        name = random.choice(sorted(files)[:-1])
        array = np.load(io.BytesIO(files[name]))
        np.save(
            changed := io.BytesIO(),
            random.choice([array[:1], array[None], array[:0], array.astype(str)]),
        )
        files[name] = changed.getvalue()
    else:
        manifest = json.loads(files["manifest.json"])
        node, key = random.choice(list(places(manifest)))
        node[key] = value
        files["manifest.json"] = json.dumps(manifest)
    assert refused_or_working(pack(tmp_path / "a.tsmodel", files))


@given(st.integers(0, 10**9), st.binary(min_size=1, max_size=8))
def test_damaged_bytes_are_refused_or_harmless(tmp_path, at, junk):
    data = bytearray(MODELS[0].read_bytes())
    at = -at % 1500 - 1500 if at % 2 else at % len(data)  # often in the index at the end
    data[at : at + len(junk) or None] = junk
    (tmp_path / "a.tsmodel").write_bytes(data)
    assert refused_or_working(tmp_path / "a.tsmodel")


def test_bombs_and_pickles_are_refused(tmp_path):
    files = members(MODELS[0])
    with pytest.raises(FileError, match="times its size"):
        load_model(
            pack(tmp_path / "a", files | {"arrays/0.npy": bytes(30 << 20)}, zipfile.ZIP_DEFLATED)
        )
    assert load_model(pack(tmp_path / "a", files, zipfile.ZIP_DEFLATED)).labels

    class Payload:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    np.save(pickled := io.BytesIO(), np.array([Payload()]), allow_pickle=True)
    repeated = json.loads(files["manifest.json"]) | {"content": [{"$array": "arrays/0.npy"}] * 9}
    for change in (
        {"arrays/0.npy": pickled.getvalue()},
        {"manifest.json": json.dumps(repeated)},
        {"manifest.json": "[" * 100_000},
    ):
        with pytest.raises(FileError, match="damaged"):
            load_model(pack(tmp_path / "a", files | change))
    assert not (tmp_path / "ran").exists()
