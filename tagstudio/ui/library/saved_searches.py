"""The menu that saves, recalls, renames and deletes searches."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QLineEdit, QMenu, QWidget

from tagstudio.project.saved_queries import delete_query, rename_query, save_query, saved_queries
from tagstudio.ui.state.context import Context
from tagstudio.ui.widgets.basics import empty_menu
from tagstudio.ui.wording import tooltip


class SavedSearches(QMenu):
    def __init__(self, parent: QWidget, context: Context, field: QLineEdit) -> None:
        super().__init__("Saved Searches", parent)
        self._context, self._field = context, field
        self._renaming, self._deleting = QMenu("&Rename", self), QMenu("&Delete", self)
        self.setToolTipsVisible(True)
        self.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        saved = saved_queries(self._context.project)
        for menu in (self, self._renaming, self._deleting):
            empty_menu(menu)
        for name, query in saved.items():
            shown = name.replace("&", "&&")
            self.addAction(shown, partial(self._field.setText, query)).setToolTip(tooltip(query))
            self._renaming.addAction(shown, partial(self._rename, name))
            self._deleting.addAction(shown, partial(self._delete, name))
        self.addSeparator()
        self.addAction("&Save This Search…", self._save).setEnabled(
            bool(self._field.text().strip())
        )
        for menu in (self._renaming, self._deleting):
            self.addMenu(menu).setEnabled(bool(saved))

    def _save(self) -> None:
        context, query = self._context, self._field.text().strip()

        def save(name: str) -> None:
            before = saved_queries(context.project).get(name.strip(), query)
            if (
                context.edit("Save Search", lambda p: save_query(p, name, query))
                and before != query
            ):
                context.say(f"“{name}” was the search {before}. Undo brings that back.")

        self._ask_name("Save Search", query, save)

    def _rename(self, old: str) -> None:
        def rename(new: str) -> None:
            self._context.edit("Rename Search", lambda project: rename_query(project, old, new))

        self._ask_name("Rename Search", old, rename)

    def _delete(self, name: str) -> None:
        self._context.edit("Delete Search", lambda project: delete_query(project, name))

    def _ask_name(self, title: str, name: str, then: Callable[[str], None]) -> None:
        dialog = QInputDialog(self._field)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle(title)
        dialog.setLabelText("Name")
        dialog.setTextValue(name)
        dialog.textValueSelected.connect(then)
        dialog.open()
