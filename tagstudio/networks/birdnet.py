"""BirdNET 2.4, and its model of which species occur where and when."""

import shutil
import threading
import zipfile
from contextlib import suppress
from datetime import date
from functools import lru_cache
from pathlib import Path

import numpy as np

from tagstudio.downloads import Download
from tagstudio.errors import FileError, NotInstalledError
from tagstudio.networks.birdnet_graph import CutGraph, cut_graph, inner_tensors, load_cut
from tagstudio.networks.network import Network
from tagstudio.networks.runtimes import interpreter, invoke, release, unpack_graph
from tagstudio.parts import Array
from tagstudio.predictors.base import sigmoid

_AUDIO, _RANGES, _LABELS = "audio-model.tflite", "meta-model.tflite", "labels.txt"
_IN_ARCHIVE = {_AUDIO: _AUDIO, _RANGES: _RANGES, _LABELS: "labels/en_us.txt"}
_BESIDE_MODEL = {
    _LABELS: ("*[Ll]abels.txt", "labels/en_us.txt"),
    _RANGES: (_RANGES, "*MData*.tflite"),
}
_LEAST_OCCURRENCE = 0.03
"""BirdNET's own default"""
_PATCH_SAMPLES = 144_000
_cutting = threading.Lock()


def week_of(day: date | None) -> int:
    """BirdNET counts four weeks to each month, from 1. It takes -1 for all year."""
    return 4 * (day.month - 1) + min((day.day - 1) // 7, 3) + 1 if day else -1


def knows_ranges() -> bool:
    return (BIRDNET.folder / _RANGES).is_file()


def species_near(position: tuple[float, float], week: int) -> Array:
    """bool (species,): those to be expected at a latitude and longitude in a `week_of`."""
    path = BIRDNET.path.with_name(_RANGES)
    if not knows_ranges():
        raise NotInstalledError(
            f"BirdNET was installed without its {_RANGES}, so it cannot tell which species occur "
            "at a place. Give a species list, or download BirdNET."
        )
    with interpreter(path) as lent:
        return invoke(lent, np.array([[*position, week]], np.float32)).ravel() >= _LEAST_OCCURRENCE


def _run(path: Path, samples: Array) -> Array:
    with _cutting:
        graph = _faithful_cut(path, path.stat().st_mtime_ns)
    logits, inner = _run_cut(path, graph, samples) if graph else _run_whole(path, samples)
    return np.concatenate([sigmoid(np.clip(logits, -15, 15)), inner])


def _run_whole(path: Path, samples: Array) -> tuple[Array, Array]:
    with interpreter(path, inner_tensors=True) as lent:
        logits = invoke(lent, samples[None]).ravel()
        indices = _inner_tensors(path, path.stat().st_mtime_ns)
        return logits, np.concatenate([lent.get_tensor(index).ravel() for index in indices])


@lru_cache(maxsize=1)
def _inner_tensors(path: Path, _modified_ns: int) -> list[int]:
    return inner_tensors(*unpack_graph(path))


def _run_cut(path: Path, graph: CutGraph, samples: Array) -> tuple[Array, Array]:
    with interpreter(path, content=graph.rest) as lent:
        logits = invoke(lent, graph.spectrograms(samples)).ravel()
        inner = [lent.get_tensor(each["index"]).ravel() for each in lent.get_output_details()[1:]]
        return logits, np.concatenate(inner)


@lru_cache(maxsize=1)
def _faithful_cut(path: Path, _modified_ns: int) -> CutGraph | None:
    """The quicker form of the graph, if it gives this file's own outputs for a patch of noise.

    It is made on the first run, which installing makes, and kept beside the file.
    """
    if saved := load_cut(path.parent):
        return saved
    noise = np.random.default_rng(0).standard_normal(_PATCH_SAMPLES, np.float32)
    expected = np.concatenate(_run_whole(path, noise))
    release(path.parent)
    graph = cut_graph(path)
    same = graph and np.allclose(np.concatenate(_run_cut(path, graph, noise)), expected, atol=1e-3)
    if not (graph and same):
        return None
    with suppress(OSError, FileError):  # a full disk only costs speed
        graph.save(path.parent)
    return graph


def _labels(path: Path) -> tuple[str, ...]:
    """`Common Chaffinch (Fringilla coelebs)` for its `Fringilla coelebs_Common Chaffinch`."""
    lines = path.with_name(_LABELS).read_text("utf-8").splitlines()
    names = (line.split("_") for line in lines if line)
    return tuple(common if common == latin else f"{common} ({latin})" for latin, common in names)


def _unpack(source: Path, folder: Path) -> None:
    if source.suffix.lower() != ".tflite":
        with zipfile.ZipFile(source) as archive:
            for name, member in _IN_ARCHIVE.items():
                with archive.open(member) as packed, (folder / name).open("wb") as file:
                    shutil.copyfileobj(packed, file)
        return
    shutil.copyfile(source, folder / _AUDIO)
    for name, patterns in _BESIDE_MODEL.items():
        if found := [path for pattern in patterns for path in sorted(source.parent.glob(pattern))]:
            shutil.copyfile(found[0], folder / name)
        elif name == _LABELS:
            raise FileError(source, "Put BirdNET's list of labels beside it, named labels.txt.")


BIRDNET = Network(
    "birdnet",
    Download(
        "https://zenodo.org/records/15050749/files/BirdNET_v2.4_tflite.zip",
        "md5:c13f7fd28a5f7a3b092cd993087f93f7",
        76_822_925,
    ),
    _AUDIO,
    48_000,
    15_000,
    _PATCH_SAMPLES,
    6522,
    1024,
    _run,
    _labels,
    _unpack,
    (1536, 1536),
)
