"""Time-expanded and triggered recordings, read in the seconds and hertz that were recorded."""

from dataclasses import replace

import numpy as np

from tagstudio.audio.reader import HIGHEST_RATE_HZ, LOWEST_RATE_HZ, Reader
from tagstudio.audio.triggered import MARKER_FRAMES, Silences
from tagstudio.audio.wav_header import WavHeader
from tagstudio.parts import Array

_FASTEST_SLOWED_HZ = 96_000


def real_rate_hz(file_rate_hz: int, header: WavHeader) -> int:
    """A factor that is left over in a file that has its real rate again counts for nothing."""
    rate_hz = round(file_rate_hz * header.time_expansion)
    restored = file_rate_hz > _FASTEST_SLOWED_HZ and header.guano.get("Samplerate") == str(
        file_rate_hz
    )
    return (
        rate_hz if LOWEST_RATE_HZ <= rate_hz <= HIGHEST_RATE_HZ and not restored else file_rate_hz
    )


class RealTimeReader(Reader):
    """The samples of `stored` at their real rate, with the silences put back."""

    def __init__(self, stored: Reader, rate_hz: int, silences: Silences) -> None:
        info = replace(
            stored.info,
            rate_hz=rate_hz,
            frames=stored.info.frames + silences.added_frames,
            time_expansion=rate_hz / stored.info.rate_hz,
        )
        super().__init__(stored.path, info)
        self.stored, self.silences, self.gaps = stored, silences, silences.spans
        # The stretches that were recorded, between the gaps.
        self._starts = np.append(0, self.gaps[:, 1])
        self._stops = np.append(self.gaps[:, 0], info.frames)
        self._starts_in_file = np.append(0, silences.markers + MARKER_FRAMES)

    def _decode(self, start: int, count: int) -> Array:
        samples, stop = np.zeros((self.info.channels, count), np.float32), start + count
        for index in range(self._stops.searchsorted(start), self._starts.searchsorted(stop)):
            first, last = max(start, int(self._starts[index])), min(stop, int(self._stops[index]))
            in_file = int(self._starts_in_file[index] + first - self._starts[index])
            samples[:, first - start : last - start] = self.stored.read(in_file, last - first)
        return samples

    def close(self) -> None:
        self.stored.close()
