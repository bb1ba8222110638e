"""RANDOM_ACTIONS and RANDOM_SEED make a longer or another walk. `pytest -s` prints each action."""

import os
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication, QInputDialog

from tests.studio.random_user import ANSWERS, RandomUser
from tsp_studio.shell import tasks as tasks
from tsp_studio.shell.search import SearchWorkspace
from tsp_studio.shell.services import Services

ACTIONS = int(os.environ.get("RANDOM_ACTIONS", 400))
SEED = int(os.environ.get("RANDOM_SEED", 0))
ACTIONS_PER_WINDOW = 250


def check_what_is_shown(window):
    if (route := window.spaces.get("Route").canvas.route) is not None:
        assert sorted(route) == list(range(len(window.spaces.get("Route").problem)))
    for space in window.spaces.by_title.values():
        if not isinstance(space, SearchWorkspace) or space.session.document.best is None:
            continue
        problem = space.session.snapshot.problem
        assert problem.is_same_task(space.problem) or not space.session.player.is_idle
        if problem.kind != "fit":
            truth = problem.score(space.session.document.best.candidate[np.newaxis])[0]
            assert space.session.document.best.scores[:2] == pytest.approx(truth[:2], nan_ok=True)


@pytest.mark.timeout(300 + ACTIONS / 2)
def test_no_order_of_actions_breaks_the_window(open_window, settle, qtbot, monkeypatch, tmp_path):
    user, faults = RandomUser(SEED, tmp_path), []
    rng = user.rng
    monkeypatch.setattr(tasks, "traceback", SimpleNamespace(print_exception=faults.append))
    monkeypatch.setattr(sys, "excepthook", lambda _, error, __: faults.append(error))
    monkeypatch.setattr(Services, "ask", lambda _, question, *answers: rng.choice([*answers, None]))
    monkeypatch.setattr(Services, "ask_open_path", lambda *words: user.some_file(words[-1]))
    monkeypatch.setattr(Services, "ask_save_path", lambda *words: tmp_path / f"out{words[-1]}")
    counts = [1, 2, 3, 5, 9, 40, 120, 400]
    monkeypatch.setattr(QInputDialog, "getInt", lambda *_: (rng.choice(counts), True))
    monkeypatch.setattr(QInputDialog, "getItem", lambda *words, **_: (rng.choice(words[3]), True))
    for name in ("getText", "getMultiLineText"):
        monkeypatch.setattr(QInputDialog, name, lambda *_, **__: (rng.choice(ANSWERS), True))
    user.window = open_window()
    for number in range(1, ACTIONS + 1):
        began = time.perf_counter()
        done = user.act()
        QApplication.processEvents()
        print(number, user.window.space.title, done, f"({time.perf_counter() - began:.2f} s)")
        qtbot.wait(rng.choice([1, 1, 15]))
        if faults:
            raise faults[0]
        check_what_is_shown(user.window)
        is_due = number % ACTIONS_PER_WINDOW == 0 and not QApplication.activeModalWidget()
        if is_due and user.window.close():
            user.window = open_window()
    if dialog := QApplication.activeModalWidget():
        dialog.close()
    for space in user.window.spaces.by_title.values():
        space.controls.pause()
    settle(user.window)
    check_what_is_shown(user.window)
    assert not faults
