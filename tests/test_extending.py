"""The examples in CONTRIBUTING.md add to the product from outside, and all of it then works."""

import importlib
import re
import sys

import pytest
from PySide6.QtWidgets import QLabel

import tsp_core
from tests.support import EIGHT_CITIES, ROOT
from tsp_core.engine import registry
from tsp_core.engine.birth import story_of
from tsp_core.engine.config import RunConfig
from tsp_core.engine.outcome import Outcome
from tsp_core.engine.run import Run
from tsp_core.engine.stopping import Limits
from tsp_core.operators.custom import register_crossover, register_mutation
from tsp_core.operators.permutations import CROSSOVERS, MUTATIONS
from tsp_core.session.file import File
from tsp_core.session.project import parse_project
from tsp_core.session.session import Session
from tsp_studio.kinds import WORKSPACES
from tsp_studio.shell.entry import Entry
from tsp_studio.shell.search import SearchWorkspace
from tsp_studio.shell.window import MainWindow

CONFIG = RunConfig("ga", {"crossover": "alternate", "mutation_rate": 0.8}, Limits(30), seed=1)


@pytest.fixture
def outside(tmp_path, monkeypatch):
    """Imports the examples as a module, and afterwards takes away what they have registered."""
    tables = [registry.find_kind("function").algorithms, registry.find_kind("route").exports]
    tables += [registry._kinds, registry.REGISTRATIONS]
    tables += [CROSSOVERS, CROSSOVERS.labels, MUTATIONS, MUTATIONS.labels]
    before = list(map(dict, tables))
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "CONTRIBUTING.md").read_text(), re.S)
    (tmp_path / "outside.py").write_text("\n".join(examples))
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("outside")
    del sys.modules["outside"]
    for table, content in zip(tables, before, strict=True):
        table.clear()
        table.update(content)


def test_a_new_kind_runs_to_its_optimum_and_exports(outside, tmp_path):
    result = Run(outside.Queens(), "ga", CONFIG.settings, Limits(2000, target=0), seed=1).finish()
    rows = result.best.candidate.tolist()
    for diagonal in (1, -1):
        assert len({row + diagonal * column for column, row in enumerate(rows)}) == 8
    Outcome(snapshot=result).save(tmp_path / "queens.txt")
    assert (tmp_path / "queens.txt").read_text() == str(result.best.candidate)


def test_it_is_compared_in_other_processes_and_saved_with_the_experiment(outside, tmp_path):
    found = tsp_core.compare(
        outside.Queens(), ["ga crossover=alternate,pmx"], runs=2, generations=5, seed=1
    )
    assert [run.error for run in found.runs] == [None] * 4
    here = Run(outside.Queens(), "ga", {"crossover": "alternate"}, Limits(5), seed=1).finish()
    assert found.runs[0].value == here.best.value
    tsp_core.save_comparison(found, tmp_path / "p.tspstudio")
    again = parse_project((tmp_path / "p.tspstudio").read_bytes()).experiment
    assert (again.runs, again.verdict) == (found.runs, found.verdict)


def test_it_is_saved_reopened_rewound_and_inspected(outside, tmp_path):
    first, second = Session(outside.Queens(12)), Session(outside.Queens())
    first.edit_config(CONFIG)
    first.choose_pace(1e9)
    first.play()
    first.player.wait()
    first.file.saver(first.document, tmp_path / "p")()
    second.open_project(parse_project((tmp_path / "p").read_bytes()), File())
    assert second.problem.size == 12 and second.look_at(7)
    stories = []
    second.player.ask(lambda timeline: story_of(timeline.before(7), 0), stories.append)
    second.player.wait()
    assert second.document.best.value == first.snapshot.history[7, 3]
    assert stories[0][1].text == outside.alternate.__doc__ and stories[0][1].cuts == ()
    for session in (first, second):
        session.player.shut_down()


def test_a_project_of_an_unknown_kind_is_a_clear_error(outside, tmp_path):
    File().saver(Session(outside.Queens()).document, tmp_path / "p")()
    del registry._kinds["queens"]
    with pytest.raises(tsp_core.InputError, match='no kind of problem "queens"'):
        parse_project((tmp_path / "p").read_bytes())


def test_the_new_format_and_crossover_serve_routes(outside, tmp_path):
    tour = tsp_core.solve(EIGHT_CITIES, algorithm="ga", settings=CONFIG.settings, generations=20)
    tour.save(tmp_path / "route.md")
    assert (tmp_path / "route.md").read_text().count("- [ ] ") == 8


def test_an_operator_that_breaks_a_permutation_is_refused(outside):
    register_crossover("cut", lambda a, b, rng: [*a[:4], *b[4:]])
    register_mutation("zero", lambda genes, rng: genes.fill(0))
    for settings in ({"crossover": "cut"}, {"mutation": "zero"}):
        with pytest.raises(tsp_core.InputError, match=r"item . (twice|8 times).*item . missing"):
            tsp_core.solve(EIGHT_CITIES, algorithm="ga", settings=settings, generations=20, seed=1)


class QueensWorkspace(SearchWorkspace):
    title = "Queens"

    def __init__(self, services):
        super().__init__(services, sys.modules["outside"].Queens())
        self.board = QLabel()
        self.build(QLabel(), self.board)

    def describe_problem(self):
        return f"{self.problem.size} queens"

    def show_problem(self, is_new):
        self.board.clear()

    def show_run(self, snapshot):
        self.board.setText(str(snapshot.best.candidate) if snapshot and snapshot.best else "")


def test_it_gets_a_workspace(outside, qtbot, monkeypatch):
    monkeypatch.setattr("tsp_studio.shell.compiler.Compiler.is_ready", lambda self, job: True)
    outside.Workspace = QueensWorkspace
    window = MainWindow([*WORKSPACES, Entry("Queens", ("queens",), "outside:Workspace", "")])
    try:
        window.spaces.take_problem(outside.Queens(10), CONFIG)
        window.space.session.choose_pace(1e9)
        qtbot.waitUntil(lambda: "generation 30 · 10 queens" in window.status.text(), timeout=60_000)
        window.space.inspector.show_population(True)
        panel = window.space.inspector.panel
        panel.setCurrentWidget(panel.birth)
        qtbot.waitUntil(lambda: len(panel.birth.stages) == 3)
    finally:
        window.shut_down()
