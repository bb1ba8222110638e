"""Writes exports in the background, and says so in the banner."""

import threading
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from tsp_core.session.session import Session
from tsp_core.tables.files import write_whole
from tsp_studio.shell.plots.plot import picture_of, png_of
from tsp_studio.shell.services import Services
from tsp_studio.shell.tasks import describe_failure
from tsp_studio.shell.widgets import Banner


class Exporter:
    def __init__(self, services: Services, banner: Banner, session: Session | None) -> None:
        self._services, self._banner, self._session = services, banner, session

    def ask_path(self, stem: str, suffix: str) -> Path | None:
        """Ask where to export. The name of the work comes before `stem` in the proposal."""
        name = self._session.work.name if self._session else ""
        return self._services.ask_save_path("Export", f"{name} {stem}".strip(), suffix)

    def export(self, stem: str, suffix: str, content: Callable[[], str | bytes]) -> None:
        if path := self.ask_path(stem, suffix):
            self.write(path, content)

    def export_picture(self, stem: str, widget: QWidget) -> None:
        image = picture_of(widget)
        self.export(stem, ".png", lambda: png_of(image))

    def write(
        self, path: Path, content: Callable[[], str | bytes], then: Callable[[], None] | None = None
    ) -> None:
        cancelled, sessions = threading.Event(), self._services.sources.values()
        inputs = [each.session.file.source for each in sessions]

        def job() -> None:
            made = content()
            if not cancelled.is_set():
                write_whole(path, made, inputs)

        def written(_: None) -> None:
            self._banner.tell(f"Exported to {path}")
            if then is not None:
                then()

        def fail(error: BaseException) -> None:
            self._banner.fail(describe_failure(error))

        self._services.tasks.start(f"Writing {path.name}", job, written, fail, cancelled)
