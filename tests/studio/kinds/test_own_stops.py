"""How the Route workspace shows and exports stops from the user's own file."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox

from tests.support import SAMPLES
from tsp_studio.shell.plots.plot import NumberAxis, picture_of

LEFT = Qt.MouseButton.LeftButton
STOPS = "Name,Lat,Lon,Phone\nHut,48.1,11.5,555-1\nMill,48.3,11.9,555-2\nFarm,48.6,11.4,555-3\n"


@pytest.fixture
def space(window, write, settle):
    window.documents.open(write(STOPS), preview=False, then=window.menus.run.trigger)
    settle(window)
    return window.space


def test_a_click_says_that_adding_takes_a_double_click(space, qtbot):
    qtbot.mouseClick(space.canvas.viewport(), LEFT, pos=QPoint(30, 60))
    assert len(space.problem) == 3 and space.canvas.hint.isVisible()
    qtbot.mouseDClick(space.canvas.viewport(), LEFT, pos=QPoint(30, 60))
    qtbot.mouseRelease(space.canvas.viewport(), LEFT, pos=QPoint(30, 60))
    assert len(space.problem) == 4


def test_the_table_has_the_users_columns_and_shows_both_coordinates(space):
    table, model = space.stops.table, space.stops.model
    columns = range(model.columnCount())
    assert [model.index(1, column).data() for column in columns][-1] == "555-2"
    assert table.columnViewportPosition(2) + table.columnWidth(2) <= table.viewport().width()


def test_copying_the_visiting_order_gives_every_selected_row(space, qtbot):
    table = space.stops.order.table
    table.selectAll()
    qtbot.keyClick(table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert all(name in QGuiApplication.clipboard().text() for name in ("Hut", "Mill", "Farm"))


def test_pictures_hold_neither_the_selection_nor_check_boxes(space):
    picture_of(space.centre)  # the first one also settles the layout
    plain = picture_of(space.centre)
    space.editor.select(space.canvas.route[:2])
    box = next(each for each in space.progress.findChildren(QCheckBox))
    box.setText("Another text")
    assert picture_of(space.centre) == plain and len(space.canvas.selection) == 2


def test_only_a_proven_route_is_called_the_shortest(window, space, settle):
    assert space.result.heading.text() == "Shortest route"
    space.open_sample(SAMPLES / "Sixty villages.csv")
    window.menus.step.trigger()
    settle(window)
    assert space.result.heading.text() == "Best route so far"


def test_no_two_ticks_are_written_alike(window):
    texts = NumberAxis("left").tickStrings([16148.0, 16148.25, 16148.5], 1, 0.25)
    assert len(set(texts)) == 3


def test_a_question_in_the_preview_is_answered_by_a_button(window, write, settle):
    window.documents.open(write(",A,B,C,D\nA,0,0,4,5\nB,0,0,6,2\nC,4,6,0,9\nD,5,2,9,0\n"))
    settle(window)
    dialog = window.space.importer.dialog
    dialog.answers[0].buttons["0 means no road"].click()
    settle(window)
    dialog.import_button.click()
    window.menus.run.trigger()
    settle(window)
    assert window.space.session.document.best.value == 4 + 6 + 2 + 5
