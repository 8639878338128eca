"""Any sequence of the real workflows keeps exactly what people have said, on the right audio.

Every way to change a project is a rule here. For a long run:
TAGSTUDIO_SEQUENCE_S=1800 python -m pytest -n0 tests/workflows/test_state_machine.py
"""

import csv
import io
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from click.testing import CliRunner
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from tagstudio.audio.identity import audio_id
from tagstudio.audio.reader import ArrayReader
from tagstudio.calls.find import default_detector
from tagstudio.calls.settings import FindSettings
from tagstudio.cli.main import cli
from tagstudio.dataset import ABSENT, PRESENT, UNKNOWN
from tagstudio.errors import DataError
from tagstudio.music import sections
from tagstudio.music.tempo_and_key import Estimate
from tagstudio.progress import Progress
from tagstudio.project import box_columns, boxes, finds, labels, recordings, results, scans, sources
from tagstudio.project.combined_tables import list_combined
from tagstudio.project.names import set_name
from tagstudio.project.saved_queries import delete_query, rename_query, save_query, saved_queries
from tagstudio.project.sections import (
    BY_PERSON,
    discard_own_sections,
    read_sections,
    set_found_sections,
    set_own_sections,
)
from tagstudio.project.tempo_and_key import correct, set_estimate
from tagstudio.project.vocabulary import rename_labels
from tagstudio.search.build import build_search
from tagstudio.search.candidates import Candidates, join
from tagstudio.search.examples import SoundExample
from tagstudio.search.learn import NO, UNANSWERED, YES
from tagstudio.search.scan import scan as scan_audio
from tagstudio.segments import Segment
from tagstudio.survey.detections import VERDICT_NAMES, Detection
from tagstudio.workflows import takes
from tagstudio.workflows.adding import add_paths
from tagstudio.workflows.audio_files import read_files, relink
from tagstudio.workflows.boxes import find_in_recordings
from tagstudio.workflows.catalogues import import_catalogue
from tagstudio.workflows.effort import SCOPES, cover
from tagstudio.workflows.experiments import train_collection
from tagstudio.workflows.find import SearchUpdate
from tagstudio.workflows.matches import accept_matches, rank
from tagstudio.workflows.model_choice import choose_model
from tagstudio.workflows.new_words import teach_word
from tagstudio.workflows.projects import open_project
from tagstudio.workflows.scan_thresholds import ALL_LABELS, read_thresholds, set_scan_threshold
from tagstudio.workflows.scanning import scan_collection
from tagstudio.workflows.sites import rename_sites
from tests.support import QUICK, hiss, sine, write_wav
from tests.workflows.person import DETECTOR, LABEL_TABLE, ME, Box, Said, Work

PLACES = [f"{site}/REC00{number}.WAV" for site in ("north", "south") for number in (1, 2)]
places = st.sampled_from(PLACES)
names = st.sampled_from(["wren", "robin", "Zaunkönig"])
picks = st.integers(0, 20)
verdicts = st.sampled_from([PRESENT, ABSENT, UNKNOWN])
rows = st.dictionaries(st.sampled_from([0.5, 1.5, 2.5]), names, max_size=3)
corrections = st.sampled_from(
    [{"tempo_bpm": 0}, {"tempo_bpm": 96.5}, {"key": "G♭ major"}, {"pitch_hz": 415}, {"key": None}]
)
SCENES = takes.Subject.SCENES
TAKEN = Counter()


def sound(number):
    samples = hiss(3, level=0.003, seed=number)
    for at_s, hz in ((0.2, 2000), (1.2, 5000)):
        call = sine(hz + 10 * number, 0.2) * np.hanning(3200)
        samples[round(at_s * 16000) :][: len(call)] += call
    return samples


