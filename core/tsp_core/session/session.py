"""A session is what the user of one workspace is working on. Widgets show it and call it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from tsp_core.engine.config import RunConfig
from tsp_core.engine.events import Event
from tsp_core.engine.problem import Problem
from tsp_core.engine.registry import find_kind
from tsp_core.engine.run import Run
from tsp_core.engine.snapshot import Snapshot
from tsp_core.engine.timeline import run_from_origin
from tsp_core.errors import InputError
from tsp_core.experiments.comparison import Comparison
from tsp_core.jit.decorators import Array
from tsp_core.session.display import Display
from tsp_core.session.document import Document, rank
from tsp_core.session.edits import Edits
from tsp_core.session.file import File, Work
from tsp_core.session.player import Player
from tsp_core.session.project import Draft, Project

_WORTH_SAVING_SECONDS = 5


class Session:
    def __init__(self, blank: Problem, player: Player | None = None) -> None:
        self.blank, self.player, self.edits, self.file = blank, player or Player(), Edits(), File()
        first = Document(blank).with_preset(next(iter(find_kind(blank.kind).presets)))
        self.display = Display(first, self.player)
        self.state_changed, self.failed = self.player.state_changed, self.player.failed
        self.modified = Event()
        self.input_wanted = Event()  # before running or saving, so that widgets finish typing
        self.trusted: set[Path | str] = set()  # the code that the user has agreed to run
        self.ask_consent: Callable[[Path | str], bool] = lambda script: False
        self._is_pace_chosen = False
        self.player.updated.connect(self._receive)
        self.state_changed.connect(self._drop_stale_result)
        self.display.branched.connect(self._keep_later_edits)
        self._suit_pace()

    @property
    def document(self) -> Document:
        return self.display.document

    @property
    def problem(self) -> Any:
        return self.document.problem

    @property
    def snapshot(self) -> Snapshot[Any] | None:
        return self.document.snapshot

    @property
    def work(self) -> Work:
        """Return the present work, even while the past is on display."""
        return Work(self.display.present, self.file)

    def _change(self, **fields: Any) -> None:
        self.display.change(lambda document: replace(document, **fields))

    # The problem.

    def open_problem(self, problem: Problem, file: File | None = None) -> None:
        """Begin a new piece of work, and forget the old one."""
        self.edits.clear()
        self._open(self._document_for(problem), file or File())

    def open_project(self, project: Project, file: File) -> None:
        self.edits.clear()
        self._open(Document.of(project), file)

    def replace_problem(self, problem: Problem, description: str, file: File | None = None) -> None:
        """Begin a new piece of work. Undo brings back the old one, if it is worth having."""
        self.input_wanted.emit()
        if self.file.is_modified or self.file.path is not None:
            self.edits.note(description, self.work)
        self._open(self._document_for(problem), file or File())

    def _document_for(self, problem: Problem) -> Document:
        old = self.display.present
        return Document(problem, old.config, old.preset, old.is_borrowed).suited(old.problem)

    def _open(self, document: Document, file: File) -> None:
        self._let_go()
        self.file, before = file, self.document
        self.display.change(lambda _: document, is_new=True)
        self._is_pace_chosen &= document.preset == before.preset and not before.is_borrowed
        self._suit_pace()
        self.modified.emit()

    def edit(self, problem: Problem, description: str) -> None:
        """Change the problem in a way that can be undone. A run carries on."""
        self._change()
        self.edits.note(description, self.work)
        self._apply(problem, description, None, self.document.draft)

    def arrange(self, problem: Problem, candidate: Array, description: str) -> None:
        """Show a result that the user has arranged, in a way that can be undone."""
        self._change()
        old = self.document
        self.edits.note(description, self.work, is_of_result=True)
        run = old.snapshot or old.before_edits
        run = (run.by_hand if run else Snapshot.without_search)(problem, candidate)
        record = min(old.record if problem.is_same_task(old.problem) else None, run, key=rank)
        self._show_result(Document(problem, snapshot=run, record=record))

    def take_result(self, run: Snapshot[Any]) -> None:
        """Show a result that something other than the search has improved."""
        self._change(snapshot=run, record=min(run, self.document.record, key=rank), stored_run=None)
        self.player.unload()
        self._note_progress()

    def _show_result(self, source: Document) -> None:
        self._let_go()
        self.file.is_plain = False
        names = "problem", "snapshot", "record", "before_edits", "starts", "stored_run"
        if not source.problem.is_same_task(self.problem):
            self._change(earlier_runs=())
        self._change(**{name: getattr(source, name) for name in names})
        self.set_modified()

    def undo_or_redo(self, is_undo: bool) -> None:
        self.display.return_to_present()
        description, (document, file), is_of_result = self.edits.take(is_undo, self.work)
        if file is not self.file:
            self._open(document.with_run_stored(), file)
        elif is_of_result:
            self._show_result(document.with_run_stored())
        else:
            said = f"Undo {description.lower()}" if is_undo else description
            self._apply(document.problem, said, document.record, None)

    def _keep_later_edits(self, present: Document) -> None:
        if present.problem is not self.problem:
            self.edits.note("Rewind", Work(present, self.file))

    def _apply(
        self, problem: Problem, description: str, record: Snapshot[Any] | None, draft: Draft | None
    ) -> None:
        before, was_playing = self.problem, self.is_playing
        self.file.is_plain = False
        self.set_modified()
        if problem.is_same_task(before):
            self._change(problem=problem, draft=draft)
            return
        self._drop_stored_run()
        document = replace(
            self.document, problem=problem, record=record, starts=None, draft=draft, earlier_runs=()
        )
        fault, is_related = None, problem.can_adopt(before)
        settled = document.before_edits or (document.snapshot if document.best else None)
        document = replace(
            document, before_edits=settled if is_related and not was_playing else None
        )
        try:
            problem.check()
        except InputError as error:
            fault = error
        if fault or not is_related:
            self.player.unload()
            document = replace(document, snapshot=None, old_futures=())
            document = document if is_related else document.suited(before)
        elif self.player.has_run:
            self.player.post(lambda run: run.change_problem(problem, description), urgent=True)
        else:
            document = document.carried_over(before)
        is_new = not is_related and problem.can_run and not before.is_blank
        self.display.change(lambda _: document, is_new)
        if fault and problem.can_run:
            self.failed.emit(fault)
        elif was_playing and not self.is_playing and self.can_run:
            self.play()

    def set_draft(self, draft: Draft | None) -> None:
        """Keep typed text that does not make a problem yet."""
        if draft != self.document.draft:
            self._change(draft=draft)
            self.set_modified()

    # How to search.

    def choose_preset(self, name: str) -> None:
        self.display.return_to_present()
        self.display.change(lambda document: document.with_preset(name))
        self._is_pace_chosen = False
        self._suit_pace()
        self.restart()

    def borrow_config(self, config: RunConfig) -> None:
        """Use a configuration for this problem only, as a lesson or a replay does."""
        self.reset()
        self._change(config=config, preset=None, is_borrowed=True)

    def edit_config(self, config: RunConfig) -> None:
        old = self.document
        is_same = config.algorithm == old.config.algorithm
        self._change(config=config, preset=old.preset if is_same else None)
        if config == old.config:
            return
        settings = self.document.settings
        is_new_code = not self.trusted.issuperset(each.path for each in settings.scripts)
        members = [getattr(own, "first_population", None) for own in (settings, old.settings)]
        if not is_same or config.seed != old.config.seed or is_new_code or members[0] != members[1]:
            self.restart()
        elif self.document.stored_run is not None:
            pass  # it takes the new values when it resumes
        elif config.limits != old.config.limits:
            self.player.post(lambda run: run.change_limits(config.limits))
        elif settings != old.settings and not self._has_ended:
            self.player.post(lambda run: run.change_settings(settings))
        self._note_progress()

    def restart(self) -> None:
        """Let go of the run, because it cannot go on as it is. If it was playing, begin anew."""
        self.display.return_to_present()
        self._drop_stored_run()
        if self.is_playing:
            self.reset()
            self.play()
        else:
            self.player.unload()  # its result stays on display until the next run

    @property
    def pace(self) -> float:
        return self.player.pace

    def choose_pace(self, generations_per_second: float) -> None:
        self._is_pace_chosen = True
        self.player.set_pace(generations_per_second)

    def _suit_pace(self) -> None:
        kind, name = self.document.kind, self.document.preset
        if name is not None and not self._is_pace_chosen:
            self.player.set_pace(kind.pace_for(self.problem, name, kind.presets[name].pace))
        self.state_changed.emit()

    # Running.

    @property
    def _has_ended(self) -> bool:
        return self.snapshot is not None and self.snapshot.stopped is not None

    @property
    def is_playing(self) -> bool:
        return self.player.is_playing

    @property
    def can_run(self) -> bool:
        return self.problem.can_run and self.document.draft is None

    @property
    def can_reset(self) -> bool:
        return self.player.has_run or self.snapshot is not None

    def may_start(self) -> bool:
        """Take in what has been typed, and get the user's consent to any code that it runs."""
        self.input_wanted.emit()
        for script in self.document.user_code:
            if script not in self.trusted and not self.ask_consent(script):
                return False
            self.trusted.add(script)
        return self.document.draft is None

    def play(self) -> None:
        if self._ensure_run():
            self.player.play()

    def step(self) -> None:
        if self._ensure_run():
            self.player.step()

    def pause(self) -> None:
        self.player.pause()

    def reset(self, starts: Array | None = None) -> None:
        """Forget the run. The next one begins with `starts`, if they are given."""
        self._let_go()
        self.display.change(Document.with_run_set_aside)
        self._change(starts=starts, stored_run=None, before_edits=None)

    def show_record(self) -> None:
        self._let_go()
        self._change(snapshot=self.document.record, stored_run=None)

    def _let_go(self) -> None:
        self.display.return_to_present()
        self.player.unload()

    def _drop_stored_run(self) -> None:
        if self.document.stored_run is not None:
            self.player.unload()  # it may have replayed only a part
            self._change(stored_run=None)

    def _ensure_run(self) -> bool:
        if not self.may_start():
            return False
        self._change(before_edits=None)
        document = self.document
        config, stored, settings = document.config, document.stored_run, document.settings
        if stored is None and self.player.has_run and not (self._has_ended and self.player.is_idle):
            return True
        if stored and (stored.stopped or stored.algorithm != config.algorithm):
            stored = None
        try:
            plan = config.algorithm, config.settings, config.limits, config.seed
            run = (
                run_from_origin(stored, config.limits)
                if stored
                else Run(self.problem, *plan, starts=self.problem.first_candidates(document.starts))
            )
        except InputError as error:
            self.failed.emit(error)
            return False
        self._suit_pace()
        self.player.load(run)
        if stored is not None:
            self.player.ask(lambda timeline: timeline.resume(stored), lambda _: None)
            self.player.post(lambda run: run.change_settings(settings))
        else:
            self.display.change(Document.with_run_set_aside)
        self._change(snapshot=stored, starts=None, stored_run=None, old_futures=())
        return True

    def _receive(self, snapshot: Snapshot[Any]) -> None:
        present = self.display.present
        if present.stored_run is not None or not snapshot.problem.is_same_task(present.problem):
            return  # this is from a replay, or from before an edit
        # With noise, a run's best is an estimate, and a later one holds even if it is worse.
        record = present.record
        is_update = (
            record is not None
            and record is present.snapshot
            and record.generation <= snapshot.generation
        )
        is_record = snapshot.best is not None and (is_update or rank(snapshot) <= rank(record))
        self.display.note(snapshot=snapshot, record=snapshot if is_record else record)
        if self.display.generation is None:
            self._note_progress()

    def _drop_stale_result(self) -> None:
        """A run may be let go before it has caught up with an edit."""
        shown = self.snapshot
        if shown and not self.player.has_run and not shown.problem.is_same_task(self.problem):
            self.display.note(snapshot=None)

    # Looking back.

    def has_timeline(self) -> bool:
        """Tell whether earlier generations can be had. This brings a stored run back."""
        present = self.display.present
        if not self.player.has_run and present.stored_run is not None and self.may_start():
            self.player.load(run_from_origin(present.stored_run, present.config.limits))
        return self.player.has_run

    def look_at(self, generation: int) -> bool:
        """Show an earlier generation, if that is possible. A change then branches from it."""
        if not self.has_timeline():
            return False
        self.pause()
        self.display.look_at(generation)
        return True

    # Saving.

    def keep_experiment(self, comparison: Comparison) -> None:
        self.display.note(experiment=comparison)
        self._note_progress(comparison.seconds)

    def _note_progress(self, seconds: float = 0.0) -> None:
        """A result or a setting has changed. That is worth saving once there is work to keep."""
        seconds += self.snapshot.seconds if self.snapshot else 0.0
        if self.file.path or self.file.is_modified or seconds > _WORTH_SAVING_SECONDS:
            self.set_modified()

    def set_modified(self) -> None:
        self.file.is_modified = True
        self.file.revision += 1
        self.modified.emit()

    def unsaved(self) -> list[Work]:
        """List the work that closing would lose, with any that only Undo can bring back."""
        return [
            Work(document, file)
            for document, file in (self.work, *self.edits.replaced(self.file))
            if file.is_modified and (file.path or document.draft or not document.problem.is_blank)
        ]
