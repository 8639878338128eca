"""What a few seconds from the middle of a recording show of where it came from."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from tagstudio.audio.decode import open_audio, read_mono
from tagstudio.errors import FileError
from tagstudio.features.band import true_rate_hz
from tagstudio.features.signature import EXCERPT_S, SIGNATURE_BYTES, matches, signature
from tagstudio.features.silence import without_silence
from tagstudio.models.model import TrainingData
from tagstudio.parallel import thread_map
from tagstudio.parts import Array, Part
from tagstudio.pipeline.cache import Cache
from tagstudio.pipeline.inputs import InputFile
from tagstudio.progress import SILENT, Progress


@dataclass(frozen=True, eq=False)
class Traits(Part, kind="traits"):
    signature: Array
    true_rate_hz: int
    """Less than the file's, if it was resampled from a lower rate"""


def traits_of(inputs: Sequence[InputFile], progress: Progress = SILENT) -> list[Traits]:
    """Of each one's whole file. Ready features and damaged audio have a blank signature."""
    cache, files = Cache(), {input_file.content.key: input_file for input_file in inputs}

    def fetch(input_file: InputFile) -> Traits:
        if input_file.is_audio:
            with suppress(FileError):
                return cache.fetch(("traits", input_file.content.key), lambda: _examine(input_file))
        return Traits(np.zeros(SIGNATURE_BYTES, np.uint8), input_file.content.rate_hz)

    found = progress.track(thread_map(fetch, files.values()), len(files))
    by_file = dict(zip(files, found, strict=True))
    return [by_file[input_file.content.key] for input_file in inputs]


def signatures(traits: Sequence[Traits]) -> Array:
    return np.array([each.signature for each in traits], np.uint8).reshape(-1, SIGNATURE_BYTES)


def known_to(data: TrainingData, inputs: Sequence[InputFile], progress: Progress = SILENT) -> Array:
    """bool (sources,): training audio, copies of it in any format, and clips of one recording."""
    ids = [
        (c.fingerprint, c.checksum, c.origin) for c in (input_file.content for input_file in inputs)
    ]
    theirs = np.append(data.fingerprints, data.origins)
    known = np.asarray(np.isin(np.array(ids, np.uint64), theirs).any(axis=1))
    if len(data.signatures) and not known.all():
        for row, _other in matches(signatures(traits_of(inputs, progress)), data.signatures):
            known[row] = True
    return known


def _examine(input_file: InputFile) -> Traits:
    frames, rate_hz = input_file.content.frames, input_file.content.rate_hz
    start = max((frames - EXCERPT_S * rate_hz) // 2, 0)
    with open_audio(input_file.path) as reader:
        samples = read_mono(reader, start, frames - start, rate_hz)
    heard = without_silence(samples, rate_hz)
    return Traits(signature(samples, rate_hz), true_rate_hz(heard, rate_hz))
