import json
import shlex

import numpy as np
import pytest
from PIL import Image
from PySide6.QtGui import QGuiApplication

from tests.studio.kinds.test_route_window import run_to_end
from tests.support import SAMPLES
from tsp_core.engine.run import Run
from tsp_core.kinds.tour.diversity import edge_diversity
from tsp_studio.shell.lessons import all_lessons


@pytest.fixture
def finished(window, settle):
    window.spaces.get("Route").open_sample(SAMPLES / "Sixty villages.csv")
    run_to_end(window, settle)
    return window.spaces.get("Route")


def test_rewinding_shows_the_past_and_branches(window, finished, settle):
    first, curve = finished.session.snapshot, finished.progress.curve
    curve.scrubbed.emit(5)
    settle(window)
    assert finished.problem.length(finished.canvas.route) == pytest.approx(first.history[5, 3])
    assert (
        "looking back" in window.status.text()
        and finished.session.work.document.project().last_run.generation == first.generation
    )
    finished.tuning.primary.fields["children"].box.setValue(3)
    run_to_end(window, settle)
    second = finished.session.snapshot
    assert (
        np.array_equal(second.history[:6, 3], first.history[:6, 3])
        and second.history[9, 4] != first.history[9, 4]
    )
    assert np.array_equal(curve.old_futures[0], first.history) and second.changes[0].generation == 5


def test_a_saved_run_resumes_in_another_window(window, open_window, settle, save_to):
    window.spaces.get("Route").open_sample(SAMPLES / "Sixty villages.csv")
    for _ in range(4):
        window.spaces.get("Route").session.step()
    settle(window)
    window.documents.save()
    run_to_end(window, settle)
    other = open_window()
    other.documents.open(save_to(".tspstudio"))
    settle(other)
    run_to_end(other, settle)
    assert np.array_equal(
        other.spaces.get("Route").session.snapshot.history[:, 2:],
        window.spaces.get("Route").session.snapshot.history[:, 2:],
    )


def test_the_inside_costs_nothing_until_it_is_opened(window, finished, settle):
    assert finished.session.snapshot.population is None and finished.inspector.panel is None
    finished.inspector.action.trigger()
    finished.look_at(3)
    panel = finished.inspector.panel
    panel.setCurrentWidget(panel.birth)
    settle(window)
    settle(window)
    assert panel.population.diversities[3] > 0.5 and panel.birth.title.text() == "1 of 5: Parents"


def test_an_animation_is_exported_or_cancelled(window, finished, settle, save_to, qtbot):
    finished.sharing.export_animation()
    finished.sharing.dialog.canceled.emit()
    settle(window)
    assert not save_to(".gif").exists() and finished.session.display.generation is None
    finished.sharing.export_animation()
    qtbot.waitUntil(save_to(".gif").exists, timeout=60_000)
    assert Image.open(save_to(".gif")).n_frames > 20


@pytest.mark.parametrize("number", [2, 4])
def test_copied_commands_and_python_repeat_the_result(window, settle, command, number):
    lesson = all_lessons()[number]
    window.documents.open_lesson(lesson)
    space = window.space
    space.session.file.source = SAMPLES / "Eight cities.csv"
    run_to_end(window, settle)
    space.sharing.actions[1].trigger()
    result = json.loads(command(*shlex.split(QGuiApplication.clipboard().text())[1:], "--json").out)
    assert result.get("length", result.get("value")) == pytest.approx(
        space.session.document.best.value
    )
    space.session.file.source = None
    space.sharing.actions[2].trigger()
    exec(QGuiApplication.clipboard().text(), names := {})
    assert np.array_equal(names["result"].history[:, 2:], space.session.snapshot.history[:, 2:])


def runs_of(window, number):
    lesson, results = all_lessons()[number - 1], []
    for config in lesson.configs.values():
        run = Run(
            window.spaces.for_kind(lesson.source["kind"]).lesson_problem(lesson),
            config.algorithm,
            config.settings,
            config.limits,
            config.seed,
        )
        run.finish()
        results.append(run.snapshot(with_population=True))
    return results


def test_lessons_show_what_they_claim(window):
    (bits,), (crossing, mutating), (cities,) = (
        runs_of(window, 1),
        runs_of(window, 2),
        runs_of(window, 3),
    )
    assert bits.bits.shape == (4, 5) and bits.history[0, 3] < bits.history[-1, 3] == 961
    assert (
        crossing.history[0, 3] < 40 == crossing.history[-1, 3]
        and crossing.generation < mutating.generation / 2
    )
    assert cities.history[0, 3] > cities.best.value == pytest.approx(179.993, abs=1e-3)
    greedy, cured = runs_of(window, 4)
    lost, kept = (edge_diversity(run.problem, run.population) for run in (greedy, cured))
    assert lost < 0.01 < kept and cured.best.value < greedy.best.value / 2
    climbing, *others = runs_of(window, 5)
    assert climbing.best.value > 0.9 and [run.best.value for run in others] == pytest.approx(
        [0, 0], abs=1e-6
    )
    penalty, feasible = runs_of(window, 6)
    assert np.median(penalty.population) > 9.5 and np.median(feasible.population) == pytest.approx(
        1, abs=0.05
    )


def test_an_early_collapse_gets_a_hint(window, settle):
    window.documents.open_lesson(all_lessons()[3])
    window.space.session.pause()
    for _ in range(25):
        window.space.session.step()
        settle(window)
    assert "Try more mutation" in window.space.inspector.panel.population.hint.text()


def test_opening_the_inside_while_looking_back_shows_that_population(window, finished, settle):
    finished.look_at(2)
    settle(window)
    finished.inspector.action.trigger()
    settle(window)
    assert list(finished.inspector.panel.population.diversities) == [2]
