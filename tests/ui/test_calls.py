import numpy as np
import pytest
from click.testing import CliRunner
from PySide6.QtCore import Qt

from tagstudio.calls.editing import corners
from tagstudio.calls.settings import FindSettings
from tagstudio.cli.main import cli
from tagstudio.formats.annotations.files import read_annotations
from tagstudio.synthetic.birds import call
from tagstudio.synthetic.sounds import RATE_HZ, place
from tagstudio.ui.calls import export_dialog
from tests.support import hiss, write_wav
from tests.ui.driving import (
    banners,
    cells,
    choose,
    click,
    click_button,
    click_plot,
    click_row,
    drag,
    drop,
    press,
    settle,
)

SPECIES = ("rising whistler", "low hooter")


@pytest.fixture
def card(tmp_path):
    """Two synthetic recordings, each with eight calls of two species in turn, at 1, 2.5, 4 s..."""
    for seed, name in enumerate(("NORTH_20260501_235955.wav", "SOUTH_20260502_050000.wav")):
        track = hiss(14, RATE_HZ, 0.003, seed)
        for number in range(8):
            place(track, 0.2 * call(SPECIES[number % 2]), 1 + 1.5 * number)
        write_wav(tmp_path / "card" / name, track, RATE_HZ)
    return tmp_path / "card"


@pytest.fixture
def calls(qtbot, window, card):
    drop(qtbot, window, card)
    press(window, "Ctrl+2")
    settle(qtbot, window)
    return window


@pytest.fixture
def found(qtbot, calls):
    click_button(calls.panes.side, "Find in Whole Collection")
    settle(qtbot, calls)
    return calls


def segments(window):
    return [box.segment for box in window.session.boxes.in_view.values()]


def drag_between(qtbot, window, start, end):
    """Points in seconds and hertz."""
    picture = window.panes.viewer.spectrogram
    drag(picture, picture.view, *((s, float(picture.axis.height(hz))) for s, hz in (start, end)))
    settle(qtbot, window)


def key(qtbot, window, keys):
    press(window, keys)
    settle(qtbot, window)


def label_chosen(qtbot, window, text):
    qtbot.keyClicks(entry := window.panes.box_labels.entry, text)
    entry.completer().popup().hide()
    qtbot.keyClick(entry, Qt.Key.Key_Return)
    settle(qtbot, window)


def test_the_preview_follows_the_controls_and_a_run_equals_the_command_line(qtbot, calls, card):
    finder, panel = calls.session.finder, calls.panes.finder
    panel.low.setValue(2)
    qtbot.waitUntil(lambda: len(finder.preview) == 4)
    assert not segments(calls)
    panel.low.setValue(0)
    qtbot.waitUntil(lambda: len(finder.preview) == 8)
    previewed = [item.segment for item in finder.preview]
    key(qtbot, calls, "Ctrl+D")
    CliRunner().invoke(cli, ["segment", str(card), "--out", str(card / "out")])
    (written,) = read_annotations(next((card / "out").glob("NORTH*")))
    assert segments(calls) == previewed
    np.testing.assert_allclose(corners(written.segments), corners(previewed), rtol=1e-3)


def test_the_preset_and_the_automatic_lengths_are_chosen_in_the_panel(qtbot, calls):
    finder, panel = calls.session.finder, calls.panes.finder
    assert [w.text() for w in (panel.least, panel.gap)] == ["Automatic"] * 2
    qtbot.keyClicks(panel.preset, "W")
    panel.gap.setValue(0.5)
    assert finder.settings == FindSettings(gap_s=0.0005, preset="whales")
    assert panel.joining.currentText() == "Other"
    qtbot.keyClicks(panel.joining, "A")
    assert finder.settings == FindSettings(preset="whales")


def test_boxes_are_drawn_moved_resized_split_merged_and_deleted_one_undo_each(qtbot, calls):
    states = [segments(calls)]

    def step():
        states.append(segments(calls))
        return np.array(
            [(s.start_s, s.end_s, s.low_hz / 1000, s.high_hz / 1000) for s in states[-1]]
        )

    drag_between(qtbot, calls, (2, 2000), (5, 6000))
    np.testing.assert_allclose(step(), [(2, 5, 2, 6)], atol=0.1)
    drag_between(qtbot, calls, (3, 4000), (4, 5000))
    np.testing.assert_allclose(step(), [(3, 6, 3, 7)], atol=0.15)
    drag_between(qtbot, calls, (states[-1][0].end_s, states[-1][0].high_hz), (8, 9000))
    np.testing.assert_allclose(step(), [(3, 8, 3, 9)], atol=0.15)
    click_plot(calls.panes.viewer.spectrogram, calls.panes.viewer.spectrogram.view, 4, 0.5)
    key(qtbot, calls, "S")
    np.testing.assert_allclose(step(), [(3, 4, 3, 9), (4, 8, 3, 9)], atol=0.15)
    key(qtbot, calls, "M")
    assert step().shape == (1, 4)
    key(qtbot, calls, "Del")
    assert not segments(calls)
    for state in reversed(states):
        key(qtbot, calls, "Ctrl+Z")
        assert segments(calls) == state


