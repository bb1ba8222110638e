"""Starts the window."""

import gc
import os
import signal
import sys
from pathlib import Path

from tsp_core.errors import InputError


def launch(file: Path | None, run: bool) -> int:
    has_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    if sys.platform == "linux" and not has_display:
        raise InputError(
            "There is no display for the window. Without one, use: tsp-studio solve FILE"
        )
    try:
        from PySide6.QtGui import QIcon
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise InputError(f"Qt cannot start ({error}). The README lists what it needs.") from error
    from tsp_studio import resources
    from tsp_studio.theme import theme
    from tsp_studio.window import MainWindow

    app = QApplication(["tsp-studio"])
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(resources.FOLDER / "icon.svg")))
    app.styleHints().colorSchemeChanged.connect(theme.follow_system)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # autosave keeps the work
    sys.setswitchinterval(0.0005)  # the window and the search wait less for each other's turn
    window = MainWindow()
    window.show()
    gc.freeze()  # or each full collection would walk Qt and numba, and stall the window
    if file is not None:
        window.documents.open(file, preview=False, then=window.menus.run.trigger if run else None)
    return app.exec()
