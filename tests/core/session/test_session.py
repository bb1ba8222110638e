"""The model of a workspace, used without a window."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from tests.support import FIXTURES, random_problem
from tsp_core.engine.config import RunConfig
from tsp_core.engine.stopping import Limits
from tsp_core.errors import InputError
from tsp_core.kinds.function.loading import load_function
from tsp_core.kinds.function.script import Script
from tsp_core.kinds.tour.stops import Stops
from tsp_core.session.file import File, stamp_of
from tsp_core.session.project import parse_project
from tsp_core.session.session import Session

CONFIG = RunConfig("ga", limits=Limits(generations=30), seed=1)


@pytest.fixture
def new_session():
    made = []

    def new_session(problem=None):
        made.append(session := Session(problem or random_problem(20)))
        session.edit_config(CONFIG)
        session.choose_pace(1e9)
        return session

    yield new_session
    for session in made:
        session.player.shut_down()


@pytest.fixture
def finished(new_session):
    return played(new_session())


def played(session):
    session.play()
    session.player.wait()
    return session


def looking_at(session, generation):
    assert session.look_at(generation)
    session.player.wait()
    assert session.snapshot.generation == generation
    return session


def one_more(problem):
    return problem.with_stops(problem.stops.plus(Stops.at([(5, 5)])))


def reopened(session, path, other):
    session.file.saver(session.work.document, path)()
    other.open_project(parse_project(path.read_bytes()), File(path, stamp_of(path)))
    other.choose_pace(1e9)
    return other


def test_it_needs_no_qt():
    program = "import sys, tsp_core.session.session; assert 'PySide6' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_looking_back_and_running_on_repeats_the_same_future(finished):
    whole = finished.snapshot
    assert looking_at(finished, 10).document.best.value == whole.history[10, 3]
    assert finished.work.document.snapshot.generation == 30
    assert np.array_equal(played(finished).snapshot.history[:, 2:], whole.history[:, 2:])


@pytest.mark.parametrize(
    "change",
    [
        lambda session: session.edit(one_more(session.problem), "Add"),
        lambda session: session.edit_config(replace(CONFIG, settings={"mutation_rate": 0.9})),
        lambda session: session.edit_config(replace(CONFIG, limits=Limits(generations=50))),
        lambda session: session.set_draft({"any": ["text"]}),
        lambda session: session.display.change(lambda document: document),
    ],
)
def test_every_change_after_a_rewind_branches(finished, change):
    change(looking_at(finished, 10))
    finished.step()
    finished.player.wait()
    assert finished.display.generation is None and len(finished.document.old_futures) == 1
    assert finished.snapshot.generation == len(finished.snapshot.history) - 1 <= 11


def test_undo_and_redo_bring_back_problems_and_their_best(finished):
    before, best = finished.problem, finished.document.best.value
    finished.edit(after := one_more(before), "Add")
    finished.undo_or_redo(is_undo=True)
    assert finished.problem is before and finished.document.record.best.value == best
    finished.undo_or_redo(is_undo=False)
    finished.player.wait()
    assert finished.problem is after and len(finished.document.best.candidate) == 21


def test_another_problem_gets_another_file_and_undo_returns_everything(finished, tmp_path):
    finished.file.saver(finished.document, tmp_path / "p")()
    whole = finished.snapshot
    finished.replace_problem(random_problem(400), "Open an example")
    assert finished.file.path is None and finished.document.preset == "Fastest"
    finished.undo_or_redo(is_undo=True)
    assert (finished.file.path, finished.file.is_modified) == (tmp_path / "p", False)
    assert finished.snapshot is whole and finished.document.config == CONFIG
    assert looking_at(finished, 5).document.best.value == whole.history[5, 3]


def test_work_that_only_undo_holds_counts_as_unsaved(finished):
    finished.edit(mine := one_more(finished.problem), "Add")
    finished.replace_problem(random_problem(9), "Open an example")
    assert [work.document.problem for work in finished.unsaved()] == [mine]
    for _ in range(250):
        finished.edit(replace(finished.problem), "Rename")
    assert finished.unsaved()[1].document.problem is mine and len(finished.edits.done) == 200


def test_a_reopened_run_is_rewound_across_its_edits_and_goes_on(new_session, tmp_path):
    first = played(new_session())
    first.edit(one_more(first.problem), "Add")
    first.edit_config(replace(CONFIG, limits=Limits(generations=60)))
    first.player.wait()
    whole = played(first).snapshot
    second = reopened(first, tmp_path / "p", new_session())
    for generation, size in ((45, 21), (12, 20), (59, 21)):
        assert looking_at(second, generation).document.best.value == whole.history[generation, 3]
        assert len(second.problem) == size and not second.file.is_modified
    assert np.array_equal(played(second).snapshot.history[:, 2:], whole.history[:, 2:])


def test_a_long_replay_is_not_held_by_the_pause(new_session, finished, tmp_path, monkeypatch):
    monkeypatch.setattr("tsp_core.session.worker._PAUSE_GRACE", 0)
    second = looking_at(reopened(finished, tmp_path / "p", new_session()), 29)
    assert second.document.best.value == finished.snapshot.history[29, 3]


def test_a_paused_run_resumes_after_a_look_back(new_session, finished, tmp_path):
    first = new_session()
    for _ in range(10):
        first.step()
    first.player.wait()
    second = looking_at(reopened(first, tmp_path / "p", new_session()), 3)
    second.display.return_to_present()
    assert np.array_equal(played(second).snapshot.history[:, 2:], finished.snapshot.history[:, 2:])


def test_a_save_by_another_window_is_noticed(new_session, finished, tmp_path):
    second = reopened(finished, tmp_path / "p", new_session())
    assert not second.file.was_changed_elsewhere
    finished.file.saver(finished.document, tmp_path / "p")()
    assert second.file.was_changed_elsewhere and not finished.file.was_changed_elsewhere


def test_a_project_never_replaces_the_data_that_it_came_from(finished, write):
    with pytest.raises(InputError, match="is the input file"):
        File(source=write("x,y")).saver(finished.document, write("x,y"))()


def test_a_python_file_runs_only_with_consent(new_session, write, tmp_path):
    mark = tmp_path / "ran"
    path = write(f"open({str(mark)!r}, 'w')\ndef f(x):\n    return x[0] ** 2\n", "model.py")
    session = played(new_session(load_function(Script(path, "f"), [(-1, 1), (-1, 1)])))
    assert session.snapshot is None and not mark.exists()
    session.ask_consent = lambda script: script == path
    assert played(session).document.best.value < 0.1


def test_the_time_of_a_run_never_falls(finished):
    seconds = finished.snapshot.seconds
    finished.edit(one_more(finished.problem), "Add")
    finished.edit_config(replace(CONFIG, limits=Limits(generations=40)))
    assert played(finished).snapshot.seconds >= seconds > 0


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.tspstudio")), ids=lambda path: path.stem)
def test_every_fixture_opens_saves_again_and_runs(new_session, path, tmp_path):
    project, first = parse_project(path.read_bytes()), new_session()
    first.open_project(project, File())
    second = reopened(first, tmp_path / "p", new_session())
    assert second.document.config == project.config and second.document.draft == project.draft
    assert np.array_equal(second.snapshot.history, project.last_run.history, equal_nan=True)
    assert np.array_equal(second.snapshot.results()[1], project.last_run.results()[1])
    second.set_draft(None)
    second.step()
    second.player.wait()
    assert second.document.best is not None
