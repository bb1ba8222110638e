"""Puts the panels that every kind of problem shares around a session, and keeps them up to date."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Generic

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from tsp_core.engine.algorithm import Best, P
from tsp_core.engine.config import RunConfig
from tsp_core.engine.scripts import FileFunction
from tsp_core.engine.snapshot import Snapshot
from tsp_core.errors import InputError
from tsp_core.session.document import Document
from tsp_core.session.session import Session
from tsp_core.tables.amounts import amount
from tsp_studio.shell.inspector import Inspector
from tsp_studio.shell.lessons import Lesson
from tsp_studio.shell.operators.page import with_operators
from tsp_studio.shell.panels.progress import ProgressPanel
from tsp_studio.shell.panels.result import ResultPanel
from tsp_studio.shell.panels.tuning import TuningPanel
from tsp_studio.shell.questions import ask_lines
from tsp_studio.shell.services import Services
from tsp_studio.shell.sharing import Sharing
from tsp_studio.shell.tutor import Tutor
from tsp_studio.shell.widgets import action, column, holder
from tsp_studio.shell.workspace import Workspace


class SearchWorkspace(Workspace, Generic[P]):
    """The workspace of a kind adds its own panel and picture. All state is in the session."""

    race_picture: ClassVar[Any] = None  # see `Source`
    edge_picture: ClassVar[Any] = None  # see `InsidePanel`

    def __init__(self, services: Services, blank: P) -> None:
        session = Session(blank, services.new_player())
        super().__init__(services, session)
        self.session = self.controls = session
        self.tuning, self.progress = TuningPanel(services.operators), ProgressPanel()
        self.result = ResultPanel(self.export_menu, session.show_record)
        session.ask_consent = self._ask_consent

    def build(self, left: QWidget, canvas: QWidget) -> None:
        """Finish the set-up, once the kind has made its own parts."""
        session = self.session
        self.centre = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        self.centre.addWidget(canvas)
        self.centre.addWidget(self.progress)
        self.centre.setSizes([7200, 2800])
        right = column(self.tuning, self.result, spacing=0)
        right.setStretch(0, 1)
        self.arrange(left, self.centre, holder(right))
        self.inspector = Inspector(session, self.services, self.columns, self.edge_picture)
        self.inspector.comparison_wanted.connect(self.comparison_wanted)
        parts = {"canvas": canvas, "curve": self.progress, "settings": self.tuning}
        self.tutor = Tutor(session, self.inspector, self.lesson_banner, parts)
        self._typing = action(self, "Type the first &population…", self._ask_for_members)
        self.sharing = Sharing(session, self.exporter, self.banner, self.centre, self.progress)
        self.sharing.add_to(self.export_menu)
        self.menu_entries["View"] += [self.progress.log_action, self.inspector.action]
        self.menu_entries["Run"] += [
            action(self, "Look &back", lambda: self._nudge(-1), "Alt+Left"),
            action(self, "Look for&ward", lambda: self._nudge(1), "Alt+Right"),
            None,
            action(self, "Write an &operator", self.inspector.write_operator),
            self._typing,
        ]
        self.progress.add_switch("Look inside", self.inspector.action)
        self.progress.curve.scrubbed.connect(self.look_at)
        self.tuning.preset_chosen.connect(session.choose_preset)
        self.tuning.config_edited.connect(self._edit_config)
        self.tuning.writing_wanted.connect(self.inspector.write_operator)
        self.services.operators.saved.connect(self._reload)
        session.display.changed.connect(self._show)
        session.failed.connect(self.fail)
        session.player.woke.connect(self.banner.clear_fault)
        for event in (session.state_changed, session.modified):
            event.connect(self.state_changed.emit)
        self.state_changed.connect(self.inspector.refresh)
        self._show(None, is_new=True)

    # Each kind fills in the following.

    def show_problem(self, is_new: bool) -> None:
        raise NotImplementedError

    def show_run(self, snapshot: Snapshot[P] | None) -> None:
        """Draw the snapshot, and describe its best in `self.result`."""
        raise NotImplementedError

    def describe_problem(self) -> str:
        raise NotImplementedError

    def figure(self, best: Best) -> str:
        return amount(self.problem.sign * best.value)

    def lesson_problem(self, lesson: Lesson) -> P:
        raise NotImplementedError

    @property
    def problem(self) -> P:
        return self.session.problem

    def _show(self, before: Document | None, is_new: bool) -> None:
        now = self.session.document
        if before is None or is_new or now.problem is not before.problem:
            self.banner.hide()
            if before is None or is_new or not now.problem.can_adopt(before.problem):
                self.lesson_banner.hide()
            self.show_problem(is_new)
        shown = self.tuning.kind, self.tuning.config, self.tuning.preset
        if shown != (now.problem.kind, now.config, now.preset):
            self.tuning.show_config(now.problem.kind, now.config, now.preset)
            self.progress.show_key(now.kind.curve_label)
            self._typing.setEnabled("first_population" in with_operators(now).settings.specs())
            for script in now.settings.scripts:
                self.services.operators.watch(script.path)
        self.show_run(now.snapshot)
        curve = self.progress.curve
        curve.cursor_at, curve.old_futures = self.session.display.generation, [*now.old_futures]
        curve.earlier = now.earlier_curves
        curve.show_run(now.snapshot)
        self.export_menu.setEnabled(now.best is not None)
        record = now.better_record
        earlier = self.figure(record.best) if record and record.best else ""
        self.result.show_record("" if now.best and earlier == self.figure(now.best) else earlier)
        self.state_changed.emit()

    def _edit_config(self, config: RunConfig) -> None:
        """Choosing an operator from a list is consent to run it."""
        before = self.session.document.config.settings
        for name, value in config.settings.items():
            if value != before.get(name) and (script := FileFunction.named_by(value)):
                self.session.trusted.add(script.path)
        self.session.edit_config(config)

    def _reload(self, path: Path) -> None:
        if any(script.path == path for script in self.session.document.settings.scripts):
            self.session.restart()
            self.banner.tell(f"{path.name} was saved, and the next run uses it as it is now.")

    def _ask_for_members(self) -> None:
        question = (
            "One member on each line, written as Birth shows it:\n11100, or A C B D, or 1.5 -2"
        )
        typed = getattr(self.session.document.settings, "first_population", None) or ""
        if (text := ask_lines(self, question, typed.replace("; ", "\n"))) is not None:
            self.begin_with([each.strip() for each in re.split(r"[;\n]", text) if each.strip()])

    def begin_with(self, members: list[str]) -> None:
        session = self.session
        session.reset()
        config = with_operators(session.document).config
        least = with_operators(session.document).settings.specs()["population"].valid[0]
        settings = {**config.settings, "first_population": "; ".join(members) or None}
        settings |= {"population": max(len(members), least)} if members else {}
        session.edit_config(replace(config, settings=settings))
        if session.can_run:
            session.step()

    def fail(self, error: BaseException) -> None:
        panel = self.inspector.panel
        if panel is not None and panel.operator.isVisible() and isinstance(error, InputError):
            panel.operator.show_error(error)
        else:
            super().fail(error)

    def may_close(self) -> bool:
        return self.inspector.panel is None or self.inspector.panel.operator.may_discard()

    def look_at(self, generation: int) -> None:
        if self.session.snapshot is not None and not self.session.look_at(generation):
            self.banner.tell("Only the curve of this run was kept. Press Run, and then look back.")

    def _nudge(self, step: int) -> None:
        looked_at, run = self.session.display.generation, self.session.snapshot
        if run is not None:
            self.look_at((run.generation if looked_at is None else looked_at) + step)

    def _ask_consent(self, script: Path | str) -> bool:
        what = "Python file" if isinstance(script, Path) else "command"
        question = (
            f"This project runs the {what}\n\n{script}\n\n"
            "which can do anything that you can. Run it?"
        )
        return self.services.ask(question, "Run it") is not None

    def status(self) -> str:
        snapshot = self.session.snapshot
        if self.session.player.is_waiting:
            return "The run starts as soon as its code is compiled. This happens only once."
        if snapshot is None:
            return self.describe_problem() + " · starting" * self.session.is_playing
        state = "running" if self.session.is_playing else "paused"
        if self.session.display.generation is not None:
            state = "looking back: Run goes on from here"
        elif snapshot.stopped is not None:
            state = f"stopped: {snapshot.stopped.phrase}"
        return (
            f"generation {snapshot.generation:,} · {self.describe_problem()} · seed {snapshot.seed}"
            f" · {snapshot.seconds:.2f} s · {state}"
        )

    def shut_down(self) -> None:
        self.session.player.shut_down()
