"""The library's saved searches: queries under names. They hold for every collection."""

from tagstudio.errors import SettingError
from tagstudio.project.database import readable
from tagstudio.project.store import Project


def saved_queries(project: Project) -> dict[str, str]:
    """Each query by its name, in alphabetical order."""
    return dict(project.query("SELECT name, query FROM saved_queries ORDER BY name COLLATE NOCASE"))


def save_query(project: Project, name: str, query: str) -> None:
    """This replaces any search of that name."""
    with project.editing("Save Search") as db:
        db.execute(
            "INSERT INTO saved_queries VALUES (?, ?)"
            " ON CONFLICT DO UPDATE SET query = excluded.query",
            (_checked(name), readable(query.strip())),
        )


def rename_query(project: Project, old: str, new: str) -> None:
    with project.editing("Rename Search"):
        known, new = saved_queries(project), _checked(new)
        if old not in known:
            raise SettingError(f"There is no saved search “{old}”.")
        if new != old and new in known:
            raise SettingError(f"There is a saved search “{new}” already. Choose another name.")
        delete_query(project, old)
        save_query(project, new, known[old])


def delete_query(project: Project, name: str) -> None:
    with project.editing("Delete Search") as db:
        db.execute("DELETE FROM saved_queries WHERE name = ?", (name,))


def _checked(name: str) -> str:
    if not name.strip():
        raise SettingError("A saved search needs a name.")
    return readable(" ".join(name.split()))
