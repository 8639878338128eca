"""musicnn, trained on the Million Song Dataset, as Essentia issues it."""

import shutil
from pathlib import Path

import numpy as np

from tagstudio.downloads import Download
from tagstudio.networks.network import Network
from tagstudio.networks.runtimes import onnx_session
from tagstudio.parts import Array
from tagstudio.spectra.mel import mel_filters
from tagstudio.spectra.stft import band_power

_FILE = "msd-musicnn-1.onnx"
_RATE_HZ, _HOP, _FRAMES, _EMBEDDING = 16_000, 256, 187, 200
_FILTERS = mel_filters(_RATE_HZ, 512, 96)
_TAGS = (
    "rock; pop; alternative; indie; electronic; female vocalists; dance; 00s; alternative rock; "
    "jazz; beautiful; metal; chillout; male vocalists; classic rock; soul; indie rock; Mellow; "
    "electronica; 80s; folk; 90s; chill; instrumental; punk; oldies; blues; hard rock; ambient; "
    "acoustic; experimental; female vocalist; guitar; Hip-Hop; 70s; party; country; "
    "easy listening; sexy; catchy; funk; electro; heavy metal; Progressive rock; 60s; rnb; "
    "indie pop; sad; House; happy"
)
_LABELS = tuple(_TAGS.split("; "))


def mel_patch(samples: Array) -> Array:
    """float32 (187, 96)"""
    # In a whole recording the first frame would reach into the patch before, not into silence.
    power = band_power(np.pad(samples, (_HOP, 0), "reflect"), _FILTERS, _HOP)
    return np.log10(1 + 10_000 * power[1 : _FRAMES + 1])


def run_patch(path: Path, patch: Array) -> Array:
    session = onnx_session(path)
    outputs = [
        each.ravel() for each in session.run(None, {session.get_inputs()[0].name: patch[None]})
    ]
    # Conversions name the outputs differently, and some also give the scores' logits.
    scores = (each for each in outputs if len(each) == len(_LABELS) and each.min() >= 0)
    embeddings = (each for each in outputs if len(each) == _EMBEDDING)
    return np.concatenate([next(scores, []), next(embeddings, [])], dtype=np.float32)


def _unpack(source: Path, folder: Path) -> None:
    shutil.copyfile(source, folder / _FILE)


MUSICNN = Network(
    "musicnn",
    Download(
        f"https://essentia.upf.edu/models/feature-extractors/musicnn/{_FILE}",
        "sha256:49668ffec47e52e94b96f45930bb46a28a1368d4bdfb5c05378fa834aca616e1",
        3_200_000,
    ),
    _FILE,
    _RATE_HZ,
    8000,
    _FRAMES * _HOP,
    len(_LABELS),
    _EMBEDDING,
    lambda path, samples: run_patch(path, mel_patch(samples)),
    lambda _path: _LABELS,
    _unpack,
)
