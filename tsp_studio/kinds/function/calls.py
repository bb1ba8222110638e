"""Lets the user say how a Python file or a program is called, and how often."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QWidget

from tsp_core.engine.settings import Spec
from tsp_core.jit.threads import MAX_THREADS
from tsp_core.session.session import Session
from tsp_studio.shell.panels.settings_form import TypedField
from tsp_studio.shell.widgets import column, label

_BUDGET = Spec(
    "Budget of calls",
    "The search plans for this many calls, and those made before count too.",
    int,
    optional=True,
    valid=(1, 10**9),
    when_empty="no limit",
)
_WORKERS = Spec("Calls at once", "How many calls run side by side.", int, valid=(1, MAX_THREADS))
_TIMEOUT = Spec(
    "Seconds for a call",
    "A call that takes longer is a failed trial.",
    float,
    optional=True,
    valid=(0.001, 10**8),
    when_empty="no limit",
)


class CallsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.budget, self.workers, self.timeout = map(TypedField, (_BUDGET, _WORKERS, _TIMEOUT))
        self.budget.edited.connect(self.set_budget)
        self.workers.edited.connect(lambda workers: self._set(workers=workers))
        self.timeout.edited.connect(lambda timeout: self._set(timeout=timeout))
        self.setLayout(
            column(label("Calls", "heading"), self.budget, self.workers, self.timeout, spacing=4)
        )
        session.display.changed.connect(self._show)
        self._shown: object = None
        self.hide()

    def _show(self, *_: object) -> None:
        problem, limits = self._session.problem, self._session.document.config.limits
        self.setVisible(not problem.is_typed)
        values = limits.evaluations, problem.calling.workers, problem.calling.timeout
        if values != self._shown:  # or it would overwrite what is being typed
            self._shown = values
            for field, value in zip((self.budget, self.workers, self.timeout), values, strict=True):
                field.set_value(value)

    def set_budget(self, calls: int | None) -> None:
        config = self._session.document.config
        self._session.edit_config(
            replace(config, limits=config.limits.changed({"evaluations": calls}))
        )

    def _set(self, **change: Any) -> None:
        problem = self._session.problem
        if (calling := replace(problem.calling, **change)) != problem.calling:
            self._session.edit(replace(problem, calling=calling), "Change the calls")
