import csv
from dataclasses import replace

import pytest
from click.testing import CliRunner

from tagstudio.calls.find import default_detector
from tagstudio.calls.settings import FindSettings
from tagstudio.cli.main import cli
from tagstudio.errors import SettingError
from tagstudio.progress import SILENT, Progress
from tagstudio.project import boxes, finds, recordings, sources
from tagstudio.project.passages import collection_dataset
from tagstudio.project.store import Project
from tagstudio.search.learn import NO, YES
from tagstudio.segments import Segment
from tagstudio.workflows import find as finding
from tagstudio.workflows.adding import add_paths
from tagstudio.workflows.boxes import find_in_recordings
from tagstudio.workflows.find import SearchUpdate, find_like, search_collection
from tagstudio.workflows.matches import accept_matches, rank
from tagstudio.workflows.surveys import read_survey
from tests.sweeps import sweep_box, write_sweeps

UPS = [1, 2, 3, 4, 5, 6]


@pytest.fixture
def project(tmp_path, in_process):
    write_sweeps(tmp_path / "a.wav", UPS, [7])
    with Project(tmp_path / "a.tagstudio") as opened:
        add_paths(opened, [tmp_path / "a.wav"])
        boxes.change_boxes(opened, [], [(1, sweep_box(at, "")) for at in UPS[:2]])
        yield opened


def begin(project):
    find, events = find_like(project, 1, [(1, sweep_box(at, "")) for at in UPS[:2]], SILENT), []
    assert not search_collection(project, find, 1, Progress(events.append))
    return find, [event for event in events if isinstance(event, SearchUpdate)][-1]


def answer(project, find, update, start_s, said):
    finds.set_answers(
        project, find.id, update.found[abs(update.found.start_s - start_s) < 0.03], said
    )


def accept(project, find, update, threshold=None):
    ranking = rank(project, find, update, [1], "best", 10)
    return accept_matches(project, find, ranking, threshold or ranking.search.threshold, "up")


def stored(project):
    return [
        (round(b.segment.start_s), b.segment.label, b.verified) for b in boxes.boxes_of(project, 1)
    ]


def test_only_examples_and_a_yes_are_verified_and_one_undo_takes_all_back(project):
    find, update = begin(project)
    answer(project, find, update, 3, YES)
    before = stored(project)
    accept(project, find, update)
    assert stored(project) == [(at, "up", at <= 3) for at in UPS]
    assert [(s.name, s.kind, s.boxes) for s in sources.list_sources(project, 1)] == [
        ("person", "person", 3),
        ("search for up", "model", 3),
    ]
    known = recordings.list_recordings(project, 1)
    counted = read_survey(project, 1, None, known).accepted()
    assert [bool(each.verdict) for each in counted] == [at <= 3 for at in UPS]
    taught = collection_dataset(project, recordings.list_collections(project)[0]).examples
    assert sum(example.span_s is not None for example in taught) == 3
    project.undo()
    assert stored(project) == before


def test_the_detectors_boxes_are_labelled_and_given_back_but_not_doubled(project):
    known = recordings.list_recordings(project, 1)
    find_in_recordings(project, 1, known, FindSettings(), default_detector())
    assert [start for start, _, _ in stored(project)] == [*UPS, 7]
    find, update = begin(project)
    accept(project, find, update)
    assert stored(project) == [*((at, "up", at <= 2) for at in UPS), (7, "", False)]
    accept(project, find, update, threshold=2)
    assert stored(project) == [(at, "up" * (at <= 2), at <= 2) for at in (*UPS, 7)]


def test_what_a_person_drew_labelled_or_deleted_stays_so(project):
    song = Segment(3.6, 4.9, 1500, 4500, "up")
    boxes.change_boxes(project, [], [(1, sweep_box(3, "other")), (1, song)])
    find, update = begin(project)
    answer(project, find, update, 3, YES)
    accept(project, find, update)
    boxes.change_boxes(project, [box.id for box in boxes.boxes_of(project, 1)[::5]], [])
    accept(project, find, update)
    assert stored(project) == [
        (2, "up", True),
        (3, "other", True),
        (4, "up", True),
        (5, "up", False),
    ]
    answer(project, find, update, 5, NO)
    assert accept(project, find, update)["withdrawn"] == 1


def test_a_match_stays_unverified_through_an_export_until_it_is_labelled(project, tmp_path):
    accept(project, *begin(project))
    boxes.set_box_labels(project, {boxes.boxes_of(project, 1)[-1].id: "up"})
    table = tmp_path / "boxes.csv"
    CliRunner().invoke(cli, ["export", str(project.path), "boxes", "--out", str(table)])
    rows = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert [row["verified"] for row in rows] == ["yes", "yes", "no", "no", "no", "yes"]
    with Project(tmp_path / "b.tagstudio") as other:
        add_paths(other, [tmp_path / "a.wav", table])
        assert stored(other) == stored(project)


def test_a_long_recording_is_searched_from_the_example_on_and_whole(project, monkeypatch):
    whole = begin(project)[1]
    monkeypatch.setattr(finding, "_FIRST_S", 2)
    in_parts = begin(project)[1]
    assert in_parts.searched == {1}
    assert sorted(in_parts.found.start_s) == sorted(whole.found.start_s)


def test_more_than_twenty_examples_are_refused(project):
    with pytest.raises(SettingError, match="1 to 20 examples, not 21"):
        find_like(project, 1, [(1, replace(sweep_box(1), end_s=1.1))] * 21, SILENT)
