"""Live runs side by side, over one shared plot."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from tsp_core.experiments.plan import EFFORTS, Plan, effort_column
from tsp_core.experiments.statistics import comparable
from tsp_core.history import BEST
from tsp_core.run import Run, Snapshot, seed_or_new
from tsp_studio.player import Player
from tsp_studio.services import Services
from tsp_studio.views.comparison import BandsPlot, series_color
from tsp_studio.views.curve import thinned
from tsp_studio.views.function_picture import FunctionPicture
from tsp_studio.views.route_picture import RoutePicture
from tsp_studio.widgets import column, label
from tsp_studio.wording import amount

MOST_LANES = 4


class Lane(QWidget):
    def __init__(self, services: Services, index: int) -> None:
        super().__init__()
        self.index, self.name = index, ""
        self.snapshot: Snapshot[Any] | None = None
        self.player = Player(services.compiler, self)
        self.player.updated.connect(self._show)
        self.title, self.route, self.function = (
            label(role="heading"),
            RoutePicture(),
            FunctionPicture(services),
        )
        self.title.setMinimumWidth(1)
        self.title.setContentsMargins(8, 4, 0, 2)
        self.function.caption.hide()
        layout = column(self.title, self.route, self.function, spacing=2)
        for index in (1, 2):
            layout.setStretch(index, 1)
        self.setLayout(layout)

    def load(self, name: str, run: Run[Any]) -> None:
        problem, self.name, self.snapshot = run.context.problem, name, None
        self.title.setText(name)
        self.title.setStyleSheet(f"color: {series_color(self.index)}")
        self.route.setVisible(problem.kind == "route")
        self.function.setVisible(problem.kind == "function")
        if problem.kind == "route":
            self.route.show_problem(problem, refit=True)
            self.route.show_route(None)
        elif problem.kind == "function":
            self.function.show_problem(problem)
            self.function.parallel.hide()
        self.player.wants_population = problem.kind == "function"
        self.player.load(run)

    def _show(self, snapshot: Snapshot[Any]) -> None:
        self.snapshot = snapshot
        if snapshot.best is None or len(snapshot.history) == 0:
            return
        self.title.setText(f"{self.name}: {amount(snapshot.history[-1, BEST])}")
        if snapshot.problem.kind == "route":
            self.route.show_route(snapshot.problem.route_of(snapshot.best.candidate))
        elif snapshot.problem.kind == "function":
            self.function.show_run(snapshot)


class Race(QWidget):
    state_changed = Signal()
    failed = Signal(object)

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self._all: list[Lane] = []
        self.lanes: list[Lane] = []
        self.plot, self._effort, self.seed = BandsPlot(), 0, 0
        self._grid = grid = QGridLayout()
        grid.setSpacing(1)
        layout = column(grid, self.plot, spacing=1)
        layout.setStretch(0, 2)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    @property
    def is_over(self) -> bool:
        return all(
            not lane.player.has_run or (lane.snapshot and lane.snapshot.stopped)
            for lane in self.lanes
        )

    @property
    def outcome(self) -> str:
        values = {
            lane.name: comparable(lane.snapshot.best.value)
            for lane in self.lanes
            if lane.snapshot and lane.snapshot.best and not lane.snapshot.best.violation
        }
        leaders = [name for name, value in values.items() if value == min(values.values())]
        if not leaders:
            return "nothing feasible was found"
        verb = "did best" if len(leaders) == 1 else "tied"
        return f"{' and '.join(leaders)} {verb} this time; an experiment tells more"

    def load(self, plan: Plan) -> None:
        self.unload()
        for index in range(len(self._all), len(plan.configurations)):
            self._all.append(lane := Lane(self._services, index))
            self._grid.addWidget(lane, *divmod(index, 2))
            lane.player.updated.connect(self._draw)
            lane.player.state_changed.connect(self.state_changed)
            lane.player.failed.connect(self.failed)
        self.lanes, self.seed = self._all[: len(plan.configurations)], seed_or_new(plan.seed)
        self._effort = effort_column(plan.limits)
        for lane in self._all:
            lane.setVisible(lane in self.lanes)
        for lane, each in zip(self.lanes, plan.configurations, strict=True):
            lane.load(
                each.label,
                Run(plan.problem, each.algorithm, each.settings, plan.limits, self.seed, 1),
            )
        self._draw()

    def unload(self) -> None:
        self.lanes = []
        for lane in self._all:
            lane.player.unload()

    def shut_down(self) -> None:
        for lane in self._all:
            lane.player.shut_down()

    def _draw(self) -> None:
        columns = [self._effort, BEST, BEST, BEST]
        shown = [lane for lane in self.lanes if lane.snapshot is not None]
        bands = {
            lane.name: thinned(lane.snapshot.history)[:, columns] for lane in shown if lane.snapshot
        }
        self.plot.show_bands(EFFORTS[self._effort], bands if len(shown) == len(self.lanes) else {})
