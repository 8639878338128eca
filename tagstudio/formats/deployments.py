"""A deployment table: which recorder stood at which site, when, and how its clock was set."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path

from tagstudio.errors import FileError
from tagstudio.formats import clock_cells
from tagstudio.formats.positions import parse_degrees, parse_position
from tagstudio.formats.tables import (
    FILE_COLUMNS,
    TABLE_SUFFIXES,
    Row,
    column_name,
    describe_start,
    is_remark,
    possible_headers,
    table_below,
)
from tagstudio.formats.text import read_head, read_lines

_OWN = "(?:deploy(?:ment)?|recording|survey)?"
_FIRST = (
    f"(?:{_OWN}(?:start|begin)(?:ed)?|from|deploy(?:ed|ment)?(?:on|at)?|installed"
    "|set(?:up|out)?|first)"
)
_LAST = (
    f"(?:{_OWN}(?:end(?:ed)?|stop)|to|until|retriev(?:ed|al|e)(?:on|at)?|collect(?:ed|ion)"
    "|removed|pickup|last)"
)
_DEGREES = "(?:decimal|dec|gps)?{}(?:dd|deg|degrees|wgs84)?"
_TITLES = {
    "site": "(?:site|station|plot|point|locality)(?:name|id|code|no|number)?|location(?:name|id)",
    "latitude": _DEGREES.format("lat(?:itude)?"),
    "longitude": _DEGREES.format("(?:long?(?:itude)?|lng)"),
    "position": "(?:gps)?(?:position|coordinates|coords)|gps|lat(?:itude)?(?:long?(?:itude)?|lng)",
    "start": f"{_FIRST}(?:date|day|datetime)?|date(?:time)?(?:of)?{_FIRST}",
    "end": f"{_LAST}(?:date|day|datetime)?|date(?:time)?(?:of)?{_LAST}",
    "start_time": f"{_FIRST}time|time(?:of)?{_FIRST}",
    "end_time": f"{_LAST}time|time(?:of)?{_LAST}",
    "offset": "(?:clock|time)?(?:offset|correction|shift)(?:in)?"
    "(?:[smh]|sec|min|hr|second|minute|hour)?s?",
    "zone": "(?:time)?zone|tz|(?:utc|gmt)(?:offset)?(?:h|hours)?",
    "recorder": "(?:recorder|device|unit|aru|audiomoth|logger|serial)"
    "(?:id|serial|name)?(?:no|number)?|prefix",
    "folder": "(?:sub|card)?folder(?:name)?|directory",
}
"""For each role, the titles of its column, without spaces, signs and what is in brackets"""
_OF_OTHER_TABLES = {
    *(name.replace(" ", "") for name in FILE_COLUMNS),
    *("label", "labels", "species", "commonname", "scientificname", "confidence", "score"),
    *("annotation", "beginfile", "beginpath", "infile", "selection"),
}
_EMPTY = {"", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "–", "—", "?"}


@dataclass(frozen=True)
class Deployment:
    site: str
    position: tuple[float, float] | None = None
    start: datetime | None = None
    """In the site's own time, as is `end`"""
    end: datetime | None = None
    """The first moment that is no longer part of it"""
    offset_s: float = 0.0
    """Added to the recorder's clock"""
    zone: str = ""
    """The site's time zone, as typed"""
    recorder: str = ""
    folder: str = ""

    def true_time(self, stamped: datetime) -> datetime:
        """The site's time for one of the recorder's. One without a zone is taken to be local."""
        moment = stamped + timedelta(seconds=self.offset_s)
        if not self.zone:
            return moment
        zone = clock_cells.parse_zone(self.zone)
        return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)

    def covers(self, stamped: datetime, seconds: float) -> bool:
        """Whether any of a recording that the recorder began at this time lies within its dates."""
        begun = self.true_time(stamped).replace(tzinfo=None)
        late_enough = not self.start or begun + timedelta(seconds=max(seconds, 1)) > self.start
        return late_enough and (not self.end or begun < self.end)


@dataclass(frozen=True)
class Reading:
    """One way to read a table."""

    deployments: list[Deployment]
    problems: list[str]
    """For each row that was left out, its line and the cause"""


def is_deployment_table(path: Path) -> bool:
    """Judged from the suffix and the first lines: it has sites, and no files or labels."""
    with suppress(FileError):
        lines = read_head(path) if path.suffix.lower() in TABLE_SUFFIXES else []
        if found := _header(lines):
            top, _, roles = found
            if not _OF_OTHER_TABLES.isdisjoint(map(_key, top.cells)):
                return False
            if roles.keys() - {"site", "start", "end", "start_time", "end_time", "offset"}:
                return True
            # Annotations, too, have a start and an end or offset, but in seconds.
            timed = "clock" in _key(top.cells[roles["offset"]]) if "offset" in roles else False
            dated = re.search(r"\d[-/. ]\w+[-/.]\d|[a-z] \d{4}", "".join(lines[top.line :]))
            return timed or bool(dated) or not roles.keys() & {"start", "start_time"}
    return False


