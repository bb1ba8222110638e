"""Shares a run: as a curve, an animation, a command, or Python."""

import io
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QProgressDialog

from tsp_core.formats.spreadsheet import history_csv
from tsp_core.insight import recipes
from tsp_studio.views.plot import picture_of
from tsp_studio.widgets import action

if TYPE_CHECKING:
    from tsp_studio.workspaces.search import SearchWorkspace

_MOST_FRAMES = 60
_FRAME_MS, _LAST_FRAME_MS = 110, 2000


def gif_of(frames: list[QImage]) -> bytes:
    from PIL import Image

    images = [
        Image.frombytes(
            "RGB", frame.size().toTuple(), bytes(frame.constBits()), "raw", "BGRX"
        ).quantize(96, dither=Image.Dither.NONE)
        for frame in frames
    ]
    file, durations = io.BytesIO(), [_FRAME_MS] * (len(images) - 1) + [_LAST_FRAME_MS]
    images[0].save(file, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0)
    return file.getvalue()


class Sharing(QObject):
    def __init__(self, space: "SearchWorkspace[Any]") -> None:
        super().__init__(space)
        self._space = space
        self.dialog: QProgressDialog | None = None
        self._path = Path()
        self._generations: list[int] = []
        self._frames: list[QImage] = []
        space.rewinder.arrived.connect(self._note_frame)
        self.actions = [
            action(self, "Animation (.gif)…", self.export_animation),
            action(self, "Copy as command", lambda: self._copy(recipes.as_command)),
            action(self, "Copy as Python", lambda: self._copy(recipes.as_python)),
        ]
        curves = [
            action(self, "Curve as a spreadsheet (.csv)…", self._export_history),
            action(self, "Curve as a picture (.png)…", self._export_curve),
        ]
        for group in (curves, self.actions):
            space.export_menu.addSeparator()
            space.export_menu.addActions(group)

    def _export_history(self) -> None:
        if (run := self._space.snapshot) is not None:
            self._space.export(
                f"{self._space.name} curve", ".csv", lambda: history_csv(run.history)
            )

    def _export_curve(self) -> None:
        self._space.export_picture(f"{self._space.name} curve", self._space.progress)

    def _copy(self, spell: Callable[[Any, Path | None], str | None]) -> None:
        space, run = self._space, self._space.rewinder.present
        if run is None or run.best is None:
            return
        is_saved = space.path is not None and not space.is_modified
        file = None if space.edits.done or space.edits.undone else space.source
        text = spell(run, space.path if is_saved else file) if recipes.is_repeatable(run) else None
        if text is not None:
            space.banner.tell("Copied. It repeats this run from its seed.")
        elif is_saved:
            text = f"tsp-studio {shlex.quote(str(space.path))}"
            space.banner.tell(
                "A seed cannot repeat this run, but its project can. Copied the command"
                " that opens it."
            )
        else:
            space.banner.tell(
                "It takes a project file to repeat this run. Save the project, then copy again."
            )
            return
        QGuiApplication.clipboard().setText(text)

    def export_animation(self) -> None:
        space = self._space
        space.pause()
        space.rewinder.return_to_present()
        if space.snapshot is None or not space.player.has_run or space.snapshot.generation < 1:
            space.banner.tell("Run it first: the animation replays a run.")
        elif path := space.services.ask_save_path("Export", f"{space.name} run", ".gif"):
            last = space.snapshot.generation  # more frames early, where most happens
            shares = np.linspace(0, 1, min(last + 1, _MOST_FRAMES)) ** (
                1 if last < _MOST_FRAMES else 1.6
            )
            self._path, self._frames = path, []
            self._generations = np.unique(np.rint(shares * last)).astype(int).tolist()
            self.dialog = QProgressDialog(
                "Replaying the run…", "Cancel", 0, len(self._generations) + 1, space
            )
            self.dialog.setWindowModality(Qt.WindowModality.WindowModal)
            self.dialog.canceled.connect(self._end)
            self.dialog.show()
            space.rewinder.look_at(0)

    def _note_frame(self) -> None:
        if self.dialog is not None:
            QTimer.singleShot(15, self, self._take_frame)

    def _take_frame(self) -> None:
        if self.dialog is None:
            return
        self._frames.append(picture_of(self._space.centre, scale=1))
        if len(self._frames) < len(self._generations):
            self.dialog.setValue(len(self._frames))
            if self.dialog is not None:  # that call handles events, Cancel among them
                self._space.rewinder.look_at(self._generations[len(self._frames)])
            return
        frames = self._frames
        self._space.write(self._path, lambda: gif_of(frames))
        self._end()

    def _end(self) -> None:
        dialog, self.dialog, self._frames = self.dialog, None, []
        if dialog is not None:
            dialog.hide()
            dialog.deleteLater()
        self._space.rewinder.return_to_present()
