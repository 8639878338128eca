import csv
import io
import zipfile
from dataclasses import replace

import jams
import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from tagstudio.formats.datasets import read_dataset
from tagstudio.outputs import claim_output
from tagstudio.pipeline.timeline import Timeline
from tagstudio.ui.library.cells import UNFAMILIAR
from tagstudio.ui.library.columns import LABELS, TAGS, TITLE
from tagstudio.ui.models.ready_dialog import ReadyDialog
from tagstudio.ui.state import tagger
from tagstudio.ui.state.live_slots import SCENE
from tagstudio.workflows.model_choice import can_name_calls
from tagstudio.workflows.samples import SAMPLES
from tests.support import encode, hiss, sine, write_wav
from tests.ui.driving import (
    LEFT,
    PLAIN,
    banners,
    cells,
    choose,
    click,
    click_button,
    click_plot,
    click_row,
    drop,
    press,
    settle,
)

FLUTE = "instrument: flute"


def scores_of(window, label):
    tagger = window.session.tagger
    return np.array(
        [tagger.scores[id_][tagger.labels.index(label)] for id_ in window.library.model.ids]
    )


@pytest.fixture
def medley(qtbot, trained, music_table, tmp_path):
    """Eight pieces end to end, of which only the sixth has the flute. Returns its span."""
    examples = read_dataset(music_table).examples
    pieces = [e for e in examples if FLUTE not in e.labels.present][:8]
    pieces[5] = next(e for e in examples if FLUTE in e.labels.present)
    parts = [soundfile.read(e.path) for e in pieces]
    path = write_wav(tmp_path / "medley.wav", np.concatenate([p[0] for p in parts]), parts[0][1])
    trained.session.open([path], into_current=True)
    settle(qtbot, trained)
    length_s = len(parts[0][0]) / parts[0][1]
    return 5 * length_s, 6 * length_s


def test_dropped_audio_is_tagged_by_a_starter_that_the_user_can_change(qtbot, window, tmp_path):
    drop(qtbot, window, write_wav(tmp_path / "a.wav", hiss(6, level=1e-4)))
    assert window.top_bar.models.currentText() == "starter-sounds"
    assert cells(window.library.table, TAGS) == ["quiet"]
    assert "picked" in window.panes.tags.note.text()
    assert not can_name_calls(window.session.tagger.model)
    choose(window.top_bar.models, "starter-music")
    settle(qtbot, window)
    drop(qtbot, window, write_wav(tmp_path / "b.wav", hiss(6)))
    assert window.top_bar.models.currentText() == "starter-music"
    assert cells(window.library.table, TAGS) == [UNFAMILIAR] * 2
    assert "unlike" in window.panes.tags.note.text()
    assert not window.panes.tags.bars.bar_model.bars
    click(window.panes.tags.whole)
    bars = {bar.label: bar for bar in window.panes.tags.bars.bar_model.bars}
    headings = [name for name, bar in bars.items() if bar.heading]
    assert headings == ["Genre", "Instrument", "Mood", "Voice", "Tempo", "Dynamics"]
    assert "genre" in bars["genre: Vocal"].shown_as
    assert "non-commercial" in window.panes.model_card.facts.text()


def test_the_distinctive_order_discounts_common_tags(qtbot, window, music_table):
    drop(qtbot, window, music_table.parent / "synthetic-music-001.wav")
    choose(window.top_bar.models, "starter-music")
    settle(qtbot, window)
    click(window.panes.tags.whole)
    model = window.session.tagger.model
    priors = dict(zip(model.labels, model.trained_on.priors, strict=True))
    for order, factor in (("Distinctive", 1.25), ("Probable", 0)):
        choose(window.panes.tags.order, order)
        genres = [
            bar for bar in window.panes.tags.bars.bar_model.bars if bar.label.startswith("genre")
        ]
        values = [bar.probability - factor * priors[bar.label] for bar in genres]
        assert len(values) == 16
        assert values == sorted(values, reverse=True)


def test_words_rank_the_library_and_none_is_ignored(qtbot, trained):
    field = trained.library.filter
    press(trained, "Ctrl+F")
    qtbot.keyClicks(field, "calm -dru")
    assert field.offers.model().stringList() == ["drums"]
    qtbot.keyClick(field.offers.popup(), Qt.Key.Key_Down)
    qtbot.keyClick(field.offers.popup(), Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: field.text() == "calm -drums ")
    assert (
        trained.library.search.understood.text()
        == "calm → mood: calm\nnot drums → instrument: drums"
    )
    known, ids = trained.session.library.recordings, trained.library.model.ids
    fits = [
        "mood: calm" in known[i].labels.present
        and "instrument: drums" not in known[i].labels.present
        for i in ids
    ]
    assert len(ids) == 30
    assert 0 < sum(fits) < 30
    assert fits == sorted(fits, reverse=True)
    qtbot.keyClicks(field, "bagpipes")
    assert not trained.library.model.ids
    assert "No tag or text matches “bagpipes”" in trained.library.search.problems.text()


