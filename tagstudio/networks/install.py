"""The table of networks, and installing one so that it is either whole or absent."""

import shutil
import tempfile
from pathlib import Path

import numpy as np

from tagstudio.downloads import fetch
from tagstudio.errors import FileError, SettingError, TagStudioError
from tagstudio.files import move_into_place
from tagstudio.networks.birdnet import BIRDNET
from tagstudio.networks.musicnn import MUSICNN
from tagstudio.networks.network import Network
from tagstudio.networks.runtimes import release
from tagstudio.networks.yamnet import YAMNET
from tagstudio.progress import SILENT, Progress

NETWORKS = {network.name: network for network in (MUSICNN, YAMNET, BIRDNET)}

_LARGEST_FILE_BYTES = 500 << 20


def find_network(name: str) -> Network:
    if name not in NETWORKS:
        raise SettingError(f"There is no network {name!r}. Choose from: {', '.join(NETWORKS)}.")
    return NETWORKS[name]


def install(network: Network, source: Path | None = None, progress: Progress = SILENT) -> None:
    """From a local file, or else by download. What was installed stays until this one has run."""
    try:
        network.folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=network.folder.parent) as scratch:
            if source and source.stat().st_size > _LARGEST_FILE_BYTES:
                raise FileError(source, f"Far too large to be {network.name}.")
            source = source or fetch(network.download, Path(scratch), progress.part(0, 0.95))
            (folder := Path(scratch, network.name)).mkdir()
            progress.part(0.95, 1, "Checking")
            _unpack_and_try(network, source, folder)
            uninstall(network)
            move_into_place(folder, network.folder)
    except OSError as error:
        raise FileError(Path(error.filename or network.folder), error) from error


def uninstall(network: Network) -> None:
    release(network.folder)
    if network.folder.exists():
        shutil.rmtree(network.folder)


def _unpack_and_try(network: Network, source: Path, folder: Path) -> None:
    path, silence = folder / network.file_name, np.zeros(network.patch_samples, np.float32)
    try:
        network.unpack(source, folder)
        found = network.run(path, silence).shape, len(network.labels(path))
    except (OSError, TagStudioError):
        raise
    except Exception as error:  # each runtime has its own errors, with no common root
        reason = str(error).strip().partition("\n")[0][:200]
        raise FileError(source, f"Not {network.name}, or damaged ({reason}).") from error
    finally:
        release(folder)
    if found != ((network.scores + network.embedding + sum(network.layers),), network.scores):
        raise FileError(source, f"Not {network.name}: its outputs or labels have other shapes.")
