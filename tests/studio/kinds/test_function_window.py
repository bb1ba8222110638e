import csv
import json
import sys

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from tests.studio.kinds.test_route_window import LEFT, run_to_end
from tsp_core.session.project import parse_project
from tsp_studio.shell.plots.plot import Layer


@pytest.fixture
def space(window):
    window.spaces.switch_to("Function")
    return window.space


def type_formula(qtbot, space, text, box=None):
    box = box or space.panel.rows[0].formula.box
    box.selectAll()
    qtbot.keyClicks(box, text)
    space.panel.finish_typing()


def test_typing_a_constrained_problem_and_exporting_it(window, space, qtbot, settle, save_to):
    type_formula(qtbot, space, "x^2 + * y")
    edit = space.panel.rows[0].formula
    assert "number or a variable" in edit.error.text() and not window.menus.run.isEnabled()
    assert edit.box.extraSelections()[0].cursor.selectedText() == "*"
    type_formula(qtbot, space, "x^2 + y^2")
    type_formula(qtbot, space, "x + y >= 3", space.panel.constraints.box)
    model = space.panel.variables.model
    model.setData(model.index(1, 3), "2")
    settle(window)
    assert space.session.document.preset == "Watch" and space.picture.landscape.terrain is not None
    run_to_end(window, settle)
    assert space.result.figure.text() == "5" and "y = 1" in space.result.details.text()
    assert len(space.picture.landscape.members) == 80
    space.export_menu.actions()[0].trigger()
    settle(window)
    (row,) = csv.DictReader(save_to(".csv").read_text("utf-8-sig").splitlines())
    assert float(row["x"]) == pytest.approx(2)


def test_editing_mid_run_rescores_and_carries_on(window, space, qtbot, settle):
    space.open_example("Himmelblau")
    for _ in range(4):
        space.session.step()
    settle(window)
    type_formula(qtbot, space, "100 + (x - 1)^2 + y^2 + z^2")
    settle(window)
    assert space.session.document.best.value > 100 and space.picture.parallel.isVisible()
    run_to_end(window, settle)
    assert (
        space.session.document.best.value == pytest.approx(100)
        and space.session.snapshot.changes[0].generation == 3
    )


def test_a_front_can_be_clicked_and_saved(window, space, qtbot, settle, save_to):
    space.open_example("Two-bar truss: volume and stress")
    run_to_end(window, settle)
    plot = space.picture.front
    plot.picked.emit(3)
    assert plot.isVisible() and "h = " in space.result.details.text() and plot.chosen == 3
    window.documents.save()
    settle(window)
    front = parse_project(save_to(".tspstudio").read_bytes()).last_run.front
    assert np.array_equal(front.candidates, space.session.snapshot.front.candidates)


def test_a_hanging_script_can_be_stopped_and_a_project_asks_first(
    window, space, qtbot, write, settle, save_to, monkeypatch
):
    source = """import time
calls = []
def cost(a, b):
    calls.append(a)
    time.sleep(999 * (len(calls) > 200))
    return a * a + b"""
    space.sources.use_script(write(source, "design.py"))
    space.patience_ms = 200
    space.session.choose_pace(500)
    space.session.play()
    qtbot.waitUntil(
        lambda: space.session.document.best is not None and "Stop it" in space.banner.offers,
        timeout=180_000,
    )
    space.banner.offers["Stop it"].click()
    assert (
        space.problem.names == ["a", "b"]
        and space.session.document.best is not None
        and not space.session.is_playing
    )
    window.documents.save()
    settle(window)
    space.session.trusted.clear()
    window.documents.open(save_to(".tspstudio"))
    settle(window)
    questions = []
    monkeypatch.setattr(window.services, "ask", lambda text, *_: questions.append(text))
    space.session.play()
    assert "design.py" in questions[0] and not space.session.player.has_run


