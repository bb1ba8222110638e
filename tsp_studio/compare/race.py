"""Shows live runs side by side, over one shared plot."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from tsp_core.engine.history import BEST
from tsp_core.engine.run import Run, seed_or_new
from tsp_core.engine.snapshot import Snapshot
from tsp_core.experiments.plan import EFFORTS, Plan, effort_column
from tsp_core.experiments.statistics import comparable
from tsp_core.tables.amounts import amount
from tsp_studio.compare.plots import BandsPlot, series_color
from tsp_studio.shell.plots.curve import thinned
from tsp_studio.shell.services import Services
from tsp_studio.shell.widgets import column, label

MOST_LANES = 4


class Lane(QWidget):
    def __init__(self, services: Services, index: int) -> None:
        super().__init__()
        self.index, self.name = index, ""
        self.snapshot: Snapshot[Any] | None = None
        self._services, self.player = services, services.new_player()
        self.player.updated.connect(self._show)
        self.picture: Any = None
        self.title = label(role="heading")
        self.title.setMinimumWidth(1)
        self.title.setContentsMargins(8, 4, 0, 2)
        self._layout = column(self.title, spacing=2)
        self.setLayout(self._layout)

    def load(self, name: str, run: Run[Any], picture_type: Any) -> None:
        self.name, self.snapshot = name, None
        self.title.setText(name)
        self.title.setStyleSheet(f"color: {series_color(self.index)}")
        if self.picture is not None and type(self.picture) is not picture_type:
            self.picture.hide()
            self.picture = None
        if picture_type is not None:
            self.picture = self.findChild(picture_type) or picture_type(self._services)
            self._layout.addWidget(self.picture, 1)
            self.picture.show()
            self.picture.show_race(run.context.problem)
        self.player.wants_population = bool(self.picture and self.picture.wants_population)
        self.player.load(run)

    def _show(self, snapshot: Snapshot[Any]) -> None:
        self.snapshot = snapshot
        if snapshot.best is None or len(snapshot.history) == 0:
            return
        self.title.setText(f"{self.name}: {amount(snapshot.history[-1, BEST])}")
        if self.picture is not None:
            self.picture.show_run(snapshot)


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

    def load(self, plan: Plan, picture_type: Any) -> None:
        self.unload()
        for index in range(len(self._all), len(plan.configurations)):
            self._all.append(lane := Lane(self._services, index))
            self._grid.addWidget(lane, *divmod(index, 2))
            lane.player.updated.connect(lambda _: self._draw())
            lane.player.state_changed.connect(self.state_changed.emit)
            lane.player.failed.connect(self.failed.emit)
        self.lanes, self.seed = self._all[: len(plan.configurations)], seed_or_new(plan.seed)
        self._effort = effort_column(plan.limits)
        for lane in self._all:
            lane.setVisible(lane in self.lanes)
        for lane, each in zip(self.lanes, plan.configurations, strict=True):
            lane.load(
                each.label,
                Run(plan.problem, each.algorithm, each.settings, plan.limits, self.seed, 1),
                picture_type,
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
