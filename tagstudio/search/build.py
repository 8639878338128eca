"""Make searches from examples."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from tagstudio.audio.reader import Reader
from tagstudio.parts import Array
from tagstudio.progress import SILENT, Progress
from tagstudio.search.arrays import blur, unit
from tagstudio.search.band import scale_of
from tagstudio.search.blocks import Blocks
from tagstudio.search.describe import CONTEXT_FRAMES, Views, describe, stack
from tagstudio.search.examples import MOST_EXAMPLES, ExampleError, SoundExample
from tagstudio.search.likeness import PITCHES, Likeness
from tagstudio.search.picture import BANDS, BandImage, Pictures, Resolution
from tagstudio.search.search import Search
from tagstudio.search.surroundings import Nearby, calibrated
from tagstudio.search.templates import Templates, cut_shape

_BLOCKS_AROUND = 4
_MOST_RIVALS = 40


def build_search(
    label: str,
    examples: Sequence[SoundExample],
    rivals: Sequence[SoundExample] = (),
    progress: Progress = SILENT,
) -> Search:
    """`rivals` are boxes of other sounds, which the search learns to leave alone."""
    if not 1 <= len(examples) <= MOST_EXAMPLES:
        raise ExampleError(
            f'A search takes 1 to {MOST_EXAMPLES} examples, and "{label}" has {len(examples)}.'
        )
    for example in examples:
        example.check()
    scale, bands_hz = scale_of(examples)
    cut = [_cut(example, scale) for example in progress.part(0, 0.3).track(examples, len(examples))]
    shapes, lengths = zip(*(cut_shape(picture, scale, *span) for picture, span in cut), strict=True)
    templates = Templates(scale, shapes, np.array(lengths), bands_hz)
    spectra = [picture.levels[int(a) : int(b) + 1].mean(axis=0) for picture, (a, b) in cut]
    profile = unit((np.array(spectra) + 1e-6) * templates.masks()).sum(axis=0) @ blur(BANDS, 1.5)
    profile /= profile.sum()
    shifts = [scale.pitch_shift(pitch) for pitch in PITCHES]
    views = [
        _views(replace(picture, levels=picture.levels @ shift), span, profile @ shift)
        for picture, span in cut
        for shift in shifts
    ]
    names = tuple(example.name for example in examples)
    search = Search(label, names, templates, profile, Likeness(stack(views), scale.is_passage))
    rivals = _closest(rivals, examples, search)
    unwanted = [
        _views(*_cut(rival, scale), profile)
        for rival in progress.part(0.3, 0.6).track(rivals, len(rivals))
    ]
    around = _around(examples, scale, progress.part(0.6, 1))
    return replace(search, likeness=calibrated(search, around, unwanted))


def _cut(example: SoundExample, scale: Resolution) -> tuple[BandImage, Array]:
    """The picture of an example with its context, and its start and end in that picture."""
    pictures = Pictures(scale, example.reader, example.segment.channel)
    start, end = (int(seconds / pictures.hop_s) for seconds in example.span_s)
    room = CONTEXT_FRAMES + int(pictures.length)
    picture = pictures.picture(start - room, end + room)
    return picture, picture.places(example.span_s)


def _views(picture: BandImage, span: Array, profile: Array) -> Views:
    return describe(picture, span[:1], span[1:], profile)


def _source(example: SoundExample) -> tuple[object, int | None]:
    """The same for boxes of one channel of one file, even if it was opened twice."""
    reader: Reader = example.reader
    return reader.path if reader.path.name else reader, example.segment.channel


def _closest(
    rivals: Sequence[SoundExample], examples: Sequence[SoundExample], search: Search
) -> list[SoundExample]:
    """The usable rivals in the search's band, those of a like length first."""
    usable = []
    for rival in rivals:
        box = rival.segment
        in_band = (box.low_hz or 0) < search.high_hz and (box.high_hz or np.inf) > search.low_hz
        is_apart = all(
            box.end_s <= example.segment.start_s or box.start_s >= example.segment.end_s
            for example in examples
            if _source(example) == _source(rival)
        )
        if in_band and is_apart and 1 / 4 < box.seconds / search.seconds < 4:
            with suppress(ExampleError):
                rival.check()
                usable.append(rival)
    usable.sort(key=lambda rival: abs(np.log(rival.segment.seconds / search.seconds)))
    return usable[:_MOST_RIVALS]


def _around(
    examples: Sequence[SoundExample], scale: Resolution, progress: Progress
) -> Iterator[Nearby]:
    """The blocks that hold the examples, and if those are few, their neighbours."""
    spans_s, sources = np.array([e.span_s for e in examples]), [*map(_source, examples)]
    files = dict(zip(sources, examples, strict=True))
    for source, example in progress.track(files.items(), len(files)):
        blocks = Blocks(scale, example.reader, example.segment.channel)
        is_here = np.array([other == source for other in sources])
        middles = spans_s[is_here].mean(axis=1) / blocks.seconds
        held = set(middles.astype(int).tolist())
        beside = {index + side for index in held for side in (-1, 1)} - held
        spare = [index for index in beside if 0 <= index < blocks.count]
        spare.sort(key=lambda index: np.abs(middles - index - 0.5).min())
        for index in sorted([*held, *spare[: max(_BLOCKS_AROUND // len(files) - len(held), 0)]]):
            own_s = index * blocks.seconds, (index + 1) * blocks.seconds
            yield Nearby(blocks.picture(index), own_s, np.where(is_here[:, None], spans_s, np.nan))
