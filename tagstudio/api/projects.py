"""`tagstudio.open_project`"""

import re
import weakref
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Self

from tagstudio.api.inputs import PathLike, as_list, as_path
from tagstudio.api.models import Model, fitted_model
from tagstudio.api.reporting import report, reporting
from tagstudio.calls.measure import COLUMNS, DELTA_FREQUENCY, DELTA_TIME
from tagstudio.errors import DataError, FileError, LeftOutError, SettingError
from tagstudio.formats.annotations.columns import check_roles
from tagstudio.outputs import claim_output
from tagstudio.progress import Progress
from tagstudio.project import keys, results, scans, store
from tagstudio.project.saved_queries import saved_queries
from tagstudio.result_tables import ResultTable, from_text
from tagstudio.survey.occupancy import HistoryRule
from tagstudio.workflows import projects
from tagstudio.workflows.adding import Added, add_paths
from tagstudio.workflows.annotation_import import ImportChoices
from tagstudio.workflows.audio_files import current_recordings
from tagstudio.workflows.effort import SCOPES
from tagstudio.workflows.project_tables import TABLES, table_rows
from tagstudio.workflows.ready import project_model
from tagstudio.workflows.scan_thresholds import ALL_LABELS, set_thresholds_of
from tagstudio.workflows.scanning import scan_collection
from tagstudio.workflows.sites import SITE_RULES
from tagstudio.workflows.survey_report import report_on_collections
from tagstudio.workflows.table_search import matching_rows
from tagstudio.workflows.tagging import tag_the_rest

_NUMERIC = {
    *("recordings", "recorded_hours", "silent", "clipped", "unreadable"),
    *("channel", "start", "end", "low_hz", "high_hz", "score", "latitude", "longitude"),
    *("seconds", "tempo_bpm", "searched_hours", "confirmed", "unreviewed", *COLUMNS.values()),
    *(DELTA_TIME, DELTA_FREQUENCY, "a4_hz"),
}
_SPECIES_NUMBERS = {
    *("threshold", "detections", "unsure", "rejected", "best_score", "sites", "days"),
    *("corrected", "example_start", "example_end"),
}
"""Only in that table, since the library has a column of text that is named `rejected`"""
_OPEN: "weakref.WeakValueDictionary[Path, Project]" = weakref.WeakValueDictionary()
_BY_OCCASION = re.compile(r"(y|hours)\.\d+")


