"""Leads through the steps of a lesson, and frames the part of the window that each is about."""

import functools
from collections.abc import Mapping

from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from tsp_core.session.session import Session
from tsp_studio.shell.inspector import Inspector
from tsp_studio.shell.lessons import Lesson
from tsp_studio.shell.widgets import Banner


class Tutor(QFrame):
    """The widget itself is the frame."""

    def __init__(
        self, session: Session, inspector: Inspector, banner: Banner, parts: Mapping[str, QWidget]
    ) -> None:
        super().__init__(banner.parentWidget())
        self._session, self._inspector, self._banner, self._parts = (
            session,
            inspector,
            banner,
            parts,
        )
        self.watched: QWidget | None = None
        self.setProperty("role", "pointer")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        # A part gets no event when a splitter moves one of its ancestors, so its place is polled.
        self._following = QTimer(self, interval=100)
        self._following.timeout.connect(self._follow)
        self.hide()

    def show_step(self, lesson: Lesson, index: int) -> None:
        step, session, inspector = lesson.steps[index], self._session, self._inspector
        if step.run:
            session.borrow_config(lesson.configs[step.run])
            session.choose_pace(lesson.pace)
            for _ in range(0 if step.generation is None else step.generation + 1):
                session.step()
        if step.plays_on or (step.run and step.generation is None):
            session.play()
        if step.watch == "birth":
            inspector.show_birth(step.stage)
        elif step.watch == "operator":
            inspector.write_operator()
        elif step.watch == "population":
            inspector.show_population(True)
        self.watched = self._parts.get(step.watch) or inspector.panel
        turns = {"Back": index - 1, "Next": index + 1}
        offers = {
            name: functools.partial(self.show_step, lesson, other)
            for name, other in turns.items()
            if 0 <= other < len(lesson.steps)
        }
        last = {} if "Next" in offers else {"Done": self._banner.hide}
        self._banner.tell(
            f"{lesson.title}, {index + 1} of {len(lesson.steps)}\n{step.text}", offers | last
        )
        self._following.start()

    def _follow(self) -> None:
        part, space = self.watched, self.parentWidget()
        if self._banner.isHidden():
            self._following.stop()
        self.setVisible(self._banner.isVisible() and part is not None and part.isVisible())
        if part is not None and space is not None:
            self.setGeometry(QRect(part.mapTo(space, QPoint()), part.size()))
            self.raise_()
