"""The published networks that starter-music learns from, and how their tags become its labels."""

import os
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path
from subprocess import run
from sys import executable
from typing import Any

import numpy as np

from tagstudio.networks.install import NETWORKS
from tagstudio.networks.musicnn import mel_patch
from tagstudio.parts import Array
from tagstudio.predictors.base import logit, sigmoid

PATCH_SAMPLES = NETWORKS["musicnn"].patch_samples
CHECKPOINTS = ("MTT_musicnn", "MTT_vgg", "MSD_vgg")
"""From Pons and Serra's musicnn package (ISC): two on MagnaTagATune, one on the Million Song set"""

# Each label's tags in MagnaTagATune, the Million Song Dataset and AudioSet
LABELS = {
    "instrument: Piano": ("piano", "", "Piano; Keyboard (musical)"),
    "instrument: Guitar": ("guitar", "", "Guitar; Plucked string instrument; Acoustic guitar"),
    "instrument: Strings": ("strings", "", "Bowed string instrument; String section; Orchestra"),
    "instrument: Violin": ("violin", "", "Violin, fiddle"),
    "instrument: Cello": ("cello", "", "Cello"),
    "instrument: Drums": ("drums", "", "Drum kit; Drum; Percussion"),
    "instrument: Synthesizer": ("synth", "electronic; electronica", "Synthesizer"),
    "instrument: Harpsichord": ("harpsichord", "", "Harpsichord"),
    "instrument: Flute": ("flute", "", "Flute; Wind instrument, woodwind instrument"),
    "voice: Female": (
        "female; woman; female vocal; female voice",
        "female vocalists; female vocalist",
        "",
    ),
    "voice: Male": ("male; man; male vocal; male voice", "", ""),
    "voice: Choir": ("choir; choral", "", "Choir"),
    "voice: Opera": ("opera", "", "Opera"),
    "voice: Singing": ("vocal; vocals; singing", "", "Singing; Speech; Rapping; Choir; Opera"),
    "tempo: Slow": ("slow", "", ""),
    "tempo: Fast": ("fast", "", ""),
    "dynamics: Quiet": ("quiet; soft", "", ""),
    "dynamics: Loud": ("loud", "", ""),
}
_MAGNATAGATUNE_TAGS = (
    "guitar; classical; slow; techno; strings; drums; electronic; rock; fast; piano; ambient; "
    "beat; violin; vocal; synth; female; indian; opera; male; singing; vocals; no vocals; "
    "harpsichord; loud; quiet; flute; woman; male vocal; no vocal; pop; soft; sitar; solo; man; "
    "classic; choir; voice; new age; dance; male voice; female vocal; beats; harp; cello; "
    "no voice; weird; country; metal; female voice; choral"
)
_MAGNATAGATUNE = _MAGNATAGATUNE_TAGS.split("; ")
_TAGS = 50
_YAMNET_STEP = 1 / 256
_LEAST_NAMED_SHARE = 0.25
_HALF_WAY = 0.35
"""A score that is this share of the plainest cases' becomes a probability of about one half."""


class Teachers:
    """Their 50 scores each, in the order of `CHECKPOINTS`, and then YAMNet's 521."""

    def __init__(self, work: Path) -> None:
        folder = work / "musicnn"
        if not folder.exists():
            download = [executable, "-m", "pip", "download", "--no-deps", "musicnn==0.1.0"]
            run(download, cwd=work, check=True)
            with zipfile.ZipFile(next(work.glob("musicnn-*.whl"))) as wheel:
                wheel.extractall(work, [n for n in wheel.namelist() if n.startswith("musicnn/")])
        self._networks = [_restored(folder / name) for name in CHECKPOINTS]

    def scores(self, samples: Array) -> Array:
        """(patches, 671) for each whole patch of 3 s."""
        patches = samples[: len(samples) // PATCH_SAMPLES * PATCH_SAMPLES].reshape(
            -1, PATCH_SAMPLES
        )
        mels, yamnet = np.stack([mel_patch(patch) for patch in patches]), NETWORKS["yamnet"]
        heard = [
            yamnet.outputs(patch[: 3 * yamnet.patch_samples])[:, : yamnet.scores].mean(axis=0)
            for patch in patches
        ]
        return np.hstack([*(network(mels) for network in self._networks), heard])


def _restored(folder: Path) -> Callable[[Array], Array]:
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"
    from tensorflow.compat import v1 as tf

    graph = tf.MetaGraphDef.FromString((folder / ".meta").read_bytes())
    for node in graph.graph_def.node:  # today's TensorFlow disagrees with the stored shapes
        node.attr.pop("_output_shapes", None)
    config = tf.ConfigProto(intra_op_parallelism_threads=1, inter_op_parallelism_threads=1)
    config.graph_options.rewrite_options.auto_mixed_precision_onednn_bfloat16 = "ON"
    with tf.Graph().as_default():
        session = tf.Session(config=config)
        tf.train.import_meta_graph(graph).restore(session, f"{folder}/")
    return lambda mels: session.run(
        "model/Sigmoid:0", {"model/Placeholder:0": mels, "model/Placeholder_2:0": False}
    )


def _columns(teacher: int, names: Sequence[str], wanted: str) -> list[int]:
    return [teacher * _TAGS + names.index(name) for name in wanted.split("; ") if name]


def magnatagatune_logits(scores: Array) -> Array:
    """(patches, 50): the mean of its two networks."""
    return (logit(scores[:, :_TAGS]) + logit(scores[:, _TAGS : 2 * _TAGS])) / 2


def sounds_classical(scores: Array) -> bool:
    """Whether MagnaTagATune's players would often have called a clip of these patches so."""
    column = _MAGNATAGATUNE.index("classical")
    return bool(sigmoid(magnatagatune_logits(scores)[:, column]).mean() > 0.25)


def label_logits(scores: Array) -> Array:
    """(patches, LABELS) from `Teachers.scores` of much varied music, which also sets the scales."""
    yamnet, msd = NETWORKS["yamnet"], NETWORKS["musicnn"]
    tags, result = magnatagatune_logits(scores), []
    for mtt_tags, msd_tags, audioset in LABELS.values():
        first = tags[:, _columns(0, _MAGNATAGATUNE, mtt_tags)].mean(axis=1)
        votes = [(first, 1.0)]
        if msd_tags:
            votes.append((logit(scores[:, _columns(2, msd.labels(Path()), msd_tags)]).mean(1), 0.3))
        if audioset:
            heard = scores[:, _columns(3, yamnet.labels(yamnet.path), audioset)].sum(axis=1)
            votes.append((np.log(heard + _YAMNET_STEP), 0.3))
        mixed = _standardised(sum(weight * _standardised(vote) for vote, weight in votes))
        agreed = mixed * first.std() + first.mean()
        # MagnaTagATune's players named only some of what they heard, so even the plainest cases
        # score well under one. Those show how many.
        named_share = max(float(sigmoid(np.quantile(agreed, 0.99))), _LEAST_NAMED_SHARE)
        result.append(agreed - np.log(_HALF_WAY * named_share))
    return np.stack(result, axis=1).astype(np.float32)


def _standardised(values: Any) -> Array:
    return (values - values.mean()) / values.std()
