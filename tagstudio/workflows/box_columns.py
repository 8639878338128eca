"""Add, fill in, rename and delete a person's own annotation columns."""

import re
from collections.abc import Iterable

from tagstudio.calls.editing import is_measured
from tagstudio.calls.measure import TITLES
from tagstudio.errors import SettingError
from tagstudio.formats.annotations.own import BOOKKEEPING
from tagstudio.formats.annotations.raven import CHANNEL_MIX
from tagstudio.formats.annotations.titles import NAMES, is_score_title, spellings, title_key
from tagstudio.project import box_columns, keys
from tagstudio.project.store import Project

_RESERVED = {
    *(key for role, names in NAMES.items() for key in spellings(role, names)),
    *map(title_key, (*TITLES, *BOOKKEEPING, "Selection", "View", CHANNEL_MIX, "Whole file")),
    *("guess", "fileoffset", "fileoffsets", "lowhz", "highhz"),
}
_RAVENS_PLACES = re.compile(r"(begin|end)(file|path|date|clock|hour|sample).*")


def is_annotation(title: str) -> bool:
    """Whether an imported column holds what someone typed, and not what a program worked out."""
    return not (is_measured(title) or _is_reserved(title))


def add_column(project: Project, collection_id: int, title: str) -> str:
    """Show an empty column in every recording of the collection. Returns its title."""
    own = project.recall(key := keys.own_columns(collection_id))
    project.remember(key, (*own, title := _checked(title, own)))
    return title


def fill_column(project: Project, box_ids: Iterable[int], title: str, text: str) -> None:
    box_columns.set_cells(project, box_ids, title, " ".join(text.split()))


def rename_column(project: Project, collection_id: int, old: str, new: str) -> None:
    own = project.recall(key := keys.own_columns(collection_id))
    new = _checked(new, (title for title in own if title != old))
    if new != old and box_columns.is_used(project, collection_id, new):
        raise SettingError(f"Some boxes have a column “{new}” already.")
    box_columns.rename_column(project, collection_id, old, new)
    project.remember(key, tuple(new if title == old else title for title in own))


def delete_column(project: Project, collection_id: int, title: str) -> None:
    box_columns.rename_column(project, collection_id, title, None)
    own = project.recall(key := keys.own_columns(collection_id))
    project.remember(key, tuple(other for other in own if other != title))


def _is_reserved(title: str) -> bool:
    key = title_key(title)
    return key in _RESERVED or bool(_RAVENS_PLACES.fullmatch(key)) or is_score_title(title)


def _checked(title: str, taken: Iterable[str]) -> str:
    """The title tidied, if a table that is exported with it will import as it was."""
    title = " ".join(title.split())
    if not title_key(title):
        raise SettingError("A column's title needs a letter or a digit.")
    if title_key(title) in map(title_key, taken):
        raise SettingError(f"There is a column “{title}” already.")
    if _is_reserved(title):
        raise SettingError(
            f"“{title}” has a meaning of its own in annotation files, and would be misread on "
            "import. Choose another title, such as Call type, Quality or Notes."
        )
    return title
