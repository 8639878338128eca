"""The items of a grid of spectrograms, and their pictures, which are drawn in the background."""

from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QRectF
from PySide6.QtGui import QImage

from tagstudio.audio.decode import open_audio
from tagstudio.errors import FileError
from tagstudio.progress import Progress
from tagstudio.segments import Segment
from tagstudio.spectra.closeup import Closeup, draw_closeup, without_nominal_band
from tagstudio.survey.detections import VERDICT_WORDS
from tagstudio.ui.state.jobs import Job, Jobs, Lane
from tagstudio.ui.theme import colour_ramp
from tagstudio.ui.widgets.table import ROOT, Index, Role
from tagstudio.ui.wording import tooltip

_MOST_KEPT = 600

_Place = tuple[Path, float, float, float | None, float | None, int | None]


@dataclass(frozen=True)
class GridItem:
    path: Path
    """Of the recording"""
    segment: Segment
    """The span, and any band and channel"""
    caption: str
    verdict: int | None = None
    """`PRESENT`, `ABSENT`, `UNKNOWN` for unsure, or `None`"""
    badge: str = ""
    """A few characters on the picture, such as a score"""
    faint: bool = False
    """Its caption is greyed, as for a score under the threshold."""
    details: str = ""
    """For the tooltip and screen readers"""
    note: str = ""
    """A few words at the foot of the picture"""
    spare: bool = False
    """It needs no verdict, so the keys pass over it."""

    @property
    def place(self) -> _Place:
        box = self.segment
        return self.path, box.start_s, box.end_s, box.low_hz, box.high_hz, box.channel


@dataclass(frozen=True)
class Picture:
    image: QImage
    """Null if the file cannot be read"""
    box: QRectF
    """The item's own span and band, as shares of the image"""


class GridModel(QAbstractListModel):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.items: Sequence[GridItem] = ()
        self._jobs = jobs
        self._pictures: OrderedDict[_Place, Picture] = OrderedDict()
        self._drawing: dict[Lane, tuple[Job, set[_Place]]] = {}

    def show_items(self, items: Sequence[GridItem], upcoming: Sequence[GridItem]) -> bool:
        """Returns whether they are other places than before. `upcoming` ones are drawn ahead."""
        others = [item.place for item in items] != [item.place for item in self.items]
        if others:
            self.beginResetModel()
            self.items = items
            self.endResetModel()
        elif items != self.items:
            self.items = items
            self._repaint()
        self._draw(items, Lane.VIEW)
        self._draw(upcoming, Lane.AFTER_VIEW)
        return others

    def picture(self, item: GridItem) -> Picture | None:
        return self._pictures.get(item.place)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.items)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        item = self.items[index.row()]
        if role == Role.DisplayRole:
            return item.caption
        if role == Role.AccessibleTextRole:
            return f"{item.details or item.caption}, {VERDICT_WORDS[item.verdict] or 'unanswered'}"
        return tooltip(item.details) if role == Role.ToolTipRole else None

    def _draw(self, items: Sequence[GridItem], lane: Lane) -> None:
        wanted = []
        for item in items:
            if (known := self._pictures.get(item.place)) and not known.image.isNull():
                self._pictures.move_to_end(item.place)
            else:
                wanted.append(item)
        job, places = self._drawing.get(lane, (None, set()))
        under_way = job and job in self._jobs.active and not job.cancelled
        if wanted and not (under_way and all(item.place in places for item in wanted)):
            work = partial(_draw_closeups, wanted)
            job = self._jobs.start(work, lane=lane, on_event=self._keep, replacing=job)
            self._drawing[lane] = job, {item.place for item in wanted}

    def _keep(self, drawn: tuple[_Place, Closeup | None]) -> None:
        place, closeup = drawn
        self._pictures[place] = _picture(closeup) if closeup else Picture(QImage(), QRectF())
        while len(self._pictures) > _MOST_KEPT:
            self._pictures.popitem(last=False)
        self._repaint()

    def _repaint(self) -> None:
        if self.items:
            self.dataChanged.emit(self.index(0), self.index(len(self.items) - 1))


def _draw_closeups(items: Sequence[GridItem], progress: Progress) -> None:
    """Sends each item's place with its closeup, or with `None` if its file cannot be read."""
    by_path = defaultdict(list)
    for item in items:
        by_path[item.path].append(item)
    for path, own in by_path.items():
        own.sort(key=lambda item: -item.segment.start_s)
        try:
            with open_audio(path) as reader:
                while own:
                    progress.check()
                    segment = without_nominal_band(own[-1].segment, reader.info.rate_hz)
                    progress.send((own[-1].place, draw_closeup(reader, segment)))
                    own.pop()
        except FileError:
            for item in own:
                progress.send((item.place, None))


def _picture(closeup: Closeup) -> Picture:
    pixels = np.ascontiguousarray(colour_ramp("magma")[closeup.levels])
    (height, width, _), (left, top, right, bottom) = pixels.shape, closeup.box
    image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
    box = QRectF(left, top, right - left, bottom - top)
    return Picture(image.convertToFormat(QImage.Format.Format_RGB32), box)
