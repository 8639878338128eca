import numpy as np
import pytest
from scipy.signal import lfilter

from tagstudio.audio.reader import ArrayReader
from tagstudio.segments import Segment
from tagstudio.spectra.closeup import draw_closeup, without_nominal_band
from tests.support import hiss, sine


@pytest.mark.parametrize(("rate_hz", "seconds", "hz"), [(384_000, 0.002, 50_000), (1000, 20, 40)])
def test_the_sound_lies_inside_the_box_at_any_scale(rate_hz, seconds, hz):
    samples, tone = hiss(5 * seconds, rate_hz, 0.001), sine(hz, seconds, rate_hz)
    samples[2 * len(tone) : 3 * len(tone)] += tone * np.hanning(len(tone))
    box = Segment(2 * seconds, 3 * seconds, 0.4 * hz, 1.2 * hz)
    closeup = draw_closeup(ArrayReader(samples, rate_hz), box)
    left, top, right, bottom = closeup.box
    brightest = (np.argwhere(closeup.levels > 250).mean(axis=0) + 0.5) / closeup.levels.shape
    assert brightest == pytest.approx((top + (bottom - top) / 4, (left + right) / 2), abs=0.03)


@pytest.mark.parametrize(
    "box",
    [Segment(0, 0), Segment(5, 9), Segment(0.1, 0.2, 9000, 12_000), Segment(0, 1, 0, 0, "", 3)],
)
def test_any_box_gets_a_picture(box):
    assert draw_closeup(ArrayReader(hiss(1), 16_000), box).levels.ndim == 2


@pytest.mark.parametrize("band_hz", [(None, None), (0, 15_000)])
def test_a_faint_low_call_outshines_the_rumble_below_it(band_hz):
    rate_hz = 32_000
    samples = lfilter([1], [1, -0.995], hiss(3, rate_hz, 0.01)).astype(np.float32)
    samples[rate_hz : 2 * rate_hz] += 0.03 * np.sin(2 * np.pi * 700 / rate_hz * np.arange(rate_hz))
    window = without_nominal_band(Segment(0, 3, *band_hz), rate_hz)
    levels = draw_closeup(ArrayReader(samples, rate_hz), window).levels
    assert 0.7 < levels[:, 65:95].mean(axis=1).argmax() / len(levels) < 0.8
    assert levels[:, 65:95].mean(axis=1).max() > 3 * levels[-10:].mean()
