"""The Compare workspace runs races and experiments on the problem of another workspace."""

import functools
import math
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QThread, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

from tsp_core.engine.config import RunConfig
from tsp_core.errors import InputError, counted
from tsp_core.experiments.comparison import Comparison
from tsp_core.experiments.execution import Experiment
from tsp_core.experiments.executors import open_executor
from tsp_core.experiments.plan import Configuration, Plan, Trial
from tsp_core.experiments.report import REPORTS
from tsp_core.tables.amounts import amount
from tsp_studio.compare.contest import ContendersPanel, TermsPanel
from tsp_studio.compare.findings import FindingsPanel
from tsp_studio.compare.race import MOST_LANES, Race
from tsp_studio.shell.plots.invitation import Invitation
from tsp_studio.shell.plots.sketch import Sketch
from tsp_studio.shell.services import Services
from tsp_studio.shell.widgets import action, menu_button
from tsp_studio.shell.wording import progress_phrase
from tsp_studio.shell.workspace import Workspace

_UPDATE_SECONDS = 0.5
_WORTH_ASKING_SECONDS = 30


class _Lab(QThread):
    """Feeds the workers, and sums up their results now and then."""

    progressed = Signal(object, str)
    failed = Signal(object)

    def __init__(self, plan: Plan, scheduler: str, parent: Workspace) -> None:
        super().__init__(parent)
        self._plan, self._scheduler, self._due = plan, scheduler, 0.0
        self.cancelled = threading.Event()

    def run(self) -> None:
        try:
            experiment = Experiment(self._plan, store=True)

            def check() -> bool:
                if experiment.seconds >= self._due:
                    self._report(experiment)
                return self.cancelled.is_set()

            experiment.run(functools.partial(open_executor, self._scheduler), check)
            self._report(experiment)
        except Exception as error:
            self.failed.emit(error)

    def _report(self, experiment: Experiment) -> None:
        began, comparison = experiment.seconds, Comparison.of(experiment)
        self._due = experiment.seconds + min(
            3, max(_UPDATE_SECONDS, 10 * (experiment.seconds - began))
        )
        done = len(comparison.runs)
        is_paused = self.cancelled.is_set() and done < self._plan.size
        phrase = progress_phrase(done, self._plan.size, experiment.seconds_left(done))
        parts = [phrase, f"seeds from {experiment.seed}", *["paused: Run resumes it"] * is_paused]
        self.progressed.emit(comparison, " · ".join([*parts, *experiment.notes]))


