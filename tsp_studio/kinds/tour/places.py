"""Edits the stops and the costs of the work in the Route workspace, in the background if slow."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from tsp_core.errors import InputError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.problem import TourProblem
from tsp_core.kinds.tour.stops import Stops
from tsp_core.roads.extract import Progress
from tsp_core.session.session import Session
from tsp_studio.shell.tasks import BackgroundTasks, Task

_MOST_STATES_AT_ONCE = 2_000_000  # to search on the window's thread


class Places(QObject):
    reverted = Signal()

    def __init__(self, session: Session, tasks: BackgroundTasks, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._tasks = session, tasks
        self._task: Task | None = None

    @property
    def problem(self) -> TourProblem:
        return self._session.problem.places

    def edit(self, problem: TourProblem, description: str) -> None:
        self._session.edit(self._session.problem.with_places(problem), description)

    def check(self, problem: TourProblem) -> None:
        self._session.problem.with_places(problem).check()

    def fail(self, error: BaseException) -> None:
        self.reverted.emit()
        self._session.failed.emit(error)

    def edit_stops(
        self,
        listed: Stops,
        is_skipped: Array,
        description: str,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        problem, roads = self.problem, self.problem.roads
        if roads is not None and roads.effort(listed.points) > _MOST_STATES_AT_ONCE:
            self.edit_slowly(
                lambda progress: problem.with_listed(listed, is_skipped, progress),
                description,
                then,
            )
            return
        try:
            edited = problem.with_listed(listed, is_skipped)
        except InputError as error:
            self.fail(error)
        else:
            self.edit(edited, description)
            then()

    def edit_slowly(
        self,
        make: Callable[[Progress], TourProblem],
        description: str,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """Make an edit in the background. If another edit comes first, the user is told."""
        before = self.problem
        overtaken = InputError(f"{description} was not done, as the stops changed meanwhile.")
        if self._task in self._tasks.pending:
            self.fail(InputError("Wait until the streets have been worked out, or cancel that."))
            return

        def take(problem: TourProblem) -> None:
            if self.problem is not before:
                self.fail(overtaken)
            else:
                self.edit(problem, description)
                then()

        self.reverted.emit()  # until it is done, the controls show what still holds
        self._task = self._tasks.start_long(description, make, take, self.fail)
