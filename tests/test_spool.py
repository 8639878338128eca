import tempfile

import pytest

from tagstudio import spool
from tagstudio.errors import FileError
from tagstudio.spool import Spool


@pytest.fixture(autouse=True)
def _little_memory(monkeypatch):
    monkeypatch.setattr(spool, "ITEMS_IN_MEMORY", 7)


def test_each_key_reads_back_in_order_and_more_than_once():
    kept, items = Spool(), [(n, f"鳥{n}\udcff", {"a": None}) for n in range(100)]
    for item in items:
        kept.append(item[0] % 3, item)
    assert list(zip(kept.read(0), kept.read(1), strict=False)) == list(
        zip(items[::3], items[1::3], strict=False)
    )
    assert list(kept.read(0)) == items[::3]
    assert list(kept.read("other")) == []


def test_no_room_for_the_file_is_an_error_that_names_the_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    with pytest.raises(FileError, match=r"gone.*Temporary data could not be written"):
        Spool().extend(0, range(100))