def test_the_taggram_leads_to_where_a_tag_is_strongest(qtbot, trained, medley):
    strips = trained.panes.browse.taggram.strips
    row = [strip.name for strip in strips.strips].index("flute")
    QTest.mouseClick(strips, LEFT, PLAIN, strips.row_area(row).topLeft().toPoint() + QPoint(9, 5))
    player = trained.session.player
    assert player.playing
    assert medley[0] <= np.mean(player.range_s) <= medley[1]
    picture = trained.panes.viewer.spectrogram
    above = picture.mapToGlobal(picture.mapFromScene(picture.view.mapViewToScene(QPointF(10, 0))))
    assert strips.mapToGlobal(QPoint(round(strips.x_of(10)), 0)).x() == pytest.approx(
        above.x(), abs=2
    )


def test_a_search_leads_to_the_passage_where_it_holds_best(qtbot, trained, medley):
    player, pane = trained.session.player, trained.library
    qtbot.keyClicks(pane.filter, "flutes, length>20\r")
    settle(qtbot, trained)
    assert medley[0] - 3 <= player.position_s < medley[1] - 2
    best_s = player.position_s
    pane.filter.setText("no flute, length>20")
    click_row(pane.table, 0)
    settle(qtbot, trained)
    assert abs(player.position_s - best_s) > 2
    assert not player.playing
    pane.filter.setText("flute, length>20")
    qtbot.keyClick(pane.table, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: player.playing)
    assert best_s <= player.position_s < medley[1]


def test_the_taggram_lists_one_category_and_keeps_names_off_the_heat_map(qtbot, trained, medley):
    taggram = trained.panes.browse.taggram
    strips = taggram.strips
    assert strips.row_area(0).height() > strips.fontMetrics().height() + 8
    assert len(strips.strips) == len(trained.session.tagger.labels)
    choose(taggram.category, "Mood")
    assert {strip.name for strip in strips.strips} == {"calm", "lively"}


def test_each_section_shows_the_tags_heard_in_it(qtbot, trained, medley):
    trained.commands["show_sections"].trigger()
    settle(qtbot, trained)
    editor = trained.session.sections
    while len(editor.sections) > 1:
        editor.choose(1)
        editor.merge()
    for at_s in medley:
        editor.split(at_s)
    tags = [row[-1] for row in trained.panes.browse.structure.table.sheet_model.sheet.rows]
    assert ["flute" in each for each in tags] == [False, True, False]


def test_a_passage_is_dragged_tagged_and_trained_on(qtbot, trained, medley):
    taggram, session = trained.panes.browse.taggram, trained.session
    start, end = (QPoint(round(taggram.strips.x_of(s)), 10) for s in medley)
    QTest.mousePress(taggram.strips, LEFT, PLAIN, start)
    QTest.mouseMove(taggram.strips, end)
    QTest.mouseRelease(taggram.strips, LEFT, PLAIN, end)
    assert session.player.range_s == pytest.approx(medley, abs=0.2)
    qtbot.keyClicks(taggram.entry, "solo")
    qtbot.keyClick(taggram.entry, Qt.Key.Key_Return)
    settle(qtbot, trained)
    assert taggram.strips.strips[0].name == "solo"

    choose(trained.top_bar.models, "starter-music")
    settle(qtbot, trained)
    click_button(trained.panes.tags, "Retrain")
    settle(qtbot, trained)
    assert [entry.name for entry in session.tagger.entries][-2:] == [
        "starter-music",
        "starter-music, corrected",
    ]
    assert "solo" in session.tagger.labels


def test_more_like_this_the_queue_and_retraining_an_own_model(qtbot, trained, medley):
    library = trained.session.library
    click_button(trained.panes.tags, "What to Label")
    settle(qtbot, trained)
    assert cells(trained.library.table, TITLE) == ["medley.wav"]
    click(trained.library.show_all)
    click_row(trained.library.table, 3)
    example = library.current
    press(trained, "Ctrl+K")
    settle(qtbot, trained)
    shared = [
        len(library.recordings[i].labels.present ^ example.labels.present)
        for i in trained.library.model.ids
    ]
    assert trained.library.model.ids[0] == example.id
    assert np.mean(shared[1:6]) < np.mean(shared[-5:])
    library.add_labels("mine", [])
    press(trained, "Ctrl+Shift+T")
    settle(qtbot, trained)
    assert "mine" in trained.session.tagger.labels
    assert trained.session.tagger.model.settings["words"] == 32


