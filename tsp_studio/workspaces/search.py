"""A workspace around one problem and one run: what routes, functions and fits have in common."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QWidget

from tsp_core.algorithms.base import Best, P
from tsp_core.compiled import Array
from tsp_core.errors import InputError
from tsp_core.formats.project import Project
from tsp_core.presets import PRESETS, Recipe
from tsp_core.run import Run, Snapshot
from tsp_core.timeline import run_from_origin
from tsp_studio.panels.result import ResultPanel
from tsp_studio.services import Services
from tsp_studio.widgets import column, holder
from tsp_studio.wording import amount
from tsp_studio.workspaces.edits import Edit
from tsp_studio.workspaces.inspector import Inspector
from tsp_studio.workspaces.rewinder import Rewinder
from tsp_studio.workspaces.sharing import Sharing
from tsp_studio.workspaces.tuned import TunedWorkspace


class SearchWorkspace(TunedWorkspace[P]):
    modified = Signal()

    def __init__(self, services: Services, problem: P) -> None:
        super().__init__(services, problem)
        self.snapshot: Snapshot[P] | None = None  # what is on display
        self.record: Snapshot[P] | None = None  # the best of all runs on this problem
        self.starts: Array | None = None  # for the next run
        self.path: Path | None = None  # of the project
        self.is_modified = False
        self.revision = 0  # counts the changes, to tell whether any came during a save
        self.player.updated.connect(self._receive)
        self.player.state_changed.connect(self._drop_stale_result)
        self.tuning.preset_chosen.connect(self.choose_preset)
        self.tuning.recipe_edited.connect(self.edit_recipe)
        self.rewinder = Rewinder(self)
        self.source: Path | None = None  # a file that gives the problem with no options
        self._saved_run: Snapshot[P] | None = None  # to resume
        self.result = ResultPanel(self.export_menu, self.show_record)

    def build(self, left: QWidget, canvas: QWidget) -> None:
        """Finish the set-up, once a subclass has made its own parts."""
        self.centre = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        self.centre.addWidget(canvas)
        self.centre.addWidget(self.progress)
        self.centre.setSizes([7200, 2800])
        right = column(self.tuning, self.result, spacing=0)
        right.setStretch(0, 1)
        self.arrange(left, self.centre, holder(right))
        self.inspector, self.sharing = Inspector(self), Sharing(self)
        self.menu_entries["View"] += [self.progress.log_action, self.inspector.action]
        self.menu_entries["Run"] += self.rewinder.actions
        self.progress.add_switch("Look inside", self.inspector.action)
        self._use_preset("Watch")
        self.show_problem(is_new=True)
        self.display(None)

    # For subclasses to fill in.

    def show_problem(self, is_new: bool) -> None:
        raise NotImplementedError

    def show_run(self, snapshot: Snapshot[P] | None) -> None:
        """Draw the snapshot, and describe its best in `self.result`."""
        raise NotImplementedError

    def blank_problem(self) -> P:
        raise NotImplementedError

    def describe_problem(self) -> str:
        raise NotImplementedError

    def figure(self, best: Best) -> str:
        return amount(self.problem.sign * best.value)

    def carried_over(self) -> Snapshot[P] | None:
        """What to show after an edit, if the result on display has no run behind it."""
        return None

    def may_start(self) -> bool:
        return True

    @property
    def name(self) -> str:
        return self.path.stem if self.path else self.problem.title or "Untitled"

    # The problem.

    def open_problem(self, problem: P) -> None:
        """Begin a new, unsaved piece of work."""
        self.reset()
        self.source = None
        self.lesson_banner.hide()
        self.edits.clear()
        self.banner.hide()
        self.problem, self.path, self.record, self.starts = problem, None, None, None
        self._suit_recipe()
        self.snapshot = None
        self.show_problem(is_new=True)
        self.display(None)
        self.set_modified(False)

    def edit(self, problem: P, description: str) -> None:
        """Change the problem in a way that can be undone. A run carries on."""
        self.rewinder.branch()
        self.edits.note(Edit(description, self.problem, self.record))
        self.apply_edit(problem, description, None)

    def undo_or_redo(self, is_undo: bool) -> None:
        self.rewinder.branch(is_an_edit=False)
        description, problem, record = self.edits.cross(is_undo, self.problem, self.record)
        self.apply_edit(problem, f"Undo {description.lower()}" if is_undo else description, record)

    def replace_problem(self, problem: P, description: str) -> None:
        """Put another problem in the place of this one. Undo brings back whatever is worth it."""
        if self.is_modified or self.path is not None:
            self.edit(problem, description)
            self.show_problem(is_new=True)
        else:
            self.open_problem(problem)

    def apply_edit(self, problem: P, description: str, record: Snapshot[P] | None) -> None:
        """`record` is the best that was found when this problem was last on display."""
        before, self.problem = self.problem, problem
        self.banner.hide()
        self.set_modified(True)
        is_related = problem.can_adopt(before)
        self.show_problem(is_new=not is_related and self.can_run and not before.is_blank)
        if problem.is_same_task(before):
            self.display(self.snapshot)
            return
        if not is_related:
            self.lesson_banner.hide()
            self._suit_recipe()
        self.record, self.starts, self._saved_run = record, None, None
        try:
            problem.check()
        except InputError as error:
            self.reset()
            if self.can_run:
                self.fail(error)
            return
        if not is_related:
            was_playing = self.is_playing
            self.reset()
            if was_playing and self.can_run:
                self.play()
        elif self.player.has_run:
            self.player.post(lambda run: run.change_problem(problem, description), urgent=True)
        else:
            if (best := self.best) is not None:
                self.starts = problem.adopt(best.candidate[None], before)
            self.display(self.carried_over())

    # How to search.

    def choose_preset(self, name: str) -> None:
        self.rewinder.return_to_present()
        was_playing = self.is_playing
        self._use_preset(name)
        self._restart(was_playing)

    def edit_recipe(self, recipe: Recipe) -> None:
        self.rewinder.branch()
        old, old_settings = self.tuning.recipe, self.tuning.settings
        self.use_recipe(recipe, self.preset if recipe.algorithm == old.algorithm else None)
        if recipe == old:
            return
        settings = self.tuning.settings
        if recipe.algorithm != old.algorithm or recipe.seed != old.seed:
            self._restart(self.is_playing)
        elif recipe.limits != old.limits:
            self.player.post(lambda run: run.change_limits(recipe.limits))
        elif settings != old_settings and not self._has_ended:
            self.player.post(lambda run: run.change_settings(settings))
        self.note_progress()

    def _restart(self, was_playing: bool) -> None:
        self._saved_run = None
        if was_playing:
            self.reset()
            self.play()
        else:
            self.player.unload()  # its result stays on display until the next run

    # Running.

    @property
    def best(self) -> Best | None:
        return None if self.snapshot is None else self.snapshot.best

    @property
    def _has_ended(self) -> bool:
        return self.snapshot is not None and self.snapshot.stopped is not None

    @property
    def can_run(self) -> bool:
        return not self.problem.is_blank

    @property
    def can_reset(self) -> bool:
        return self.player.has_run or self.snapshot is not None

    def play(self) -> None:
        if self._ensure_run():
            self.player.play()

    def step(self) -> None:
        if self._ensure_run():
            self.player.step()

    def reset(self) -> None:
        self.rewinder.return_to_present()
        self.player.unload()
        self.starts = self._saved_run = None
        self.progress.curve.old_futures = []
        self.display(None)

    def _ensure_run(self) -> bool:
        if not self.may_start():
            return False
        self.rewinder.branch()
        if self.player.has_run and not (self._has_ended and self.player.is_idle):
            return True
        recipe, saved, settings = self.tuning.recipe, self._saved_run, self.tuning.settings
        try:
            plan = recipe.algorithm, recipe.settings, recipe.limits, recipe.seed
            run = (
                run_from_origin(saved, recipe.limits)
                if saved
                else Run(self.problem, *plan, starts=self.starts)
            )
        except InputError as error:
            self.fail(error)
            return False
        self.banner.clear_fault()
        self.starts = None
        self._suit_pace()
        self.player.load(run)
        self._saved_run, self.progress.curve.old_futures = None, []
        if saved is not None:
            self.player.ask(lambda timeline: timeline.resume(saved), lambda _: None)
            self.player.post(lambda run: run.change_settings(settings))
        self.display(saved)
        return True

    def _receive(self, snapshot: Snapshot[P]) -> None:
        if self.rewinder.note_present(snapshot) or not snapshot.problem.is_same_task(self.problem):
            return  # the past is on display, or this is from before an edit
        if snapshot.best is not None and (
            self.record is None or _rank(snapshot) <= _rank(self.record)
        ):
            self.record = snapshot
        self.display(snapshot)
        self.note_progress()

    def _drop_stale_result(self) -> None:
        """A run may be let go before it has caught up with an edit."""
        shown = self.snapshot
        if shown and not self.player.has_run and not shown.problem.is_same_task(self.problem):
            self.display(None)

    def display(self, snapshot: Snapshot[P] | None) -> None:
        self.snapshot = snapshot
        self.show_run(snapshot)
        self.progress.curve.show_run(snapshot)
        self.export_menu.setEnabled(self.best is not None)
        record = self._better_record()
        self.result.show_record(self.figure(record.best) if record and record.best else "")
        self.state_changed.emit()

    def _better_record(self) -> Snapshot[P] | None:
        if self.record is None or self.record.best is None or self.problem.kind == "front":
            return None
        if self.snapshot is None or self.best is None:
            return self.record
        is_visibly_better = self.figure(self.record.best) != self.figure(self.best)
        return (
            self.record if _rank(self.record) < _rank(self.snapshot) and is_visibly_better else None
        )

    def show_record(self) -> None:
        self.rewinder.return_to_present()
        self.player.unload()
        self.display(self.record)

    def status(self) -> str:
        snapshot = self.snapshot
        if self.player.is_waiting:
            return "The run starts as soon as its code is compiled. This happens only once."
        if snapshot is None:
            return self.describe_problem() + " · starting" * self.is_playing
        state = "running" if self.is_playing else "paused"
        if self.rewinder.generation is not None:
            state = "looking back: Run goes on from here"
        elif snapshot.stopped is not None:
            state = f"stopped: {snapshot.stopped.phrase}"
        return (
            f"generation {snapshot.generation:,} · {self.describe_problem()} · seed {snapshot.seed}"
            f" · {snapshot.seconds:.2f} s · {state}"
        )

    # Projects.

    def note_progress(self) -> None:
        """A result or a setting has changed. That is worth saving once there is work to keep."""
        if (
            self.path is not None
            or self.is_modified
            or (self.snapshot and self.snapshot.seconds > 5)
        ):
            self.set_modified(True)

    def set_modified(self, is_modified: bool) -> None:
        self.is_modified = is_modified
        self.revision += is_modified
        self.modified.emit()
        self.state_changed.emit()

    def project(self) -> Project:
        if (present := self.rewinder.project()) is not None:
            return replace(present, preset=self.preset, record=self.record)
        is_current = self.snapshot is not None and self.snapshot.problem.is_same_task(self.problem)
        recipe = replace(self.tuning.recipe, settings=self.tuning.settings.values())
        last_run = self.snapshot if is_current else None
        return Project(self.problem, recipe, self.preset, last_run, self._better_record())

    def open_project(self, project: Project, path: Path | None) -> None:
        self.open_problem(project.problem)  # type: ignore[arg-type]
        preset = project.preset if project.preset in PRESETS[self.problem.kind] else None
        if preset is not None:
            self._use_preset(preset)
        self.use_recipe(project.recipe, preset)
        self.path, last_run = path, project.last_run
        self.record = project.record or last_run
        if last_run is not None and last_run.best is not None and last_run.stopped is None:
            self.starts = last_run.best.candidate[None]
            if last_run.origin and last_run.algorithm == project.recipe.algorithm:
                self._saved_run = last_run
        self.display(last_run)


def _rank(snapshot: Snapshot[Any]) -> tuple[float, float]:
    best = snapshot.best
    return (float("inf"),) * 2 if best is None else (best.violation, best.value)
