import json

import pytest

from tests.support import SAMPLES
from tsp_core.engine.config import RunConfig
from tsp_core.engine.stopping import Limits
from tsp_studio.compare import workspace as compare

VILLAGES = SAMPLES / "Sixty villages.csv"


@pytest.fixture
def space(window, qtbot):
    window.spaces.get("Route").open_sample(VILLAGES)
    window.spaces.switch_to("Compare")
    window.space.terms.edit("unit", "generations")
    window.space.terms.edit("budget", 12)
    qtbot.waitUntil(window.menus.run.isEnabled)
    return window.space


def test_a_race_gives_each_lane_the_same_budget(window, space, qtbot):
    window.menus.run.trigger()
    qtbot.waitUntil(lambda: space.race.is_over and not space.is_playing, timeout=170_000)
    assert [lane.snapshot.generation for lane in space.race.lanes] == [12, 12]
    assert list(space.race.plot.bands) == ["eax", "annealing"]
    assert sorted(space.race.lanes[1].picture.route) == list(range(60))


def test_an_experiment_is_exported_and_a_run_replayed(window, space, qtbot, settle, save_to):
    space.contenders.rows[0].sweep.setText("population=4,30 children=1,9 first_tours=random")
    space.contenders.rows[1].algorithm.set_value("")
    space.terms.set_mode("Experiment")
    window.menus.run.trigger()
    qtbot.waitUntil(lambda: "Replay it" in space.banner.offers, timeout=170_000)
    assert (
        "is better than" in space.findings.verdict.text() and space.findings.heat.draw is not None
    )
    for page in range(space.findings.tabs.count()):
        space.findings.tabs.setCurrentIndex(page)
        space.findings.repaint()
    space.export_menu.actions()[0].trigger()
    space.findings.runs.activated.emit(space.findings.runs.model().index(5, 0))
    window.menus.speed.nudge(100)
    settle(window)
    assert window.space.session.document.best.value == pytest.approx(
        space.findings.comparison.runs[5].value
    )
    assert "<svg" in save_to(".html").read_text()


def test_compare_command(command):
    flags = ["--algorithm", "ga", "--algorithm", "lk", "--runs", 3, "--generations", 2, "--seed", 5]
    result = json.loads(command("compare", VILLAGES, *flags, "--json").out)
    assert [(run["algorithm"], run["seed"]) for run in result["runs"][:3]] == [
        ("ga", 5),
        ("lk", 5),
        ("ga", 6),
    ]
    assert {"value", "seconds"} < set(result["runs"][0]) and len(result["summary"]) == 2
    assert "no setting" in command("compare", VILLAGES, "--algorithm", "ga size=3", status=2).err


def test_a_replay_leaves_no_target_or_seed_for_the_next_problem(window, settle):
    space = window.spaces.get("Route")
    space.open_sample(VILLAGES)
    space.problem_sent.emit(
        space.problem, RunConfig("annealing", limits=Limits(3, target=1e9), seed=5)
    )
    settle(window)
    space.open_sample(SAMPLES / "Eight cities.csv")
    assert (space.tuning.config.limits, space.tuning.config.seed) == (Limits(), None)


def test_results_count_as_kept_only_once_they_are_written(
    window, space, qtbot, settle, monkeypatch, tmp_path
):
    questions = []
    monkeypatch.setattr(compare, "_WORTH_ASKING_SECONDS", 0)
    monkeypatch.setattr(window.services, "ask", lambda question, *_: questions.append(question))
    space.terms.set_mode("Experiment")
    space.terms.edit("runs", 2)
    space.play()
    qtbot.waitUntil(lambda: "Replay it" in space.banner.offers, timeout=170_000)
    qtbot.waitUntil(lambda: not space.is_playing)
    for folder, is_kept in ((tmp_path / "missing", False), (tmp_path, True)):
        monkeypatch.setattr(window.services, "ask_save_path", lambda *_, to=folder: to / "out.html")
        space.export_menu.actions()[0].trigger()
        settle(window)
        assert space.may_discard() == is_kept
    assert len(questions) == 1