def test_the_map_plays_and_lassoes_and_the_chroma_tab_fills_tempo_and_key(qtbot, trained):
    chart, library = trained.panes.browse.map, trained.session.library
    trained.panes.browse.setCurrentWidget(chart)
    settle(qtbot, trained)
    qtbot.wait(50)
    click_plot(chart.canvas, chart.view, *chart.places[7])
    assert library.selection == [chart.ids[7]]
    assert library.current.display_name in chart.hint.text()
    qtbot.waitUntil(lambda: trained.session.player.playing)
    choose(chart.colour_by, FLUTE)
    chart.view.encircled.emit(np.array([(-1, -1), (0.5, -1), (0.5, 2), (-1, 2), (-1, -1)]))
    assert (
        set(library.selection)
        == set(chart.ids[chart.places[:, 0] < 0.5])
        == set(trained.library.model.ids)
    )

    trained.panes.browse.setCurrentWidget(trained.panes.browse.chroma)
    settle(qtbot, trained)
    assert [strip.margin_text for strip in trained.panes.browse.chroma.strips.strips][::11] == [
        "B",
        "C",
    ]
    assert library.current.key.endswith(("major", "minor"))


def test_groups_of_a_catalogue_and_two_models_are_compared(qtbot, trained, tmp_path):
    known = list(trained.session.library.recordings.values())
    rows = [f"{r.path.stem}.mp3;{'Wind' if FLUTE in r.labels.present else 'Other'}" for r in known]
    (tmp_path / "a.csv").write_text(
        "\n".join(["My catalogue", "File;Ensemble", *rows, "lost.wav;Wind"])
    )
    trained.session.importer.import_catalogue(tmp_path / "a.csv")
    settle(qtbot, trained)
    assert "Line 33: “lost.wav” was not found" in banners(trained)
    trained.panes.browse.setCurrentWidget(pane := trained.panes.browse.compare)
    choose(pane.what, "By Ensemble")
    settle(qtbot, trained)
    sheet, has_flute = (
        pane.table.sheet_model.sheet,
        np.array([FLUTE in r.labels.present for r in known]),
    )
    column, wind = sheet.header.index("flute"), [row[0] for row in sheet.rows].index("Wind")
    assert sheet.rows[wind][column] == pytest.approx(scores_of(trained, FLUTE)[has_flute].mean())
    click_row(pane.table, wind, column)
    assert len(trained.library.model.ids) == has_flute.sum()
    choose(pane.what, "This recording, also by Synthetic scenes")
    settle(qtbot, trained)
    assert [name[:16] for name in cells(pane.table, 0)] == ["Synthetic music:", "Synthetic scenes"]


def test_genres_come_from_the_files_own_tags_undoably(qtbot, window, tmp_path):
    for name, genre in (("a", "Jazz; Pop/Rock"), ("b", "JAZZ"), ("c", "Other")):
        encode(tmp_path / f"{name}.mp3", sine(440, 1, 44100), 44100, tags={"genre": genre})
    drop(qtbot, window, tmp_path)
    window.commands["import_genres"].trigger()
    settle(qtbot, window)
    assert cells(window.library.table, LABELS) == [
        "genre: Jazz; genre: Pop/Rock",
        "genre: Jazz",
        "",
    ]
    window.commands["undo"].trigger()
    assert not any(cells(window.library.table, LABELS))


def test_the_listed_recordings_are_exported_in_their_order(qtbot, trained, tmp_path):
    trained.library.filter.setText('flute "piece 0"')
    exporter, ids, expected = (
        trained.session.exporter,
        trained.library.model.ids,
        scores_of(trained, FLUTE),
    )
    for layout in ("long", "wide"):
        exporter.export_tags(ids, layout, claim_output(tmp_path / layout, "tags"))
    exporter.export_tag_files(ids, tmp_path / "jams")
    exporter.export_playlist(ids, claim_output(tmp_path / "a.m3u", "test"))
    settle(qtbot, trained)
    long, wide = (
        list(csv.DictReader((tmp_path / n).read_text("utf-8-sig").splitlines()))
        for n in ("long", "wide")
    )
    assert [float(row[FLUTE]) for row in wide] == pytest.approx(expected, abs=1e-5)
    assert [row["probability"] for row in long if row["label"] == FLUTE] == [
        row[FLUTE] for row in wide
    ]
    assert (tmp_path / "a.m3u").read_text().splitlines()[2::2] == [row["file"] for row in wide]
    first = trained.session.library.recordings[ids[0]].path
    people, model = jams.load(str(tmp_path / "jams" / f"{first.stem}.jams")).annotations
    assert people.annotation_metadata.data_source == "labels.csv"
    assert {tag.value: tag.confidence for tag in people.data}[FLUTE] == 1
    for tag in model.data:
        assert tag.confidence == pytest.approx(float(wide[0][tag.value]))


