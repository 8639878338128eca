import numpy as np
import pytest

from tagstudio.audio.reader import ArrayReader
from tagstudio.segments import Segment
from tagstudio.spectra.closeup import draw_closeup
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
