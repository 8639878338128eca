import ctypes
import shutil
import sys
from pathlib import Path

import av
import numpy as np
import pytest

from desktop.shrink import loaded_part, needed_libraries, shrink

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="for the Linux build")


def test_a_library_that_auditwheel_has_padded_shrinks_and_still_works(tmp_path):
    padded = next(Path(av.__file__).parent.with_name("av.libs").glob("libXau-*"), None)
    if not padded:
        pytest.skip("this PyAV brings no libXau")
    (small := tmp_path / "small.so").write_bytes(loaded_part(padded.read_bytes()))
    names = []
    for path in (padded, small):
        (file_name := ctypes.CDLL(str(path)).XauFileName).restype = ctypes.c_char_p
        names.append(file_name())
    assert names[0] == names[1]
    assert small.stat().st_size < min(padded.stat().st_size, 300_000)


def test_only_an_equal_copy_becomes_a_link_and_other_files_stay(tmp_path):
    for folder, text in (("a", "same"), ("b", "same"), ("c", "other")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "lib.so.1").write_text(text)
    shrink(tmp_path)
    found = [(path.is_symlink(), path.read_text()) for path in sorted(tmp_path.glob("*/*"))]
    assert found == [(False, "same"), (True, "same"), (False, "other")]


@pytest.mark.skipif(not shutil.which("objdump"), reason="needs binutils, as PyInstaller does")
def test_a_library_is_needed_only_if_a_root_links_to_it():
    libraries = Path(np.__file__).parent.with_name("numpy.libs")
    files = {f"libs/{path.name}": str(path) for path in libraries.iterdir()}
    needed = needed_libraries(files, lambda name: "gfortran" in name)
    assert not any("openblas" in name for name in needed)
    assert needed < needed_libraries(files, lambda name: "openblas" in name) == files.keys()
