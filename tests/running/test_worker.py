from functools import partial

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
