"""Find the calls of a recording at one scale."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from tagstudio.audio.reader import Reader
from tagstudio.calls.analysis import Analysis
from tagstudio.calls.classifier import PixelClassifier
from tagstudio.calls.decimated import decimated
from tagstudio.calls.detector import Call, overlaps
from tagstudio.calls.masking import clearest_call_db
from tagstudio.calls.notes import split_notes
from tagstudio.calls.pixel_features import WhitenedTile, running
from tagstudio.calls.regions import Region, find_regions, frames_in_gap, is_long_enough, spread
from tagstudio.calls.scales import Scale
from tagstudio.calls.searched_band import SearchedBand
from tagstudio.calls.separation import separate
from tagstudio.calls.settings import FindSettings
from tagstudio.calls.trimming import ECHO_FRAMES, direct_sound, trimmed, without_harmonics
from tagstudio.parts import Array

_OCTAVE_BANDS = 16
"""Regions reach this far, so that a call's harmonics are in one."""
_LOGITS_PER_LOUD_DB = 0.3
_MOST_LOUD_LOGITS = 6.0
_PEAK_DB_PER_LOGIT = 1.5
_THRESHOLD_SHIFT = -0.15
"""A separated call has fewer sure pixels than the region that it was part of."""
_MASKING_GAIN = 2
_DECISIVE_LOGITS = 6
"""Hardly a faint sound survives such a loss."""


@dataclass(frozen=True, eq=False)
class _Block:
    """Regions with their surroundings. Frames are counted from `origin`."""

    regions: list[Region]
    origin: int
    image: Array
    """(2, bands, frames): each pixel's logit, and its dB above the floor"""
    levels: Array
    """(bands, frames) in dB"""


