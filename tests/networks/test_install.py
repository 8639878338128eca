import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from tagstudio.errors import Cancelled, DownloadError, FileError, NotInstalledError
from tagstudio.formats.datasets import read_dataset
from tagstudio.models.catalogue import ready_model
from tagstudio.models.model_file import load_model, save_model
from tagstudio.networks.install import install, uninstall
from tagstudio.pipeline.predict import predict
from tagstudio.pipeline.train import Plan, train
from tagstudio.progress import Progress
from tagstudio.workflows.samples import SAMPLES, get_sample
from tests.downloading import Server
from tests.support import QUICK, sine, write_wav


def test_nothing_is_downloaded_until_asked_and_then_it_is_a_model(tiny, server, tmp_path):
    with pytest.raises(NotInstalledError, match="tagstudio models install yamnet"):
        ready_model("yamnet")
    assert not server.asked
    steps = []
    install(tiny, progress=Progress(steps.append))
    assert any("Downloading from 127.0.0.1" in s.stage and s.fraction > 0.9 for s in steps)
    model = ready_model("yamnet")
    (heard,) = predict(model, [write_wav(tmp_path / "a.wav", sine(2500, 3.5))])
    assert len(heard.spans) == 4
    assert model.labels[heard.pooled.argmax()] == "2 to 3 kHz"


@pytest.mark.parametrize(
    ("fault", "cause"), [("empty", "cut off"), ("corrupt", "checksum"), (404, "answered 404")]
)
def test_a_failed_download_says_what_to_do_and_leaves_nothing(tiny, server, fault, cause):
    server.fault = fault
    with pytest.raises(DownloadError, match=f"{cause}.*again.*elsewhere"):
        install(tiny)
    assert not list(tiny.folder.parent.iterdir())


def test_offline_and_cancelled(tiny):
    with pytest.raises(Cancelled):
        install(tiny, progress=Progress(is_cancelled=lambda: True))
    closed = Server()
    closed.close()
    with pytest.raises(DownloadError, match="cannot be reached"):
        install(replace(tiny, download=closed.offer("a", b"a")))
    assert not tiny.installed


def test_a_wrong_file_leaves_what_was_installed(tiny, tmp_path):
    install(tiny, tmp_path / "tiny.npy")
    np.save(tmp_path / "wide.npy", np.ones((8, 9)))
    (tmp_path / "text.npy").write_text("hello")
    for name, cause in (("wide", "other shapes"), ("text", "Not yamnet"), ("none", "Not found")):
        with pytest.raises(FileError, match=cause):
            install(tiny, tmp_path / f"{name}.npy")
    assert tiny.outputs(np.ones(10)).shape == (1, 8)


@pytest.mark.parametrize(
    "plan", [Plan("auto"), QUICK, Plan("cba", QUICK.changes), Plan("miml-mlp")]
)
def test_any_recipe_takes_a_network_and_then_needs_it(tiny, tmp_path, scenes_table, plan):
    install(tiny, tmp_path / "tiny.npy")
    dataset = read_dataset(scenes_table)
    dataset = replace(dataset, examples=dataset.examples[:16])
    save_model(train(dataset, replace(plan, networks=("yamnet",))).model, tmp_path / "a.tsmodel")
    model, path = load_model(tmp_path / "a.tsmodel"), dataset.examples[0].path
    assert model.method == f"{plan.recipe}+yamnet"
    (before,) = predict(model, [path])
    np.save(tmp_path / "other.npy", np.eye(8, dtype=np.float32)[::-1])
    install(tiny, tmp_path / "other.npy")
    (after,) = predict(model, [path])
    assert np.abs(np.log(before.pooled / after.pooled)).max() > 0.1
    uninstall(tiny)
    with pytest.raises(NotInstalledError):
        predict(load_model(tmp_path / "a.tsmodel"), [path])


def test_the_embeddings_recipe_learns_from_one_network_alone(tiny, tmp_path, scenes_table):
    dataset = read_dataset(scenes_table)
    taught, plan = replace(dataset, examples=dataset.examples[:16]), Plan("embeddings")
    with pytest.raises(NotInstalledError, match="models install yamnet"):
        train(taught, plan)
    install(tiny, tmp_path / "tiny.npy")
    save_model(train(taught, replace(plan, networks=("yamnet",))).model, tmp_path / "a.tsmodel")
    model, held = load_model(tmp_path / "a.tsmodel"), dataset.examples[16:24]
    assert (model.method, len(model.streams)) == ("embeddings+yamnet", 1)
    named = [{model.labels[heard.pooled.argmax()]} for heard in predict(model, held)]
    assert (
        sum(name == e.labels.present for name, e in zip(named, held, strict=True)) > len(held) / 2
    )
    assert Plan("embeddings", networks=("birdnet",)).settings["network"] == "birdnet"


def test_a_sample_is_unpacked_inside_its_folder_and_fetched_once(server):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("scenes/bus01.wav", "a")
        archive.writestr("../../out.wav", "b")
    sample = replace(SAMPLES["dcase2013"], downloads=(server.offer("a.zip", content.getvalue()),))
    assert sorted(path.name for path in get_sample(sample).iterdir()) == ["bus01.wav", "out.wav"]
    assert get_sample(sample) == sample.folder
    assert len(server.asked) == 1
