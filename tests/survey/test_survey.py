from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.survey.detections import (
    Detection,
    Effort,
    Verdicts,
    accepted_after_review,
    merge,
    species_of,
)
from tagstudio.survey.queues import queue
from tagstudio.survey.tallies import tallies, tally_table
from tagstudio.survey.thresholds import suggest


def window(start_s, probability=0.9, label="wren", recording=1, seconds=3, verdict=None):
    return Detection(recording, start_s, start_s + seconds, label, probability, verdict)


def said(start_s, verdict, **options):
    return window(start_s, None, verdict=verdict, **options)


@given(st.sets(st.integers(0, 40)))
def test_merging_gives_the_runs_of_neighbours(slots):
    merged = merge([window(3 * slot, slot / 40) for slot in slots])
    assert [d.start_s / 3 for d in merged] == sorted(s for s in slots if s - 1 not in slots)
    assert [d.end_s / 3 - 1 for d in merged] == sorted(s for s in slots if s + 1 not in slots)
    assert all(d.probability == (d.end_s / 3 - 1) / 40 for d in merged)


def test_labels_and_recordings_are_not_merged():
    assert len(merge([window(0), window(3, label="tit"), window(3, recording=2)])) == 3


def test_a_verdict_covers_only_its_label_and_interval():
    verdicts = Verdicts([said(0, ABSENT, seconds=9), said(30, PRESENT), said(60, UNKNOWN)])
    assert [verdicts.on(window(at)) for at in (3, 9, 30, 33, 60)] == [
        ABSENT,
        None,
        PRESENT,
        None,
        UNKNOWN,
    ]
    assert verdicts.on(window(27, seconds=9)) == PRESENT
    assert verdicts.on(window(0, seconds=12)) is None
    assert verdicts.on(window(3, label="tit")) is verdicts.on(window(3, recording=2)) is None


def test_verdicts_feed_back_into_the_results():
    found = accepted_after_review(
        [window(0), window(9), window(30)], [said(0, ABSENT), said(9, PRESENT), said(60, PRESENT)]
    )
    assert [(d.start_s, d.verdict) for d in found] == [(9, PRESENT), (30, None), (60, PRESENT)]


def test_calls_and_songs_of_a_species_count_once():
    labels = ("Erirub_call", "Erirub_song", "Erirub (Song)", "Erirub: drumming")
    assert [
        d.label
        for d in accepted_after_review([window(0, label=n) for n in labels], [], by_species=True)
    ] == ["Erirub"]
    assert [species_of(name) for name in ("Song Thrush", "birdsong", "call")] == [
        "Song Thrush",
        "birdsong",
        "call",
    ]


def test_queues():
    efforts = [Effort(1, 300, "north", datetime(2026, 5, 1, 23, 58)), Effort(2, 300, "south", None)]
    windows = [window(30 * n, 0.5 + n / 20) for n in range(10)] + [
        window(0, 0.7, recording=2),
        window(9, 0.1),
    ]

    def starts(order):
        return [(d.recording_id, d.start_s) for d in queue(order, "wren", windows, 0.5, efforts, 3)]

    assert (starts("surest")[0], starts("doubtful")[0], len(starts("surest"))) == (
        (1, 270),
        (1, 0),
        11,
    )
    assert starts("best") == [(1, 90), (1, 60), (1, 30), (1, 270), (1, 240), (1, 210), (2, 0)]
    assert (1, 9) in starts("sample")
    assert len(set(starts("empty"))) == 50
    assert not set(starts("empty")) & set(starts("surest"))


def test_the_suggested_threshold_has_an_honest_interval():
    """Scores are calibrated and mostly low, as a detector's are, so the true precision is known."""
    covered, errors = [], []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        scores = rng.beta(0.5, 1.2, 2000)
        right = rng.random(2000) < scores
        windows = [window(3 * n, float(score)) for n, score in enumerate(scores)]
        sample = queue("sample", "wren", windows, 0.5, [], 3)
        verdicts = Verdicts(said(d.start_s, int(right[d.start_s // 3])) for d in sample)
        found = suggest(windows, verdicts, 0.75)
        truth = right[scores >= found.threshold].mean()
        assert found.reviewed == sum(d.probability >= found.threshold for d in sample)
        covered.append(found.interval[0] <= truth <= found.interval[1])
        errors.append(found.precision - truth)
    assert np.mean(covered) >= 0.85
    assert abs(np.mean(errors)) < 0.05
    assert suggest(windows, Verdicts([])) is None


def test_tallies_are_per_recorded_hour_and_tell_zero_from_not_recorded():
    efforts = [
        Effort(1, 5400, "north", datetime(2026, 5, 1, 23, 30)),
        Effort(2, 1800, "south", datetime(2026, 5, 4, 5)),
    ]
    found = [window(10, verdict=PRESENT), window(1900), window(5000)]

    def table(grouping):
        sheet = tally_table(
            grouping, tallies(grouping, ["wren"], found, efforts), "model A", {"wren": "0.40"}
        )
        assert {row[7:] for row in sheet.rows} == {("0.40", "model A")}
        return {row[1]: row[2:7] for row in sheet.rows}

    assert table("site") == {
        "north": pytest.approx((1.5, 1, 2, 1 / 1.5, 2)),
        "south": (0.5, 0, 0, 0, 0),
    }
    hours, dates = table("hour"), table("date")
    assert (len(hours), hours["23:00"], hours["00:00"]) == (24, (0.5, 1, 0, 2, 2), (1, 0, 2, 0, 2))
    assert (hours["05:00"][1], hours["06:00"][1]) == (0, "not recorded")
    assert [row[2] for row in dates.values()] == [0, 2, "not recorded", 0]
