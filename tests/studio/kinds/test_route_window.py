import math
import weakref

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QLabel

from tests.support import SAMPLES, distance_table, held_karp
from tsp_core.kinds.tour.formats.reading import read_route
from tsp_core.session.file import File
from tsp_studio.shell.compiler import Compiler

LEFT, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
NO_KEY = Qt.KeyboardModifier.NoModifier


@pytest.fixture
def space(window):
    return window.spaces.get("Route")


@pytest.fixture
def villages(space):
    space.open_sample(SAMPLES / "Sixty villages.csv")
    return space


def drag(qtbot, space, start, end, modifier=NO_KEY):
    surface = space.canvas.viewport()
    qtbot.mousePress(surface, LEFT, modifier, start)
    for at in ((start + end) / 2, end):
        qtbot.mouseMove(surface, at)
    qtbot.mouseRelease(surface, LEFT, modifier, end)


def run_to_end(window, settle):
    window.menus.speed.nudge(100)
    window.menus.run.trigger()
    settle(window)


def test_clicked_cities_evolve_to_the_optimum(window, space, qtbot, settle):
    assert not window.menus.run.isEnabled()
    for x, y in np.random.default_rng(5).permutation(
        np.mgrid[50:600:40, 50:380:40].reshape(2, -1).T
    )[:14]:
        qtbot.mouseClick(space.canvas.viewport(), LEFT, pos=QPoint(x, y))
    run_to_end(window, settle)
    assert len(space.problem) == 14
    assert space.session.document.best.value == pytest.approx(
        held_karp(distance_table(space.problem.stops.points))
    )
    assert space.session.snapshot.history[0, 3] > space.session.document.best.value
    assert "14 cities" in window.status.text() and "no further improvement" in window.status.text()


def test_moving_selecting_removing_and_undoing(window, villages, qtbot):
    canvas, original = villages.canvas, villages.problem
    target = canvas.pixel_of(0) + QPoint(14, 14)
    drag(qtbot, villages, canvas.pixel_of(0), target)
    assert (canvas.pixel_of(0) - target).manhattanLength() <= 2
    drag(qtbot, villages, QPoint(40, 2), QPoint(300, canvas.height() - 2), SHIFT)
    chosen = len(canvas.selection)
    assert 5 < chosen == len(villages.stops.table.selectionModel().selectedRows()) < 55
    qtbot.keyClick(canvas, Qt.Key.Key_Delete)
    assert len(villages.problem) == villages.stops.model.rowCount() == 60 - chosen
    window.menus.undo.trigger()
    window.menus.undo.trigger()
    assert villages.problem is original
    window.menus.redo.trigger()
    assert not np.array_equal(villages.problem.stops.points, original.stops.points)


def test_panning_moves_the_view_and_fit_brings_it_back(villages, qtbot):
    villages.canvas.fit()
    before = villages.canvas.pixel_of(0)
    drag(qtbot, villages, QPoint(60, 3), QPoint(110, 33))
    assert (
        villages.canvas.pixel_of(0) - before == QPoint(50, 30)
        and not villages.session.file.is_modified
    )
    qtbot.keyClick(villages.canvas, Qt.Key.Key_0, Qt.KeyboardModifier.ControlModifier)
    assert villages.canvas.pixel_of(0) == before


def test_step_sliders_and_edits_act_on_the_same_run(window, villages, settle):
    for _ in range(3):
        window.menus.step.trigger()
    settle(window)
    seed = villages.session.snapshot.seed
    villages.tuning.primary.fields["population"].slider.setValue(50)
    villages.editor.add(np.array([[5.0, 5.0]]))
    settle(window)
    assert sorted(villages.canvas.route) == list(range(61))
    run_to_end(window, settle)
    marks = [
        (change.generation, change.description) for change in villages.session.snapshot.changes
    ]
    assert (marks, villages.session.snapshot.seed) == (
        [(2, "Population 16"), (2, "Add stop")],
        seed,
    )
    assert list(villages.session.snapshot.history[:, 0]) == list(
        range(villages.session.snapshot.generation + 1)
    )


