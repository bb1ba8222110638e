"""Stores what the window remembers from one launch to the next."""

import os
from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings

_MOST_RECENT_FILES = 10


def state_folder() -> Path:
    return Path(os.environ.get("TSP_STUDIO_STATE") or platformdirs.user_state_dir("tsp-studio"))


class Preferences:
    def __init__(self) -> None:
        self._store = QSettings(str(state_folder() / "preferences.ini"), QSettings.Format.IniFormat)

    def text(self, key: str, default: str = "") -> str:
        value = self._store.value(key)
        return value if isinstance(value, str) else default

    def set_text(self, key: str, value: str) -> None:
        self._store.setValue(key, value)

    @property
    def recent_files(self) -> list[Path]:
        return [Path(line) for line in self.text("recent").split("\n") if line]

    def remember_file(self, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *self.recent_files])
        self.set_text("recent", "\n".join(map(str, list(paths)[:_MOST_RECENT_FILES])))
        self.set_text("folder", str(path.absolute().parent))
