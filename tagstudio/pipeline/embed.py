"""Each window's vector: what a model classifies, or a pretrained network's embedding."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from tagstudio.errors import FileError
from tagstudio.features.pretrained import PatchScores, Pretrained
from tagstudio.models.model import Model
from tagstudio.parts import Array, digest
from tagstudio.pipeline.cache import Cache
from tagstudio.pipeline.inputs import InputFile, Span
from tagstudio.pipeline.predict import Scorer, over_runs
from tagstudio.progress import Progress
from tagstudio.result_tables import ResultTable, text_column
from tagstudio.running.runner import run_named


def vector_tables(
    model: Model,
    files: Mapping[Path, str],
    window_s: float | None,
    scheduler: str,
    progress: Progress,
) -> Iterator[ResultTable | FileError]:
    """For each file, under the name that it is given. Finished files stay in the cache."""
    embedder = Embedder(model, window_s or model.window_s, progress)
    return run_named(embedder.table, files, scheduler, progress)


class Embedder:
    """Computes the vectors of a model's windows, through the cache."""

    def __init__(self, model: Model, window_s: float, progress: Progress) -> None:
        self._model, self._window_s, self._scorer = model, window_s, Scorer(model, progress)
        front_ends = [stream.front_end for stream in model.streams]
        encoders = [stream.encoder for stream in model.streams]
        self._key = digest((encoders, [each and each.cache_key() for each in front_ends]))
        self._first = 0
        """Where a network has an embedding, its scores come before that and are left out."""
        if isinstance(model.front_end, Pretrained) and isinstance(model.encoder, PatchScores):
            self._first = model.front_end.network.scores if model.front_end.embedding else 0

    def table(self, path: Path, name: str, progress: Progress) -> ResultTable:
        input_file = self._scorer.input_file(path)
        spans = input_file.spans(self._window_s)
        key = ("vectors", self._key, input_file.content.key, self._window_s)
        vectors = Cache().fetch(key, partial(self.vectors, input_file, spans, progress))
        start, end = input_file.in_seconds(spans).T
        files = text_column([name] * len(spans))
        return {"file": files, "start": start, "end": end, "vectors": vectors}

    def vectors(self, input_file: InputFile, spans: list[Span], progress: Progress) -> Array:
        """float32 (spans, values), with zeros for digital silence."""
        found = over_runs(self._embed_run, input_file, spans, progress)
        if (like := next((each for each in found if each is not None), None)) is None:
            like = self._vector([s.front_end.sample() for s in self._model.streams if s.front_end])
        return np.array([0 * like if each is None else each for each in found], np.float32)

    def _embed_run(
        self, input_file: InputFile, spans: Sequence[Span], progress: Progress
    ) -> list[Array | None]:
        frames = progress.track(self._scorer.frames(input_file, spans), len(spans))
        return [self._vector(each) if each else None for each in frames]

    def _vector(self, frames: Sequence[Array]) -> Array:
        return self._model.vector(frames)[self._first :]
