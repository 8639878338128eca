from dataclasses import replace

import numpy as np
import pytest

from tagstudio.models.catalogue import ready_model
from tests.support import hiss, sine


@pytest.fixture(scope="module")
def embedding():
    return ready_model("starter-scenes").front_end


def test_it_does_not_depend_on_gain(embedding):
    samples = (hiss(2) + sine(700, 2) / 20).astype("f4")
    loud, faint = (embedding.frames(samples * gain) for gain in (1, 1e-3))
    assert loud.std() > 0.1
    np.testing.assert_allclose(faint, loud, atol=0.01)


@pytest.mark.parametrize(("level", "above_db"), [(0.1, 30), (0.01, 10), (0.001, 0)])
def test_a_last_value_can_say_how_far_the_level_is_above_quiet(embedding, level, above_db):
    samples = level * np.random.default_rng(0).standard_normal(16_000, np.float32)
    values = replace(embedding, quiet_db=-50.0).frames(samples)
    np.testing.assert_array_equal(values[:, :-1], embedding.frames(samples))
    assert values[0, -1] == pytest.approx(above_db, abs=0.2)


@pytest.mark.parametrize("count", [1, 300, 80_000])
def test_any_length_of_silence_gives_one_finite_row(embedding, count):
    values = embedding.frames(np.zeros(count, "f4"))
    assert (len(values), values.dtype) == (1, np.float32)
    assert np.isfinite(values).all()
