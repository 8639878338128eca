import io
import json

import numpy as np
import pytest
import soundfile

from tagstudio.errors import FileError
from tagstudio.models.model_file import load_model, save_model
from tagstudio.models.saved_search import search_model
from tagstudio.pipeline.examples import ExampleBox, make_searches
from tagstudio.pipeline.listen import warm_up
from tagstudio.pipeline.predict import detect, predict, score_samples
from tagstudio.progress import SILENT
from tests.models.test_hostile_models import members, pack, places, refused_or_working
from tests.support import hiss, write_wav
from tests.sweeps import sweep_box, write_sweeps

UPS = [0.5, 1.5, 2.96, 10]


@pytest.fixture(scope="module")
def audio(tmp_path_factory):
    folder = tmp_path_factory.mktemp("Heron Pond")
    return write_sweeps(folder / "secret nest 20240501.wav", UPS, [7], seconds=12)


@pytest.fixture(scope="module")
def saved(audio):
    searches = make_searches([ExampleBox(audio, sweep_box(at)) for at in UPS[:2]], "", SILENT)
    save_model(search_model(searches), path := audio.with_name("up.tsmodel"))
    return path


def test_the_file_names_no_recording_or_place(saved):
    assert not any(word in saved.read_bytes() for word in (b"Heron", b"nest", b"2024", b".wav"))


def test_windows_hold_the_matches_whose_middles_they_hold(saved, audio):
    (result,) = predict(model := load_model(saved), [audio])
    assert (result.by_window[:, 0] >= model.thresholds).tolist() == [True, True, False, True]


def test_a_scan_gives_tight_boxes_and_a_few_near_misses(saved, audio):
    (found,) = detect(model := load_model(saved), [audio], 0, "", SILENT)
    matches = [each for each in found if each.probability >= model.thresholds[0]]
    assert [each.start_s for each in matches] == pytest.approx(UPS, abs=0.03)
    assert all(each.band_hz == pytest.approx((2000, 4000), rel=0.2) for each in matches)
    assert 0 < len(found) - len(matches) <= 15


def test_live_audio_is_scored(saved, audio):
    warm_up(model := load_model(saved))
    samples = soundfile.read(audio, dtype="float32")[0].reshape(4, 1, -1)
    assert score_samples(model, samples[3], 16000)[0] >= model.thresholds
    assert score_samples(model, samples[2], 16000)[0] < model.thresholds


def test_live_a_call_counts_only_while_it_is_recent(saved, audio):
    model, samples = load_model(saved), soundfile.read(audio, dtype="float32")[0][None]
    ends = (samples[:, : round(end_s * 16000)] for end_s in (6, 9.5, 10.8))
    scores = [score_samples(model, each, 16000, live=True)[0][0] for each in ends]
    assert (np.array(scores) >= model.thresholds).tolist() == [False, False, True]


def test_audio_that_holds_only_the_bottom_of_its_band_is_not_searched(saved, tmp_path):
    (outcome,) = predict(load_model(saved), [write_wav(tmp_path / "a.wav", hiss(2, 4800), 4800)])
    assert "Nyquist" in outcome.cause


def test_audio_below_its_band_is_not_reported_as_searched(saved, tmp_path):
    slow = write_wav(tmp_path / "slow.wav", hiss(2, 3000), 3000)
    for (outcome,) in (
        predict(model := load_model(saved), [slow]),
        detect(model, [slow], 0, "", SILENT),
    ):
        assert isinstance(outcome, FileError)
        assert 'example "up" 1 is above 1500 Hz' in outcome.cause


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_every_edited_value_is_refused_or_harmless(saved, tmp_path):
    files, edited = members(saved), tmp_path / "edited.tsmodel"
    manifest = json.loads(files["manifest.json"])
    for node, key in list(places(manifest["content"]["front_end"])):
        own = node[key]
        numbers = (0, -1, 1e-30, 1e30, 10**6, float("nan")) if isinstance(own, int | float) else ()
        for node[key] in (*numbers, "x", []):
            pack(edited, files | {"manifest.json": json.dumps(manifest)})
            assert refused_or_working(edited), (key, node[key])
        node[key] = own
    for name in files.keys() - {"manifest.json"}:
        array = np.load(io.BytesIO(files[name]))
        for changed in (array[:0], array[None], array[..., :1], array * np.nan):
            np.save(data := io.BytesIO(), changed)
            assert refused_or_working(pack(edited, files | {name: data.getvalue()})), name
