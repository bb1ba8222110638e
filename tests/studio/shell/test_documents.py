import threading

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtWidgets import QFileDialog, QToolButton

from tests.support import EIGHT_CITIES, FIXTURES


@pytest.fixture
def drawn(window):
    for city in EIGHT_CITIES:
        window.spaces.get("Route").editor.add([city])
    return window.spaces.get("Route")


def answer(window, monkeypatch, reply):
    questions = []
    monkeypatch.setattr(window.services, "ask", lambda text, *_: questions.append(text) or reply)
    return questions


def test_a_damaged_file_leaves_the_work_untouched(window, drawn, write, settle):
    before = drawn.problem
    window.documents.open(write("DIMENSION: 1\nEDGE_WEIGHT_TYPE: ATT\nNODE_COORD_SECTION\n1 a 2"))
    settle(window)
    assert 'stops.csv: Line 4: "a" is not a number' in drawn.banner.message.text()
    window.documents.open(write("x,y\n1,2\n3,oops"))
    settle(window)
    dialog = window.spaces.get("Route").importer.dialog
    assert (
        'Line 3, column "y": "oops"' in dialog.message.text()
        and not dialog.import_button.isEnabled()
    )
    dialog.reject()
    assert drawn.problem is before


def test_an_ambiguous_table_is_previewed_and_can_be_corrected(window, write, settle):
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(write("Munich,11.58,48.14\nBerlin,13.4,52.52"))])
    window.dropEvent(
        QDropEvent(
            QPointF(),
            Qt.DropAction.CopyAction,
            mime,
            Qt.MouseButton.NoButton,
            Qt.KeyboardModifier.NoModifier,
        )
    )
    settle(window)
    dialog = window.spaces.get("Route").importer.dialog
    assert "degrees" in dialog.attempt.questions[0].text and len(dialog.picture.points) == 2
    dialog.swap.click()
    settle(window)
    dialog.import_button.click()
    problem = window.spaces.get("Route").problem
    assert problem.on_globe and problem.stops.points[0].tolist() == [11.58, 48.14]
    assert [path.name for path in window.services.preferences.recent_files] == ["stops.csv"]


def test_pasted_cells_join_the_stops(window, drawn, settle):
    QGuiApplication.clipboard().setText("Hut\t300\t400\nMill\t500\t600\n")
    window.menus.paste.trigger()
    settle(window)
    window.spaces.get("Route").importer.dialog.import_button.click()
    assert list(drawn.problem.stops.names[7:]) == ["", "Hut", "Mill"]


def test_a_saved_project_opens_with_its_result(window, open_window, drawn, settle, save_to):
    drawn.session.choose_preset("Fastest")
    drawn.session.play()
    settle(window)
    assert window.isWindowModified()
    window.menus.save.trigger()
    settle(window)
    assert not window.isWindowModified()
    other = open_window()
    other.documents.open(save_to(".tspstudio"))
    settle(other)
    assert (
        other.spaces.get("Route").result.figure.text(),
        other.spaces.get("Route").session.document.preset,
    ) == ("179.993", "Fastest")
    assert list(other.spaces.get("Route").canvas.route) == list(drawn.canvas.route)


def test_unsaved_work_is_not_dropped_without_asking(window, drawn, monkeypatch, settle, save_to):
    questions = answer(window, monkeypatch, None)
    window.documents.open(FIXTURES / "route-version-1.tspstudio")
    settle(window)
    assert not window.close() and len(questions) == 2 and drawn.problem.matrix is None
    answer(window, monkeypatch, "Save")
    assert window.close() and save_to(".tspstudio").exists()


def test_a_failed_save_keeps_the_window_open(window, drawn, monkeypatch, settle, tmp_path):
    drawn.session.file.path = tmp_path / "gone" / "work.tspstudio"
    answer(window, monkeypatch, "Save")
    assert not window.close()
    settle(window)
    assert "Cannot write" in drawn.banner.message.text() and drawn.session.file.is_modified


def test_work_is_recovered_after_a_kill(window, open_window, drawn, settle):
    window.autosave.flush()
    settle(window)
    assert open_window().autosave.orphans() == []  # its owner is alive
    window.autosave._lock.unlock()
    other = open_window()
    settle(other)
    other.banner.offers["Recover it"].click()
    settle(other)
    assert other.spaces.get("Route").problem.stops.points.tolist() == [
        list(city) for city in EIGHT_CITIES
    ]
    assert other.isWindowModified() and other.autosave.orphans() == []


def test_nothing_is_written_after_the_window_has_closed(window, tmp_path):
    assert window.close()
    window.spaces.get("Route").generate("Random", 5)
    window.spaces.get("Route").session.set_modified()
    window.autosave.flush()
    assert not list(tmp_path.rglob("*.tspstudio"))


def test_a_cancelled_export_leaves_the_old_file(window, write):
    path, begun, may_end = write("old"), threading.Event(), threading.Event()
    window.spaces.get("Route").exporter.write(
        path, lambda: (begun.set(), may_end.wait(60), "new")[-1]
    )
    begun.wait(60)
    (cancel,) = window.statusBar().findChildren(QToolButton)
    assert cancel.isVisible() and window.activity.text() == "Writing stops.csv…"
    cancel.click()
    may_end.set()
    window.shut_down()
    assert path.read_text() == "old" and not cancel.isVisible()


@pytest.mark.parametrize("choice", ["Dark", "Light"])
def test_the_buttons_of_the_file_dialog_show_their_icons(window, choice):
    window.menus.choose_theme(choice)
    dialog = QFileDialog(window, options=QFileDialog.Option.DontUseNativeDialog)
    dialog.show()
    for name in ("toParentButton", "newFolderButton", "listModeButton"):
        image = dialog.findChild(QToolButton, name).grab().toImage()
        middle = range(image.width() // 2 - 8, image.width() // 2 + 8)
        shades = [image.pixelColor(x, y).lightness() for x in middle for y in middle]
        assert max(shades) - min(shades) > 100, name
    dialog.close()
