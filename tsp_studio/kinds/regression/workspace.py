"""The Formula fit workspace has the data on the left, and the formula in the middle."""

import functools
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from tsp_core.engine.algorithm import Best
from tsp_core.engine.formulas.postfix import names_in
from tsp_core.engine.problem import VALUE
from tsp_core.engine.snapshot import Snapshot
from tsp_core.engine.variables import Variable
from tsp_core.errors import InputError, counted
from tsp_core.jit.decorators import Array
from tsp_core.kinds.function.outputs import Objective
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_core.kinds.regression.api import formula_text
from tsp_core.kinds.regression.formula import Formula, formula_of, recommended_row
from tsp_core.kinds.regression.gallery import FIT_EXAMPLES
from tsp_core.kinds.regression.kind import FIT
from tsp_core.kinds.regression.law import MAX_CONSTANTS
from tsp_core.kinds.regression.problem import FitProblem, variable_names_for
from tsp_core.kinds.regression.scaling import SIZE
from tsp_core.tables.amounts import amount
from tsp_studio.kinds.regression.importing import TableImporter
from tsp_studio.kinds.regression.panel import DataPanel
from tsp_studio.kinds.regression.picture import DataPlot, ResidualPlot, TreePlot, prediction_line
from tsp_studio.shell.plots.front import FrontPlot
from tsp_studio.shell.plots.invitation import Invitation
from tsp_studio.shell.search import SearchWorkspace
from tsp_studio.shell.services import Services
from tsp_studio.shell.tasks import Task
from tsp_studio.shell.widgets import action, button, column, holder, label, row, show_text
from tsp_studio.shell.wording import constant_lines

_HEADING = "Error (RMSE)"


