"""Fetch a file that the user asked for. Nothing else in the program uses the network."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tagstudio.errors import DownloadError, FileError
from tagstudio.progress import Progress

_TIMEOUT_S = 15


@dataclass(frozen=True)
class Download:
    url: str
    checksum: str
    """`algorithm:digits`"""
    size_bytes: int

    @property
    def file_name(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""


def fetch(download: Download, folder: Path, progress: Progress) -> Path:
    """The file in `folder`, which appears only once its checksum is right."""
    import pooch
    import requests

    pooch.get_logger().disabled = True
    meter: Any = _Meter(
        download.size_bytes, progress.part(0, 1, f"Downloading from {download.host}")
    )
    downloader = pooch.HTTPDownloader(meter, 1 << 16, timeout=_TIMEOUT_S)
    by_hand = f"or fetch {download.url} elsewhere and choose that file."
    try:
        return Path(
            pooch.retrieve(
                download.url, download.checksum, download.file_name, folder, downloader=downloader
            )
        )
    except requests.HTTPError as error:
        cause = f"{download.host} answered {error.response.status_code}. Try again later, {by_hand}"
    except requests.RequestException:
        what = "The download was cut off" if meter.total else f"{download.host} cannot be reached"
        cause = f"{what}. Check the connection and try again, {by_hand}"
    except ValueError:
        cause = f"The download is corrupt: its checksum is wrong. Try again, {by_hand}"
    except OSError as error:
        raise FileError(folder, error) from error
    raise DownloadError(cause)


@dataclass
class _Meter:
    """What pooch expects of a progress bar."""

    size_bytes: int
    progress: Progress
    done: int = 0
    total: int = 0
    """Set once the server has answered"""

    def update(self, count: int) -> None:
        self.done += count
        self.progress.advance(self.done / (self.total or self.size_bytes))

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        self.progress.advance(1)