def test_the_dialog_downloads_on_request_and_explains_a_failure(
    qtbot, window, tiny, server, tmp_path
):
    drop(qtbot, window, write_wav(tmp_path / "a.wav", sine(2500, 3)))
    window.session.context.models_wanted.emit("yamnet")
    dialog = window.findChild(ReadyDialog)
    assert "Apache 2.0" in dialog.text.text()
    assert "127.0.0.1" in dialog.state.text()
    assert not server.asked
    server.fault = "corrupt"
    click_button(dialog, "Download")
    settle(qtbot, window)
    assert "checksum" in dialog.problem.text()
    server.fault = ""
    click_button(dialog, "Download")
    settle(qtbot, window)
    click_button(dialog, "Use")
    settle(qtbot, window)
    assert cells(window.library.table, TAGS) == ["2 to 3 kHz"]
    window.session.downloads.uninstall("yamnet")
    drop(qtbot, window, write_wav(tmp_path / "b.wav", sine(500, 3)))
    assert "yamnet is not installed" in banners(window)


def test_a_scene_sample_goes_from_download_to_lives_model_in_one_step(
    qtbot, window, server, monkeypatch
):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, hz in (("bus", 100), ("park", 3000), ("office", 700)):
            for number in range(1, 5):
                with archive.open(f"scenes_stereo/{name}{number:02}.wav", "w") as member:
                    soundfile.write(
                        wav := io.BytesIO(),
                        sine(hz + number, 4) + hiss(4, seed=number),
                        16000,
                        format="WAV",
                    )
                    member.write(wav.getvalue())
    download = server.offer("scenes_stereo.zip", content.getvalue())
    monkeypatch.setitem(SAMPLES, "dcase2013", replace(SAMPLES["dcase2013"], downloads=(download,)))
    press(window, "Ctrl+3")
    choose(window.panes.live.models[SCENE], "None")
    click_button(window.panes.live, "Download DCASE 2013…")
    click_button(window.findChild(ReadyDialog), "Download and Train")
    settle(qtbot, window)
    assert window.session.live.slots.models[SCENE].labels == ("bus", "office", "park")


def test_the_recording_in_view_is_heard_once(qtbot, open_window, tmp_path, monkeypatch):
    heard, tag = [], tagger.tag_recordings

    def spy(project, model_id, model, wanted, progress):
        heard.extend(recording.name for recording in wanted)
        tag(project, model_id, model, wanted, progress)

    window = open_window()
    drop(qtbot, window, write_wav(tmp_path / "a.wav", sine(440, 2)))
    monkeypatch.setattr(tagger, "tag_recordings", spy)
    window.session.tagger.choose_ready("starter-birds")
    settle(qtbot, window)
    assert heard == ["a.wav"]
    assert len(window.session.tagger.scores) == 1


def test_what_is_not_analysed_yet_is_not_painted_as_absent(qtbot, trained):
    trained.show_workspace("browse")
    trained.session.library.select(trained.library.model.ids[:1])
    settle(qtbot, trained)
    taggram, labels = trained.panes.browse.taggram, trained.session.tagger.labels
    half_s, strips = trained.session.player.info.seconds / 2, taggram.strips
    spans_s = np.array([(0, half_s), (half_s, 2 * half_s)])
    taggram._feed._arrived(Timeline(spans_s, np.zeros((1, len(labels)))))
    image, y = strips.grab().toImage(), round(strips.row_area(0).bottom()) - 5
    absent, unknown = (
        np.mean([image.pixelColor(round(strips.x_of(at_s)) + x, y).lightness() for x in range(16)])
        for at_s in (0.5 * half_s, 1.5 * half_s)
    )
    assert unknown > absent + 100
    assert taggram.hint.text().startswith("Analysed up to 0:0")
    taggram._feed._arrived(Timeline(spans_s, np.zeros((2, len(labels)))))
    assert taggram.hint.text().startswith("Yellow")
