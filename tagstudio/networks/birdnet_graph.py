"""BirdNET's graph, cut in two: its spectrograms as matrix products, and the layers that follow.

The published graph spends two thirds of its time on two spectrograms. It keeps only the real part
of each Fourier transform, so the window, the transform and the mel filters are one linear map.
"""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tagstudio.files import replacing
from tagstudio.networks.runtimes import pack_graph, unpack_graph
from tagstudio.parts import ARCHIVE_ERRORS, Array

_BANDS, _FRAMES = 96, 511
_REST, _MEL_LAYERS = "after-spectrograms.tflite", "mel-layers.npz"


@dataclass(frozen=True, eq=False)
class _MelLayer:
    weights: Array
    """(bands, size // 2), the highest band first, for a frame that is folded at its middle"""
    exponent: float

    def __call__(self, samples: Array) -> Array:
        """(bands, frames)"""
        half = self.weights.shape[1]
        hop = (len(samples) - 2 * half) // (_FRAMES - 1)
        frames = sliding_window_view(samples, 2 * half)[::hop]
        mirrored = sliding_window_view(samples[::-1].copy(), 2 * half)[::-hop]
        # The weights are symmetric, and that of a frame's first sample is zero.
        folded = frames[:, 1 : half + 1] + mirrored[:, :half]
        return np.square(self.weights @ folded.T) ** self.exponent


@dataclass(frozen=True, eq=False)
class CutGraph:
    mel_layers: tuple[_MelLayer, ...]
    rest: bytes
    """A LiteRT model from the spectrograms to the logits, the embedding and the inner layers"""

    def spectrograms(self, samples: Array) -> Array:
        """float32 (1, bands, frames, 2) of one patch."""
        raised = samples - samples.min()
        scaled = (raised / (raised.max() + np.float32(1e-6)) - np.float32(0.5)) * 2
        return np.stack([layer(scaled) for layer in self.mel_layers], axis=-1)[None]

    def save(self, folder: Path) -> None:
        with replacing(folder / _REST) as scratch:
            scratch.write_bytes(self.rest)
        with replacing(folder / _MEL_LAYERS) as scratch, scratch.open("wb") as file:
            exponents = [layer.exponent for layer in self.mel_layers]
            np.savez(file, *(layer.weights for layer in self.mel_layers), exponents=exponents)


def load_cut(folder: Path) -> CutGraph | None:
    """As it was saved beside the network, if it was."""
    with (
        suppress(OSError, *ARCHIVE_ERRORS),
        np.load(folder / _MEL_LAYERS, allow_pickle=False) as saved,
    ):
        exponents = enumerate(saved["exponents"].tolist())
        layers = tuple(_MelLayer(saved[f"arr_{n}"], exponent) for n, exponent in exponents)
        return CutGraph(layers, (folder / _REST).read_bytes())
    return None


def cut_graph(path: Path) -> CutGraph | None:
    """`None` for a file that is built otherwise, such as one with quantised weights."""
    model, steps = unpack_graph(path)
    graph = model.subgraphs[0]

    def constant(step: int) -> Any:
        tensor = graph.tensors[graph.operators[step].inputs[1]]
        return np.frombuffer(model.buffers[tensor.buffer].data, "<f4").reshape(tensor.shape)

    def last_before(kind: str, step: int) -> int:
        return step - steps[step::-1].index(kind)

    try:
        layers = tuple(
            _mel_layer(
                constant(last_before("MUL", step)),
                constant(steps.index("FULLY_CONNECTED", step)),
                constant(steps.index("POW", step)).item(),
            )
            for step, kind in enumerate(steps)
            if kind == "RFFT2D"
        )
        joining = last_before("CONCATENATION", steps.index("CONV_2D"))
    except (ValueError, TypeError):
        return None
    if [len(layer.weights) for layer in layers] != [_BANDS] * 2:
        return None
    graph.inputs = [graph.operators[joining].outputs[0]]
    graph.tensors[graph.inputs[0]].shape = [1, _BANDS, _FRAMES, 2]
    graph.outputs = [graph.outputs[0], *inner_tensors(model, steps)]
    graph.operators = graph.operators[joining + 1 :]
    return CutGraph(layers, pack_graph(model))


def inner_tensors(model: Any, steps: list[str]) -> list[int]:
    """The embedding, and the channel means within the first and last blocks of the last stage."""
    pairs = zip(model.subgraphs[0].operators, steps, strict=True)
    means = [int(operator.outputs[0]) for operator, kind in pairs if kind == "MEAN"]
    return [means[-1], means[-5], means[-2]]


def _mel_layer(window: Array, filters: Array, exponent: float) -> _MelLayer:
    size = len(window)
    weights = (np.fft.fft(filters.astype(float), size).real * window)[::-1, 1 : size // 2 + 1]
    weights[:, -1] /= 2  # folding counts the middle sample twice
    return _MelLayer(np.ascontiguousarray(weights, np.float32), exponent)
