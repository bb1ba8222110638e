"""Shows the verdict, charts and tables of an experiment."""

import functools
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTabWidget, QWidget

from tsp_core.experiments.comparison import Comparison
from tsp_core.experiments.plan import Trial
from tsp_core.experiments.report import limits_sentence, summary_table
from tsp_core.experiments.statistics import heat_map
from tsp_core.tables.amounts import amount
from tsp_studio.compare.plots import BandsPlot, BoxPlot, draw_heat_map
from tsp_studio.shell.plots.sketch import Sketch
from tsp_studio.shell.widgets import column, label, plain_table, tooltip


class _Rows(QAbstractTableModel):
    rows: Sequence[Sequence[str]] = ([],)  # the first holds the headings

    def show_rows(self, rows: Sequence[Sequence[str]]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def rowCount(self, parent: Any = None) -> int:
        return len(self.rows) - 1

    def columnCount(self, parent: Any = None) -> int:
        return len(self.rows[0])

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_wanted = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.rows[0][section] if is_wanted and section < len(self.rows[0]) else None

    def data(self, index: Any, role: int = 0) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        cell = self.rows[index.row() + 1][index.column()]
        return (
            cell
            if role == Qt.ItemDataRole.DisplayRole
            else tooltip(f"{cell}\nDouble-click to replay.")
        )


class FindingsPanel(QWidget):
    run_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.comparison: Comparison | None = None
        self.verdict = label(role="heading", wrap=True)
        self.name = ""  # of the problem, which may since have changed
        self.title = label(role="muted", wrap=True)
        self.curves, self.boxes, self.heat = BandsPlot(), BoxPlot(), Sketch()
        self._summary_rows, self._run_rows = _Rows(self), _Rows(self)
        self.summary, self.runs = (
            plain_table("Summary", self._summary_rows),
            plain_table("Runs", self._run_rows),
        )
        for table in (self.summary, self.runs):
            table.setSelectionBehavior(table.SelectionBehavior.SelectRows)
            table.horizontalHeader().setDefaultSectionSize(
                self.fontMetrics().horizontalAdvance("8,888,888 ")
            )
        self.summary.horizontalHeader().setMinimumSectionSize(self.fontMetrics().height() * 3)
        self.summary.resized.connect(self._fit_labels)
        self.summary.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.summary.activated.connect(self._choose_median)
        self.runs.activated.connect(self._choose_run)
        self.tabs = QTabWidget(documentMode=True)
        for page, title in (
            (self.curves, "Curves"),
            (self.boxes, "Final values"),
            (self.heat, "Heat map of medians"),
            (self.runs, "Runs"),
        ):
            self.tabs.addTab(page, title)
        layout = column(self.title, self.verdict, self.tabs, self.summary, margin=10)
        layout.setStretch(2, 5)
        layout.setStretch(3, 2)
        self.setLayout(layout)

    def show_comparison(self, comparison: Comparison) -> None:
        self.comparison, plan = comparison, comparison.plan
        self.title.setText(f"{self.name}. {limits_sentence(plan)}")
        is_complete = len(comparison.runs) == plan.size
        self.verdict.setText(
            comparison.verdict
            if is_complete
            else f"So far: {comparison.verdict or 'no run has finished.'}"
        )
        self.curves.show_bands(comparison.effort, comparison.bands)
        self.boxes.show_summaries(comparison.summary)
        sweep = heat_map(plan, comparison.summary)
        self.tabs.setTabVisible(self.tabs.indexOf(self.heat), sweep is not None)
        self.heat.show_drawing(
            sweep and functools.partial(draw_heat_map, *sweep, plan.problem.sign)
        )
        self._summary_rows.show_rows(summary_table(comparison))
        self._run_rows.show_rows(
            [["Configuration", "Seed", "Value", "Seconds"], *map(_cells, comparison.runs)]
        )
        gap = self.fontMetrics().height() // 3  # or neighbouring numbers run together
        for index in range(1, self._summary_rows.columnCount()):
            self.summary.resizeColumnToContents(index)
            self.summary.setColumnWidth(index, self.summary.columnWidth(index) + gap)
        self.runs.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._fit_labels()

    def _fit_labels(self) -> None:
        """The labels get the spare width, but always enough to tell them apart."""
        table = self.summary
        others = sum(map(table.columnWidth, range(1, self._summary_rows.columnCount())))
        wanted = min(table.sizeHintForColumn(0) + 8, table.viewport().width() * 2 // 5)
        table.setColumnWidth(0, max(table.viewport().width() - others, wanted))

    def _choose_run(self, index: Any) -> None:
        if self.comparison is not None:
            self.run_chosen.emit(self.comparison.runs[index.row()])

    def _choose_median(self, index: Any) -> None:
        if self.comparison is not None:
            label = self.comparison.summary[index.row()].label
            own = [trial for trial in self.comparison.runs if trial.label == label]
            if own:
                self.run_chosen.emit(sorted(own, key=lambda trial: trial.value or 0)[len(own) // 2])


def _cells(trial: Trial) -> list[str]:
    value = (
        f"failed: {trial.error}"
        if trial.error
        else "infeasible"
        if trial.value is None
        else amount(trial.value)
    )
    return [trial.label, str(trial.seed), value, f"{trial.seconds:.3g}"]
