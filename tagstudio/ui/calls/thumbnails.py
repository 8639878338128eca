"""The gallery's rows. A picture is made only when its row is about to be painted."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate

from tagstudio.parts import Array
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.theme import colour_ramp, colours, tint
from tagstudio.ui.widgets.table import ROOT, Index, Role
from tagstudio.workflows.gallery import box_thumbnails

SIDE_PX = 64
CELL = QSize(SIDE_PX + 8, SIDE_PX + 22)
_MOST_KEPT = 4000
_AT_ONCE = 48


class ThumbnailModel(QAbstractListModel):
    repainted = Signal()
    """Instead of `dataChanged`, which would have the view lay out every row again."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.ids: Sequence[int] = ()
        self.labels: Mapping[int, str] = {}
        self.types: Mapping[int, int] = {}
        self._pictures: OrderedDict[int, QImage] = OrderedDict()
        self._wanted: dict[int, None] = {}
        self._job: Job | None = None
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._make)
        context.project_changed.connect(self._pictures.clear)

    def show_ids(self, ids: Sequence[int]) -> None:
        if ids == self.ids:  # the scroll position stays
            self.repainted.emit()
            return
        self.beginResetModel()
        self.ids, self._wanted = ids, {}
        self.endResetModel()

    def picture(self, row: int) -> QImage | None:
        if (id_ := self.ids[row]) in self._pictures:
            self._pictures.move_to_end(id_)
            return self._pictures[id_]
        self._wanted.pop(id_, None)
        self._wanted[id_] = None
        self._soon.start()
        return None

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.ids)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.AccessibleTextRole):
            return None
        id_ = self.ids[index.row()]
        return self.labels.get(id_) or (f"type {self.types[id_] + 1}" if id_ in self.types else "")

    def _make(self) -> None:
        """Compute the thumbnails requested last, since earlier ones may have scrolled away."""
        if (self._job and not self._job.cancelled) or not self._wanted:
            return
        project, ids = self._context.project, list(self._wanted)[-_AT_ONCE:]
        self._wanted = {}  # those still in sight ask again at the next paint
        self._job = self._context.jobs.start(
            partial(box_thumbnails, project, ids, SIDE_PX), self._made
        )

    def _made(self, pictures: dict[int, Array]) -> None:
        self._job = None
        for id_, levels in pictures.items():
            pixels = np.ascontiguousarray(colour_ramp("magma")[levels])
            image = QImage(pixels.data, SIDE_PX, SIDE_PX, 3 * SIDE_PX, QImage.Format.Format_RGB888)
            self._pictures[id_] = image.convertToFormat(QImage.Format.Format_RGB32)
        while len(self._pictures) > _MOST_KEPT:
            self._pictures.popitem(last=False)
        self.repainted.emit()


class ThumbnailDelegate(QStyledItemDelegate):
    def sizeHint(self, option: Any, index: Index) -> QSize:
        return CELL

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        model, cell = index.model(), option.rect
        assert isinstance(model, ThumbnailModel)
        chosen = bool(option.state & QStyle.StateFlag.State_Selected)
        area = QRect(cell.left() + 4, cell.top() + 4, SIDE_PX, SIDE_PX)
        if chosen:
            painter.fillRect(cell.adjusted(1, 1, -1, -1), tint(colours().accent, 1))
        if picture := model.picture(index.row()):
            painter.drawImage(area, picture)
        else:
            painter.fillRect(area, tint(colours().line, 0.5))
        labelled = model.labels.get(model.ids[index.row()])
        painter.setPen(
            tint(
                colours().on_accent if chosen else colours().text if labelled else colours().quiet,
                1,
            )
        )
        text = option.fontMetrics.elidedText(
            index.data(), Qt.TextElideMode.ElideRight, cell.width() - 4
        )
        painter.drawText(cell.adjusted(0, SIDE_PX + 4, 0, 0), Qt.AlignmentFlag.AlignCenter, text)
