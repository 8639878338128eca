from datetime import datetime

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.project.scans import Scan
from tagstudio.survey import queues
from tagstudio.survey.detections import UNREVIEWED, Detection, Detections, species_of
from tagstudio.survey.effort import Efforts
from tagstudio.survey.results import results_by_label
from tagstudio.survey.thresholds import Thresholds, suggest
from tagstudio.survey.verdicts import verdicts_on
from tagstudio.workflows.surveys import Survey


def window(start_s, probability=0.9, label="wren", recording=1, seconds=3, verdict=None):
    return Detection(recording, start_s, start_s + seconds, label, probability, verdict)


def said(start_s, verdict, **options):
    return window(start_s, None, verdict=verdict, **options)


def table(items):
    return Detections.of(items).in_order()


def merge(items):
    return table(items).merged()


EFFORTS = Efforts.of([(1, 300, "north", datetime(2026, 5, 1, 23, 58)), (2, 300, "south", None)])


def results(windows, verdicts=(), threshold=0.5):
    by_label = table(windows).by_label()
    return results_by_label(by_label, lambda _: threshold, table(verdicts), EFFORTS, {})


def counted(found):
    return sorted((d.start_s, d.verdict) for d in found.accepted())


@given(st.lists(st.tuples(st.integers(1, 2), st.integers(0, 30), st.integers(1, 9))))
def test_merging_covers_the_same_seconds_whatever_the_lengths(spans):
    merged = list(merge([window(at, recording=id_, seconds=length) for id_, at, length in spans]))
    covered = {(id_, second) for id_, at, length in spans for second in range(at, at + length)}
    assert [(d.recording_id, d.start_s) for d in merged] == sorted(
        (id_, second) for id_, second in covered if (id_, second - 1) not in covered
    )
    assert sum(d.end_s - d.start_s for d in merged) == len(covered)


@given(st.sets(st.integers(0, 40)))
def test_merging_gives_the_runs_of_neighbours(slots):
    merged = merge([window(3 * slot, slot / 40) for slot in slots])
    assert [d.start_s / 3 for d in merged] == sorted(s for s in slots if s - 1 not in slots)
    assert [d.end_s / 3 - 1 for d in merged] == sorted(s for s in slots if s + 1 not in slots)
    assert all(d.probability == (d.end_s / 3 - 1) / 40 for d in merged)


def test_labels_and_recordings_are_not_merged():
    assert len(merge([window(0), window(3, label="tit"), window(3, recording=2)])) == 3


def test_a_verdict_covers_only_its_label_and_interval():
    verdicts = table([said(0, ABSENT, seconds=9), said(30, PRESENT), said(60, UNKNOWN)])

    def on(*items):
        return verdicts_on(Detections.of(items), verdicts).tolist()

    assert on(*map(window, (3, 9, 30, 33, 60))) == [
        ABSENT,
        UNREVIEWED,
        PRESENT,
        UNREVIEWED,
        UNKNOWN,
    ]
    assert on(window(27, seconds=9), window(0, seconds=12)) == [PRESENT, UNREVIEWED]
    assert on(window(3, label="tit"), window(3, recording=2)) == [UNREVIEWED] * 2


def test_verdicts_feed_back_into_the_results():
    windows = [window(0), window(9), window(30), window(40), window(43), window(60, 0.2)]
    verdicts = [said(0, ABSENT), said(9, PRESENT), said(40, UNKNOWN, seconds=6), said(60, PRESENT)]
    wren = results(windows, verdicts)["wren"]
    assert counted(wren) == [(9, PRESENT), (30, None), (40, UNKNOWN), (60, PRESENT)]
    found = wren.summary
    assert (found.count, found.checked, found.sites, found.days) == (4, 4, 1, 1)
    assert found.example.start_s == 9


def test_a_yes_counts_only_for_a_source_that_detected_it_or_that_it_corrects():
    verdicts = [
        said(0, PRESENT),
        said(3, PRESENT),
        said(20, ABSENT),
        said(20, PRESENT, label="owl"),
    ]
    one, other = results([window(3), window(20)], verdicts), results([window(50)], verdicts)
    assert {label: counted(found) for label, found in one.items()} == {
        "owl": [(20, PRESENT)],
        "wren": [(3, PRESENT)],
    }
    assert {label: counted(found) for label, found in other.items()} == {"wren": [(50, None)]}
    assert [one[label].summary.corrected for label in ("owl", "wren")] == [1, 0]


