"""The windows of recordings that are trained on, and their vectors."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import overload

import numpy as np

from tagstudio.audio.remembering import open_shared
from tagstudio.features.base import Encoder
from tagstudio.features.summaries import BlockVector
from tagstudio.features.windows import evenly_spaced
from tagstudio.models.model import Stream
from tagstudio.parts import Array, digest
from tagstudio.pipeline.cache import Cache
from tagstudio.pipeline.inputs import FrameLoader, InputFile, Span, audible
from tagstudio.progress import Progress
from tagstudio.running.runner import or_raise, run_on_files

_WINDOWS_PER_RECORDING = 8
"""A symphony gives this many examples, spread over it, rather than outweigh every song."""


def encode_windows(
    streams: Sequence[Stream], inputs: Sequence[InputFile], window_s: float, progress: Progress
) -> tuple[Array, Array, tuple[int, ...]]:
    """(vectors, features) of every view of every window, each one's recording, and the blocks."""
    encoded = []
    blocks: list[int] = []
    for index, stream in enumerate(streams):
        loader = FrameLoader(stream.front_end, Cache(), progress.check)
        windows = Windows(loader, inputs, window_s, progress.muted())
        share = progress.part(index / len(streams), (index + 1) / len(streams))
        encoded.append(windows.encode(stream.encoder, share))
        blocks += stream.encoder.blocks or encoded[-1][0].shape[1:]
    # Only a recipe's own encoder gives several views of a window.
    views = [len(each) for each in encoded[0]]
    parts = [np.concatenate(encoded[0])]
    parts += [np.repeat(np.concatenate(other), views, axis=0) for other in encoded[1:]]
    vectors = np.hstack(parts) if encoded[1:] else parts[0]
    return vectors, np.repeat(windows.rows, views), tuple(blocks)


def training_spans(loader: FrameLoader, input_file: InputFile, window_s: float) -> list[Span]:
    """Choose windows spread over a recording, without digital silence. There may be none."""
    spans = input_file.spans(window_s)
    if len(spans) > 1 and spans[-1][0] - spans[-2][0] < (spans[-1][1] - spans[-1][0]) / 4:
        spans.pop()  # nearly the same audio as the window before
    if not input_file.is_audio:
        return spans

    def find() -> Array:
        chosen = evenly_spaced(spans, _WINDOWS_PER_RECORDING)
        if not all(len(frames) for frames in loader.load(input_file, chosen, expanded=False)):
            with open_shared(input_file.path) as reader:
                sounding = [span for span in spans if len(audible(reader, span, loader.check))]
            chosen = evenly_spaced(sounding, _WINDOWS_PER_RECORDING)
        return np.array(chosen, np.int64)

    key = ("training spans", input_file.content.key, input_file.extent, window_s)
    # A clip's one window is as quick to look at as a note of it would be.
    found = loader.cache.fetch(key, find) if spans[1:] else find()
    return [(start, stop) for start, stop in found.tolist()]


def cache_windows(
    loaders: list[FrameLoader], window_s: float, input_file: InputFile, _progress: Progress
) -> bool:
    """Put its training windows in the cache. Returns whether it holds more than digital silence."""
    spans = training_spans(loaders[0], input_file, window_s)
    for loader in loaders:
        for _frames in loader.load(input_file, spans, expanded=False):
            pass
    return bool(spans)


class Windows(Sequence[Array]):
    """The training windows of some recordings. Each is loaded when it is asked for."""

    def __init__(
        self, loader: FrameLoader, inputs: Sequence[InputFile], window_s: float, progress: Progress
    ) -> None:
        self._loader = loader
        chosen = or_raise(run_on_files(partial(_spans, loader, window_s), inputs, progress))
        self._items = [
            (row, inputs[row], span) for row, spans in enumerate(chosen) for span in spans
        ]
        self.rows = [row for row, _input, _span in self._items]
        self.keys = [loader.key(input_file, span) for _row, input_file, span in self._items]

    def __len__(self) -> int:
        return len(self._items)

    @overload
    def __getitem__(self, index: int) -> Array: ...
    @overload
    def __getitem__(self, index: slice) -> list[Array]: ...
    def __getitem__(self, index: int | slice) -> Array | list[Array]:
        if isinstance(index, slice):
            return [self[item] for item in range(len(self))[index]]
        _row, input_file, span = self._items[index]
        (frames,) = self._loader.load(input_file, [span])
        return frames

    def encode(self, encoder: Encoder, progress: Progress) -> list[Array]:
        """(views, features) for each window."""
        views = partial(_views, self._loader, encoder, digest(encoder))
        return list(or_raise(run_on_files(views, self._items, progress, path_of=_path_of)))


def _path_of(item: tuple[int, InputFile, Span]) -> Path:
    return item[1].path


def _spans(
    loader: FrameLoader, window_s: float, input_file: InputFile, _progress: Progress
) -> list[Span]:
    return training_spans(loader, input_file, window_s)


def _views(
    loader: FrameLoader,
    encoder: Encoder,
    encoder_key: str,
    item: tuple[int, InputFile, Span],
    _progress: Progress,
) -> Array:
    _row, input_file, span = item
    if isinstance(encoder, BlockVector):  # its frames are its vector, and are in the cache already
        return encoder.views(*loader.load(input_file, [span]))
    key = (encoder_key, *loader.key(input_file, span))
    return loader.cache.fetch(key, lambda: encoder.views(*loader.load(input_file, [span])))
