import os
import sys

import numpy as np
import pytest

from benchmarks import kills
from tests.support import hiss, write_wav


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    kills.prepare(path := tmp_path_factory.mktemp("kills"))
    return path


@pytest.mark.parametrize("kind", kills.KINDS)
def test_a_killed_window_has_kept_all_that_it_showed_as_done(folder, kind):
    number = kills.KINDS.index(kind)
    assert kills.trial(folder, kind, np.random.default_rng(number).uniform(0, 0.5), number) >= 1


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of files")
def test_a_full_disk_is_named_and_the_good_file_stays(folder, tmp_path):
    import resource
    import subprocess

    files = [write_wav(tmp_path / f"{n}.wav", hiss(1, seed=n)) for n in range(12)]
    (out := tmp_path / "tags.csv").write_text("good")
    command = [
        sys.executable,
        "-m",
        "tagstudio",
        "predict",
        folder / "model.tsmodel",
        *files,
        "--out",
        out,
        "--overwrite",
    ]
    full = subprocess.run(
        command,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)),
    )
    assert (full.returncode, out.read_text()) == (1, "good")
    assert "tags.csv: Could not be written: File too large" in full.stderr
    subprocess.run([*command, "--resume"], check=True)
    assert out.read_text() == subprocess.check_output(command[:-3], text=True)
