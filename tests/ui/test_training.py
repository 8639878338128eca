import numpy as np

from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.evaluation.measures import measures
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.model_file import load_model
from tagstudio.outputs import claim_output
from tagstudio.parts import digest
from tagstudio.pipeline.evaluate import cross_validate
from tagstudio.pipeline.predict import predict
from tagstudio.ui.library.columns import TAGS
from tagstudio.ui.settings import Preferences
from tagstudio.ui.state.jobs import Lane
from tagstudio.ui.theme import colours
from tests.support import QUICK
from tests.ui.driving import (
    banners,
    cells,
    choose,
    click,
    click_button,
    click_row,
    drop,
    press,
    settle,
)


def fill_in_form(window):
    press(window, "Ctrl+4")
    choose(window.panes.train.recipe, "Bag of audio words")
    click(window.panes.train.advanced)
    for name, value in QUICK.changes.items():
        window.panes.train.forms[QUICK.recipe].fields[name].setValue(value)


def test_open_train_tag_evaluate_quit_and_reopen(qtbot, open_window, music_table, music_model):
    window = open_window()
    drop(qtbot, window, music_table)
    fill_in_form(window)
    click(window.panes.train.train_button)
    qtbot.waitUntil(window.panes.train.progress.isVisible)
    click_row(window.library.table, 5)  # browsing goes on meanwhile
    settle(qtbot, window)
    qtbot.waitUntil(lambda: window.panes.train.losses.chart is not None)
    assert np.diff(window.panes.train.losses.chart.lines[0].y).max() <= 0
    assert "Macro AUC" in window.panes.model_card.scores.text()
    window.close()

    window = open_window()
    current = window.session.library.current
    (expected,) = predict(music_model, [current.path])
    bars = [bar for bar in window.panes.tags.bars.bar_model.bars if not bar.heading]
    assert current.title == "Piece 06 (synthetic)"
    assert {bar.label: bar.probability for bar in bars} == dict(
        zip(music_model.labels, expected.pooled.tolist(), strict=True)
    )
    assert {bar.label for bar in bars if bar.verdict == PRESENT} == current.labels.present
    assert "trained on this recording" in window.panes.tags.note.text()
    assert all(cells(window.library.table, TAGS))
    same = measures(cross_validate(read_dataset(music_table), QUICK).evaluation)
    assert window.session.evaluations.summaries[0].measures == same


def test_cancel_ends_the_queue_and_keeps_nothing(qtbot, window, music_table):
    drop(qtbot, window, music_table)
    fill_in_form(window)
    window.panes.train.also["sae-svm"].setChecked(True)
    assert window.panes.train.train_button.text() == "Train 2 Recipes"
    click(window.panes.train.train_button)
    (job, _), cancel = (
        window.session.context.jobs.shown(),
        window.panes.train.progress.cancel_button,
    )
    qtbot.waitUntil(lambda: job.step.stage != "" and cancel.isVisible(), timeout=60_000)
    click(cancel)
    settle(qtbot, window)
    assert not window.panes.train.progress.isVisible()
    assert not window.session.tagger.entries


def test_queued_recipes_are_compared_and_show_layers_and_kernels(qtbot, window, scenes_table):
    drop(qtbot, window, scenes_table)
    fill_in_form(window)
    window.panes.train.also["sae-multikernel"].setChecked(True)
    window.panes.train.forms["sae-multikernel"].fields["iterations"].setValue(5)
    click(window.panes.train.train_button)
    settle(qtbot, window)
    assert sum("layer" in curve for curve in window.session.experiments.losses) == 3
    assert len(window.panes.model_card.kernel_weights.bar_model.bars) == 5
    press(window, "Ctrl+5")
    window.panes.evaluate.tabs.setCurrentWidget(window.panes.evaluate.overview)
    assert cells(window.panes.evaluate.overview.table, 0) == [
        "bow-logistic",
        "sae-multikernel, iterations 5",
        "Frequency only",
    ]


def test_a_bad_setting_and_missing_absences_are_explained(qtbot, trained):
    library = trained.session.library
    library.mark_complete(list(library.recordings.values()), False)
    fill_in_form(trained)
    strength = trained.panes.train.forms[QUICK.recipe].fields["strength"]
    strength.setText("much")
    click(trained.panes.train.train_button)
    assert "strength must be auto or a number" in banners(trained)
    strength.setText("0.1")
    click(trained.panes.train.train_button)
    settle(qtbot, trained)
    assert "Too few examples" in banners(trained)
    click_button(trained.banners, "Mark Labelled Recordings Complete")
    assert all(recording.labels.complete for recording in library.recordings.values())


def test_a_saved_model_loads_into_another_project_and_tags_new_audio(qtbot, trained, tmp_path):
    song, model = trained.session.library.current.path, trained.session.tagger.model
    trained.session.tagger.save_file(claim_output(tmp_path / "m.tsmodel", "test"))
    settle(qtbot, trained)
    assert digest(load_model(tmp_path / "m.tsmodel")) == digest(model)
    drop(qtbot, trained, tmp_path / "new.tagstudio", tmp_path / "m.tsmodel")
    drop(qtbot, trained, song)
    assert trained.top_bar.models.currentText() == "m"
    assert sum(not bar.heading for bar in trained.panes.tags.bars.bar_model.bars) == 7


def test_one_key_rejects_a_tag_and_a_bar_leads_to_its_recordings(qtbot, trained):
    click_row(trained.panes.tags.bars, 1)
    press(trained, "N")
    bar, tagger = trained.panes.tags.bars.bar_model.bars[1], trained.session.tagger
    assert bar.verdict == trained.session.library.current.labels.verdict(bar.label) == ABSENT
    press(trained, "Return")
    column = tagger.model.labels.index(bar.label)
    ranked = [tagger.scores[id_][column] for id_ in trained.library.model.ids]
    assert len(ranked) == 30
    assert ranked == sorted(ranked, reverse=True)


def test_every_workspace_fits_a_small_screen(qtbot, trained):
    for appearance, text in (("dark", "#e6e9ed"), ("light", "#1c2024")):
        Preferences(appearance).save()
        trained.follow_preferences()
        assert colours().text == text
    assert trained.minimumSizeHint().width() <= 1200
    assert trained.minimumSizeHint().height() <= 660


def test_the_recording_in_view_is_tagged_though_its_batch_is_cancelled(qtbot, window, music_table):
    session = window.session

    def cancel_tagging():
        for job in session.context.jobs.shown(Lane.TAGGING):
            job.cancel()

    session.context.jobs.changed.connect(cancel_tagging)
    session.open([min(music_table.parent.glob("*.wav"))])
    settle(qtbot, window)
    assert session.library.current.id in session.tagger.scores
