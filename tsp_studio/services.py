"""What the window shares with its workspaces."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from tsp_studio.chores import Chores
from tsp_studio.compiler import Compiler
from tsp_studio.preferences import Preferences


class Services:
    def __init__(self, window: QWidget) -> None:
        self._window = window
        self.compiler = Compiler(window)
        self.chores = Chores(window)
        self.preferences = Preferences()

    def ask_open_path(self, title: str, filters: str) -> Path | None:
        folder = self.preferences.text("folder")
        name, _ = QFileDialog.getOpenFileName(self._window, title, folder, filters)
        return Path(name) if name else None

    def ask_save_path(self, title: str, stem: str, suffix: str) -> Path | None:
        """A path that ends with `suffix`, and that the user has agreed to replace if it exists."""
        stem = "".join(letter for letter in stem if letter.isalnum() or letter in " -_")[:80]
        proposal = Path(self.preferences.text("folder")) / f"{stem}{suffix}"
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
        """The answer chosen, or None for Cancel."""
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
        self.chores.shut_down()