class CompareWorkspace(Workspace):
    title = "Compare"

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.controls = self
        self._file: object = None  # tells which piece of work is on display
        self._lab: _Lab | None = None
        self._pace, self._progress = math.inf, ""
        self._problem: Any = None  # the one that the target is meant for
        self._expendable: Comparison | None = None  # exported, or given up by the user
        self._export_button = menu_button("Export", self.export_menu)
        self.contenders, self.terms = (
            ContendersPanel(services.operators),
            TermsPanel(self._export_button),
        )
        self.contenders.source.chosen.connect(self._use_source)
        self.terms.best_of_ten_requested.connect(self.best_of_ten)
        self.race, self.findings, self._blank = Race(services), FindingsPanel(), Sketch()
        self.race.state_changed.connect(self.state_changed)
        self.race.failed.connect(self.fail)
        self.findings.run_chosen.connect(self.replay)
        Invitation(
            self._blank,
            "Which method, and which settings?",
            "Set up a route or a function in its workspace, choose contenders here, and press Run.",
        )
        self._pages = QStackedWidget()
        for page in (self._blank, self.race, self.findings):
            self._pages.addWidget(page)
        for suffix, text in ((".html", "Report"), (".csv", "Every run")):
            self.export_menu.addAction(
                action(self, f"{text} ({suffix})…", functools.partial(self._export, suffix))
            )
        self._allow_export(False)
        self.menu_entries["Run"].append(action(self, "Best of &ten runs", self.best_of_ten))
        self.arrange(self.contenders, self._pages, self.terms)

    def showEvent(self, event: QShowEvent) -> None:
        usable = {
            title: f"{title}: {each.session.work.name}"
            for title, each in self.services.sources.items()
            if each.session.can_run and each.session.document.kind.has_single_value
        }
        self.contenders.source.set_options(usable)
        self.contenders.source.set_value(next(reversed(usable), None))  # the one last seen
        QTimer.singleShot(0, self, self.state_changed.emit)
        self._use_source()

    @property
    def source(self) -> Any:
        """The session whose problem is compared, if there is one."""
        chosen = self.services.sources.get(self.contenders.source.value())
        return chosen and chosen.session

    def _use_source(self) -> None:
        self.session_to_save = source = self.source
        first = next(iter(self.services.sources.values())).session
        self.contenders.show_kind((source or first).problem.kind)
        file, before_file = source and source.file, self._file
        if file is not before_file and not self.is_playing:
            self._file = file
            self._show_kept_experiment()
        problem, before = source and source.problem, self._problem
        if before and problem and not (problem.kind == before.kind and problem.can_adopt(before)):
            self.terms.edit("target", None)
        self._problem = problem

    def _show_kept_experiment(self) -> None:
        """Show the experiment that Save would store, and never that of another project."""
        kept = self.source and self.source.display.present.experiment
        self.banner.hide()
        self._allow_export(False)
        self._pages.setCurrentWidget(self.findings if kept else self._blank)
        if kept:
            self.terms.set_mode("Experiment")
            self.findings.name = self.source.work.name
            self._show(kept, f"{counted(len(kept.runs), 'run')} · seeds from {kept.seed}")

    def _allow_export(self, is_allowed: bool) -> None:
        for part in (self.export_menu, self._export_button):
            part.setEnabled(is_allowed)

    def may_discard(self) -> bool:
        """The runs of an unfinished experiment are stored, so only a finished one can be lost."""
        found = self.findings.comparison
        if found is None or found is self._expendable or len(found.runs) < found.plan.size:
            return True
        for session, _ in self.services.sources.values():
            is_saved = session.file.path is not None and not session.file.is_modified
            if is_saved and session.display.present.experiment is found:
                return True
        question = "The results of the last experiment have not been saved or exported."
        if found.seconds < _WORTH_ASKING_SECONDS or self.services.ask(question, "Discard them"):
            self._expendable = found
        return found is self._expendable

    @property
    def _is_experimenting(self) -> bool:
        return self._lab is not None and not self._lab.isFinished()

    @property
    def can_run(self) -> bool:
        return self.source is not None

    @property
    def can_reset(self) -> bool:
        return self._pages.currentWidget() is not self._blank

    @property
    def is_playing(self) -> bool:
        return self._is_experimenting or any(lane.player.is_playing for lane in self.race.lanes)

    @property
    def pace(self) -> float:
        return self._pace

    def choose_pace(self, generations_per_second: float) -> None:
        self._pace = generations_per_second
        for lane in self.race.lanes:
            lane.player.set_pace(generations_per_second)

    def _plan(self) -> Plan:
        problem, terms = self.source.problem, self.terms.terms
        configurations = self.contenders.configurations
        if self.terms.mode == "Race" and not 2 <= len(configurations) <= MOST_LANES:
            raise InputError(
                f"A race needs 2 to {MOST_LANES} different contenders, not {len(configurations)}."
            )
        return Plan(problem, configurations, terms.runs, terms.limits, terms.seed)

    def play(self, steps_once: bool = False) -> None:
        if self._is_experimenting or not self.may_discard() or not self.source.may_start():
            return
        self.banner.hide()
        try:
            if self.terms.mode == "Experiment":
                self._experiment(self._plan())
                return
            if self.race.is_over:
                picture = self.services.sources[self.contenders.source.value()].picture
                self.race.load(self._plan(), picture)
        except InputError as error:
            self.fail(error)
            return
        self._pages.setCurrentWidget(self.race)
        self._allow_export(False)
        self.choose_pace(self._pace)
        for lane in self.race.lanes:
            if lane.player.has_run:
                (lane.player.step if steps_once else lane.player.play)()

    def step(self) -> None:
        if self.terms.mode == "Race":
            self.play(steps_once=True)

    def pause(self) -> None:
        """An experiment is cancelled. Its finished runs are stored, so Run resumes it."""
        if self._lab is not None:
            self._lab.cancelled.set()
        for lane in self.race.lanes:
            lane.player.pause()

    def reset(self) -> None:
        if not self.may_discard():
            return
        self.pause()
        self.race.unload()
        self.banner.hide()
        self._allow_export(False)
        self._pages.setCurrentWidget(self._blank)
        self.state_changed.emit()

    def best_of_ten(self) -> None:
        source = self.source
        if (
            source is None
            or self._is_experimenting
            or not (self.may_discard() and source.may_start())
        ):
            return
        config = source.document.config
        settings = source.document.settings.unusual_values()
        configurations = [Configuration(config.algorithm, settings)]
        self._show_terms([replace(config, settings=settings)])
        self.terms.edit("runs", 10)
        self.terms.edit("seed", None)
        try:
            self._experiment(Plan(source.problem, configurations, 10, config.limits))
        except InputError as error:
            self.fail(error)

    def _show_terms(self, configs: Sequence[RunConfig]) -> None:
        self.contenders.show_configs(self.source.problem.kind, configs)
        self.terms.terms = self.terms.terms.like(configs[0].limits)
        self.terms.set_mode("Experiment")

    def experiment_with(self, configs: Sequence[RunConfig]) -> None:
        """Compare by generations, because Python would lose to compiled code on time alone."""
        if self.source is not None and not self._is_experimenting:
            limits = configs[0].limits
            limits = replace(limits, generations=min(limits.generations or 200, 200))
            self._show_terms([replace(each, limits=limits) for each in configs])
            self.play()

    def _experiment(self, plan: Plan) -> None:
        self.race.unload()
        self.findings.name = self.source.work.name
        self._lab, self._progress = (
            _Lab(plan, self.terms.scheduler.text().strip(), self),
            "starting",
        )
        self._tested = self.source, self.source.file
        self._lab.progressed.connect(self._show)
        self._lab.progressed.connect(self._keep)
        self._lab.failed.connect(self.fail)
        self._lab.finished.connect(self.state_changed)
        self._lab.start()
        self._pages.setCurrentWidget(self.findings)
        self.state_changed.emit()

    def _keep(self, comparison: Comparison) -> None:
        """Make a finished experiment part of the project that its problem came from."""
        session, file = self._tested
        if len(comparison.runs) == comparison.plan.size and session.file is file:
            session.keep_experiment(comparison)

    def _show(self, comparison: Comparison, progress: str) -> None:
        self._progress = progress
        self.findings.show_comparison(comparison)
        self._allow_export(bool(comparison.runs))
        best = comparison.best_run
        if (
            best is not None
            and best.value is not None
            and len(comparison.runs) == comparison.plan.size
        ):
            self.banner.tell(
                f"The best run reached {amount(best.value)}, with seed {best.seed}.",
                {"Replay it": lambda: self.replay(best)},
            )
        self.state_changed.emit()

    def replay(self, trial: Trial) -> None:
        """Run it again in the workspace of its problem, to the generation that it reached."""
        assert self.findings.comparison is not None
        plan = self.findings.comparison.plan
        settings = next(each.settings for each in plan.configurations if each.label == trial.label)
        limits = (
            plan.limits
            if trial.error
            else replace(plan.limits, time=None, generations=trial.generations)
        )
        self.problem_sent.emit(
            plan.problem, RunConfig(trial.algorithm, settings, limits, trial.seed)
        )

    def _export(self, suffix: str) -> None:
        comparison = self.findings.comparison
        if comparison and (path := self.exporter.ask_path("comparison", suffix)):

            def written() -> None:
                self._expendable = comparison

            self.exporter.write(path, lambda: REPORTS[suffix](comparison), written)

    def status(self) -> str:
        if self._pages.currentWidget() is self.race:
            state = "racing" if self.is_playing else "paused"
            state = f"finished: {self.race.outcome}" if self.race.is_over else state
            return f"seed {self.race.seed} · {state}"
        return self._progress if self._pages.currentWidget() is self.findings else ""

    def shut_down(self) -> None:
        self.pause()
        self.race.shut_down()
        if self._lab is not None:
            self._lab.wait()
