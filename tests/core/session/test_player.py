"""The hand-over between the window and the thread of a run, in the orders that are rare."""

import threading

import numpy as np
import pytest

from tsp_core.engine.run import Run
from tsp_core.engine.variables import Variable
from tsp_core.kinds.function.callables import BatchFunction
from tsp_core.kinds.function.outputs import Objective
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_core.session.player import Player


@pytest.fixture
def player():
    player = Player()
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


def test_an_answer_has_come_once_the_player_is_idle(player):
    player.load(slow_run())
    answers = []
    for number in range(30):
        player.ask(lambda timeline, number=number: number, answers.append)
        player.wait()
        assert answers[-1:] == [number]


def test_a_command_posted_during_another_does_not_cut_later_generations_short(player):
    player.load(slow_run())
    player.post(lambda run: player._worker.post(lambda run: None, urgent=True))
    player.step()
    player.wait()
    assert (player.seen[-1].generation, player.seen[-1].evaluations) == (0, 30)


def test_a_pause_inside_a_generation_rests_although_a_command_waits(player):
    player.load(slow_run())
    done = []
    player.play()
    while not player.seen:
        player.poll()
    player.pause()
    player.post(done.append)
    player.wait()
    for _ in range(2):
        player.step()
    player.wait()
    assert len(done) == 1


def test_a_failure_has_been_told_once_the_player_is_idle(player):
    player.load(slow_run())
    errors = []
    player.failed.connect(errors.append)
    player.post(lambda run: 1 / 0)
    player.wait()
    assert [type(error) for error in errors] == [ZeroDivisionError] and not player.has_run
