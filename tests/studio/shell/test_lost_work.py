"""Steps in the window that must lose nothing."""

import sys

import pytest
from PySide6.QtCore import QTimer

from tests.support import SAMPLES
from tsp_core.session.project import parse_project
from tsp_studio.shell.plots.curve import Curve

STOPS = "Name,Phone,x,y\nA,555-1,0,0\nB,555-2,30,0\nC,555-3,30,40\n"


@pytest.fixture
def functions(window):
    window.spaces.switch_to("Function")
    return window.space


def answer(window, monkeypatch, reply):
    questions = []
    monkeypatch.setattr(window.services, "ask", lambda text, *_: questions.append(text) or reply)
    return questions


def test_saving_an_example_leaves_the_project_alone(window, settle, monkeypatch, tmp_path):
    paths = iter([tmp_path / "mine.tspstudio", tmp_path / "example.tspstudio"])
    monkeypatch.setattr(window.services, "ask_save_path", lambda *_: next(paths))
    window.space.editor.add([(1, 2), (3, 4)])
    for sample in ("Eight cities", "Sixty villages"):
        window.menus.save.trigger()
        settle(window)
        window.space.open_sample(SAMPLES / f"{sample}.csv")
    sizes = {p.stem: len(parse_project(p.read_bytes()).problem) for p in tmp_path.glob("*.tsps*")}
    assert sizes == {"mine": 2, "example": 8}


def test_text_with_a_typo_is_saved_as_typed(window, open_window, functions, save_to, settle):
    functions.open_example("Himmelblau")
    functions.panel.constraints.box.setPlainText("x + y <= 1\nx - <= 2")
    window.menus.save.trigger()
    settle(window)
    other = open_window()
    other.documents.open(save_to(".tspstudio"))
    settle(other)
    other.space.panel.finish_typing()
    assert other.space.panel.constraints.text == "x + y <= 1\nx - <= 2"
    assert not (other.isWindowModified() or other.menus.run.isEnabled())


def test_a_model_that_does_not_parse_is_autosaved_and_asked_about(
    window, functions, settle, monkeypatch, tmp_path
):
    functions.panel.rows[0].formula.box.setPlainText("x^2 + (")
    questions = answer(window, monkeypatch, None)
    assert not window.close() and len(questions) == 1
    window.autosave.flush()
    settle(window)
    (copy,) = tmp_path.rglob("*.tspstudio")
    assert parse_project(copy.read_bytes()).draft["objectives"] == ["x^2 + ("]


def test_the_second_window_to_save_is_warned(window, open_window, save_to, settle, monkeypatch):
    window.space.editor.add([(1, 2)])
    window.menus.save.trigger()
    settle(window)
    other = open_window()
    other.documents.open(save_to(".tspstudio"))
    settle(other)
    questions = answer(other, monkeypatch, None)
    for each, cities in ((window, [(3, 4)]), (other, [(5, 6), (7, 8)])):
        each.space.editor.add(cities)
        each.menus.save.trigger()
        settle(each)
    assert "Another window" in questions[0] and other.isWindowModified()
    assert len(parse_project(save_to(".tspstudio").read_bytes()).problem) == 2


def test_recovery_is_offered_beside_an_opened_file(window, open_window, settle, write):
    window.space.editor.add([(1, 2)])
    window.autosave.flush()
    settle(window)
    window.autosave._lock.unlock()
    other = open_window()
    other.documents.open(write(STOPS), preview=False)
    settle(other)
    assert len(other.space.problem) == 3 and other.banner.offers["Recover it"].isVisible()
    assert '"Untitled"' in other.banner.message.text()


def test_an_export_never_replaces_the_opened_file(window, write, save_to, settle):
    window.documents.open(write(STOPS, "out.csv"), preview=False, then=window.menus.run.trigger)
    settle(window)
    window.space.exports.export(".csv")
    settle(window)
    assert "is the input file" in window.space.banner.message.text()
    assert save_to(".csv").read_text() == STOPS


def test_pasted_rows_join_under_the_headings(window, write, settle):
    window.documents.open(write(STOPS), preview=False)
    settle(window)
    window.documents.paste("D\t555-4\t0\t40\nE\t555-5\t10\t50\n")
    settle(window)
    stops = window.space.problem.stops
    assert list(stops.names) == list("ABCDE") and stops.points[4].tolist() == [10, 50]
    assert {title: cells[4] for title, cells in stops.columns.items()} == {"Phone": "555-5"}


def test_a_table_to_fit_asks_with_buttons(window, write, settle):
    window.spaces.switch_to("Formula fit")
    window.documents.open(write("Date,Height\n01/02/2024,1\n01/03/2024,2\n01/04/2024,4\n"))
    settle(window)
    window.space.banner.offers["Month first"].click()
    settle(window)
    assert window.space.problem.inputs.ravel().tolist() == [0, 1, 2]


def test_an_experiment_is_saved_and_reopened(window, open_window, save_to, settle, qtbot):
    window.space.open_sample(SAMPLES / "Eight cities.csv")
    window.space.tuning.presets.buttons["Textbook"].click()
    window.spaces.switch_to("Compare")
    window.space.best_of_ten()
    qtbot.waitUntil(lambda: window.space.source.document.experiment is not None, timeout=120_000)
    window.menus.save.trigger()
    settle(window)
    other = open_window()
    other.documents.open(save_to(".tspstudio"))
    settle(other)
    other.space.banner.offers["Show it"].click()
    assert other.space.findings.comparison.runs == window.space.findings.comparison.runs
    other.spaces.switch_to("Route")
    other.space.open_sample(SAMPLES / "Sixty villages.csv")
    other.spaces.switch_to("Compare")
    assert not other.space.findings.isVisible()


@pytest.mark.parametrize("callback", ["slot", "paint", "model"])
def test_an_exception_in_any_callback_shows_a_message(open_window, monkeypatch, qtbot, callback):
    def fail(*_):
        raise KeyError("planted")

    monkeypatch.setattr(sys, "excepthook", lambda *_: None)
    if callback == "paint":
        monkeypatch.setattr(Curve, "paintEvent", fail, raising=False)
    window = open_window()
    window.space.open_sample(SAMPLES / "Eight cities.csv")
    if callback == "slot":
        QTimer.singleShot(0, window, fail)
    if callback == "model":
        monkeypatch.setattr(type(window.space.problem.stops), "label", fail)
        window.space.stops.table.reset()
    qtbot.waitUntil(lambda: "planted" in window.banner.message.text())
    assert window.isVisible() and len(window.space.problem.stops.names) == 8
