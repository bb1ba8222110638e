"""Starts the window."""

import gc
import os
import signal
import sys
from pathlib import Path
from typing import Any

from tsp_core.errors import InputError


def new_application() -> Any:
    has_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    if sys.platform == "linux" and not has_display:
        raise InputError("There is no display for the window. Try: tsp-studio solve FILE")
    try:
        from PySide6.QtGui import QIcon
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise InputError(f"Qt cannot start ({error}). The README lists what it needs.") from error
    from tsp_studio.shell import resources
    from tsp_studio.shell.theme import theme

    app = QApplication(["tsp-studio"])
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(resources.FOLDER / "icon.svg")))
    app.styleHints().colorSchemeChanged.connect(theme.follow_system)
    sys.setswitchinterval(0.0005)  # the window and the search wait less for each other's turn
    return app


def launch(files: list[Path], run: bool) -> int:
    gc.disable()  # imports make many objects and no garbage; the window collects on a timer
    app = new_application()
    from tsp_studio.kinds import WORKSPACES
    from tsp_studio.shell.window import MainWindow

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # autosave keeps the work
    window = MainWindow(WORKSPACES)
    window.show()
    gc.freeze()  # or each full collection would walk Qt and numba, and stall the window
    if files:
        window.documents.open_together(files, False, window.menus.run.trigger if run else None)
    return app.exec()
