"""Fetch a file that the user asked for. Nothing else in the program uses the network."""

import hashlib
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from tagstudio.errors import DownloadError, FileError
from tagstudio.files import data_folder
from tagstudio.progress import Progress

RETRY_WAITS_S = (1.0, 3.0, 8.0, 20.0)
"""After each attempt in a row that gained nothing"""
_LONGEST_WAIT_S = 300
_MOST_TIMES_THE_SIZE = 20


@dataclass(frozen=True)
class Download:
    url: str
    checksum: str
    """`algorithm:digits`"""
    size_bytes: int
    """Roughly"""

    @property
    def file_name(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def partial(self) -> Path:
        """What has arrived so far. It outlasts a failure, a cancel and the program."""
        return data_folder() / "downloads" / f"{self.checksum.partition(':')[2]}.part"


def fetch(download: Download, folder: Path, progress: Progress) -> Path:
    """The file in `folder`, which appears only once its checksum is right."""
    try:
        download.partial.parent.mkdir(parents=True, exist_ok=True)
        download.partial.touch()
        # What an earlier try left may be damaged, so that gets a second chance from the start.
        for _attempt in range(2 if _arrived(download) else 1):
            _fetch_the_rest(download, progress)
            if _is_whole(download):
                folder.mkdir(parents=True, exist_ok=True)
                return Path(shutil.move(download.partial, folder / download.file_name))
            download.partial.write_bytes(b"")
    except OSError as error:
        raise FileError(download.partial.parent, error) from error
    raise _failed(download, "The download is corrupt: its checksum is wrong. Try again")


def _fetch_the_rest(download: Download, progress: Progress) -> None:
    from tagstudio.transfer import TransferError, receive  # ssl and http are slow to import

    waits, most = iter(RETRY_WAITS_S), _arrived(download)
    limit_bytes = _MOST_TIMES_THE_SIZE * max(download.size_bytes, 1 << 20)
    while True:
        receiving = progress.part(0, 1, f"Downloading from {download.host}")
        try:
            for done, total in receive(download.url, download.partial, limit_bytes, progress.check):
                receiving.advance(done / (total or download.size_bytes))
            return
        except TransferError as error:
            if _arrived(download) > most:
                waits, most = iter(RETRY_WAITS_S), _arrived(download)
            wait_s = next(waits, None)
            if wait_s is None or not error.passing or error.wait_s > _LONGEST_WAIT_S:
                raise _failed(download, f"{error.cause}. {error.remedy}") from error
            end_s = time.monotonic() + max(wait_s, error.wait_s)
            waiting = progress.part(0, 1, f"{error.cause}. Trying again shortly")
            while (left_s := end_s - time.monotonic()) > 0:
                waiting.advance(most / download.size_bytes)
                time.sleep(min(left_s, 0.2))


def _arrived(download: Download) -> int:
    return download.partial.stat().st_size


def _is_whole(download: Download) -> bool:
    algorithm, _, digits = download.checksum.partition(":")
    with download.partial.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest() == digits


def _failed(download: Download, message: str) -> DownloadError:
    kept = " What has arrived is kept." if _arrived(download) else ""
    return DownloadError(
        f"{message}, or fetch {download.url} elsewhere and choose that file.{kept}"
    )
