"""Homework in the window: own operators, exercises, earlier runs and lessons."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog

from tests.studio.kinds.test_route_window import run_to_end
from tests.support import CYCLE_CROSSOVER, SAMPLES
from tsp_core.engine.config import RunConfig
from tsp_core.engine.stopping import Limits
from tsp_studio.shell.lessons import all_lessons


@pytest.fixture
def space(window):
    window.spaces.get("Route").open_sample(SAMPLES / "Sixty villages.csv")
    return window.space


@pytest.fixture
def page(space, save_to):
    space.session.choose_preset("Textbook")
    box = space.tuning.primary.fields["crossover"].box
    box.setCurrentText("Write your own…")
    box.activated.emit(box.currentIndex())
    return space.inspector.panel.operator


def test_cycle_crossover_is_written_watched_and_judged(window, space, page, settle, qtbot):
    page.code.setPlainText(CYCLE_CROSSOVER)
    qtbot.keyClick(page.code, "s", Qt.KeyboardModifier.ControlModifier)
    settle(window)
    assert space.tuning.primary.fields["crossover"].box.currentText() == "cycle (out.py)"
    space.inspector.show_birth(1)
    settle(window)
    stage = space.inspector.panel.birth.stages[1]
    assert "cycle" in stage.text and "new" not in stage.strips[2].origins
    page.compare.click()
    qtbot.waitUntil(lambda: "Replay it" in window.space.banner.offers, timeout=170_000)
    found = window.space.findings.comparison
    assert [each.label for each in found.summary] == [
        "ga crossover=out.py:cycle",
        "ga crossover=pmx",
    ]
    values = [run.value for run in found.runs if "pmx" in run.label]
    assert (found.summary[1].mean, found.summary[1].deviation) == pytest.approx(
        (np.mean(values), np.std(values, ddof=1))
    )
    assert window.space.findings.verdict.text() == found.verdict and not found.summary[0].failed


def test_a_fault_marks_its_line_and_a_saved_file_is_reloaded(
    window, space, page, settle, save_to, qtbot
):
    page.code.setPlainText("def crossover(a, b, rng):\n    pass\n    return c")
    page.save.click()
    settle(window)
    assert (
        "NameError" in page.message.text()
        and page.code.extraSelections()[0].cursor.blockNumber() == 2
    )
    save_to(".new").write_text("def crossover(a, b, rng):\n    return b")
    save_to(".new").replace(save_to(".py"))
    qtbot.waitUntil(lambda: "return b" in page.code.toPlainText())
    space.session.edit_config(RunConfig("ga", space.session.document.config.settings, Limits(3)))
    run_to_end(window, settle)
    assert space.session.snapshot.generation == 3


def test_unsaved_code_is_not_lost_unasked(window, page, monkeypatch, qtbot):
    page.code.setPlainText("if True:")
    page.code.moveCursor(page.code.textCursor().MoveOperation.End)
    qtbot.keyClick(page.code, Qt.Key.Key_Return)
    monkeypatch.setattr(window.services, "ask", lambda *_: None)
    page.show_role("mutation")
    assert page.code.toPlainText() == "if True:\n    " and not window.close()


@pytest.mark.parametrize("role", ["crossover", "mutation", "selection"])
@pytest.mark.parametrize(
    ("example", "preset"), [("N-queens", "Watch"), ("Knapsack", "Fastest"), ("Ackley", "Watch")]
)
def test_every_template_works_as_it_is(window, settle, save_to, example, preset, role):
    window.spaces.switch_to("Function")
    space = window.space
    space.open_example(example)
    space.session.choose_preset(preset)
    space.inspector.write_operator(role)
    space.inspector.panel.operator.save.click()
    settle(window)
    assert space.session.snapshot.generation == 1 and space.session.snapshot.settings.scripts


def test_the_last_three_runs_stay_until_an_edit(window, space, settle):
    for config in [RunConfig("lk", {}, Limits(2))] + [
        RunConfig("ga", {"population": size}, Limits(5)) for size in (10, 20, 30)
    ]:
        space.session.edit_config(config)
        run_to_end(window, settle)
    labels = [label for label, _ in space.progress.curve.earlier]
    assert labels == ["Lin-Kernighan", "Population 10", "Population 20"]
    space.session.reset()
    assert [len(rows) for _, rows in space.progress.curve.earlier] == [6] * 3
    space.progress.repaint()
    space.session.edit(space.problem.with_stops(space.problem.stops.only(np.arange(50))), "Remove")
    assert space.progress.curve.earlier == []


def test_best_of_ten_leads_with_its_best_run_and_shows_its_terms(window, space, qtbot):
    space.session.edit_config(RunConfig("ga", {"population": 12}, Limits(4)))
    window.spaces.switch_to("Compare")
    compare = window.space
    compare.best_of_ten()
    qtbot.waitUntil(lambda: "Replay it" in compare.banner.offers, timeout=170_000)
    best = compare.findings.comparison.best_run
    assert compare.findings.verdict.text().startswith(
        f"The best of 10 runs reached {best.value:,.7g}, with seed {best.seed}."
    )
    assert [each.label for each in compare.contenders.configurations] == ["ga population=12"]
    assert compare.terms.terms.limits == Limits(4)
    compare.contenders.rows[0].form.fields["elites"].box.setValue(3)
    assert compare.contenders.configurations[0].settings == {"population": 12, "elites": 3}


def test_an_exercise_takes_a_table_and_a_size_and_knows_its_optimum(window, settle, write):
    window.spaces.switch_to("Function")
    space = window.space
    for name, text, optimum in (
        ("Knapsack", "item,weight,value\nA,10,60\nB,20,100\nC,30,120\ncapacity,50,", "220"),
        ("Flow shop", "job,M1,M2\nA,3,6\nB,5,2\nC,1,2\nD,6,6\nE,7,5", "24"),
        ("N-queens", "", "0"),
    ):
        space.open_example(name)
        window.documents.open(write(text)) if text else space.exercise.count.setValue(6)
        settle(window)
        run_to_end(window, settle)
        space.picture.repaint()
        assert (space.result.figure.text(), space.result.details.text()) == (
            optimum,
            "This is the optimum.",
        )
    assert len(space.problem.variables) == 6 and not space.picture.landscape.isVisible()


def test_a_typed_population_is_shown(window, settle):
    window.spaces.switch_to("Function")
    space = window.space
    space.open_example("x² on 0..31")
    space.session.choose_preset("Textbook")
    space.begin_with(["01101", "11000", "01000", "10011"])
    settle(window)
    assert space.session.snapshot.population.ravel().tolist() == [13, 24, 8, 19]
    space.open_example("Ackley")
    assert space.session.document.settings.first_population is None


def test_a_picture_becomes_cities_on_which_ants_lay_pheromone(
    window, space, settle, tmp_path, save_to, monkeypatch
):
    Image.radial_gradient("L").save(tmp_path / "ball.jpg")
    monkeypatch.setattr(QInputDialog, "getInt", lambda *_: (90, True))
    window.documents.open(tmp_path / "ball.jpg")
    settle(window)
    space.session.edit_config(RunConfig("aco", limits=Limits(20)))
    run_to_end(window, settle)
    space.canvas.repaint()
    assert len(space.problem) == 90 and space.pheromone.markings["legs"].max() == 89
    space.exports.ask_for_paper()
    space.exports.paper = space.exports.paper.changed({"page": "a3"})
    space.exports.dialog.accept()
    settle(window)
    assert '"420.000mm"' in save_to(".svg").read_text()


@pytest.mark.parametrize("lesson", all_lessons(), ids=lambda lesson: lesson.title)
def test_each_step_of_a_lesson_points_at_something_on_display(window, settle, lesson):
    window.documents.open_lesson(lesson)
    space = window.space
    for step in lesson.steps:
        space.session.choose_pace(1e9)
        settle(window)
        settle(window)
        assert step.text in space.lesson_banner.message.text() and space.tutor.watched.isVisible()
        if step.watch == "birth":
            birth = space.inspector.panel.birth
            assert birth.title.text().startswith(f"{step.stage + 1} of")
            assert "mapping" not in birth.text.text() and "as it was" not in birth.text.text()
            assert "PMX maps" not in step.text or "→" in birth.text.text()
        [*space.lesson_banner.offers.values()][-1].click()
    assert space.lesson_banner.isHidden()


def test_larger_text_is_kept_and_still_fits(window, open_window, qtbot):
    usual = window.status.fontMetrics().height()
    window.menus.large_text.trigger()
    try:
        qtbot.waitUntil(lambda: window.status.fontMetrics().height() > 1.2 * usual)
        assert (
            window.minimumSizeHint().width() <= 1280 and open_window().menus.large_text.isChecked()
        )
    finally:
        window.menus.large_text.trigger()


def test_an_operator_is_not_compared_on_another_workspaces_problem(window, space, settle):
    window.spaces.switch_to("Function")
    function = window.space
    function.open_example("Ackley")
    function.inspector.write_operator("selection")
    assert function.inspector.panel.operator.compare.isEnabled()
    function.open_example("ZDT1")
    settle(window)
    assert not function.inspector.panel.operator.compare.isEnabled()
