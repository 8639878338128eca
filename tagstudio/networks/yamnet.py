"""YAMNet, trained on AudioSet. Its file is also a zip that holds the labels."""

import shutil
import zipfile
from pathlib import Path

from tagstudio.downloads import Download
from tagstudio.networks.network import Network
from tagstudio.networks.runtimes import interpreter, invoke
from tagstudio.parts import Array

_FILE = "yamnet.tflite"


def _run(path: Path, samples: Array) -> Array:
    with interpreter(path) as lent:
        return invoke(lent, samples).ravel()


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
    0,
    _run,
    _labels,
    _unpack,
)
