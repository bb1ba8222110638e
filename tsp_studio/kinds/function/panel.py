"""Turns objectives, constraints and variables into a problem as they are typed."""

import contextlib
from dataclasses import replace

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QMenu, QSpinBox, QWidget

from tsp_core.engine.formulas.postfix import constant_value, family_of
from tsp_core.engine.formulas.syntax import FormulaError, name_given_to
from tsp_core.engine.settings import Spec
from tsp_core.engine.variables import MAX_VARIABLES, Variable
from tsp_core.errors import InputError
from tsp_core.kinds.function.outputs import (
    MAX_OBJECTIVES,
    Constraint,
    Objective,
    needs_dimensions,
    outputs_of,
    variable_names,
)
from tsp_core.kinds.function.parameters import grouped
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_core.kinds.function.script import Script
from tsp_core.session.project import Draft
from tsp_studio.kinds.function.formula_edit import FormulaEdit
from tsp_studio.kinds.function.variables import VariablesPanel
from tsp_studio.shell.panels.settings_form import TypedField
from tsp_studio.shell.widgets import (
    STRETCH,
    Choice,
    button,
    column,
    holder,
    icon_button,
    label,
    menu_button,
    named,
    row,
    scrolling,
)

_USUAL_BOUNDS = (-5.0, 5.0)
_TYPING_PAUSE_MS = 300
_TOLERANCE = Spec(
    "Equalities hold to",
    "How far the two sides of an equality may differ. Left empty, it suits their size.",
    float,
    optional=True,
    valid=(0, 1e9),
    when_empty="automatic",
)


class ObjectiveRow(QWidget):
    edited = Signal()
    removed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.script: Script | None = None
        self.goal = Choice("Goal", {False: "Minimise", True: "Maximise"})
        self.goal.setMinimumContentsLength(8)
        self.goal.chosen.connect(self.edited)
        self.formula = FormulaEdit("Objective", "x^2 + 3*sin(y)")
        self.formula.edited.connect(self.edited)
        self.remove = icon_button("close", "Remove this objective", self.removed.emit)
        self.setLayout(column(row(self.goal, STRETCH, self.remove), self.formula, spacing=4))

    def show_objective(self, objective: Objective) -> None:
        self.script = objective.source if isinstance(objective.source, Script) else None
        self.goal.set_value(objective.maximize)
        self.formula.set_text(objective.label)
        self.formula.box.setReadOnly(self.script is not None)

    @property
    def objective(self) -> Objective:
        return Objective(self.script or self.formula.text, self.goal.value())


