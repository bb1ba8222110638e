"""The hand-over between the window and the thread of a run, in the orders that are rare."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import QObject

from tsp_core.problems.callables import BatchFunction
from tsp_core.problems.function import FunctionProblem, Objective
from tsp_core.problems.variables import Variable
from tsp_core.run import Run
from tsp_studio.compiler import Compiler
from tsp_studio.player import Player


@pytest.fixture
def player(qtbot, monkeypatch):
    monkeypatch.setattr(Compiler, "is_ready", lambda self, job: True)
    owner = QObject()
    player = Player(Compiler(owner), owner)
    player.seen = []
    player.updated.connect(player.seen.append)
    yield player
    player.shut_down()


def slow_run():
    def objective(x):
        threading.Event().wait(0.02)
        return float(np.sum(np.square(x)))

    problem = FunctionProblem((Variable("x", -5, 5),), (Objective(BatchFunction(objective)),))
    return Run(problem, "de", {"population": 30}, seed=1)


def rest(player, qtbot):
    qtbot.waitUntil(lambda: player.is_idle, timeout=60_000)


def test_an_answer_has_come_once_the_player_is_idle(player, qtbot):
    player.load(slow_run())
    answers = []
    for number in range(30):
        player.ask(lambda timeline, number=number: number, answers.append)
        rest(player, qtbot)
        assert answers[-1:] == [number]


def test_a_command_posted_during_another_does_not_cut_later_generations_short(player, qtbot):
    player.load(slow_run())
    player.post(lambda run: player._worker.post(lambda run: None, urgent=True))
    player.step()
    rest(player, qtbot)
    assert (player.seen[-1].generation, player.seen[-1].evaluations) == (0, 30)


def test_a_pause_inside_a_generation_rests_although_a_command_waits(player, qtbot):
    player.load(slow_run())
    done = []
    player.play()
    qtbot.waitUntil(lambda: bool(player.seen), timeout=60_000)
    player.pause()
    player.post(done.append)
    rest(player, qtbot)
    for _ in range(2):
        player.step()
    rest(player, qtbot)
    assert len(done) == 1


def test_a_failure_has_been_told_once_the_player_is_idle(player, qtbot):
    player.load(slow_run())
    errors = []
    player.failed.connect(errors.append)
    player.post(lambda run: 1 / 0)
    rest(player, qtbot)
    assert [type(error) for error in errors] == [ZeroDivisionError] and not player.has_run