class Project:
    """An open project. Get one from `open_project`, and close it, or use it in `with`."""

    def __init__(self, opened: store.Project, *, read_only: bool = False) -> None:
        self._opened, self._read_only = opened, read_only
        self._troubles: list[FileError] = []
        opened.on_trouble = self._troubles.append
        self._close = weakref.finalize(self, opened.close)

    @property
    def path(self) -> Path:
        return self._opened.path

    @property
    def collections(self) -> list[str]:
        """The names of its collections."""
        return [each.name for each in projects.choose_collections(self._store(), None)]

    def add(
        self,
        paths: PathLike | Iterable[PathLike],
        *more: PathLike,
        collection: str | None = None,
        by_name: bool = False,
        columns: Mapping[str, str] | None = None,
        sites: str = "auto",
        searched: str | None = None,
        progress: bool | Progress = True,
    ) -> dict[str, int]:
        """Add audio, folders, and tables of labels, annotations or deployments, as a drop does.

        Args:
            collection: Add audio and annotations to this collection.
            by_name: Put annotations on the one recording of their name, even if they give
                another folder.
            columns: What a table's columns mean, such as `{"label": "Species"}`.
            sites: Name sites after the `folders`, or as the `files` do. `auto` takes the folders
                of field recordings, unless the files say better.
            searched: What a combined table of results has searched: the recordings below its own
                `folder`, below the folders `named` in it, those `listed`, or the `collection`.

        Returns:
            Counts: the `recordings` of the collections that were added to, those `missing`,
            those `recognised` at a new path, and the new `boxes` and `detections`.
        """
        project, given = self._store(changing=True), [*as_list(paths), *more]
        check_roles(choices := dict(columns or {}))
        for value, allowed in ((sites, SITE_RULES), (searched or "folder", SCOPES)):
            if value not in allowed:
                raise SettingError(
                    f"There is no choice {value!r}. There are: {', '.join(allowed)}."
                )
        into = projects.choose_collections(project, collection)[0].id if collection else None
        with reporting(progress) as reporter:
            guidance = ImportChoices(by_name=by_name, columns=choices, searched=searched or "")
            adding = reporter.part(0, 0.3, "Adding")
            added = add_paths(project, list(map(as_path, given)), into, adding, guidance, sites)
            reading = reporter.part(0.3, 1, "Reading files")
            known = [
                r for i in added.collection_ids for r in current_recordings(project, i, reading)
            ]
            imported, audio = added.imported, set(map(str, added.audio))
            unreadable = [
                FileError(r.path, r.error)
                for r in known
                if r.error and not r.missing and (r.file in audio or not audio)
            ]
            unmatched = map(str, (*added.unmatched, *imported.unmatched))
            failures = [*added.failures, *unreadable, *imported.failures]
            notes = ["To put them on the present recording of that name, give --by-name."]
            for text in _choices_made(added, every=reporter is progress):
                reporter.note(text)
            report(reporter, [LeftOutError(self.path, cause) for cause in unmatched])
            report(reporter, failures, notes * any(each.by_name for each in imported.unmatched))
            self._report_troubles(reporter)
        return {
            "recordings": len(known),
            "missing": sum(recording.missing for recording in known),
            "recognised": added.recognised,
            "boxes": imported.boxes,
            "detections": imported.detections,
        }

    def scan(
        self,
        model: PathLike | Model,
        *,
        collection: str | None = None,
        overlap: float | None = None,
        local_species: bool | None = None,
        scheduler: str = "",
        progress: bool | Progress = True,
    ) -> dict[str, int]:
        """Scan the recordings for species. An interrupted scan goes on where it stopped.

        Args:
            model: A `Model`, a `.tsmodel` file, a ready model, or one of the project's by name.
            collection: Only this collection.
            overlap: Seconds by which windows overlap. At first none, later as in the last scan.
            local_species: With `birdnet`, keep only the species expected at each recording's
                position and date. At first off, later as in the last scan.
            scheduler: The address of a Dask cluster to run on.

        Returns:
            For each collection, how many of its recordings this model has now searched.
        """
        project, searched = self._store(changing=True), {}
        if not (collections := projects.choose_collections(project, collection)):
            raise DataError(f"{self.path} holds no recordings. Add some with `tagstudio add`.")
        model_id = self._model_id(model)
        with reporting(progress) as reporter:
            for each in collections:
                share = reporter.part(0, 1, f"Scanning {each.name}")
                last = project.recall(keys.scan_options(each.id, model_id))
                options = keys.ScanOptions(
                    last.overlap_s if overlap is None else float(overlap),
                    last.local_species if local_species is None else bool(local_species),
                )
                scan, failures = scan_collection(
                    project, each.id, model_id, share, scheduler, options
                )
                report(reporter, failures)
                searched[each.name] = len(scans.scanned_ids(project, scan.id))
            self._report_troubles(reporter)
        return searched

    def search(
        self,
        query: str,
        *,
        model: PathLike | Model | None = None,
        collection: str | None = None,
        progress: bool | Progress = True,
    ) -> ResultTable:
        """The recordings that match a search such as `calm piano, no drums, year<1970`.

        Args:
            query: As in the window's search field, or the name of a saved search.
            model: As for `scan`. It first tags what it has not tagged yet, and is asked first.
                Every model that has tagged the collection takes part in any case.
            collection: The one to search, if there are several.

        Returns:
            Rows of the table `library`, best first, with their `score`.
        """
        project, model_id = self._store(), None
        (chosen,) = projects.choose_collections(project, collection, just_one=True)
        with reporting(progress) as reporter:
            if model is not None:
                model_id = self._model_id(model)
                tag_the_rest(project, chosen.id, model_id, reporter.part(0, 0.9, "Tagging"))
            text = saved_queries(project).get(query, query)
            rows = matching_rows(project, chosen, text, model_id, reporter.part(0.9, 1))
            return from_text(rows, _NUMERIC)

    def set_threshold(
        self,
        score: float | None,
        label: str = "",
        *,
        source: str | None = None,
        collection: str | None = None,
    ) -> None:
        """Store the score from which detections count, for all species or as an exception.

        Args:
            score: From 0 to 1. `None` takes the threshold away again.
            label: Only for this label.
            source: Only for this source of detections, by the name that tables give it.
            collection: Only in this collection.
        """
        project = self._store(changing=True)
        ids = [each.id for each in projects.choose_collections(project, collection)]
        set_thresholds_of(project, ids, source, label, score)

    def table(
        self,
        name: str,
        *,
        collection: str | None = None,
        positions: bool = False,
        threshold: float | None = None,
        thresholds: Mapping[str, float] | None = None,
        days: int = 1,
        confirmed_only: bool = False,
        progress: bool | Progress = True,
    ) -> ResultTable:
        """One of the tables of `tagstudio export`, such as `boxes`, `detections` or `survey`.

        Args:
            collection: Only this collection.
            positions: Add each recording's latitude and longitude.
            threshold: For all species, in place of the project's thresholds.
            thresholds: Exceptions, such as `{"Wren": 0.9}`. Neither is stored.
            days: For `history`, the days in one occasion.
            confirmed_only: For `history`, a 1 needs a confirmed detection.

        Returns:
            Times are seconds and frequencies Hz. An empty number is NaN.
        """
        if name not in TABLES:
            raise SettingError(f"There is no table {name!r}. There are: {', '.join(TABLES)}.")
        project = self._store()
        chosen = projects.choose_collections(project, collection)
        given, rule = _by_label(threshold, thresholds), HistoryRule(days, confirmed_only)
        with reporting(progress) as reporter:
            rows = table_rows(
                project, name, chosen, reporter, positions=positions, thresholds=given, rule=rule
            )
            header, numeric = next(rows), _NUMERIC
            if name in ("species", "survey", "history"):
                numeric = numeric | _SPECIES_NUMBERS | set(filter(_BY_OCCASION.fullmatch, header))
            return from_text(chain([header], rows), numeric)

    def report(
        self,
        out: PathLike,
        *,
        collection: str | None = None,
        source: str | None = None,
        positions: bool = False,
        threshold: float | None = None,
        thresholds: Mapping[str, float] | None = None,
        overwrite: bool = False,
        progress: bool | Progress = True,
    ) -> Path:
        """Write the survey's methods, effort, species and examples as one HTML page.

        Args:
            source: Only the scan or the imported results of this name.
            overwrite: Replace a file that is not an unedited report.

        The other arguments are those of `table`.
        """
        project = self._store()
        chosen = projects.choose_collections(project, collection)
        target = claim_output(as_path(out), "survey report", overwrite=overwrite)
        given = _by_label(threshold, thresholds)
        with reporting(progress) as reporter, target.writing() as path:
            report_on_collections(
                path,
                project,
                chosen,
                reporter,
                source=source,
                positions=positions,
                thresholds=given,
            )
        return target.path

    def close(self) -> None:
        """Let other programs change it. Every change is saved already."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<tagstudio.Project {self.path}>"

    def _store(self, *, changing: bool = False) -> store.Project:
        if self._opened.closed:
            raise FileError(self.path, "It has been closed. Open it again.")
        if changing and self._read_only:
            raise FileError(self.path, "It was opened with read_only=True.")
        return self._opened

    def _model_id(self, model: PathLike | Model) -> int:
        project = self._store(changing=True)
        if isinstance(model, Model):
            return results.ensure_model(project, model.recipe, fitted_model(model))
        return project_model(project, as_path(model))

    def _report_troubles(self, progress: Progress) -> None:
        while self._troubles:
            progress.note(str(self._troubles.pop(0)))


def _choices_made(added: Added, *, every: bool) -> Iterator[str]:
    """In Python these are warnings, so only those that deserve doubt, unless `every`."""
    if added.sites and every:
        yield f"Folders that became sites: {', '.join(added.sites)}. --sites changes that."
    if added.deployed and (every or added.deployed.left):
        yield str(added.deployed)
    yield from (f"{each} --searched changes that." for each in added.imported.coverage if every)


def open_project(path: PathLike, *, read_only: bool = False) -> Project:
    """Open a `.tagstudio` project, and make it if there is none.

    One program at a time may change a project. With `read_only` you get a private copy as it
    stands, also while the window has it open.

    >>> with tagstudio.open_project("example.tagstudio") as project:
    ...     project.add("birds.wav")["recordings"]
    1
    """
    if read_only:
        return Project(projects.read_project(as_path(path)), read_only=True)
    project = _OPEN.get(key := as_path(path).resolve())
    if project is None or project._opened.closed:  # a notebook's cell may well be run again
        project = _OPEN[key] = Project(projects.open_project(as_path(path), "a Python script"))
    return project


def _by_label(common: float | None, exceptions: Mapping[str, float] | None) -> dict[str, float]:
    return {**({} if common is None else {ALL_LABELS: common}), **(exceptions or {})}
