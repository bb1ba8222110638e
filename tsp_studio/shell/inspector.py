"""Opens the inside of a workspace's run, in the place of its left panel."""

from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter

from tsp_core.engine.birth import story_of
from tsp_core.engine.timeline import Timeline
from tsp_core.session.session import Session
from tsp_studio.shell.operators.page import OperatorPage
from tsp_studio.shell.panels.inside import InsidePanel
from tsp_studio.shell.services import Services


class Inspector(QObject):
    comparison_wanted = Signal(object)

    def __init__(
        self, session: Session, services: Services, columns: QSplitter, edge_picture: Any
    ) -> None:
        super().__init__(columns)
        self._services = services
        self._session, self._columns, self._child = session, columns, 0
        self._edge_picture = edge_picture
        self._shown: object = None
        self._asked: object = None
        self._always_wants_population = session.player.wants_population
        self.panel: InsidePanel | None = None
        self.action = QAction("Look &inside", self, checkable=True)
        self.action.setShortcut("Ctrl+I")
        self.action.toggled.connect(self._open)

    def _open(self, is_open: bool) -> None:
        session, columns = self._session, self._columns
        if self.panel is None:
            page = OperatorPage(session, self._services)
            page.comparison_wanted.connect(self.comparison_wanted)
            self.panel = InsidePanel(self._next_child, self.action.toggle, self._edge_picture, page)
            self.panel.currentChanged.connect(self.refresh)
            columns.insertWidget(1, self.panel)
        columns.setFocus()  # or it would pass from the hidden panel to a setting
        self.panel.setVisible(is_open)
        columns.widget(0).setVisible(not is_open)  # type: ignore[union-attr]
        columns.setStretchFactor(1, 0)
        columns.setSizes([1, 1, 10_000, 1])
        if is_open:  # a picture of a population needs as much room as that of its best
            _, own, centre, right = columns.sizes()
            columns.setSizes([0, (own + centre) * 9 // 20, (own + centre) * 11 // 20, right])
        session.player.want_population(is_open or self._always_wants_population)
        session.display.ask()
        self.refresh()

    def show_population(self, is_shown: bool) -> None:
        self.action.setChecked(is_shown)
        if self.panel is not None:
            self.panel.setCurrentWidget(self.panel.population)
            self._child = self.panel.birth.index = 0

    def show_birth(self, stage: int) -> None:
        self.action.setChecked(True)
        assert self.panel is not None
        self.panel.birth.index = stage
        self.panel.setCurrentWidget(self.panel.birth)
        if stage < len(self.panel.birth.stages):
            self.panel.birth.turn_to(stage)

    def write_operator(self, role: str = "") -> None:
        """Open the editor: with a `role` on a new template, and otherwise as it was left."""
        self.action.setChecked(True)
        assert self.panel is not None
        self.panel.setCurrentWidget(self.panel.operator)
        if role:
            self.panel.operator.show_role(role, is_new=True)
        self.panel.operator.code.setFocus()

    def _next_child(self) -> None:
        assert self.panel is not None
        self._child, self.panel.birth.index = self._child + 1, 0
        self.refresh()

    def refresh(self) -> None:
        session, panel, snapshot = self._session, self.panel, self._session.snapshot
        if panel is None or not self.action.isChecked():
            return
        if snapshot is not self._shown:
            self._shown = snapshot
            panel.population.show_run(snapshot)
        if panel.currentIndex() == panel.indexOf(panel.operator):
            panel.operator.follow()
        if panel.currentWidget() is not panel.birth:
            return
        stored = session.display.present.stored_run
        if (
            session.is_playing
            or snapshot is None
            or snapshot.generation < 1
            or not (session.player.has_run or (stored and not session.display.present.user_code))
        ):
            self._asked = None
            panel.birth.show_message(
                "Pause a run after its first generation to see how a child was made."
            )
            return
        child, generation = self._child, snapshot.generation
        question = (child, generation, snapshot.seed, len(snapshot.changes), id(snapshot.origin))
        if question != self._asked:
            self._asked = question

            def ask(timeline: Timeline) -> Any:
                if stored is not None:
                    timeline.catch_up(stored, generation)
                fork = timeline.before(generation)
                return fork.context.problem, story_of(fork, child)

            session.has_timeline()
            session.player.ask(
                ask,
                lambda answer: panel.birth.show_story(*answer) if question == self._asked else None,
            )
