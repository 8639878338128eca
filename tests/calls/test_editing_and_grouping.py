import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from tagstudio.calls.editing import corners, is_covered, merged, split, without_measurements
from tagstudio.calls.grouping import call_types
from tagstudio.segments import Segment


@given(st.floats(0, 5))
def test_merging_undoes_splitting(at_s):
    box = Segment(1, 3, 2000, 4000, "wren", 1, {"Notes": "faint"})
    halves = split(box, at_s)
    assert all(half.seconds > 0 for half in halves)
    assert merged(halves) == box


def test_a_moved_box_keeps_notes_but_not_old_measurements():
    box = Segment(
        1, 3, extra={"Notes": "faint", "Peak Freq (Hz)": "3000", "Max Power (dB FS)": "-3"}
    )
    assert without_measurements(box).extra == {"Notes": "faint"}


def test_a_box_is_covered_by_half_of_the_smaller_one():
    others = corners([Segment(0, 10, 2000, 4000), Segment(20, 21)])
    tried = [
        (1, 2, 2500, 3000),
        (9.8, 11, 2000, 4000),
        (1, 2, 5000, 6000),
        (20.2, 20.6, 8000, 9000),
    ]
    assert [is_covered(Segment(*each), others) for each in tried] == [True, False, False, True]


def test_a_rare_call_type_gets_its_own_cluster():
    rng = np.random.default_rng(0)
    truth = np.repeat(np.arange(5), [400, 200, 100, 50, 8])
    prints = np.float32(rng.normal(0, 3, (5, 16))[truth] + rng.normal(0, 0.4, (len(truth), 16)))
    types, order = call_types(prints, 5)
    assert adjusted_rand_score(truth, types) == 1
    assert types[order].tolist() == truth.tolist()
