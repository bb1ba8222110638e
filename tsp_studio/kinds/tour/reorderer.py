"""Lets the user rearrange the route on display: move a stop, reverse it, or fit in changes."""

import numpy as np
from PySide6.QtCore import QObject

from tsp_core.errors import InputError, counted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour import reordering
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.trip import Trip
from tsp_core.session.session import Session
from tsp_studio.kinds.tour.canvas import RouteCanvas
from tsp_studio.kinds.tour.order import OrderTable, cost_of_change
from tsp_studio.shell.widgets import Banner, action, button
from tsp_studio.shell.wording import change_phrase


class Reorderer(QObject):
    def __init__(
        self, session: Session, canvas: RouteCanvas, order: OrderTable, banner: Banner
    ) -> None:
        super().__init__(canvas)
        self._session, self._canvas, self._banner = session, canvas, banner
        order.move_requested.connect(self.move)
        order.previewed.connect(canvas.show_other_route)
        self.fit_in_action = action(self, "Fit in the chan&ges", self.fit_in, "F9")
        self.reverse_action = action(self, "Reverse the rou&te", self.reverse)
        self.nudges = [
            action(self, "Visit earl&ier", lambda: self.nudge(-1), "Alt+Up"),
            action(self, "Visit later", lambda: self.nudge(1), "Alt+Down"),
        ]
        self.menu_entries = [self.fit_in_action, self.reverse_action, *self.nudges]
        self._buttons = button("Reverse", self.reverse), button("Fit in the changes", self.fit_in)
        for each in self._buttons:
            order.buttons.addWidget(each)

    @property
    def can_fit_in(self) -> bool:
        earlier, problem = self._session.document.before_edits, self._session.problem
        return earlier is not None and earlier.problem.kind == problem.kind == "route"

    def refresh(self) -> None:
        for entry in (self.reverse_action, *self.nudges):
            entry.setEnabled(self._canvas.route is not None)
        self.fit_in_action.setEnabled(self.can_fit_in)
        for part, entry in zip(
            self._buttons, (self.reverse_action, self.fit_in_action), strict=True
        ):
            part.setEnabled(entry.isEnabled())

    def _arrange(self, problem: TourProblem, route: Array, description: str, news: str) -> None:
        self._session.arrange(
            reordering.directed_as(problem, route), problem.tour_of(route), description
        )
        self._banner.tell(news)

    def move(self, old: int, new: int) -> None:
        problem, route = self._session.problem, self._canvas.route
        if route is not None and old in reordering.free_positions(problem):
            moved = reordering.moved_in_route(problem, route, old, new)
            news = f"Moving {problem.label(route[old])} {cost_of_change(problem, route, moved)}."
            self._arrange(problem, moved, "Change the order", news)

    def nudge(self, step: int) -> None:
        route, selection = self._canvas.route, self._canvas.selection
        if route is not None and len(selection) == 1:
            position = int(np.argmax(route == selection[0]))
            self.move(position, position + step)

    def reverse(self) -> None:
        if (route := self._canvas.route) is not None:
            problem, turned = reordering.reversed_route(self._session.problem, route)
            news = f"Going the other way round {cost_of_change(problem, route, turned)}."
            self._arrange(problem, turned, "Reverse the route", news)

    def fit_in(self) -> None:
        earlier, problem = self._session.document.before_edits, self._session.problem
        if earlier is None or earlier.best is None or not self.can_fit_in:
            return
        old = earlier.problem.route_of(earlier.best.candidate)
        kept = reordering.unchanged_part(problem, earlier.problem, old)
        try:
            problem.check()
            route = reordering.fitted_in(problem, kept)
        except InputError as error:
            self._session.failed.emit(error)
            return
        change = change_phrase(Trip.of(earlier.problem, old).totals, Trip.of(problem, route).totals)
        placed = counted(len(route) - len(kept), "new or moved stop")
        self._arrange(
            problem,
            route,
            "Fit in the changes",
            f"Kept the order and placed {placed}. That {change}.",
        )
