"""Bringing audio, labels, annotations and catalogues into the library, and finding moved audio."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from tagstudio.dataset import Dataset
from tagstudio.errors import ColumnsError, FileError
from tagstudio.formats.annotations.annotated import base_name
from tagstudio.formats.annotations.columns import AnnotationColumnsError, Choices
from tagstudio.formats.annotations.files import is_annotation_file
from tagstudio.progress import Progress
from tagstudio.project.facts import assign_files
from tagstudio.ui.settings import is_demo
from tagstudio.ui.state.context import Context, Notice
from tagstudio.ui.state.jobs import Lane
from tagstudio.ui.state.library import Library, Subset
from tagstudio.ui.wording import count, menu_text
from tagstudio.workflows import adding, audio_files, catalogues, sites
from tagstudio.workflows.adding import Added
from tagstudio.workflows.annotation_import import ImportChoices, Imported
from tagstudio.workflows.audio_files import Relinked
from tagstudio.workflows.deployments import Deployed


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + " and others" * (len(names) > 5)


class Importer(QObject):
    audio_opened = Signal(list, int)
    """Plain audio files that are not field recordings, and the collection that they have joined."""
    cards_added = Signal()
    """Field recordings were added, with no annotations to show."""
    effort_wanted = Signal()
    """The user wants to change what a combined table searched."""
    annotations_imported = Signal(Imported)
    preview_wanted = Signal(Path)
    """A label table needs the user to choose its columns."""
    columns_wanted = Signal(Path)
    """An annotation table needs the user to choose its columns."""

    def __init__(self, context: Context, library: Library, leave_demo: Callable[[], bool]) -> None:
        super().__init__(context)
        self._context, self._library, self._leave_demo = context, library, leave_demo
        self._waiting: list[Path] = []
        self._columns: Choices | None = None

    def open(self, paths: Sequence[Path], *, into_current: bool = False) -> None:
        if self._make_way(paths):
            into = self._library.collection_id if into_current else None
            self._add(paths, into or None, ImportChoices())

    def add_with(
        self,
        work: Callable[[Progress], Added],
        then: Callable[[Added], object],
        refused: Callable[[FileError], object],
    ) -> None:
        """Import by `work`, which sees to the choice of a model itself.

        `then` runs with the collection in view, and `refused` if the one path held nothing to add.
        """

        def done(added: Added) -> None:
            match added:
                case Added(None, failures=[error]) if not isinstance(error, ColumnsError):
                    refused(error)
                    return
            self._report(added)
            if added.collection_id:
                self._library.show_collection(added.collection_id, partial(arrived, added))

        def arrived(added: Added) -> None:
            if first := added.imported.recording_id:
                self._library.select([first])
            else:
                self._select_first(added)
            then(added)

        self._context.jobs.start(
            work, done, title="Importing", lane=Lane.BATCH, on_event=self._show_collection
        )

    def import_with_columns(self, table: Path, columns: Choices) -> None:
        """Import a table with these columns, and likewise the tables that were waiting with it."""
        tables, self._waiting = list(dict.fromkeys([table, *self._waiting])), []
        self._add(tables, None, ImportChoices(columns=columns))

    def import_class_folders(self, *folders: Path) -> None:
        for folder in folders if self._make_way(folders) else ():
            self._import(partial(adding.import_class_folders, self._context.project, folder))

    def import_dataset(self, dataset: Dataset) -> None:
        if self._make_way([Path(dataset.source)]):
            self._import(partial(adding.import_dataset, self._context.project, dataset))

    def import_deployments(self, table: Path) -> None:
        project, id_ = self._context.project, self._library.collection_id
        self._import(partial(adding.add_deployments, project, table, id_))

    def name_sites(
        self, rule: str, files: Sequence[Path] | None = None, collection_id: int | None = None
    ) -> None:
        """Take sites from the `folders` or the `files`, by default for the collection in view."""

        def done(names: list[str]) -> None:
            self._context.say(f"Sites: {_listed(names)}." if names else "The files name no sites.")

        id_ = collection_id or self._library.collection_id
        work = partial(sites.rename_sites, self._context.project, id_, rule, files)
        self._context.jobs.start(work, done, title="Naming the sites", lane=Lane.BATCH)

    def relink(self, folder: Path) -> None:
        """Look below a folder for the recordings that are missing. They keep their work."""

        def done(outcome: Relinked) -> None:
            self._library.reload()
            text = f"Found {count(outcome.found, 'missing recording')} in {folder}."
            text += f" {outcome.left:,} still missing." if outcome.left else ""
            offer = None
            if converted := outcome.converted:
                text += (
                    f" For {len(converted):,} of them there is a file of the same name and length "
                    f"in another format, such as {converted[0][1]}."
                )
                use = partial(assign_files, chosen=converted)
                offer = ("Use These Files", partial(self._context.edit, "Use Converted Files", use))
            self._context.say(text, offer)

        work = partial(audio_files.relink, self._context.project, folder)
        self._context.jobs.start(work, done, title="Looking for the audio", lane=Lane.BATCH)

    def choose_file(self, path: Path) -> None:
        """Link the recording in view, whose own file is missing, to this file."""
        if recording := self._library.current:
            project = self._context.project
            self._context.jobs.start(lambda _: audio_files.choose_file(project, recording, path))

    def import_catalogue(self, table: Path) -> None:
        def done(outcome: tuple[int, list[str]]) -> None:
            matched, unmatched = outcome
            text = f"Added the columns of {table.name} to {count(matched, 'recording')}."
            if unmatched:
                text += f" {count(len(unmatched), 'row')} could not be matched. {unmatched[0]}"
            self._context.noticed.emit(Notice(text, bool(unmatched), "\n".join(unmatched)))

        self._start("Importing the catalogue", catalogues.import_catalogue, done, table)

    def import_genres(self) -> None:
        """Import the genres in the files' tags. One that a person has rejected stays rejected."""

        def done(stating: int) -> None:
            self._context.say(f"{count(stating, 'file')} of this collection state a genre.")

        self._start("Reading genres", catalogues.import_genres, done)

    def _start(
        self, title: str, work: Callable[..., object], done: Callable[..., None], *arguments: object
    ) -> None:
        """Run `work` on the collection in view."""
        if collection := self._library.collection:
            whole = partial(work, self._context.project, collection.id, *arguments)
            self._context.jobs.start(whole, done, title=title, lane=Lane.BATCH)

    def _make_way(self, paths: Sequence[Path]) -> bool:
        """Leave the demo if these may bring the user's audio. Returns whether they can be added."""
        project = self._context.project.path
        if not is_demo(project):
            return True
        others = (p for p in paths if not p.resolve().is_relative_to(project.resolve().parent))
        return all(map(is_annotation_file, others)) or self._leave_demo()

    def _add(self, paths: Sequence[Path], into: int | None, guidance: ImportChoices) -> None:
        self._columns = guidance.columns
        work = partial(adding.add_paths, self._context.project, paths, into, guidance=guidance)
        # Opening the same files again takes away what was said of their faults.
        self._context.noticed.emit(Notice("", topic=(topic := f"import {hash(tuple(paths))}")))
        self._import(work, topic)

    def _import(self, work: Callable[[Progress], Added], topic: str = "") -> None:
        def done(added: Added) -> None:
            self._report(added, topic)
            if added.from_recorders and len(added.audio) > 1 and not added.imported.tables:
                self.cards_added.emit()

        self._context.jobs.start(
            work, done, title="Importing", lane=Lane.BATCH, on_event=self._show_audio
        )

    def _show_audio(self, added: Added) -> None:
        if added.collection_id and not added.from_recorders:
            self.audio_opened.emit(list(added.audio), added.collection_id)
        self._show_collection(added)

    def _show_collection(self, added: Added) -> None:
        self._library.show_collection(added.collection_id, partial(self._select_first, added))

    def _report(self, added: Added, topic: str = "") -> None:
        imported = added.imported
        if added.collection_id and (imported.recording_id or not added.audio):
            first = imported.recording_id
            select = partial(self._library.select, [first]) if first else None
            self._library.show_collection(added.collection_id, select)
        failures = [*added.failures, *imported.failures]
        self._context.report_failures(
            [e for e in failures if not isinstance(e, ColumnsError)], topic
        )
        for error in failures:
            if isinstance(error, ColumnsError) and not isinstance(error, AnnotationColumnsError):
                self.preview_wanted.emit(error.path)
        if unclear := [e.path for e in failures if isinstance(e, AnnotationColumnsError)]:
            self._waiting = unclear
            self.columns_wanted.emit(unclear[0])
        if lines := added.unmatched:
            text = f"{count(len(lines), 'row')} could not be matched to a file. {lines[0]}"
            self._context.noticed.emit(Notice(text, True, "\n".join(lines)))
        if added.recognised:
            self._context.say(
                f"{count(added.recognised, 'file')} turned out to be in the library already, at "
                "another path. Their work is kept."
            )
        self._offer_folders(added)
        if added.deployed:
            self._report_deployed(added.deployed)
        if imported.tables:
            counts = (
                count(imported.boxes, "new box", "new boxes")
                * (not imported.detections or imported.boxes > 0),
                count(imported.detections, "detection") * bool(imported.detections),
                count(imported.verdicts, "verdict") * bool(imported.verdicts),
            )
            text, offer = f"Imported {' and '.join(filter(None, counts))}.", None
            if coverage := imported.coverage:
                text += f" {coverage[0]}" + f" There are {len(coverage)} such tables." * (
                    len(coverage) > 1
                )
                offer = ("Change…", self.effort_wanted.emit)
            self._context.say(text, offer)
            self.annotations_imported.emit(imported)
        if imported.unmatched:
            self._report_unmatched(added.collection_id, imported)

    def _offer_folders(self, added: Added) -> None:
        """Say what subfolders were taken for, and offer what else they could be."""
        folder, name = (
            added.class_folders,
            partial(self.name_sites, files=added.audio, collection_id=added.collection_id),
        )
        as_labels = (
            ("Use as Labels", partial(self.import_class_folders, folder)) if folder else None
        )
        as_sites = ("Use as Sites", partial(name, "folders"))
        if added.deployed and added.deployed.places:
            return
        if added.sites:
            text = f"These are field recordings. Folders became sites: {_listed(added.sites)}."
            offer = ("Use Recorders' Names", partial(name, "files"))
            self._context.noticed.emit(Notice(text, offer=offer, other_offer=as_labels))
        elif folder and added.from_recorders:
            text = f"The subfolders of “{folder.name}” were not taken for sites."
            self._context.noticed.emit(Notice(text, offer=as_sites, other_offer=as_labels))
        elif folder:
            text = (
                f"“{folder.name}” has subfolders. Their names can be labels, such as genres, or "
                "the sites where field recordings were made."
            )
            self._context.noticed.emit(Notice(text, offer=as_labels, other_offer=as_sites))

    def _report_deployed(self, deployed: Deployed) -> None:
        why, ids = "Outside their deployment's dates", deployed.outside
        subset = Subset(why if ids else "Not placed by the deployment table", ids or deployed.left)
        show = ("Show Them", partial(self._library.subset_shown.emit, subset))
        self._context.say(str(deployed), show if deployed.left else None)

    def _report_unmatched(self, collection_id: int | None, imported: Imported) -> None:
        (first, *others), current = imported.unmatched, self._library.current
        text = f"Rows of {first.table.name} were left out: “{first.name}” {first.problem}."
        text += (
            f" {count(len(others), 'other name')} could not be matched either." if others else ""
        )
        offer = None
        if tables := list(dict.fromkeys(each.table for each in imported.unmatched if each.by_name)):
            text += " You can put them on the present recording of that name."
            offer = (
                "Match by Name",
                partial(
                    self._add,
                    tables,
                    collection_id,
                    ImportChoices(by_name=True, columns=self._columns),
                ),
            )
        elif current and not others and not imported.recording_id:
            text += f" Add {base_name(first.name)}, then import the table again."
            attach = partial(
                self._add,
                [first.table],
                collection_id,
                ImportChoices(onto=current.id, columns=self._columns),
            )
            offer = (menu_text(f"Put on {current.display_name[:30]}"), attach)
        details = "\n".join(map(str, imported.unmatched))
        self._context.noticed.emit(Notice(text, True, details, offer))

    def _select_first(self, added: Added) -> None:
        known, first = self._library.recordings.values(), list(map(str, added.audio[:1]))
        if ids := [r.id for r in known if r.file in first and not r.missing]:
            self._library.select(ids[:1])
