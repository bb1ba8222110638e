"""Shows a function problem in the way that suits its numbers of variables and objectives."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from tsp_core.engine.jobs import Job
from tsp_core.engine.snapshot import Snapshot
from tsp_core.engine.variables import LOW
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.grading import OUTPUTS
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_studio.kinds.function.boards import caption_of, drawing_of
from tsp_studio.kinds.function.landscape import (
    Landscape,
    ParallelCoordinates,
    Terrain,
    contour_image,
    survey,
)
from tsp_studio.kinds.function.trials import ParameterPlots, TrialTable
from tsp_studio.shell.plots.front import FrontPlot
from tsp_studio.shell.plots.sketch import Sketch
from tsp_studio.shell.services import Services
from tsp_studio.shell.tasks import Task
from tsp_studio.shell.widgets import STRETCH, Choice, Segments, column, holder, label, named, row

_EVALUATOR = Job("function", "score")
_MOST_TRIALS = 5000  # the latest, on display
_PAGES = {
    "Map": "As the trials so far predict it",
    "Trials": "Click a heading to sort",
    "Parameters": "Red dots have failed",
}


class FunctionPicture(QWidget):
    picked = Signal(int)  # a point of the front

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self.problem = FunctionProblem()
        self.snapshot: Snapshot[FunctionProblem] | None = None
        self.chosen: int | None = None
        self._surveying: Task | None = None
        self._surveyed = -1  # the number of trials that the map rests on
        self.landscape, self.parallel, self.front = (
            Landscape(),
            ParallelCoordinates(),
            FrontPlot("Pareto front"),
        )
        self.front.picked.connect(self.picked)
        self.choices = [Choice("Across"), Choice("Up")]
        for choice in self.choices:
            choice.chosen.connect(self._use_axes)
        self.caption = label(role="muted")
        self.caption.setMinimumWidth(1)
        self._chooser = holder(row(*self.choices))
        self.table, self.scatter, self._count = TrialTable(), ParameterPlots(), -1
        self.pages = Segments(_PAGES)
        self.pages.chosen.connect(self.show_page)
        self.page = "Map"
        self._watch = QTimer(self, interval=250)  # a generation may take many calls
        self._watch.timeout.connect(self._show_trials)
        header = row(self.pages, self.caption, STRETCH, self._chooser)
        header.setContentsMargins(12, 3, 10, 3)
        self.board, self._own_caption = named(Sketch(), "The best solution"), ""
        plots = row(self.landscape, self.front, self.parallel, self.board, spacing=0)
        for index, stretch in enumerate((5, 5, 4, 5)):
            plots.setStretch(index, stretch)
        self._plots = holder(plots)
        layout = column(header, self._plots, self.table, self.scatter, spacing=0)
        for index in (1, 2, 3):
            layout.setStretch(index, 1)
        self.setLayout(layout)
        services.compiler.progressed.connect(self._survey)

    def show_problem(self, problem: FunctionProblem) -> None:
        self.problem, is_front = problem, problem.kind == "front"
        self._own_caption = caption_of(problem)
        has_board = bool(self._own_caption)
        names = problem.objective_names if is_front else [] if has_board else problem.names
        for index, choice in enumerate(self.choices):
            previous = choice.value()
            choice.set_options(dict(enumerate(names)))
            choice.set_value(
                previous if len(names) > 2 and previous in range(len(names)) else index
            )
        self._chooser.setVisible(len(names) > 2)
        self.board.setVisible(has_board)
        self.landscape.setVisible(not (is_front or has_board))
        self.front.setVisible(is_front)
        self.parallel.setVisible(len(problem.variables) > 2 and not has_board)
        self.parallel.show_problem(problem)
        self.snapshot = self.chosen = None
        self.pages.setVisible(not problem.is_typed)
        (self._watch.stop if problem.is_typed else self._watch.start)()
        self._use_axes()
        self.show_page("Map" if problem.is_typed else self.page)

    def show_page(self, name: str) -> None:
        self.page, self._count = name, -1
        self.pages.select(name)
        for own, part in zip(_PAGES, (self._plots, self.table, self.scatter), strict=True):
            part.setVisible(own == name)
        self._chooser.setVisible(name == "Map" and self.choices[0].count() > 2)
        if not self.problem.is_typed:
            self.caption.setText(self._own_caption * (name == "Map") or _PAGES[name])
        self._show_trials()

    def _show_trials(self) -> None:
        problem, trials = self.problem, self.problem.trials
        if (
            problem.is_typed
            or trials is None
            or trials.count == self._count
            or not self.isVisible()
        ):
            return
        self._count, calls = trials.count, trials.calls[-_MOST_TRIALS:]
        calls = calls if trials.subject == problem.caller.subject() else []
        if self.page == "Trials":
            self.table.show_trials(problem, calls, trials.count - len(calls) + 1)
        elif self.page == "Parameters" and self._services.compiler.is_ready(_EVALUATOR):
            self.scatter.show_trials(problem, *problem.scored_trials(_MOST_TRIALS if calls else 0))
        elif self.page == "Map":
            self._survey()

    @property
    def _axes(self) -> tuple[int, ...]:
        return tuple(value for choice in self.choices if (value := choice.value()) is not None)

    def _use_axes(self) -> None:
        problem, count = self.problem, self.choices[0].count()
        if count > 1 and len(set(self._axes)) < 2:
            self.choices[1].set_value((self._axes[0] + 1) % count)
        if problem.kind == "front":
            names = problem.objective_names
            goals = [
                f"{names[axis]} ({'higher' if problem.signs[axis] < 0 else 'lower'} is better)"
                for axis in self._axes
            ]
            self.front.name_axes(*goals)
            self.caption.setText(
                "Click a point to see its variables."
                + (f" Larger dots have a larger {names[self._third()]}." if count > 2 else "")
            )
        else:
            self._surveyed = -1
            self.landscape.show_problem(problem, self._axes)
            self.caption.setText(self._own_caption or _caption(problem))
        self.show_run(self.snapshot, self.chosen)

    def _third(self) -> int:
        return min({0, 1, 2} - set(self._axes))

    def show_run(
        self, snapshot: Snapshot[FunctionProblem] | None, chosen: int | None = None
    ) -> None:
        old = self.snapshot
        if snapshot and old and snapshot.population is None and snapshot.problem is old.problem:
            # A snapshot from the middle of a slow generation has no members, so the last ones stay.
            snapshot = replace(
                snapshot, population=old.population, population_scores=old.population_scores
            )
        self.snapshot, self.chosen, problem = snapshot, chosen, self.problem
        best = members = np.empty((0, len(problem.variables)))
        best_scores = scores = np.empty((0, problem.score_columns))
        if snapshot is not None and snapshot.best is not None:
            best, best_scores = snapshot.results()
            if snapshot.population is not None and snapshot.population_scores is not None:
                members, scores = snapshot.population, snapshot.population_scores
        if problem.kind == "front":
            columns = [*self._axes, self._third()][: len(problem.objectives)]
            values = problem.values_in(best_scores)[:, columns]
            self.front.show_front(np.nan_to_num(values, posinf=0, neginf=0), chosen)
            self.parallel.show_members(best, best[:0] if chosen is None else best[[chosen]])
            return
        if self._own_caption:
            self.board.show_drawing(
                drawing_of(problem, best, members[np.lexsort(scores[:, :OUTPUTS].T)])
            )
            return
        velocities = snapshot.markings.get("velocities") if snapshot and len(members) else None
        self.landscape.velocities = (
            members[:0, :2] if velocities is None else velocities[:, self._axes]
        )
        self.landscape.show_members(self._placed(members, scores), self._placed(best, best_scores))
        self.parallel.show_members(members, best)
        self._survey()

    def _placed(self, points: Array, scores: Array) -> Array:
        if len(self._axes) == 1:
            return np.column_stack([points[:, 0], scores[:, OUTPUTS]])
        return points[:, self._axes] if self._axes else np.empty((0, 2))

    def _survey(self) -> None:
        """Map the plane through the best point, unless that map is on display or under way."""
        problem, axes, known = self.problem, self._axes, self.landscape.terrain
        can_be_mapped = problem.kind != "front" and bool(axes) and self.page == "Map"
        count = 0 if problem.is_typed or problem.trials is None else problem.trials.count
        if not can_be_mapped or self._surveying or not self._services.compiler.is_ready(_EVALUATOR):
            return
        best = self.snapshot and self.snapshot.best
        centre = best.candidate if best else problem.box[LOW] + problem.spans / 2
        if not problem.is_typed:
            if count < self._surveyed * 1.05 + 1 and (known or count == self._surveyed):
                return
        elif (
            known and (np.delete(np.abs(known.centre - centre) <= problem.spans / 500, axes)).all()
        ):
            return
        self._surveyed = count

        def job() -> tuple[Terrain, QImage | None] | None:
            predict = None if problem.is_typed else _predictor(problem)
            if predict is None and not problem.is_typed:
                return None
            terrain = survey(problem, axes, centre, predict)
            return terrain, contour_image(terrain) if len(axes) == 2 else None

        self._surveying = self._services.tasks.start("", job, self._take_survey, self._give_up)

    def _take_survey(self, result: tuple[Terrain, QImage | None] | None) -> None:
        self._surveying = None
        if result and result[0].problem is self.problem and result[0].axes == self._axes:
            self.landscape.show_terrain(*result)
        self._survey()

    def _give_up(self, error: BaseException) -> None:
        self._surveying = None
        self.caption.setText(f"No map: {error}")


class RaceLandscape(FunctionPicture):
    """This draws the population in one lane of a race."""

    wants_population = True

    def show_race(self, problem: FunctionProblem) -> None:
        self.show_problem(problem)
        for part in (self.caption, self.parallel, self.pages):
            part.hide()


def _predictor(problem: FunctionProblem) -> Callable[[Array], Array] | None:
    from tsp_core.kinds.function.algorithms.forecast import predictor  # it needs scipy

    return predictor(problem)


def _caption(problem: FunctionProblem) -> str:
    if problem.is_blank:
        return ""
    if not problem.is_typed:
        return _PAGES["Map"]
    parts = (
        ["Dots are the population"]
        if len(problem.variables) <= 2
        else ["A slice through the best point"]
    )
    parts += ["stronger colour is better"] * (len(problem.variables) == 2)
    parts += ["grey breaks a constraint"] * (not problem.equalities.all())
    parts += ["red meets an equality"] * bool(problem.equalities.any())
    return " · ".join(parts)