def test_clicked_points_get_a_formula_that_goes_to_the_scratch(window, qtbot, settle, save_to):
    window.spaces.switch_to("Formula fit")
    space = window.space
    qtbot.wait(20)
    qtbot.mouseClick(space.data.viewport(), LEFT, Qt.KeyboardModifier.NoModifier, QPoint(150, 30))
    assert len(space.problem.target) == 1
    window.menus.undo.trigger()
    for x in range(-3, 4):
        space.add_point(x, x * x - 2)
    run_to_end(window, settle)
    assert space.text.text() == "y = x^2 - 2" and ("x", 0) in space.tree.labels
    window.documents.save()
    settle(window)
    assert parse_project(save_to(".tspstudio").read_bytes()).last_run.front is not None
    space.send_to_functions()
    run_to_end(window, settle)
    assert (
        window.space.title == "Function"
        and window.space.session.document.best.value == pytest.approx(-2)
    )


def test_optimize_command(command, write):
    flags = ["--var", "x=-5:5", "--var", "y=0:2*pi:1", "--json", "--seed", 1]
    result = json.loads(
        command("optimize", "-x^2 - y", "--maximize", "--subject-to", "x + y >= 2.4", *flags).out
    )
    assert result["x"] == {"x": pytest.approx(0.4), "y": 2} and result["value"] == pytest.approx(
        -2.16
    )
    assert (result["feasible"], result["violation"]) == (True, 0) and result["evaluations"] > 0
    front = json.loads(command("optimize", "x^2", "max: x + y", *flags).out)["front"]
    assert front[-1]["values"] == pytest.approx([25, 11]) and set(front[0]["x"]) == {"x", "y"}
    assert (
        "x3 = 1"
        in command("optimize", "sum((x[i] - 1)^2)", "--var", "x[1..3]=-2:2", "--seed", 1).out
    )
    assert "character 3" in command("optimize", "x+", "--var", "x=0:1", status=2).err
    script = write("def f(x):\n    print('noise')\n    return 1 / int(x[0] < 4.9) * x[0]", "own.py")
    failed = command("optimize", f"{script}:f", "--algorithm", "ga", "--maximize", *flags)
    assert 4.8 < json.loads(failed.out)["value"] < 4.9 and json.loads(failed.out)["failed"] > 0


def test_fit_command(command, write):
    table = write("t;s\n" + "".join(f"{t};{4.9 * t * t:.1f}\n".replace(".", ",") for t in range(9)))
    result = json.loads(command("fit", table, "--predict", "s", "--json", "--seed", 1).out)
    assert result["formula"] == "4.9*t**2" and result["rmse"] < 1e-9


def test_bounds_constants_and_names_as_an_engineer_types_them(window, space, qtbot, settle):
    type_formula(qtbot, space, "stress = F/d^2")
    space.panel.constraints.box.setPlainText("F = 50000\nstress >= 20")
    space.panel.read()
    model = space.panel.variables.model
    for column, text in ((1, "20"), (2, "100")):
        model.setData(model.index(0, column), text)
        settle(window)
    bounds = [(each.name, each.low, each.high) for each in space.problem.variables]
    assert bounds == [("d", 20, 100), ("F", 50000, 50000)]
    type_formula(qtbot, space, "F = 50000 - d", space.panel.constraints.box)
    assert space.problem.variables[1].low == -5


def test_another_python_function_keeps_the_bounds_and_constraints(space, qtbot, write):
    type_formula(qtbot, space, "w + h")
    type_formula(qtbot, space, "w*h >= 2", space.panel.constraints.box)
    before = space.problem
    space.sources.use_script(write("def cost(w, h):\n    return w", "model.py"))
    assert not space.problem.is_typed and space.problem.constraints == before.constraints


def test_a_time_limit_ends_a_call_that_hangs(command, write, tmp_path):
    text = "import time\nnaps = [600, 0]\ndef f(x):\n    time.sleep(naps.pop())\n    return 7"
    flags = ["--var", "x=0:1", "--var", "E=210", "--time", 2, "--json", "-o", tmp_path / "best.csv"]
    result = json.loads(command("optimize", f"{write(text, 'model.py')}:f", *flags).out)
    assert (result["stopped"], result["value"], result["x"]["E"]) == ("time", 7, 210)
    assert (tmp_path / "best.csv").exists()


