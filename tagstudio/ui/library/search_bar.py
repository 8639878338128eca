"""The search field, with how the search was understood and what can be done next."""

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QToolButton, QWidget

from tagstudio.browse.phrases import ESTIMATE_REMEDY
from tagstudio.browse.scores import Tagging
from tagstudio.browse.terms import AllOf, predicted_tags
from tagstudio.ui.library.model import LibraryModel
from tagstudio.ui.library.saved_searches import SavedSearches
from tagstudio.ui.library.search_field import SearchField
from tagstudio.ui.library.teach_bar import TeachBar
from tagstudio.ui.state.jobs import Job
from tagstudio.ui.state.session import Session
from tagstudio.ui.theme import icon
from tagstudio.ui.widgets import basics
from tagstudio.ui.widgets.basics import column, named, row, shrinkable

_MOST_LINES = 8
_ESTIMATING = " It is being estimated, and the list follows when that is done."
_SAVED_ICON = "bookmark-outline"


class SearchBar(QWidget):
    def __init__(self, session: Session, rows: LibraryModel) -> None:
        super().__init__()
        self._session, self._rows = session, rows
        self._asked = ""
        """The search that led to the teaching"""
        self._unfinished: Tagging | None = None
        self._tagging: Job | None = None
        self.field = SearchField(lambda: rows.vocabulary().labels)
        self.saved = SavedSearches(self, session.context, self.field)
        self.saved_button = named(QToolButton(autoRaise=True), "Saved searches")
        self.saved_button.setToolTip("Saved searches")
        self.saved_button.setIcon(icon(_SAVED_ICON))
        self.saved_button.setMenu(self.saved)
        self.saved_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.understood = shrinkable(basics.label(quiet=True, wrap=True))
        self.problems = shrinkable(basics.label(wrap=True))
        self.matches_only = basics.check_box("Matches only", "Leave out the rows below the line")
        self.teach = shrinkable(
            basics.button("", self._begin_teaching, tip="Teach this word from a few examples")
        )
        self.tag_rest = shrinkable(basics.button("", self._tag_the_rest))
        self.teach_bar = TeachBar(session)
        self.setLayout(
            column(
                row((self.field, 1), self.saved_button, spacing=2),
                self.teach_bar,
                self.understood,
                self.problems,
                self.teach,
                self.tag_rest,
                self.matches_only,
                spacing=4,
            )
        )
        self.matches_only.toggled.connect(rows.set_matches_only)
        self.teach_bar.taught.connect(lambda: self.field.setText(self._asked))
        rows.modelReset.connect(self._explain)
        session.context.jobs.changed.connect(self._offer_tagging)
        self._explain()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.saved_button.setIcon(icon(_SAVED_ICON))
        super().changeEvent(event)

    def clear(self) -> None:
        self.teach_bar.end()
        self.field.setText("")  # unlike clear(), this leaves nothing to undo
        self.matches_only.setChecked(False)

    def _explain(self) -> None:
        query = self._rows.query
        remedy = _ESTIMATING if self._session.analysis.measuring else ESTIMATE_REMEDY
        lines = query.lines[:_MOST_LINES] + ("…",) * bool(query.lines[_MOST_LINES:])
        for label, shown in ((self.understood, lines), (self.problems, query.warnings[:3])):
            label.setText("\n".join(shown).replace(ESTIMATE_REMEDY, remedy))
            label.setVisible(bool(shown))
        has_rows = bool(self._rows.ids) or self.matches_only.isChecked()
        self.matches_only.setVisible(self._rows.ranked and has_rows)
        self.teach.setText(f"Teach “{query.teachable.replace('&', '&&')}”…")
        # Calls are taught by their boxes, with Find Like These.
        offered = query.teachable and not (self.teach_bar.label or self._rows.of_field)
        self.teach.setVisible(bool(offered))
        self._offer_tagging()

    def _offer_tagging(self) -> None:
        """Only the chosen model tags new recordings by itself."""
        session, indexes = self._session, self._rows.indexes
        chosen_id = session.tagger.entry.id if session.tagger.entry else 0
        used = [tag.meaning.models[0][0] for tag in predicted_tags(AllOf(self._rows.query.terms))]
        left = {each: len(indexes.ids) - indexes.unreadable - len(each.scores) for each in used}
        unfinished = (each for each in left if left[each] > 0 and each.model_id != chosen_id)
        self._unfinished = tagging = next(unfinished, None)
        self.tag_rest.setVisible(
            bool(tagging) and self._tagging not in session.context.jobs.shown()
        )
        if tagging:
            name = tagging.name.replace("&", "&&")
            self.tag_rest.setText(f"Tag the Other {left[tagging]:,} with {name}")

    def _tag_the_rest(self) -> None:
        if self._unfinished:
            self._tagging = self._session.searcher.tag_the_rest(self._unfinished)
            self._offer_tagging()

    def _begin_teaching(self) -> None:
        """The list stays if it may hold examples. An empty one gives way to all recordings."""
        self._asked = self.field.text()
        self.teach_bar.begin(self._rows.query.teachable)
        if not self._rows.ids:
            self.field.clear()
        self._explain()
