"""Recognise copies of a recording, and upsampled audio, by a few seconds from its middle."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from tagstudio.audio.decode import read_mono
from tagstudio.audio.remembering import open_shared
from tagstudio.errors import FileError
from tagstudio.features.band import true_rate_hz
from tagstudio.features.signature import EXCERPT_S, SIGNATURE_BYTES, matching_pairs, signature
from tagstudio.features.silence import without_silence
from tagstudio.models.model import TrainingData
from tagstudio.parts import Array
from tagstudio.pipeline.cache import Cache
from tagstudio.pipeline.inputs import InputFile, Traits
from tagstudio.progress import SILENT, Progress
from tagstudio.running.runner import run_on_files


def traits_of(inputs: Sequence[InputFile], progress: Progress = SILENT) -> list[Traits]:
    """The traits of each file. Ready features and damaged audio have a blank signature."""
    files = {each.content.key: each for each in inputs if each.traits is None}
    results = run_on_files(_traits, list(files.values()), progress)
    found = {
        key: _blank(each) if isinstance(result, FileError) else result
        for result, (key, each) in zip(results, files.items(), strict=True)
    }
    return [each.traits or found[each.content.key] for each in inputs]


def with_traits(input_file: InputFile) -> InputFile:
    return replace(input_file, traits=_traits(input_file, SILENT))


def _traits(input_file: InputFile, _progress: Progress) -> Traits:
    if input_file.is_audio:
        with suppress(FileError):
            return Cache().fetch(("traits", input_file.content.key), lambda: _examine(input_file))
    return _blank(input_file)


def _blank(input_file: InputFile) -> Traits:
    return Traits(np.zeros(SIGNATURE_BYTES, np.uint8), input_file.content.rate_hz)


def signatures(traits: Sequence[Traits]) -> Array:
    return np.array([each.signature for each in traits], np.uint8).reshape(-1, SIGNATURE_BYTES)


def known_to(data: TrainingData, inputs: Sequence[InputFile], progress: Progress = SILENT) -> Array:
    """bool (inputs,): training audio, copies of it in any format, and clips of one recording."""
    ids = [
        (c.fingerprint, c.checksum, c.origin) for c in (input_file.content for input_file in inputs)
    ]
    theirs = np.append(data.fingerprints, data.origins)
    known = np.asarray(np.isin(np.array(ids, np.uint64), theirs).any(axis=1))
    if len(data.signatures) and not known.all():
        for row, _other in matching_pairs(signatures(traits_of(inputs, progress)), data.signatures):
            known[row] = True
    return known


def _examine(input_file: InputFile) -> Traits:
    frames, rate_hz = input_file.content.frames, input_file.content.rate_hz
    start = max((frames - EXCERPT_S * rate_hz) // 2, 0)
    with open_shared(input_file.path) as reader:
        samples = read_mono(reader, start, frames - start, rate_hz)
    heard = without_silence(samples, rate_hz)
    return Traits(signature(samples, rate_hz), true_rate_hz(heard, rate_hz))
