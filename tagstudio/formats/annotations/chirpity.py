"""Chirpity's CSV, Raven and Audacity exports. A person's record has the confidence 2."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from tagstudio.formats.annotations import ambiguity
from tagstudio.formats.annotations.annotated import CONFIDENCE, Annotated, one_recording
from tagstudio.formats.annotations.cells import rough_number, score_text
from tagstudio.formats.annotations.raven import RavenReader
from tagstudio.formats.annotations.rows import cell
from tagstudio.formats.annotations.table_reader import TableReader
from tagstudio.formats.tables import Row
from tagstudio.segments import Segment

_RAVEN_KEYS = frozenset(
    {
        *("selection", "view", "channel", "begintimes", "endtimes", "lowfreqhz", "highfreqhz"),
        *("commonname", "confidence", "beginpath", "fileoffsets"),
    }
)
_SCORED_LABEL = re.compile(r"(.+) (\d\d?(?:\.\d)?|[12]00)%")
_MANUAL_PERCENT = 200
_HOUR_S = 3600
# After a spreadsheet: a date in the user's own order, or minutes and seconds alone.
_WITHIN_THE_HOUR = re.compile(
    r"(?:\d:(\d\d):(\d\d(?:[.,]\d+)?)|^(\d\d?):(\d\d[.,]\d+))(?: ?[AP]M)?$"
)


class ChirpityReader(TableReader):
    """A row has its start within the file, but its end only as a clock time."""

    @staticmethod
    def fits(keys: Sequence[str]) -> bool:
        return {"file", "detectionstart", "detectionend", "commonname"} <= set(keys)

    def assign_times(self) -> None:
        self.columns.assign("start", ["start", "fileoffset"])
        self.columns.assign("end", ["end"])

    def assign_others(self) -> None:
        keys = self.columns.keys
        self._clock = (keys.index("detectionstart"), keys.index("detectionend"))
        self.columns.assign("label", ["commonname"])  # its Label is a tag such as "Local"
        self.columns.assign("score", ["confidence"])
        super().assign_others()

    def ambiguities(self) -> dict[str, str]:
        return {} if "start" in self.columns.roles else ambiguity.check_time(self.columns)

    def span(self, row: Row) -> tuple[float, float] | None:
        span_s = super().span(row)
        if span_s is None or self.columns.has("end") or self.columns.has("duration"):
            return span_s
        first, last = (cell(row, column) for column in self._clock)
        if (seconds := _seconds_between(first, last)) is None:
            cause = f"no length follows from “{first[:40]}” and “{last[:40]}”."
            raise self.cells.error(row.line, f"{cause} Export from Chirpity again.")
        return span_s[0], round(span_s[0] + seconds, 9)

    def score(self, row: Row) -> float | None:
        return None if _is_manual(self.columns.text(row, "score")) else super().score(row)


class ChirpityRavenReader(RavenReader):
    @staticmethod
    def fits(keys: Sequence[str]) -> bool:
        return set(keys) - {""} == _RAVEN_KEYS

    def assign_others(self) -> None:
        """A person's own table may have these columns too, with ratings or words."""
        columns = self.columns
        texts = (text for n in columns.named(["confidence"]) for text in columns.values(n))
        scores = {rough_number(text) for text in texts if not _is_manual(text)}
        within = all(score is not None and 0 <= score <= 1 for score in scores)
        if within and scores != {1}:
            columns.assign("score", ["confidence"])
        super().assign_others()

    def score(self, row: Row) -> float | None:
        return None if _is_manual(self.columns.text(row, "score")) else super().score(row)


def with_scores_apart(path: Path, file: Annotated) -> Annotated:
    """Audacity labels, with the score split off if all read like `Redwing 87.5%`.

    Round percentages alone are likelier a person's own words.
    """
    if not all(_SCORED_LABEL.fullmatch(segment.label) for segment in file.segments):
        return file
    percents = (_label_and_percent(segment)[1] for segment in file.segments)
    if not any(percent % 5 or percent == _MANUAL_PERCENT for percent in percents):
        return file
    return replace(file, segments=one_recording(path, map(_with_score, file.segments)).segments)


def _label_and_percent(segment: Segment) -> tuple[str, float]:
    label, _, percent = segment.label.rpartition(" ")
    return label, float(percent[:-1])


def _with_score(segment: Segment) -> Segment:
    label, percent = _label_and_percent(segment)
    extra = {} if percent == _MANUAL_PERCENT else {CONFIDENCE: score_text(percent / 100)}
    return replace(segment, label=label, extra=extra)


def _is_manual(confidence: str) -> bool:
    return confidence.casefold() == "confirmed" or rough_number(confidence) == 2


def _seconds_between(first: str, last: str) -> float | None:
    """The times are local and have no zone, so a change of the clocks adds or takes an hour."""
    starts, ends = _WITHIN_THE_HOUR.search(first), _WITHIN_THE_HOUR.search(last)
    if not (starts and ends):
        return None
    try:
        seconds = (datetime.fromisoformat(last) - datetime.fromisoformat(first)).total_seconds()
    except (ValueError, TypeError):
        return (_into_the_hour_s(ends) - _into_the_hour_s(starts)) % _HOUR_S
    if 0 < seconds % _HOUR_S < 60 and abs(seconds // _HOUR_S) == 1:
        return seconds % _HOUR_S
    return seconds if seconds >= 0 else None


def _into_the_hour_s(time: re.Match[str]) -> float:
    minutes, seconds = filter(None, time.groups())
    return int(minutes) * 60 + float(seconds.replace(",", "."))