def read_deployments(path: Path) -> list[Reading]:
    """One reading, or two if its dates may have the day or the month first."""
    if not (found := _header(lines := read_lines(path))):
        raise FileError(
            path,
            "No header row names the column “site” and any of latitude, longitude, start, end, "
            f"clock offset, time zone, recorder and folder. {describe_start(lines)}",
        )
    top, separator, roles = found
    if ("latitude" in roles) != ("longitude" in roles):
        raise FileError(path, "It needs a column for both the latitude and the longitude.")
    unit_s = clock_cells.unit_in(top.cells[roles["offset"]]) if "offset" in roles else None
    rows = [r for r in table_below(path, lines, top, separator).rows if r.cells != top.cells]
    day_first, month_first = (_read(rows, top, roles, unit_s, first) for first in (True, False))
    fewest = min(len(day_first.problems), len(month_first.problems))
    readings = [each for each in (day_first, month_first) if len(each.problems) == fewest]
    if not readings[0].deployments:
        raise FileError(path, next(iter(readings[0].problems), "It has no rows."))
    return readings[:1] if day_first.deployments == month_first.deployments else readings


def _key(title: str) -> str:
    return re.sub(r"\(.*\)|\[.*\]|[\W_]", "", column_name(title[:200]))


def _header(lines: Iterable[str]) -> tuple[Row, str, dict[str, int]] | None:
    """The header, its separator, and the column of each role that it has."""
    for top, separator in possible_headers(lines):
        keys = list(map(_key, top.cells[:200]))
        roles = {
            role: columns[0]
            for role, titles in _TITLES.items()
            if (columns := [n for n, key in enumerate(keys) if re.fullmatch(titles, key)])
        }
        if "site" not in roles:
            names = [keys.index(key) for key in ("location", "name", "id") if key in keys]
            roles |= {"site": names[0]} if names and roles.keys() & {"latitude", "position"} else {}
        if "site" in roles and len(roles) > 1:
            return top, separator, roles
    return None


def _read(
    rows: Iterable[Row], top: Row, roles: Mapping[str, int], unit_s: int | None, day_first: bool
) -> Reading:
    reading = Reading([], [])
    for row in rows:
        cells = {role: row.cells[n] for role, n in roles.items()}
        cells = {role: text for role, text in cells.items() if text.casefold() not in _EMPTY}
        is_total = cells.get("site", "").isalpha() and is_remark([cells["site"]])
        if (
            not cells
            or is_total
            or (len(cells) < 2 and is_remark(row.cells))
            or row.cells[0].startswith("# ")
        ):
            continue
        try:
            if any(row.cells[len(top.cells) :]):
                raise ValueError("It has more cells than the header. Put quotes around commas.")
            reading.deployments.append(_deployment(cells, unit_s, day_first))
        except ValueError as error:
            reading.problems.append(f"Line {row.line}: {error}")
    return reading


def _deployment(cells: Mapping[str, str], unit_s: int | None, day_first: bool) -> Deployment:
    if "site" not in cells:
        raise ValueError("It names no site.")
    position = parse_position(cells["position"]) if "position" in cells else None
    if "latitude" in cells or "longitude" in cells:
        if not ("latitude" in cells and "longitude" in cells):
            raise ValueError("It has only one of the latitude and the longitude.")
        position = (parse_degrees(cells["latitude"], "NS"), parse_degrees(cells["longitude"], "EW"))
    start, end = (_moment(cells, side, day_first) for side in ("start", "end"))
    if end and (
        not isinstance(end, datetime) or ("end_time" not in cells and end.time() == time())
    ):
        end += timedelta(days=1)  # a workbook's plain date reads as midnight
    first, last = (
        day if day is None or isinstance(day, datetime) else datetime.combine(day, time())
        for day in (start, end)
    )
    if first and last and last <= first:
        raise ValueError("It ends before it starts.")
    if "zone" in cells:
        clock_cells.parse_zone(cells["zone"])
    return Deployment(
        " ".join(cells["site"].split()),
        position if position and any(position) else None,
        first,
        last,
        clock_cells.parse_offset_s(cells.get("offset", "0"), unit_s),
        *(cells.get(role, "") for role in ("zone", "recorder", "folder")),
    )


def _moment(cells: Mapping[str, str], side: str, day_first: bool) -> date | None:
    """From the side's date and its time of day. Either column may hold both."""
    if not (text := cells.get(side) or cells.get(f"{side}_time")):
        return None
    moment = clock_cells.parse_moment(text, day_first=day_first)
    if side in cells and (clock := cells.get(f"{side}_time")):
        return datetime.combine(moment, clock_cells.parse_time(clock))
    if not isinstance(moment, datetime):
        return moment
    if moment.tzinfo and "zone" in cells:
        moment = moment.astimezone(clock_cells.parse_zone(cells["zone"]))
    return moment.replace(tzinfo=None)
