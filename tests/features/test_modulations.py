import numpy as np
import pytest
from scipy.ndimage import correlate1d

from tagstudio.features.modulations import modulation_bank

PERIODS = (4, 8, 16, 32)
BANK = modulation_bank(48, periods_frames=PERIODS, periods_bands=(4, 8, 16), regions=3)


def ripple(period_frames, period_bands):
    frames, bands = np.ogrid[:400, :48]
    return np.cos(2 * np.pi * (frames / period_frames + bands / period_bands)).astype(np.float32)


def test_magnitudes_equal_full_filtering_taken_at_the_stride():
    image = np.random.default_rng(0).normal(size=(150, 48)).astype(np.float32)
    filters = zip(BANK.time_filters, BANK.strides, BANK.magnitudes(image), strict=True)
    for taps, stride, values in filters:
        real, imaginary = (correlate1d(image, part, axis=0, mode="mirror") for part in taps)
        expected = np.abs((real + 1j * imaginary) @ BANK.band_filters)[::stride]
        np.testing.assert_allclose(values, expected, atol=1e-5)


@pytest.mark.parametrize("period", PERIODS)
def test_a_ripple_excites_the_filter_of_its_own_rate(period):
    means = BANK.statistics(ripple(period, 8))[..., 0]
    assert means.max(axis=0).argmax() == 1 + PERIODS.index(period)


def test_rising_and_falling_sweeps_excite_different_cells():
    rising, falling = (BANK.statistics(ripple(8, bands))[:, 2, 0] for bands in (-8, 8))
    assert rising[rising.argmax()] - falling[rising.argmax()] > 1.5
    assert falling[falling.argmax()] - rising[falling.argmax()] > 1.5


def test_cells_run_from_low_bands_to_high():
    image = ripple(8, 8) * (np.arange(48) < 12)
    low, _, high = np.array_split(BANK.statistics(image)[:, 2, 0], 3)
    assert low.max() > high.max() + 1
