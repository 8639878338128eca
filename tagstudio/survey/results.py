"""What a source's windows come to, label by label, after its threshold and the verdicts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.parts import Array
from tagstudio.survey.detections import (
    NO_DETECTIONS,
    UNREVIEWED,
    Detection,
    Detections,
    concatenate,
)
from tagstudio.survey.effort import Efforts
from tagstudio.survey.verdicts import corrections, holds, overlapped, verdicts_on


@dataclass(frozen=True)
class LabelSummary:
    label: str
    threshold: float
    count: int
    """The detections that count, which include the confirmed and the unsure"""
    confirmed: int
    corrected: int
    """Those of the confirmed to which a person gave this label in place of the source's"""
    unsure: int
    rejected: int
    best_score: float | None
    sites: int
    days: int
    example: Detection | None
    """The best of the confirmed, or else of all that count"""

    @property
    def checked(self) -> int:
        return self.confirmed + self.unsure + self.rejected


@dataclass(frozen=True, eq=False)
class LabelResults:
    """One label of one source. Its tables are in order."""

    label: str
    efforts: Efforts
    windows: Detections
    """All that are stored, also those below the threshold"""
    threshold: float
    runs: Detections
    """The windows that reach the threshold, with those that touch joined. They have no verdicts."""
    verdicts: Detections
    """All on this label in the searched recordings, also on other sources' detections"""
    corrected: Detections
    """Where a person gave this label in place of another that the source had detected"""

    @cached_property
    def confirmed(self) -> Detections:
        """The yeses that belong to this source, each with the best score within it."""
        yes = self.verdicts[self.verdicts.verdict == PRESENT]
        own = overlapped(yes, self.windows) | overlapped(yes, self.corrected)
        return self._scored(yes[own])[0]

    def confirmed_elsewhere(self) -> Detections:
        """The confirmed that are in no run: those below the threshold, and corrections."""
        return self.confirmed[~overlapped(self.confirmed, self.runs)]

    def in_recording(self, id_: int) -> Detections:
        """As `reviewed`, with the corrections, in one recording."""
        ids = np.array([id_])
        windows, runs, verdicts, corrected = (
            table[table.rows_in(ids)]
            for table in (self.windows, self.runs, self.verdicts, self.corrected)
        )
        found = replace(self, windows=windows, runs=runs, verdicts=verdicts).reviewed()
        if not len(corrected):
            return found
        return concatenate([found, corrected[~overlapped(corrected, found.in_order())]])

    def accepted(self) -> Detections:
        """What counts, in no order: windows that are not rejected, and all that are confirmed."""
        if not len(self.verdicts):
            return self.runs
        return concatenate([self._other_runs(), self._accepted_near_verdicts])

    def relabelled(self) -> Detections:
        """Those of `accepted` that have this label only because a person corrected another."""
        if not len(self.corrected):
            return NO_DETECTIONS
        found = self._accepted_near_verdicts
        return found[overlapped(found, self.corrected) & ~overlapped(found, self.runs)]

    @cached_property
    def _accepted_near_verdicts(self) -> Detections:
        """What counts in the recordings that have a verdict."""
        windows = self._judged_windows()
        windows = windows[windows.score >= self.threshold]
        said = verdicts_on(windows, self.verdicts)
        unsure = self.verdicts[self.verdicts.verdict == UNKNOWN]
        said[(said == UNREVIEWED) & self._scored(unsure, windows)[1]] = UNKNOWN
        kept = replace(windows, verdict=said)[said != ABSENT]
        return concatenate([kept, self.confirmed]).in_order().merged()

    def reviewed(self) -> Detections:
        """The detections with their verdicts, also the rejected, in no order.

        Each verdict on any window is one detection. Runs of the other windows that reach the
        threshold are the rest, so that no window is listed twice.
        """
        if not len(self.verdicts):
            return self.runs
        windows = self._judged_windows()
        judged, held = self._scored(self.verdicts, windows)
        left = windows[~held & (windows.score >= self.threshold)].merged()
        return concatenate([judged[~np.isnan(judged.score)], left, self._other_runs()])

    @cached_property
    def summary(self) -> LabelSummary:
        found, efforts = self.accepted(), self.efforts
        yes = np.flatnonzero(found.verdict == PRESENT)
        best = found[yes] if len(yes) else found
        top = float(np.fmax.reduce(found.score, initial=-np.inf))
        no = self.verdicts[self.verdicts.verdict == ABSENT]
        sites = np.flatnonzero(np.bincount(efforts.site_of(found))).tolist()
        return LabelSummary(
            self.label,
            self.threshold,
            count=len(found),
            confirmed=len(yes),
            corrected=len(self.relabelled()),
            unsure=int(np.count_nonzero(found.verdict == UNKNOWN)),
            rejected=int(np.count_nonzero(~np.isnan(self._scored(no)[0].score))),
            best_score=top if np.isfinite(top) else None,
            sites=sum(bool(efforts.sites[site]) for site in sites),
            days=int(np.count_nonzero(np.bincount(efforts.date_of(found))[: len(efforts.dates)])),
            example=best.item(int(np.fmax(best.score, -1).argmax())) if len(best) else None,
        )

    def _judged_windows(self) -> Detections:
        """Those in the recordings that have a verdict, which are few."""
        return self.windows[self.windows.rows_in(self.verdicts.recording_id)]

    def _other_runs(self) -> Detections:
        other = np.ones(len(self.runs), bool)
        other[self.runs.rows_in(self.verdicts.recording_id)] = False
        return self.runs[other]

    def _scored(
        self, verdicts: Detections, windows: Detections | None = None
    ) -> tuple[Detections, Array]:
        """Verdicts with the score and band of the best window in each, and which windows are in."""
        windows = self._judged_windows() if windows is None else windows
        if not len(verdicts):
            return verdicts, np.zeros(len(windows), bool)
        rows, said = windows.near(verdicts)
        inside = np.flatnonzero(holds(verdicts[said], windows[rows]))
        inside = inside[np.argsort(-windows.score[rows[inside]], kind="stable")]
        holders, first = np.unique(said[inside], return_index=True)
        score, band_hz, best = np.full(len(verdicts), np.nan), None, rows[inside[first]]
        score[holders] = windows.score[best]
        if windows.band_hz is not None:
            band_hz = np.full((len(verdicts), 2), np.nan)
            band_hz[holders] = windows.band_hz[best]
        held = np.bincount(rows[inside], minlength=len(windows)) > 0
        return replace(verdicts, score=score, band_hz=band_hz), held


