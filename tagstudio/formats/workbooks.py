"""An Excel workbook as the tab-separated text that every table reader takes."""

import csv
import io
import warnings
import zipfile
from itertools import islice
from pathlib import Path

from tagstudio.errors import FileError

_LARGEST_UNPACKED_BYTES = 1 << 30
_MOST_CELLS = 20_000_000


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


def sheet_text(path: Path, most_rows: int | None = None) -> str:
    """The sheet that was in front when it was saved. Formulas give their last results."""
    import openpyxl

    text, cells = io.StringIO(), 0
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _LARGEST_UNPACKED_BYTES:
                raise FileError(path, "A workbook can unpack to 1 GB at most. Save it as CSV.")
        warnings.filterwarnings("ignore", module="openpyxl")  # of styles that it cannot keep
        with path.open("rb") as file:
            sheet = openpyxl.load_workbook(file, read_only=True, data_only=True).active
            sheet.reset_dimensions()  # some programs state them wrongly
            for row in islice(sheet.iter_rows(values_only=True), most_rows):
                if (cells := cells + len(row) + 1) > _MOST_CELLS:
                    raise FileError(path, f"A sheet can have {_MOST_CELLS:,} cells at most.")
                writer.writerow("" if cell is None else cell for cell in row)
    except (OSError, FileError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise FileError(path, "Not a workbook that can be read. Save it as xlsx or CSV.") from error
    return text.getvalue()
