import gc
import threading

import pytest

from tsp_studio.cli import main
from tsp_studio.kinds import WORKSPACES
from tsp_studio.shell.compiler import Compiler
from tsp_studio.shell.window import MainWindow


@pytest.fixture
def open_window(qtbot, monkeypatch):
    """Makes windows whose runs compile in this process, and checks that no thread outlives them."""
    monkeypatch.setattr(Compiler, "is_ready", lambda self, job: True)
    threads, windows = set(threading.enumerate()), []

    def open_window():
        window = MainWindow(WORKSPACES)
        window.resize(1280, 720)
        windows.append(window)
        with qtbot.waitExposed(window):
            window.show()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        return window

    yield open_window
    for window in windows:
        window.shut_down()
        window.hide()
        window.deleteLater()
    qtbot.wait(1)
    gc.collect()
    gc.enable()
    leaked = [t.name for t in set(threading.enumerate()) - threads if t.name.startswith("tsp-")]
    assert not leaked


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture
def settle(qtbot):
    """Waits until a window has no file to read or write, and no run under way."""

    def settle(window):
        def is_quiet():
            players = [
                space.session.player
                for space in window.spaces.by_title.values()
                if hasattr(space, "session")
            ]
            return not window.services.tasks.pending and all(player.is_idle for player in players)

        qtbot.wait(1)
        qtbot.waitUntil(is_quiet, timeout=180_000)

    return settle


@pytest.fixture
def save_to(window, monkeypatch, tmp_path):
    """Answers every save dialog with a file in a scratch folder."""
    monkeypatch.setattr(
        window.services, "ask_save_path", lambda title, stem, suffix: tmp_path / f"out{suffix}"
    )
    return lambda suffix: tmp_path / f"out{suffix}"


@pytest.fixture
def command(capsys):
    """Runs the command line, and returns what it printed."""

    def command(*arguments, status=0):
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        output = capsys.readouterr()
        assert ending.value.code == status, output.err
        return output

    return command
