"""The gallery's rows. A picture is made only when its row is about to be painted."""

from collections import OrderedDict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate

from tagstudio.parts import Array
from tagstudio.species import common_name
from tagstudio.ui.state.context import Context
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.theme import colour_ramp, colours, tint
from tagstudio.ui.widgets.table import ROOT, Index, Role
from tagstudio.ui.wording import tooltip
from tagstudio.workflows.gallery import box_thumbnails

SIDE_PX = 64
_CELL_PX = SIDE_PX + 8
_MOST_PIXELS = 4000 * SIDE_PX**2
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
        self._side_px = SIDE_PX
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

    def picture(self, row: int, scale: float = 1) -> QImage | None:
        """`scale` is the screen's pixels for each of the window's."""
        if (side_px := round(SIDE_PX * scale)) != self._side_px:
            self._side_px = side_px
            self._pictures.clear()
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
        if role not in (Role.DisplayRole, Role.AccessibleTextRole, Role.ToolTipRole):
            return None
        id_ = self.ids[index.row()]
        text = self.labels.get(id_) or (f"type {self.types[id_] + 1}" if id_ in self.types else "")
        if role == Role.AccessibleTextRole:
            return text or "Unlabelled box"
        return tooltip(text) if role == Role.ToolTipRole else text

    def _make(self) -> None:
        """Compute the thumbnails requested last, since earlier ones may have scrolled away."""
        if (self._job and not self._job.cancelled) or not self._wanted:
            return
        project, ids = self._context.project, list(self._wanted)[-_AT_ONCE:]
        self._wanted = {}  # those still in sight ask again at the next paint
        self._job = self._context.jobs.start(
            partial(box_thumbnails, project, ids, self._side_px), self._made
        )

    def _made(self, pictures: dict[int, Array]) -> None:
        self._job = None
        for id_, levels in pictures.items():
            pixels = np.ascontiguousarray(colour_ramp("magma")[levels])
            side_px = len(pixels)
            image = QImage(pixels.data, side_px, side_px, 3 * side_px, QImage.Format.Format_RGB888)
            self._pictures[id_] = image.convertToFormat(QImage.Format.Format_RGB32)
        while len(self._pictures) * self._side_px**2 > _MOST_PIXELS:
            self._pictures.popitem(last=False)
        self.repainted.emit()


class ThumbnailDelegate(QStyledItemDelegate):
    def __init__(self, view: QListView) -> None:
        super().__init__(view)
        self._view = view
        self.fit_captions(())

    def fit_captions(self, labels: Iterable[str]) -> None:
        """Give the view's cells a second line of caption if any label needs it."""
        metrics = self._view.fontMetrics()
        self._lines = 1 + any(len(self._wrapped(label, 2)) > 1 for label in labels)
        self._view.setGridSize(QSize(_CELL_PX, SIDE_PX + 8 + self._lines * metrics.height()))

    def sizeHint(self, option: Any, index: Index) -> QSize:
        return self._view.gridSize()

    def _wrapped(self, label: str, lines: int) -> list[str]:
        """A caption that is too long for one line gives its last word a line of its own."""
        metrics, text = self._view.fontMetrics(), common_name(label)
        fits = metrics.horizontalAdvance(text) <= _CELL_PX - 2
        parts = [text] if fits or lines < 2 else text.replace("_", " ").rsplit(" ", 1)
        return [metrics.elidedText(x, Qt.TextElideMode.ElideRight, _CELL_PX - 2) for x in parts]

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        model, cell = index.model(), option.rect
        assert isinstance(model, ThumbnailModel)
        chosen = bool(option.state & QStyle.StateFlag.State_Selected)
        area = QRect(cell.left() + 4, cell.top() + 4, SIDE_PX, SIDE_PX)
        if chosen:
            painter.fillRect(cell.adjusted(1, 1, -1, -1), tint(colours().accent, 1))
        if picture := model.picture(index.row(), option.widget.devicePixelRatioF()):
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
        text = "\n".join(self._wrapped(index.data(), self._lines))
        place = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop
        painter.drawText(cell.adjusted(0, SIDE_PX + 5, 0, 0), place, text)
