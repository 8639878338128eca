"""Record takes of scenes and tries of short sounds, and teach them to Live."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from tagstudio.audio.capture import Feed
from tagstudio.dataset import Spellings
from tagstudio.live.scene_map import READY_PLACES
from tagstudio.models.recipes.scenes import STARTER_SCENES
from tagstudio.pipeline.corpus import a_few
from tagstudio.progress import Progress
from tagstudio.project import keys
from tagstudio.project.recordings import Recording
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.demo import refuses_audio
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.library import Library
from tagstudio.ui.state.live import Live
from tagstudio.ui.state.live_slots import SCENE, TAUGHT_SOUNDS
from tagstudio.ui.state.recorder import FeedSpan
from tagstudio.ui.state.tagger import Tagger
from tagstudio.workflows import takes
from tagstudio.workflows.experiments import ExperimentResult
from tagstudio.workflows.takes import Subject

TAKE_S, CORRECTION_S = 10, 5
TRIES, TRY_S, CUE_S = 3, 3.5, 1.5
"""A try begins with background, and the sound is asked for after `CUE_S`."""

_MOST_MISSES = 3
_STAND_ALONE = 3
_SLOTS = {Subject.SCENES: SCENE, Subject.SOUNDS: TAUGHT_SOUNDS}


@dataclass(frozen=True)
class Tries:
    """How far the tries of one sound have come."""

    sound: str
    kept: int = 0
    missed: int = 0


class Teacher(QObject):
    changed = Signal()

    takes: dict[Subject, dict[str, list[Recording]]]
    take: FeedSpan | None
    """The take or try that is being recorded"""
    tries: Tries | None
    refusal: str
    """Why the last take or try was not kept"""
    _kept: list[tuple[FeedSpan, str]]
    """The takes since listening began, each with its group"""
    _training: dict[Subject, Job]
    _next: Callable[[Feed], None] | None
    """What is recorded as soon as the running take has ended"""

    def __init__(self, context: Context, library: Library, live: Live, tagger: Tagger) -> None:
        super().__init__(context)
        self._context, self._library, self._live, self._tagger = context, library, live, tagger
        self._clear()
        context.project_changed.connect(self._clear)
        library.labels_changed.connect(self.refresh)
        library.recordings_changed.connect(self.refresh)

    @property
    def scenes(self) -> dict[str, list[Recording]]:
        return self.takes[Subject.SCENES]

    @property
    def beside_ready(self) -> bool:
        """Until the user chooses, three new scenes stand alone, where they generalise best."""
        if (chosen := self._context.project.recall(keys.BESIDE_READY_SCENES)) is not None:
            return chosen
        return sum(name.casefold() not in READY_PLACES for name in self.scenes) < _STAND_ALONE

    @property
    def tick_went(self) -> bool:
        """Whether the ready scenes are left out, though the user never chose that."""
        chosen = self._context.project.recall(keys.BESIDE_READY_SCENES)
        return chosen is None and not self.beside_ready

    @property
    def can_train(self) -> bool:
        return len(self.scenes) >= (1 if self.beside_ready else 2)

    @property
    def needs_training(self) -> bool:
        """Whether the takes of scenes differ from those that were last learnt."""
        learnt = self._context.project.recall(keys.SCENES_LEARNT)[1:]
        return self.can_train and learnt != self._listed_takes()

    def refresh(self) -> None:
        self.takes = {each: takes.takes_by_name(self._context.project, each) for each in Subject}
        self.changed.emit()

    def set_beside_ready(self, beside: bool) -> None:
        self._context.project.remember(keys.BESIDE_READY_SCENES, beside)
        self.changed.emit()
        if self.can_train:
            self.train()

    def record_take(self, scene: str) -> None:
        """Record the next ten seconds as a take of `scene`, and start listening if need be."""
        if scene.strip() and not refuses_audio(self._context):
            self._begin(partial(self._record, Subject.SCENES, scene, TAKE_S, None))

    def record_tries(self, sound: str) -> None:
        """Record until three tries of `sound` are kept, and then learn it."""
        if sound.strip() and not refuses_audio(self._context):
            self._begin(partial(self._try, Tries(sound)))

    def correct(self, scene: str) -> None:
        """Keep the last seconds as a take of `scene`, and train again."""

        def ended(kept: bool) -> None:
            if kept:
                self.train()

        if refuses_audio(self._context):
            return
        if not (self._live.listening and (feed := self._live.feed)):
            self._context.say("There is nothing to correct until it listens. Press Listen.")
        elif scene.strip():
            start = max(feed.frames - CORRECTION_S * feed.rate_hz, 0)
            self._keep(Subject.SCENES, scene, feed, (start, feed.frames), ended)

    def end_take(self) -> None:
        if self.take:
            self.take.stop, self.tries = min(self.take.stop, self.take.feed.frames), None

    def forget(self, subject: Subject, name: str) -> None:
        """Remove a scene's last take or all of a sound's tries, as a step of undo. Files stay."""
        ids = [take.id for take in self.takes[subject].get(name, ())]
        ids = ids[-1:] if subject is Subject.SCENES else ids
        if ids and self._context.edit("Remove Take", lambda p: p.remove("recordings", ids)):
            self.refresh()
            learnt = self._context.project.recall(keys.SCENES_LEARNT)[:1]
            in_use = learnt == (str(self._live.slots.choices[SCENE]),)
            if subject is Subject.SOUNDS or (in_use and self.can_train):
                self.train(subject)
            elif in_use:
                self._live.slots.choose(SCENE, STARTER_SCENES)

    def train(self, subject: Subject = Subject.SCENES) -> None:
        """On a thread of Live's own, so that it waits for no other training."""
        project, slot = self._context.project, _SLOTS[subject]
        if before := self._training.get(subject):
            before.cancel()
        if subject is Subject.SCENES and not self.can_train:
            self._context.say("Record at least two scenes, or keep the ready scenes too.")
            return
        if not (self.takes[subject] and (collection := takes.collection_of(project, subject))):
            self._live.slots.choose(slot, 0)
            return

        listed = self._listed_takes()

        def trained(stored: ExperimentResult) -> None:
            if subject is Subject.SCENES:
                project.remember(keys.SCENES_LEARNT, (str(stored.id), *listed))
            self._tagger.choose(stored.id, collection.id, as_default=False)
            self._live.slots.choose(slot, stored.id)
            self._context.report_failures(stored.failures)
            for note in stored.notes:
                self._context.say(note)

        work = partial(takes.teach, project, collection, self.beside_ready)
        title = f"Learning the {subject.value.lower()}"
        self._training[subject] = self._context.jobs.start(
            work, trained, title=title, lane=Lane.LIVE
        )

    def score(self) -> str:
        """A sentence on the scene model's held-out accuracy, or on why there is none."""
        if lone := takes.scenes_with_one_take(self.scenes):
            return f"For a score, record a second take of {a_few(lone)}."
        model = self._live.slots.models.get(SCENE)
        if model and self.scenes and not model.card and "accuracy" in model.scores:
            return f"Right on {model.scores['accuracy']:.0%} of the recordings that were held out."
        return ""

    def _listed_takes(self) -> tuple[str, ...]:
        return tuple(sorted(f"{n};{take.file}" for n, each in self.scenes.items() for take in each))

    def _begin(self, record: Callable[[Feed], None]) -> None:
        """A running take ends here. A running try is dropped, as it may hold the new sound."""
        self.refusal = ""
        if not self.take:
            self._live.with_feed(record)
            return
        self._next = record
        if self.tries:
            self.take.stop = self.take.start
        self.end_take()

    def _try(self, tries: Tries, feed: Feed) -> None:
        def ended(kept: bool) -> None:
            stopped, self.tries = self.tries is None or not feed.running, None
            now = replace(tries, kept=tries.kept + kept, missed=tries.missed + (not kept))
            if not (stopped or now.kept == TRIES or now.missed == _MOST_MISSES):
                self._try(now, feed)
            elif now.kept:
                self.train(Subject.SOUNDS)

        self.tries = tries
        self._record(Subject.SOUNDS, tries.sound, TRY_S, ended, feed)

    def _record(
        self,
        subject: Subject,
        name: str,
        seconds: float,
        then: Callable[[bool], object] | None,
        feed: Feed,
    ) -> None:
        frames = (start := feed.frames), start + round(seconds * feed.rate_hz)
        self.take = self._keep(subject, name, feed, frames, then)
        self.changed.emit()

    def _keep(
        self,
        subject: Subject,
        typed: str,
        feed: Feed,
        frames: tuple[int, int],
        then: Callable[[bool], object] | None,
    ) -> FeedSpan:
        """`then` is told whether the take was kept."""
        project = self._context.project
        name = Spellings(self.takes[subject])(typed.replace(";", ","))
        span = FeedSpan(feed, takes.new_path(project, name), *frames)
        self._kept = [(old, group) for old, group in self._kept if old.feed is feed]
        shared = (group for old, group in self._kept if old.stop > span.start)
        self._kept.append((span, group := next(shared, span.path.stem)))

        def work(_progress: Progress) -> str:
            span.write()
            if span.stop == span.start:
                span.path.unlink()
                return f"The unfinished recording of “{name}” was not kept."
            return takes.keep_take(project, subject, span.path, name, group)

        def ended(outcome: str | Exception) -> None:
            self.take = None if self.take is span else self.take
            if isinstance(outcome, Exception):
                self.tries = None
                self._context.report(outcome)
            self.refusal = str(outcome)
            self._library.show_collection(self._library.collection_id or None)
            self.refresh()
            if then:
                then(not outcome)
            if self._next and not self.take:
                record, self._next = self._next, None
                self._live.with_feed(record)
            self.changed.emit()

        self._context.jobs.start(work, ended, lane=Lane.LIVE, on_error=ended)
        return span

    def _clear(self) -> None:
        self.takes, self._kept, self._training = {each: {} for each in Subject}, [], {}
        self.take, self.tries, self.refusal, self._next = None, None, "", None