class FitWorkspace(SearchWorkspace[FitProblem]):
    title = "Formula fit"

    def __init__(self, services: Services) -> None:
        super().__init__(services, FitProblem())
        self.importer = TableImporter(self.session, services, self.banner)
        self.formula: Formula | None = None
        self._picked_size: float | None = None
        self._wanted: tuple[Array, Array] | None = None  # the tree to show, and its scores
        self._writing: Task | None = None
        examples = QMenu("E&xamples", self)
        openers = {name: functools.partial(self.open_example, name) for name in FIT_EXAMPLES}
        examples.addActions([action(self, name, opener) for name, opener in openers.items()])
        self.panel = DataPanel(self.open_requested.emit, examples)
        self.panel.predict.chosen.connect(self._predict_column)
        self.panel.input_dropped.connect(self._drop_input)
        self.panel.functions_chosen.connect(self._allow)
        self.panel.model_typed.connect(self.set_model)
        self.session.input_wanted.connect(self.panel.finish_typing)
        self.panel.error.chosen.connect(
            lambda error: self.session.edit(replace(self.problem, error=error), "Change the error")
        )
        self.residuals = ResidualPlot()
        self.data, self.tree, self.trade_off = (
            DataPlot(),
            TreePlot(),
            FrontPlot("Size against error"),
        )
        self.data.add_requested.connect(self.add_point)
        self.data.remove_requested.connect(self._remove_point)
        self.trade_off.is_joined = True
        self.trade_off.name_axes("complexity: click to choose", "error")
        self.trade_off.getAxis("left").logMode = True
        self.trade_off.picked.connect(self._pick)
        self.text = label(role="heading", wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 6)
        self.text.setIndent(12)
        side = column(self.tree, self.trade_off, spacing=1)
        for index in range(2):
            side.setStretch(index, 1)
        self._side = holder(side)
        fitted = column(self.data, self.residuals, spacing=1)
        fitted.setStretch(0, 5)
        fitted.setStretch(1, 2)
        plots = row(fitted, self._side, spacing=1)
        plots.setStretch(0, 5)
        plots.setStretch(1, 4)
        self.picture = holder(column(self.text, plots, spacing=0))
        self.invitation = Invitation(
            self.data,
            "Click to place points, then press Run",
            "A formula evolves to pass through them. You can also open a table, or try an example:",
            *(button(name, opener) for name, opener in openers.items()),
        )
        for suffix, export in FIT.exports.items():
            self.export_menu.addAction(
                action(
                    self,
                    f"Formula as {export.label} ({suffix})…",
                    functools.partial(self._export_formula, suffix),
                )
            )
        self.export_menu.addActions(
            [
                action(
                    self,
                    "Copy the formula",
                    lambda: QGuiApplication.clipboard().setText(
                        self.formula.text if self.formula else ""
                    ),
                ),
                action(self, "Send to the Function workspace", self.send_to_functions),
                action(
                    self, "Picture (.png)…", lambda: self.exporter.export_picture("", self.picture)
                ),
            ]
        )
        self.menu_entries["File"].append(examples)
        self.menu_entries["View"].append(action(self, "&Fit", self.data.fit, "Ctrl+0"))
        self.build(self.panel, self.picture)
        self.progress.log_action.setChecked(True)

    def describe_problem(self) -> str:
        return counted(len(self.problem.target), "row")

    def figure(self, best: Best) -> str:
        return amount(max(best.value, self.problem.exact_error), digits=3)

    def open_example(self, name: str) -> None:
        self.session.replace_problem(FIT_EXAMPLES[name](), f"Open {name}")

    def add_point(self, x: float, y: float) -> None:
        problem = self.problem
        self.session.edit(
            replace(
                problem,
                inputs=np.vstack([problem.inputs, [x]]),
                target=np.append(problem.target, y),
            ),
            "Add point",
        )

    def _remove_point(self, index: int) -> None:
        inputs, target = (
            np.delete(part, index, axis=0) for part in (self.problem.inputs, self.problem.target)
        )
        self.session.edit(replace(self.problem, inputs=inputs, target=target), "Remove point")

    def set_model(self, text: str) -> None:
        problem = replace(self.problem, model=text)
        try:
            if text:
                problem.law.check(max(len(problem.target), MAX_CONSTANTS))
        except InputError as error:
            show_text(self.panel.fault, str(error))
            self.session.set_draft({"model": [text]})
        else:
            self.session.set_draft(None)
            self.panel.fault.hide()
            if text != self.problem.model:
                self.session.edit(problem, "Change the model")

    def _allow(self, functions: tuple[str, ...]) -> None:
        self.session.edit(replace(self.problem, functions=functions), "Change functions")

    def _drop_input(self, index: int) -> None:
        names = list(self.problem.names)
        name, inputs = names.pop(index), np.delete(self.problem.inputs, index, axis=1)
        self.session.edit(
            replace(self.problem, inputs=inputs, names=tuple(names)), f"Leave out {name}"
        )
        self.data.fit()

    def _predict_column(self, index: int) -> None:
        problem = self.problem
        if index < len(problem.names):
            table, titles = (
                np.column_stack([problem.inputs, problem.target]),
                [*problem.names, problem.target_name],
            )
            name = titles.pop(index)
            changed = replace(
                problem,
                inputs=np.delete(table, index, 1),
                target=table[:, index].copy(),
                names=tuple(variable_names_for(titles)),
                target_name=name,
            )
            self.session.edit(changed, f"Predict {name}")

    def show_problem(self, is_new: bool) -> None:
        self.panel.show_problem(self.problem)
        self.data.show_problem(self.problem, refit=is_new)
        self.invitation.set_visible(self.problem.is_blank)
        self._side.setVisible(not self.problem.is_blank and not self.problem.model)
        for text in (self.session.document.draft or {}).get("model", []):
            self.panel.model.setText(text)
            show_text(self.panel.fault, "This model is not complete yet.")
        self._picked_size = self._wanted = None

    def show_run(self, snapshot: Snapshot[FitProblem] | None) -> None:
        problem = self.problem
        if (
            snapshot is None
            or snapshot.best is None
            or snapshot.best.violation
            or not snapshot.problem.is_same_task(problem)
        ):
            self._wanted = None
            self.trade_off.show_front(np.empty((0, 2)), None)
            self._show_formula(None, np.empty((0, 2)))
            return
        trees, scores = snapshot.results()
        chosen = recommended_row(problem, scores)
        if self._picked_size is not None:
            chosen = int(np.abs(scores[:, SIZE] - self._picked_size).argmin())
        if not problem.model:
            errors = np.log10(np.maximum(scores[:, VALUE], problem.exact_error))
            self.trade_off.show_front(np.column_stack([scores[:, SIZE], errors]), chosen)
        if self._wanted is None or not np.array_equal(self._wanted[0], trees[chosen]):
            self._wanted = trees[chosen], scores[chosen]
            self._write_formula()

    def _pick(self, index: int) -> None:
        self._picked_size = self.trade_off.points[index, 0]
        self.show_run(self.session.snapshot)

    def _write_formula(self) -> None:
        """Simplifying takes a moment, so it happens in the background, for the latest tree only."""
        problem, wanted = self.problem, self._wanted
        if self._writing is not None or wanted is None:
            return

        def job() -> tuple[Formula, Array]:
            formula = formula_of(problem, *wanted)
            return formula, prediction_line(problem, formula)

        def finish(result: tuple[Formula, Array] | BaseException) -> None:
            self._writing = None
            if isinstance(result, BaseException):
                self.fail(result)
            elif self._wanted is not None and problem is self.problem:
                self._show_formula(*result)
            if self._wanted is not wanted:
                self._write_formula()

        self._writing = self.services.tasks.start("", job, finish, finish)

    def _show_formula(self, formula: Formula | None, prediction: Array) -> None:
        self.formula = formula
        self.data.show_prediction(prediction)
        self.residuals.show_formula(self.problem, formula)
        self.tree.show_steps(formula.steps if formula else [])
        text = formula and f"{self.problem.target_name} = {formula.text.replace('**', '^')}"
        self.text.setText(text or "")
        if formula is None:
            self.result.show_result(_HEADING)
            return
        held_out = formula.held_out_rmse
        details = (
            "Too few rows to keep some back as a test"
            if held_out is None
            else f"{amount(held_out, digits=4)} on the rows kept back as a test"
        )
        details = (
            "\n".join(constant_lines(formula.constants, formula.standard_errors)[:8]) or details
        )
        if formula.relative_error is None:
            self.result.show_result(_HEADING, amount(formula.rmse, digits=4), details)
        else:
            details = details if formula.constants else f"RMSE {amount(formula.rmse, digits=4)}"
            self.result.show_result(
                "Relative error", f"{100 * formula.relative_error:.3g}%", details
            )

    def _export_formula(self, suffix: str) -> None:
        if (formula := self.formula) is not None:
            self.exporter.export("formula", suffix, lambda: formula_text(formula, suffix))

    def send_to_functions(self) -> None:
        if self.formula is not None:
            inputs, used = self.problem.inputs, names_in(self.formula.steps) or self.problem.names
            ranges = map(Variable, self.problem.names, inputs.min(axis=0), inputs.max(axis=0))
            variables = tuple(each for each in ranges if each.name in used)
            self.problem_sent.emit(
                FunctionProblem(
                    variables, (Objective(self.formula.text),), title=self.session.work.name
                ),
                None,
            )
