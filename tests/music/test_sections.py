from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagstudio.audio.reader import ArrayReader
from tagstudio.music import sections, structure
from tagstudio.music.frames import read_frames
from tagstudio.music.similarity import self_similarity
from tagstudio.music.structure import find_sections
from tests.music.pieces import BEAT_S, RATE_HZ, piece
from tests.support import hiss, sine

SECTION_S = 24 * BEAT_S


def frames_of(samples):
    return read_frames(ArrayReader(samples, RATE_HZ))


def form_of(found):
    return "".join(section.name for section in found)


@pytest.fixture(scope="module")
def rondo():
    return frames_of(piece("ABACAB"))


def test_repeats_share_a_letter_and_boundaries_lie_on_beats(rondo):
    beats_s = np.arange(0, rondo.seconds, BEAT_S)
    found = find_sections(rondo, beats_s)
    starts_s = np.array([section.start_s for section in found])
    assert form_of(found) == "ABACAB"
    assert starts_s == pytest.approx(SECTION_S * np.arange(6), abs=1)
    assert starts_s / BEAT_S == pytest.approx(np.rint(starts_s / BEAT_S))
    assert found[-1].end_s == pytest.approx(rondo.seconds)


def test_a_long_piece_is_divided_in_stretches_without_a_trace(rondo, monkeypatch):
    monkeypatch.setattr(structure, "_AT_ONCE", 90)
    found = find_sections(rondo, np.zeros(0))
    assert form_of(found) == "ABACAB"
    assert [each.start_s for each in found] == pytest.approx(SECTION_S * np.arange(6), abs=1)


def test_tunes_on_one_instrument_in_one_key_are_told_apart_by_their_repeats():
    found = find_sections(frames_of(piece("ABACAB", one_sound=True)), np.zeros(0))
    assert form_of(found) == "ABACAB"
    assert [each.start_s for each in found] == pytest.approx(SECTION_S * np.arange(6), abs=1.5)


def test_silence_around_the_music_makes_no_section():
    found = find_sections(frames_of(np.pad(piece("AB"), 8 * RATE_HZ)), np.zeros(0))
    assert form_of(found) == "AB"
    assert found[1].start_s == pytest.approx(8 + SECTION_S, abs=1)


@pytest.mark.parametrize(
    "make",
    [
        lambda: piece("A" * 30, beats=4, beat_s=0.508),
        lambda: hiss(40),
        lambda: sine(440, 40),
        lambda: np.zeros(40 * RATE_HZ),
        lambda: np.pad(hiss(1), (30 * RATE_HZ, 0)),
        lambda: hiss(0.01),
    ],
)
def test_uniform_or_short_audio_is_one_section(make):
    frames = frames_of(make())
    assert find_sections(frames, np.zeros(0)) == ((0, round(frames.seconds, 3), "A"),)


@pytest.mark.parametrize("aspect", ["timbre", "harmony"])
def test_self_similarity_is_high_at_a_repeat(rondo, aspect):
    matrix, seconds = self_similarity(rondo, aspect)
    cells = np.rint((np.arange(3)[:, None] * SECTION_S + np.arange(2, 10)) / seconds * len(matrix))
    first, other, repeat = cells.astype(int)
    assert matrix[first, repeat].mean() > 0.8
    assert matrix[first, other].mean() < 0.2


times_s = st.floats(-5, 40)


@given(st.lists(st.tuples(st.sampled_from(["split", "merge", "move"]), times_s, times_s)))
def test_any_edits_leave_the_piece_covered_without_gaps(steps):
    now = sections.between([0, 10, 30], "AB")
    for how, at_s, to_s in steps:
        index = sections.index_at(now, at_s)
        now = {
            "split": sections.split(now, at_s),
            "merge": sections.merge(now, index),
            "move": sections.move_start(now, index, to_s),
        }[how]
    assert (now[0].start_s, now[-1].end_s) == (0, 30)
    assert all(one.end_s == other.start_s for one, other in pairwise(now))
    assert min(end_s - start_s for start_s, end_s, _ in now) > sections.SHORTEST_S - 0.002


def test_names_for_new_parts_and_for_repeats():
    form = sections.between(range(4), "ABA")
    assert form_of(sections.split(form, 0.5)) == "ACBA"
    assert form_of(sections.rename(form, 2, " x ")) == "ABx"
    assert form_of(sections.rename(form, 2, "x", repeats=True)) == "xBx"
    assert sections.rename(form, 2, " ") == form
    assert [sections.letter(n) for n in (25, 26)] == ["Z", "A2"]