class ScaleSearch:
    """The calls of any span are those that a search of the whole file gives there.

    `is_wanted` may rule out the stretch between two times, which is then not analysed.
    """

    def __init__(
        self,
        reader: Reader,
        scale: Scale,
        settings: FindSettings,
        classifier: PixelClassifier,
        channel: int | None,
        check: Callable[[], None],
        is_wanted: Callable[[float, float], bool] | None = None,
    ) -> None:
        self.scale, self._classifier, self._check = scale, classifier, check
        self.analysis = Analysis(decimated(reader, scale.band_hz[1]), channel, check, scale.speed)
        low_hz = max(settings.low_hz, scale.band_hz[0])
        high_hz = min(settings.high_hz or np.inf, scale.band_hz[1])
        scores = self.analysis.pixel_scores(self._score, is_wanted)
        self._band = SearchedBand(self.analysis, scores, low_hz, high_hz, reader.info.seconds)
        self._threshold = settings.threshold_logit + _THRESHOLD_SHIFT
        self._least_peak_db = scale.least_peak_db + _PEAK_DB_PER_LOGIT * settings.threshold_logit
        self._masking_logits = _MASKING_GAIN * classifier.shadow_logits * settings.masking_share
        self._gap_frames = frames_in_gap(scale.gap_s, self._band.frame_s)

    def calls(self, from_s: float, to_s: float) -> Iterator[tuple[Call, float]]:
        """The calls that overlap a span, each with the frequency at which it is loudest."""
        for block in self._blocks(from_s, to_s):
            yield from (each for each in self._calls_in(block) if overlaps(each[0], from_s, to_s))

    def _blocks(self, from_s: float, to_s: float) -> Iterator[_Block]:
        """The regions that reach into a span, each once."""
        band, masking = self._band, self.scale.masking
        reach = max(masking.reach_frames if masking else 0, ECHO_FRAMES)
        for index, (start, stop) in enumerate(band.blocks(from_s, to_s)):
            gaps = self._gap_frames, _OCTAVE_BANDS
            regions = find_regions(self._logits, start, stop, band.frames, self._threshold, *gaps)
            if regions := [
                region
                for region in regions
                if region.logit > self._threshold and (index == 0 or region.frames.start >= start)
            ]:
                end = max(region.frames.stop for region in regions)
                origin, image = band.scores(regions[0].frames.start, end, reach)
                levels = band.levels(origin, origin + image.shape[2])
                yield _Block(
                    [region.moved(-origin, 0) for region in regions], origin, image, levels
                )

    def _calls_in(self, block: _Block) -> list[tuple[Call, float]]:
        band, image, calls = self._band, block.image, []
        clearest_db = clearest_call_db(image)
        # Most regions are masked as a whole, and need not be separated.
        parts = [
            part
            for region in block.regions
            if self._masked(region, image, clearest_db).logit > self._threshold
            for part in without_harmonics([*self._parts(region, block, clearest_db)], block.levels)
        ]
        for part in (self._masked(part, image, clearest_db) for part in parts):
            if part.logit > self._threshold:
                peak = (image[1, part.bands, part.frames] * part.mask).max(axis=1).argmax()
                peak_hz = float(band.edges_hz[part.bands.start + peak :][:2].sum() / 2)
                call = band.call(part.moved(block.origin, 0), self.scale.margin_bands)
                calls.append((call, peak_hz))
        return calls

    def finished(self, call: Call) -> list[Call]:
        """The call, or its notes if the scale asks for them, less what is too short."""
        scale = self.scale
        if not scale.splits_notes:
            is_kept = is_long_enough(call.segment.seconds, scale.least_s, self._band.frame_s)
            return [call] if is_kept else []
        self._check()
        notes = split_notes(self.analysis.reader, call, scale.gap_s, scale.speed)
        return [note for note in notes if note.segment.seconds >= scale.least_s]

    def _score(self, tile: WhitenedTile) -> Array:
        above_db, chosen = tile.above_db(), None
        if self.scale.least_peak_db:
            peaks_db = tile.above_db(2)[self._band.bands].max(axis=0, keepdims=True)
            chosen = np.flatnonzero(running(np.maximum, peaks_db, (1, 1)) > self._least_peak_db)
        logits = self._classifier.image(tile, above_db > self.scale.least_db, chosen)
        if above_db.max() > self.scale.loud_db:
            # The classifier doubts harsh calls, as they look like noise. Clicks do not last.
            steps = self.scale.lasting_steps
            lasting_db = running(np.minimum, tile.above_db(2 * sum(steps)), steps)
            excess_db = running(np.maximum, lasting_db, steps) - self.scale.loud_db
            logits += np.clip(_LOGITS_PER_LOUD_DB * excess_db, 0, _MOST_LOUD_LOGITS)
        return np.stack([logits, above_db])

    def _logits(self, start: int, stop: int) -> Array:
        return self._band.scores(start, stop)[1][0]

    def _masked(self, region: Region, image: Array, clearest_db: Array) -> Region:
        if not (masking := self.scale.masking):
            return region
        lost = masking.loss(region, image[1], clearest_db, self._masking_logits)
        return Region(region.frames, region.bands, region.mask, region.logit - lost)

    def _parts(self, region: Region, block: _Block, clearest_db: Array) -> Iterator[Region]:
        scale, image = self.scale, block.image
        self._check()
        is_direct = direct_sound(region, image[1], scale.echo_db, scale.echo_db_per_frame)
        # The start of an echo stays, as it is what holds a trill's notes together.
        mask = region.mask & spread(is_direct, 2 * self._gap_frames)
        sounding = Region(region.frames, region.bands, mask, region.logit)
        least_peak_db = 0.0
        if scale.masking and self._masking_logits >= _DECISIVE_LOGITS:
            least_peak_db = scale.masking.masked_db(region, clearest_db, _DECISIVE_LOGITS)
        for part in separate(sounding, image, self._threshold, self._gap_frames, least_peak_db):
            inside = part.moved(-region.frames.start, -region.bands.start)
            direct = is_direct[inside.bands, inside.frames] & part.mask
            if call := trimmed(part, direct, block.levels[part.bands, part.frames], scale.edge_db):
                yield call