def test_a_box_is_drawn_moved_resized_and_labelled_by_keys_alone(qtbot, calls):
    def keys(*each):
        for one in each:
            press(calls, one)
        settle(qtbot, calls)
        return corners(segments(calls)) / [0.14, 0.14, RATE_HZ / 100, RATE_HZ / 100]  # in steps

    calls.session.boxes.set_hotkey(0, "owl")
    assert not len(keys("D", "Right", "Esc"))
    np.testing.assert_allclose(keys("D", "Left", "Right", "Right", "Up", "1"), [(2, 12, 11, 31)])
    (drawn,), table = segments(calls), calls.panes.calls.boxes.table
    table.setFocus()
    resized = keys("A", "Shift+Right", "Ctrl+Left", "Ctrl+Down", "Shift+Down", "Return")
    np.testing.assert_allclose(resized, [(1, 13, 10, 30)])
    assert (segments(calls)[0].label, table.hasFocus(), banners(calls)) == ("owl", True, "")
    keys("Ctrl+Z")
    assert segments(calls) == [drawn]
    ((start, end, _, _),) = keys("A", *["Shift+Left"] * 12, "Tab")
    assert 0 < end - start < 1


def test_table_and_spectrogram_are_linked_both_ways(qtbot, found, speaker):
    table, picture, model = (
        found.panes.calls.boxes.table,
        found.panes.viewer.spectrogram,
        found.panes.calls.boxes.model,
    )
    click_plot(picture, picture.view, 4.15, float(picture.axis.height(3000)))
    assert [index.row() for index in table.selectionModel().selectedRows()] == [2]
    picture.show_span(0, 3)
    click_row(table, 7)
    assert picture.span_s[0] < 11.5 < 11.8 < picture.span_s[1]
    assert found.panes.viewer.overlay.layer.chosen == {7}
    row = dict(
        zip(
            model.columns,
            (model.index(7, n).data() for n in range(model.columnCount())),
            strict=True,
        )
    )
    assert float(row["Peak Freq (Hz)"]) == pytest.approx(780, abs=50)
    assert (row["Clock"], float(row["SNR (dB)"]) > 20) == ("00:00:06", True)
    key(qtbot, found, "B")
    qtbot.waitUntil(lambda: bool(speaker.blocks) and not found.session.player.playing)
    assert speaker.heard().max() > 0.15


def test_a_second_run_never_touches_what_a_person_did(qtbot, found, open_window):
    table = found.panes.calls.boxes.table
    click_row(table, 0)
    key(qtbot, found, "L")
    label_chosen(qtbot, found, "Wren")
    click_row(table, 2)
    key(qtbot, found, "1")
    click_row(table, 7)
    key(qtbot, found, "Del")
    click_row(table, 4)
    key(qtbot, found, "S")
    before = segments(found)
    assert [segment.label for segment in before[:3]] == ["Wren", "", "Wren"]
    found.close()
    window = open_window()
    key(qtbot, window, "Ctrl+D")
    assert segments(window) == before
    window.panes.finder.low.setValue(9)
    key(qtbot, window, "Ctrl+D")
    assert segments(window) == [before[index] for index in (0, 2, 4, 5)]


def test_the_gallery_is_heard_and_labelled_by_keys(qtbot, found, speaker):
    found.session.boxes.set_hotkey(0, "owl")
    found.panes.calls.setCurrentWidget(gallery := found.panes.calls.gallery)
    settle(qtbot, found)
    gallery.view.setFocus()
    for keys in ("Right", "Return", "Shift+Right", "1"):
        key(qtbot, found, keys)
    assert speaker.blocks
    assert [box.label for box in segments(found)[:4]] == ["", "owl", "owl", ""]


def test_the_gallery_clusters_and_labels_a_cluster(qtbot, found):
    gallery = found.panes.calls.gallery
    found.panes.calls.setCurrentWidget(gallery)
    settle(qtbot, found)
    assert gallery.model.rowCount() == 16
    qtbot.waitUntil(lambda: gallery.model.picture(15) is not None)
    gallery.type_count.setValue(2)
    click(gallery.cluster_button)
    settle(qtbot, found)
    click(gallery.label_all)
    label_chosen(qtbot, found, "one kind")
    assert [bool(s.label) for s in segments(found)] in ([True, False] * 4, [False, True] * 4)
    choose(gallery.shown, "Unlabelled")
    click_row(gallery.view, 7)
    assert found.session.library.current.place.site == "SOUTH"


