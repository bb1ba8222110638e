import pytest

import tsp_core
from tests.studio.kinds.test_route_window import run_to_end
from tests.support import SAMPLES
from tsp_core.engine.config import RunConfig
from tsp_core.engine.stopping import Limits

VILLAGES = SAMPLES / "Sixty villages.csv"


@pytest.fixture
def space(window):
    space = window.spaces.get("Route")
    space.open_sample(VILLAGES)
    return space


def wait_for_proof(qtbot, space):
    qtbot.waitUntil(lambda: space.session.snapshot.stopped == "optimal", timeout=120_000)
    qtbot.waitUntil(lambda: not space.prover.is_busy)


def test_a_strong_search_is_proven_unasked(window, space, qtbot, settle):
    run_to_end(window, settle)
    wait_for_proof(qtbot, space)
    assert space.session.document.best.value == pytest.approx(tsp_core.solve(VILLAGES).length)
    assert space.bound.value == pytest.approx(space.session.document.best.value)
    assert not space.prover.button.isVisible()


def test_a_weak_route_stays_until_a_proof_is_asked_for(window, space, qtbot, settle):
    space.session.edit_config(RunConfig("ga", limits=Limits(generations=2)))
    run_to_end(window, settle)
    weak = space.session.document.best.value
    assert not space.prover.is_busy and space.prover.button.isVisible()
    space.prover.button.click()
    space.prover.button.click()
    qtbot.wait(50)
    assert not space.prover.is_busy and space.session.document.best.value == weak
    space.prover.button.click()
    wait_for_proof(qtbot, space)
    assert space.session.document.best.value == pytest.approx(tsp_core.solve(VILLAGES).length)
