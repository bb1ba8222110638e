"""Holds what the window shares with its workspaces."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from tsp_core.session.player import Player
from tsp_core.session.session import Session
from tsp_core.session.worker import FRAMES_PER_SECOND
from tsp_studio.shell.compiler import Compiler
from tsp_studio.shell.operator_library import OperatorLibrary
from tsp_studio.shell.preferences import Preferences
from tsp_studio.shell.tasks import BackgroundTasks
from tsp_studio.shell.wording import file_name


class Source(NamedTuple):
    """A source offers the problem of a workspace to Compare."""

    session: Session
    # This makes a widget with `show_race`, `show_run` and `wants_population`, for a race.
    picture: Callable[["Services"], Any] | None


class Services:
    def __init__(self, window: QWidget) -> None:
        self._window = window
        self.compiler = Compiler(window)
        self.tasks = BackgroundTasks(window)
        self.preferences = Preferences()
        self.operators = OperatorLibrary(self.preferences, window)
        self.sources: dict[
            str, Source
        ] = {}  # by title, with the one that was shown last at the end

    def new_player(self) -> Player:
        """Make a player that waits for the compiler, and that the event loop polls."""
        player = Player(lambda job: self.compiler.prepare(job, urgent=True))
        timer = QTimer(self._window, timerType=Qt.TimerType.PreciseTimer)

        def poll() -> None:
            player.poll()
            if player.is_idle:
                timer.stop()
            elif timer.interval() != (interval := int(1000 * player.seconds_per_poll)):
                timer.setInterval(interval)

        timer.timeout.connect(poll)
        player.woke.connect(lambda: timer.start(1000 // FRAMES_PER_SECOND))
        return player

    def ask_open_path(self, title: str, filters: str) -> Path | None:
        folder = self.preferences.text("folder")
        name, _ = QFileDialog.getOpenFileName(self._window, title, folder, filters)
        return Path(name) if name else None

    def ask_save_path(self, title: str, stem: str, suffix: str) -> Path | None:
        """Ask for a path that ends with `suffix`, and that may be replaced if it exists."""
        proposal = Path(self.preferences.text("folder")) / f"{file_name(stem)}{suffix}"
        name, _ = QFileDialog.getSaveFileName(self._window, title, str(proposal), f"*{suffix}")
        if not name:
            return None
        path = Path(name)
        if path.suffix.lower() != suffix:
            path = path.with_name(path.name + suffix)
            if path.exists() and self.ask(f"Replace {path.name}?", "Replace") is None:
                return None
        self.preferences.set_text("folder", str(path.parent))
        return path

    def ask(self, question: str, *answers: str) -> str | None:
        """Return the answer chosen, or None for Cancel."""
        box = QMessageBox(QMessageBox.Icon.Question, "TSP Studio", "", parent=self._window)
        box.setTextFormat(box.textFormat().PlainText)
        box.setText(question)
        buttons = {answer: box.addButton(answer, box.ButtonRole.AcceptRole) for answer in answers}
        box.setEscapeButton(box.addButton(box.StandardButton.Cancel))
        box.exec()
        box.deleteLater()
        return next(
            (answer for answer, made in buttons.items() if made is box.clickedButton()), None
        )

    def shut_down(self) -> None:
        self.compiler.shut_down()
        self.tasks.shut_down()
