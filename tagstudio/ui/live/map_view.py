"""The map of the known scenes, over which the live sound moves as a point with a trail."""

from collections import deque
from functools import reduce

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPixmap, QPolygonF
from PySide6.QtWidgets import QWidget

from tagstudio.live.scene_map import MOST_SCENES, lay_out, place_of_sound
from tagstudio.models.model import Model
from tagstudio.parts import Array
from tagstudio.pipeline.teach import resemblances
from tagstudio.ui.live import looks
from tagstudio.ui.live.frame_clock import FRAME_S
from tagstudio.ui.state.live import Live
from tagstudio.ui.state.live_slots import SCENE
from tagstudio.ui.theme import colours

_GLIDE_S = 0.35
_TRAIL_UPDATES = 40
_FAR = 1e4


class SceneMap(QWidget):
    def __init__(self, live: Live, clock: QTimer) -> None:
        super().__init__()
        self.setAccessibleName("Map of the scenes")
        self.setMinimumSize(200, 130)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._live = live
        self._model: Model | None = None
        self._columns = np.zeros(0, int)
        self.places: dict[str, Array] = {}
        """Each scene's, in the unit square"""
        self.point: Array | None = None
        self.trail: deque[Array] = deque(maxlen=_TRAIL_UPDATES)
        self._goal, self._leading = np.zeros(2), ""
        self._ground, self._ground_of = QPixmap(), tuple[object, ...]()
        self.names: dict[str, QRectF] = {}
        """Where each scene's name is written"""
        self._pens: list[QPen] = []
        """Of the trail, from its newest stretch to its oldest"""
        clock.timeout.connect(self._glide)
        for signal in (live.updated, live.state_changed, live.slots.changed):
            signal.connect(self._follow)
        self._follow()

    def paintEvent(self, event: QPaintEvent) -> None:
        now, scale = colours(), self.devicePixelRatioF()
        if (wanted := (self._model, self._leading, self.size(), now, scale)) != self._ground_of:
            self._ground, self._ground_of = self._drawn_ground(), wanted
            self._pens = [self._pen(youth) for youth in np.linspace(1, 0, _TRAIL_UPDATES)]
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._ground)
            if self.point is None:
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            radius, stops = self._radius(), self._pixels(*self.trail, self.point)
            for age in np.flatnonzero(np.abs(np.diff(stops[::-1], axis=0)).sum(axis=1) > 1)[::-1]:
                painter.setPen(self._pens[age])
                painter.drawLine(QLineF(*stops[-age - 2].tolist(), *stops[-age - 1].tolist()))
            painter.setPen(QPen(QColor(now.base), radius * 0.35))
            painter.setBrush(QColor(now.text))
            painter.drawEllipse(QPointF(*stops[-1]), radius, radius)

    def _pen(self, youth: float) -> QPen:
        colour = _blend(colours().base, colours().text, 0.15 + 0.7 * youth)
        return QPen(colour, self._radius() * (0.12 + 0.5 * youth), c=Qt.PenCapStyle.RoundCap)

    def _drawn_ground(self) -> QPixmap:
        ground = QPixmap(self.size() * self.devicePixelRatioF())
        ground.setDevicePixelRatio(self.devicePixelRatioF())
        ground.fill(colours().window)
        with QPainter(ground) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.names = {}
            for label in self.places:
                self._draw_scene(painter, label)
        return ground

    def _draw_scene(self, painter: QPainter, label: str) -> None:
        now, colour = colours(), looks.label_colour(self._live, SCENE, label)
        unit = self._unit()
        faint = 0.3 - 0.12 * QColor(now.base).lightnessF()
        fill = _blend(now.base, colour, faint + 0.45 * (label == self._leading))
        # A wide pen with round joins rounds the corners.
        painter.setPen(QPen(fill, 0.16 * unit, j=Qt.PenJoinStyle.RoundJoin))
        painter.setBrush(fill)
        painter.drawPolygon(land := self._territory(label, 0.1 * unit))
        middle, side = QPointF(*self._pixels(self.places[label])[0]), 0.36 * unit
        square = QRectF(middle.x() - side / 2, middle.y() - side * 1.05, side, side)
        ink = now.text if label == self._leading else _blend(colour, now.text, 0.35).name()
        looks.draw_icon(painter, looks.icon_name(label), ink, square)
        text, width = looks.spoken(label), land.boundingRect().width()
        painter.setFont(looks.fitted(self.font(), text, width, 0.12 * unit, 0.18 * unit))
        painter.setPen(QColor(now.text))
        line = QRectF(middle.x() - width / 2, middle.y() + 0.1 * unit, width, 0.3 * unit)
        looks.draw_text(painter, line, looks.CENTRE, text)
        self.names[label] = painter.boundingRect(line, looks.CENTRE, text) & line

    def _unit(self) -> float:
        """About the height of a scene's territory, in pixels."""
        return float(min(self.height(), self.width() * 0.8) / np.sqrt(max(len(self.places), 6)))

    def _off_the_names(self, place: Array) -> Array:
        """Lifted, if the point would cover a name there."""
        (x, y), reach = self._pixels(place)[0], 1.2 * self._radius()
        for name in self.names.values():
            if (around := name.adjusted(-reach, -reach, reach, reach)).contains(x, y):
                return np.array([place[0], around.top() / self.height()])
        return place

    def _territory(self, label: str, inset: float) -> QPolygonF:
        """The scene's Voronoi cell, less a border."""
        size, own, halves = np.array([self.width(), self.height()]), self.places[label], []
        for other in (place for name, place in self.places.items() if name != label):
            away = (own - other) / size
            away /= np.linalg.norm(away) + 1e-12
            edge, along = (own + other) / 2 * size + inset * away, _FAR * away[::-1] * (1, -1)
            corners = (edge + along, edge - along, edge + _FAR * away)
            halves.append(QPolygonF([QPointF(*corner) for corner in corners]))
        edge_px = 0.8 * inset
        whole = QPolygonF(QRectF(self.rect()).adjusted(edge_px, edge_px, -edge_px, -edge_px))
        return reduce(QPolygonF.intersected, halves, whole)

    def _pixels(self, *places: Array) -> Array:
        return np.multiply(places, (self.width(), self.height()))

    def _radius(self) -> float:
        return max(min(self.width(), self.height()) / 38, 6)

    def _around(self, *places: Array) -> QRect:
        reach, pixels = 1.3 * self._radius(), self._pixels(*places)
        corners = pixels.min(axis=0) - reach, pixels.max(axis=0) + reach
        return QRectF(*(QPointF(*corner) for corner in corners)).toAlignedRect()

    def _glide(self) -> None:
        if self.point is not None and np.abs(self._goal - self.point).max() > 0.002:
            before = self.point
            self.point = before + (self._goal - before) * (FRAME_S / _GLIDE_S)
            self.update(self._around(before, self.point, self.trail[-1]))

    def _follow(self) -> None:
        if (model := self._live.slots.models.get(SCENE)) is not self._model:
            self._show(model)
        prediction = self._live.predictions.get(SCENE)
        if not (prediction and prediction.model is model):
            self.point, self._leading = None, ""
            self.trail.clear()
            self.update()
            return
        named = [*self.places].index(prediction.label) if prediction.label in self.places else None
        places = np.stack([*self.places.values()])
        goal = place_of_sound(prediction.smoothed[self._columns], places, named)
        self._goal = self._off_the_names(goal)
        self.point = self._goal if self.point is None else self.point
        self.update(self._around(self.point, *self.trail))
        self.trail.append(self.point)
        if prediction.label != self._leading:
            self._leading = prediction.label
            self.setAccessibleDescription(f"The sound is at: {prediction.label}")
            self.update()

    def _show(self, model: Model | None) -> None:
        self._model, self.places = model, {}
        if model:
            commonest = np.argsort(-model.trained_on.priors, kind="stable")[:MOST_SCENES]
            labels = [model.labels[column] for column in np.sort(commonest)]
            as_met = dict.fromkeys([*(s for s in self._live.slots.met if s in labels), *labels])
            self.places = lay_out([*as_met], resemblances(model))
            self._columns = np.array([model.labels.index(label) for label in self.places])


def _blend(first: str, second: str, share: float) -> QColor:
    a, b = (np.array(QColor(colour).getRgbF()) for colour in (first, second))
    return QColor.fromRgbF(*(a + share * (b - a)))
