"""The Function workspace has formulas and bounds on the left, and the landscape in the middle."""

import functools
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QStackedWidget

from tsp_core.engine.snapshot import Snapshot
from tsp_core.errors import counted
from tsp_core.kinds.function.algorithms.auto import SLOW_SECONDS
from tsp_core.kinds.function.gallery import EXERCISES, GALLERY, example
from tsp_core.kinds.function.kind import points_csv
from tsp_core.kinds.function.loading import load_function
from tsp_core.kinds.function.parameters import value_text
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_core.kinds.function.trials import Trials
from tsp_core.tables.amounts import amount, duration
from tsp_studio.kinds.function.calls import CallsPanel
from tsp_studio.kinds.function.exercise import ExercisePanel
from tsp_studio.kinds.function.panel import FunctionPanel
from tsp_studio.kinds.function.picture import FunctionPicture, RaceLandscape
from tsp_studio.kinds.function.sources import CodeSources
from tsp_studio.shell.lessons import Lesson
from tsp_studio.shell.plots.invitation import Invitation
from tsp_studio.shell.search import SearchWorkspace
from tsp_studio.shell.services import Services
from tsp_studio.shell.widgets import action, button
from tsp_studio.shell.wording import progress_phrase

_MOST_VALUES_LISTED = 6
_BUDGET_QUESTION = "How many may the search make?"


