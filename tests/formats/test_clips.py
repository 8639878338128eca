from datetime import datetime

import numpy as np
import pytest
import soundfile

from tagstudio.audio.identity import audio_id
from tagstudio.errors import Cancelled
from tagstudio.formats.clips import Clip, export_clips, source_id
from tagstudio.formats.recorders import read_recorder
from tagstudio.progress import Progress
from tagstudio.segments import Segment

RATE_HZ = 96_000


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "POND_20231231_235959.wav"
    soundfile.write(path, np.random.default_rng(0).uniform(-1, 1, (3 * RATE_HZ, 2)), RATE_HZ)
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "clips"


@pytest.mark.parametrize(("subtype", "peak"), [("PCM_16", 1), ("PCM_24", 1), ("FLOAT", 8)])
def test_a_clip_holds_the_very_samples(source, out, subtype, peak):
    soundfile.write(source, soundfile.read(source)[0] * peak, RATE_HZ, subtype)
    clips = [Clip(source, Segment(0.75, 2.9, label="wren"), None)]
    (path,), failures = export_clips(out, clips, padding_s=0.25)
    samples, rate_hz = soundfile.read(path)
    assert (failures, rate_hz, soundfile.info(path).subtype) == ([], RATE_HZ, subtype)
    assert path == out / "wren" / "POND_20231231_235959_00000.500s.wav"
    np.testing.assert_array_equal(samples, soundfile.read(source)[0][RATE_HZ // 2 :])


def test_a_box_on_one_channel_gives_that_channel(source, out):
    (path,), _ = export_clips(out, [Clip(source, Segment(0, 1, channel=1), None)])
    np.testing.assert_array_equal(soundfile.read(path)[0], soundfile.read(source)[0][:RATE_HZ, 1])


def test_a_clip_after_midnight_has_the_next_date(source, out):
    started = read_recorder(source).started
    (path,), _ = export_clips(out, [Clip(source, Segment(2.25, 2.5), started)])
    assert path == out / "unlabelled" / "POND_20240101_000001_250.wav"
    assert read_recorder(path).started == datetime(2024, 1, 1, 0, 0, 1, 250_000)


def test_every_label_has_its_own_legal_folder(source, out):
    labels = [
        "../up",
        "a/b",
        "a\\b",
        "..",
        "CON",
        "nul.x",
        "Wren",
        "wren",
        "end. ",
        "?",
        "鳥" * 200,
    ]
    paths, failures = export_clips(
        out, [Clip(source, Segment(0, 0.01, label=x), None) for x in labels]
    )
    assert failures == []
    assert {path.resolve().parent.parent for path in paths} == {out.resolve()}
    assert [path.parent.name for path in paths] == [
        *("_up", "a_b", "a_b (2)", "_", "_CON", "_nul.x", "Wren", "wren (2)", "end", "_ (2)"),
        "鳥" * 40,
    ]


def test_nothing_is_overwritten(source, out):
    clip = Clip(source, Segment(0, 0.01), None)
    (first,), _ = export_clips(out, [clip])
    first.write_text("mine")
    paths, _ = export_clips(out, [clip, clip])
    assert first.read_text() == "mine"
    assert [path.stem for path in paths] == [f"{first.stem} (2)", f"{first.stem} (3)"]


def test_failures_are_named_and_the_rest_is_written(source, out):
    segments = [Segment(0, 1, channel=2), Segment(1, 1), Segment(2, 2.5), Segment(9, 10)]
    clips = [Clip(source, segment, None) for segment in segments]
    paths, failures = export_clips(out, [*clips, Clip(out / "gone.wav", segments[2], None)])
    assert list(out.glob("*/*")) == paths
    assert len(paths) == 1
    causes = ["channel that the file lacks", "no length", "beyond the end", "Not found"]
    assert all(cause in str(failure) for cause, failure in zip(causes, failures, strict=True))


def test_cancelling_leaves_no_partial_clip(source, out):
    with pytest.raises(Cancelled):
        export_clips(
            out, [Clip(source, Segment(0, 3), None)], progress=Progress(is_cancelled=out.exists)
        )
    assert list(out.glob("*/*")) == []


def test_a_clip_names_its_source_and_so_does_a_clip_of_it(source, out):
    (clip,), _ = export_clips(out, [Clip(source, Segment(1, 2))])
    (again,), _ = export_clips(out, [Clip(clip, Segment(0, 0.5))])
    with soundfile.SoundFile(clip) as file:
        assert file.comment.startswith(f"Cut from {source.name} at 1.000 s")
    assert (source_id(source), source_id(clip)) == ("", audio_id(source)[:16])
    assert source_id(again) == source_id(clip)


def test_a_clip_of_a_time_expanded_recording_is_named_for_its_real_time(tmp_path, out):
    soundfile.write(path := tmp_path / "a.wav", np.full(240_000, 0.1), 8000)
    fields = b"GUANO|Version:1.0\nTE:10\n"
    data = path.read_bytes()[8:] + b"guan" + len(fields).to_bytes(4, "little") + fields
    path.write_bytes(b"RIFF" + len(data).to_bytes(4, "little") + data)
    (clip,), _ = export_clips(out, [Clip(path, Segment(2, 2.5), datetime(2024, 5, 1))])
    assert clip.name == "a_20240501_000002_000.wav"
