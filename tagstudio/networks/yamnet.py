"""YAMNet, trained on AudioSet. Its file is also a zip that holds the labels."""

import shutil
import zipfile
from functools import lru_cache
from pathlib import Path

import numpy as np

from tagstudio.downloads import Download
from tagstudio.networks.network import Network
from tagstudio.networks.runtimes import interpreter, invoke, pack_graph, unpack_graph
from tagstudio.parts import Array

_FILE = "yamnet.tflite"
_LAYERS = {10: 512, 13: 1024}
"""Widths by number, of 14. These tell new classes apart better than the last does."""


def _run(path: Path, samples: Array) -> Array:
    with interpreter(path, content=_with_embedding(path, path.stat().st_mtime_ns)) as lent:
        values = [invoke(lent, samples).ravel()]
        for output in lent.get_output_details()[1:]:
            step, zero = output["quantization"]
            levels = lent.get_tensor(output["index"]).reshape(-1, output["shape"][-1])
            values.append((levels.mean(axis=0, dtype=np.float32) - zero) * (step or 1))
        return np.concatenate(values)


@lru_cache(maxsize=1)
def _with_embedding(path: Path, _modified_ns: int) -> bytes:
    """The graph with more outputs: what its last layer is given, and two inner layers."""
    model, steps = unpack_graph(path)
    graph = model.subgraphs[0]
    last = len(steps) - 1 - steps[::-1].index("FULLY_CONNECTED")
    pairs = zip(graph.operators, steps, strict=True)
    convolved = [operator.outputs[0] for operator, kind in pairs if kind == "CONV_2D"]
    inner = [convolved[number - 1] for number in _LAYERS]
    graph.outputs = [graph.outputs[0], graph.operators[last].inputs[0], *inner]
    return pack_graph(model)


def _labels(path: Path) -> tuple[str, ...]:
    with zipfile.ZipFile(path) as archive:
        return tuple(archive.read("yamnet_label_list.txt").decode().splitlines())


def _unpack(source: Path, folder: Path) -> None:
    shutil.copyfile(source, folder / _FILE)


YAMNET = Network(
    "yamnet",
    Download(
        "https://storage.googleapis.com/download.tensorflow.org/models/tflite/task_library/"
        "audio_classification/android/lite-model_yamnet_classification_tflite_1.tflite",
        "sha256:10c95ea3eb9a7bb4cb8bddf6feb023250381008177ac162ce169694d05c317de",
        4_126_810,
    ),
    _FILE,
    16_000,
    7500,
    15_600,
    521,
    1024,
    _run,
    _labels,
    _unpack,
    tuple(_LAYERS.values()),
)
