"""Every box of the collection as a thumbnail: by label or by call type."""

from collections import Counter
from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QListView, QWidget

from tagstudio.project import boxes
from tagstudio.ui.calls.thumbnails import ThumbnailDelegate, ThumbnailModel
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.session import Session
from tagstudio.ui.viewer.box_menu import BOX_COMMANDS
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import boxed, column, named, row, shrinkable
from tagstudio.ui.widgets.numbers import WholeNumberBox
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.widgets.selection import SelectionLink
from tagstudio.ui.wording import count
from tagstudio.workflows.gallery import cluster_boxes

_ALL = "all"


class Gallery(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._context, self._library, self._boxes = session.context, session.library, session.boxes
        self.model = ThumbnailModel(session.context)
        self._collection_id = 0
        self._loading: Job | None = None
        self._sorting: Job | None = None

        self.shown = shrinkable(basics.combo("Which boxes to show"))
        self.type_count = named(
            WholeNumberBox(minimum=2, maximum=200, value=12), "Number of call types"
        )
        self.type_count.setSuffix(" types")
        self.cluster_button = basics.button(
            "Cluster", self.cluster, tip="Sort the boxes into call types."
        )
        self.label_all = basics.button(
            "Label All…", self._label_all, tip="Give every box shown one label."
        )
        self._label_action = actions["label_boxes"]
        self.view = named(QListView(uniformItemSizes=True), "Gallery")
        self.view.setModel(self.model)
        self._delegate = ThumbnailDelegate(self.view)
        self.view.setItemDelegate(self._delegate)
        self.view.setFlow(QListView.Flow.LeftToRight)
        self.view.setWrapping(True)
        self.view.setResizeMode(QListView.ResizeMode.Adjust)
        self.view.setLayoutMode(QListView.LayoutMode.Batched)
        self.view.setBatchSize(2000)
        self.view.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.view.addActions([actions[name] for name in BOX_COMMANDS])
        tools = row(
            (self.shown, 1),
            self.label_all,
            self.type_count,
            self.cluster_button,
            spacing=4,
        )
        self._placeholder = Placeholder(
            boxed(column(tools, (self.view, 1), margin=4, spacing=4)),
            basics.action_button(actions["find_everywhere"], primary=True),
        )
        self.setLayout(column(self._placeholder))

        self._link = SelectionLink(self.view, lambda: self.model.ids, self._chosen)
        self.model.repainted.connect(self.view.viewport().update)
        self.shown.activated.connect(self._arrange)
        self.view.clicked.connect(
            lambda index: self._boxes.reveal(self.model.ids[index.row()], play=True)
        )
        self.view.activated.connect(actions["play_box"].trigger)
        self._boxes.collection_changed.connect(self._load)
        self._boxes.selection_changed.connect(self._follow)

    def cluster(self) -> None:
        def done(types: dict[int, int]) -> None:
            self.model.types = types
            self._fill_choices("type 0")

        project, types = self._context.project, self.type_count.value()
        work = partial(cluster_boxes, project, self._collection_id, types)
        self._sorting = self._context.jobs.start(
            work, done, title="Clustering", replacing=self._sorting
        )

    def showEvent(self, event: QShowEvent) -> None:
        self._load()

    def _load(self) -> None:
        project, collection_id = self._context.project, self._library.collection_id
        if collection_id != self._collection_id:
            self._collection_id, self.model.types = collection_id, {}
        if self.isVisible():
            self._loading = self._context.jobs.start(
                lambda _progress: boxes.box_labels(project, collection_id),
                self._loaded,
                replacing=self._loading,
            )

    def _loaded(self, labels: dict[int, str]) -> None:
        self.model.labels = labels
        self._delegate.fit_captions(set(labels.values()))
        self._placeholder.say("" if labels else "No boxes in this collection yet.")
        self._fill_choices(self.shown.currentData())

    def _fill_choices(self, current: object) -> None:
        labels, types = self.model.labels, self.model.types
        by_label = Counter(labels.values())
        by_type = Counter(kind for id_, kind in types.items() if id_ in labels)
        choices = [(f"All {count(len(labels), 'box', 'boxes')}", _ALL)]
        choices += [
            (f"Type {kind + 1} ({n:,})", f"type {kind}") for kind, n in sorted(by_type.items())
        ]
        choices += [
            (f"{name or 'Unlabelled'} ({n:,})", f"label {name}")
            for name, n in sorted(by_label.items())
        ]
        basics.fill(self.shown, choices, current)
        self._arrange()

    def _arrange(self) -> None:
        labels, (what, _, which) = self.model.labels, self.shown.currentData().partition(" ")
        if what == "type":
            types = self.model.types.items()
            ids = [id_ for id_, kind in types if kind == int(which) and id_ in labels]
        elif what == "label":
            ids = [id_ for id_, name in labels.items() if name == which]
        else:
            ids = list(labels)
        self.model.show_ids(ids)
        self.label_all.setEnabled(what in ("type", "label"))
        # Hidden boxes are deselected, so that a key never labels boxes that nobody sees.
        shown = self._link.show(self._boxes.selection)
        if self.isVisible():
            self._boxes.select(shown)

    def _follow(self) -> None:
        if self.isVisible():
            self._link.show(self._boxes.selection)

    def _chosen(self, ids: list[int]) -> None:
        self._boxes.select(ids)
        if len(ids) == 1:
            self._boxes.reveal(ids[0])

    def _label_all(self) -> None:
        self.view.selectAll()
        self._label_action.trigger()
