import tracemalloc
from functools import partial

import numpy as np
import psutil
import pytest

from tagstudio.dataset import Dataset
from tagstudio.errors import Cancelled, DataError, TagStudioError
from tagstudio.formats.datasets import read_dataset
from tagstudio.parts import digest
from tagstudio.pipeline.evaluate import cross_validate
from tagstudio.pipeline.train import train
from tagstudio.progress import SILENT, Progress
from tagstudio.running.worker import Worker
from tests.running import jobs
from tests.support import QUICK


def test_the_worker_outlives_errors_cancelling_and_being_killed(music_table, music_model):
    worker, music = Worker(), read_dataset(music_table)
    slow = partial(cross_validate, music, QUICK)
    with pytest.raises(DataError, match="No recording has a label"):
        worker.run(partial(train, Dataset("empty", ()), QUICK), progress=SILENT)
    with pytest.raises(Cancelled):
        worker.run(slow, progress=Progress((events := []).append, lambda: bool(events)))
    assert worker.pid is None
    with pytest.raises(TagStudioError, match="ended unexpectedly"):
        worker.run(
            slow, progress=Progress(lambda _: worker.pid and psutil.Process(worker.pid).kill())
        )
    trained = worker.run(partial(train, music, QUICK), progress=SILENT)
    worker.close()
    assert digest(trained.model) == digest(music_model)


def test_arrays_of_any_layout_go_to_the_worker_and_back_without_a_copy_on_the_way():
    large, worker = np.arange(4_000_000.0).reshape(2000, -1), Worker()
    fixed = np.arange(5)
    fixed.flags.writeable = False
    arrays = [large, large[:9, :9].T.copy().T, large[::500, ::7], large[:0], fixed]
    tracemalloc.start()
    returned = worker.run(partial(jobs.given, arrays), SILENT)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    worker.close()
    for one, other in zip(arrays, returned, strict=True):
        np.testing.assert_array_equal(one, other, strict=True)
        assert one.flags.writeable == other.flags.writeable
    assert peak_bytes < 1.2 * large.nbytes  # which is what came back