def test_every_generation_is_drawn_at_watching_speed_until_paused(window, villages, qtbot, settle):
    seen = []
    villages.session.player.updated.connect(lambda snapshot: seen.append(snapshot.generation))
    villages.session.choose_pace(50)
    window.menus.run.trigger()
    qtbot.waitUntil(lambda: 8 in seen, timeout=180_000)
    window.menus.pause.trigger()
    settle(window)
    assert sorted(set(seen)) == list(range(max(seen) + 1))
    assert window.status.text().endswith("paused")


def test_a_worse_run_does_not_lose_the_best_result(window, villages, qtbot, settle):
    run_to_end(window, settle)
    shortest = villages.session.document.best.value
    qtbot.mouseClick(villages.tuning.presets.buttons["Textbook"], LEFT)
    assert {"crossover_rate", "mutation_rate", "crossover"} < set(villages.tuning.primary.fields)
    run_to_end(window, settle)
    assert (
        villages.session.snapshot.generation == 500
        and villages.session.document.best.value > shortest
    )
    qtbot.mouseClick(villages.result.record, LEFT)
    assert villages.problem.length(villages.canvas.route) == pytest.approx(shortest)


def test_the_lower_bound_proves_a_route_optimal(window, space, qtbot, settle):
    space.open_sample(SAMPLES / "Eight cities.csv")
    run_to_end(window, settle)
    qtbot.waitUntil(lambda: "Optimal" in space.result.details.text(), timeout=180_000)
    space.editor.add(np.array([[90.0, 90.0]]))
    assert space.progress.curve.bound is None


def test_large_inputs_default_to_fastest(space):
    space.generate("Clusters", 2000)
    assert (space.session.document.preset, space.session.pace) == ("Fastest", math.inf)
    space.generate("Circle", 20)
    assert space.session.document.preset == "Watch"


def test_every_export_is_written(window, space, settle, save_to):
    space.open_sample(SAMPLES / "Round the world.csv")
    run_to_end(window, settle)
    entries = space.export_menu.actions()[1 : -len(space.sharing.actions)]
    for entry in filter(lambda each: each.isVisible(), entries):
        entry.trigger()
        settle(window)
    assert all(
        save_to(suffix).stat().st_size > 100 for suffix in space.session.document.kind.exports
    )
    route = read_route(save_to(".tour"), space.problem)
    assert space.problem.length(route) == pytest.approx(space.session.document.best.value)
    assert len(Image.open(save_to(".png")).getcolors(100_000)) > 10
    assert "Part 1 of 3: Anchorage → " in QGuiApplication.clipboard().text()
    window.documents.open(save_to(".tour"))
    settle(window)
    assert "the same as ours" in space.banner.message.text()


def test_right_click_sets_the_ends_and_legs_can_be_locked(window, villages, settle):
    editor, canvas = villages.editor, villages.canvas
    for stop, entry in ((7, editor.start_action), (9, editor.end_action)):
        at = canvas.pixel_of(stop)
        QApplication.sendEvent(
            canvas.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, at)
        )
        assert editor.context_menu.isVisible()
        entry.trigger()
        editor.context_menu.hide()
    editor.select(np.array([7, 9]))
    editor.lock_action.trigger()
    assert (
        "no way to visit" in villages.banner.message.text()
        and not villages.problem.constraints.locked
    )
    editor.select(np.array([7, 30]))
    editor.lock_action.trigger()
    run_to_end(window, settle)
    assert list(canvas.route[[0, 1, -1]]) == [7, 30, 9]


def test_the_table_edits_stops_and_shows_text_as_text(window, space, settle):
    space.open_sample(SAMPLES / "European capitals.csv")
    model = space.stops.model
    for column, text in ((0, "<b>Home</b>"), (1, "50°30'N"), (2, "north")):
        model.setData(model.index(0, column), text)
        settle(window)
    assert space.problem.stops.points[0].tolist() == [4.9, 50.5]
    assert '"north" is not an angle' in space.banner.message.text()
    assert "&lt;b&gt;Home" in model.data(model.index(0, 0), Qt.ItemDataRole.ToolTipRole)
    showing = [label for label in window.findChildren(QLabel) if "<b>Home" in label.text()]
    assert showing and all(label.textFormat() == Qt.TextFormat.PlainText for label in showing)


