import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from tests.support import hiss, sine, write_wav
from tests.ui.driving import choose, click_plot, drag, drop, point_in, press, settle


@pytest.fixture
def viewer(qtbot, window, tmp_path):
    """On 100 s of faint noise, with a 2 kHz tone from 10 to 12 s in the second channel."""
    samples = np.column_stack([hiss(100, level=1e-3), hiss(100, level=1e-3, seed=1)])
    samples[160_000:192_000, 1] += sine(2000, 2)
    drop(qtbot, window, write_wav(tmp_path / "a.wav", samples))
    assert window.panes.viewer.spectrogram.span_s == (0, 100)
    window.panes.viewer.spectrogram.show_span(0, 30)
    settle(qtbot, window)
    return window.panes.viewer


def spot(picture, at_s, hz):
    return point_in(picture, picture.view, at_s, float(picture.axis.height(hz)))


def brightness(picture, at_s, hz):
    return picture.grab().toImage().pixelColor(spot(picture, at_s, hz)).lightness()


def wheel(picture, point, notches, modifier=Qt.KeyboardModifier.NoModifier):
    event = QWheelEvent(
        QPointF(point),
        QPointF(picture.viewport().mapToGlobal(point)),
        QPoint(),
        QPoint(0, 120 * notches),
        Qt.MouseButton.NoButton,
        modifier,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(picture.viewport(), event)


@pytest.mark.parametrize("scale", ["Linear", "Log", "Mel"])
def test_a_tone_is_drawn_where_the_axes_say(qtbot, window, viewer, scale):
    choose(viewer.controls.scale, scale)
    choose(viewer.controls.size_choice, "256")
    settle(qtbot, window)
    picture = viewer.spectrogram
    assert picture.mosaic.steps.shape[0] == 129
    assert brightness(picture, 11, 2000) > 170
    assert max(brightness(picture, 13, 2000), brightness(picture, 11, 3000)) < 80


def test_the_constant_q_view_names_the_note_under_the_cursor(qtbot, window, viewer):
    picture = viewer.spectrogram
    choose(viewer.controls.scale, "Constant-Q")
    settle(qtbot, window)
    assert brightness(picture, 11, 2000) > 150
    assert max(brightness(picture, 13, 2000), brightness(picture, 11, 2400)) < 100
    picture.view.setYRange(*picture.axis.height([1800, 2200]))
    for a4_hz, name in ((440, "B6 +2"), (415.3, "C7 +2")):
        picture.set_tuning(a4_hz)
        picture.scene().sigMouseMoved.emit(picture.mapToScene(spot(picture, 11, 2000)))
        assert name in viewer.readout.text()
    ((_, ticks),) = picture.main.hertz.tickValues(*picture.axis.height([1800, 2200]), 200)
    assert picture.main.hertz.tickStrings(ticks, 1, None) == ["B6", "C7", "C♯7"]


def test_the_readout_follows_the_cursor_and_the_channel(qtbot, window, viewer):
    picture = viewer.spectrogram
    choose(viewer.controls.size_choice, "128")
    for channel, low_db, high_db in (
        ("Mix", -13, -11),
        ("Channel 2", -7, -5),
        ("Channel 1", -99, -60),
    ):
        choose(viewer.channel, channel)
        settle(qtbot, window)
        picture.scene().sigMouseMoved.emit(picture.mapToScene(spot(picture, 11.5, 2000)))
        time, hz, _, level_db, _ = viewer.readout.text().replace(",", "").split()
        assert time.startswith("0:11.")
        assert float(hz) == pytest.approx(2000, abs=25)
        assert low_db <= float(level_db) <= high_db


def test_a_long_title_takes_the_room_of_the_hint(qtbot, window, viewer, tmp_path):
    assert viewer.readout.text()
    name = "Trio Sonata in C major, BWV 529, Largo.wav"
    drop(qtbot, window, write_wav(tmp_path / name, hiss(1)))
    assert viewer.title.text() == name
    assert viewer.title.width() >= viewer.title.sizeHint().width()


def test_contrast_and_colour_map_change_the_picture(qtbot, window, viewer):
    viewer.controls.contrast.setValue((-140, -100))
    settle(qtbot, window)
    assert not viewer.controls.automatic.isChecked()
    assert brightness(viewer.spectrogram, 20, 1000) > 200
    choose(viewer.controls.colour_map, "Grey")
    settle(qtbot, window)
    assert brightness(viewer.spectrogram, 20, 1000) < 30


def test_wheel_drag_and_overview_move_the_view(qtbot, window, viewer):
    picture = viewer.spectrogram
    wheel(picture, spot(picture, 15, 2000), 3)
    assert picture.span_s == pytest.approx((7.3, 22.7), abs=0.2)
    drag(picture, picture.view, (20, 0.5), (10, 0.5))
    assert picture.span_s == pytest.approx((17.3, 32.7), abs=0.3)
    wheel(picture, spot(picture, 20, 2000), 5, Qt.KeyboardModifier.ControlModifier)
    assert np.ptp(picture.view.viewRange()[1]) == pytest.approx(0.8**5)
    click_plot(picture, picture.overview.vb, 80, 0.5)
    assert np.mean(picture.span_s) == pytest.approx(80, abs=0.5)
    press(window, "Ctrl+0")
    settle(qtbot, window)
    assert picture.span_s == (0, 100)
    assert picture.mosaic.steps[:, -1].any()


def test_click_seeks_and_space_plays_and_pauses(qtbot, window, viewer, speaker):
    picture, player = viewer.spectrogram, window.session.player
    click_plot(picture, picture.view, 10.2, 0.5)
    press(window, "Space")
    qtbot.waitUntil(lambda: viewer.playheads[2].value() > 10.6)
    press(window, "Space")
    assert not player.playing
    assert 10.6 < player.position_s < 11.9
    assert speaker.heard()[500:2000, 1].std() == pytest.approx(0.354, abs=0.01)
    assert window.transport.time.text().endswith("/ 1:40.00")


def test_a_marked_range_loops(qtbot, window, viewer, speaker):
    picture, player = viewer.spectrogram, window.session.player
    picture.show_span(10, 12)
    drag(picture, picture.view, (10.5, 0.5), (10.8, 0.5), Qt.KeyboardModifier.ShiftModifier)
    assert player.range_s == pytest.approx((10.5, 10.8), abs=0.02)
    press(window, "Ctrl+R")
    press(window, "Space")
    qtbot.waitUntil(lambda: len(speaker.blocks) > 6)
    assert player.playing
    assert 10.48 < player.position_s < 10.82


def test_without_a_device_the_transport_says_why(qtbot, window, viewer, speaker):
    speaker.present = False
    press(window, "Space")
    qtbot.waitUntil(lambda: "no audio output" in window.transport.message.text())
    assert not window.session.player.playing
