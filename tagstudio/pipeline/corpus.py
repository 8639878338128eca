"""From a dataset to what can be trained on: readable recordings, their targets and groups."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tagstudio.dataset import (
    ABSENT,
    PRESENT,
    UNKNOWN,
    Example,
    is_single_label,
    soft_targets,
    target_matrix,
    vocabulary,
)
from tagstudio.errors import DataError, FileError, IncompleteLabelsError, WrongKindError
from tagstudio.parts import Array
from tagstudio.pipeline.cache import Cache
from tagstudio.pipeline.grouping import group_rows
from tagstudio.pipeline.inputs import InputFile, identify
from tagstudio.progress import Progress
from tagstudio.running.runner import run_on_files


@dataclass(frozen=True, eq=False)
class Corpus:
    """Readable recordings with their targets and groups, one row for each."""

    name: str
    examples: list[Example]
    inputs: list[InputFile]
    labels: tuple[str, ...]
    targets: Array
    groups: Array
    single_label: bool
    grouping: str = ""
    """In words, what joins the rows of a group"""

    def rows(self, chosen: Array) -> "Corpus":
        return self.at(np.flatnonzero(chosen).tolist())

    def at(self, rows: Sequence[int]) -> "Corpus":
        indices = list(rows)
        return replace(
            self,
            examples=[self.examples[index] for index in indices],
            inputs=[self.inputs[index] for index in indices],
            targets=self.targets[indices],
            groups=self.groups[indices],
        )

    def some_of(self, label: int, target: int, count: int, rank: Array) -> list[int]:
        """Up to `count` rows with this target for a label, those of the lowest rank first.

        The choice goes by content, so that labels, folds and later trainings mostly share it.
        """
        order = np.lexsort((self.fingerprints, rank))
        return order[self.targets[order, label] == target][:count].tolist()

    @property
    def soft_targets(self) -> Array:
        """float32 `targets`, with listeners' shares of the votes where there are any."""
        return soft_targets([each.labels for each in self.examples], self.labels, self.targets)

    @cached_property
    def fingerprints(self) -> Array:
        return np.array([input_file.content.fingerprint for input_file in self.inputs], np.uint64)


def read_inputs(
    examples: Sequence[Example], progress: Progress
) -> tuple[list[tuple[Example, InputFile]], list[FileError]]:
    """The recordings that can be opened, and why the others cannot."""
    results = [
        FileError(example.path, example.problem)
        if isinstance(result, FileError) and example.problem
        else result
        for result, example in zip(run_on_files(_open, examples, progress), examples, strict=True)
    ]
    readable = [(e, s) for e, s in zip(examples, results, strict=True) if isinstance(s, InputFile)]
    return readable, [result for result in results if isinstance(result, FileError)]


def _open(example: Example, _progress: Progress) -> InputFile:
    return replace(identify(example.path, Cache()), span_s=example.span_s)


def build_corpus(
    name: str,
    readable: Sequence[tuple[Example, InputFile]],
    least_examples: int,
    needed: int,
) -> tuple[Corpus, list[str]]:
    """The corpus of the labelled recordings, and notes on what was left out. It is not yet grouped.

    Raises `DataError`, saying what is needed, unless some label has `needed` recordings with
    it and as many without.
    """
    examples = [example for example, _ in readable]
    labels = vocabulary(example.labels for example in examples)
    if not labels:
        raise DataError(
            "No recording has a label. Give a label to at least two recordings, and have at "
            "least two without it."
        )
    targets = target_matrix([example.labels for example in examples], labels)
    soft = soft_targets([example.labels for example in examples], labels, targets)
    # Calls are events: a passage may hold none or several, whatever the examples happen to hold.
    single_label = is_single_label(soft) and not any(example.span_s for example in examples)
    present, absent = (targets == PRESENT).sum(axis=0), (targets == ABSENT).sum(axis=0)
    kept = (present >= least_examples) & (absent > 0)
    if not (kept & (present >= needed) & (absent >= needed)).any():
        raise _too_few(labels, targets, max(least_examples, needed), needed)
    notes = []
    if unopposed := [label for label, count in zip(labels, absent, strict=True) if not count]:
        notes.append(f"Left out, as no recording is marked as lacking it: {a_few(unopposed)}.")
    if rare := int((present < least_examples).sum()):
        notes.append(f"Left out {rare} labels with fewer than {least_examples} examples.")
    if outvoted := {name for each in examples for name in each.labels.votes}.difference(labels):
        notes.append(f"Left out, as it never has half of the votes: {a_few(sorted(outvoted))}.")
    corpus = Corpus(
        name,
        examples,
        [input_file for _, input_file in readable],
        tuple(label for label, keep in zip(labels, kept, strict=True) if keep),
        targets[:, kept],
        np.arange(len(examples)),
        single_label and bool(kept.all()),
    )
    return corpus.rows((corpus.targets != UNKNOWN).any(axis=1)), notes


def grouped(corpus: Corpus, progress: Progress) -> Corpus:
    """With the groups of rows that no split may part."""
    readable = list(zip(corpus.examples, corpus.inputs, strict=True))
    groups, grouping = group_rows(readable, progress)
    return replace(corpus, groups=groups, grouping=grouping)


def of_one_kind(
    readable: list[tuple[Example, InputFile]],
) -> tuple[list[tuple[Example, InputFile]], list[FileError]]:
    """Audio and matrices, or matrices of two widths, cannot share a model: the majority stays."""
    kinds = Counter(input_file.content.values for example, input_file in readable if example.labels)
    if not kinds:
        return readable, []
    values = kinds.most_common(1)[0][0]
    kind = f"ready features with {values} columns" if values else "audio"
    odd: list[FileError] = [
        WrongKindError(input_file.path, f"Not like the rest of the dataset, which is {kind}.")
        for example, input_file in readable
        if input_file.content.values != values and example.labels
    ]
    return [item for item in readable if item[1].content.values == values], odd


def _too_few(labels: Sequence[str], targets: Array, least: int, lacking: int) -> DataError:
    present, absent = (targets == PRESENT).sum(axis=0), (targets == ABSENT).sum(axis=0)
    best = int(np.argmax(np.minimum(present, absent) * len(targets) + present))
    message = (
        f"Too few examples to train: some label needs at least {least} recordings that have it "
        f"and {lacking} that do not. The closest is “{labels[best]}”, with {present[best]} and "
        f"{absent[best]}."
    )
    if ((present >= least) & (len(targets) - present >= lacking)).any():
        return IncompleteLabelsError(
            f"{message} A label that was not given counts as unknown, not as absent, until the "
            "recording's labels are marked complete."
        )
    return DataError(message)


def a_few(names: Sequence[str]) -> str:
    """The first five names for a message, and how many more there are."""
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