def test_clicking_the_map_adds_a_stop_there(space, qtbot):
    space.open_sample(SAMPLES / "European capitals.csv")
    canvas, find = space.canvas, space.problem.stops.find
    between = (canvas.pixel_of(find("Paris")) + canvas.pixel_of(find("Madrid"))) / 2
    qtbot.mouseClick(canvas.viewport(), LEFT, pos=between)
    assert space.problem.stops.points[-1] == pytest.approx([-0.9, 44.7], abs=0.3)


def test_a_run_waits_for_the_compiling_process(window, villages, qtbot, settle, monkeypatch):
    monkeypatch.setattr(Compiler, "is_ready", lambda self, job: job in self._tried)
    window.menus.step.trigger()
    assert "compiled" in window.status.text() and "Compiling" in window.activity.text()
    settle(window)
    assert villages.session.snapshot.generation == 0 and "compiled" not in window.status.text()


def test_the_visiting_order_is_listed_with_its_legs(window, space, settle):
    space.open_sample(SAMPLES / "Eight cities.csv")
    run_to_end(window, settle)
    model, names = space.stops.order.model, space.problem.stops.names
    rows = [[model.index(row, column).data() for column in (0, 1)] for row in range(9)]
    visits = [*space.canvas.route, space.canvas.route[0]]
    assert [name for name, _ in rows] == [f"{n}. {names[s]}" for n, s in enumerate(visits, 1)]
    assert sum(float(leg or 0) for _, leg in rows) == pytest.approx(179.993, abs=0.3)


@pytest.mark.parametrize("is_reopened", [False, True])
def test_another_unit_converts_the_result_and_the_curve(window, space, settle, is_reopened):
    space.open_sample(SAMPLES / "European capitals.csv")
    run_to_end(window, settle)
    in_km = space.session.snapshot
    if is_reopened:
        space.session.open_project(space.session.document.project(), File())
    space.editor.set_unit("mi")
    settle(window)
    assert space.session.document.best.value == pytest.approx(in_km.best.value / 1.609344)
    assert space.session.snapshot.history[:, 3] == pytest.approx(in_km.history[:, 3] / 1.609344)


def test_tab_goes_down_a_panel_and_space_presses_the_focused_button(window, villages, qtbot):
    tuning, visited = villages.tuning, []
    tuning.primary.fields["population"].box.setFocus()
    while window.focusWidget() is not tuning.more and len(visited) < 9:
        qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
        visited.append(window.focusWidget().accessibleName())
    assert visited == ["Population", *["Children per pair"] * 2, *["Mutation rate"] * 2, ""]
    qtbot.keyClick(window.windowHandle(), Qt.Key.Key_Space)
    assert tuning.more.isChecked() and not villages.session.is_playing
    villages.canvas.setFocus()
    qtbot.keyClick(window.windowHandle(), Qt.Key.Key_Space)
    assert villages.session.is_playing


def test_a_dropped_run_is_freed_without_the_collector(window, villages, settle):
    run_to_end(window, settle)
    timeline = weakref.ref(villages.session.player._worker.timeline)
    run = weakref.ref(timeline().run)
    window._collector.timer.stop()
    villages.session.player.shut_down()
    run_to_end(window, settle)
    assert timeline() is None and run() is None


def test_a_preset_chosen_right_after_an_edit_shows_no_stale_length(window, villages, settle):
    run_to_end(window, settle)
    villages.editor.add(np.array([[5000.0, 5000.0]]))
    villages.session.choose_preset("Fastest")
    assert villages.result.figure.text() == "–" and not villages.export_menu.isEnabled()


def test_a_tour_without_its_cities_gets_a_message(window, settle, write):
    window.documents.open(write("TOUR_SECTION\n1\n2\n3\n-1\n", "three.tour"))
    settle(window)
    assert any(
        "but not its cities" in each.text()
        for each in window.spaces.get("Route").banner.findChildren(QLabel)
    )