def test_a_correction_to_a_label_that_the_source_also_gave_there_is_the_sources_own():
    verdicts = [said(20, ABSENT), said(20, PRESENT, label="owl")]
    owl = results([window(20), window(20, label="owl")], verdicts)["owl"].summary
    assert (owl.confirmed, owl.corrected) == (1, 0)


def test_a_label_has_its_exception_or_the_common_threshold_or_the_models():
    own = {"wren": 0.3, "tit": 0.4, "owl": 0.01}
    assert list(map(Thresholds(None, {"tit": 0.9}, own, 0.05).of, own)) == [0.3, 0.9, 0.05]
    assert list(map(Thresholds(0.6, {"tit": 0.9}, own, 0.05).of, own)) == [0.6, 0.9, 0.6]


def test_calls_and_songs_of_a_species_count_once():
    labels = ("Erirub_call", "Erirub_song", "Erirub (Song)", "Erirub: drumming")
    found = results([window(0, label=label) for label in labels])
    survey = Survey(Scan(1, "", None, 3), 1, EFFORTS, {}, Thresholds(), table([]), found)
    assert [d.label for d in survey.accepted(by_species=True)] == ["Erirub"]
    assert [species_of(name) for name in ("Song Thrush", "birdsong", "call")] == [
        "Song Thrush",
        "birdsong",
        "call",
    ]


def starts(items):
    return [(d.recording_id, d.start_s) for d in items]


WINDOWS = [
    *(window(30 * n, 0.5 + n / 20) for n in range(10)),
    window(0, 0.7, recording=2),
    window(9, 0.1),
]


def test_queues(monkeypatch):
    wren = results(WINDOWS)["wren"]
    surest, doubtful = (queues.by_score([wren.runs], 0, surest=s) for s in (True, False))
    assert (starts(surest)[0], starts(doubtful)[0], len(surest)) == ((1, 270), (1, 0), 11)
    best = starts(queues.best_few(wren.runs, EFFORTS))
    assert best == [(1, 90), (1, 60), (1, 30), (1, 270), (1, 240), (1, 210), (2, 0)]
    assert (1, 9) in starts(queues.random_sample(wren.windows))
    empty = set(starts(queues.empty_stretches("wren", wren.runs, EFFORTS, 3)))
    assert len(empty) == 50
    assert not empty & set(starts(surest))
    monkeypatch.setattr(queues, "_AHEAD", 3)
    assert starts(queues.by_score([wren.runs], 2, surest=True)) == starts(surest)[:5]


def test_confirming_presence_moves_on_after_a_yes_and_offers_more_after_a_no():
    def offered(order, *verdicts):
        wren = results(WINDOWS, verdicts)["wren"]
        return starts(queues.unconfirmed(wren, wren.runs, order))

    assert offered("site") == [(1, 270), (2, 0)]
    assert offered("day") == [(1, 90), (1, 270), (2, 0)]
    assert offered("site", said(270, ABSENT)) == [(1, 240), (1, 210), (2, 0)]
    assert offered("day", said(30, PRESENT)) == [(1, 270), (2, 0)]
    assert offered("site", said(9, PRESENT), said(0, UNKNOWN, recording=2)) == []


def test_the_suggested_threshold_has_an_honest_interval():
    """Scores are calibrated and mostly low, as a detector's are, so the true precision is known."""
    covered, errors = [], []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        scores = rng.beta(0.5, 1.2, 2000)
        right = rng.random(2000) < scores
        windows = table(window(3 * n, float(score)) for n, score in enumerate(scores))
        sample = queues.random_sample(windows)
        verdicts = table(said(d.start_s, int(right[int(d.start_s // 3)])) for d in sample)
        found = suggest(windows, verdicts, 0.75)
        truth = right[scores >= found.threshold].mean()
        assert found.reviewed == sum(d.probability >= found.threshold for d in sample)
        covered.append(found.interval[0] <= truth <= found.interval[1])
        errors.append(found.precision - truth)
    assert np.mean(covered) >= 0.85
    assert abs(np.mean(errors)) < 0.05
    assert suggest(windows, table([])) is None
