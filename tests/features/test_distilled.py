import numpy as np
import pytest
from scipy.signal import correlate

from tagstudio.features.distilled import Convolution, Distilled
from tagstudio.spectra.mel import mel_filters


def layer(shape, strides, residual=False, seed=0):
    rng = np.random.default_rng(seed)
    weights = (rng.standard_normal(shape) / np.sqrt(np.prod(shape[:3]))).astype(np.float16)
    return Convolution(weights, rng.standard_normal(shape[3]).astype("f4") / 4, strides, residual)


@pytest.mark.parametrize(
    ("size", "strides", "low"), [((5, 5), (2, 2), 2), ((3, 3), (1, 2), 1), ((1, 12), (1, 1), 0)]
)
def test_a_convolution_equals_scipys_correlation(size, strides, low):
    image = np.random.default_rng(1).standard_normal((17, 12, 3)).astype("f4")
    convolution = layer((*size, 3, 4), strides)
    padded = np.pad(image, ((size[0] // 2,) * 2, (low, low), (0, 0)))
    sums = [correlate(padded, convolution.weights[..., n].astype("f4"), "valid") for n in range(4)]
    expected = np.concatenate(sums, axis=2)[:: strides[0], :: strides[1]] + convolution.bias
    np.testing.assert_allclose(convolution.apply(image), np.maximum(expected, 0), atol=1e-5)


@pytest.fixture
def network():
    layers = (
        layer((3, 3, 1, 4), (2, 2)),
        layer((1, 8, 4, 6), (1, 1)),
        layer((3, 1, 6, 6), (1, 1), residual=True),
    )
    return Distilled(16_000, 256, mel_filters(16_000, 512, 16), layers)


def test_the_embedding_does_not_depend_on_gain(network):
    samples = np.random.default_rng(2).standard_normal(16_000).astype("f4")
    np.testing.assert_allclose(network.frames(samples / 300), network.frames(samples), atol=1e-4)


@pytest.mark.parametrize("count", [1, 300, 80_000])
def test_any_length_and_silence_give_one_finite_embedding(network, count):
    embedding = network.frames(np.zeros(count, "f4"))
    assert embedding.shape == (1, 12) and embedding.dtype == np.float32
    assert np.isfinite(embedding).all()