def test_a_picked_point_does_not_outlast_its_front(window, space, settle):
    space.open_example("Three objectives (DTLZ2)")
    space.session.step()
    settle(window)
    space.picture.picked.emit(1)
    assert space.picture.chosen == 1
    space.open_example("ZDT1")
    space.session.set_modified()
    space.session.step()
    settle(window)
    space.picture.picked.emit(1)
    space.open_example("Three objectives (DTLZ2)")
    assert space.picture.chosen is None


def test_a_fault_in_a_picture_is_reported_and_the_window_lives(window, space, qtbot):
    Layer(space.picture.landscape.view, lambda *_: np.empty(0)[[1]])
    with qtbot.captureExceptions() as faults:
        window.grab()
    assert {kind for kind, *_ in faults} == {IndexError}
    window.hide()


def test_a_program_is_tuned_with_its_trials_on_show(
    window, space, qtbot, write, settle, save_to, open_window, monkeypatch
):
    text = "import sys, json\nlr, act = float(sys.argv[1]), sys.argv[2]\nassert lr < 0.1\n"
    path = write(text + "print(json.dumps({'miss': abs(lr - 0.01) + (act != 'b')}))", "sim.py")
    monkeypatch.setattr("tsp_studio.kinds.function.workspace.SLOW_SECONDS", 0)
    space.sources.use_command(f'"{sys.executable}" -S "{path}" {{lr}} {{act}}')
    model = space.panel.variables.model
    for line, column, text in ((0, 1, "1e-4"), (0, 2, "1"), (0, 3, "log"), (1, 1, "a, b")):
        model.setData(model.index(line, column), text)
        settle(window)
    type_formula(qtbot, space, "miss")
    space.calls.set_budget(20)
    space.session.play()
    settle(window)
    assert "act = b" in space.result.details.text() and "20 of 20 calls" in space.status()
    qtbot.waitUntil(lambda: space.picture.landscape.terrain is not None)
    space.picture.show_page("Parameters")
    assert len(space.picture.scatter.plots[1].dots) == 20
    space.picture.show_page("Trials")
    table = space.picture.table
    table.table.sortByColumn(1, Qt.SortOrder.AscendingOrder)
    assert table.model.cells(*table.model.rows[0])[1] == space.session.document.best.value
    assert "AssertionError" in table.model.index(19, 5).data()
    window.documents.save()
    settle(window)
    other, questions = open_window(), []
    other.documents.open(save_to(".tspstudio"))
    settle(other)
    monkeypatch.setattr(other.services, "ask", lambda text, *_: questions.append(text) or "Run it")
    other.space.calls.set_budget(24)
    other.space.session.play()
    settle(other)
    assert "runs the command" in questions[0] and other.space.problem.trials.count == 24
    other.space.calls.set_budget(None)
    other.space.session.play()
    qtbot.waitUntil(lambda: "How many may" in other.space.banner.message.text(), timeout=60_000)


def test_a_model_of_ones_own_gets_standard_errors_and_residuals(
    window, qtbot, settle, save_to, open_window
):
    window.spaces.switch_to("Formula fit")
    space = window.space
    space.open_example("Reaction rates")
    qtbot.keyClicks(space.panel.model, "a*exp(-b/T")
    space.session.play()
    assert '")" is missing' in space.panel.fault.text() and not space.session.is_playing
    qtbot.keyClicks(space.panel.model, ")")
    space.session.choose_pace(500)
    space.session.play()
    settle(window)
    assert "b = 6" in space.result.details.text() and "±" in space.result.details.text()
    assert 2 < abs(space.residuals.dots[:, 1]).max() < 8
    window.documents.save()
    settle(window)
    other = open_window()
    other.documents.open(save_to(".tspstudio"))
    settle(other)
    assert other.space.formula == space.formula
