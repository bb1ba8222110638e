import json
import threading

import numpy as np
import pypdf
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication, QKeySequence

from tests.street_maps import grid_town, lon_lat, stops_file
from tests.support import SAMPLES, brute_force
from tsp_core.roads.extract import Extract
from tsp_studio.shell.plots.plot import Pixels

LEFT = Qt.MouseButton.LeftButton
ROUND = """Customer,Address,Notes
Ann,1 Alder Street,side door
Bo,4 Blder Street,
Cy,2 Elder Street,<b>fragile</b>
Di,9 Clder Street,
Ed,1 Nowhere Lane,
Fay,7 Elder Street,
"""
PLACES = [(50, 10), (700, 10), (790, 300), (700, 790), (300, 790), (10, 500)]


@pytest.fixture
def space(window):
    return window.spaces.get("Route")


@pytest.fixture
def town(tmp_path):
    return grid_town().write(tmp_path / "town.osm")


def drop(window, settle, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    copy = Qt.DropAction.CopyAction
    window.dropEvent(QDropEvent(QPointF(), copy, data, LEFT, Qt.KeyboardModifier.NoModifier))
    settle(window)


def run(window, settle):
    window.space.session.choose_preset("Fastest")
    window.menus.run.trigger()
    settle(window)


def pixel_at(canvas, place):
    return QPointF(*Pixels(canvas.view).of(canvas.flatten(lon_lat(place)))[0]).toPoint()


@pytest.fixture
def planned(window, space, settle, town, tmp_path):
    window.documents.open_together([stops_file(tmp_path / "stops.csv", *PLACES), town], False)
    settle(window)
    run(window, settle)
    return space


@pytest.mark.parametrize("order", ["together", "addresses first", "map first"])
def test_from_dropped_addresses_to_a_printed_sheet(
    window, space, settle, qtbot, town, write, tmp_path, order
):
    table = write(ROUND)
    drops = {
        "together": [[table, town]],
        "addresses first": [[table], [town]],
        "map first": [[town], [table]],
    }
    for paths in drops[order]:
        drop(window, settle, *paths)
    dialog = space.importer.dialog
    groups = [dialog.tree.topLevelItem(each).text(0) for each in range(3)]
    assert groups == ["Doubtful (1)", "Not found (1)", "Found (4)"]
    assert dialog.import_button.text() == "Import without 2"
    assert dialog.choices[0].text().startswith("1.  Clder Street 7")
    dialog.choices[0].click()
    assert "Nowhere Lane" in dialog.question.text()
    dialog.canvas.fit()
    qtbot.mouseClick(dialog.canvas.viewport(), LEFT, pos=pixel_at(dialog.canvas, (400, 610)))
    assert dialog.points[4] == pytest.approx(lon_lat((400, 610))[0], abs=1e-4)
    dialog.import_button.click()
    settle(window)
    run(window, settle)
    assert len(space.problem) == 6 and space.result.heading.text() == "Quickest route"
    assert space.session.document.best.value == pytest.approx(brute_force(space.problem.matrix))
    space.exports.print_action.trigger()
    space.exports.dialog.printer().setOutputFileName(str(tmp_path / "printed.pdf"))
    space.exports.dialog.done(1)
    settle(window)
    text = " ".join(page.extract_text() for page in pypdf.PdfReader(tmp_path / "printed.pdf").pages)
    assert all(
        each in " ".join(text.split())
        for each in ("2 Elder Street", "<b>fragile</b>", "Back to Ann")
    )


def test_the_example_town_is_one_click_away(window, space, settle, save_to):
    next(each for each in space.invitation.buttons if "Helsinki" in each.text()).click()
    settle(window)
    assert space.canvas.backdrop.scenery is not None and space.travel.way.value() == "car"
    run(window, settle)
    by_car = space.session.document.best.value
    space.travel.way.chosen.emit("foot")
    settle(window)
    run(window, settle)
    assert space.session.document.best.value > 2 * by_car
    space.exports.export_pdf()
    settle(window)
    assert len(pypdf.PdfReader(save_to(".pdf")).pages[0].images) == 1
    space.exports.show_codes()
    space.exports.dialog.onward.click()
    assert space.exports.dialog.caption.text().startswith("Part 2 of 6")
    space.exports.dialog.accept()


def test_the_guide_names_the_area_of_the_stops(space):
    space.open_sample(SAMPLES / "European capitals.csv")
    space.travel.way.chosen.emit("car")
    assert "sw_lng=-" in space.travel.guide.links.text() and space.travel.way.value() == "straight"
    space.travel.guide.reject()


def test_a_new_stop_is_fitted_into_the_present_order(window, planned, qtbot, settle):
    planned.reorderer.move(1, 3)
    before = planned.canvas.route.tolist()
    qtbot.mouseDClick(planned.canvas.viewport(), LEFT, pos=pixel_at(planned.canvas, (410, 500)))
    qtbot.mouseRelease(planned.canvas.viewport(), LEFT, pos=pixel_at(planned.canvas, (410, 500)))
    planned.banner.offers["Fit in the changes"].click()
    options = [[*before[:at], 6, *before[at:]] for at in range(1, 7)]
    assert planned.canvas.route.tolist() == min(
        options, key=lambda o: planned.problem.length(np.array(o))
    )
    assert "placed 1 new or moved stop" in planned.banner.message.text()


def test_dragging_in_the_order_shows_its_cost_and_can_be_undone(window, planned, qtbot):
    order, best = planned.stops.order, planned.canvas.route.tolist()
    planned.stops.pages.setCurrentWidget(order)
    start, end = (QPoint(30, order.table.rowViewportPosition(each) + 5) for each in (1, 3))
    qtbot.mousePress(order.table.viewport(), LEFT, pos=start)
    qtbot.mouseMove(order.table.viewport(), end)
    assert order.hint.text().startswith("Here it adds") and planned.canvas.other_route is not None
    qtbot.mouseRelease(order.table.viewport(), LEFT, pos=end)
    moved = [best[each] for each in (0, 2, 3, 1, 4, 5)]
    assert planned.canvas.route.tolist() == moved and planned.result.heading.text() == "Your order"
    planned.reorderer.reverse_action.trigger()
    assert planned.canvas.route.tolist() == [0, *moved[:0:-1]]
    for expected in (moved, best):
        window.menus.undo.trigger()
        assert planned.canvas.route.tolist() == expected


def test_the_table_edits_searches_sorts_copies_and_skips(window, space, settle, qtbot, write):
    window.documents.open(
        write(
            "name,x,y,Parcels,Notes\nÅsa,0,0,10,\nBo,5,0,9,back door\nCy,5,5,100,\nDi,0,7,,Door 2\n"
        ),
        False,
    )
    settle(window)
    panel, model = space.stops, space.stops.model

    def names():
        return [model.index(line, 0).data() for line in range(model.rowCount())]

    panel.table.sortByColumn(3, Qt.SortOrder.AscendingOrder)
    assert names() == ["Bo", "Åsa", "Cy", "Di"] and space.problem.stops.names[0] == "Åsa"
    model.setData(model.index(1, 4), "door code 12")
    qtbot.waitUntil(lambda: space.problem.stops.columns["Notes"][0] == "door code 12")
    panel.search.setText("DOOR")
    assert names() == ["Bo", "Åsa", "Di"]
    qtbot.keySequence(panel.table, QKeySequence.StandardKey.Copy)
    assert QGuiApplication.clipboard().text().splitlines()[2] == "Åsa\t0.0\t0.0\t10\tdoor code 12"
    panel.table.selectRow(0)
    space.editor.skip_action.trigger()
    assert space.problem.stops.names == ["Åsa", "Cy", "Di"] and names() == ["Bo", "Åsa", "Di"]
    space.editor.skip_action.trigger()
    assert space.problem.stops.names == ["Åsa", "Bo", "Cy", "Di"]


def test_a_project_opens_when_its_map_is_gone(window, planned, settle, save_to, town, open_window):
    window.documents.save()
    settle(window)
    town.rename(moved := town.with_name("elsewhere.osm"))
    other = open_window()
    other.documents.open(save_to(".tspstudio"))
    settle(other)
    space = other.space
    assert space.result.figure.text() == planned.result.figure.text()
    assert "moved or changed" in space.banner.message.text()
    ways, unknown = space.canvas.ways.lines(
        space.problem.roads, [*space.canvas.itineraries.values()]
    )
    assert len(ways[0]) > 20 and len(unknown) == 0
    space.editor.add(lon_lat((400, 400)))
    settle(other)
    assert len(space.problem) == 6 and "town.osm" in space.banner.message.text()
    drop(other, settle, moved)
    space.editor.add(lon_lat((400, 400)))
    assert len(space.problem) == 7


def test_reading_a_map_shows_progress_and_can_be_cancelled(window, space, qtbot, town, monkeypatch):
    ended = threading.Event()

    def endless(self, purpose, progress):
        try:
            while not ended.wait(0.01):
                progress("Reading town.osm", 0.4)
        finally:
            ended.set()

    monkeypatch.setattr(Extract, "lines", endless)
    window.documents.open(town)
    qtbot.waitUntil(lambda: window.activity.text() == "Reading town.osm…")
    assert window.services.tasks.shown.share == 0.4
    window.services.tasks.cancel_shown()
    assert ended.wait(10) and space.problem.roads is None


def test_costs_are_attached_from_the_menu(window, space, settle, write, monkeypatch):
    window.documents.open(
        write("name,lat,lon\nA,48,11\nB,48.1,11\nC,48.1,11.1\nD,48,11.1\n"), False
    )
    settle(window)
    costs = [[0, 9, 1, 9], [9, 0, 9, 2], [9, 3, 0, 9], [4, 9, 9, 0]]
    path = write(json.dumps({"code": "Ok", "durations": costs}), "osrm.json")
    monkeypatch.setattr(window.services, "ask_open_path", lambda *_: path)
    space.travel.menu_entries[1].trigger()
    settle(window)
    run(window, settle)
    assert space.result.figure.text() == "10 s" and space.canvas.route.tolist() == [0, 2, 1, 3]
    assert space.exports.files[".gpx"].isVisible() and space.travel.way.value() == "given"


def test_the_command_line(command, town, write, tmp_path):
    table = write(ROUND)
    assert "Nowhere Lane" in command("solve", table, "--roads", town, status=2).err
    options = "--roads", town, "--travel", "bicycle", "--place", "Di=48.0036,11.01", "--skip-empty"
    found = json.loads(command("solve", table, *options, "--json", "-o", tmp_path / "a.csv").out)
    assert len(found["route"]) == 5 and found["minutes"] > found["length"] / 15 * 60 > 8
    more = "--keep-order", tmp_path / "a.csv", "--skip", "Bo", "--reverse", "--json"
    back = json.loads(command("solve", table, *options, *more).out)
    names = [
        [stop["name"] for stop in each["route"] if stop["name"] != "Bo"] for each in (found, back)
    ]
    assert names[1] == ["Ann", *names[0][:0:-1]]
