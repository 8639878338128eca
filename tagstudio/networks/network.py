"""What every pretrained network has, and the folder that it is installed in."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagstudio.downloads import Download
from tagstudio.errors import NotInstalledError
from tagstudio.files import data_folder
from tagstudio.parts import Array


@dataclass(frozen=True)
class Network:
    name: str
    download: Download
    file_name: str
    rate_hz: int
    top_hz: float
    patch_samples: int
    """How much it hears at once"""
    scores: int
    embedding: int
    """The number of further values after the scores"""
    run: Callable[[Path, Array], Array]
    """(scores + embedding + layers,) from its file and one patch of samples, on any thread"""
    labels: Callable[[Path], tuple[str, ...]]
    unpack: Callable[[Path, Path], None]
    """Puts what it needs of a downloaded or local file into a folder"""
    layers: tuple[int, ...] = ()
    """The widths of inner layers, each pooled, which `run` gives after the embedding"""

    @property
    def folder(self) -> Path:
        return data_folder() / "networks" / self.name

    @property
    def installed(self) -> bool:
        return (self.folder / self.file_name).is_file()

    @property
    def path(self) -> Path:
        if not self.installed:
            raise NotInstalledError(
                f"The network {self.name} is not installed. Install it under Model > Ready "
                f"Models, or with: tagstudio models install {self.name}"
            )
        return self.folder / self.file_name

    def outputs(self, samples: Array) -> Array:
        """(patches, scores + embedding). The last patch ends with the samples."""
        return self.outputs_and_layers(samples)[:, : self.scores + self.embedding]

    def outputs_and_layers(self, samples: Array) -> Array:
        size, path = self.patch_samples, self.path
        padded = np.pad(np.asarray(samples, np.float32), (0, max(size - len(samples), 0)))
        # Resampling can leave a window a few samples longer than a whole number of patches.
        count = int(np.ceil(len(padded) / size - 0.02))
        starts = np.linspace(0, len(padded) - size, count).astype(int)
        return np.stack([self.run(path, padded[start : start + size]) for start in starts])
