"""The collection as dots, near each other where their tags are alike."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from tagstudio.browse.layout import inside_polygon, lay_out, next_towards
from tagstudio.dataset import split_category
from tagstudio.evaluation.charts import COLOURS
from tagstudio.parts import Array
from tagstudio.progress import Progress
from tagstudio.ui.state.jobs import Job, Lane
from tagstudio.ui.state.library import Subset
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP, colour_ramp, colours, tint
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.announce import announce
from tagstudio.ui.widgets.basics import boxed, column, row, shrinkable
from tagstudio.ui.widgets.elided import ElidedLabel
from tagstudio.ui.widgets.export import offer_picture
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.widgets.plot import Canvas
from tagstudio.ui.wording import count

_HINT = "Click plays · Drag around dots selects them · Wheel zooms"
_KEYS = "The arrows go from dot to dot, and with Shift select more. Enter plays. + and - zoom."
_DIRECTIONS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}
_ZOOMS = {Qt.Key.Key_Plus: 0.7, Qt.Key.Key_Equal: 0.7, Qt.Key.Key_Minus: 1 / 0.7}
_LEAST_RECORDINGS = 3
_MOST_DOTS = 6000
"""More would only cover each other. A lasso also catches those that are not drawn."""
_MOST_CHOICES = 100
_MOST_RINGS = 200
_REACH_PX = 9
_SHADES = 16


class _LassoView(pg.ViewBox):
    encircled = Signal(object)

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self._corners: list[tuple[float, float]] = []
        self.rope = pg.PlotCurveItem()
        self.addItem(self.rope, ignoreBounds=True)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            super().mouseDragEvent(event, axis)
            return
        event.accept()
        if event.isStart():
            self._corners = [self.mapSceneToView(event.buttonDownScenePos()).toTuple()]
        self._corners.append(self.mapSceneToView(event.scenePos()).toTuple())
        closed = np.array([*self._corners, self._corners[0]])
        self.rope.setData(*closed.T, pen=colours().text)
        if event.isFinish():
            self.rope.clear()
            self.encircled.emit(closed)


class CollectionMap(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._library, self._tagger = session, session.library, session.tagger
        self.ids, self.places, self._profiles = np.zeros(0, int), np.zeros((0, 2)), np.zeros((0, 0))
        self._laid_out: tuple[object, ...] = ()
        self._computing: Job | None = None

        self.canvas, self.view = Canvas("Map of the collection"), _LassoView()
        plot = self.canvas.new_plot(0, viewBox=self.view)
        for side in ("left", "bottom"):
            plot.hideAxis(side)
        self.canvas.ci.setContentsMargins(0, 0, 0, 0)
        self.canvas.restyle()
        offer_picture(self.canvas, "Map", self._for_page)
        self.dots = pg.ScatterPlotItem(pen=None)
        self._ring = pg.ScatterPlotItem(size=15, brush=None)
        plot.addItem(self.dots)
        plot.addItem(self._ring, ignoreBounds=True)
        self.colour_by = shrinkable(basics.combo("Colour by"))
        self.legend = shrinkable(basics.label(wrap=True))
        self.legend.setTextFormat(Qt.TextFormat.RichText)
        self.legend.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.hint = ElidedLabel(_HINT, quiet=True)
        key = boxed(
            column(self.colour_by, (basics.scrolling(column(self.legend), "Legend"), 1), spacing=4)
        )
        key.setFixedWidth(150)
        content = boxed(column((row((self.canvas, 1), key), 1), self.hint, spacing=2))
        self._placeholder = Placeholder(
            content, basics.action_button(actions["ready_models"], "Choose a Model…")
        )
        self.setLayout(column(self._placeholder, margin=GAP // 2))

        self.canvas.scene().sigMouseClicked.connect(self._play)
        self.canvas.setAccessibleDescription(_KEYS)
        self.canvas.keyPressEvent = self._key_pressed
        self.view.encircled.connect(self._select)
        self.canvas.scene().sigMouseMoved.connect(self._hover)
        self.colour_by.activated.connect(self._draw)
        self._tagger.scores_settled.connect(self._follow)
        self._library.selection_changed.connect(self._ring_current)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and len(self.ids):
            self._ring_current()
        super().changeEvent(event)

    @contextmanager
    def _for_page(self) -> Iterator[None]:
        """With its legend inside the picture, and no ring."""
        key = pg.LabelItem(justify="left")
        key.setText(
            f"{escape(self.colour_by.currentText())}<br>{self.legend.text()}", color=colours().text
        )
        self.canvas.addItem(key, 0, 1)
        self._ring.hide()
        try:
            yield
        finally:
            self._ring.show()
            self.canvas.removeItem(key)

    def _follow(self) -> None:
        if not self.isVisible():
            return
        ids, profiles = self._tagger.scores.known()
        if (wanted := (self._tagger.entry, ids.tobytes())) == self._laid_out:
            return
        self._laid_out, self.ids = wanted, ids[:0]
        if self._computing:
            self._computing.cancel()
        if len(ids) < _LEAST_RECORDINGS:
            hint = "A map appears here once a model has tagged three recordings or more."
            self._placeholder.say(hint, buttons=self._tagger.entry is None)
            return
        self._placeholder.say(f"Laying out {count(len(ids), 'recording')}…", buttons=False)
        jobs = self._session.context.jobs
        # Cancel would end the worker, and starting another takes longer than most layouts.
        to_the_end = Progress(is_cancelled=lambda: jobs.stopping)
        self._computing = jobs.start(
            lambda _progress: self._session.map_worker.run(partial(lay_out, profiles), to_the_end),
            partial(self._show, ids, profiles),
            lane=Lane.ANALYSIS,
        )

    def _show(self, ids: Array, profiles: Array, places: Array) -> None:
        labels = self._tagger.labels
        if profiles.shape[1] != len(labels):  # another model was chosen while this was hidden
            return
        self.ids, self._profiles, self.places = ids, profiles, places
        found = {split_category(label)[0] for label in labels}
        categories = sorted(found, key=lambda name: (name != "genre", name))
        varied = np.sort(np.argsort(-profiles.std(axis=0))[:_MOST_CHOICES]).tolist()
        choices: list[tuple[str, object]] = [
            (f"First {name or 'tag'}", name) for name in categories
        ]
        choices += [(labels[index], index) for index in varied]
        basics.fill(self.colour_by, choices, self.colour_by.currentData())
        self._placeholder.say("")
        self._draw()
        self.view.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.04)

    def _draw(self) -> None:
        choice = self.colour_by.currentData()
        kinds, shades, names = (
            self._by_label(choice) if isinstance(choice, int) else self._by_category(choice)
        )
        brushes = np.array([pg.mkBrush(tint(shade, 0.85)) for shade in shades])
        drawn = slice(None, None, -(-len(self.ids) // _MOST_DOTS))
        size = 10 if len(self.ids) < 200 else 7 if len(self.ids) < 2000 else 4
        self.dots.setData(pos=self.places[drawn], brush=brushes[kinds[drawn]], size=size)
        lines = (
            f'<span style="color:{shades[kind]}">●</span> {escape(name)}'
            for kind, name in names.items()
        )
        self.legend.setText("<br>".join(lines))
        self._ring_current()

    def _by_label(self, index: int) -> tuple[Array, list[str], dict[int, str]]:
        values = self._profiles[:, index]
        top = float(values.max()) + 1e-6
        shades = [
            pg.mkColor(rgb).name() for rgb in colour_ramp("viridis")[8 :: 256 // _SHADES].tolist()
        ]
        names = {kind: f"{top * kind / (_SHADES - 1):.2f}" for kind in (15, 10, 5, 0)}
        return (values / top * _SHADES).astype(int), shades, names

    def _by_category(self, category: str) -> tuple[Array, list[str], dict[int, str]]:
        """The commonest first tags have colours. The others share grey."""
        model = self._tagger.model
        assert model
        columns = np.flatnonzero([split_category(name)[0] == category for name in model.labels])
        first = columns[self._tagger.prominence(self._profiles)[:, columns].argmax(axis=1)]
        found, counts = np.unique(first, return_counts=True)
        common = found[np.argsort(-counts, kind="stable")[: len(COLOURS)]].tolist()
        kind_of = np.full(len(model.labels), len(COLOURS))
        kind_of[common] = range(len(common))
        names = {kind: model.display_name(model.labels[index]) for kind, index in enumerate(common)}
        names |= {len(COLOURS): "Others"} if len(found) > len(common) else {}
        return kind_of[first], [*COLOURS, "#999999"], names

    def _ring_current(self) -> None:
        current = np.isin(self.ids, self._library.selection[:_MOST_RINGS])
        self._ring.setData(
            pos=self.places[: len(self.ids)][current], pen=pg.mkPen(colours().text, width=2)
        )

    def _recording_at(self, point: QPointF) -> int | None:
        if not len(self.ids):
            return None
        offsets_px = (
            self.places - self.view.mapSceneToView(point).toTuple()
        ) / self.view.viewPixelSize()
        nearest = int((distances_px := np.hypot(*offsets_px.T)).argmin())
        id_ = int(self.ids[nearest])
        return (
            id_ if distances_px[nearest] <= _REACH_PX and id_ in self._library.recordings else None
        )

    def _hover(self, point: QPointF) -> None:
        self._name(self._recording_at(point) or 0)

    def _name(self, id_: int) -> None:
        recording = self._library.recordings.get(id_)
        names = (recording.display_name, recording.artist) if recording else (_HINT,)
        self.hint.setText(" — ".join(filter(None, names)))

    def _key_pressed(self, event: QKeyEvent) -> None:
        key, selection = Qt.Key(event.key()), self._library.selection
        here = self.places[: len(self.ids)][np.isin(self.ids, selection[:1])]
        if direction := _DIRECTIONS.get(key):
            adding = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._step(here, direction, selection if adding else [])
        elif factor := _ZOOMS.get(key):
            self.view.scaleBy((factor, factor), QPointF(*here[0]) if len(here) else None)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._session.player.play(0.0)
        else:
            event.ignore()

    def _step(self, here: Array, direction: tuple[int, int], kept: list[int]) -> None:
        """Select the next dot that way, as well as those `kept`. `here` is (0 or 1, 2)."""
        open_ = np.isin(self.ids, list(self._library.recordings)) & ~np.isin(self.ids, kept)
        ids, places = self.ids[open_], self.places[: len(self.ids)][open_]
        start = here[0] if len(here) else 0.5 - np.array(direction)
        pixel = np.abs(self.view.viewPixelSize())
        if (found := next_towards(places / pixel, start / pixel, direction)) is None:
            return
        self._library.select([id_ := int(ids[found]), *kept])
        if not (view := self.view.viewRect()).contains(place := QPointF(*places[found])):
            self.view.translateBy((place - view.center()).toTuple())
        self._name(id_)
        announce(self.canvas, self.hint.text())

    def _play(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (
            id_ := self._recording_at(event.scenePos())
        ):
            self._library.select([id_])
            self._session.player.play(0.0)

    def _select(self, corners: Array) -> None:
        caught = self.ids[inside_polygon(self.places[: len(self.ids)], corners)].tolist()
        if ids := [id_ for id_ in caught if id_ in self._library.recordings]:
            self._library.subset_shown.emit(Subset("Encircled on the map", ids, select_all=True))
