"""Shows the table of variables, with their bounds and steps."""

import math
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QWidget

from tsp_core.engine.formulas.postfix import constant_value
from tsp_core.engine.variables import Variable
from tsp_core.errors import InputError
from tsp_studio.shell.widgets import button, column, label, plain_table, show_text, tooltip

Role = Qt.ItemDataRole
_FIELDS = ("name", "low", "high", "step")
_HEADINGS = ("Name", "From", "To", "Step")
_BOUND_TIP = "Equal bounds make a constant."
_STEP_TIP = "Leave empty for any value. 1 gives whole numbers, and 0.01 hundredths."


class _Model(QAbstractTableModel):
    cell_edited = Signal(int, str, str)
    variables: tuple[Variable, ...] = ()

    def rowCount(self, parent: Any = None) -> int:
        return len(self.variables)

    def columnCount(self, parent: Any = None) -> int:
        return len(_FIELDS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_wanted = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return _HEADINGS[section] if is_wanted else None

    def flags(self, index: Any) -> Qt.ItemFlag:
        usable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return usable | Qt.ItemFlag.ItemIsEditable if index.column() else usable

    def data(self, index: Any, role: int = 0) -> Any:
        value = getattr(self.variables[index.row()], _FIELDS[index.column()])
        if role in (Role.DisplayRole, Role.EditRole):
            blank = "any" if role == Role.DisplayRole else ""
            return blank if value is None else value if isinstance(value, str) else f"{value:.15g}"
        tips = {0: str(value), 3: _STEP_TIP}
        return tooltip(tips.get(index.column(), _BOUND_TIP)) if role == Role.ToolTipRole else None

    def setData(self, index: Any, value: Any, role: int = 0) -> bool:
        if value != self.data(index, Role.EditRole):
            self.cell_edited.emit(index.row(), _FIELDS[index.column()], str(value).strip())
        return True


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
        is_same_size = len(variables) == len(self.model.variables)
        self.model.variables = variables
        if not is_same_size:
            self.model.beginResetModel()
            self.model.endResetModel()
        self.table.viewport().update()
        self.table.setFixedHeight(
            int(
                (min(max(len(variables), 2), 6) + 1.3)
                * self.table.verticalHeader().defaultSectionSize()
            )
        )
        self.copy.setVisible(len(variables) > 2)
        self.error.hide()

    def _edit(self, row: int, field: str, text: str) -> None:
        variables = list(self.model.variables)
        try:
            is_any = field == "step" and text.lower() in ("", "any", "0")
            change: dict[str, Any] = {field: None if is_any else constant_value(text)}
            variables[row] = replace(variables[row], **_making_room(variables[row], change))
        except InputError as error:
            show_text(self.error, str(error))
        else:
            self.edited.emit(tuple(variables))

    def _copy_to_all(self) -> None:
        model = self.model.variables[max(self.table.currentIndex().row(), 0)]
        self.edited.emit(tuple(replace(model, name=each.name) for each in self.model.variables))