def test_labelled_boxes_teach_the_detector_and_a_model_that_guesses_the_rest(qtbot, found):
    boxes, library = found.session.boxes, found.session.library
    for offset, name in enumerate(SPECIES):
        boxes.select(list(boxes.in_view)[offset::2])
        boxes.label(name)
    found.panes.side.setCurrentWidget(found.panes.place)
    click(found.panes.place.boxed)
    found.commands["learn_detector"].trigger()
    found.commands["train"].trigger()
    settle(qtbot, found)
    assert found.panes.finder.detector.currentText() == "Learned from my boxes"
    library.select(list(library.recordings)[1:])
    settle(qtbot, found)
    key(qtbot, found, "Ctrl+D")
    assert cells(found.panes.calls.boxes.table, 1) == list(SPECIES) * 4
    assert {bar.label for bar in found.panes.tags.bars.bar_model.bars if bar.predicted} == set(
        SPECIES
    )
    found.panes.calls.boxes.table.selectAll()
    found.panes.calls.focus_boxes()
    key(qtbot, found, "G")
    assert [segment.label for segment in segments(found)] == list(SPECIES) * 4


def test_the_recorders_place_and_clock_are_shown_and_editable(qtbot, calls):
    panel, axis = calls.panes.place, calls.panes.viewer.spectrogram.time_axis
    calls.panes.side.setCurrentWidget(panel)
    assert (panel.site.text(), panel.zone.text()) == ("NORTH", "Zone unknown.")
    assert axis.tickStrings([4, 6], 1, 2) == ["23:59:59", "00:00:01"]
    for field, text in (
        (panel.started, "2026-05-01 04:30+02:00"),
        (panel.position, "44,5; -122,25"),
        (panel.started, "soon"),
    ):
        field.selectAll()
        qtbot.keyClicks(field, text + "\r")
    place_ = calls.session.library.current.place
    assert (place_.started.isoformat(), place_.position) == (
        "2026-05-01T04:30:00+02:00",
        (44.5, -122.25),
    )
    assert "“soon” is not a time" in banners(calls)


def test_the_denoised_view_flattens_a_sloping_background(qtbot, window, tmp_path):
    drop(qtbot, window, write_wav(tmp_path / "a.wav", np.convolve(hiss(8), [1, 0.8], "same")))
    choose(window.panes.viewer.controls.scale, "Linear")
    settle(qtbot, window)

    def slope():
        image = window.panes.viewer.spectrogram.image.image.astype(float)
        return image[: len(image) // 2].mean() - image[-len(image) // 5 :].mean()

    before = slope()
    click(window.panes.viewer.controls.denoise)
    settle(qtbot, window)
    assert abs(slope()) < before / 10


def test_a_raven_table_beside_its_audio_comes_in_and_goes_out_whole(
    qtbot, window, card, tmp_path, monkeypatch
):
    table = card / "SOUTH_20260502_050000.Table.1.selections.txt"
    header = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)"
    header += "\tLow Freq (Hz)\tHigh Freq (Hz)\tSpecies\tNotes"
    table.write_text(
        f"{header}\n1\tSpectrogram 1\t1\t1.0\t1.3\t2300\t4100\tGrünspecht\tfaint\n", "utf-8"
    )
    drop(qtbot, window, card)
    drop(qtbot, window, table)
    assert (window.workspace, [s.label for s in segments(window)]) == ("calls", ["Grünspecht"])

    monkeypatch.setattr(export_dialog, "ask_folder", lambda *_: [target])
    for target in (card, tmp_path / "out"):  # noqa: B007
        dialog = export_dialog.ExportDialog(window, window.session)
        choose(dialog.scope, "All boxes")
        dialog.accept()
        settle(qtbot, window)
    assert "Kept 1 file that may hold someone's work" in banners(window)
    assert "Center Freq" not in table.read_text("utf-8")
    ((written,),) = (file.segments for file in read_annotations(tmp_path / "out" / table.name))
    assert (written.start_s, written.label, written.extra["Notes"]) == (1, "Grünspecht", "faint")
    assert 2400 < float(written.extra["Center Freq (Hz)"]) < 4000

    click_row(window.panes.calls.boxes.table, 0)
    window.session.exporter.export_clips(tmp_path / "clips")
    settle(qtbot, window)
    assert [path.parent.name for path in (tmp_path / "clips").rglob("*.wav")] == ["Grünspecht"]


def test_a_table_of_an_unknown_recording_is_attached_only_on_request(qtbot, calls, tmp_path):
    (tmp_path / "Label Track.txt").write_text("1.0\t2.0\twren\n")
    drop(qtbot, calls, tmp_path / "Label Track.txt")
    assert not segments(calls)
    click_button(calls.banners, "Put on NORTH_20260501_235955.wav")
    settle(qtbot, calls)
    assert [(s.start_s, s.label) for s in segments(calls)] == [(1, "wren")]
