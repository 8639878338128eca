"""Which bars the short list shows, and that the chosen one stays."""

import numpy as np

from tagstudio.dataset import Labels
from tagstudio.models.catalogue import ready_model
from tagstudio.models.top_tags import prominence
from tagstudio.ui.tags.arrangement import arranged, own_bars
from tests.ui.driving import banners, click_row, press, settle


def test_tags_that_hold_come_before_those_that_do_not():
    model = ready_model("starter-music")
    scores, guitar = 0.9 * model.thresholds, model.labels.index("instrument: Guitar")
    scores[guitar] = model.thresholds[guitar]
    scores[np.char.startswith(model.labels, "mood: ")] = 1
    bars = arranged({}, model, scores, prominence(model, scores, distinctive=True), whole=False)
    shown = [bar.label for bar in bars if not bar.heading]
    assert [name for name in shown if name.startswith("instrument")] == ["instrument: Guitar"]
    assert len(shown) == 8
    assert f"Mood (+{(scores == 1).sum() - 3})" in [bar.label for bar in bars]


def test_the_chosen_tag_stays_across_songs_tagged_or_not(qtbot, trained):
    bars, library, tagger = trained.panes.tags.bars, trained.session.library, trained.session.tagger
    press(trained, "N")
    assert "No tag is chosen" in banners(trained)
    click_row(bars, 1)
    (label,) = bars.selected_labels()
    tagger.scores.scored[:] = False
    for row in (1, 2, 3):
        click_row(trained.library.table, row)
        settle(qtbot, trained)
        assert bars.selected_labels() == [label]
        press(trained, "N")
        assert label in library.current.labels.absent


def test_undo_in_a_field_reaches_the_project_and_esc_leaves_it(qtbot, trained):
    entry, library = trained.panes.tags.entry, trained.session.library
    press(trained, "Ctrl+L")
    qtbot.keyClicks(entry, "fugue")
    press(trained, "Return")
    qtbot.waitUntil(lambda: "fugue" in library.current.labels.present)
    for keys, has in (("Ctrl+Z", False), ("Ctrl+Shift+Z", True)):
        press(trained, keys)
        assert ("fugue" in library.current.labels.present, entry.text()) == (has, "")
    for keys in ("Ctrl+Z", "Esc"):
        qtbot.keyClicks(entry, "qq")
        trained.activateWindow()  # off screen, a list of completions leaves it inactive
        qtbot.waitUntil(entry.hasFocus)
        press(trained, keys)
        assert ("fugue" in library.current.labels.present, entry.text()) == (True, "")
    assert trained.library.table.hasFocus()


def test_the_chosen_tag_stays_behind_with_its_project(qtbot, trained, tmp_path):
    bars, session = trained.panes.tags.bars, trained.session
    path = session.context.project.path
    click_row(bars, 1)
    assert trained.panes.browse.taggram.chosen_labels == bars.selected_labels() != []
    for each in (tmp_path / "new.tagstudio", path):
        session.switch_project(each)
        settle(qtbot, trained)
    assert trained.panes.browse.taggram.chosen_labels == bars.selected_labels() == []


def test_a_rejection_on_some_of_the_selected_recordings_is_marked():
    bars = own_bars([Labels(frozenset({"piano"}), frozenset({"jazz"})), Labels()], ["rock"])
    assert list(map(str, bars.values())) == [
        "jazz, rejected on some of these recordings",
        "piano, on some of these recordings",
        "rock",
    ]
