"""A simulated season, and a record of what was planted in it that shares no code with the counts.

The audio is real calls mixed into real soundscapes. A few such minutes are hard-linked under
50,000 names. The detections are simulated: one for each planted call, and as many false ones.
"""

import csv
import os
import shutil
import tempfile
import zlib
from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmarks.harness import data_folder
from tagstudio.dataset import ABSENT, PRESENT
from tagstudio.progress import SILENT
from tagstudio.project import facts, recordings, scans, sources
from tagstudio.project.recordings import Place
from tagstudio.project.schema import TABLES
from tagstudio.project.store import Project
from tagstudio.survey.detections import Detection
from tagstudio.workflows.examining import examine_all

SITES, RECORDINGS, SLOTS, SLOT_S = 10, 50_000, 20, 3
FIRST_DAY = datetime(2026, 5, 1)
_MINUTES, _RATE_HZ, _VERDICTS = 30, 24_000, 3000
_EVERY_S, _FIRST_S, _TURNS = 480, 450, 5399
"""So that some recordings span the turn of an hour, and of a day"""


@dataclass(frozen=True)
class Planted:
    names: np.ndarray
    site: np.ndarray
    """For each recording, as is `began_s`, which counts from `FIRST_DAY`"""
    began_s: np.ndarray
    key: np.ndarray
    """For each window, sorted: (recording * names + species) * 32 + slot"""
    score: np.ndarray
    said: np.ndarray
    """1 for a yes, -1 for a no, and else 0"""

    def counts(self, threshold: float, exceptions: dict[str, float]) -> Counter[tuple]:
        """Detections by species, site, date and whether they are confirmed."""
        kept = (self._reach(threshold, exceptions) & (self.said == 0)) | (self.said == 1)
        key = self.key[kept]
        first = np.diff(key, prepend=-2) > 1
        confirmed = np.bincount(np.cumsum(first) - 1, self.said[kept]) > 0
        pair, slot = np.divmod(key[first], 32)
        recording, species = np.divmod(pair, len(self.names))
        day = (self.began_s[recording] + slot * SLOT_S) // 86_400
        cells = np.bincount(((species * SITES + self.site[recording]) * 32 + day) * 2 + confirmed)
        return Counter(
            {
                (
                    str(self.names[n // 64 // SITES]),
                    site_name(n // 64 % SITES),
                    _date(n // 2 % 32),
                    bool(n % 2),
                ): int(cells[n])
                for n in np.flatnonzero(cells).tolist()
            }
        )

    def listed(self, threshold: float, exceptions: dict[str, float]) -> Counter[str]:
        """The rows of the table of detections, by verdict."""
        left = self.key[self._reach(threshold, exceptions) & (self.said == 0)]
        runs = int((np.diff(left, prepend=-2) > 1).sum())
        yes, no = (int((self.said == said).sum()) for said in (1, -1))
        return Counter(unreviewed=runs, confirmed=yes, rejected=no)

    def seconds(self) -> Counter[tuple[str, str]]:
        """Recorded seconds by site and date."""
        seconds = Counter[tuple[str, str]]()
        for site, began_s in zip(self.site.tolist(), self.began_s.tolist(), strict=True):
            day, past_s = divmod(began_s, 86_400)
            today_s = min(SLOTS * SLOT_S, 86_400 - past_s)
            seconds[site_name(site), _date(day)] += today_s
            if today_s < SLOTS * SLOT_S:
                seconds[site_name(site), _date(day + 1)] += SLOTS * SLOT_S - today_s
        return seconds

    def by_hour(self, threshold: float) -> tuple[list[int], list[int]]:
        """Detections, and recorded seconds, at each hour of the day."""
        key = self.key[(self._reach(threshold, {}) & (self.said == 0)) | (self.said == 1)]
        pair, slot = np.divmod(key[np.diff(key, prepend=-2) > 1], 32)
        heard_s = self.began_s[pair // len(self.names)] + slot * SLOT_S
        every_s = np.add.outer(self.began_s, np.arange(SLOTS * SLOT_S)).ravel()
        heard, recorded = (np.bincount(s // 3600 % 24).tolist() for s in (heard_s, every_s))
        return heard, recorded

    def _reach(self, threshold: float, exceptions: dict[str, float]) -> np.ndarray:
        each = np.array([exceptions.get(name, threshold) for name in self.names.tolist()])
        return self.score >= each[self.key // 32 % len(self.names)]


def site_name(number: int) -> str:
    return f"site {number + 1:02}"


def season() -> tuple[Path, Planted]:
    """The project, which is to be copied before it is changed, and the record. Both are cached."""
    version = zlib.crc32(TABLES.encode() + Path(__file__).read_bytes())
    folder = Path(tempfile.gettempdir(), "tagstudio-benchmark-inputs", "season")
    if not (record := folder / f"planted-{version}.npz").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        np.savez(record, **vars(_build(folder)))
    with np.load(record) as arrays:
        return folder / "season.tagstudio", Planted(**arrays)


def _date(day: int) -> str:
    return (FIRST_DAY + timedelta(days=day)).date().isoformat()


def _build(folder: Path) -> Planted:
    rng, events = np.random.default_rng(0), dict[str, list[dict[str, str]]]()
    with (data_folder() / "nips4b/events.csv").open() as file:
        for row in csv.DictReader(file):
            events.setdefault(row["label"].partition("_")[0], []).append(row)
    names = sorted(events, key=lambda name: -len(events[name]))
    share = 1 / np.arange(1, len(names) + 1)
    share /= share.sum()
    sung = rng.choice(len(names), (_MINUTES, SLOTS), p=share)
    sung[:, 1::4] = sung[:, ::4]  # some songs last two windows
    minutes = _mix_minutes(folder, [events[name] for name in names], sung)

    each = RECORDINGS // SITES
    site, turn = np.divmod(np.arange(RECORDINGS), each)
    turn += (_TURNS - each) * (turn >= (site + 1) * 400)  # each recorder fails for two days
    minute = (3 * site + rng.integers(0, 12, RECORDINGS)) % _MINUTES
    true, false = sung[minute], rng.choice(len(names), (RECORDINGS, SLOTS), p=share)
    false = (false + (false == true)) % len(names)
    pairs = np.arange(RECORDINGS)[:, None] * len(names) + np.stack([true, false])
    key = (pairs * 32 + np.arange(SLOTS)).ravel()
    score = np.stack([rng.beta(3, 2, true.shape), rng.beta(1, 5, true.shape)]).ravel()
    said, checked = np.zeros(len(key), np.int8), rng.choice(len(key), _VERDICTS, replace=False)
    said[checked] = np.where(checked < true.size, 1, -1)
    order = np.argsort(key)
    columns = key[order], (0.05 + 0.95 * score[order]).round(4), said[order]
    planted = Planted(np.array(names), site, _FIRST_S + turn * _EVERY_S, *columns)
    _store(folder, planted, minutes, minute.tolist())
    return planted


def _mix_minutes(folder: Path, events: list[list[dict[str, str]]], sung: np.ndarray) -> list[Path]:
    def read(path: Path) -> np.ndarray:
        samples, rate_hz = soundfile.read(path, dtype="float32", always_2d=True)
        return soxr.resample(samples[:, 0], rate_hz, _RATE_HZ)

    forests = [read(path) for path in sorted((data_folder() / "soundscapes").glob("S4A*.flac"))]
    calls, size, paths = [], SLOT_S * _RATE_HZ, []
    for rows in events:
        longest = max(rows, key=lambda row: float(row["end"]) - float(row["start"]))
        first = int(max(float(longest["start"]) - 0.5, 0) * _RATE_HZ)
        call = read(data_folder() / "nips4b" / longest["file"])[first : first + size]
        calls.append(0.3 * call / np.abs(call).max())
    for number, species in enumerate(sung):
        samples = 0.5 * np.resize(forests[number % len(forests)], SLOTS * size)
        for slot, call in enumerate(calls[index] for index in species):
            samples[slot * size : slot * size + len(call)] += call
        paths.append(folder / f"minute {number}.wav")
        soundfile.write(paths[-1], samples.clip(-1, 1), _RATE_HZ, "PCM_16")
    return paths


def _store(folder: Path, planted: Planted, minutes: list[Path], minute: list[int]) -> None:
    seen, files, about = list(examine_all(list(map(str, minutes)), SILENT)), [], []
    for number in range(SITES):
        (folder / site_name(number)).mkdir()
    for site, began_s, n in zip(
        planted.site.tolist(), planted.began_s.tolist(), minute, strict=True
    ):
        began = FIRST_DAY + timedelta(seconds=began_s)
        name = f"{site_name(site)}/{began:%Y%m%d_%H%M%S}.wav"
        os.link(minutes[n], file := f"{folder}/{name}")
        files.append((file, name))
        about.append(replace(seen[n], place=Place(site_name(site), began, (52 + site / 10, 5.0))))
    names = planted.names.tolist()

    def windows(rows: slice | np.ndarray) -> list[Detection]:
        pair, slot = np.divmod(planted.key[rows], 32)
        columns = (*np.divmod(pair, len(names)), slot * SLOT_S, planted.score[rows])
        return [
            Detection(ids[recording], at_s, at_s + SLOT_S, names[species], score)
            for recording, species, at_s, score in zip(*(c.tolist() for c in columns), strict=True)
        ]

    with Project(folder / "season.tagstudio") as project, project.unrecorded():
        collection = recordings.ensure_collection(project, "Season", "season")
        ids = recordings.add_files(project, collection, files)
        known = recordings.list_recordings(project, collection)
        facts.set_facts(project, list(zip(known, about, strict=True)))
        with project.writing() as db:
            source = sources.add_source(db, collection, "simulated detector", "")
            scans.set_window(db, source, SLOT_S)
        rows = (slice(n * 2 * SLOTS, (n + 1) * 2 * SLOTS) for n in range(RECORDINGS))
        scans.set_detections(project, source, zip(ids, map(windows, rows), strict=True))
        for said, verdict in ((1, PRESENT), (-1, ABSENT)):
            given = windows(np.flatnonzero(planted.said == said))
            scans.add_verdicts(project, (replace(item, verdict=verdict) for item in given))
