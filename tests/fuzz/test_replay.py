"""The fuzzing targets without atheris: their seeds, and a few seeded mutations of each."""

import importlib
import random
from functools import partial
from itertools import islice

import pytest

from tagstudio.errors import FileError
from tests.fuzz.harness import TARGETS, clear_errors, strictly

# The later models have to be trained first.
_SEEDS, _MUTATIONS = {"models": 16}, {"models": 1, "tables": 3}


def blindly(rng, data):
    at = rng.randrange(len(data) + 1)
    return data[:at] + rng.randbytes(1) + data[at + 1 :]


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_gives_a_sound_result_or_a_clear_error(name, tmp_path, in_process):
    target, rng = importlib.import_module(f"tests.fuzz.{name}"), random.Random(0)
    for seed in islice(target.seeds(tmp_path), _SEEDS.get(name)):
        count = _MUTATIONS.get(name, 6)
        damaged = [target.mutate(seed, rng, partial(blindly, rng)) for _ in range(count)]
        for data in (seed, *damaged):
            with strictly():
                target.check(data, tmp_path)


@pytest.mark.parametrize(("name", "cause"), [("b.csv", "Empty."), ("a.csv", "unhashable type")])
def test_an_error_that_names_no_file_or_is_pythons_own_is_a_fault(tmp_path, name, cause):
    with pytest.raises(AssertionError, match="unclear"), clear_errors(b"", tmp_path / "a.csv"):
        raise FileError(tmp_path / name, cause)
