"""The single pulses in a box of ultrasound, which are far shorter than the detector's frames."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tagstudio.audio.reader import Reader
from tagstudio.calls.excerpt import background, band_of, bins_in
from tagstudio.calls.grid import SILENCE, one_channel
from tagstudio.parts import Array
from tagstudio.segments import Segment
from tagstudio.spectra.stft import power_blocks, window_size

_WINDOW_S = 0.0005
_BACKGROUND_S = 0.1
_FRAMES_AT_ONCE = 4096
_LEAST_RATIO = 30.0
"""Over the background, for a pulse's loudest cell"""
_EDGE_RATIO = 12.0
_SHARE_OF_PEAK = 0.01
_ECHO_S = 0.01
_ECHO_SHARE = 0.1
"""A sound this much fainter than one so close is its echo."""
_PAUSE_S = 0.001


@dataclass(frozen=True, eq=False)
class Pulse:
    mask: Array
    """bool (bins, frames) with no empty border, whose cells have the following edges"""
    times_s: Array
    edges_hz: Array


def pulses_in(reader: Reader, box: Segment) -> Iterator[Pulse]:
    """In order. A pulse reaches as far as it stays within 20 dB of the loudest sound nearby."""
    from scipy.ndimage import maximum_filter1d  # slow to import

    rate_hz = reader.info.rate_hz
    size = window_size(_WINDOW_S, rate_hz)
    hop, hz, band_hz = size // 2, np.fft.rfftfreq(size, 1 / rate_hz), band_of(box, rate_hz)
    band, frame_s = bins_in(hz, *band_hz), hop / rate_hz
    edges_hz = ((np.arange(band.start, band.stop + 1) - 0.5) * hz[1]).clip(*band_hz)

    def power(first: int, last: int) -> Array:
        samples = reader.read(first * hop - hop // 2, (last - first + 1) * hop)
        mono = one_channel(reader, samples, box.channel)
        return np.concatenate([block[:, band] for block in power_blocks(mono, size, hop)])

    first, reach = int(box.start_s / frame_s), round(_BACKGROUND_S / frame_s)
    last = max(int(box.end_s / frame_s), first + 1)
    around = np.concatenate([power(edge - reach, edge + reach) for edge in (first, last)])
    if not (recorded := around.any(axis=1)).any():
        return
    noise = np.maximum(background(around[recorded], is_averaged=False), SILENCE)
    starts = range(first, last, _FRAMES_AT_ONCE)
    blocks = (power(start, min(start + _FRAMES_AT_ONCE, last)) for start in starts)
    loudest = np.concatenate([(block / noise).max(axis=1) for block in blocks])
    nearby = maximum_filter1d(loudest, 2 * round(_ECHO_S / frame_s) + 1)
    limits = np.maximum(_SHARE_OF_PEAK * nearby, _EDGE_RATIO)
    loud = np.flatnonzero(loudest > limits)
    for run in np.split(loud, 1 + np.flatnonzero(np.diff(loud) > 1 + _PAUSE_S / frame_s)):
        if len(run) and (peak := loudest[run].max()) >= max(
            _LEAST_RATIO, _ECHO_SHARE * nearby[run].max()
        ):
            start, stop = first + int(run[0]), first + int(run[-1]) + 1
            mask = power(start, stop).T / noise[:, None] > max(_SHARE_OF_PEAK * peak, _EDGE_RATIO)
            rows = np.flatnonzero(mask.any(axis=1))
            low, high = rows[0], rows[-1] + 1
            yield Pulse(
                mask[low:high], np.arange(start, stop + 1) * frame_s, edges_hz[low : high + 1]
            )