class FunctionPanel(QWidget):
    problem_edited = Signal(object, str)  # with a description of the edit
    draft_edited = Signal(object)  # text that does not make a problem, or None once it does

    def __init__(self, gallery: QMenu, sources: QMenu, calls: QWidget) -> None:
        super().__init__()
        self.problem = FunctionProblem()
        self.rows: list[ObjectiveRow] = []
        self._known: dict[str, Variable] = {}  # bounds come back with a variable that was deleted
        self._pins: dict[str, Variable] = {}
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._typing.timeout.connect(self.read)
        self._objectives = column()
        self.add = button("+ Another objective", self._add_objective, "link")
        self.add.setToolTip("With several objectives, the result is a Pareto front.")
        self.constraints = FormulaEdit(
            "Constraints", "One on each line: x + y <= 1", is_multiline=True
        )
        self.constraints.edited.connect(self._typing.start)
        self.tolerance = TypedField(_TOLERANCE)
        self.tolerance.edited.connect(self._set_tolerance)
        self.dimensions = named(QSpinBox(minimum=1, maximum=MAX_VARIABLES), "Dimensions")
        self.dimensions.setKeyboardTracking(False)
        self.dimensions.valueChanged.connect(self.read)
        self._dimensions_row = holder(row(label("n ="), self.dimensions))
        self.variables = VariablesPanel()
        self.variables.edited.connect(self._set_variables)
        self.model = label(role="muted", wrap=True)
        drop = icon_button("close", "Do without it", self._drop_model)
        self._model_row = holder(row(self.model, drop))
        self._model_row.layout().setStretch(0, 1)  # type: ignore[union-attr]
        body = column(
            row(menu_button("Examples", gallery), menu_button("Your code", sources)),
            self._model_row,
            self._objectives,
            row(self.add, STRETCH),
            row(label("Variables", "heading"), STRETCH, self._dimensions_row),
            self.variables,
            label("Constraints", "heading"),
            self.constraints,
            self.tolerance,
            calls,
            STRETCH,
            margin=12,
        )
        self.setLayout(column(scrolling(body)))

    def show_problem(self, problem: FunctionProblem, is_new: bool) -> None:
        if is_new:
            self._known, self._pins = {}, {}
        if problem is not self.problem or is_new:  # not what has just been typed here
            self._typing.stop()
            objectives = problem.objectives or (Objective(""),)
            self._set_row_count(len(objectives))
            for own, objective in zip(self.rows, objectives, strict=True):
                own.show_objective(objective)
            self.constraints.set_text("\n".join(str(each.source) for each in problem.constraints))
            self._show_error(None)
        self.problem = problem
        self._model_row.setVisible(problem.model is not None)
        if problem.model is not None:
            self.model.setText(f"{problem.model.name[:200]}\nFormulas can use its outputs by name.")
        self._known |= {each.name: each for each in problem.variables}
        self.variables.show_variables(problem.variables)
        self.dimensions.blockSignals(True)
        self.dimensions.setValue(problem.dimensions or 2)
        self.dimensions.blockSignals(False)
        self._dimensions_row.setVisible(
            (needs_dimensions(problem.outputs) or self._takes_array(problem))
            and not any(each.group for each in problem.variables)
        )
        self.tolerance.set_value(problem.equality_tolerance)
        self.tolerance.setVisible(bool(problem.equalities.any()))
        self._show_row_buttons()

    def _set_row_count(self, count: int) -> None:
        while len(self.rows) < count:
            self.rows.append(added := ObjectiveRow())
            added.edited.connect(self._typing.start)
            added.removed.connect(self._remove_objective)
            self._objectives.addWidget(added)
        for spare in self.rows[count:]:
            self._drop(spare)

    def _drop(self, own: ObjectiveRow) -> None:
        self.rows.remove(own)
        own.hide()
        own.deleteLater()

    def _show_row_buttons(self) -> None:
        self.add.setVisible(len(self.rows) < MAX_OBJECTIVES)
        for own in self.rows:
            own.remove.setVisible(len(self.rows) > 1 or own.script is not None)

    def _add_objective(self) -> None:
        self._set_row_count(len(self.rows) + 1)
        self._show_row_buttons()
        self.rows[-1].formula.box.setFocus()

    def _remove_objective(self) -> None:
        self._drop(self.sender())  # type: ignore[arg-type]
        self._set_row_count(max(1, len(self.rows)))
        self._show_row_buttons()
        self.read()

    @staticmethod
    def _takes_array(problem: FunctionProblem) -> bool:
        return (
            not problem.is_typed
            and problem.dimensions is not None
            and not any(each.group for each in problem.variables)
        )

    def finish_typing(self) -> None:
        if self._typing.isActive():
            self.read()

    def read(self) -> None:
        """Make a problem of what has been typed, or show what is wrong with it."""
        self._typing.stop()
        try:
            problem = self._typed_problem()
            if not problem.is_blank:
                problem.check()
        except InputError as error:
            self._show_error(error)
            self.draft_edited.emit(
                {
                    "objectives": [own.formula.text for own in self.rows],
                    "goals": ["max" if own.goal.value() else "min" for own in self.rows],
                    "constraints": self.constraints.text.split("\n"),
                }
            )
            return
        self._show_error(None)
        self.draft_edited.emit(None)
        if not problem.is_same_task(self.problem):
            self._announce(problem, "Edit formula")

    def show_draft(self, draft: Draft) -> None:
        texts = draft.get("objectives", [])[:MAX_OBJECTIVES] or [""]
        self._set_row_count(len(texts))
        goals = [*draft.get("goals", []), *["min"] * len(texts)]
        for own, text, goal in zip(self.rows, texts, goals, strict=False):
            if own.script is None:
                own.show_objective(Objective(text, goal == "max"))
        self.constraints.set_text("\n".join(draft.get("constraints", [])))
        self._show_row_buttons()
        self._typing.start()  # which shows what is wrong with it

    def _typed_problem(self) -> FunctionProblem:
        objectives = tuple(own.objective for own in self.rows if own.objective.label.strip())
        constraints = tuple(
            Constraint(line) for line in self.constraints.text.split("\n") if line.strip()
        )
        draft = replace(self.problem, objectives=objectives, constraints=constraints)
        size: int | None = self.dimensions.value()
        if draft.is_typed:
            groups = [own for own in self.problem.space.parameters.values() if own[0].group]
            size = max(map(len, groups), default=size)
            names = variable_names(outputs_of(objectives, constraints), size)
            for members in ([each.name for each in own] for own in groups):  # they stay whole
                if not set(members).isdisjoint(names):
                    names = members + [name for name in names if name not in members]
        elif self._takes_array(self.problem):
            names = [f"x{index + 1}" for index in range(self.dimensions.value())]
        else:
            names, size = self.problem.names, self.problem.dimensions
        return replace(
            draft, variables=tuple(map(self._pinned, map(self._variable, names))), dimensions=size
        )

    def _variable(self, name: str) -> Variable:
        relatives = (
            each
            for each in self.problem.variables
            if family_of(each.name) == family_of(name) and not each.group
        )
        return replace(
            self._known.get(name) or next(relatives, Variable(name, *_USUAL_BOUNDS)), name=name
        )

    def _pinned(self, variable: Variable) -> Variable:
        """A line such as "F = 50000" sets the bounds while it stands, unless the user has."""
        name = variable.name
        if self._pins.pop(name, None) == variable:
            variable = Variable(name, *_USUAL_BOUNDS)
        if (variable.low, variable.high) == _USUAL_BOUNDS:
            for line in self.constraints.text.split("\n"):
                with contextlib.suppress(InputError):
                    if name_given_to(line) == name:
                        value = constant_value(line)
                        variable = self._pins[name] = Variable(name, value, value)
        return variable

    def _show_error(self, error: InputError | None) -> None:
        edits = [*(own.formula for own in self.rows), self.constraints]
        for edit in edits:
            edit.show_error()
        if isinstance(error, FormulaError):
            edit = next((each for each in edits if each.text == error.text), self.constraints)
            edit.show_error(
                error.cause, f"\n{edit.text}\n".find(f"\n{error.text}\n") + error.position
            )
        elif error is not None:
            edits[0].show_error(str(error))

    def _announce(self, problem: FunctionProblem, description: str) -> None:
        self.problem = problem
        self.problem_edited.emit(problem, description)

    def _set_variables(self, variables: tuple[Variable, ...]) -> None:
        size = max(
            (len(own) for own in grouped(variables).values() if own[0].group),
            default=self.problem.dimensions,
        )
        self._announce(replace(self.problem, variables=variables, dimensions=size), "Edit bounds")

    def _drop_model(self) -> None:
        self.problem_edited.emit(FunctionProblem(), "Remove the model")

    def _set_tolerance(self, tolerance: float | None) -> None:
        if tolerance != self.problem.equality_tolerance:
            self._announce(replace(self.problem, equality_tolerance=tolerance), "Edit tolerance")
