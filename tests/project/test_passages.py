from pathlib import Path

import pytest

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN, Example
from tagstudio.project import boxes, facts, labels, recordings, scans
from tagstudio.project.passages import collection_dataset
from tagstudio.project.store import Project
from tagstudio.segments import Segment
from tagstudio.survey.detections import Detection


@pytest.fixture
def project(tmp_path):
    """Ten seconds, with a wren's box, a tit's box and one without a label."""
    with Project(tmp_path / "a.tagstudio") as opened:
        recordings.ensure_collection(opened, "field", "")
        recordings.add_examples(opened, 1, [Example(Path("/a.wav"), "a.wav")])
        (recording,) = recordings.list_recordings(opened, 1)
        facts.set_facts(opened, [(recording, facts.FileFacts("stamp", 10, 16000))])
        drawn = [Segment(0.1, 0.3, label="wren"), Segment(4, 6, label="tit"), Segment(8.2, 8.4)]
        boxes.change_boxes(opened, [], [(1, box) for box in drawn])
        yield opened


def passages(project):
    dataset = collection_dataset(project, recordings.list_collections(project)[0])
    names = ("wren", "tit", "owl")
    return {e.span_s: tuple(map(e.labels.verdict, names)) for e in dataset.examples if e.labels}


def test_unboxed_audio_is_background_only_where_a_person_said_so(project):
    boxed = {(0, 1): (PRESENT, ABSENT, UNKNOWN), (4, 6): (ABSENT, PRESENT, UNKNOWN)}
    assert passages(project) == boxed
    boxes.set_boxed(project, [1], True)
    background = passages(project).keys() - boxed.keys()
    assert {passages(project)[span] for span in background} == {(ABSENT,) * 3}
    assert len(background) == 4
    for start_s, end_s in background:
        assert not any(a < end_s and start_s < b for a, b in ((0.1, 0.3), (4, 6), (8.2, 8.4)))


def test_a_listed_species_without_a_box_could_be_anywhere(project):
    labels.give_labels(project, [1], ["owl"], PRESENT)
    labels.mark_complete(project, [1], True)
    assert passages(project) == {
        None: (PRESENT, PRESENT, PRESENT),
        (0, 1): (PRESENT, ABSENT, UNKNOWN),
        (4, 6): (ABSENT, PRESENT, UNKNOWN),
    }


def test_a_verdict_trains_only_its_own_label_and_interval(project):
    scans.add_verdicts(
        project,
        [Detection(1, 6, 9, "wren", None, ABSENT), Detection(1, 0, 3, "owl", None, UNKNOWN)],
    )
    assert passages(project)[6, 9] == (ABSENT, UNKNOWN, UNKNOWN)
    assert (0, 3) not in passages(project)


def test_a_confirmed_species_is_never_also_an_example_against_itself(project):
    boxes.set_boxed(project, [1], True)
    heard = [Detection(1, at_s, at_s + 1, "owl", None, PRESENT) for at_s in (0, 2)]
    scans.add_verdicts(project, [*heard, Detection(1, 4, 6, "tit", None, ABSENT)])
    dataset = collection_dataset(project, recordings.list_collections(project)[0])
    for example in (e for e in dataset.examples if e.span_s):
        start_s, end_s = example.span_s
        if any(d.start_s < end_s and start_s < d.end_s for d in heard):
            assert example.labels.verdict("owl") == PRESENT
        if example.span_s == (4, 6):
            assert example.labels.verdict("tit") == PRESENT