class Machine(RuleBasedStateMachine):
    model = search = vector = None

    def __init__(self):
        super().__init__()
        self.folder, self.numbers = Path(tempfile.mkdtemp()).resolve(), count()
        for place in PLACES:
            self.record_at(place)
        (self.folder / LABEL_TABLE).write_text(f"file,labels\n{PLACES[0]},wren\n{PLACES[2]},\n")
        self.project = open_project(self.folder / "a.tagstudio", "the test")
        add_paths(self.project, [self.folder / LABEL_TABLE])
        self.said = Said({1: Work(labels={LABEL_TABLE: {"wren": PRESENT}}), 2: Work()})
        self.files = {}
        """Where each recording was after the last step"""
        self.sounds = {}
        """What each recording's audio was when it was first read"""
        self.reopen()

    def teardown(self):
        self.project.close()
        shutil.rmtree(self.folder)

    # What happens on the disk.

    def record_at(self, place):
        write_wav(self.folder / place, sound(next(self.numbers)))

    @rule(place=places)
    def put_in_the_next_card(self, place):
        self.put_away(place)
        self.record_at(place)

    @rule(place=places)
    def put_away(self, place):
        if (path := self.folder / place).exists():
            (shelf := self.folder / "shelf" / str(next(self.numbers))).mkdir(parents=True)
            path.rename(shelf / path.name)

    @rule(one=places, other=places)
    def exchange_two_files(self, one, other):
        one, other, spare = self.folder / one, self.folder / other, self.folder / "spare"
        for source, target in ((one, spare), (other, one), (spare, other)):
            with suppress(FileNotFoundError):
                source.rename(target)

    @rule()
    def find_missing_audio(self):
        assert relink(self.project, self.folder).converted == []
        self.meet_new_recordings()
        known = recordings.list_recordings(self.project, 1)
        there = {recording.audio_id for recording in known if not recording.missing}
        assert there == {recording.audio_id for recording in known}

    # Edits. Each makes at most one step, which the model keeps as a snapshot.

    def edit(self, change, expect):
        """`expect` changes the model, and is given the result."""
        steps = len(self.project.history.done)
        result = change()
        stepped = len(self.project.history.done) > steps
        keys = self.project.history.done[-1].keys if stepped else {}
        added = {id_ for (id_,) in keys.get("recordings", ())}
        self.meet_new_recordings(added)
        before = deepcopy(self.said)
        for id_ in added & {r.id for r in recordings.list_recordings(self.project, 1)}:
            self.said.work.setdefault(id_, Work()).removed = False
        expect(result)
        if stepped:
            self.past, self.future = [*self.past, before], []

    def meet_new_recordings(self, added=()):
        """Other audio at a recording's path is a new one, which no undo takes away.

        If it is the very file of one that was removed, that one comes back.
        """
        known = recordings.list_recordings(self.project, 1)
        vacated = {file for id_, file in self.files.items() if id_ in self.said.live()}
        for recording in known:
            work = self.said.work.get(recording.id)
            successor = recording.file in vacated and not recording.missing
            if work and work.removed and successor and recording.id not in added:
                for said in (self.said, *self.past, *self.future):
                    said.work.setdefault(recording.id, Work()).removed = False
            if recording.id not in self.said.work and recording.id not in added:
                for said in (self.said, *self.past, *self.future):
                    said.work.setdefault(recording.id, Work())

    def at(self, place):
        """The work on the audio that is now there."""
        content = audio_id(path := self.folder / place)
        known = recordings.list_recordings(self.project, 1)
        (recording,) = (r for r in known if r.path == path and not r.missing)
        assert recording.audio_id in ("", content)
        return self.said.work[recording.id]

    def pick(self, number):
        live = list(self.said.live())
        return live[number % len(live)] if live else None

    def add(self, path, expect):
        def done(added):
            assert not (added.failures or added.imported.failures or added.imported.unmatched)
            self.left_behind = added.unmatched
            expect()

        self.edit(lambda: add_paths(self.project, [path], 1), done)
        self.check_files()

    def label_source(self):
        with self.project.reading() as db:
            return sources.label_table_of(db, 1)

    def write(self, name, text):
        (path := self.folder / "tables" / name).parent.mkdir(exist_ok=True)
        path.write_text(text + "\n" * next(self.numbers), "utf-8")
        return path

    @rule(place=places)
    def add_audio(self, place):
        if (path := self.folder / place).exists():
            had, content = set(self.said.live()), audio_id(path)
            self.add(path, lambda: self.at(place))
            if any(self.sounds.get(id_) == content for id_ in had):
                assert any(self.at(place) is self.said.work[id_] for id_ in had)

    @rule(
        table=st.dictionaries(places, st.sets(names, max_size=2), min_size=1),
        votes=st.sampled_from(["", "=0.75"]),
    )
    def import_labels(self, table, votes=""):
        if table := {
            place: each for place, each in table.items() if (self.folder / place).exists()
        }:
            lists = {place: ";".join(n + votes for n in each) for place, each in table.items()}
            lines = "".join(f"{place},{each}\n" for place, each in lists.items())
            (self.folder / LABEL_TABLE).write_text(f"file,labels\n{lines}", "utf-8")
            known = recordings.list_recordings(self.project, 1)
            spoken = labels.listed_by(self.project, self.label_source())
            earlier = {r.name: r.id for r in known if r.id in spoken}

            def expect():
                for place, each in table.items():
                    spelt = (self.said.spell(LABEL_TABLE, name) for name in each)
                    if any(place in problem for problem in self.left_behind):
                        work = self.said.work[earlier[place]]
                    else:
                        work = self.at(place)
                    work.labels[LABEL_TABLE] = dict.fromkeys(spelt, PRESENT)
                self.said.renames.setdefault(LABEL_TABLE, [])

            self.add(self.folder / LABEL_TABLE, expect)

    @rule(place=places, table=rows.filter(bool))
    def import_boxes(self, place, table):
        if (path := self.folder / place).exists():
            name = f"boxes {audio_id(path)}.txt"
            header = (
                "Begin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)\tSpecies\tBegin Path"
            )
            lines = (
                f"{at}\t{at + 0.1}\t7000\t7500\t{label}\t{path}" for at, label in table.items()
            )

            def expect():
                spelt = [(at, self.said.spell(name, label)) for at, label in table.items()]
                self.at(place).replace_boxes(name, spelt)

            self.add(self.write(name, "\n".join([header, *lines])), expect)

    @rule(place=places, table=rows.filter(bool), score=st.sampled_from(["Confidence", "score"]))
    def import_detections(self, place, table, score):
        if (path := self.folder / place).exists():
            name = f"{score} {audio_id(path)}.csv"
            lines = (f"../{place},{at},{at + 0.4},{label},0.7" for at, label in table.items())

            def expect():
                found = {(self.said.spell(name, label), at) for at, label in table.items()}
                self.at(place).detections[name] = found

            self.add(self.write(name, "\n".join([f"file,start,end,label,{score}", *lines])), expect)

    @rule(place=places, note=st.sampled_from(["windy", "calm"]))
    def import_a_catalogue(self, place, note):
        self.check_files()
        known = recordings.list_recordings(self.project, 1)
        if any(r.path == self.folder / place and not r.missing for r in known):
            table = self.write("notes.csv", f"file,Note\n../{place},{note}")
            self.edit(
                lambda: import_catalogue(self.project, 1, table),
                lambda _: setattr(self.at(place), "note", note),
            )

    @rule(chosen=st.sets(picks, min_size=1, max_size=3), name=names, verdict=verdicts)
    def label(self, chosen, name, verdict):
        ids = set(map(self.pick, chosen)) - {None}

        def expect(_):
            for work in map(self.said.work.get, ids):
                work.labels.setdefault(ME, {})[name] = verdict
                if verdict == UNKNOWN and name not in work.labels.get(LABEL_TABLE, {}):
                    del work.labels[ME][name]

        self.edit(lambda: labels.give_labels(self.project, ids, [name], verdict), expect)

    @rule(number=picks, name=names | st.just(""))
    def draw_a_box(self, number, name):
        if id_ := self.pick(number):
            at_s = 2.7 + next(self.numbers) / 10_000
            self.edit(
                lambda: boxes.change_boxes(
                    self.project, [], [(id_, Segment(at_s, 2.95, 200, 400, name))]
                ),
                lambda _: self.said.work[id_].boxes.append(Box(at_s, name, ME, ME)),
            )

    @rule(number=picks, which=picks, name=names | st.none())
    def label_or_delete_a_box(self, number, which, name):
        if (id_ := self.pick(number)) and (there := boxes.boxes_of(self.project, id_)):
            real = there[which % len(there)]
            source = sources.source_names(self.project)[real.source_id]

            def change():
                if name:
                    return boxes.set_box_labels(self.project, {real.id: name})
                return boxes.change_boxes(self.project, [real.id], [])

            def expect(_):
                box = self.said.work[id_].box_like(real.segment, source)
                unverified = box.source.startswith("search") and not box.vouched
                if name and (name != box.label or unverified):
                    box.label, box.source = name, ME
                box.deleted = not name

            self.edit(change, expect)

    @rule(number=picks, which=picks, text=names)
    def write_a_note_on_a_box(self, number, which, text):
        if (id_ := self.pick(number)) and (there := boxes.boxes_of(self.project, id_)):
            real = there[which % len(there)]
            source = sources.source_names(self.project)[real.source_id]

            def expect(_):
                box = self.said.work[id_].box_like(real.segment, source)
                if text != box.note:
                    box.note, box.source = text, ME

            self.edit(lambda: box_columns.set_cells(self.project, [real.id], "Notes", text), expect)

    @rule()
    def delete_the_column_of_notes(self):
        def expect(_):
            for work in self.said.work.values():
                for box in work.live_boxes():
                    box.note = ""

        self.edit(lambda: box_columns.rename_column(self.project, 1, "Notes", None), expect)

    @rule(number=picks, boxed=st.booleans())
    def mark_as_fully_boxed(self, number, boxed):
        def expect(_):
            self.said.work[id_].boxed = boxed
            for box in self.said.work[id_].live_boxes():
                box.vouched = boxed

        if id_ := self.pick(number):
            self.edit(lambda: boxes.set_boxed(self.project, [id_], boxed), expect)

    @rule(number=picks, site=st.sampled_from(["Pond", "Wood"]))
    def set_the_site(self, number, site):
        if id_ := self.pick(number):
            self.edit(
                lambda: recordings.set_places(self.project, {id_: recordings.Place(site)}),
                lambda _: setattr(self.said.work[id_], "site", site),
            )

    def at_sites(self, site_of):
        """Expect of each recording the site that `site_of` gives for it, if any."""
        for recording in recordings.list_recordings(self.project, 1):
            work = self.said.work[recording.id]
            work.site = site_of(recording) or work.site

    @rule(folder=st.sampled_from(["north", "south"]), site=st.sampled_from(["Pond", "Wood"]))
    def import_deployments(self, folder, site):
        self.check_files()
        table = self.write("sites.csv", f"site,folder,lat,lon\n{site},{folder},50,8")
        self.edit(
            lambda: add_paths(self.project, [table], 1),
            lambda _: self.at_sites(lambda r: site * (r.folder_name == folder)),
        )
        # Forgotten again, since the model does not follow it onto recordings that come later.
        with self.project.writing() as db:
            db.execute("UPDATE deployments SET folder = 'nowhere', site = 'none'")

    @rule()
    def use_subfolders_as_sites(self):
        files = [self.folder / place for place in PLACES]
        # An earlier card at the same path may have come from anywhere.
        latest = {r.path: r.id for r in recordings.list_recordings(self.project, 1)}
        self.edit(
            lambda: rename_sites(self.project, 1, "folders", files),
            lambda _: self.at_sites(lambda r: r.folder_name * (r.id in map(latest.get, files))),
        )

    @rule(number=picks, scope=st.sampled_from(list(SCOPES)))
    def change_what_was_searched(self, number, scope):
        self.check_files()
        if tables := list_combined(self.project, 1):
            table = replace(tables[number % len(tables)], scope=scope)
            self.edit(lambda: cover(self.project, 1, [table]), lambda _: None)

    @rule(low_hz=st.sampled_from([0, 3500]), meanwhile=st.none() | names)
    def find_calls(self, low_hz, meanwhile):
        self.check_files()
        known, typed = recordings.list_recordings(self.project, 1), []

        def type_a_label(event):
            if isinstance(event, int) and meanwhile and not typed:
                typed.append(threading.Thread(target=self.label, args=({0}, meanwhile, PRESENT)))
                typed[0].start()
                typed[0].join()

        find_in_recordings(
            self.project,
            1,
            known,
            FindSettings(low_hz=low_hz),
            default_detector(),
            Progress(type_a_label),
        )
        before = deepcopy(self.said)
        for recording in (r for r in known if not r.error):
            work = self.said.work[recording.id]
            work.boxes = [b for b in work.boxes if b.source != DETECTOR or b.vouched or b.deleted]
            there = boxes.boxes_of(self.project, recording.id)
            found = (b for b in there if not (b.verified or b.segment.label))
            work.boxes += [Box(box.segment.start_s, "", DETECTOR, DETECTOR) for box in found]
        if len(self.project.history.done) > len(self.past):
            self.past, self.future = [*self.past, before], []

    @rule(number=picks, score=st.sampled_from([None, 0.3, 0.8]))
    def set_the_threshold_for_all(self, number, score):
        if found := [scan for scan in scans.list_scans(self.project, 1) if not scan.model_id]:
            scan = found[number % len(found)]
            self.edit(
                lambda: set_scan_threshold(self.project, scan, ALL_LABELS, score),
                lambda _: self.said.thresholds.update({scan.id: score}),
            )

    @rule(number=picks, name=names, at_s=st.sampled_from([0.5, 1.5]), verdict=verdicts)
    def judge(self, number, name, at_s, verdict):
        if id_ := self.pick(number):
            self.edit(
                lambda: scans.add_verdicts(
                    self.project, [Detection(id_, at_s, at_s + 0.4, name, None, verdict)]
                ),
                lambda _: self.said.work[id_].verdicts.update({(name, at_s): verdict}),
            )

    @rule(
        number=picks,
        name=names,
        said=st.dictionaries(
            st.sampled_from([1.8, 2.0, 2.2]), st.sampled_from([YES, NO, UNANSWERED]), min_size=1
        ),
    )
    def answer_and_accept_matches(self, number, name, said):
        if not (id_ := self.pick(number)):
            return
        find = finds.add_find(self.project, 1, "", self.search)
        starts_s, ones = np.array(list(said)), np.ones(len(said))
        vectors = np.repeat(self.vector, len(said), axis=0)
        found = Candidates(
            starts_s,
            starts_s + 0.1,
            900 * ones,
            1200 * ones,
            ones,
            vectors,
            np.full(len(said), id_),
        )
        for row, (at_s, answer) in enumerate(said.items()):
            if answer != UNANSWERED:
                self.edit(
                    partial(finds.set_answers, self.project, find.id, found[row : row + 1], answer),
                    lambda _, new={(find.id, at_s): answer}: self.said.work[id_].answers.update(
                        new
                    ),
                )
        ranking = rank(self.project, find, SearchUpdate(found, frozenset([id_])), [id_], "best", 1)

        def expect(_):
            source = sources.source_names(self.project).popitem()[1]
            for at_s, answer in said.items():
                if answer != NO:
                    self.said.work[id_].accept(source, name, at_s, answer == YES)

        self.edit(lambda: accept_matches(self.project, find, ranking, 0, name), expect)
        steps = len(self.project.history.done)
        accept_matches(self.project, find, ranking, 0, name)
        assert len(self.project.history.done) == steps

    @rule(number=picks, at_s=st.sampled_from([0.5, 1.0, 2.0]), name=names, how=st.integers(0, 4))
    def edit_sections(self, number, at_s, name, how):
        if id_ := self.pick(number):
            old = read_sections(self.project, id_).sections or sections.between([0, 3], "A")
            index = sections.index_at(old, at_s)
            new = (
                sections.split(old, at_s),
                sections.merge(old, index),
                sections.move_start(old, index, at_s),
                sections.rename(old, index, name),
                (),
            )[how]
            self.edit(
                partial(set_own_sections, self.project, id_, new)
                if new
                else partial(discard_own_sections, self.project, id_),
                lambda _: setattr(self.said.work[id_], "sections", new),
            )

    @rule(name=names)
    def teach_the_search_a_word(self, name):
        self.check_files()
        choose_model(self.project, 1, results.ensure_model(self.project, "music", self.model))
        with suppress(DataError):
            collection = recordings.list_collections(self.project)[0]
            self.edit(lambda: teach_word(self.project, collection, name), lambda _: None)

    @rule(number=picks, values=corrections)
    def correct_tempo_and_key(self, number, values):
        if id_ := self.pick(number):
            new = self.said.work[id_].corrections._replace(**values)
            self.edit(
                lambda: correct(self.project, [id_], **values),
                lambda _: setattr(self.said.work[id_], "corrections", new),
            )

    @rule(name=names, query=names)
    def save_a_search(self, name, query):
        self.edit(
            lambda: save_query(self.project, name, query),
            lambda _: self.said.queries.update({name: query}),
        )

    @rule(old=names, new=names | st.none())
    def rename_or_delete_a_search(self, old, new):
        def expect(_):
            query = self.said.queries.pop(old)
            self.said.queries |= {new: query} if new else {}

        if old in self.said.queries and new not in self.said.queries:
            change = partial(rename_query, new=new) if new else delete_query
            self.edit(lambda: change(self.project, old), expect)

    @rule(scene=st.sampled_from(["kitchen", "hall"]), forget=st.booleans())
    def record_or_forget_a_take(self, scene, forget):
        if forget and (known := takes.takes_by_name(self.project, SCENES).get(scene)):
            self.edit(
                lambda: self.project.remove("recordings", [known[-1].id]),
                lambda _: self.said.takes.remove((scene, known[-1].file)),
            )
            return
        write_wav(path := takes.new_path(self.project, scene), sound(next(self.numbers)))
        self.edit(
            lambda: takes.keep_take(self.project, SCENES, path, scene, path.stem),
            lambda _: self.said.takes.add((scene, str(path))),
        )

    @rule(old=names, new=names)
    def rename_or_merge(self, old, new):
        if old != new:
            self.edit(
                lambda: rename_labels(self.project, [old], new),
                lambda _: self.said.rename(old, new),
            )

    @rule(number=picks)
    def remove_a_source(self, number):
        listed = sources.list_sources(self.project, 1)
        if files := [each for each in listed if each.kind != "person" and each.name != "music"]:
            source = files[number % len(files)]
            self.edit(
                lambda: sources.remove_source(self.project, 1, source.id),
                lambda _: self.said.remove_source(source.name),
            )

    @rule(number=picks)
    def remove_a_recording(self, number):
        if id_ := self.pick(number):
            self.edit(
                lambda: self.project.remove("recordings", [id_]),
                lambda _: setattr(self.said.work[id_], "removed", True),
            )

    @rule(times=st.integers(1, 3))
    def undo(self, times):
        for _ in range(times):
            assert bool(self.project.undo()) == bool(self.past)
            if self.past:
                self.future.append(self.said)
                self.go_back_to(self.past.pop())

    @rule(times=st.integers(1, 3))
    def redo(self, times):
        for _ in range(times):
            assert bool(self.project.redo()) == bool(self.future)
            if self.future:
                self.past.append(self.said)
                self.go_back_to(self.future.pop())

    def go_back_to(self, said):
        for id_ in self.said.work.keys() - said.work.keys():
            said.work[id_] = Work(removed=True)
        self.said = said

    # Work that must change nothing that a person said.

    @rule()
    def check_files(self):
        read_files(self.project, 1)
        self.meet_new_recordings()
        for recording in recordings.list_recordings(self.project, 1):
            assert self.sounds.setdefault(recording.id, recording.audio_id) == recording.audio_id
            there = recording.path.exists() and audio_id(recording.path)
            assert there == (not recording.missing and recording.audio_id)

    @rule()
    def scan(self):
        scan_collection(self.project, 1, results.ensure_model(self.project, "music", self.model))
        self.meet_new_recordings()

    @rule(number=picks, at_s=st.sampled_from([1.2, 1.7]))
    def find_sections(self, number, at_s):
        if id_ := self.pick(number):
            set_found_sections(self.project, id_, sections.between([0, at_s, 3], "AB"))

    @rule(number=picks, tempo_bpm=st.sampled_from([0.0, 88.0]))
    def estimate_tempo_and_key(self, number, tempo_bpm):
        if id_ := self.pick(number):
            set_estimate(self.project, id_, Estimate(tempo_bpm, "E minor", 3.0))

    @rule()
    def train(self):
        with suppress(DataError):
            train_collection(self.project, recordings.list_collections(self.project)[0], QUICK)
            TAKEN["models trained"] += 1

    @rule(number=picks)
    def rename_a_model(self, number):
        if models := results.list_models(self.project):
            id_, name = models[number % len(models)].id, f"Mine {next(self.numbers)}"
            self.edit(
                lambda: set_name(self.project, "models", id_, name),
                lambda _: self.said.model_names.update({id_: name}),
            )

    @rule()
    def reopen(self):
        self.project.close()
        self.project = open_project(self.project.path, "the test")
        self.past, self.future = [], []
        self.check_files()

    @rule()
    def open_and_close_its_files(self):
        for path in self.folder.glob("a.tagstudio*"):
            if path.is_file():
                path.read_bytes()

    @rule()
    def read_from_another_process(self):
        sql = "SELECT l.* FROM labels l JOIN recordings ON id = recording_id WHERE NOT removed"
        sql += " ORDER BY 1, 2, 3"
        code = (
            "import sys, pathlib; from tagstudio.project.store import Project\n"
            "with Project(pathlib.Path(sys.argv[1]), scratch=True) as p:\n"
            "    p.check(); print(p.query(sys.argv[2]))"
        )
        seen = subprocess.check_output(
            [sys.executable, "-X", "utf8", "-c", code, self.project.path, sql]
        )
        assert seen.decode().strip() == str(self.project.query(sql))

    @rule()
    def export(self):
        self.check_files()
        live = {id_: work.summary() for id_, work in self.said.live().items()}

        def table(name, *columns):
            result = CliRunner().invoke(cli, ["export", str(self.project.path), name])
            every = csv.DictReader(io.StringIO(result.stdout))
            found = (row for row in every if row["collection"] != SCENES.value)
            return Counter(tuple(row[column] for column in ("audio_id", *columns)) for row in found)

        def expected(cells):
            return Counter((self.sounds[id_], *row) for id_ in live for row in cells(live[id_]))

        assert table("library", "labels", "rejected", "site") == expected(
            lambda said: [(*(";".join(sorted(each)) for each in said["labels"]), said["place"][0])]
        )
        assert table("boxes", "label", "source") == expected(
            lambda said: (b[1:] for b in said["boxes"])
        )
        judged = {
            row
            for row in table("detections", "label", "start", "verdict")
            if row[3] != "unreviewed"
        }
        assert judged == set(
            expected(
                lambda said: (
                    (k[0], str(k[1]), VERDICT_NAMES[v]) for k, v in said["verdicts"].items()
                )
            )
        )

    @invariant()
    def the_project_holds_what_was_said(self):
        TAKEN["steps"] += 1
        project, name_of = self.project, sources.source_names(self.project)
        stored = {
            r.id: Work(False, r.place.site, r.catalogue.get("Note", ""), r.boxed, {ME: {}})
            for r in recordings.list_recordings(project, 1)
        }
        for r in recordings.list_recordings(project, 1):
            stored[r.id].labels[ME] = {
                n: r.labels.verdict(n) for n in r.labels.present | r.labels.absent
            }
            own, source = read_sections(project, r.id)
            stored[r.id].sections = own if source == BY_PERSON else ()
            stored[r.id].corrections = r.music.own
            if r.audio_id:
                assert self.sounds.setdefault(r.id, r.audio_id) == r.audio_id
        self.files = {r.id: r.file for r in recordings.list_recordings(project, 1)}
        for box in boxes.boxes_in(project, 1):
            shown = Box(box.segment.start_s, box.segment.label, name_of[box.source_id], "")
            shown.note = box.segment.extra.get("Notes", "")
            stored[box.recording_id].boxes.append(shown)
        for item in scans.read_verdicts(project, 1):
            stored[item.recording_id].verdicts[item.label, item.start_s] = item.verdict
        for entry in finds.list_finds(project, 1):
            found, answers = finds.read_answers(project, entry.id)
            for (id_, at_s, _), answer in zip(finds.candidate_keys(found), answers, strict=True):
                stored[id_].answers[entry.id, at_s] = answer
        for scan in (each for each in scans.list_scans(project, 1) if not each.model_id):
            assert read_thresholds(project, scan).common == self.said.thresholds.get(scan.id)
            for label, windows in scans.read_windows(project, scan.id, stored).items():
                for item in windows:
                    found = stored[item.recording_id].detections.setdefault(scan.name, set())
                    found.add((label, item.start_s))
        scenes = takes.takes_by_name(project, SCENES)
        assert {(name, t.file) for name in scenes for t in scenes[name]} == self.said.takes
        assert saved_queries(project) == self.said.queries
        assert {id_: work.summary() for id_, work in stored.items()} == {
            id_: work.summary() for id_, work in self.said.live().items()
        }
        named = {m.id: m.name for m in results.list_models(project) if m.name.startswith("Mine")}
        assert named == self.said.model_names
        assert (len(project.history.done), len(project.history.undone)) == (
            len(self.past),
            len(self.future),
        )


def test_any_sequence_keeps_what_people_said(music_model):
    Machine.model, reader = music_model, ArrayReader(sound(0), 16000)
    Machine.search = build_search("", [SoundExample(reader, Segment(0.2, 0.4, 1800, 2200))])
    Machine.vector = join(list(scan_audio(Machine.search, reader))).vectors[:1]
    deadline = time.monotonic() + float(os.environ.get("TAGSTUDIO_SEQUENCE_S", 0))
    limits = settings(
        max_examples=12,
        stateful_step_count=50,
        derandomize=False,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    for number in count(int(os.environ.get("TAGSTUDIO_SEQUENCE_SEED", 0))):
        run_state_machine_as_test(seed(number)(lambda: Machine()), settings=limits)
        TAKEN["seeds"] += 1
        if time.monotonic() > deadline:
            break
    print(dict(TAKEN))
