import json

import numpy as np
import pypdf
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt
from PySide6.QtGui import QDropEvent

from tests.core.kinds.fleet.test_plans import DAY, SOLOMON
from tests.support import SAMPLES

LEFT = Qt.MouseButton.LeftButton


def run(window, settle, preset="Fastest"):
    window.space.session.choose_preset(preset)
    window.space.session.choose_pace(float("inf"))
    window.menus.run.trigger()
    settle(window)
    return window.space.result_on_display()


@pytest.fixture
def space(window, settle):
    window.space.open_sample(SAMPLES / "Helsinki deliveries.csv")
    settle(window)
    return window.space


def test_from_a_table_to_a_sheet_for_each_driver(window, settle, write, save_to):
    space = window.space
    window.documents.open(write(DAY))
    settle(window)
    offer = space.importer.offer
    assert offer.roles.roles()["hours"] == "Hours" and offer.depot.currentText() == "Depot"
    offer.count.setValue(2)
    offer.capacity.setValue(10)
    offer.roles.choices["service"].set_value(None)
    space.importer.dialog.import_button.click()
    assert (
        run(window, settle, "Watch").routes[1] == [0, 2] and not space.problem.orders.services.any()
    )
    assert space.plan_list.topLevelItem(1).text(0).startswith("Vehicle 2 · 2 stops")
    space.exports.export_pdf()
    settle(window)
    pages = [
        " ".join(page.extract_text().split()) for page in pypdf.PdfReader(save_to(".pdf")).pages
    ]
    assert "Vehicle 1" in pages[0] and any(
        "Vehicle 2" in page and "13:00" in page for page in pages
    )


def test_unused_columns_are_named_and_vehicles_are_one_click_away(window, settle, write, qtbot):
    space = window.space
    window.documents.open(write(DAY), False)
    settle(window)
    assert 'does not use "Parcels"' in space.banner.message.text()
    space.banner.offers["Plan vehicles"].click()
    qtbot.keyClicks(space.vehicles.capacity, "5")
    assert [each.name for each in run(window, settle).unserved] == ["Cy"]
    assert '"Cy"' in space.result.fault.text() and space.canvas.marks()[3][0] == "Not served"
    assert "carry its load of 6" in space.plan_list.topLevelItem(0).child(0).text(0)
    space.vehicles.count.setValue(0)
    assert len(run(window, settle).order) == 4 and not space.timeline.isVisible()
    window.menus.undo.trigger()
    assert space.problem.fleet.vehicles[0].capacity == 5


def test_dragging_a_stop_to_another_van_ties_it(window, space, settle, qtbot):
    plan, timeline = run(window, settle), space.timeline
    assert len(plan.routes) == 3 and not plan.unserved
    own, stop = plan.rounds[0], plan.routes[0][0]
    at = QPoint(round(timeline.x_of(own.starts[1] + 1)), round(timeline.band_of(0).center().y()))
    qtbot.mousePress(timeline, LEFT, pos=at)
    qtbot.mouseRelease(timeline, LEFT, pos=timeline.band_of(2).center().toPoint())
    settle(window)
    assert stop in run(window, settle).routes[2]
    listing = space.plan_list
    listing.dragged, target = stop, listing.visualItemRect(listing.topLevelItem(1)).center()
    data, move = QMimeData(), Qt.DropAction.MoveAction
    listing.dropEvent(QDropEvent(QPointF(target), move, data, LEFT, Qt.KeyboardModifier.NoModifier))
    settle(window)
    assert stop in run(window, settle).routes[1]


def test_each_vehicle_is_edited_in_a_table(window, space, settle):
    space.vehicles.details.click()
    dialog = space.vehicles.dialog
    dialog.table.item(0, 4).setText("late")
    dialog.accept()
    assert 'Vehicle 1, column "shift"' in dialog.error.text()
    for column, text in ((0, "Ann"), (2, "Customer 3"), (3, "no return"), (4, "8:15-11:00")):
        dialog.table.item(0, column).setText(text)
    dialog.accept()
    ann = run(window, settle).rounds[0]
    assert ann.name == "Ann" and ann.visits[0] == 3 and ann.starts[0] >= 495 and ann.finish <= 660
    space.vehicles.details.click()
    before = space.problem
    space.vehicles.dialog.accept()
    assert space.problem is before


@pytest.mark.parametrize("preset", ["Watch", "Textbook", "Fastest"])
def test_edits_rewinding_birth_and_projects(window, space, settle, save_to, open_window, preset):
    session = space.session
    session.choose_preset(preset)
    space.inspector.show_population(True)
    for step in range(9):
        if step == 3:
            space.editor.select(np.array([5]))
            space.editor.remove()
        session.step()
        settle(window)
    assert session.snapshot.generation == 8 and len(session.snapshot.best.candidate) == 23
    assert space.inspector.panel.population.pictures.edges.layers
    space.inspector.panel.setCurrentWidget(space.inspector.panel.birth)
    settle(window)
    assert preset == "Fastest" or len(space.inspector.panel.birth.stages) == 4
    window.documents.save()
    settle(window)
    other = open_window()
    other.documents.open(save_to(".tspstudio"))
    settle(other)
    for each in (window, other):
        each.space.look_at(2)
        settle(each)
    assert other.space.result_on_display().routes == space.result_on_display().routes
    assert len(other.space.problem) == 24


def test_a_benchmark_file_opens_and_can_be_raced(window, settle, write, save_to):
    window.documents.open(write(SOLOMON))
    settle(window)
    assert run(window, settle).length == pytest.approx(16.8)
    window.space.exports.export(".sol")
    settle(window)
    assert save_to(".sol").read_text().endswith("Cost 16.8\n")
    window.spaces.switch_to("Compare")
    window.menus.step.trigger()
    settle(window)
    assert not window.space.banner.isVisible()


def test_the_command_line(command, write):
    options = "--vehicles", 2, "--capacity", 10, "--shift", "08:00-17:00", "--speed", 30
    found = json.loads(command("solve", write(DAY), *options, "--json").out)
    assert (
        found["routes"][1]["stops"][1].items() >= {"index": 2, "name": "Bo", "arrival": 780}.items()
    )
    assert found["routes"][1]["vehicle"] == 2 and found["unserved"] == [] and "route" not in found
    assert "13:00 Bo → " in command("solve", write(DAY), *options).out
    assert "Parcels" in command("solve", write(DAY)).err
    race = "--algorithm", "memetic", "--algorithm", "ga", "--runs", 2, "--generations", 2
    assert "4 of 4 runs" in command("compare", write(DAY), *options, *race, "--threads", 1).out
