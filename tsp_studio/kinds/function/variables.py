"""Shows the table of variables, with their bounds and steps."""

import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QWidget

from tsp_core.engine.formulas.postfix import constant_value, family_of
from tsp_core.engine.variables import Variable
from tsp_core.errors import InputError
from tsp_core.kinds.function.parameters import (
    Choice,
    Real,
    grouped,
    parameter_text,
    parse_parameter,
)
from tsp_studio.shell.widgets import button, column, label, plain_table, show_text, tooltip

Role = Qt.ItemDataRole
_FIELDS = ("name", "low", "high", "step")
_HEADINGS = ("Name", "From", "To", "Step")
_BOUND_TIP = (
    "Equal bounds make a constant. For a choice, type its values under From: relu, tanh. Also"
    " permutation(8) and bits(20) can stand there."
)
_STEP_TIP = "Leave empty for any value. 1 gives whole numbers, and log a logarithmic scale."


class _Model(QAbstractTableModel):
    cell_edited = Signal(int, str, str)
    parameters: Sequence[list[Variable]] = ()

    def rowCount(self, parent: Any = None) -> int:
        return len(self.parameters)

    def columnCount(self, parent: Any = None) -> int:
        return len(_FIELDS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_wanted = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return _HEADINGS[section] if is_wanted else None

    def flags(self, index: Any) -> Qt.ItemFlag:
        usable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return usable | Qt.ItemFlag.ItemIsEditable if index.column() else usable

    def data(self, index: Any, role: int = 0) -> Any:
        own = self.parameters[index.row()]
        first, step = own[0], f"{'1 ' * bool(own[0].step)}log" if own[0].log else own[0].step
        cells: Any = (
            (parameter_text(own).replace(",", ", "), "", "")
            if _is_nominal(first)
            else (first.low, first.high, step)
        )
        value = (first.group or first.name, *cells)[index.column()]
        if role in (Role.DisplayRole, Role.EditRole):
            blank = "any" if role == Role.DisplayRole else ""
            return blank if value is None else value if isinstance(value, str) else f"{value:.15g}"
        tips = {0: str(value), 3: _STEP_TIP}
        return tooltip(tips.get(index.column(), _BOUND_TIP)) if role == Role.ToolTipRole else None

    def setData(self, index: Any, value: Any, role: int = 0) -> bool:
        if value != self.data(index, Role.EditRole):
            self.cell_edited.emit(index.row(), _FIELDS[index.column()], str(value).strip())
        return True


def _is_nominal(variable: Variable) -> bool:
    return bool(variable.choices or variable.group)


def _edited(own: list[Variable], field: str, text: str) -> list[Variable]:
    first, name = own[0], own[0].group or own[0].name
    if field == "step":
        is_log, rest = "log" in text.lower(), text.lower().replace("log", "").strip(" :")
        step = None if rest in ("", "any", "0") else constant_value(rest)
        if is_log and first.low <= 0:
            raise InputError(f"For a log scale, first give {name} a lower bound above 0.")
        return [replace(first, step=step, log=is_log)]
    if re.fullmatch(r"[-+]?\d+,\d+", text):
        raise InputError("Write decimals with a point, or a choice with a space after each comma.")
    parameter = parse_parameter(text)
    if not isinstance(parameter, Real):
        return parameter.variables(name if isinstance(parameter, Choice) else family_of(name))
    first = Variable(name, 0, 1) if _is_nominal(first) else first
    if parameter.low != parameter.high:
        return parameter.variables(name)
    return [replace(first, **_making_room(first, {field: parameter.low}))]


def _making_room(variable: Variable, change: dict[str, Any]) -> dict[str, Any]:
    """Bounds are typed one at a time, so one that crosses the other pushes it along."""
    span = variable.high - variable.low
    if change.get("low", -math.inf) > variable.high:
        return change | {"high": change["low"] + span}
    if change.get("high", math.inf) < variable.low:
        return change | {"low": change["high"] - span}
    return change


class VariablesPanel(QWidget):
    edited = Signal(object)  # all the variables

    def __init__(self) -> None:
        super().__init__()
        self.model = _Model(self)
        self.model.cell_edited.connect(self._edit, Qt.ConnectionType.QueuedConnection)
        self.table = plain_table("Variables", self.model)
        self.table.setEditTriggers(
            self.table.editTriggers() | self.table.EditTrigger.SelectedClicked
        )
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.error = label(role="error", wrap=True)
        self.copy = button("Give all the same bounds", self._copy_to_all)
        self.copy.setToolTip("Copies the bounds and step of the selected variable to the others.")
        self.setLayout(column(self.table, self.error, self.copy, spacing=4))
        self.error.hide()

    def show_variables(self, variables: tuple[Variable, ...]) -> None:
        parameters = list(grouped(variables).values())
        is_same_size, self.model.parameters = (
            len(parameters) == len(self.model.parameters),
            parameters,
        )
        if not is_same_size:
            self.model.beginResetModel()
            self.model.endResetModel()
        self.table.clearSpans()
        for line, own in enumerate(parameters):
            if _is_nominal(own[0]):
                self.table.setSpan(line, 1, 1, 3)
        self.table.viewport().update()
        self.table.setFixedHeight(
            int(
                (min(max(len(parameters), 2), 6) + 1.3)
                * self.table.verticalHeader().defaultSectionSize()
            )
        )
        self.copy.setVisible(len(parameters) > 2 and not any(map(_is_nominal, variables)))
        self.error.hide()

    def _edit(self, row: int, field: str, text: str) -> None:
        parameters = list(self.model.parameters)
        try:
            parameters[row] = new = _edited(parameters[row], field, text)
        except InputError as error:
            show_text(self.error, str(error))
        else:
            taken = {each.name for each in new}
            kept = (own for own in parameters if own is new or own[0].name not in taken)
            self.edited.emit(tuple(itertools.chain(*kept)))

    def _copy_to_all(self) -> None:
        model = self.model.parameters[max(self.table.currentIndex().row(), 0)][0]
        self.edited.emit(tuple(replace(model, name=own[0].name) for own in self.model.parameters))
