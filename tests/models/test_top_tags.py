from types import SimpleNamespace

import numpy as np

from tagstudio.models.top_tags import telling_order


def test_an_instrument_that_enters_late_is_not_crowded_out_by_steady_tags():
    labels = [*(f"mood: {n}" for n in range(20)), "instrument: Harp", "instrument: Flute"]
    model = SimpleNamespace(labels=labels, thresholds=np.full(22, 0.3), has_style_tags=False)
    by_window = np.tile([*[0.9] * 20, 0.4, 0.02], (60, 1))
    by_window[50:54, -1] = 0.5
    order = telling_order(model, by_window, distinctive=False)
    assert sorted(order) == list(range(22))
    assert [labels[index] for index in order[:2]] == ["mood: 0", "instrument: Flute"]
