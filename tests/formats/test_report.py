import re
from xml.etree import ElementTree

import numpy as np

from tagstudio.evaluation.summary import summarise
from tagstudio.formats.report import write_report
from tests.support import evaluation_of


def test_the_report_stands_alone_and_keeps_text_as_text(tmp_path):
    rng = np.random.default_rng(0)
    truth = rng.random((40, 2)) < 0.5
    summaries = [
        summarise(
            evaluation_of(
                truth,
                rng.random((40, 2)),
                labels=("<script>x</script>", "鳥"),
                settings={"words": words},
                seed=7,
            )
        )
        for words in (10, 1000)
    ]
    write_report(tmp_path / "r.html", summaries)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert not re.search("<script|src=|href=", page)
    for stated in (
        "&lt;script&gt;",
        "鳥",
        "A test split.",
        "words=1000",
        "<dd>7</dd>",
        "Frequency only",
        "paired jackknife test over 40 held-out recordings",
    ):
        assert stated in page
    plots = [ElementTree.fromstring(svg)[0].text for svg in re.findall("<svg.*?</svg>", page)]
    assert plots == [
        "ROC",
        "Precision and recall",
        "Calibration",
        "Effect of words",
        "AUC of each label",
    ]
