"""Windows and their vectors as a NumPy `.npz` file."""

import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from tagstudio.files import replacing
from tagstudio.result_tables import ResultTable, joined


def write_vectors(path: Path, tables: Iterable[ResultTable]) -> None:
    """From one table or more. The vectors wait on the disk, as a season's would fill the memory."""
    with replacing(path) as scratch, tempfile.TemporaryFile(dir=path.parent) as waiting:
        places, width = [], 0
        for table in tables:
            places.append({name: table[name] for name in ("file", "start", "end")})
            waiting.write(table["vectors"].astype(np.float32).tobytes())
            width = table["vectors"].shape[1]
        waiting.flush()
        file, start, end = joined(places).values()
        vectors = np.memmap(waiting, np.float32, "r", shape=(len(file), width))
        arrays = {"file": file.astype(str), "start": start, "end": end, "vectors": vectors}
        with zipfile.ZipFile(scratch, "w") as archive:  # `np.savez` cannot name an array "file"
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)
