from dataclasses import replace

import numpy as np

from tagstudio.audio.decode import open_audio
from tagstudio.formats.annotations.files import read_annotations
from tagstudio.pipeline.examples import ExampleBox, make_searches
from tagstudio.progress import SILENT
from tagstudio.search.candidates import join
from tagstudio.search.learn import YES, learn
from tagstudio.search.scan import scan


def test_saying_yes_to_the_best_matches_lets_no_others_through(real_data):
    boxes = list(read_annotations(real_data / "finch" / "events.csv")[0].segments)
    path = real_data / "finch" / "finch-1.flac"
    examples = [ExampleBox(path, replace(b, extra={})) for b in boxes if b.label == boxes[-1].label]
    (search,) = make_searches(examples[:5], "", SILENT)
    with open_audio(path) as reader:
        pool = join(list(scan(search, reader))).best()
    answers = np.where(np.arange(len(pool)) < 3, YES, 0)
    taught = learn(search, pool, answers)
    before, after = ((s.rescore(pool).scores >= s.threshold).sum() for s in (search, taught))
    assert 3 <= after <= before
