"""A box as numbers and as a picture: Briggs's descriptors, a fingerprint and a thumbnail."""

import numpy as np

from tagstudio.audio.reader import ArrayReader, Reader
from tagstudio.calls.briggs import DESCRIPTORS, briggs_descriptors
from tagstudio.calls.classifier import PixelClassifier, default_classifier
from tagstudio.calls.excerpt import band_of, common_window_size, cut_excerpt, fitting_window_size
from tagstudio.calls.fingerprint import fingerprint_of, resampling
from tagstudio.calls.settings import FindSettings
from tagstudio.calls.whole_boxes import find_whole_boxes
from tagstudio.parts import Array
from tagstudio.segments import Segment
from tagstudio.spectra.stft import decibels

_MARGIN = 0.15
_SHORTEST_PICTURE_S = 0.02
_LEAST_PICTURE_BINS = 6
_DARKEST_DB = 3.0
_LEAST_CONTRAST_DB = 12.0
_MOST_CONTRAST_DB = 45.0


def descriptors(reader: Reader, segment: Segment) -> Array:
    """float32 (38,), as `briggs_descriptors` lists them."""
    return briggs_descriptors(cut_excerpt(reader, segment))


def fingerprint(reader: Reader, segment: Segment) -> Array:
    """float32 (FINGERPRINT_VALUES,). Calls of one type lie close by Euclidean distance."""
    return fingerprint_of(cut_excerpt(reader, segment))


def thumbnail(reader: Reader, segment: Segment, size: int = 64) -> Array:
    """uint8 (size, size) of the box and a margin. Row 0 is the highest, and 0 is background."""
    more_s = max(_SHORTEST_PICTURE_S - segment.seconds, 0) / 2
    start_s, end_s = segment.start_s - more_s, segment.end_s + more_s
    box = Segment(start_s, end_s, segment.low_hz, segment.high_hz, channel=segment.channel)
    low_hz, high_hz = band_of(box, reader.info.rate_hz)
    common_bins = (high_hz - low_hz) * common_window_size(reader, box) / reader.info.rate_hz
    window_size = fitting_window_size(reader, box) if common_bins < _LEAST_PICTURE_BINS else None
    excerpt = cut_excerpt(reader, box, _MARGIN, window_size)
    band = excerpt.band
    more = max(round(_MARGIN * (band.stop - band.start)), 4)
    shown = slice(max(band.start - more, 0), band.stop + more)
    ratio = excerpt.power[:, shown] / excerpt.noise[shown]
    columns, bins = ratio.shape
    picture = decibels(resampling(bins, size) @ ratio.T @ resampling(columns, size).T)
    top_db = max(float(picture.max()), _DARKEST_DB + _LEAST_CONTRAST_DB)
    bottom_db = max(_DARKEST_DB, top_db - _MOST_CONTRAST_DB)
    shades = np.clip((picture[::-1] - bottom_db) / (top_db - bottom_db), 0, 1)
    return np.rint(255 * shades).astype(np.uint8)


def find_bag(
    samples: Array,
    rate_hz: int,
    settings: FindSettings | None = None,
    classifier: PixelClassifier | None = None,
) -> Array:
    """float32 (segments, 38): the descriptors of the calls found in mono samples, if any."""
    reader = ArrayReader(samples, rate_hz)
    boxes = find_whole_boxes(reader, settings or FindSettings(), classifier or default_classifier())
    rows = [descriptors(reader, box.segment) for box in boxes]
    return np.array(rows, np.float32).reshape(-1, DESCRIPTORS)