class FunctionWorkspace(SearchWorkspace[FunctionProblem]):
    title = "Function"
    race_picture = RaceLandscape
    patience_ms = 4000  # for an answer, before the user is offered to stop a call

    def __init__(self, services: Services) -> None:
        super().__init__(services, FunctionProblem())
        self._picked: np.ndarray | None = None  # the objectives' values at the picked point
        gallery = QMenu("E&xamples", self)
        fronts = [name for name, each in GALLERY.items() if each.kind == "front"]
        for group in ([name for name in GALLERY if name not in fronts], EXERCISES, fronts):
            gallery.addSeparator()
            for name in group:
                gallery.addAction(action(self, name, functools.partial(self.open_example, name)))
        sources, self.sources = QMenu(self), CodeSources(self)
        sources.addAction(action(self, "Use a &Python file…", self.sources.ask_for_script))
        sources.addAction(action(self, "Use a pro&gram…", self.sources.ask_for_command))
        self._forget = action(self, "Forget the trials", self.forget_trials)
        self.calls = CallsPanel(self.session)
        self.panel = FunctionPanel(gallery, sources, self.calls)
        self.panel.problem_edited.connect(self.session.edit)
        self.panel.draft_edited.connect(self.session.set_draft)
        self.session.input_wanted.connect(self.panel.finish_typing)
        self.picture = FunctionPicture(services)
        self.picture.picked.connect(self._pick)
        self.invitation = Invitation(
            self.picture.landscape,
            "Type a formula, then press Run",
            "Its variables appear on the left, with their bounds. Or try an example:",
            *(
                button(name, functools.partial(self.open_example, name))
                for name in ("Rastrigin", "Himmelblau", "Three-bar truss")
            ),
        )
        self.export_menu.addActions(
            [
                action(self, "Result as a spreadsheet (.csv)…", self._export_points),
                action(
                    self, "Picture (.png)…", lambda: self.exporter.export_picture("", self.picture)
                ),
                action(self, "Copy the values", self._copy_values),
            ]
        )
        self._trials_export = action(self, "Every trial (.csv)…", self._export_trials)
        self.export_menu.addAction(self._trials_export)
        self.menu_entries["File"] += [gallery, *sources.actions()]
        self.menu_entries["Run"] += [self._forget, None]
        self._asked_budget: object = None  # the trials about which the user has been asked
        self.menu_entries["View"].append(action(self, "&Fit", self.picture.landscape.fit, "Ctrl+0"))
        self._silence = QTimer(self, singleShot=True)
        self._silence.timeout.connect(self._offer_to_stop)
        self.session.player.state_changed.connect(self._listen)
        self.session.player.want_population(True)
        self.exercise, self._panels = ExercisePanel(self, gallery), QStackedWidget()
        self.exercise.optimum_found.connect(self._show_optimum)
        for panel in (self.panel, self.exercise):
            self._panels.addWidget(panel)
        self.build(self._panels, self.picture)
        QTimer.singleShot(0, self, self.panel.rows[0].formula.box.setFocus)

    def lesson_problem(self, lesson: Lesson) -> FunctionProblem:
        source = lesson.source
        if "gallery" in source:
            return GALLERY[source["gallery"]]
        formula, bounds = source["formula"], source["bounds"]
        problem = load_function(formula, bounds, inequalities=source["constraints"])
        return replace(problem, title=lesson.title)

    def describe_problem(self) -> str:
        parts, run = [counted(len(self.problem.variables), "variable")], self.session.snapshot
        budget = self.session.document.config.limits.evaluations
        if run and budget and not self.problem.is_typed:
            left = (
                (budget - run.evaluations) * self._seconds_per_call
                if self.session.is_playing
                else None
            )
            parts.append(progress_phrase(run.evaluations, budget, left, "calls"))
        elif run:
            parts.append(counted(run.evaluations, "evaluation"))
        return " · ".join(parts)

    @property
    def _seconds_per_call(self) -> float:
        calls = self.problem.trials.calls[-20:] if self.problem.trials else []
        return (
            sum(each.seconds for each in calls) / max(len(calls), 1) / self.problem.calling.workers
        )

    def open_example(self, name: str) -> None:
        self.session.replace_problem(example(name), f"Open {name}")

    def show_problem(self, is_new: bool) -> None:
        exercise = self.problem.exercise
        self.exercise.show_exercise(exercise)
        self.importer = self.exercise if self.exercise.has_table else None
        self._panels.setCurrentWidget(self.panel if exercise is None else self.exercise)
        self.progress.show_bound(self.exercise.optimum, "Optimum")
        self.panel.show_problem(self.problem if exercise is None else FunctionProblem(), is_new)
        if (draft := self.session.document.draft) is not None:
            self.panel.show_draft(draft)
        self.picture.show_problem(self.problem)
        self.invitation.set_visible(self.problem.is_blank)
        self._picked = None
        for entry in (self._forget, self._trials_export):
            entry.setVisible(not self.problem.is_typed)

    def _show_optimum(self) -> None:
        self.progress.show_bound(self.exercise.optimum, "Optimum")
        self.show_run(self.session.snapshot)

    def show_run(self, snapshot: Snapshot[FunctionProblem] | None) -> None:
        problem, is_front = self.problem, self.problem.kind == "front"
        heading = (
            "Pareto front" if is_front else "Lowest value" if problem.sign > 0 else "Highest value"
        )
        if problem.exercise is not None:
            heading = problem.exercise.goal
        self._listen()
        if snapshot is None or snapshot.best is None or not snapshot.problem.is_same_task(problem):
            self.picture.show_run(None)
            self.result.show_result(
                heading, details=self.exercise.verdict(None) if problem.exercise else ""
            )
            return
        self._ask_for_budget()
        row = self._picked_row(snapshot)
        self.picture.show_run(snapshot, row)
        points, scores = snapshot.results()
        misses = [
            f"{label[:40]} by {amount(miss, digits=3)}"
            for label, miss in problem.violations(scores[row or 0]).items()
        ]
        fault = "Nothing feasible yet. This misses " + "; ".join(misses[:4]) + "." if misses else ""
        if snapshot.best.value == np.inf:
            fault = "The formula has no value at any point tried so far."
        lines = self._value_lines(snapshot) if row is not None or not is_front else []
        if problem.exercise is not None:
            lines = [self.exercise.verdict(None if fault else problem.sign * snapshot.best.value)]
        more = [f"and {len(lines) - _MOST_VALUES_LISTED:,} more: see Export"] * (
            len(lines) > _MOST_VALUES_LISTED + 1
        )
        self.result.show_result(
            heading,
            counted(len(points), "point") if is_front else self.figure(snapshot.best),
            "\n".join(lines[:_MOST_VALUES_LISTED] + more if more else lines),
            fault.replace(" yet", " was found") if snapshot.stopped else fault,
        )

    def _picked_row(self, snapshot: Snapshot[FunctionProblem]) -> int | None:
        """Find the point of a moving front that is nearest to the one that was picked."""
        if self._picked is None:
            return None
        values = self.problem.values_in(snapshot.results()[1])
        return int(
            (np.abs(values - self._picked) / (np.ptp(values, axis=0) + 1e-300)).sum(axis=1).argmin()
        )

    def _pick(self, row: int) -> None:
        if self.session.snapshot is not None:
            self._picked = self.problem.values_in(self.session.snapshot.results()[1][row])
            self.show_run(self.session.snapshot)

    def _value_lines(self, snapshot: Snapshot[FunctionProblem], digits: int = 7) -> list[str]:
        (points, scores), row = snapshot.results(), self._picked_row(snapshot) or 0
        pairs = list(self.problem.params(points[row]).items())
        if self.problem.kind == "front":
            pairs[:0] = zip(
                self.problem.objective_names, self.problem.values_in(scores[row]), strict=True
            )
        return [f"{name} = {value_text(value, digits)}" for name, value in pairs]

    def _copy_values(self) -> None:
        if self.session.snapshot is not None:
            QGuiApplication.clipboard().setText(
                "\n".join(self._value_lines(self.session.snapshot, 17))
            )

    def _export_points(self) -> None:
        if (snapshot := self.session.snapshot) is not None:
            self.exporter.export("result", ".csv", lambda: points_csv(snapshot))

    def _export_trials(self) -> None:
        if self.problem.trials is not None:
            self.exporter.export("trials", ".csv", self.problem.trials.as_csv)

    def forget_trials(self) -> None:
        self.session.reset()
        self.session.edit(replace(self.problem, trials=Trials()), "Forget the trials")

    def _ask_for_budget(self) -> None:
        trials, seconds = self.problem.trials, self._seconds_per_call
        has_budget = self.session.document.config.limits.has_budget
        if has_budget and self.banner.message.text().endswith(_BUDGET_QUESTION):
            self.banner.tell("")
        if (
            seconds < SLOW_SECONDS
            or has_budget
            or trials is self._asked_budget
            or not self.session.is_playing
        ):
            return
        self._asked_budget = trials
        offers = {
            f"{calls} ({duration(calls * seconds / 60)})": functools.partial(
                self.calls.set_budget, calls
            )
            for calls in (60, 250, 1000)
        }
        self.banner.tell(f"A call takes {seconds:.2g} s. {_BUDGET_QUESTION}", offers)

    def _listen(self) -> None:
        self._silence.stop()
        if self.banner.offers.keys() == {"Stop it"}:
            self.banner.tell("")
        if (
            not self.problem.is_typed
            and not self.session.player.is_idle
            and not self.session.player.is_waiting
        ):
            self._silence.setInterval(
                max(
                    self.patience_ms,
                    min(int(3000 * self._seconds_per_call * self.problem.calling.workers), 10**9),
                )
            )
            self._silence.start()

    def _offer_to_stop(self) -> None:
        text = (
            "Your function is taking a while to answer. Stopping it keeps the best result so far."
        )
        self.banner.tell(text, {"Stop it": self.session.player.unload})
