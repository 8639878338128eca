import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tagstudio.formats.datasets import read_dataset
from tagstudio.networks.install import NETWORKS
from tagstudio.pipeline.train import train
from tagstudio.running import runner
from tagstudio.workflows.demo_audio import write_collection
from tests.downloading import Server, tiny_network
from tests.speaker import Speaker
from tests.support import QUICK

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the test processes share the cores
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=30,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _home_for_shared_fixtures(tmp_path_factory):
    os.environ["TAGSTUDIO_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test has its own settings, default project and cache."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("TAGSTUDIO_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("TAGSTUDIO_TEST_DATA"):
        pytest.skip("TAGSTUDIO_TEST_DATA is not set")
    return Path(os.environ["TAGSTUDIO_TEST_DATA"]).absolute()


@pytest.fixture(scope="session")
def music_table(tmp_path_factory):
    """The label table of 30 synthetic pieces. Tests must not change the folder."""
    return write_collection(tmp_path_factory.mktemp("synthetic"), "music", 30)


@pytest.fixture(scope="session")
def scenes_table(tmp_path_factory):
    return write_collection(tmp_path_factory.mktemp("synthetic"), "scenes", 40)


@pytest.fixture(scope="session")
def birds_table(tmp_path_factory):
    return write_collection(tmp_path_factory.mktemp("synthetic"), "birds", 36)


@pytest.fixture(scope="session")
def music_model(music_table):
    return train(read_dataset(music_table), QUICK).model


@pytest.fixture
def in_process(monkeypatch):
    """No worker processes, which would not see what a test has patched."""
    monkeypatch.setattr(runner, "_is_small", lambda *_: True)


@pytest.fixture
def speaker(monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", stand_in := Speaker())
    return stand_in


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("tagstudio.downloads.RETRY_WAITS_S", (0.01, 0.01))
    yield (running := Server())
    running.close()


@pytest.fixture
def tiny(server, tmp_path, monkeypatch, in_process):
    """Takes yamnet's place, and is not installed yet. Its file is `tiny.npy` in `tmp_path`."""
    network = tiny_network(NETWORKS["yamnet"], server, tmp_path / "tiny.npy")
    monkeypatch.setitem(NETWORKS, "yamnet", network)
    return network
