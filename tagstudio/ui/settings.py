"""Settings that belong to no project: preferences, and the paths of recent projects."""

from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Self

from PySide6.QtCore import QSettings

from tagstudio.files import data_folder
from tagstudio.project.schema import PROJECT_SUFFIX

_MOST_RECENT = 8


def user_settings() -> QSettings:
    return QSettings(str(data_folder() / "settings.ini"), QSettings.Format.IniFormat)


@dataclass(frozen=True)
class Preferences:
    appearance: str = "system"
    loudspeaker: str = ""
    """Empty for the system's"""
    tag_new_audio: bool = True
    """Whether the window picks a starter model for audio that has none"""

    @classmethod
    def load(cls) -> Self:
        stored = user_settings()
        values: dict[str, Any] = {
            field.name: stored.value(field.name, field.default, type(field.default))
            for field in fields(cls)
        }
        return cls(**values)

    def save(self) -> None:
        stored = user_settings()
        for name, value in asdict(self).items():
            stored.setValue(name, value)


def default_project() -> Path:
    return data_folder() / f"My library{PROJECT_SUFFIX}"


def demo_project() -> Path:
    return data_folder() / "demo" / f"Demo (synthetic audio){PROJECT_SUFFIX}"


def is_demo(project: Path) -> bool:
    return project.resolve() == demo_project().resolve()


def own_project() -> Path:
    """The last one that was open, other than the demo."""
    return next((path for path in recent_projects() if not is_demo(path)), default_project())


def recent_projects() -> list[Path]:
    text = str(user_settings().value("recent", ""))
    return [Path(line) for line in text.splitlines() if Path(line).is_file()]


def remember_project(path: Path) -> None:
    recent = [path, *(other for other in recent_projects() if other != path)]
    user_settings().setValue("recent", "\n".join(map(str, recent[:_MOST_RECENT])))
