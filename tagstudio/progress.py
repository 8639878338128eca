"""The handle through which long work reports progress and learns that it was cancelled."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

from tagstudio.errors import Cancelled
from tagstudio.parallel import is_abandoned

T = TypeVar("T")


@dataclass(frozen=True)
class Step:
    """How far the whole job is, from 0 to 1, and what it is doing."""

    fraction: float
    stage: str


@dataclass(frozen=True)
class Loss:
    """The next point of a named training curve."""

    curve: str
    value: float


@dataclass(frozen=True)
class Note:
    """Something that the user should know, though the work goes on."""

    text: str


@dataclass(frozen=True)
class Progress:
    """A share of a job. `Progress()` reports to nobody and is never cancelled."""

    send: Callable[[object], None] = lambda _event: None
    is_cancelled: Callable[[], bool] = lambda: False
    start: float = 0.0
    stop: float = 1.0
    stage: str = ""
    prefix: str = ""

    def check(self) -> None:
        """Raise `Cancelled` if the user asked to stop."""
        if self.is_cancelled() or is_abandoned():
            raise Cancelled

    def advance(self, fraction: float) -> None:
        """Report that `fraction` of this share is done."""
        self.check()
        self.send(Step(self._overall(fraction), self.prefix + self.stage))

    def loss(self, curve: str, value: float) -> None:
        self.check()
        self.send(Loss(self.prefix + curve, float(value)))

    def note(self, text: str) -> None:
        self.send(Note(text))

    def part(self, start: float, stop: float, stage: str = "", *, prefix: str = "") -> "Progress":
        """Begin the part of this share between two fractions, optionally under a new name."""
        part = replace(
            self,
            start=self._overall(start),
            stop=self._overall(stop),
            stage=stage or self.stage,
            prefix=self.prefix + prefix,
        )
        part.advance(0)
        return part

    def muted(self) -> "Progress":
        """A handle that can be cancelled but reports nothing, for inner fits."""
        return Progress(is_cancelled=self.is_cancelled)

    def track(self, items: Iterable[T], total: int) -> Iterator[T]:
        """Yield `items`, advancing after each."""
        for done, item in enumerate(items, 1):
            yield item
            self.advance(done / total)

    def __reduce__(self) -> tuple[type["Progress"], tuple[()]]:
        """A copy in a worker process is silent. Cancelling ends that process."""
        return Progress, ()

    def cancellable(self, items: Iterable[T]) -> Iterator[T]:
        """Yield a great many quick `items`, with a check after every thousand."""
        items = iter(items)
        for first in items:
            self.check()
            yield first
            yield from islice(items, 1000)

    def _overall(self, fraction: float) -> float:
        return self.start + (self.stop - self.start) * min(max(fraction, 0.0), 1.0)


SILENT = Progress()
