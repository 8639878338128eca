"""The library pane: the choice of collection, a filter and the table."""

from collections.abc import Mapping
from functools import cached_property

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from tagstudio.features.windows import evenly_spaced
from tagstudio.ui.library.arrangement import Arrangement
from tagstudio.ui.library.caption_line import CaptionLine
from tagstudio.ui.library.cells import Cells
from tagstudio.ui.library.column_chooser import ColumnChooser
from tagstudio.ui.library.model import LibraryModel
from tagstudio.ui.library.place_filters import PlaceFilters
from tagstudio.ui.library.search_bar import SearchBar
from tagstudio.ui.state.library import Subset
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import GAP
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import STRETCH, boxed, column, row, shrinkable
from tagstudio.ui.widgets.fitting import narrow
from tagstudio.ui.widgets.focus_order import offer_focus
from tagstudio.ui.widgets.placeholder import Placeholder
from tagstudio.ui.widgets.selection import SelectionLink
from tagstudio.ui.widgets.table import RowTable
from tagstudio.ui.wording import count
from tagstudio.workflows.sites import are_field_recordings

_RANK_AGAIN_MS = 2000


class LibraryPane(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._library = library = session.library
        self._player, self._searcher = session.player, session.searcher
        self._collection_id: int | None = None
        self._in_calls = self._field = self._dated = False

        self.collections = shrinkable(basics.combo("Collection"))
        self.collections.activated.connect(
            lambda: library.show_collection(self.collections.currentData())
        )
        self.model = LibraryModel(session)
        self.search = SearchBar(session, self.model)
        self.filter = self.search.field
        self.places = PlaceFilters()
        self.subset_title = shrinkable(basics.label(scale=1, wrap=True))
        self.show_all = basics.button("Show All", lambda: self._show_subset(None))
        self._subset_bar = boxed(
            column(row(narrow(self.show_all), STRETCH), self.subset_title, spacing=4)
        )
        self._subset_bar.hide()
        self.table = RowTable("Recordings", self.model)
        self.arrangement = Arrangement(session, self.table, self.model)
        header = self.table.horizontalHeader()
        header.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        header.addActions([actions["library_columns"], actions["export_list"]])
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.table.addActions(
            [
                actions[name]
                for name in ("like_selection", "add_label", "export_playlist", "remove_recordings")
            ]
        )
        self.table.clicked.connect(lambda: self._go_to_passage(play=False))
        self.table.activated.connect(lambda: self._go_to_passage(play=True))
        self.end_of_matches = CaptionLine(self.table)
        self.end_of_tagged = CaptionLine(self.table)
        self.summary = shrinkable(basics.label(quiet=True, wrap=True))
        self.ranking = QTimer(self, singleShot=True, interval=_RANK_AGAIN_MS)
        self.ranking.timeout.connect(self._rank_newly_tagged)
        session.tagger.scores_changed.connect(self._rank_soon)

        top = row((self.collections, 1), basics.tool_button(actions["add_files"]), spacing=2)
        top.addWidget(basics.tool_button(actions["add_folder"]))
        content = column(
            top,
            self.search,
            self.places,
            self._subset_bar,
            (self.table, 1),
            row((self.summary, 1), column(STRETCH, basics.tool_button(actions["library_columns"]))),
            spacing=6,
        )
        self._placeholder = Placeholder(
            boxed(content),
            basics.action_button(actions["add_files"]),
            basics.action_button(actions["add_folder"]),
        )
        self.setLayout(column(self._placeholder, margin=GAP // 2))

        self.filter.textChanged.connect(self._search)
        self.filter.returnPressed.connect(self._go_to_best)
        self.places.changed.connect(self.model.set_place)
        self.model.places_indexed.connect(self.places.offer)
        library.recordings_changed.connect(self._follow_recordings)
        library.details_changed.connect(self._follow_recordings)
        self.model.modelReset.connect(self._end_the_matches)
        self.model.modelReset.connect(self._follow_library)
        self._link = SelectionLink(self.table, lambda: self.model.ids, library.select)
        library.collections_changed.connect(self._show_collections)
        library.selection_changed.connect(self._follow_library)
        library.subset_shown.connect(self._show_subset)

    @cached_property
    def column_chooser(self) -> ColumnChooser:
        return ColumnChooser(self, self.arrangement, self.model, self._searcher)

    def choose_columns(self) -> None:
        self.column_chooser.show()
        self.column_chooser.activateWindow()

    def listed_columns(self) -> list[tuple[str, Cells]]:
        """The title and the cells of each column that shows, and after it those that explain it."""
        titles, columns = self.model.titles(), []
        for number in self.arrangement.shown():
            columns += [(titles[number], self.model.cells(number)), *self.model.notes(number)]
        return columns

    def show_calls(self, in_calls: bool) -> None:
        """The Calls workspace has no use for the columns and words of music."""
        self._in_calls = in_calls
        self._arrange_columns()

    def _follow_recordings(self) -> None:
        known = list(self._library.recordings.values())
        self._field = are_field_recordings(known)
        self._dated = self._field and any(r.place.started for r in evenly_spaced(known, 50))
        self._arrange_columns()

    def _arrange_columns(self) -> None:
        self.model.of_field = plain = self._field or self._in_calls
        self.filter.suggest_for(field=plain)
        self.arrangement.suit(field=self._field, dated=self._dated)

    def _search(self, query: str) -> None:
        self.model.set_query(query)
        if self.model.ranked and self.table.horizontalHeader().sortIndicatorSection() >= 0:
            self.table.sortByColumn(-1, Qt.SortOrder.AscendingOrder)
        self.table.scrollToTop()

    def _go_to_best(self) -> None:
        self._library.select(self.model.ids[:1] or self._library.selection)
        self.table.setFocus()
        if self.model.ids:
            self._go_to_passage(play=False)

    def _go_to_passage(self, *, play: bool) -> None:
        if self.model.ranked and len(self._library.selection) == 1:
            self._searcher.go_to_best_passage(self.model.query.terms, play=play)
        elif play:
            self._player.play(0.0)

    def _end_the_matches(self) -> None:
        model = self.model
        matching, tagged = model.match_count, len(model.ids) - model.untagged_listed
        for line in (self.end_of_matches, self.end_of_tagged):
            line.show_before(None)
        if matching < tagged:
            so_far = " so far" * bool(model.untagged_count)
            none = f"No match{so_far}. These come nearest"
            caption = f"End of the matches{so_far}" if matching else none
            self.end_of_matches.show_before(matching, caption)
        if model.untagged_listed:
            self.end_of_tagged.show_before(tagged, "Not tagged yet")

    def _rank_soon(self) -> None:
        if self.model.untagged_count and not self.ranking.isActive():
            self.ranking.start()

    def _rank_newly_tagged(self) -> None:
        """Rows do not move under the pointer, and the list stays where it was scrolled to."""
        if self.table.underMouse():
            self._rank_soon()
        elif self.model.untagged_count:
            bars = self.table.horizontalScrollBar(), self.table.verticalScrollBar()
            places = [bar.value() for bar in bars]
            self.model.rank_again()
            for bar, place in zip(bars, places, strict=True):
                bar.setValue(place)

    def _show_collections(self) -> None:
        collections, chosen = self._library.collections, self._library.collection
        chosen_id = chosen.id if chosen else None
        basics.fill(self.collections, ((c.name, c.id) for c in collections), chosen_id)
        self._placeholder.say("" if collections else "Your recordings will be listed here.")
        if chosen_id != self._collection_id:
            self._collection_id = chosen_id
            self.search.clear()
            self.places.clear()
            self._show_subset(None)
            if not self.collections.hasFocus():
                offer_focus(self.table)

    def _show_subset(self, subset: Subset | None) -> None:
        self._subset_bar.setVisible(subset is not None)
        self.model.set_subset(subset.ids if subset else None)
        if subset:
            self.subset_title.setText(subset.title)
            self.filter.clear()
            self.places.clear()
            self.table.sortByColumn(-1, Qt.SortOrder.AscendingOrder)
            first = [subset.selected] if subset.selected else subset.ids[:1]
            self._library.select(subset.ids if subset.select_all else first)
            self.table.scrollToTop()

    def _follow_library(self) -> None:
        """Mirror the library's selection.

        Of several selected rows, those that the filter hides are deselected, so that an edit never
        reaches rows that the user cannot see.
        """
        shown = self._link.show(self._library.selection)
        if len(self._library.selection) > 1:
            self._library.select(shown)
        self._summarise()

    def _summarise(self) -> None:
        shown, total = len(self.model.ids), len(self._library.recordings)
        parts = [("" if shown == total else f"{shown:,} of ") + count(total, "recording")]
        if self.model.ranked:
            parts.insert(0, f"{self.model.match_count:,} matching")
        if self.model.untagged_count:
            parts.insert(1, f"{self.model.untagged_count:,} not tagged yet")
        if not self._library.fully_loaded:
            parts.append("loading the rest…")
        if len(self._library.selection) > 1:
            parts.append(f"{len(self._library.selection):,} selected")
        if unreadable := self.model.indexes.unreadable:
            parts.append(f"{unreadable:,} unreadable")
        self.summary.setText(" · ".join(parts))
