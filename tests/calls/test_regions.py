from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tagstudio.calls.outline import Mask, trace
from tagstudio.calls.regions import LONGEST_FRAMES, find_regions


def places(logits, first, last, gap_frames=5):
    regions = find_regions(
        lambda a, b: logits[:, a:b],
        first,
        last,
        logits.shape[1],
        threshold=0,
        gap_frames=gap_frames,
        gap_bands=8,
    )
    return [(r.frames.start, r.frames.stop, r.bands.start, r.bands.stop, r.logit) for r in regions]


@given(st.integers(0, 1000), st.integers(0, 2900), st.integers(0, 60))
def test_a_stretch_has_the_regions_of_the_whole(seed, first, gap_frames):
    rng, logits = np.random.default_rng(seed), np.full((40, 3000), -9.0)
    for _ in range(40):
        start = rng.integers(3000)
        logits[rng.integers(40), start : start + rng.integers(1, 500)] = rng.choice([-1, -1, 2])
    whole = places(logits, 0, 3000, gap_frames)
    there = [place for place in whole if place[0] < first + 100 and place[1] > first]
    assert places(logits, first, first + 100, gap_frames) == there


def test_an_endless_region_is_cut_at_fixed_places():
    logits = np.full((5, 3 * LONGEST_FRAMES), -9.0)
    logits[2, 100:-100] = 3
    cuts = [100, LONGEST_FRAMES, 2 * LONGEST_FRAMES, 3 * LONGEST_FRAMES - 100]
    for index in range(3):
        first = index * LONGEST_FRAMES + 500
        assert places(logits, first, first + 10) == [(cuts[index], cuts[index + 1], 2, 3, 3)]


@given(arrays(bool, st.tuples(st.integers(1, 7), st.integers(1, 7))).filter(np.any))
def test_the_outline_is_closed_and_encloses_exactly_the_mask(mask):
    bands, frames = mask.shape
    outline = trace(Mask(mask, np.arange(frames + 1.0), np.arange(bands + 1.0)))
    inside = np.zeros_like(mask)
    for piece in np.split(outline, np.flatnonzero(np.isnan(outline[:, 0]))):
        polygon = piece[~np.isnan(piece[:, 0])].astype(int)
        assert (polygon[0] == polygon[-1]).all()
        for (frame, band), (next_frame, next_band) in pairwise(polygon):
            assert frame == next_frame or band == next_band
            inside[min(band, next_band) : max(band, next_band), frame:] ^= True
    assert (inside == mask).all()
