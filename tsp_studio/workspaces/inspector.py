"""Opens the inside of a workspace's run, in the place of its left panel."""

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from tsp_core.insight.birth import story_of
from tsp_core.timeline import Timeline
from tsp_studio.panels.inside import InsidePanel

if TYPE_CHECKING:
    from tsp_studio.workspaces.search import SearchWorkspace


class Inspector(QObject):
    def __init__(self, space: "SearchWorkspace[Any]") -> None:
        super().__init__(space)
        self._space, self._child = space, 0
        self._shown: object = None
        self._asked: object = None
        self._always_wants_population = space.player.wants_population
        self.panel: InsidePanel | None = None
        self.action = QAction("Look &inside", self, checkable=True)
        self.action.setShortcut("Ctrl+I")
        self.action.toggled.connect(self._open)
        space.state_changed.connect(self.refresh)

    def _open(self, is_open: bool) -> None:
        space = self._space
        if self.panel is None:
            self.panel = InsidePanel(self._next_child, self.action.toggle)
            self.panel.currentChanged.connect(self.refresh)
            space.columns.insertWidget(1, self.panel)
        space.setFocus()  # or it would pass from the hidden panel to a setting
        self.panel.setVisible(is_open)
        space.columns.widget(0).setVisible(not is_open)  # type: ignore[union-attr]
        space.columns.setStretchFactor(1, 0)
        space.columns.setSizes([1, 1, 10_000, 1])
        if is_open:  # a picture of a population needs as much room as that of its best
            _, own, centre, right = space.columns.sizes()
            space.columns.setSizes([0, (own + centre) * 9 // 20, (own + centre) * 11 // 20, right])
        space.player.want_population(is_open or self._always_wants_population)
        space.rewinder.ask()
        self.refresh()

    def show_population(self, is_shown: bool) -> None:
        self.action.setChecked(is_shown)
        if self.panel is not None:
            self.panel.setCurrentWidget(self.panel.population)
            self._child = self.panel.birth.index = 0

    def _next_child(self) -> None:
        assert self.panel is not None
        self._child, self.panel.birth.index = self._child + 1, 0
        self.refresh()

    def refresh(self) -> None:
        space, panel, snapshot = self._space, self.panel, self._space.snapshot
        if panel is None or not self.action.isChecked():
            return
        if snapshot is not self._shown:
            self._shown = snapshot
            panel.population.show_run(snapshot)
        if panel.currentWidget() is not panel.birth:
            return
        if (
            space.is_playing
            or snapshot is None
            or snapshot.generation < 1
            or not space.player.has_run
        ):
            self._asked = None
            panel.birth.show_message(
                "Pause a run after its first generation to see how a child was made."
            )
            return
        child, generation = self._child, snapshot.generation
        question = (child, generation, snapshot.seed, len(snapshot.changes))
        if question != self._asked:
            self._asked = question

            def ask(timeline: Timeline) -> Any:
                twin = timeline.before(generation)
                return twin.context.problem, story_of(twin, child)

            space.player.ask(
                ask,
                lambda answer: panel.birth.show_story(*answer) if question == self._asked else None,
            )
