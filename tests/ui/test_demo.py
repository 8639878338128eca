from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtTest import QTest

from tagstudio.pipeline.predict import score_samples
from tagstudio.project import finds, results
from tagstudio.running.worker import Worker, run_here
from tagstudio.synthetic import survey
from tagstudio.synthetic.scenes import walk
from tagstudio.synthetic.sounds import RATE_HZ
from tagstudio.ui.models.description import facts
from tagstudio.ui.settings import default_project, demo_project
from tagstudio.ui.state.live_slots import SCENE
from tagstudio.workflows import demo
from tests.support import sine, write_wav
from tests.ui.audit import audit
from tests.ui.driving import banners, cells, click, click_button, drop, settle


@pytest.fixture(autouse=True)
def _little_audio_and_no_processes(monkeypatch, in_process):
    dawns = [visit for visit in survey.schedule() if visit.started.hour == 5]
    monkeypatch.setattr(survey, "schedule", lambda: dawns)
    monkeypatch.setattr(demo, "CLIPS", 20)
    monkeypatch.setattr(Worker, "warm_up", lambda _worker: None)
    monkeypatch.setattr(Worker, "run", staticmethod(run_here))


@pytest.fixture
def stopped(qtbot, window):
    """The demo, cancelled at its first stage."""
    click(window.panes.welcome.demo_button)
    qtbot.waitUntil(window.progress.isVisible)
    click(window.progress.cancel_button)
    settle(qtbot, window)
    return window


def test_each_step_of_the_guide_shows_a_result_and_nothing_is_made_twice(qtbot, window):
    session, panes, guide = window.session, window.panes, window.top_bar.guide

    def go(step):
        click(guide.steps[step])
        settle(qtbot, window)
        assert [key for key, button in guide.steps.items() if button.isChecked()] == [step]

    assert not guide.isVisible()
    window.show_workspace("calls")
    click(panes.welcome.cards["survey"].example_button)
    settle(qtbot, window)
    assert not audit(guide)
    assert len(session.library.collections) == 5
    assert not window.commands["undo"].isEnabled()
    assert panes.calls.detected.isVisible()
    assert {"warbler", "triller"} < set(cells(panes.calls.detected.table, 0))
    go("review")
    assert session.review.shown == session.review.current
    assert session.library.current.id == session.review.current.recording_id
    QTest.keyClick(panes.calls.review.grid, "y")
    settle(qtbot, window)
    assert session.survey.verdict_count == 1
    go("summary")
    assert panes.calls.summary.heat_map.isVisible()
    go("calendar")
    calendar = panes.calls.calendar.model.calendar
    assert (len(calendar.sites), len(calendar.days), calendar.gaps) == (4, 10, 3)
    assert len(calendar.troubled("silent")) == 2
    session.library.select([*session.library.recordings][-1:])
    go("matches")
    assert session.boxes.label_counts["warbler"] >= 3
    grid = panes.calls.matches.grid
    assert session.library.current.path == grid.cells.items[grid.currentIndex().row()].path
    assert session.matches.total > 20
    QTest.keyClick(panes.calls.matches.grid, "y")
    go("tags")
    assert len(session.tagger.scores) == len(session.library.recordings) == 8
    assert not session.library.vocabulary()
    assert session.tagger.model.recipe == "auto"
    go("evaluation")
    (summary,) = session.evaluations.summaries
    assert panes.evaluate.isVisible()
    assert summary.evaluation.data == "Synthetic music"
    assert 0.7 < summary.measures["macro_auc"] < 0.999
    click(guide.steps["live"])
    qtbot.waitUntil(lambda: SCENE in session.live.predictions, timeout=30_000)
    model = session.live.slots.models[SCENE]
    unnamed = replace(model, trained_on=replace(model.trained_on, name="…"))
    assert "from 20 recordings. It listens" in facts(unnamed)
    for number, stay in enumerate(walk(np.random.default_rng(9)).reshape(5, 1, -1)):
        scores, _novelty = score_samples(model, 0.1 * stay.astype("f4"), RATE_HZ)
        assert model.labels[scores.argmax()] == ("street", "park", "rain", "café", "office")[number]
    assert not banners(window)

    click(guide.leave_button)
    assert window.workspace == "calls"
    assert not guide.isVisible()
    titles = set()
    session.context.jobs.changed.connect(
        lambda: titles.update(job.title for job in session.context.jobs.shown())
    )
    click_button(panes.welcome, "Try the Demo (synthetic audio)")
    settle(qtbot, window)
    assert not titles & {stage.title for stage in demo.STAGES.values()}
    project = session.context.project
    made = demo.made_stages(project)
    assert made.keys() == demo.STAGES.keys()
    assert len(results.list_models(project)) == len(results.list_evaluations(project)) == 3
    assert [entry.answers for entry in finds.list_finds(project, made["survey"])] == [1]


def test_a_cancelled_demo_goes_on_from_a_step(qtbot, stopped):
    guide = stopped.top_bar.guide
    assert "stopped" in guide.hint.text()
    click(guide.steps["tags"])
    qtbot.waitUntil(lambda: len(stopped.session.library.recordings) == 8, timeout=30_000)
    assert stopped.session.demo.building


def test_the_users_audio_never_joins_the_demo(qtbot, stopped, tmp_path):
    session = stopped.session
    session.recorder.toggle_recording()
    session.teacher.record_take("kitchen")
    assert not session.live.listening
    assert "keeps none of your audio" in banners(stopped)
    drop(qtbot, stopped, write_wav(tmp_path / "mine.wav", sine(440, 0.3)))
    assert session.context.project.path == default_project()
    assert "left the demo" in banners(stopped)
    assert session.library.current.name == "mine.wav"
    assert b"mine.wav" not in demo_project().read_bytes()
