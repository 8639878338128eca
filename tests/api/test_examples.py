import doctest
from pathlib import Path

import pytest

import tagstudio

pytestmark = pytest.mark.filterwarnings("ignore::tagstudio.TagStudioWarning")


def test_the_examples_of_the_manual_and_of_every_function_run(folder):
    page = Path(__file__).parents[2] / "docs" / "python.md"
    failed, tried = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert tried > 20
    runner = doctest.DocTestRunner()
    for name in tagstudio.__all__:
        if not isinstance(function := getattr(tagstudio, name), type):
            (test,) = doctest.DocTestFinder().find(function, globs={"tagstudio": tagstudio})
            assert test.examples, name
            failed += runner.run(test).failed
    assert not failed
