"""Hand results on a few at a time."""

import math
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def batches(items: Iterable[T], every_s: float = 0.25, most: float = math.inf) -> Iterator[list[T]]:
    """Whatever has arrived, a few times a second: one transaction and one repaint for each."""
    batch, due = [], -math.inf  # the first may be what the user is waiting for
    for item in items:
        batch.append(item)
        if time.monotonic() > due or len(batch) >= most:
            yield batch
            batch, due = [], time.monotonic() + every_s
    if batch:
        yield batch
