"""Shares a run: as a curve, an animation, a command, or Python."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMenu, QProgressDialog, QWidget

from tsp_core.engine import repeating
from tsp_core.engine.history import COLUMNS
from tsp_core.session.session import Session
from tsp_core.tables.writing import csv_text
from tsp_studio.shell.exporter import Exporter
from tsp_studio.shell.plots.plot import picture_of
from tsp_studio.shell.widgets import Banner, action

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
    def __init__(
        self, session: Session, exporter: Exporter, banner: Banner, scene: QWidget, curve: QWidget
    ) -> None:
        """An animation shows the `scene`, and a picture of the curve shows the `curve`."""
        super().__init__(scene)
        self._session, self._exporter, self._banner = session, exporter, banner
        self._scene, self._curve = scene, curve
        self.dialog: QProgressDialog | None = None
        self._path = Path()
        self._generations: list[int] = []
        self._frames: list[QImage] = []
        session.display.arrived.connect(self._note_frame)
        self.actions = [
            action(self, "Animation (.gif)…", self.export_animation),
            action(self, "Copy as command", lambda: self._copy(repeating.as_command)),
            action(self, "Copy as Python", lambda: self._copy(repeating.as_python)),
        ]

    def add_to(self, menu: QMenu) -> None:
        curves = [
            action(self, "Curve as a spreadsheet (.csv)…", self._export_history),
            action(self, "Curve as a picture (.png)…", self._export_curve),
        ]
        for group in (curves, self.actions):
            menu.addSeparator()
            menu.addActions(group)

    def _export_history(self) -> None:
        if (run := self._session.snapshot) is not None:
            self._exporter.export("curve", ".csv", lambda: csv_text(COLUMNS, run.history.tolist()))

    def _export_curve(self) -> None:
        self._exporter.export_picture("curve", self._curve)

    def _copy(self, spell: Callable[[Any, Path | None], str | None]) -> None:
        file, run = self._session.file, self._session.display.present.snapshot
        if run is None or run.best is None:
            return
        is_saved = file.path is not None and not file.is_modified
        holder = file.path if is_saved else file.source if file.is_plain else None
        text = spell(run, holder) if repeating.is_repeatable(run) else None
        if text is not None:
            self._banner.tell("Copied. It repeats this run from its seed.")
        elif is_saved:
            text = repeating.command_line(["tsp-studio", str(file.path)])
            self._banner.tell(
                "A seed cannot repeat this run, but its project can. Copied the command"
                " that opens it."
            )
        else:
            self._banner.tell(
                "It takes a project file to repeat this run. Save the project, then copy again."
            )
            return
        QGuiApplication.clipboard().setText(text)

    def export_animation(self) -> None:
        session = self._session
        session.pause()
        session.display.return_to_present()
        if (
            session.snapshot is None
            or session.snapshot.generation < 1
            or not session.has_timeline()
        ):
            self._banner.tell("Run it first: the animation replays a run.")
        elif path := self._exporter.ask_path("run", ".gif"):
            last = session.snapshot.generation  # more frames early, where most happens
            shares = np.linspace(0, 1, min(last + 1, _MOST_FRAMES)) ** (
                1 if last < _MOST_FRAMES else 1.6
            )
            self._path, self._frames = path, []
            self._generations = np.unique(np.rint(shares * last)).astype(int).tolist()
            self.dialog = QProgressDialog(
                "Replaying the run…", "Cancel", 0, len(self._generations) + 1, self._scene
            )
            self.dialog.setWindowModality(Qt.WindowModality.WindowModal)
            self.dialog.canceled.connect(self._end)
            self.dialog.show()
            session.look_at(0)

    def _note_frame(self) -> None:
        if self.dialog is not None:
            QTimer.singleShot(15, self, self._take_frame)

    def _take_frame(self) -> None:
        if self.dialog is None:
            return
        self._frames.append(picture_of(self._scene, scale=1))
        if len(self._frames) < len(self._generations):
            self.dialog.setValue(len(self._frames))
            if self.dialog is not None:  # that call handles events, Cancel among them
                self._session.look_at(self._generations[len(self._frames)])
            return
        frames = self._frames
        self._exporter.write(self._path, lambda: gif_of(frames))
        self._end()

    def _end(self) -> None:
        dialog, self.dialog, self._frames = self.dialog, None, []
        if dialog is not None:
            dialog.hide()
            dialog.deleteLater()
        self._session.display.return_to_present()
