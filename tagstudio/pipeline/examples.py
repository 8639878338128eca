"""From examples to searches: read them from an annotation file, and leave out the unusable."""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tagstudio.audio.decode import open_audio
from tagstudio.audio.file_time import file_clock
from tagstudio.audio.reader import Reader
from tagstudio.audio.remembering import RememberingReader
from tagstudio.dataset import Spellings
from tagstudio.errors import FileError, SettingError
from tagstudio.features.windows import evenly_spaced
from tagstudio.formats.annotations.annotated import Annotated
from tagstudio.formats.annotations.columns import Choices
from tagstudio.formats.annotations.files import open_annotations
from tagstudio.formats.annotations.own import is_in_real_time
from tagstudio.formats.annotations.recordings import find_audio
from tagstudio.formats.matching import Matcher
from tagstudio.formats.tables import column_name
from tagstudio.models.saved_search import UNNAMED
from tagstudio.parallel import single_threaded_blas
from tagstudio.parts import Array
from tagstudio.pipeline.scanner import patch_embedding
from tagstudio.progress import Progress
from tagstudio.search.build import build_search
from tagstudio.search.embeddings import with_network
from tagstudio.search.examples import MOST_EXAMPLES, ExampleError, SoundExample
from tagstudio.search.search import Search
from tagstudio.segments import Segment

_MOST_OPEN_FILES = 32
_DOUBTED = ("rejected", "unsure", "no")


@dataclass(frozen=True)
class ExampleBox:
    """A box or passage in a file, in real time."""

    path: Path
    segment: Segment


def read_examples(
    table: Path,
    audio: Path | None,
    searched: Iterable[Path],
    columns: Choices | None,
    progress: Progress,
    remedy: str = "Say where it is with --audio.",
) -> list[ExampleBox]:
    """The labelled rows of an annotation file, or all of them if none has a label.

    `audio` is their recording or a folder of them. Without it they are looked for beside the
    table, and then among the `searched` files. Rows that cannot be used are sent as `FileError`s.
    """
    files, spell = open_annotations(table, columns), Spellings()
    found, unlabelled = list[ExampleBox](), list[ExampleBox]()
    problems = [FileError(table, cause) for file in files for cause in file.problems]
    for file, path in zip(files, _audio_of(table, files, audio, searched), strict=True):
        segments = [segment for segment in file.segments if not _is_doubted(segment)]
        if path is None:
            cause = f"The audio of “{file.file}” was not found. {remedy}"
            problems += [FileError(table, cause)] if segments else []
            continue
        if not is_in_real_time(file):
            segments = list(map(file_clock(path).from_file, segments))
        for segment in segments:
            label = spell(segment.label) if segment.label.strip() else ""
            named = replace(segment, label=label or UNNAMED, extra={})
            (found if label else unlabelled).append(ExampleBox(path, named))
    if not (found or unlabelled):
        raise problems[0] if problems else FileError(table, "It holds no examples.")
    if found and unlabelled:
        progress.note(f"{table}: Rows without a label are not searched for: {len(unlabelled):,}.")
    for problem in problems:
        progress.send(problem)
    return found or unlabelled


def _is_doubted(segment: Segment) -> bool:
    verdicts = (text for title, text in segment.extra.items() if column_name(title) == "verdict")
    return next(verdicts, "").casefold() in _DOUBTED


def _audio_of(
    table: Path, files: Sequence[Annotated], audio: Path | None, searched: Iterable[Path]
) -> list[Path | None]:
    if audio and not audio.is_dir():
        if len(files) > 1:
            raise SettingError(f"The table covers {len(files)} recordings. Give --audio a folder.")
        return [audio]
    paths = find_audio(audio or table.parent, files)
    if audio or all(paths):
        return paths
    matcher = Matcher(str(path.absolute()) for path in searched)
    matches = matcher.match([file.file for file in files], table.parent)
    return [
        path or (None if match.index is None else Path(matcher.files[match.index]))
        for path, match in zip(paths, matches, strict=True)
    ]