def results_by_label(
    windows: Mapping[str, Detections],
    threshold_of: Callable[[str], float],
    verdicts: Detections,
    efforts: Efforts,
    earlier: Mapping[str, LabelResults],
) -> dict[str, LabelResults]:
    """For each label that has windows or corrects one, in alphabetical order.

    `verdicts` are in order. What still holds of the `earlier` results is reused.
    """
    verdicts = verdicts[np.isin(verdicts.recording_id, efforts.recording_id)]
    said, corrected = verdicts.by_label(), _corrected(windows, verdicts).by_label()
    results = {}
    for label in sorted(windows.keys() | corrected.keys()):
        own, threshold = windows.get(label, NO_DETECTIONS), threshold_of(label)
        given = said.get(label, NO_DETECTIONS), corrected.get(label, NO_DETECTIONS)
        before = earlier.get(label)
        if before is None or before.windows is not own or before.threshold != threshold:
            runs = own[own.score >= threshold].merged()
        elif before.efforts is efforts and all(
            map(Detections.same_as, given, (before.verdicts, before.corrected))
        ):
            results[label] = before
            continue
        else:
            runs = before.runs
        results[label] = LabelResults(label, efforts, own, threshold, runs, *given)
    return results


def _corrected(windows: Mapping[str, Detections], verdicts: Detections) -> Detections:
    """The yeses that were given in place of one of these windows, in order."""
    no, yes = corrections(verdicts)
    detected = np.zeros(len(no), bool)
    for code in np.unique(verdicts.label[no]).tolist():
        if (label := verdicts.labels[code]) in windows:
            pairs = verdicts.label[no] == code
            detected[pairs] = overlapped(verdicts[no[pairs]], windows[label])
    return verdicts[np.unique(yes[detected])]
