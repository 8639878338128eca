"""Twelve faults that users report of other tools. Each has a test here, or names the one it has."""

import csv
import struct
import tracemalloc

import numpy as np
import pytest
from click.testing import CliRunner

from tagstudio.audio.decode import open_audio
from tagstudio.cli.main import cli
from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.annotations.files import FORMATS, read_annotations
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.model_file import save_model
from tagstudio.pipeline.predict import predict
from tagstudio.progress import SILENT
from tagstudio.project import recordings, results
from tagstudio.project.store import Project
from tagstudio.segments import Segment
from tagstudio.spectra.mosaic import assemble
from tagstudio.spectra.tiles import TileCache, TileSource, compute_tile
from tagstudio.workflows.adding import add_paths
from tagstudio.workflows.tagging import tag_recordings
from tests.support import sine


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


def test_1_the_end_of_a_4_gb_wav_at_192_khz_is_shown_in_little_memory(tmp_path):
    size, tone = 2**32 - 1000, (sine(40_000, 1, 192_000) * 32767).astype("<i2").tobytes()
    with (path := tmp_path / "a.wav").open("wb") as file:
        fields = (b"RIFF", size + 36, b"WAVEfmt ", 16, 1, 1, 192_000, 384_000, 2, 16, b"data", size)
        file.write(struct.pack("<4sI8sIHHIIHH4sI", *fields))
        file.seek(44 + size - len(tone))  # the gap takes no room on disk
        file.write(tone)
    tracemalloc.start()
    with open_audio(path) as reader:
        cache, frames = TileCache(), reader.info.frames
        view = (cache, TileSource(path, None, 512, 0), frames - 96_000, frames, 500)
        for key in assemble(*view).missing:
            cache.put(key, compute_tile(reader, key, SILENT.check))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    path.unlink()
    assert frames == size // 2
    assert assemble(*view).steps.mean(axis=1).argmax() == round(40_000 / 192_000 * 512)
    assert peak < 100e6


def test_5_an_own_export_is_read_again_after_a_bulk_edit_in_a_spreadsheet(tmp_path):
    segments = tuple(Segment(n, n + 0.5, 1000, 2000, "=old") for n in range(3))
    FORMATS["csv"].write(path := tmp_path / "a.csv", [Annotated("a.wav", segments)])
    header, *rows = csv.reader(path.read_text().replace("'=old", "Möwe").splitlines())
    edited = [
        header,
        *([row[0], *(cell.replace(".", ",") for cell in row[1:])] for row in rows[::-1]),
    ]
    with path.open("w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=";").writerows(edited)
    assert [(s.end_s, s.label) for s in read_annotations(path)[0].segments] == [
        (n + 0.5, "Möwe") for n in (2, 1, 0)
    ]


def test_9_batch_single_file_window_and_command_line_agree(
    music_table, music_model, tmp_path, monkeypatch
):
    examples = read_dataset(music_table).examples[:6]
    batch = np.array([result.pooled for result in predict(music_model, examples)])
    monkeypatch.setenv("TAGSTUDIO_HOME", str(tmp_path / "no cache"))
    np.testing.assert_allclose(
        next(predict(music_model, examples[3:4])).pooled, batch[3], atol=1e-6
    )
    with Project(tmp_path / "a.tagstudio") as project:
        add_paths(project, [example.path for example in examples])
        model_id = results.add_model(project, "a", music_model)
        tag_recordings(project, model_id, music_model, recordings.list_recordings(project, 1))
        np.testing.assert_allclose(
            results.read_predictions(project, model_id, batch.shape[1], 1).matrix, batch, atol=1e-6
        )
    save_model(music_model, tmp_path / "a.tsmodel")
    rows = csv.DictReader(
        run("predict", tmp_path / "a.tsmodel", examples[3].path, "--all").stdout.splitlines()
    )
    assert {row["label"]: float(row["probability"]) for row in rows} == pytest.approx(
        dict(zip(music_model.labels, batch[3], strict=True)), abs=1e-5
    )


# 2. formats/test_annotations_writing: raven_times_count_recordings_without_rows;
#    formats/test_clips: a_clip_after_midnight_has_the_next_date
# 3. audio/test_decode: any_read_is_in_time_with_the_original, variable_rate_mp3_without_a_header;
#    audio/test_playback: a_box_plays_slowed_and_without_other_bands
# 4. audio/test_odd_files: nothing_in_a_folder_stops_its_import; ui/test_resilience: a_table_with
# 6. ui/test_library: labels_are_edited_for_many_and_undone_one_step_at_a_time;
#    ui/test_resilience: closing_during_every_kind_of_job_is_clean
# 7. released/test_released_files; models/test_model_file: the_manifest_states_settings_by_value
# 8. audio/test_odd_files: the_same_sound_gets_the_same_tags_at_any_rate_and_channel_count
# 10. ui/test_live: each_fault_is_explained; live/test_listening: a_real_microphone_hears_a_song
# 11. spectra/test_tiles: tiles_join_into_one_stft, automatic_contrast_follows_a_quiet_recording
# 12. models/test_starters: a_strange_sound_is_flagged; ui/test_resilience: an_unexpected_error