def make_searches(
    excerpts: Sequence[ExampleBox],
    network: str,
    progress: Progress,
    rivals: Sequence[ExampleBox] = (),
) -> list[Search]:
    """One for each label. The other labels' examples and `rivals` are what it is to leave alone.

    An example that cannot be used is sent as a `FileError`, or raised if no other is left.
    """
    by_label = defaultdict(list)
    for excerpt in excerpts:
        by_label[excerpt.segment.label].append(excerpt)
    for label, own in by_label.items():
        if len(own) > MOST_EXAMPLES:
            progress.note(f"“{label}” has {len(own):,} examples. {MOST_EXAMPLES} of them are used.")
    searches, problems = [], list[FileError]()
    commonest = Counter(each.path for each in excerpts).most_common(1)
    with closing(_OpenFiles({path for path, _ in commonest})) as files, single_threaded_blas():
        chosen = (x for own in by_label.values() for x in evenly_spaced(own, MOST_EXAMPLES))
        examples, others = files.examples(chosen, problems), files.examples(rivals, [])
        for label in progress.track(by_label, len(by_label)):
            if search := _build(label, examples, others, problems, progress.muted()):
                searches.append(
                    _with_embedding(search, network, examples, progress) if network else search
                )
    for problem in problems[not searches :]:
        progress.send(problem)
    if not searches:
        raise problems[0]
    return searches


def _build(
    label: str,
    examples: list[SoundExample],
    rivals: list[SoundExample],
    problems: list[FileError],
    progress: Progress,
) -> Search | None:
    """Whatever turns out to be unusable is taken out of the two lists."""
    while own := [example for example in examples if example.segment.label == label]:
        others = [example for example in examples if example.segment.label != label] + rivals
        try:
            return build_search(label, own, others, progress)
        except ExampleError as error:
            if not (bad := next((x for x in own + others if x.name in str(error)), None)):
                raise
            if bad in examples:
                problems.append(FileError(bad.reader.path, str(error)))
            (examples if bad in examples else rivals).remove(bad)
    return None


def _with_embedding(
    search: Search, network: str, examples: Sequence[SoundExample], progress: Progress
) -> Search:
    embedding = patch_embedding(network)
    if search.low_hz >= embedding.top_hz:
        progress.note(
            f"{network} hears nothing above {embedding.top_hz / 1000:g} kHz, so "
            f"“{search.label or UNNAMED}” is searched for without it."
        )
        return search
    own = [example for example in examples if example.segment.label == search.label]
    rows = (embedding.of_span(x.reader, *x.span_s) for x in progress.muted().track(own, len(own)))
    return with_network(
        search, network, np.array([each.mean(axis=0) for each in rows]), embedding.edition
    )


class _OpenFiles:
    """Readers for any number of files, of which only the latest few are open."""

    def __init__(self, remembered: Collection[Path]) -> None:
        """What is decoded of the `remembered` is kept, as each label reads around every example."""
        self._remembered = remembered
        self._open: OrderedDict[Path, Reader] = OrderedDict()
        self._lent: dict[Path, Reader] = {}

    def examples(
        self, excerpts: Iterable[ExampleBox], problems: list[FileError]
    ) -> list[SoundExample]:
        """Those that lie in a readable file. The others' errors are added to `problems`."""
        usable, unreadable = [], set()
        for excerpt in (each for each in excerpts if each.path not in unreadable):
            try:
                if excerpt.path not in self._lent:
                    reader = _Reopening(self, self.reader(excerpt.path))
                    kept = excerpt.path in self._remembered
                    self._lent[excerpt.path] = RememberingReader(reader) if kept else reader
                (example := SoundExample(self._lent[excerpt.path], excerpt.segment)).check()
                usable.append(example)
            except ExampleError as error:
                problems.append(FileError(excerpt.path, str(error)))
            except FileError as error:
                problems.append(error)
                unreadable.add(excerpt.path)
        return usable

    def reader(self, path: Path) -> Reader:
        self._open[path] = self._open.pop(path) if path in self._open else open_audio(path)
        if len(self._open) > _MOST_OPEN_FILES:
            self._open.popitem(last=False)[1].close()
        return self._open[path]

    def close(self) -> None:
        for reader in self._open.values():
            reader.close()


class _Reopening(Reader):
    def __init__(self, files: _OpenFiles, first: Reader) -> None:
        super().__init__(first.path, first.info)
        self._files, self.gaps = files, first.gaps

    def _decode(self, start: int, count: int) -> Array:
        return self._files.reader(self.path).read(start, count)

    def close(self) -> None:
        """`_OpenFiles` closes the file."""
